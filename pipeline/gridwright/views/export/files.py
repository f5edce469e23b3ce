"""The exports that are one file."""

import logging
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.formats import arrays, records
from gridwright.formats.puzzles import writers
from gridwright.formats.puzzles.rows import to_grids, to_mask
from gridwright.formats.tours.writers import board_lines, chess_lines
from gridwright.jobs.knight.tour.tables import axis_names
from gridwright.views.export.selection import Selection
from gridwright.views.query import sql
from gridwright.views.stored_tours import require_tour
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import MOST_AXES
from gridwright_solvers.knight.tour import Tour
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids

log = logging.getLogger("gridwright")

MOST_WRITTEN_SQUARES = 1_000_000
_BESIDE_PUZZLES = ("id", "clues", "rating")


def write(form: str, selection: Selection, file: IO[bytes]) -> int:
    if form in records.WRITERS:
        return sql.write(sql.answer(selection.connection, selection.query()), form, file)
    return _WRITERS[form](form, selection, file)


def _puzzle_file(form: str, selection: Selection, file: IO[bytes]) -> int:
    selection.require_puzzles(form)
    if form == "lines":
        return writers.write_one_a_line(selection.puzzles(), file)
    if selection.shape != CLASSIC:
        raise BadInput(f"The format {form} is for 9×9 puzzles. Export these as .txt or .csv.")
    if form == "sdm":
        return writers.write_sdm(selection.puzzles(), file)
    return writers.write_opensudoku(selection.puzzles(), file, selection.results.name)


def _tour_file(form: str, selection: Selection, file: IO[bytes]) -> int:
    if "tour" in selection.columns:
        tour, is_whole = _first_listed(selection)
    else:
        tour = require_tour(selection.results)
        is_whole = selection.where is None and selection.limit is None
    if not is_whole:
        raise BadInput(f"The format {form} holds a whole tour. For some steps, export to .csv.")
    if len(tour) > MOST_WRITTEN_SQUARES:
        raise BadInput(f"The format {form} is for up to {MOST_WRITTEN_SQUARES:,} squares.")
    if selection.results.manifest.job.get("steps"):
        log.warning("This is the whole tour, of which the dataset holds only some steps.")
    lines = (chess_lines if form == "chess" else board_lines)(list(tour), tour.board.sides)
    file.writelines(f"{line}\n".encode() for line in lines)
    return len(tour)


def _first_listed(selection: Selection) -> tuple[Tour, bool]:
    """The first selected tour of a list, and whether all its steps are selected."""
    query = f"{selection.query('tour, count(*)')} GROUP BY tour ORDER BY tour LIMIT 2"
    if not (found := selection.connection.sql(query).fetchall()):
        raise BadInput("No tour is selected.")
    (number, steps), *others = found
    if others:
        log.warning(f'The file holds only tour {number}. Choose another with --where "tour = N".')
    tour = require_tour(selection.results, number)
    return tour, steps == len(tour)


def _npy(form: str, selection: Selection, file: IO[bytes]) -> int:
    """Puzzles as (n, cells), or a tour's squares as (n, axes)."""
    if "puzzle" in selection.columns:
        shape = selection.shape
        grids = (to_grids(texts, shape.size) for texts in selection.puzzles())
        return arrays.write_npy(chain([np.empty((0, shape.cells), np.uint8)], grids), file)
    axes = [name for name in axis_names(MOST_AXES) if name in selection.columns]
    if not axes or "pattern" in selection.columns:
        raise BadInput(f"An .npy file holds puzzles or squares; {selection.table} has neither.")
    batches = selection.rows(", ".join(map(sql.identifier, axes)))
    squares = (np.column_stack(batch.columns) for batch in batches)
    return arrays.write_npy(chain([np.empty((0, len(axes)), np.int64)], squares), file)


def _npz(form: str, selection: Selection, file: IO[bytes]) -> int:
    is_puzzles = "puzzle" in selection.columns
    return arrays.write_npz((_puzzle_arrays if is_puzzles else _column_arrays)(selection), file)


def _puzzle_arrays(selection: Selection) -> Iterator[dict[str, NDArray[Any]]]:
    """A puzzle without exactly one solution has zeros in place of it."""
    size = selection.shape.size

    def grids(texts: pa.Array) -> Grids:
        filled = np.zeros((len(texts), size * size), np.uint8)
        filled[to_mask(texts.is_valid())] = to_grids(texts.drop_null(), size)
        return filled

    names = [name for name in _BESIDE_PUZZLES if name in selection.columns]
    extras = ["TRY_CAST(rating AS DOUBLE) AS rating" if n == "rating" else n for n in names]
    yield dict.fromkeys(["puzzles", "solutions"], np.empty((0, size * size), np.uint8))
    for batch in selection.solved(extras):
        numbers = {name: batch[name].to_numpy(zero_copy_only=False) for name in names}
        yield {"puzzles": grids(batch["puzzle"]), "solutions": grids(batch["solution"])} | numbers


def _column_arrays(selection: Selection) -> Iterator[dict[str, NDArray[Any]]]:
    """An array for each column of whole numbers."""
    rows = selection.rows()
    names = [field.name for field in rows.schema if pa.types.is_integer(field.type)]
    yield dict.fromkeys(names, np.empty(0, np.int64))
    for batch in rows:
        yield {name: batch[name].fill_null(-1).to_numpy() for name in names}


_WRITERS: dict[str, Callable[[str, Selection, IO[bytes]], int]] = {
    **dict.fromkeys(["lines", "sdm", "opensudoku"], _puzzle_file),
    **dict.fromkeys(["chess", "board"], _tour_file),
    "npy": _npy,
    "npz": _npz,
}
