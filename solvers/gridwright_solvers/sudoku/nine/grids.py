"""Random full grids, built without any search, so that tuning a search can never change a corpus.

First say which three digits each column holds in each band. Within a band, digits and columns
then form a bipartite graph of degree three, and giving each digit its row is colouring the edges
with three colours. By Kőnig's theorem that always succeeds. Colouring again with the grid
transposed evens out most of the bias: grids are close to uniform, but not exactly so.

Stored datasets depend on every number drawn here. Digits count from 0 until the last step.
"""

from typing import NamedTuple

import numpy as np

from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.streams import Stream, below, shuffle
from gridwright_solvers.sudoku.shapes import Grids

_COLOURINGS = 2
_ROW_ORDERS = np.array([(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)], np.uint8)
# Sets of those orders, as bits: the ones that send a column's digit at [place] to one of [rows].
_ORDERS_WITH = (np.arange(8)[:, None] >> _ROW_ORDERS.T[:, None] & 1) @ (1 << np.arange(6))
# For each set, the orders outside it (or else all six), repeated to a length that 1 to 6 divide.
_OTHER_ORDERS = np.array(
    [np.resize([k for k in range(6) if ~bits >> k & 1] or range(6), 60) for bits in range(64)],
    np.uint8,
)


class GridScratch(NamedTuple):
    """Scratch space for drawing a grid."""

    digits: Grids  # (9,)
    sketch: Grids  # (81,): right in its columns and boxes, not yet in its rows
    columns: Grids  # (27,): at 3 * digit + row, the digit's column in that row of the band
    rows: Grids  # (9,): for each digit, the set of rows of the band in which it stands

    @classmethod
    def new(cls) -> "GridScratch":
        return cls(*(np.zeros(size, np.uint8) for size in (9, 81, 27, 9)))


@routine
def draw_grid(stream: Stream, scratch: GridScratch, grid: Grids) -> None:
    """Fill `grid`, of shape (81,), with digits from 1 to 9."""
    for stack in range(3):
        _sketch_stack(stream, scratch, stack)
    for _ in range(_COLOURINGS):
        for top in range(0, 81, 27):
            _settle_rows(stream, scratch.sketch[top:], scratch.columns, scratch.rows, grid[top:])
        for row in range(9):
            for column in range(9):
                scratch.sketch[9 * column + row] = grid[9 * row + column]
    # Rows and columns were not made alike, so either may be the one that runs across.
    drawn = scratch.sketch if below(stream, 2) else grid
    for cell in range(81):
        grid[cell] = drawn[cell] + 1


@inline
def _sketch_stack(stream: Stream, scratch: GridScratch, stack: int) -> None:
    """Deal the digits to the stack's columns in each band, each way being equally likely."""
    for digit in range(9):
        scratch.digits[digit] = digit
    shuffle(stream, scratch.digits)
    # From one band to the next, each column sends the same number of digits to its right, and the
    # rest to its left. There are 1, 27, 27 and 1 ways to send none, one, two and all.
    way = below(stream, 56)
    rightward = (way > 0) + (way > 27) + (way > 54)
    for row in range(3):
        shift = 1 if row < rightward else 2
        for column in range(3):
            for band in range(3):
                cell = 27 * band + 9 * row + 3 * stack + (column + band * shift) % 3
                scratch.sketch[cell] = scratch.digits[3 * column + row]


@inline
def _settle_rows(stream: Stream, sketch: Grids, columns: Grids, rows: Grids, band: Grids) -> None:
    """Copy a band of the sketch, ordering each column so that no row holds a digit twice."""
    for digit in range(9):
        rows[digit] = 0
    for column in range(9):
        order = _choose_order(stream, sketch[column:], rows)
        for place in range(3):
            digit, row = sketch[9 * place + column], _ROW_ORDERS[order, place]
            if rows[digit] >> row & 1:
                spare = (row + 1 + below(stream, 2)) % 3
                if rows[digit] >> spare & 1:
                    spare = 3 - row - spare
                _swap_chain(band, columns, rows, digit, row, spare)
            band[9 * row + column] = digit
            columns[3 * digit + row] = column
            rows[digit] |= 1 << row


@inline
def _choose_order(stream: Stream, column: Grids, rows: Grids) -> int:
    """One of the orders of a column's digits that clash with no earlier column, if any is left."""
    clashing = 0
    for place in range(3):
        clashing |= _ORDERS_WITH[place, rows[column[9 * place]]]
    return int(_OTHER_ORDERS[clashing, below(stream, 60)])


@inline
def _swap_chain(band: Grids, columns: Grids, rows: Grids, digit: int, row: int, spare: int) -> None:
    """Move a digit to its spare row, then the digit that it displaces, and so on: a Kempe chain."""
    both = 1 << row | 1 << spare
    rows[digit] ^= both
    column = columns[3 * digit + row]
    while True:
        displaced = band[9 * spare + column]
        band[9 * row + column], band[9 * spare + column] = displaced, digit
        onward = columns[3 * displaced + row]
        columns[3 * digit + spare] = columns[3 * displaced + row] = column
        if not rows[displaced] >> row & 1:
            rows[displaced] ^= both
            return
        digit, column = displaced, onward
