"""The rungs from 9.0: which rules each one searches with, and the step that it proposes."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bitsets import CAPACITY
from gridwright_solvers.sudoku.rating.board import LOWEST_RATING, NOTHING, Board, Boards, Indices
from gridwright_solvers.sudoku.rating.implications import ON, surcharge
from gridwright_solvers.sudoku.rating.nested.records import (
    CHAINS,
    DYNAMIC,
    MULTIPLES,
    PATTERNS,
    SINGLES,
    set_up,
)
from gridwright_solvers.sudoku.rating.nested.search import Space, find_proofs
from gridwright_solvers.sudoku.rating.techniques import Technique

PASSES = {
    Technique.DYNAMIC_CHAIN_PLUS: [PATTERNS],
    Technique.NESTED_CHAIN: [CHAINS],
    Technique.NESTED_MULTIPLE_CHAIN: [MULTIPLES],
    Technique.NESTED_DYNAMIC_CHAIN: [DYNAMIC + SINGLES, DYNAMIC + PATTERNS, DYNAMIC + CHAINS],
}
"""The rules with which each level lays its trails. A pass runs if those before it found nothing."""


def too_open(boards: Boards) -> NDArray[np.bool_]:
    """Which boards have more candidates than these levels can hold. Only given marks can."""
    candidates: Indices = (boards["digits"][..., None] >> np.arange(9) & 1).sum(axis=(1, 2))
    return candidates > CAPACITY


class NestedLevels:
    """Finds the steps of these levels. It holds scratch space, so each thread needs its own."""

    def __init__(self, checkpoint: Callable[[], object]) -> None:
        self._checkpoint = checkpoint

    @cached_property
    def _space(self) -> Space:
        return Space.new()

    def find(self, technique: Technique, boards: Boards, waiting: Indices) -> None:
        for index in waiting[~too_open(boards[waiting])].tolist():
            for rules in PASSES[technique]:
                set_up(*self._space, boards, index)
                find_proofs(self._space, rules, self._checkpoint)
                if self._space.searches[0]["best_fact"] != NOTHING:
                    self._propose(boards[index], technique, rules)
                    break

    def _propose(self, board: Board, technique: Technique, rules: int) -> None:
        """The step's `proof` holds just enough for `reasons` to find the whole of it again."""
        search, step = self._space.searches[0], board["step"]
        best = search["found"][search["best_fact"]]
        candidate = int(self._space.tables[0]["candidate"][best["fact"] >> 1])
        if best["fact"] & ON:
            step["placed"] = candidate
        else:
            step["removed"][candidate // 9], step["removals"] = 1 << candidate % 9, 1
        step["technique"], step["variant"] = technique, best["form"]
        step["rating"] = LOWEST_RATING[technique] + surcharge(best["length"])
        step["proof"][:3] = rules, best["subject"], best["fact"]
