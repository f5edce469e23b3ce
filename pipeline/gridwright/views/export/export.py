"""`export`: from a file's name to its format, and from the format to its writer."""

import logging
import pkgutil
from pathlib import PurePosixPath
from typing import NamedTuple

import pyarrow as pa

from gridwright.dataset.columns import DATA
from gridwright.formats.records import WRITERS
from gridwright.jobs.contents import ListedTours, OneTour, TourRows
from gridwright.jobs.sudoku.columns import SPLIT
from gridwright.views.destination import Destination
from gridwright.views.export.formats import EXTENSIONS, FORMATS, Format
from gridwright.views.export.selection import Selection
from gridwright.views.export.settings import ExportSettings
from gridwright.views.query import sql
from gridwright.views.query.views import SQUARES, view_name
from gridwright.views.reader import DatasetReader
from gridwright.views.workflow_reader import WorkflowReader
from gridwright_solvers.errors import BadInput, BadSetting
from gridwright_solvers.knight.board import KNIGHT, Board

log = logging.getLogger("gridwright")


class Exported(NamedTuple):
    out: str
    format: str
    rows: int
    splits: dict[str, int]


def export(reader: DatasetReader, asked: ExportSettings) -> Exported:
    destination = Destination.at(asked.file, asked.force, reader)
    name = _format_of(asked, isinstance(reader.contents, OneTour | ListedTours))
    form = FORMATS[name]
    table = asked.table or (SQUARES if reader.has_squares_view and name == "npy" else DATA)
    if asked.table is None and table == DATA and form.as_stored:
        _mention_layout(reader)
    writer = (isinstance(reader.contents, TourRows) and form.corpus_writer) or form.writer
    write = pkgutil.resolve_name(f"{__package__}.{writer}")
    with sql.connect(reader) as connection:
        selection = Selection(reader, connection, table, asked.model_copy(update={"format": name}))
        if form.is_folder:
            splits = write(selection, destination)
            rows = sum(splits.values())
        else:
            with destination.open() as file:
                rows, splits = write(selection, file), {}
        _mention_left_out(selection, form)
    if isinstance(reader.contents, OneTour):
        _mention_moves(reader.contents.board)
    return Exported(destination.location, name, rows, splits)


def export_sweep(reader: WorkflowReader, asked: ExportSettings) -> int:
    """The view of the one sweep that `reader` has, or with `table` another of its views."""
    view = sql.identifier(view_name(min(reader.steps), asked.table or DATA))
    query = f"FROM {view} WHERE {sql.condition(asked.where)}"
    query += "" if asked.limit is None else f" LIMIT {asked.limit}"
    with Destination.at(asked.file, asked.force).open() as file, sql.connect(reader) as connection:
        return sql.write(sql.answer(connection, query), _format_of(asked, False), file)


def check_export(asked: ExportSettings, is_sweep: bool, schema: pa.Schema | None) -> None:
    """Refuse what is wrong whatever the rows are. `schema` is the main table's, if it is known."""
    condition = sql.condition(asked.where)
    if schema is not None and asked.table in (None, DATA):
        sql.require_columns(schema, [condition, *map(sql.identifier, asked.partition_by)])
    if _format_of(asked, False) not in WRITERS and is_sweep:
        raise BadInput(f"A sweep is exported as one of {', '.join(WRITERS)}.")


def _format_of(asked: ExportSettings, has_tours: bool) -> str:
    """The name of the format that is asked for. Settings that it does not take are refused."""
    extension = PurePosixPath(asked.file).suffix.removeprefix(".").lower()
    names = [name for name, form in FORMATS.items() if extension in form.extensions]
    if asked.partition_by and (asked.format or extension or "parquet") == "parquet":
        name = "hive"
    elif asked.format or names:
        name = asked.format or max(names, key=lambda name: FORMATS[name].for_tours == has_tours)
    else:
        raise BadInput(
            f"No format ends in .{extension}. Use one of {', '.join(EXTENSIONS)}, or give `format`."
        )
    for other, its in FORMATS.items():
        for setting in asked.model_fields_set & {*its.settings} - {*FORMATS[name].settings}:
            raise BadSetting(f"`{setting}` is for the format {other}, and this is {name}.", setting)
    if checker := FORMATS[name].checker:
        pkgutil.resolve_name(f"{__package__}.{checker}")(asked)
    return name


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


def _mention_moves(board: Board) -> None:
    """No format tells by which moves its squares are a tour."""
    flags = [f"--topology {board.topology}"] * any(board.wraps)
    flags += [f"--leaper {','.join(map(str, board.leaper))}"] * (board.leaper != KNIGHT)
    if flags:
        log.info(f"The file does not record the moves, so `knight check` needs {' '.join(flags)}.")


def _mention_layout(reader: DatasetReader) -> None:
    """Whoever did not run the job expects a row for each square."""
    if reader.has_squares_view:
        log.warning("Each row here is a block. For a row to a square, add `table` squares.")
    elif isinstance(reader.contents, OneTour) and reader.contents.layout == "plan":
        log.warning(
            "This dataset is only a plan. For squares, add `table` squares, or run its job with "
            "the layout squares."
        )
