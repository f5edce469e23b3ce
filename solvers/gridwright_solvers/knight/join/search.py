"""One search for a tour: cover the graph with loops, mix them, and join them."""

from functools import cached_property
from itertools import count

import numpy as np

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.accelerate.streams import Stream, new_stream, start_stream
from gridwright_solvers.errors import Undecided
from gridwright_solvers.knight.join import cover, loops
from gridwright_solvers.knight.join.graph import NONE, Mates, Vertices, nearest_squares
from gridwright_solvers.knight.join.proofs import Prover
from gridwright_solvers.knight.join.usable import find_groups, find_rivals

PURPOSE = 0x6A6F696E  # "join"
MIXING_SWEEPS = 3
BLIND_SHAKES = 2
"""These take every move for usable. They seldom fail, and cost less than finding out."""

# These are for the first turn, and double with each.
STEPS = 500_000
"""For shaking, and as many for the exact search."""
SHAKES = 32
"""On a large board, shaking gets the steps for this many."""
WINDOW = 256

LARGEST_WINDOW = 16_384
CALL = 500
"""The steps that a shake costs on even the smallest board, for being called from Python."""


class LoopSearch:
    """From `mates` that hold the fixed moves to a single loop. A step is one look at a vertex."""

    def __init__(self, prover: Prover, mates: Mates, budget: int, seed: int, id: int) -> None:
        self.prover, self.graph, self.mates, self.size = prover, prover.graph, mates, len(mates)
        self.budget, self.steps = budget, 0
        self.loops = loops.Loops.room_for(self.size)
        self.stream = new_stream()
        _start(self.stream, seed, id)

    def loop_from(self, first: int) -> Vertices:
        """Shaking and exact search take turns. Each turn starts afresh and is twice as long."""
        for turn in count():
            self._cover()
            if self._join(max(STEPS, SHAKES * self.size) << turn, may_move_ends=turn % 2 == 0):
                break
            if self._search(min(WINDOW << turn, LARGEST_WINDOW), STEPS << turn):
                break
            self.mates[self.graph.fixed[:, None] <= np.arange(2)] = NONE
        loops.walk(self.mates, first, order := np.empty(self.size, np.int32), self.stream)
        return order

    def _cover(self) -> None:
        cover.cover_greedily(self.graph, self.mates, self.stream)
        if (stuck := self._complete(0)) != cover.COVERED:
            crowd = find_rivals(self.graph, self.mates, stuck)
            # The other colour is short too, and its proof may be far smaller.
            others = find_rivals(self.graph, self.mates, self._complete(1))
            self.prover.report_shortage(self.mates, [crowd, others])
        for _ in range(MIXING_SWEEPS):
            self._spend(self.size)
            loops.mix(self.graph, self.mates, self.stream)

    def _complete(self, colour: int) -> int:
        """Give every vertex of a colour its moves, or return one that cannot have them."""
        distances, queue = np.empty((2, self.size), np.int32)
        outcome = cover.UNFINISHED
        while outcome == cover.UNFINISHED:
            self._spend(self.size)
            outcome = cover.improve(self.graph, self.mates, colour, distances, queue, self.stream)
        return outcome

    def _join(self, allowance: int, may_move_ends: bool) -> bool:
        """Switch and shake. True if one loop is left.

        Some loops join only if a free end moves there. But on a long, thin board that changes
        every move on the way, and breaks more loops than it joins. So turns differ in this.
        """
        chains, shakes, until = loops.Chains.room_for(self.size), 0, self.steps + allowance
        groups = np.zeros(self.size, np.int32)
        while self._switch() > 1:
            if self.steps >= until:
                return False
            if shakes == BLIND_SHAKES:
                groups = self._groups.copy()
            if not may_move_ends:
                groups[self.graph.squares :] = NONE
            work = loops.shake(self.graph, self.mates, self.loops, groups, chains, self.stream)
            self._spend(work + CALL)
            shakes += 1
        return True

    def _switch(self) -> int:
        self._spend(self.size)
        return loops.join(self.graph, self.mates, self.loops, self.stream)

    @cached_property
    def _groups(self) -> Vertices:
        groups = find_groups(self.graph, self.mates)
        self.prover.check_usable_moves_connect(self.mates, groups)
        return groups

    def _search(self, size: int, allowance: int) -> bool:
        """Search the graph, or else a window around the shortest loop. True if that gave a tour."""
        from gridwright_solvers.knight.join import exact  # few boards need the SAT solver

        squares = self.graph.squares
        trouble = int(self.loops.sizes[self.loops.of_vertex[:squares]].argmin())
        window = (
            [*range(self.size)] if squares <= size else nearest_squares(self.graph, trouble, size)
        )
        allowance = min(allowance, self.budget - self.steps)
        verdict, steps = exact.search(self.graph, self.mates, self._groups, window, allowance)
        if verdict == "no tour":
            self.prover.report_search(window)
        self._spend(steps)
        return verdict == "tour"

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.budget:
            raise Undecided(
                f"The search used its {self.budget:,} steps, and found neither a tour of "
                f"{self.prover.board.title} nor a proof that there is none. "
                "Raise `budget`, or try another `seed`."
            )


@kernel
def _start(stream: Stream, seed: int, id: int) -> None:
    start_stream(stream, seed, id, PURPOSE)
