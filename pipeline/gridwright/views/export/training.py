"""The exports that are a folder, with a file for each split."""

import json
import logging
import re
from collections.abc import Iterable, Mapping

import pyarrow as pa

from gridwright.formats import records
from gridwright.views.description import command
from gridwright.views.destination import Destination
from gridwright.views.export.selection import Selection
from gridwright.views.query import sql
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")

_TAGS = {"sudoku": "sudoku", "knight": "knights-tour"}
_EXTREME = pa.schema(
    {"source": pa.string(), "question": pa.string(), "answer": pa.string(), "rating": pa.int64()}
)
_WHOLE_RATING = """coalesce(if(regexp_full_match(rating::VARCHAR, '[0-9]+'),
    TRY_CAST(rating AS BIGINT), TRY_CAST(10 * TRY_CAST(rating AS DOUBLE) AS BIGINT)), 0)"""
"""Ours in tenths; one that the input gave as a whole number, as it is."""


def write_extreme(selection: Selection, folder: Destination) -> dict[str, int]:
    """`source,question,answer,rating`, which sudoku-extreme's scripts read by position."""
    selection.require_puzzles()
    splits = _splits(selection, folder, "csv")
    source = (
        "source::VARCHAR" if "source" in selection.columns else sql.literal(selection.reader.name)
    )
    rating = _WHOLE_RATING if "rating" in selection.columns else "0::BIGINT"
    counts = {}
    for name, condition in splits.items():
        batches = (
            pa.record_batch(batch.select([2, 0, 1, 3]).columns, schema=_EXTREME)
            for batch in selection.proper([source, rating], condition)
        )
        with (folder / f"{name}.csv").open() as file:
            rows = pa.RecordBatchReader.from_batches(_EXTREME, batches)
            counts[name] = records.write_csv(rows, file)
    return counts


def write_hugging_face(selection: Selection, folder: Destination) -> dict[str, int]:
    """Parquet files, and the dataset card that tells `datasets` which split each one is."""
    splits, card = _splits(selection, folder, "parquet"), folder / "README.md"
    card.require_free()
    kinds = selection.connection.sql(selection.query()).types
    columns = ", ".join(  # `datasets` has no type for a map
        f"map_entries({name}) AS {name}" if kind.id == "map" else name
        for name, kind in zip(map(sql.identifier, selection.columns), kinds, strict=True)
    )
    counts = {}
    for name, condition in splits.items():
        with (folder / f"{name}.parquet").open() as file:
            counts[name] = records.write_parquet(selection.rows(columns, condition), file)
    card.write(_card(selection, counts).encode())
    return counts


def _splits(selection: Selection, folder: Destination, extension: str) -> dict[str, str]:
    """Nothing is written unless every file can be."""
    found = selection.splits()
    splits = {re.sub(r"\W", "_", name): condition for name, condition in found.items()}
    if len(splits) < len(found):
        raise BadInput(f"The names of the splits differ only in punctuation: {', '.join(found)}.")
    if not splits:
        raise BadInput("No row is selected, so there is no split to write.")
    for name in splits:
        (folder / f"{name}.{extension}").require_free()
    # A test split left by an earlier export may share puzzles with this one's training split.
    if others := {*folder.holding(extension)} - {f"{name}.{extension}" for name in splits}:
        log.warning(f"Also in the folder, and not from this export: {', '.join(sorted(others))}.")
    return splits


def _card(selection: Selection, counts: Mapping[str, int]) -> str:
    reader = selection.reader
    meanings = {column.name: column.meaning for column in reader.described_columns(selection.table)}
    made = command(reader) + (
        f"\n# rows where: {selection.asked.where!r}" if selection.asked.where else ""
    )
    lines = [
        "---",
        f"pretty_name: {json.dumps(reader.name)}",
        f"tags: [{_TAGS[reader.kind.partition('.')[0]]}]",
        "configs:",
        "- config_name: default",
        "  data_files:",
        *(f"  - {json.dumps({'split': name, 'path': f'{name}.parquet'})}" for name in counts),
        "---",
        "",
        f"# {_plain(reader.name)}",
        "",
        f"Made by Gridwright {_plain(reader.manifest.versions.get('gridwright', ''))}:",
        "",
        *(f"    {line}" for line in made.splitlines()),
        *(["", reader.caveat] if reader.caveat else []),
        *_table(["Split", "Rows"], ((name, f"{rows:,}") for name, rows in counts.items())),
        *_table(["Column", "Meaning"], ((n, meanings.get(n, "")) for n in selection.columns)),
    ]
    return "\n".join(lines) + "\n"


def _table(head: list[str], rows: Iterable[tuple[str, str]]) -> list[str]:
    body = (f"| {' | '.join(map(_plain, row))} |" for row in rows)
    return ["", f"| {' | '.join(head)} |", "|---|---|", *body]


def _plain(text: str) -> str:
    """Text that Markdown leaves as it is."""
    return re.sub(r"[\\`*\[\]<>|&!#~]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
