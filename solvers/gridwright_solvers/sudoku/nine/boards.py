"""A board is the candidates of a 9×9 puzzle, in 32 words of 32 bits.

A word is a set of cells of one band. Each row has a guard bit above it, which catches carries,
so that one addition or subtraction works on three rows:

    bit   29  28 ........ 20  19  18 ........ 10   9   8 ......... 0
          G   third row       G   second row       G   first row

Word `9 * band + digit` holds the cells in which the digit, counted from 0, may stand. Word
`SINGLES + band` holds cells known to have one candidate. The last two words are padding.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import trailing_zeros
from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, units, units_of_cells

Boards: TypeAlias = NDArray[np.uint32]
Word: TypeAlias = Any
"""A set of cells of a band: one integer, or a vector with one for each lane."""

SINGLES = 27
WORDS = 30
PADDED_WORDS = 32
BATCH = 2048

ROW = 0x1FF
COLUMN = 1 | 1 << 10 | 1 << 20
BOX = 7 * COLUMN
BAND = ROW * COLUMN
GUARDS = COLUMN << 9
BOX_STARTS = 0b001_001_001 * COLUMN

CELL_BIT = np.array([1 << (cell % 27 // 9 * 10 + cell % 9) for cell in range(81)], np.uint32)
# For each cell, the part of its band that shares its row, its column and its box.
ROW_OF = np.array([ROW << cell % 27 // 9 * 10 for cell in range(81)], np.uint32)
COLUMN_OF = np.array([COLUMN << cell % 9 for cell in range(81)], np.uint32)
BOX_OF = np.array([BOX << cell % 9 // 3 * 3 for cell in range(81)], np.uint32)
PEERS = np.array(
    [np.setdiff1d(units(CLASSIC)[units_of_cells(CLASSIC)[cell]], cell) for cell in range(81)],
    np.uint8,
)
"""(81, 20): the cells that share a row, column or box with each cell."""

# For each band and byte, the word in which `_pack` notes it. Blanks gather in that of the singles.
_WORD_OF = np.array(
    [[9 * b + v - 1 if 1 <= v <= 9 else SINGLES + b for v in range(256)] for b in range(3)],
    np.uint8,
)


def new_boards(*shape: int) -> Boards:
    return np.zeros((*shape, PADDED_WORDS), np.uint32)


def batches(count: int) -> Iterator[slice]:
    """Cut `count` rows into runs that keep the lanes full and still fit the processor's cache."""
    return (slice(first, min(first + BATCH, count)) for first in range(0, count, BATCH))


def packed(puzzles: Grids, marks: NDArray[np.int16] | None = None) -> Boards:
    """Boards on which each clue is its cell's only candidate, and a blank has all nine.

    `marks` narrow that down: for each cell, the digits that it may hold, with bit 0 for 1.
    """
    boards = new_boards(len(puzzles))
    _pack(as_grids(puzzles), boards)
    if marks is not None:
        bits = (marks[:, None, :] >> np.arange(9)[:, None] & 1) * CELL_BIT  # [puzzle, digit, cell]
        words = bits.reshape(-1, 9, 3, 27).sum(axis=3).swapaxes(1, 2)
        boards[:, :SINGLES] &= words.reshape(-1, SINGLES).astype(np.uint32)
    return boards


def as_grids(grids: Grids) -> Grids:
    """The one array type that kernels are compiled for; a read-only view would be another."""
    return np.require(grids, np.uint8, ["C", "W"])


@inline
def guarded_rows(word: Word) -> Word:
    """The whole rows whose guard bit is set."""
    guards = word & GUARDS
    return guards - (guards >> 9)


@inline
def fold_rows(word: Word) -> Word:
    """The columns that the word touches, in its first row. The other rows hold rubbish."""
    return word | word >> 10 | word >> 20


@inline
def fold_boxes(word: Word) -> Word:
    """The triads (a row within a box) that the word touches, at `BOX_STARTS`, amid rubbish."""
    return word | word >> 1 | word >> 2


@kernel
def _pack(puzzles: Grids, boards: Boards) -> None:
    for n in range(len(puzzles)):
        board = boards[n]
        for cell in range(27):
            for band in range(3):
                board[_WORD_OF[band, puzzles[n, 27 * band + cell]]] |= CELL_BIT[cell]
        for band in range(3):
            blanks = board[SINGLES + band]
            board[SINGLES + band] = BAND ^ blanks
            for digit in range(9):
                board[9 * band + digit] |= blanks


@kernel
def unpack(boards: Boards, grids: Grids) -> None:
    """Write out solved boards. A board of zeros leaves its grid as it is."""
    for n in range(len(boards)):
        if not boards[n, 0]:
            continue
        for band in range(3):
            for digit in range(9):
                word = np.int64(boards[n, 9 * band + digit])
                for row in range(3):
                    column = trailing_zeros(word >> 10 * row)
                    grids[n, 27 * band + 9 * row + column] = digit + 1
