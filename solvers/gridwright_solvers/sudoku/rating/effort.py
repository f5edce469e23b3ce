"""Effort: the work of finding all the steps, which orders puzzles that have the same rating.

A person looks at one empty cell after another until one yields a step. If k of n cells would, that
takes (n + 1) / (k + 1) looks on average. A hidden single has as many chances as there are singles
of its kind on the board, a harder step counts as the only one, and a last cell takes one look. A
look costs 1 at the rating 1.0, and twice as much for each point above.

Work is summed in whole thousandths, so that it is the same on every processor.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import popcount
from gridwright_solvers.accelerate.jit import inline
from gridwright_solvers.sudoku.rating.geometry import COLUMNS, UNITS
from gridwright_solvers.sudoku.rating.techniques import Technique

_LOOK = np.rint(1000 * 2 ** (np.arange(200) / 10 - 1)).astype(np.int64)
"""[rating in tenths]: the work of one look."""


@inline
def work_of(board: Any) -> int:
    """The work of finding the step that is proposed."""
    step, chances = board.step, 1
    if step.technique == Technique.LAST_CELL:
        chances = board.unsolved
    elif step.technique == Technique.HIDDEN_SINGLE:
        chances = 0
        for unit in range(UNITS if step.units >> COLUMNS else COLUMNS):
            chances += popcount(board.lone[unit])
    return int(_LOOK[step.rating] * (board.unsolved + 1) // (chances + 1))


def effort_of(work: NDArray[np.int64]) -> NDArray[np.float64]:
    """Work as users see it, with one decimal."""
    return (work + 50) // 100 / 10
