"""`export`: from a file's name to its format, and from the format to its writer."""

import logging
import pkgutil
from typing import NamedTuple

from gridwright.dataset.columns import DATA
from gridwright.jobs.contents import ListedTours, OneTour
from gridwright.jobs.sudoku.columns import SPLIT
from gridwright.views.destination import Destination
from gridwright.views.export.formats import EXTENSIONS, FORMATS, Format
from gridwright.views.export.selection import Selection
from gridwright.views.export.settings import ExportSettings
from gridwright.views.query import sql
from gridwright.views.reader import DatasetReader
from gridwright_solvers.errors import BadInput, BadSetting

log = logging.getLogger("gridwright")


class Exported(NamedTuple):
    out: str
    format: str
    rows: int
    splits: dict[str, int]


def export(reader: DatasetReader, asked: ExportSettings) -> Exported:
    destination = Destination.at(asked.file, asked.force, reader)
    name = asked.format or _format_of(destination.extension, reader)
    form = FORMATS[name]
    for other, its in FORMATS.items():
        for setting in asked.model_fields_set & {*its.settings} - {*form.settings}:
            raise BadSetting(f"`{setting}` is for the format {other}, and this is {name}.", setting)
    table = asked.table or (sql.SQUARES if reader.has_squares_view and name == "npy" else DATA)
    if asked.table is None and table == DATA and form.as_stored:
        _mention_layout(reader)
    write = pkgutil.resolve_name(f"{__package__}.{form.writer}")
    with sql.connect(reader) as connection:
        selection = Selection(reader, connection, table, asked.model_copy(update={"format": name}))
        if form.is_folder:
            splits = write(selection, destination)
            rows = sum(splits.values())
        else:
            with destination.open() as file:
                rows, splits = write(selection, file), {}
        _mention_left_out(selection, form)
    return Exported(destination.location, name, rows, splits)


def _format_of(extension: str, reader: DatasetReader) -> str:
    has_tours = isinstance(reader.contents, OneTour | ListedTours)
    if names := [name for name, form in FORMATS.items() if extension in form.extensions]:
        return max(names, key=lambda name: FORMATS[name].for_tours == has_tours)
    raise BadInput(
        f"No format ends in .{extension}. Use one of {', '.join(EXTENSIONS)}, or give `format`."
    )


def _mention_left_out(selection: Selection, form: Format) -> None:
    """Warn of the travelling columns that were lost, without which a test set may be trained on."""
    held = {"all": selection.travelling, "split": [SPLIT.name], "none": []}[form.travelling]
    if SPLIT.name in selection.travelling and len(selection.distinct(SPLIT.name)) <= 1:
        held = [*held, SPLIT.name] if selection.asked.where else held
    if lost := [name for name in selection.travelling if name not in held]:
        advice = " Choose one split with `where`, or use" if SPLIT.name in lost else " Use"
        log.warning(
            f"The format {selection.asked.format} has no place for {' or '.join(lost)}.{advice} "
            ".npz, .csv or .parquet to keep that."
        )


def _mention_layout(reader: DatasetReader) -> None:
    """Whoever did not run the job expects a row for each square."""
    if reader.has_squares_view:
        log.warning("Each row here is a block. For a row to a square, add `table` squares.")
    elif isinstance(reader.contents, OneTour) and reader.contents.layout == "plan":
        log.warning(
            "This dataset is only a plan. For squares, run its job with the layout squares."
        )
