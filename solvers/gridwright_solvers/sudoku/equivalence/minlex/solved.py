"""The least form of a solved grid, which takes far less search than a puzzle's.

A table gives the pairs of rows, and the orders of the columns, that write the second row least.
Such an order decides the name of every digit, and so the third row. The other rows then only have
to be sorted. A row is written as a number, with its first cell highest and the digits from 0.
"""

from itertools import combinations

import numpy as np

from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.equivalence.minlex.layouts import Words, nibble
from gridwright_solvers.sudoku.equivalence.minlex.second_rows import (
    COLUMN_ORDERS,
    SecondRows,
    key_of,
)
from gridwright_solvers.sudoku.shapes import Grids

Band = tuple[int, int, int]

_PAIRS = np.array([(a, b) for a, b in combinations(range(18), 2) if a // 3 == b // 3], np.uint8)
_BEYOND = 1 << 36  # more than any row


@routine
def least_solved_form(lines: Words, table: SecondRows, starts: Words, form: Grids) -> int:
    """Write the form, and return how many moves give it. `starts` has room for 36 numbers."""
    kind = _look_up_pairs(lines, table, starts)
    least, count, second_row = (_BEYOND, 0, 0, 0, 0, 0, 0), 0, 0  # `least` is from the third row
    for way in range(2 * len(_PAIRS)):
        if starts[way] >= (kind + 1) * COLUMN_ORDERS:
            continue
        top, second = _PAIRS[way >> 1, way & 1], _PAIRS[way >> 1, ~way & 1]
        third = 9 * (top // 3) + 3 - top - second
        for order in table.orders[starts[way] : starts[way] + table.ties[kind]]:
            names = _names(lines[top], order)
            third_row = _written(lines[third], order, names)
            if third_row <= least[0]:
                rest = (third_row, *_other_bands(lines, top, order, names))
                if rest < least:
                    least, count, second_row = rest, 0, _written(lines[second], order, names)
                count += rest == least
    for row, written in enumerate((0x012345678, second_row, *least)):
        for column in range(9):
            form[9 * row + column] = nibble(written, 8 - column) + 1
    return count


@inline
def _look_up_pairs(lines: Words, table: SecondRows, starts: Words) -> int:
    """Note where the orders begin for each pair of rows, both ways up. Returns the least kind."""
    least = len(table.orders)
    for pair in range(len(_PAIRS)):
        key = key_of(_shift(lines[_PAIRS[pair, 0]], lines[_PAIRS[pair, 1]]))
        for way in range(2):
            starts[2 * pair + way] = table.starts[key, way]
            least = min(least, table.starts[key, way])
    return least // COLUMN_ORDERS


@inline
def _shift(top: int, second: int) -> int:
    column_of_digit, shift = _names(top, 0x876543210), 0
    for column in range(9):
        shift |= nibble(column_of_digit, nibble(second, column)) << 4 * column
    return shift


@inline
def _names(top: int, order: int) -> int:
    """For each digit, its place in the top row."""
    names = 0
    for place in range(9):
        names |= place << 4 * nibble(top, nibble(order, place))
    return names


@inline
def _written(line: int, order: int, names: int) -> int:
    row = 0
    for place in range(9):
        row = row << 4 | nibble(names, nibble(line, nibble(order, place)))
    return row


@inline
def _other_bands(lines: Words, top: int, order: int, names: int) -> tuple[*Band, *Band]:
    """The six rows below the top band, in their least order."""
    side, band = top // 9 * 9, top // 3
    one = _sorted_band(lines, side + (band + 1) % 3 * 3, order, names)
    other = _sorted_band(lines, side + (band + 2) % 3 * 3, order, names)
    return one + other if one[0] < other[0] else other + one


@inline
def _sorted_band(lines: Words, first: int, order: int, names: int) -> Band:
    a, b = _written(lines[first], order, names), _written(lines[first + 1], order, names)
    c = _written(lines[first + 2], order, names)
    low, high = min(a, b, c), max(a, b, c)
    return low, a + b + c - low - high, high
