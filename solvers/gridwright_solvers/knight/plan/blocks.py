"""A tour as blocks: one row for each sub-board, which names a pattern and where it lies.

A row is `step, square..., pattern, detour1, detour2`: the first step in the sub-board, its top
left square, its pattern, and the steps spent elsewhere between the pattern's passes. Where a plan
is not made of whole sub-boards, each of its pieces is a block.
"""

from bisect import bisect_right
from functools import cached_property
from itertools import pairwise

from gridwright_solvers.knight.board import Square, Vector, minus, plus
from gridwright_solvers.knight.plan.expand import Squares, expand
from gridwright_solvers.knight.plan.lookup import step_at
from gridwright_solvers.knight.plan.nodes import Box, Loop, Piece, Plan, chain, nodes, repeat
from gridwright_solvers.knight.plan.reshape import stretch

Pattern = tuple[tuple[Square, ...], ...]
"""The passes over a sub-board, counted from its top left square."""

MOST_DETOURS = 2


class Blocks:
    def __init__(self, plan: Plan, whole_sub_boards: bool, first_step: int = 0) -> None:
        self._plan, self._whole, self._first_step = plan, whole_sub_boards, first_step
        self._placements: dict[Piece, tuple[Square, Pattern]] = {}
        self._counts: dict[Plan, int] = {}
        for node in nodes(plan):
            if isinstance(node, Piece):
                self._counts[node] = self._passes(node)[0] == node.squares
            else:
                self._counts[node] = self._rows_before(node, node.turns)

    def __len__(self) -> int:
        return int(self._counts[self._plan])

    @cached_property
    def patterns(self) -> dict[Pattern, int]:
        """Each pattern with its number."""
        pieces = (node for node in self._counts if isinstance(node, Piece))
        distinct = dict.fromkeys(self._placed(piece)[1] for piece in pieces)
        return {pattern: number for number, pattern in enumerate(distinct)}

    def rows(self, start: int, stop: int) -> Squares:
        """Rows `start` to `stop - 1`, each column contiguous."""
        first, after = (self._step_of(self._plan, row) for row in (start, stop))
        part = stretch(self._plan, first, after)
        rows = part and self._as_rows(part, first, (0,) * len(part.first))
        assert rows is not None, "the range holds a row"
        return expand(rows, order="F")

    def _as_rows(self, node: Plan, step: int, origin: Vector) -> Plan | None:
        """The rows of a node, as a plan whose "squares" are rows, for `expand` to write out."""
        if isinstance(node, Piece):
            return Piece((self._row(node, step, origin),)) if self._counts[node] else None
        parts = []
        for turn in range(node.turns):
            for run in node.runs:
                place, copies = plus(origin, run.place(turn, 0)), run.copies(turn)
                if first := self._as_rows(run.plan, step, place):
                    stride = (run.plan.length, *run.stride, 0, *(0,) * MOST_DETOURS)
                    if copies > 1 and isinstance(run.plan, Piece):  # detours shorten along a spur
                        second = self._row(run.plan, step + stride[0], plus(place, run.stride))
                        stride = minus(second, first.first)
                    parts.append(repeat(first, copies, stride))
                step += copies * run.plan.length
        return chain(*parts) if parts else None

    def _row(self, piece: Piece, step: int, origin: Vector) -> tuple[int, ...]:
        corner, pattern = self._placed(piece)
        detours = [0] * MOST_DETOURS
        for index, (before, after) in enumerate(pairwise(self._passes(piece))):
            left, back = (step_at(self._plan, plus(at, origin)) for at in (before[-1], after[0]))
            detours[index] = (back or 0) - (left or 0) - 1
        return self._first_step + step, *plus(corner, origin), self.patterns[pattern], *detours

    def _passes(self, piece: Piece) -> Pattern:
        return piece.sub_board if self._whole else (piece.squares,)

    def _placed(self, piece: Piece) -> tuple[Square, Pattern]:
        if piece not in self._placements:
            passes = self._passes(piece)
            corner = Box.around(square for one in passes for square in one).low
            pattern = tuple(tuple(minus(square, corner) for square in one) for one in passes)
            self._placements[piece] = corner, pattern
        return self._placements[piece]

    def _rows_before(self, loop: Loop, turn: int) -> int:
        copies = ((run.count + run.copies(turn - 1)) * turn // 2 for run in loop.runs)
        return sum(n * self._counts[run.plan] for n, run in zip(copies, loop.runs, strict=True))

    def _step_of(self, node: Plan, row: int) -> int:
        """The first step of a row; for one past the last row, the length."""
        if row == self._counts[node]:
            return node.length
        if isinstance(node, Piece):
            return 0
        turn = bisect_right(range(node.turns), row, key=lambda t: self._rows_before(node, t)) - 1
        row, step = row - self._rows_before(node, turn), node.steps_before(turn)
        for run in node.runs:
            each = self._counts[run.plan]
            if row < each * run.copies(turn):
                return step + row // each * run.plan.length + self._step_of(run.plan, row % each)
            row -= each * run.copies(turn)
            step += run.plan.length * run.copies(turn)
        raise IndexError("the row lies past the last")
