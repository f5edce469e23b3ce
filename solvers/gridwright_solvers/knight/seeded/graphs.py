"""Sub-boards as the search sees them: a word of bits for the squares of each colour."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.knight.board import Board, colour, plus
from gridwright_solvers.knight.plan.blocks import MOST_DETOURS, Pattern

Words = NDArray[np.int64]

WORD = 64
"""A square's number is `WORD * colour + bit`, where bits count one colour's squares row by row."""
NUMBERS = 2 * WORD

FREE, ONES, TWOS, FOURS = range(4)
"""The words that a search keeps for each colour. `FREE` has the squares that it may still choose.
The others are the binary digits of each square's *exits*: its unvisited neighbours, modulo 8."""

_LEAPS = Board((8, 8)).leaps


class SubBoardGraphs(NamedTuple):
    """The first index of each array is the sub-board."""

    squares: Words  # for each number, the row and the column
    moves: Words  # for each number, its neighbours, as bits of the other colour
    opening: Words  # for each colour, the four words before the first step
    planned: NDArray[np.uint8]  # the numbers along the plan's own path, pass after pass
    passes: Words  # the first and last place in that path of each pass, shortest first; or -1

    @classmethod
    def of(cls, sub_boards: Sequence[Pattern]) -> "SubBoardGraphs":
        count = len(sub_boards)
        graphs = cls(
            np.zeros((count, NUMBERS, 2), np.int64),
            np.zeros((count, NUMBERS), np.int64),
            np.zeros((count, 2, 4), np.int64),
            np.zeros((count, NUMBERS), np.uint8),
            np.full((count, MOST_DETOURS + 1, 2), -1, np.int64),
        )
        for index, passes in enumerate(sub_boards):
            graphs._describe(index, passes)
        return graphs

    def _describe(self, index: int, passes: Pattern) -> None:
        path = list(chain(*passes))
        ends = {square for one in passes for square in (one[0], one[-1])}
        bits = {
            square: bit
            for shade in (0, 1)
            for bit, square in enumerate(sorted(at for at in path if colour(at) == shade))
        }
        for square, bit in bits.items():
            number = WORD * colour(square) + bit
            near = [bits[other] for leap in _LEAPS if (other := plus(square, leap)) in bits]
            digits = [square not in ends, *(len(near) >> digit & 1 for digit in range(3))]
            self.squares[index, number] = square
            self.moves[index, number] = sum(1 << other for other in near)
            self.opening[index, colour(square)] |= np.array(digits) << bit
        self.planned[index, : len(path)] = [WORD * colour(at) + bits[at] for at in path]
        spans = [(a, b - 1) for a, b in pairwise(accumulate(map(len, passes), initial=0))]
        self.passes[index, : len(spans)] = sorted(spans, key=lambda span: span[1] - span[0])
