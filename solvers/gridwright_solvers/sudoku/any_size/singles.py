"""The levels `easy` and `medium` in a Sudoku of any shape, told by the singles that solve it.

A pass places every hidden single that is on the board at once, or, if there is none, every naked
single. So a puzzle's level and effort are the same in all its disguises.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.sudoku.shapes import Grids, Shape, as_batch, units, units_of_cells

EASY, MEDIUM, BEYOND = range(3)
"""Hidden singles solve it; naked singles are needed too; singles do not solve it."""

WIDEST = 62
"""The largest size whose digits fit the bits of a word."""

_NAKED_LOOK = 2  # as in a 9×9 puzzle's effort, where a naked single rates about a point higher
_CELLS_PER_CALL = 1 << 18


class BySingles(NamedTuple):
    levels: NDArray[np.int64]  # (n,): EASY, MEDIUM or BEYOND
    looks: NDArray[np.int64]  # (n,): the empty cells of every pass, added up
    left: NDArray[np.int64]  # (n,): the cells that singles leave empty


class _Marks(NamedTuple):
    """Sets of digits, with bit d for digit d."""

    units: NDArray[np.int32]
    units_of_cells: NDArray[np.int32]
    held: NDArray[np.int64]  # (units,)
    candidates: NDArray[np.int64]  # (cells,): as they were when the pass began


def by_singles(puzzles: Grids, shape: Shape) -> BySingles:
    """How far singles get in puzzles that have a solution. One that they solve has no other."""
    grids = as_batch(puzzles, shape).copy()
    found = np.empty((3, len(grids)), np.int64)
    held, candidates = np.empty(3 * shape.size, np.int64), np.empty(shape.cells, np.int64)
    marks = _Marks(units(shape), units_of_cells(shape), held, candidates)
    for at in range(0, len(grids), step := max(1, _CELLS_PER_CALL // shape.cells)):
        _solve(marks, grids[at : at + step], BySingles(*(row[at : at + step] for row in found)))
    return BySingles(*found)


@kernel
def _solve(marks: _Marks, grids: Grids, found: BySingles) -> None:
    for row in range(len(grids)):
        grid, level, looks = grids[row], EASY, 0
        empty = _mark(marks, grid)
        while empty and level != BEYOND:
            if _place_hidden(marks, grid):
                looks += empty
            else:
                looks += _NAKED_LOOK * empty
                level = MEDIUM if _place_naked(marks, grid) else BEYOND
            empty = _mark(marks, grid)
        found.levels[row], found.looks[row], found.left[row] = level, looks, empty


@inline
def _mark(marks: _Marks, grid: Grids) -> int:
    """Work out every cell's candidates, and return how many cells are empty."""
    every_digit, empty = (2 << marks.units.shape[1]) - 2, 0
    for unit in range(len(marks.held)):
        held = 0
        for place in range(marks.units.shape[1]):
            held |= 1 << grid[marks.units[unit, place]]
        marks.held[unit] = held
    for cell in range(len(grid)):
        seen = 0
        for kind in range(3):
            seen |= marks.held[marks.units_of_cells[cell, kind]]
        marks.candidates[cell] = (every_digit & ~seen) * (grid[cell] == 0)
        empty += grid[cell] == 0
    return empty


@inline
def _place_hidden(marks: _Marks, grid: Grids) -> bool:
    placed = False
    for unit in range(len(marks.held)):
        once = twice = 0
        for place in range(marks.units.shape[1]):
            candidates = marks.candidates[marks.units[unit, place]]
            twice |= once & candidates
            once |= candidates
        for cell in marks.units[unit]:
            lone = marks.candidates[cell] & ~twice
            if lone:
                grid[cell], placed = trailing_zeros(lone), True
    return placed


@inline
def _place_naked(marks: _Marks, grid: Grids) -> bool:
    placed = False
    for cell in range(len(grid)):
        if popcount(marks.candidates[cell]) == 1:
            grid[cell], placed = trailing_zeros(marks.candidates[cell]), True
    return placed
