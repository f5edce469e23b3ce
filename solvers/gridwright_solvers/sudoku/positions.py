"""Whether pencil marks leave a 9×9 puzzle exactly one solution, and why not.

That is all that a rating needs, even where the filled cells alone would allow several solutions.
The techniques that rely on uniqueness swap digits only between cells that are marked with both,
so the second solution that they rule out would keep to the marks too.
"""

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.nine.solve import UNDECIDED as OUT_OF_BUDGET
from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.rating.board import Marks
from gridwright_solvers.sudoku.rating.words import CELL_NAMES, listed
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids
from gridwright_solvers.sudoku.solving import Solutions
from gridwright_solvers.sudoku.verdicts import (
    MULTIPLE,
    NONE,
    UNDECIDED,
    UNIQUE,
    Verdicts,
    judge,
    statuses_of,
)

_MOST_NAMED = 5


def judge_position(puzzle: Grids, marks: Marks, limit: int = 2) -> Verdicts:
    """As `judge`, for one flat puzzle and its marks."""
    counts, first, second = solve(puzzle[None], max(limit, 2), marks=marks[None])
    met = first.any(axis=1).astype(np.int64) + second.any(axis=1)
    decided = counts != OUT_OF_BUDGET
    found = Solutions(
        counts=np.where(decided, counts, met), decided=decided, first=first, second=second
    )
    statuses = statuses_of(found)
    reason, cells = None, np.zeros(81, np.bool_)
    if statuses[0] == NONE:
        reason, cells = _why_none(puzzle, marks)
    elif statuses[0] == MULTIPLE:
        cells = first[0] != second[0]
        reason = f"two solutions fit the pencil marks, and differ in {cells.sum()} cells"
    elif statuses[0] == UNDECIDED:
        reason = "the budget ran out before the solutions were counted"
    return Verdicts(statuses, found, np.array([reason], object), cells[None])


def _why_none(puzzle: Grids, marks: Marks) -> tuple[str, NDArray[np.bool_]]:
    (status,), found, (reason,), (cells,) = judge(puzzle[None], CLASSIC)
    if status == NONE:
        return f"a filled cell, which is one with a single mark, is wrong: {reason}", cells
    if status == UNIQUE:
        solution = found.first[0].astype(np.int16)
        cells = marks >> solution - 1 & 1 == 0
        lacking = [f"{solution[cell]} in {CELL_NAMES[cell]}" for cell in np.flatnonzero(cells)]
        if (more := len(lacking) - _MOST_NAMED) > 0:
            lacking[_MOST_NAMED:] = [f"{more} more"]
        return f"the pencil marks leave out the only solution, which has {listed(lacking)}", cells
    if (cells := marks == 0).any():
        return f"{CELL_NAMES[cells.argmax()]} has no pencil mark", cells
    return "the filled cells allow solutions, but the pencil marks leave out all of them", cells
