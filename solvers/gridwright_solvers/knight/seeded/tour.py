"""A tour that is a plan and a seed."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

import numpy as np

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Vector, minus, plus
from gridwright_solvers.knight.plan import array_lookup, lookup
from gridwright_solvers.knight.plan.array_lookup import Numbers, OnPiece
from gridwright_solvers.knight.plan.expand import Squares, expand
from gridwright_solvers.knight.plan.nodes import Box, Loop, Piece, Plan, nodes, run
from gridwright_solvers.knight.plan.reshape import stretch
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.seeded.graphs import SubBoardGraphs, Words
from gridwright_solvers.knight.seeded.search import Paths, draw_paths
from gridwright_solvers.knight.tour import PlannedTour, Tour

PIECES_AT_ONCE = 1 << 14
MOST_COUNTED = 10**9


class SeededTour(PlannedTour):
    """Each piece of the plan keeps its steps and its ends, and is searched for when it is needed.

    The plan is the king's: its pieces are sub-boards, or passes over them.
    """

    follows_plan = False

    def __init__(self, request: Request, method: str, plan: Plan) -> None:
        super().__init__(request, method, plan)
        assert request.seed is not None
        self._seed = request.seed
        pieces = [node for node in nodes(plan) if isinstance(node, Piece)]
        sub_boards = list(dict.fromkeys(piece.sub_board for piece in pieces))
        self._graphs = SubBoardGraphs.of(sub_boards)
        self._boxes = {piece: Box.around(chain(*piece.sub_board)) for piece in pieces}
        margins = (
            margin
            for piece, box in self._boxes.items()
            for margin in (minus(piece.box.low, box.low), minus(box.high, piece.box.high))
        )
        self._leeway = Box.around(margins).high
        """How far a sub-board may reach beyond the plan's path for one of its passes."""
        self._shares: dict[Piece, tuple[int, int, int]] = {}
        """For each piece, its sub-board's index and its own slice of that sub-board's path."""
        for piece in pieces:
            first = list(chain(*piece.sub_board)).index(piece.first)
            self._shares[piece] = sub_boards.index(piece.sub_board), first, first + piece.length

    def fill(self, out: Squares, start: int) -> None:
        if not len(out):
            return
        rows = self._pieces_of(start, start + len(out))
        lengths = rows[:, 4] - rows[:, 3]
        steps = np.cumsum(lengths) - lengths - (start - lookup.piece_at(self.plan, start)[0])
        order = self._by_sub_board(rows)
        for at in range(0, len(order), PIECES_AT_ONCE):
            some = order[at : at + PIECES_AT_ONCE]
            paths = draw_paths(self._graphs, rows[some, :3], self._seed)
            _lay_out(self._graphs.squares, rows[some], steps[some], paths, out)

    def _by_sub_board(self, rows: Words) -> Numbers:
        """An order in which the passes over a sub-board are together, to share one search."""
        has_detour = self._graphs.passes[rows[:, 0], 1, 0] >= 0
        passes = np.flatnonzero(has_detour)
        together = passes[np.lexsort((rows[passes, 2], rows[passes, 1]))]
        return np.concatenate([np.flatnonzero(~has_detour), together])

    def _pieces_of(self, start: int, stop: int) -> Words:
        """A row for each piece that has any of these steps: sub-board, row, column and slice."""

        @cache
        def as_rows(node: Plan) -> Plan:
            """A plan whose "squares" are those rows, for `expand` to write out."""
            if isinstance(node, Piece):
                sub_board, *share = self._shares[node]
                return Piece(((sub_board, 0, 0, *share),))
            runs = (
                run(as_rows(each.plan), widened(each.offset), each.count, widened(each.stride))
                for each in node.runs
            )
            return Loop(tuple(runs))

        def widened(vector: Vector) -> Vector:
            return 0, *vector, 0, 0

        first, _, _ = lookup.piece_at(self.plan, start)
        last, piece, _ = lookup.piece_at(self.plan, stop - 1)
        whole_pieces = stretch(self.plan, first, last + piece.length)
        assert whole_pieces is not None, "a piece is never empty"
        return expand(as_rows(whole_pieces))

    def _near(self, window: Box) -> Iterator[tuple[int, Piece, Vector]]:
        """A pass may go anywhere on its sub-board, and not only where the plan's own does."""
        wider = Box(minus(window.low, self._leeway), plus(window.high, self._leeway))
        for step, piece, offset in super()._near(wider):
            if self._boxes[piece].moved(offset).meets(window):
                yield step, piece, offset

    def _laid(self, piece: Piece, offset: Vector) -> Piece:
        sub_board, start, stop = self._shares[piece]
        (path,) = draw_paths(self._graphs, np.array([[sub_board, *offset]]), self._seed)
        squares = self._graphs.squares[sub_board, path[start:stop]]
        return Piece(tuple(map(tuple, squares.tolist())))

    def _squares_at(self, steps: Numbers) -> Squares:
        squares = np.empty((len(steps), 2), np.int64)
        for found in array_lookup.pieces_of_steps(self.plan, steps):
            sub_board, first, _ = self._shares[found.piece]
            offsets, paths, which = self._paths_of(found)
            numbers = paths[which, first + found.within]
            squares[found.rows] = offsets + self._graphs.squares[sub_board, numbers]
        return squares

    def _steps_at(self, squares: Squares) -> Numbers:
        """A square has the step that the plan gives to the same place in its sub-board's path."""
        stand_ins = np.empty_like(squares)
        for found in array_lookup.pieces_of_squares(self.plan, squares):
            sub_board, first, _ = self._shares[found.piece]
            offsets, paths, which = self._paths_of(found)
            planned = self._graphs.planned[sub_board]
            places = (paths[which] == planned[first + found.within, None]).argmax(axis=1)
            stand_ins[found.rows] = offsets + self._graphs.squares[sub_board, planned[places]]
        return super()._steps_at(stand_ins)

    def _paths_of(self, found: OnPiece) -> tuple[Squares, Paths, Numbers]:
        """Each row's offset, the paths of the sub-boards there, and which of them is each row's."""
        offsets = found.squares - np.array(found.piece.squares)[found.within]
        _, rows, which = np.unique(found.steps - found.within, True, True)
        placed = np.insert(offsets[rows], 0, self._shares[found.piece][0], axis=1)
        return offsets, draw_paths(self._graphs, np.ascontiguousarray(placed), self._seed), which

    def _differences(self, start: int, stop: int) -> dict[Vector, int]:
        if stop - start > MOST_COUNTED:
            raise BadInput(
                f"The moves of a seeded tour are counted one by one, and {stop - start:,} are too "
                f"many. Ask for at most {MOST_COUNTED:,} at a time: move_counts(start, stop)."
            )
        return Tour._differences(self, start, stop)


@kernel
def _lay_out(squares: Words, rows: Words, steps: Numbers, paths: Paths, out: Squares) -> None:
    """Write each piece's squares from its step on, as far as they fall within `out`."""
    for index in range(len(rows)):
        sub_board, row, col, start, stop = rows[index]
        step = max(steps[index], 0)
        start += step - steps[index]
        for number in paths[index, start : min(stop, start + len(out) - step)]:
            out[np.uint64(step), 0] = row + squares[sub_board, number, 0]
            out[np.uint64(step), 1] = col + squares[sub_board, number, 1]
            step += 1
