"""A folder that Hugging Face's `datasets` loads: a Parquet file for each split, and a card."""

import hashlib
import io
import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, cast

import pyarrow as pa

from gridwright.formats import records
from gridwright.jobs.sudoku.columns import COUNTS
from gridwright.views.description import recipe
from gridwright.views.destination import Destination
from gridwright.views.export.even_rows import even_columns, flattened, listed_columns
from gridwright.views.export.selection import Selection
from gridwright.views.export.splits import require_room, splits_of
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")

_CARD = "README.md"
_STACKABLE = "torch"
"""The name of the config that has only the columns which torch's default `DataLoader` can stack."""
_FLAT = "A value that is missing is written as empty text, -1, NaN or false."
_TAGS = {"knight": "knights-tour"}
_MOST_NAME_BYTES = 255 - len("--00000-00000-of-NNNNN.arrow")
"""`datasets` names a file of its cache after both the folder and the split."""
_PATTERN = re.compile(r"\[.+\]|::")
"""What `datasets` does not take literally in a path."""


class _DigestedFile(io.RawIOBase):
    """A file that passes what is written to it on to a digest."""

    def __init__(self, file: IO[bytes], digest: "hashlib._Hash") -> None:
        self._file, self._digest = file, digest

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self._digest.update(content)
        return self._file.write(content)


def write_hugging_face(selection: Selection, folder: Destination) -> dict[str, int]:
    splits = splits_of(selection)
    _require_loadable(selection, splits, folder)
    (folder / _CARD).require_free()
    require_room(folder, splits, "parquet")
    columns = listed_columns(selection)
    counts, nulls, digest = {}, set[str](), hashlib.sha256()
    with folder.open_together() as open_file:
        card = open_file(_CARD)  # it appears last
        for name, condition in splits.items():
            rows, missing = _counting_nulls(selection.filled(columns, condition))
            if selection.asked.flat:
                rows = flattened(selection, rows)
            file = _DigestedFile(open_file(f"{name}.parquet"), digest)
            counts[name] = records.write_parquet(rows, cast(IO[bytes], file))
            nulls |= {*+missing}
            if selection.may_lack_solutions and (lacking := missing["solution"]):
                log.warning(
                    f"Rows of {name} without a solution, for not having exactly one: {lacking:,}."
                )
        even = even_columns(selection, nulls)
        card.write(_card(selection, counts, digest.hexdigest(), even).encode())
    if uneven := [name for name in selection.columns if name not in even]:
        log.info(
            f'For torch\'s default DataLoader, use load_dataset(FOLDER, "{_STACKABLE}"). That '
            f"leaves out what it cannot stack: {', '.join(uneven)}. "
            "To keep those as plain values, add `flat`."
        )
    return counts


def _require_loadable(selection: Selection, splits: Iterable[str], folder: Destination) -> None:
    """Refuse what `datasets.load_dataset` would refuse."""
    if not selection.connection.sql(selection.query("1")).limit(1).fetchall():
        raise BadInput("No row is selected, and Hugging Face cannot load an empty dataset.")
    parent, _, base = folder.location.rpartition("/")
    if _PATTERN.search(base) or base.endswith(".py"):
        raise BadInput(
            f"Hugging Face would take {base} for a pattern or a script. Choose a plainer name."
        )
    if others := {"state.json", f"{base}.py"} & {*folder.holding("json"), *folder.holding("py")}:
        raise BadInput(
            f"Hugging Face cannot load a folder that holds {min(others)}. Choose another folder."
        )
    for name in splits:
        if len((base + name).encode()) > _MOST_NAME_BYTES:
            raise BadInput(
                f"The names of the folder and of the split {name:.40} are too long for Hugging "
                f"Face, which takes {_MOST_NAME_BYTES} bytes for both."
            )
        if name.lower() == "all":
            raise BadInput(
                f"Hugging Face cannot load a split named {name}, which is its word for every "
                "split. Rename it, or export to .parquet."
            )
    if _PATTERN.search(parent):
        log.warning(f"Hugging Face takes {parent} for a pattern. Move the folder to load it.")


def _counting_nulls(rows: pa.RecordBatchReader) -> tuple[pa.RecordBatchReader, Counter[str]]:
    """The same rows, and each column's nulls among those that have been read."""
    nulls = Counter[str]()

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in rows:
            nulls.update({name: batch[name].null_count for name in batch.column_names})
            yield batch

    return pa.RecordBatchReader.from_batches(rows.schema, batches()), nulls


def _card(selection: Selection, counts: Mapping[str, int], digest: str, even: list[str]) -> str:
    """The dataset card, which tells `datasets` the file of each split.

    `datasets` keys its cache on the folder's name and the card's `configs`, and not on the files.
    Without their digest there, it would give the rows of an earlier export.
    """
    reader = selection.reader
    meanings = {column.name: column.meaning for column in reader.described_columns(selection.table)}
    if selection.may_lack_solutions and not selection.require_puzzles().solution:
        meanings["solution"] += ". Where it gave none, the only solution, if there is exactly one"
    if COUNTS.name in meanings:
        meanings[COUNTS.name] += ". Padded to one length with an empty key and a 0"
    made = recipe(reader) + (
        f"\n# rows where: {selection.asked.where!r}" if selection.asked.where else ""
    )
    family = reader.kind.partition(".")[0]
    files = [
        f"  description: The SHA-256 of the files, in this order, is {digest}.",
        "  data_files:",
        *(f'  - {{"split": "{name}", "path": "{name}.parquet"}}' for name in counts),
    ]
    lines = [
        "---",
        f"pretty_name: {json.dumps(reader.name)}",
        f"tags: [{_TAGS.get(family, family)}]",
        "configs:",
        "- config_name: default",
        *files,
        f"- config_name: {_STACKABLE}",
        f"  columns: {json.dumps(even, ensure_ascii=False)}",
        *files,
        "---",
        "",
        f"# {_plain(reader.name)}",
        "",
        f"Made by Gridwright {_plain(reader.manifest.versions.get('gridwright', ''))}:",
        "",
        *(f"    {line}" for line in made.splitlines()),
        *(["", reader.caveat] if reader.caveat else []),
        "",
        f"The config `{_STACKABLE}` has only the columns that a default `DataLoader` can stack.",
        *(["", _FLAT] if selection.asked.flat else []),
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
