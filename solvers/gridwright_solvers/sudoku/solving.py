"""Solve, test and strip batches of puzzles of any size, each on the cheapest solver that can.

9×9 goes to the lane kernel and other sizes to exact cover; what exact cover leaves undecided goes
to the SAT solver. Every budget counts steps, so a puzzle's verdict is the same on every run, on
every machine and in any batch.

Puzzles are uint8 (n, cells). Without a shape, the usual one for so many cells is meant.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.any_size import cover_search, sat
from gridwright_solvers.sudoku.any_size.cover_search import Solutions, Trials
from gridwright_solvers.sudoku.limits import LARGEST_LIMIT
from gridwright_solvers.sudoku.nine import minimal as nine_minimal
from gridwright_solvers.sudoku.nine import solve as nine
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, Shape, as_batch, shape_of_cells

__all__ = ["Budget", "Minimality", "Minimised", "Solutions", "minimality", "minimise", "solve"]


class Budget(NamedTuple):
    """What one puzzle may take."""

    steps: int  # of exact cover, for each solution or each clue
    propagations: int  # of the SAT solver, in all


SOLVING = Budget(steps=250_000_000, propagations=250_000_000)
TRYING_CLUES = Budget(steps=4_000_000, propagations=50_000_000)


class Minimality(NamedTuple):
    minimal: NDArray[np.bool_]  # (n,): proven to need every clue
    decided: NDArray[np.bool_]  # (n,): proven minimal, or proven not to be


class Minimised(NamedTuple):
    puzzles: Grids  # (n, cells): still unique
    proven: NDArray[np.bool_]  # (n,): False where the budget kept a clue that might have gone


def solve(
    puzzles: Grids, shape: Shape | None = None, limit: int = 2, budget: Budget = SOLVING
) -> Solutions:
    """Count each puzzle's solutions up to `limit`, and keep the first two."""
    shape = shape or shape_of_cells(puzzles.shape[-1])
    puzzles = as_batch(puzzles, shape)
    if not 1 <= limit <= LARGEST_LIMIT:
        raise BadInput(f"The limit on solutions must be from 1 to {LARGEST_LIMIT:,}, not {limit}.")
    if shape != CLASSIC:
        return _solve_any(puzzles, shape, limit, budget)
    solved = nine.solve(puzzles, limit, nine.BUDGET + 4 * limit)
    found = Solutions(*solved, decided=solved.counts != nine.UNDECIDED)
    if len(left := np.flatnonzero(~found.decided)):
        again = _solve_any(puzzles[left], shape, limit, budget)
        found.counts[left], found.first[left], found.second[left], found.decided[left] = again
    return found


def minimality(
    puzzles: Grids, solutions: Grids, shape: Shape | None = None, budget: Budget = TRYING_CLUES
) -> Minimality:
    """Whether each unique puzzle needs all of its clues."""
    shape = shape or shape_of_cells(puzzles.shape[-1])
    puzzles = as_batch(puzzles, shape)
    if shape == CLASSIC:
        return Minimality(nine_minimal.is_minimal(puzzles), np.ones(len(puzzles), np.bool_))
    trials = Trials.row_by_row(puzzles, solutions, one_spare_is_enough=True)
    _try_clues(trials, shape, budget)
    has_spare = (trials.puzzles != puzzles).any(axis=1)
    return Minimality(trials.settled() & ~has_spare, trials.settled())


def minimise(
    puzzles: Grids, solutions: Grids, shape: Shape | None = None, budget: Budget = TRYING_CLUES
) -> Minimised:
    """Strip each unique puzzle of the clues that it can spare, going row by row."""
    shape = shape or shape_of_cells(puzzles.shape[-1])
    puzzles = as_batch(puzzles, shape)
    if shape == CLASSIC:
        return Minimised(nine_minimal.minimise(puzzles), np.ones(len(puzzles), np.bool_))
    trials = Trials.row_by_row(puzzles, solutions, one_spare_is_enough=False)
    _try_clues(trials, shape, budget)
    return Minimised(trials.puzzles, trials.settled())


def _solve_any(puzzles: Grids, shape: Shape, limit: int, budget: Budget) -> Solutions:
    found = cover_search.count(puzzles, shape, limit, budget.steps)
    for row in np.flatnonzero(~found.decided):
        count = sat.count(puzzles[row], shape, limit, budget.propagations)
        found.decided[row] = count.decided
        if count.solutions > found.counts[row]:
            found.counts[row] = count.solutions
            for column, grid in zip((found.first, found.second), count.examples, strict=False):
                column[row] = grid
    return found


def _try_clues(trials: Trials, shape: Shape, budget: Budget) -> None:
    cover_search.try_clues(trials, shape, budget.steps)
    for row in np.flatnonzero(~trials.settled()):
        puzzle, doubtful = trials.puzzles[row], trials.doubtful[row]
        cells, left = np.flatnonzero(doubtful).tolist(), budget.propagations
        while cells and doubtful.any():
            share = left // len(cells)  # so that no clue takes what the later ones need
            cell = cells.pop(0)
            rival = sat.find_rival(puzzle, shape, cell, share)
            left -= rival.propagations
            doubtful[cell] = not rival.decided
            if rival.decided and not rival.solutions:
                puzzle[cell] = 0
                doubtful &= not trials.one_spare_is_enough
