"""The exports that are one file."""

import logging
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.formats import arrays
from gridwright.formats.puzzles import writers
from gridwright.formats.puzzles.rows import to_grids, to_mask
from gridwright.formats.tours.writers import board_lines, chess_lines
from gridwright.jobs.contents import ListedTours, OneTour
from gridwright.views.export.ratings import rating_columns, rating_details
from gridwright.views.export.selection import Selection
from gridwright.views.query import sql
from gridwright.views.stored_tours import require_tour
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import MOST_AXES, axis_names
from gridwright_solvers.knight.tour import Tour
from gridwright_solvers.sudoku.limits import require_classic
from gridwright_solvers.sudoku.shapes import Grids

log = logging.getLogger("gridwright")

MOST_WRITTEN_SQUARES = 1_000_000


def write_records(selection: Selection, file: IO[bytes]) -> int:
    rows = sql.answer(selection.connection, selection.query())
    count = sql.write(rows, str(selection.asked.format), file, selection.at_once)
    if selection.may_lack_solutions and (lacking := selection.count("solution IS NULL")):
        has_solved = selection.require_puzzles().solution
        advice = "" if has_solved else " The formats npz, huggingface and extreme solve them."
        log.warning(f"Rows without a solution: {lacking:,}.{advice}")
    return count


def write_lines(selection: Selection, file: IO[bytes]) -> int:
    return writers.write_one_a_line(selection.puzzles(), file)


def write_sdm(selection: Selection, file: IO[bytes]) -> int:
    require_classic(selection.shape.size, "The format sdm")
    return writers.write_sdm(selection.puzzles(), file)


def write_opensudoku(selection: Selection, file: IO[bytes]) -> int:
    require_classic(selection.shape.size, "The format opensudoku")
    return writers.write_opensudoku(selection.puzzles(), file, selection.reader.name)


def write_board(selection: Selection, file: IO[bytes]) -> int:
    tour = _whole_tour(selection)
    file.writelines(f"{line}\n".encode() for line in board_lines(list(tour), tour.board.sides))
    return len(tour)


def write_chess(selection: Selection, file: IO[bytes]) -> int:
    tour = _whole_tour(selection)
    file.writelines(f"{line}\n".encode() for line in chess_lines(list(tour), tour.board.sides))
    return len(tour)


def _whole_tour(selection: Selection) -> Tour:
    contents, asked = selection.reader.contents, selection.asked
    if isinstance(contents, ListedTours):
        tour, is_whole = _first_listed(selection)
    else:
        tour, is_whole = require_tour(selection.reader), asked.where is None and asked.limit is None
    if not is_whole:
        raise BadInput(
            f"The format {asked.format} holds a whole tour. For some steps, export to .csv."
        )
    if len(tour) > MOST_WRITTEN_SQUARES:
        raise BadInput(f"The format {asked.format} is for up to {MOST_WRITTEN_SQUARES:,} squares.")
    if isinstance(contents, OneTour) and contents.steps:
        log.warning("This is the whole tour, of which the dataset holds only some steps.")
    return tour


def _first_listed(selection: Selection) -> tuple[Tour, bool]:
    """The first selected tour of a list, and whether all its steps are selected."""
    query = f"{selection.query('tour, count(*)')} GROUP BY tour ORDER BY tour LIMIT 2"
    if not (found := selection.connection.sql(query).fetchall()):
        raise BadInput("No tour is selected.")
    (number, steps), *others = found
    if others:
        log.warning(f'The file holds only tour {number}. Choose another with `where` "tour = N".')
    tour = require_tour(selection.reader, number)
    return tour, steps == len(tour)


def write_npy(selection: Selection, file: IO[bytes]) -> int:
    """Puzzles as (n, cells), or a tour's squares as (n, axes)."""
    if selection.has_puzzles:
        shape = selection.shape
        grids = (to_grids(texts, shape.size) for texts in selection.puzzles())
        return arrays.write_npy(chain([np.empty((0, shape.cells), np.uint8)], grids), file)
    axes = [name for name in axis_names(MOST_AXES) if name in selection.columns]
    if not axes or "pattern" in selection.columns:
        raise BadInput(f"An .npy file holds puzzles or squares; {selection.table} has neither.")
    batches = selection.rows(", ".join(map(sql.identifier, axes)))
    squares = (np.column_stack(batch.columns) for batch in batches)
    return arrays.write_npy(chain([np.empty((0, len(axes)), np.int64)], squares), file)


def write_npz(selection: Selection, file: IO[bytes]) -> int:
    return arrays.write_npz(
        (_puzzle_arrays if selection.has_puzzles else _column_arrays)(selection), file
    )


def _puzzle_arrays(selection: Selection) -> Iterator[dict[str, NDArray[Any]]]:
    """A puzzle without exactly one solution has zeros in place of it."""
    size = selection.shape.size

    def grids(texts: pa.Array) -> Grids:
        filled = np.zeros((len(texts), size * size), np.uint8)
        filled[to_mask(texts.is_valid())] = to_grids(texts.drop_null(), size)
        return filled

    beside, unsolved = _beside_puzzles(selection), 0
    yield dict.fromkeys(["puzzles", "solutions"], np.empty((0, size * size), np.uint8))
    yield {name: np.empty(0, dtype) for name, (_, dtype) in beside.items()}
    for batch in selection.solved([f"{value} AS {name}" for name, (value, _) in beside.items()]):
        unsolved += batch["solution"].null_count
        others = {name: batch[name].to_numpy(zero_copy_only=False) for name in beside}
        yield {"puzzles": grids(batch["puzzle"]), "solutions": grids(batch["solution"])} | others
    if unsolved:
        log.warning(f"Given zeros for not having exactly one solution: {unsolved:,}.")


def _beside_puzzles(selection: Selection) -> dict[str, tuple[str, str]]:
    """The SQL and the NumPy type of each further array. Text of a fixed width needs no pickle."""
    beside = {name: (f"TRY_CAST({name} AS DOUBLE)", "f8") for name in rating_columns(selection)}
    beside |= rating_details(selection)
    for name in ["id", "clues", *selection.travelling]:
        if selection.types.get(name) == "bigint":
            beside[name] = f"coalesce({name}, -1)", "i8"
        elif name in selection.columns:
            text = f"coalesce({name}::VARCHAR, '')"
            beside[name] = text, f"U{selection.total(f'max(length({text}))') or 1}"
    return beside


def _column_arrays(selection: Selection) -> Iterator[dict[str, NDArray[Any]]]:
    """An array for each column of whole numbers."""
    rows = selection.rows()
    names = [field.name for field in rows.schema if pa.types.is_integer(field.type)]
    yield dict.fromkeys(names, np.empty(0, np.int64))
    for batch in rows:
        yield {name: batch[name].fill_null(-1).to_numpy() for name in names}
