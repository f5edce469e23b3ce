"""`export`: from a file's name to its format, and from the format to its writer."""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

from gridwright.dataset.columns import DATA
from gridwright.formats.records import WRITERS
from gridwright.views.destination import Destination
from gridwright.views.export import files, training
from gridwright.views.export.selection import Selection
from gridwright.views.query import sql
from gridwright.views.reader import Results
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")

BY_EXTENSION = {
    **{name: name for name in ("csv", "json", "jsonl", "parquet", "sdm", "opensudoku")},
    **{name: name for name in ("npy", "npz", "pdf", "chess")},
    "ndjson": "jsonl",
    "txt": "lines",
    "xml": "opensudoku",
}
FOLDERS = {"huggingface": training.write_hugging_face, "extreme": training.write_extreme}
FORMATS = (*dict.fromkeys(BY_EXTENSION.values()), "board", *FOLDERS)


class Order(NamedTuple):
    format: str | None = None
    table: str | None = None
    where: str | None = None
    limit: int | None = None
    design: Mapping[str, Any] = {}
    """The booklet's options that were given."""


class Exported(NamedTuple):
    format: str
    rows: int
    splits: dict[str, int]


def export(results: Results, destination: Destination, order: Order) -> Exported:
    form = _format(results, destination, order.format)
    if order.design and form != "pdf":
        raise BadInput("--title, --paper and --per-page are for a booklet: a .pdf file.")
    if order.limit is not None and not 0 <= order.limit < 2**62:
        raise BadInput(f"--limit cannot be {order.limit}.")
    table = order.table or (sql.SQUARES if results.holds_blocks and form == "npy" else DATA)
    if order.table is None and table == DATA and form in (*WRITERS, "npy", "npz", "huggingface"):
        _mention_layout(results)
    with sql.connect(results) as connection:
        selection = Selection(results, connection, table, order.where, order.limit)
        if form in FOLDERS:
            splits = FOLDERS[form](selection, destination)
            return Exported(form, sum(splits.values()), splits)
        with destination.open() as file:
            if form != "pdf":
                return Exported(form, files.write(form, selection, file), {})
            from gridwright.views.export.booklet import Design, write_booklet  # loads matplotlib

            design = Design(**order.design).checked()
            return Exported(form, write_booklet(selection, file, design), {})


def _mention_layout(results: Results) -> None:
    """Whoever did not run the job expects a row for each square."""
    if results.holds_blocks:
        log.warning("Each row here is a block. For a row to a square, add --table squares.")
    elif results.manifest.job.get("layout") == "plan":
        log.warning("This dataset is only a plan. For squares, run its job with --layout squares.")


def _format(results: Results, destination: Destination, given: str | None) -> str:
    if given is not None:
        if given not in FORMATS:
            raise BadInput(f"{given!r:.40} is not a format. Choose from: {', '.join(FORMATS)}.")
        return given
    if not destination.extension:
        return "huggingface"
    if destination.extension == "txt" and results.kind.startswith("knight."):
        return "board"
    if destination.extension not in BY_EXTENSION:
        raise BadInput(
            f"No format ends in .{destination.extension}. Use one of .{', .'.join(BY_EXTENSION)}, "
            "or give --format."
        )
    return BY_EXTENSION[destination.extension]
