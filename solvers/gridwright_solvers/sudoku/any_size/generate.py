"""Puzzles of any size: draw a full grid, then take away every clue that is proven spare.

Row `id` is a function of (shape, seed, id). The larger sizes also depend on how far the
exact-cover search gets within its budget, but never on the SAT solver or its version.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwright_solvers.sudoku.any_size.cover_search import Trials, try_clues
from gridwright_solvers.sudoku.any_size.random_grids import draw_grids
from gridwright_solvers.sudoku.shapes import Grids, Shape

STEPS_PER_CLUE = (1_000_000, 8_000_000)
"""A quick round first, so that the long trials are spent on the clues that are really in doubt."""


class Generated(NamedTuple):
    puzzles: Grids  # (n, cells): each proven unique
    solutions: Grids
    minimal: NDArray[np.bool_]  # (n,): False where the budget kept a clue that might have gone


def generate_any_size(shape: Shape, seed: int, ids: ArrayLike) -> Generated:
    solutions, order = draw_grids(shape, seed, ids)
    trials = Trials(solutions.copy(), solutions, order, solutions > 0, one_spare_is_enough=False)
    for budget in STEPS_PER_CLUE:
        try_clues(trials, shape, budget)
    return Generated(trials.puzzles, solutions, trials.settled())
