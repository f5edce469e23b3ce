"""The layouts from which the search sets out: all that might give the least form, and few others.

Each function writes them into `layouts` and returns how many there are.
"""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.equivalence.minlex.layouts import (
    ALL_TIED,
    SETTLED,
    STACK_ORDERS,
    new_layout,
    nibble,
)

Words = NDArray[np.int64]

_CLUES = np.array([[(m >> s & 7).bit_count() for s in (0, 3, 6)] for m in range(512)])
_FILLED_SORTED = (np.arange(3) >= 3 - _CLUES[:, STACK_ORDERS, None]).reshape(512, 6, 9)
_LEADING_BLANKS = (_FILLED_SORTED.cumsum(axis=2) == 0).sum(axis=2).astype(np.uint8)
"""(mask of a line's clues, order of the stacks): the most blanks that the line can begin with."""

_MOST_LEADING_BLANKS = _LEADING_BLANKS.max(axis=1)

_NEIGHBOURS = np.array([(a, b) for a, b in permutations(range(18), 2) if a // 3 == b // 3])
_TRIPLES = np.array([order for s in (0, 3, 6) for order in permutations(range(s, s + 3))])
"""The orders of each stack's columns. Numbers 2c and 2c + 1 begin with column c."""

_THIRD = np.full((9, 9), -1)
"""(column, column): the last column of their stack, if they share one."""
_THIRD[_TRIPLES[:, 0], _TRIPLES[:, 1]] = _TRIPLES[:, 2]


@routine
def open_puzzle(filled: Words, layouts: Words) -> int:
    """The top row begins with as many blanks as any line can."""
    most = count = 0
    for line in range(18):
        most = max(most, _MOST_LEADING_BLANKS[filled[line]])
    for line in range(18):
        if _MOST_LEADING_BLANKS[filled[line]] == most:
            for order in range(6):
                left, middle, right = STACK_ORDERS[order]
                layouts[count] = new_layout(line, ALL_TIED[left], ALL_TIED[middle], ALL_TIED[right])
                count += _LEADING_BLANKS[filled[line], order] == most
    return count


@routine
def open_grid(lines: Words, layouts: Words) -> int:
    """Any layout writes a solved grid's top row as 123456789, so the second row must choose.

    Of the three digits in its first box, two are in one box of the top row. So it can begin 45,
    and then its first two columns decide all but the order of the last stack.
    """
    least, count = 1 << 36, 0
    for top, second in _NEIGHBOURS:
        above = _columns_above(lines[top], lines[second])
        for left in range(18):
            a, b, c = _TRIPLES[left, 0], _TRIPLES[left, 1], _TRIPLES[left, 2]
            d, e = nibble(above, a), nibble(above, b)
            if _THIRD[d, e] < 0:
                continue
            f, last_stack = _THIRD[d, e], 3 - a // 3 - d // 3
            # Either it begins 456, or it can begin 457, which decides the seventh column too.
            seventh = nibble(above, c)
            begins = (0x3450 if seventh == f else 0x3460) + (nibble(above, d) != a)
            if begins > least >> 20:  # a lower bound on its first four digits, counted from 0
                continue
            start, orders = (6 * last_stack, 6) if seventh == f else (2 * seventh, 2)
            for right in range(start, start + orders):
                g, h, i = _TRIPLES[right, 0], _TRIPLES[right, 1], _TRIPLES[right, 2]
                row = _second_row(above, (a, b, c, d, e, f, g, h, i))
                if row <= least:
                    count = count if row == least else 0
                    layouts[count] = new_layout(top, SETTLED[a, b], SETTLED[d, e], SETTLED[g, h])
                    least, count = row, count + 1
    return count


@inline
def _columns_above(top: int, second: int) -> int:
    """For each column, the column in which `top` has the digit that `second` has there."""
    column_of_digit = above = 0
    for column in range(9):
        column_of_digit |= column << 4 * nibble(top, column)
    for column in range(9):
        above |= nibble(column_of_digit, nibble(second, column)) << 4 * column
    return above


@inline
def _second_row(above: int, columns: tuple[int, ...]) -> int:
    """The second row as a number, when the top row is made to count upwards from 0."""
    place_of_column = row = 0
    for place in range(9):
        place_of_column |= place << 4 * columns[place]
    for place in range(9):
        row = row << 4 | nibble(place_of_column, nibble(above, columns[place]))
    return row
