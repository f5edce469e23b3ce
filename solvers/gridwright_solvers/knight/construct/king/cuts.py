"""How a rectangle is cut into sub-boards, and where a knight crosses from one to the next."""

from collections.abc import Iterator
from itertools import accumulate, product
from typing import NamedTuple

from gridwright_solvers.knight.board import Square, Vector, plus
from gridwright_solvers.knight.plan.nodes import Box

SHORTEST_SIDE = 6
USUAL = 8


class SideCut(NamedTuple):
    """One side of the board: `usual` lengths of 8, then up to four others.

    Only the last length can be odd. So every sub-board starts on the same colour, and at most
    one of them, the last, has an odd number of squares.
    """

    usual: int
    others: tuple[int, ...]

    @classmethod
    def of(cls, side: int) -> "SideCut":
        odd = (7,) * (side % 2)
        for sixes in range(4):
            usual, left_over = divmod(side - sum(odd) - 6 * sixes, USUAL)
            if usual >= 0 and not left_over:
                return cls(usual, (6,) * sixes + odd)
        return cls(1, (9,)) if side == 17 else cls(0, (side,))

    @property
    def cells(self) -> int:
        return self.usual + len(self.others)

    def start(self, cell: int) -> int:
        """Where a cell begins; for one past the last, where the side ends."""
        return USUAL * min(cell, self.usual) + sum(self.others[: max(cell - self.usual, 0)])

    def cell(self, at: int) -> int:
        past = at - USUAL * self.usual
        if past < 0:
            return at // USUAL
        return self.usual + sum(past >= end for end in accumulate(self.others))


class Grid(NamedTuple):
    rows: SideCut
    cols: SideCut

    @classmethod
    def of(cls, sides: tuple[int, ...]) -> "Grid":
        return cls(*map(SideCut.of, sides))

    @property
    def area(self) -> Box:
        return Box((0, 0), (self.rows.cells - 1, self.cols.cells - 1))

    def cell(self, square: Square) -> Square:
        return self.rows.cell(square[0]), self.cols.cell(square[1])

    def origin(self, cell: Square) -> Square:
        return self.rows.start(cell[0]), self.cols.start(cell[1])

    def sides(self, cell: Square) -> tuple[int, ...]:
        return plus(self.origin(plus(cell, (1, 1))), self.origin(cell), -1)

    def crossings(self, cell: Square, move: Vector) -> Iterator[tuple[Square, Square]]:
        """Knight's moves that go with a king's move, best first.

        The best join two edge squares, since those are not the corners' only neighbours.
        """
        ahead = self.origin(plus(cell, tuple(max(by, 0) for by in move)))
        edge = tuple(at - (by > 0) for at, by in zip(ahead, move, strict=True))
        if all(move):
            leaps = (move[0], 2 * move[1]), (2 * move[0], move[1])
            yield from ((edge, plus(edge, leap)) for leap in leaps)
            yield from ((plus(plus(edge, move), leap, -1), plus(edge, move)) for leap in leaps)
            return
        along = abs(move[1]), abs(move[0])
        last = self.sides(cell)[along.index(1)] - 1
        best = (1, 3), (2, 4), (3, 1), (4, 2)
        for one, other in *best, (0, 2), (2, 0), (last, last - 2), (last - 2, last):
            yield plus(edge, along, one), plus(plus(edge, move), along, other)

    def stranded_corner(self, start: Square, end: Square) -> Square | None:
        """A sub-board's corner whose only neighbours in it are the tour's two ends, if any is."""
        cell = self.cell(start)
        origin, sides = self.origin(cell), self.sides(cell)
        for down, right in product((1, -1), repeat=2):
            corner = plus(origin, ((sides[0] - 1) * (down < 0), (sides[1] - 1) * (right < 0)))
            if {start, end} == {plus(corner, (down, 2 * right)), plus(corner, (2 * down, right))}:
                return corner
        return None
