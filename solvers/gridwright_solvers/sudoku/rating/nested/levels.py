"""The rungs from 9.0. Each calls the kernels for a slice of its trails at a time."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from gridwright_solvers.accelerate.bitsets import members_of, new_records
from gridwright_solvers.sudoku.rating.board import LOWEST_RATING, NOTHING, Board, Boards, Indices
from gridwright_solvers.sudoku.rating.implications import ON, Workspaces, surcharge
from gridwright_solvers.sudoku.rating.nested.records import (
    CHAINS,
    DYNAMIC,
    LINKS,
    MULTIPLES,
    PATTERNS,
    SEARCH,
    SINGLES,
    set_up,
)
from gridwright_solvers.sudoku.rating.nested.search import lay_trails, weigh_cases
from gridwright_solvers.sudoku.rating.techniques import Technique

PASSES = {
    Technique.DYNAMIC_CHAIN_PLUS: [PATTERNS],
    Technique.NESTED_CHAIN: [CHAINS],
    Technique.NESTED_MULTIPLE_CHAIN: [MULTIPLES],
    Technique.NESTED_DYNAMIC_CHAIN: [DYNAMIC + SINGLES, DYNAMIC + PATTERNS, DYNAMIC + CHAINS],
}
"""The rules with which each level lays its trails. A pass runs if those before it found nothing."""

_SLICE = {DYNAMIC + SINGLES: 32, DYNAMIC + PATTERNS: 8, DYNAMIC + CHAINS: 1}
"""Trails for one call of a kernel, which is then well under a second. The others take all."""


def new_space() -> tuple[Workspaces, Workspaces]:
    """The tables of a position, and a search for each depth."""
    return new_records(1, LINKS), new_records(3, SEARCH)


class NestedLevels:
    """Finds the steps of these levels. It holds scratch space, so each thread needs its own."""

    def __init__(self, checkpoint: Callable[[], object]) -> None:
        self._checkpoint = checkpoint

    @cached_property
    def _space(self) -> tuple[Workspaces, Workspaces]:
        return new_space()

    def find(self, technique: Technique, boards: Boards, waiting: Indices) -> None:
        for index in waiting.tolist():
            for rules in PASSES[technique]:
                if set_up(*self._space, boards, index) and self._search(rules):
                    self._propose(boards[index], technique, rules)
                    break

    def _search(self, rules: int) -> bool:
        """Sketch every trail, and then lay in full those that the shortest proof may need."""
        search = self._space[1][0]
        alive = search["alive"]
        self._lay(_facts(alive, alive), rules, sketch=rules in (CHAINS, MULTIPLES))
        weigh_cases(*self._space)
        if len(wanted := _facts(*search["wanted"])):
            self._lay(wanted, rules, sketch=False)
            weigh_cases(*self._space)
        return bool(search["best_fact"] != NOTHING)

    def _lay(self, assumptions: Indices, rules: int, *, sketch: bool) -> None:
        at_once = _SLICE.get(rules, len(assumptions))
        for first in range(0, len(assumptions), at_once):
            self._checkpoint()
            lay_trails(*self._space, assumptions[first : first + at_once], rules, sketch)

    def _propose(self, board: Board, technique: Technique, rules: int) -> None:
        """The step's `proof` holds just enough for `reasons` to find the whole of it again."""
        (links,), (search, *_), step = *self._space, board["step"]
        best = search["found"][search["best_fact"]]
        candidate = int(links["candidate"][best["fact"] >> 1])
        if best["fact"] & ON:
            step["placed"] = candidate
        else:
            step["removed"][candidate // 9], step["removals"] = 1 << candidate % 9, 1
        step["technique"], step["variant"] = technique, best["form"]
        step["rating"] = LOWEST_RATING[technique] + surcharge(best["length"])
        step["proof"][:3] = rules, best["subject"], best["fact"]


def _facts(off: np.void, on: np.void) -> Indices:
    """The facts of two sets of numbers in the order of the scale: by number, and on before off."""
    facts = [2 * number + side for side in (0, ON) for number in members_of((off, on)[side])]
    return np.sort(np.array(facts, np.int64) ^ ON) ^ ON
