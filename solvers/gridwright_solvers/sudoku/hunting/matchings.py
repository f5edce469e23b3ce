"""Every subset and every fish at once, on a board whose solution is known.

A unit matches nine cells with nine digits, and a digit matches nine rows with nine columns.
Subsets and fish remove exactly the candidates that lie in no such matching. Given one matching,
the solution's, another candidate lies in some matching if and only if it closes a cycle of swaps.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.nine.boards import CELL_BIT, ROW, Boards
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, units

_UNITS = np.array(units(CLASSIC), np.uint8)


class MatchingScratch(NamedTuple):
    digits: NDArray[np.int64]  # (81,): each cell's candidates
    reach: NDArray[np.int64]  # (9,): what each digit, or each column, can be swapped for
    columns: NDArray[np.int64]  # (9, 9): [digit, row], the column in the solution

    @classmethod
    def new(cls) -> "MatchingScratch":
        return cls(np.zeros(81, np.int64), np.zeros(9, np.int64), np.zeros((9, 9), np.int64))


@routine
def drop_unmatched(board: Boards, solution: Grids, scratch: MatchingScratch) -> bool:
    """Remove what subsets and fish show on the board as it stands. True if there was any."""
    digits, reach, columns = scratch
    for cell in range(81):
        digits[cell] = 0
        columns[solution[cell] - 1, cell // 9] = cell % 9
    for digit in range(9):
        for row in range(9):
            for column in each_bit(_places(board, digit, row)):
                digits[9 * row + column] |= 1 << digit
    dropped = False
    for digit in range(9):
        for row in range(9):
            reach[columns[digit, row]] = _places(board, digit, row)
        _close(reach)
        for row in range(9):
            for column in each_bit(_places(board, digit, row)):
                dropped |= _drop_unless(
                    reach[column] >> columns[digit, row], board, 9 * row + column, digit
                )
    for unit in range(len(_UNITS)):
        for cell in _UNITS[unit]:
            reach[solution[cell] - 1] = digits[cell]
        _close(reach)
        for cell in _UNITS[unit]:
            for digit in each_bit(digits[cell]):
                dropped |= _drop_unless(reach[digit] >> solution[cell] - 1, board, cell, digit)
    return dropped


@inline
def _places(board: Boards, digit: int, row: int) -> int:
    return np.int64(board[row // 3 * 9 + digit]) >> row % 3 * 10 & ROW  # type: ignore[return-value]


@inline
def _close(reach: NDArray[np.int64]) -> None:
    """Warshall's transitive closure, on sets of bits."""
    for via in range(9):
        for start in range(9):
            reach[start] |= reach[via] & -(reach[start] >> via & 1)


@inline
def _drop_unless(closes_cycle: int, board: Boards, cell: int, digit: int) -> bool:
    if closes_cycle & 1:
        return False
    board[cell // 27 * 9 + digit] &= ~CELL_BIT[cell]
    return True
