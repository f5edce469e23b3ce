"""Count and find the solutions of 9×9 puzzles.

Puzzles are uint8 (n, 81) with values from 0 to 9; clues that clash simply give no solution.
A budget is the number of guesses that each puzzle may take.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.nine.boards import batches, new_boards, packed, unpack
from gridwright_solvers.sudoku.nine.search import BUDGET, UNDECIDED, Searcher
from gridwright_solvers.sudoku.shapes import Grids

__all__ = ["BUDGET", "UNDECIDED", "Solved", "count_solutions", "solve"]


class Solved(NamedTuple):
    counts: NDArray[np.int64]  # (n,): up to the limit, or UNDECIDED
    first: Grids  # (n, 81): zeros where no solution was found
    second: Grids  # (n, 81): zeros where no second one was


def count_solutions(puzzles: Grids, limit: int = 2, budget: int = BUDGET) -> NDArray[np.int64]:
    """How many solutions each puzzle has, up to `limit`, or UNDECIDED.

    It is quicker than `solve`, but the guesses that a puzzle takes depend on the batch and the
    processor. So use `solve` where the budget may run out and the verdict is stored.
    """
    counts = np.empty(len(puzzles), np.int64)
    searcher = Searcher.new()
    for rows in batches(len(puzzles)):
        counts[rows] = searcher.search(packed(puzzles[rows]), limit, budget)
    return counts


def solve(
    puzzles: Grids, limit: int = 2, budget: int = BUDGET, marks: NDArray[np.int16] | None = None
) -> Solved:
    """The counts of `count_solutions`, with the first two solutions that the search meets.

    With `marks`, only solutions count that keep to them: see `packed`.
    """
    shape = (len(puzzles), 81)
    solved = Solved(np.empty(shape[0], np.int64), *np.zeros((2, *shape), np.uint8))
    searcher = Searcher.new()
    for rows in batches(len(puzzles)):
        boards = packed(puzzles[rows], None if marks is None else marks[rows])
        found = new_boards(2, len(boards))
        solved.counts[rows] = searcher.search(boards, limit, budget, found)
        unpack(found[0], solved.first[rows])
        unpack(found[1], solved.second[rows])
    return solved
