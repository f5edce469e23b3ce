"""A folder that Hugging Face's `datasets` loads: a Parquet file for each split, and a card."""

import hashlib
import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, cast

import pyarrow as pa

from gridwright.formats import records
from gridwright.views.description import recipe
from gridwright.views.destination import Destination
from gridwright.views.export.even_rows import flattened, mention_uneven, padded_columns
from gridwright.views.export.selection import Selection
from gridwright.views.export.splits import require_room, splits_of
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")

_CARD = "README.md"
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
    columns = padded_columns(selection)
    counts, digest = {}, hashlib.sha256()
    with folder.open_together() as open_file:
        card = open_file(_CARD)  # it appears last
        for name, condition in splits.items():
            rows = selection.filled(columns, condition)
            if selection.may_lack_solutions:
                rows = pa.RecordBatchReader.from_batches(rows.schema, _counted(rows, name))
            if selection.asked.flat:
                rows = flattened(selection, rows)
            file = _DigestedFile(open_file(f"{name}.parquet"), digest)
            counts[name] = records.write_parquet(rows, cast(IO[bytes], file))
        card.write(_card(selection, counts, digest.hexdigest()).encode())
    if not selection.asked.flat:
        mention_uneven(selection)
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


def _counted(batches: Iterable[pa.RecordBatch], split: str) -> Iterator[pa.RecordBatch]:
    """The same rows, followed by a warning if some have no solution."""
    lacking = 0
    for batch in batches:
        lacking += batch["solution"].null_count
        yield batch
    if lacking:
        log.warning(f"Rows of {split} without a solution, for not having exactly one: {lacking:,}.")


def _card(selection: Selection, counts: Mapping[str, int], digest: str) -> str:
    """The dataset card, which tells `datasets` the file of each split.

    `datasets` keys its cache on the folder's name and the card's `configs`, and not on the files.
    Without their digest there, it would give the rows of an earlier export.
    """
    reader = selection.reader
    meanings = {column.name: column.meaning for column in reader.described_columns(selection.table)}
    if selection.may_lack_solutions and not selection.require_puzzles().solution:
        meanings["solution"] += ". Where it gave none, the only solution, if there is exactly one"
    for name in (name for name, kind in selection.types.items() if kind == "map"):
        meanings[name] = meanings.get(name, "") + ", padded with empty keys to one length"
    made = recipe(reader) + (
        f"\n# rows where: {selection.asked.where!r}" if selection.asked.where else ""
    )
    family = reader.kind.partition(".")[0]
    lines = [
        "---",
        f"pretty_name: {json.dumps(reader.name)}",
        f"tags: [{_TAGS.get(family, family)}]",
        "configs:",
        "- config_name: default",
        f"  description: The SHA-256 of the files, in this order, is {digest}.",
        "  data_files:",
        *(f'  - {{"split": "{name}", "path": "{name}.parquet"}}' for name in counts),
        "---",
        "",
        f"# {_plain(reader.name)}",
        "",
        f"Made by Gridwright {_plain(reader.manifest.versions.get('gridwright', ''))}:",
        "",
        *(f"    {line}" for line in made.splitlines()),
        *(["", reader.caveat] if reader.caveat else []),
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
