"""Layouts: symmetries of the 9×9 grid that are decided only as far as they have had to be.

A puzzle is read as 18 lines, its rows and then its columns, which are the rows of its transpose.
A line holds the digit of cell k in bits 4k to 4k + 3. A layout is one word:

    bits 29 to 37   the rows that have been written
    bits 24 to 28   the line that is being written
    bits  0 to 23   an arrangement for each of the three stacks, the leftmost lowest

An arrangement says which columns stand in a stack, in what order, and how many of the leading ones
are still tied. Columns are tied while they have been blank in every row written, so that nothing
has told them apart yet. One column is tied with nothing but itself.
"""

from collections.abc import Iterator
from itertools import permutations
from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline

Words = NDArray[np.int64]

GROUP_ORDER = 2 * 6**8

_LINE_SHIFT = 24
_WRITTEN_SHIFT = 29


class _Arrangement(NamedTuple):
    columns: tuple[int, ...]
    tied: int

    def refinements(self, filled: int) -> Iterator["_Arrangement"]:
        """The arrangements that may write a row least: those with the tied blanks in front.

        Bit k of `filled` says that the row has a clue in column k of the stack.
        """
        tied, fixed = self.columns[: self.tied], self.columns[self.tied :]
        blanks = tuple(column for column in tied if not filled >> column % 3 & 1)
        for clues in permutations(column for column in tied if column not in blanks):
            yield _Arrangement(blanks + clues + fixed, max(1, len(blanks)))


_ALL = [
    _Arrangement(columns, tied)
    for stack in (0, 3, 6)
    for columns in permutations(range(stack, stack + 3))
    for tied in (1, 2, 3)
]

COLUMNS = np.array([columns for columns, _ in _ALL], np.uint8)
"""(arrangement, 3)."""

TIED_ORDERS = np.array([factorial(tied) for _, tied in _ALL], np.uint8)
"""(arrangement,): how many orders of the columns it stands for."""

REFINEMENTS = np.zeros((len(_ALL), 8), np.int64)
"""(arrangement, filled): its refinements, each plus one, a byte each from the low end."""

for _number, _arrangement in enumerate(_ALL):
    for _filled in range(8):
        _bytes = bytes(_ALL.index(refined) + 1 for refined in _arrangement.refinements(_filled))
        REFINEMENTS[_number, _filled] = int.from_bytes(_bytes, "little")

STACK_ORDERS = np.array(list(permutations(range(3))), np.uint8)
ALL_TIED = np.array([_ALL.index(_Arrangement((s, s + 1, s + 2), 3)) for s in (0, 3, 6)], np.uint8)
"""(stack,): the arrangement of a stack of which nothing has been written."""


@inline
def new_layout(line: int, left: int, middle: int, right: int) -> int:
    """The layout with this line on top and these arrangements."""
    return with_line(left | middle << 8 | right << 16, line)


@inline
def line_of(layout: int) -> int:
    return layout >> _LINE_SHIFT & 31


@inline
def with_line(layout: int, line: int) -> int:
    """Go on to write `line`."""
    others = layout & ~(31 << _LINE_SHIFT)
    return others | line << _LINE_SHIFT | 1 << _WRITTEN_SHIFT + line % 9


@inline
def next_rows(layout: int) -> int:
    """A mask of the rows that may follow: the rest of the band, or else any that are left."""
    left = ~layout >> _WRITTEN_SHIFT & 0o777
    return left & 7 << line_of(layout) % 9 // 3 * 3 or left


@inline
def arrangement_of(layout: int, stack: int) -> int:
    return layout >> 8 * stack & 255


@inline
def with_arrangement(layout: int, stack: int, arrangement: int) -> int:
    return layout & ~(255 << 8 * stack) | arrangement << 8 * stack


@inline
def nibble(word: int, place: int) -> int:
    return word >> 4 * place & 15
