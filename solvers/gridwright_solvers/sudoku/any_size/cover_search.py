"""Batches of puzzles of any shape on the exact-cover search, within a budget of steps.

The kernels work through a batch for a fraction of a second and return where they got to. All else
that they need to go on is in the search, so no result depends on where they paused.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.sudoku.any_size import exact_cover, propagation
from gridwright_solvers.sudoku.any_size.encodings import cover_matrix
from gridwright_solvers.sudoku.any_size.exact_cover import (
    EXHAUSTED,
    FOUND,
    SOLUTIONS,
    STEPS,
    CoverSearch,
)
from gridwright_solvers.sudoku.shapes import Grids, Shape

STEPS_PER_CALL = 100_000_000

_NO_CELL = -1


class Solutions(NamedTuple):
    """What is known of each puzzle of a batch."""

    counts: NDArray[np.int64]  # (n,): up to the limit; where not decided, a lower bound
    first: Grids  # (n, cells): all blank where there is none
    second: Grids
    decided: NDArray[np.bool_]  # (n,): False where the budget ran out


class Trials(NamedTuple):
    """Unique puzzles whose clues are on trial: does each one have to be there?"""

    puzzles: Grids  # (n, cells): a clue that is proven spare is removed, in place
    solutions: Grids
    order: NDArray[np.int32]  # (n, any): cells in the order of their trials
    doubtful: NDArray[np.bool_]  # (n, cells): the clues that are still to be settled
    one_spare_is_enough: bool  # the first spare clue settles its puzzle

    @classmethod
    def row_by_row(cls, puzzles: Grids, solutions: Grids, one_spare_is_enough: bool) -> "Trials":
        order = np.tile(np.arange(puzzles.shape[1], dtype=np.int32), (len(puzzles), 1))
        return cls(puzzles.copy(), solutions.copy(), order, puzzles > 0, one_spare_is_enough)

    def settled(self) -> NDArray[np.bool_]:
        return np.logical_not(self.doubtful.any(axis=1))


def count(puzzles: Grids, shape: Shape, limit: int, budget: int) -> Solutions:
    """Count up to `limit` solutions, giving up after `budget` steps without a new one."""
    found = Solutions(
        counts=np.zeros(len(puzzles), np.int64),
        first=np.zeros_like(puzzles),
        second=np.zeros_like(puzzles),
        decided=np.zeros(len(puzzles), np.bool_),
    )
    search = exact_cover.new_search(cover_matrix(shape))
    row = deadline = 0
    while row < len(puzzles):
        row, deadline = _count_some(search, puzzles, found, (limit, budget), (row, deadline))
    return found


def try_clues(trials: Trials, shape: Shape, budget: int) -> int:
    """Give each doubtful clue a trial of `budget` steps, and return how many they took in all.

    A clue whose trial outlasts the budget stays doubtful.
    """
    search = exact_cover.new_search(cover_matrix(shape))
    turn = steps = 0
    while turn < trials.order.size:
        turn, taken = _try_some(search, trials, budget, turn)
        steps += taken
    return steps


@kernel
def _count_some(
    search: CoverSearch,
    puzzles: Grids,
    found: Solutions,
    bounds: tuple[int, int],
    place: tuple[int, int],
) -> tuple[int, int]:
    """`place` is a row and the step at which to give it up, or 0 if it is not begun."""
    (limit, budget), (row, deadline) = bounds, place
    at, allowance = search.at, STEPS_PER_CALL
    while row < len(puzzles) and allowance > 0:
        before = at[STEPS] if deadline else 0
        if not deadline:
            exact_cover.forget(search)
            _pose(search, puzzles[row], puzzles[row], _NO_CELL)
            deadline = at[STEPS] + budget
        outcome = exact_cover.advance(search, min(deadline, before + allowance))
        allowance -= at[STEPS] - before
        if outcome == FOUND:
            found.counts[row] = at[SOLUTIONS]
            deadline = at[STEPS] + budget
            if at[SOLUTIONS] <= 2:
                grids = found.first if at[SOLUTIONS] == 1 else found.second
                _read(search, puzzles[row], grids[row])
        found.decided[row] = outcome == EXHAUSTED or at[SOLUTIONS] == limit
        if found.decided[row] or at[STEPS] >= deadline:
            row, deadline = row + 1, 0
    return row, deadline


@kernel
def _try_some(search: CoverSearch, trials: Trials, budget: int, turn: int) -> tuple[int, int]:
    """Turns run through every row's `order`. Returns the next turn, and the steps taken."""
    cells, allowance = trials.order.shape[1], STEPS_PER_CALL
    while turn < trials.order.size and allowance > 0:
        row, place = divmod(turn, cells)
        cell = trials.order[row, place]
        turn += 1
        if place == 0:
            exact_cover.forget(search)
        if not trials.doubtful[row, cell]:
            continue
        # A clue is needed if some solution has another digit in its cell.
        _pose(search, trials.puzzles[row], trials.solutions[row], cell)
        outcome = exact_cover.advance(search, search.at[STEPS] + budget)
        allowance -= search.at[STEPS]
        trials.doubtful[row, cell] = outcome == exact_cover.PAUSED
        if outcome == EXHAUSTED:
            trials.puzzles[row, cell] = 0
            if trials.one_spare_is_enough:
                trials.doubtful[row].fill(False)
    return turn, STEPS_PER_CALL - allowance


@routine
def _pose(search: CoverSearch, puzzle: Grids, hints: Grids, denied: int) -> None:
    """Set the search a puzzle, in which the clue in cell `denied` must not hold.

    Each cell's hint is tried first: a second solution is seldom far from the first.
    """
    problem, cells, size = search.problem, len(puzzle), search.problem.options_of.shape[1]
    propagation.clear(problem)
    for cell in range(cells):
        row = cell * size + hints[cell] - 1
        if hints[cell] and cell != denied and propagation.is_free(problem, row):
            if puzzle[cell]:
                propagation.give(problem, row)
            else:
                propagation.offer(problem, row)
    for cell in range(cells):
        if not puzzle[cell] or cell == denied:  # a clue that clashes leaves its cell no option
            for digit in range(size):
                row = cell * size + digit
                if propagation.is_free(problem, row) & (digit + 1 != hints[cell]):
                    propagation.offer(problem, row)
    exact_cover.start(search)


@inline
def _read(search: CoverSearch, puzzle: Grids, grid: Grids) -> None:
    size = search.problem.options_of.shape[1]
    for cell in range(len(grid)):
        grid[cell] = puzzle[cell] or propagation.chosen_row(search.problem, cell) - cell * size + 1
