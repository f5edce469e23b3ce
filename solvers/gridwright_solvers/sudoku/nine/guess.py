"""Where a stalled search branches. A pair is a cell with two candidates."""

import numpy as np

from gridwright_solvers.accelerate.bits import lowest_bit, popcount, trailing_zeros
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.nine.boards import (
    BAND,
    BOX_OF,
    BOX_STARTS,
    CELL_BIT,
    COLUMN,
    COLUMN_OF,
    GUARDS,
    ROW,
    ROW_OF,
    SINGLES,
    Boards,
    guarded_rows,
)
from gridwright_solvers.sudoku.nine.sweep import PAIRS

_PAIRS_WEIGHED = 3  # in each band; more hardly shrink the search
_FEW_SINGLES = 42  # with more, the search that is left is too small to repay the weighing

# For each bit of a word, its peers: in its own band, and in the other two bands side by side.
# The last entry, which is for a word with no bit, is empty.
_NEAR, _FAR = np.zeros((2, 65), np.int64)
_POSITIONS = [trailing_zeros(bit) for bit in CELL_BIT[:27]]
_NEAR[_POSITIONS] = (ROW_OF | BOX_OF | COLUMN_OF)[:27]
_FAR[_POSITIONS] = COLUMN_OF[:27].astype(np.int64) * (1 << 32 | 1)


@inline
def first_pair(lane: Boards) -> tuple[int, int]:
    """The band with most pairs, and the bit of its first pair, or 0 if there is none.

    Where pairs crowd together, a guess in one settles many.
    """
    best = 0
    for band in range(3):
        best = max(best, popcount(lane[PAIRS + band]) << 2 | band)
    return best & 3, lowest_bit(np.int64(lane[PAIRS + (best & 3)]))


@inline
def open_pair(lane: Boards) -> tuple[int, int]:
    """The same for a pair with many unsolved peers, on all of which either branch bears."""
    singles = np.int64(lane[SINGLES]), np.int64(lane[SINGLES + 1]), np.int64(lane[SINGLES + 2])
    if popcount(singles[0]) + popcount(singles[1]) + popcount(singles[2]) > _FEW_SINGLES:
        return first_pair(lane)
    best = 0
    for band in range(3):
        near, far = ~singles[band], ~(singles[band - 1] << 32 | singles[band - 2])
        pairs = np.int64(lane[PAIRS + band])
        for _ in range(_PAIRS_WEIGHED):
            position = trailing_zeros(pairs)
            peers = popcount(near & _NEAR[position]) + popcount(far & _FAR[position])
            best = max(best, peers << 34 | band << 32 | lowest_bit(pairs))
            pairs &= pairs - 1
    return best >> 32 & 3, best & BAND


@inline
def candidates(board: Boards, band: int, bit: int) -> int:
    """The digits that a cell may hold, as a set of bits."""
    digits = 0
    for digit in range(8, -1, -1):
        digits = 2 * digits + (board[9 * band + digit] & bit)
    return digits >> trailing_zeros(bit)


@routine
def careful_guess(board: Boards) -> tuple[int, int]:
    """A word and a bit: the cell in which most digits have one of their two places in some unit.

    A sparse puzzle can hide a contradiction, such as three digits with two cells between them,
    that no cell with two candidates shows. This finds it, for the price of several sweeps.
    """
    best, best_word, best_bit = -1, 0, 0
    for band in range(3):
        unsolved = BAND & ~board[SINGLES + band]
        once = twice = thrice = 0
        held = doubly_held = triply_held = 0
        for digit in range(9):
            linked = _linked(board, band, digit)
            thrice |= twice & linked
            twice |= once & linked
            once |= linked
            cells = board[9 * band + digit]
            triply_held |= doubly_held & cells
            doubly_held |= held & cells
            held |= cells
        pairs = unsolved & ~triply_held
        ranks = (unsolved, once, pairs, pairs & once, twice, thrice)
        for rank in range(best + 1, len(ranks)):
            if ranks[rank] & unsolved:
                best, best_word, best_bit = rank, 9 * band, lowest_bit(ranks[rank] & unsolved)
    band = best_word // 9
    for digit in range(9):
        if _linked(board, band, digit) & best_bit:
            return best_word + digit, best_bit
    return best_word + trailing_zeros(candidates(board, band, best_bit)), best_bit


@routine
def _linked(board: Boards, band: int, digit: int) -> int:
    """The digit's cells in the band that share a row, box or column with just one other."""
    cells = int(board[9 * band + digit])
    others = _less_first(cells)
    rows = guarded_rows(others + BAND) & ~guarded_rows(_less_first(others) + BAND)

    once, twice, thrice = _count_rows(cells, 0, 0, 0)
    crowded = thrice | twice & (once >> 1 | once >> 2) | once & (twice >> 1 | twice >> 2)
    crowded |= thrice >> 1 | thrice >> 2 | once & once >> 1 & once >> 2
    crowded |= twice >> 1 & once >> 2 | once >> 1 & twice >> 2
    boxes = (~crowded & BOX_STARTS & ROW) * 7

    once, twice, thrice = _count_rows(board[9 * ((band + 1) % 3) + digit], once, twice, thrice)
    once, twice, thrice = _count_rows(board[9 * ((band + 2) % 3) + digit], once, twice, thrice)
    linked: int = cells & (rows | (boxes | twice & ~thrice) * COLUMN)
    return linked


@inline
def _less_first(cells: int) -> int:
    return cells & (cells | GUARDS) - COLUMN


@inline
def _count_rows(cells: int, once: int, twice: int, thrice: int) -> tuple[int, int, int]:
    """Add a word's rows to a count, for each column, that stops at three."""
    for shift in range(0, 30, 10):
        row = cells >> shift & ROW
        thrice |= twice & row
        twice |= once & row
        once |= row
    return once, twice, thrice
