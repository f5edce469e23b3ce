"""Posing a tour of any board as one loop of a graph, and reading the tour off that loop."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import Undecided
from gridwright_solvers.knight import rules
from gridwright_solvers.knight.board import Board, Move, Square
from gridwright_solvers.knight.join.graph import NONE, Mates, Vertices, make_graph
from gridwright_solvers.knight.join.limits import check_joinable, default_budget
from gridwright_solvers.knight.join.proofs import Prover
from gridwright_solvers.knight.join.search import LoopSearch
from gridwright_solvers.knight.join.turning import count_backwards, turn_stretches
from gridwright_solvers.knight.request import Request

DEFAULT_SEED = 0
MOST_REDRAWS, REDRAWING_STEPS = 200, 2_000_000
"""For a tour that makes its given moves as written. No budget alters these, or which is found."""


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
        self.start, self.end = (self._vertex(square) if square else None for square in (start, end))
        self.given = self._pairs(given)
        self.graph = make_graph(board, self.cells, self.closed)
        ends = [vertex for vertex in (self.start, self.end) if vertex is not None]
        if self.closed and len(ends) == 1:
            ends = []  # a loop may begin anywhere
        self.prover = Prover(board, self.cells, self.graph, ends, len(self.given) > 0)
        if board.square_count > 1:
            self.prover.check_connected()
            self.prover.check_colours()
            self.prover.check_dead_ends()
            self._fix_moves(ends)

    def tour(self, seed: int | None = None, id: int = 0) -> Joined:
        """Tour number `id` of a seed. Raises Impossible with the reason, or Undecided."""
        if self.board.square_count == 1:
            return Joined(self.board, self.cells.copy(), 0)
        seed = DEFAULT_SEED if seed is None else seed
        search = LoopSearch(self.prover, self._fixed_mates(), self.budget, seed, id)
        order, steps = self._in_order(search), search.steps
        if len(self.given):
            order = self._most_forwards(order, search)
        return Joined(self.board, self.cells[order], steps)

    def _most_forwards(self, best: Vertices, search: LoopSearch) -> Vertices:
        """Draw further tours while given moves run backwards, and keep the one with fewest."""
        fewest, search.budget = count_backwards(best, self.given), search.steps + REDRAWING_STEPS
        with suppress(Undecided):
            for _ in range(MOST_REDRAWS):
                if not fewest:
                    break
                search.mates = self._fixed_mates()
                if (count := count_backwards(order := self._in_order(search), self.given)) < fewest:
                    best, fewest = order, count
        return best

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
        if hubs:
            self.prover.check_given_count(len(np.unique(np.sort(self.given), axis=0)))
        moves = np.concatenate([self.given, np.array(ties, np.int64).reshape(-1, 2)])
        vertices, mates = np.unique(np.concatenate([moves, moves[:, ::-1]]), axis=0).T
        places = np.arange(len(vertices)) - np.searchsorted(vertices, vertices)
        if (places > 1).any():
            self.prover.report_fork(int(vertices[np.argmax(places > 1)]))
        np.add.at(self.graph.fixed, vertices, 1)
        self._fixed = vertices, places, mates

    def _fixed_mates(self) -> Mates:
        vertices, places, others = self._fixed
        mates = np.full((len(self.graph.colours), 2), NONE, np.int32)
        mates[vertices, places] = others
        return mates

    def _in_order(self, search: LoopSearch) -> Vertices:
        """The squares of a new loop.

        Where the ends allow, the given move from the start goes forwards, or else the first.
        """
        start, end, squares = self.start, self.end, self.graph.squares
        anchor = squares if not self.closed else start if start is not None else end or 0
        order = search.loop_from(anchor)
        if not self.closed:
            forwards = order[order < squares]
            ways = [forwards, forwards[::-1]]
        elif start is None and end is not None:
            ways = [np.roll(order, -1), order[::-1]]
        else:
            ways = [order, np.roll(order[::-1], 1)]
        ways = [way for way in ways if start in (None, way[0]) and end in (None, way[-1])]
        if not len(self.given):
            return ways[0]
        leading = self.given[[np.argmax(self.given[:, 0] == start)]]
        way = min(ways, key=lambda way: count_backwards(way, leading))
        return turn_stretches(self.graph, way, self.given)
