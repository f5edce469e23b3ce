"""Finding a tour of any board: cover it with loops, mix them, and join them."""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.accelerate.streams import Stream, new_stream, start_stream
from gridwright_solvers.errors import Undecided
from gridwright_solvers.knight import rules
from gridwright_solvers.knight.board import Board, Move, Square
from gridwright_solvers.knight.join import cover, loops
from gridwright_solvers.knight.join.graph import NONE, Mates, Vertices, make_graph
from gridwright_solvers.knight.join.limits import check_joinable, default_budget
from gridwright_solvers.knight.join.proofs import Prover
from gridwright_solvers.knight.join.usable import find_groups, find_rivals
from gridwright_solvers.knight.request import Request

DEFAULT_SEED = 0
PURPOSE = 0x6A6F696E  # "join"
MIXING_SWEEPS = 4

FIRST_TURN = 200_000
"""The steps of shaking before the first exact search, and of that search. Then both double."""
FIRST_WINDOW, LARGEST_WINDOW = 256, 16_384


class Joined(NamedTuple):
    board: Board
    cells: Vertices
    """The index of each step's square."""
    steps: int
    """The work that it took, in the unit of a budget."""

    def squares(self) -> NDArray[np.int64]:
        return np.stack(np.unravel_index(self.cells, self.board.sides), axis=1)


class Joiner:
    """The tours of one board that have some ends and use some moves, in either direction.

    A step is one look at a square. The budget of steps decides whether a tour is found, but never
    which. What is quick to rule out raises Impossible here, and the rest in `tour`.
    """

    def __init__(
        self,
        board: Board,
        start: Square | None = None,
        end: Square | None = None,
        closed: bool = False,
        given: Iterable[Move] = (),
        budget: int | None = None,
    ) -> None:
        check_joinable(board)
        rules.check_ends(Request(board, start, end, closed))
        self.board, self.budget = board, budget or default_budget(board)
        self.closed = closed and board.square_count > 2  # two squares have only the one move
        self.cells = np.flatnonzero(~board.hole_mask()).astype(np.int32)
        self.start, self.end = (square and self._vertex(square) for square in (start, end))
        self.given = self._pairs(given)
        self.graph = make_graph(board, self.cells, self.closed)
        self.groups: Vertices | None = None
        ends = [vertex for vertex in (self.start, self.end) if vertex is not None]
        open_ends = [] if self.closed else ends
        self.prover = Prover(board, self.cells, self.graph, open_ends, len(self.given) > 0)
        if board.square_count > 1:
            self.prover.check_connected()
            self.prover.check_colours()
            self.prover.check_dead_ends()
            self._fix_moves(ends)

    def tour(self, seed: int | None = None, id: int = 0) -> Joined:
        """Tour number `id` of a seed. Raises Impossible with the reason, or Undecided."""
        if self.board.square_count == 1:
            return Joined(self.board, self.cells.copy(), 0)
        _start(stream := new_stream(), DEFAULT_SEED if seed is None else seed, id)
        attempt = Attempt(self, stream)
        attempt.cover()
        attempt.join()
        return Joined(self.board, self.cells[self._in_order(attempt.mates, stream)], attempt.steps)

    def _vertex(self, square: Square) -> int:
        return int(np.searchsorted(self.cells, np.int32(self.board.index(square))))

    def _pairs(self, given: Iterable[Move]) -> NDArray[np.int64]:
        indices = []
        for one, other in given:
            rules.check_given_move(self.board, one, other)
            indices += [self.board.index(one), self.board.index(other)]
        return np.searchsorted(self.cells, np.array(indices, np.int32)).reshape(-1, 2)

    def _fix_moves(self, ends: list[int]) -> None:
        """Note the given moves and those that tie the ends together, once from each vertex."""
        colours = self.graph.colours
        hubs = list(range(self.graph.squares, len(colours)))
        ties = [[end, hub] for end in ends for hub in hubs if colours[end] != colours[hub]]
        ties += [pair for pair in [ends if self.closed else hubs] if len(pair) == 2]
        moves = np.concatenate([self.given, np.array(ties, np.int64).reshape(-1, 2)])
        vertices, mates = np.unique(np.concatenate([moves, moves[:, ::-1]]), axis=0).T
        places = np.arange(len(vertices)) - np.searchsorted(vertices, vertices)
        if (places > 1).any():
            self.prover.report_fork(int(vertices[np.argmax(places > 1)]))
        np.add.at(self.graph.fixed, vertices, 1)
        self._fixed = vertices, places, mates

    def fixed_mates(self) -> Mates:
        vertices, places, others = self._fixed
        mates = np.full((len(self.graph.colours), 2), NONE, np.int32)
        mates[vertices, places] = others
        return mates

    def _in_order(self, mates: Mates, stream: Stream) -> Vertices:
        """The squares of the one loop. Where the ends allow, the first given move goes forwards."""
        start, end, squares = self.start, self.end, self.graph.squares
        anchor = squares if not self.closed else start if start is not None else end or 0
        loops.walk(mates, anchor, order := np.empty(len(mates), np.int32), stream)
        if not self.closed:
            forwards = order[order < squares]
            ways = [forwards, forwards[::-1]]
        elif start is None and end is not None:
            ways = [np.roll(order, -1), order[::-1]]
        else:
            ways = [order, np.roll(order[::-1], 1)]
        ways = [way for way in ways if start in (None, way[0]) and end in (None, way[-1])]
        if len(self.given):
            one, other = self.given[0]
            ways.sort(key=lambda way: way[np.argmax(way == other) - 1] != one)
        return ways[0]


class Attempt:
    """One search, from the fixed moves to a single loop in `mates`."""

    def __init__(self, joiner: Joiner, stream: Stream) -> None:
        self.joiner, self.graph, self.prover = joiner, joiner.graph, joiner.prover
        self.mates, self.stream, self.steps = joiner.fixed_mates(), stream, 0
        self.size = len(self.mates)

    def cover(self) -> None:
        cover.cover_greedily(self.graph, self.mates, self.stream)
        if (crowd := self._complete(0)) is not None:
            # The other colour is short too, and its proof may be far smaller.
            others = self._complete(1)
            assert others is not None
            self.prover.report_shortage(self.mates, [crowd, others])
        for _ in range(MIXING_SWEEPS):
            self._spend(self.size)
            loops.mix(self.graph, self.mates, self.stream)

    def _complete(self, colour: int) -> Vertices | None:
        """Give every vertex of a colour its moves, or return some that cannot all have them."""
        distances, queue = np.empty((2, self.size), np.int32)
        outcome = cover.UNFINISHED
        while outcome == cover.UNFINISHED:
            self._spend(self.size)
            outcome = cover.improve(self.graph, self.mates, colour, distances, queue, self.stream)
        return None if outcome == cover.COVERED else find_rivals(self.graph, self.mates, outcome)

    def join(self) -> None:
        """Shaking and exact search take turns, each twice as long as the last."""
        self.loops = loops.Loops.room_for(self.size)
        if self._switch() == 1:
            return
        groups, chains = self._groups(), loops.Chains.room_for(self.size)
        for turn in count():
            allowance = FIRST_TURN << turn
            until = self.steps + max(allowance, 8 * self.size)
            while self.steps < until:
                self._spend(
                    loops.shake(self.graph, self.mates, self.loops, groups, chains, self.stream)
                )
                if self._switch() == 1:
                    return
            if self._search(groups, min(FIRST_WINDOW << turn, LARGEST_WINDOW), allowance):
                return

    def _switch(self) -> int:
        self._spend(self.size)
        return loops.join(self.graph, self.mates, self.loops, self.stream)

    def _groups(self) -> Vertices:
        if self.joiner.groups is None:
            groups = find_groups(self.graph, self.mates)
            self.prover.check_usable_moves_connect(self.mates, groups)
            self.joiner.groups = groups
        return self.joiner.groups

    def _search(self, groups: Vertices, size: int, allowance: int) -> bool:
        """Search the window around the shortest loop. True if that gave a tour."""
        from gridwright_solvers.knight.join import exact

        lengths = self.loops.sizes[self.loops.of_vertex[: self.graph.squares]]
        window = exact.window_around(self.graph, int(lengths.argmin()), size)
        allowance = min(allowance, self.joiner.budget - self.steps)
        verdict, steps = exact.search(self.graph, self.mates, groups, window, allowance)
        if verdict == "no tour":
            self.prover.report_search(window)
        self._spend(steps)
        return verdict == "tour"

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > (budget := self.joiner.budget):
            raise Undecided(
                f"The search used its {budget:,} steps, and found neither a tour of "
                f"{self.joiner.board.title} nor a proof that there is none. "
                "Raise `budget`, or try another `seed`."
            )


@kernel
def _start(stream: Stream, seed: int, id: int) -> None:
    start_stream(stream, seed, id, PURPOSE)
