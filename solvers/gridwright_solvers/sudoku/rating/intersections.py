"""Locked candidates: a digit's places in one unit all lie in a unit that crosses it.

The digit then leaves the rest of the crossing unit. From a box this is pointing; from a line,
claiming. The direct forms remove nothing, and place the hidden single that this would uncover.
"""

import numpy as np

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import routine
from gridwright_solvers.accelerate.masks import MaskArray
from gridwright_solvers.sudoku.rating.board import Board, conclude, mark, strike_in
from gridwright_solvers.sudoku.rating.geometry import (
    ALL_NINE,
    BOXES,
    CELL_AT,
    COLUMNS,
    CROSSING,
    OVERLAP,
    ROWS,
)
from gridwright_solvers.sudoku.rating.techniques import Technique

_KINDS = ((BOXES, COLUMNS), (BOXES, ROWS), (COLUMNS, BOXES), (ROWS, BOXES))
_DIRECT = (Technique.DIRECT_POINTING, Technique.DIRECT_CLAIMING)
_INDIRECT = (Technique.POINTING, Technique.CLAIMING)


def _crossings() -> tuple[np.ndarray, np.ndarray]:
    """Each base with each cover, in the order in which they are tried, and five triads for each.

    The first triad is their overlap. Two more are the rest of the base, and two that of the cover.
    """
    pairs = [
        (base, cover)
        for first_base, first_cover in _KINDS
        for base in range(first_base, first_base + 9)
        for cover in each_bit(CROSSING[base] & ALL_NINE << first_cover)
    ]

    def triad(one: int, other: int) -> int:
        box, line = sorted((one, other))
        return 3 * (line - COLUMNS) + trailing_zeros(OVERLAP[line, box]) // 3

    def rest(unit: int, crossing: int) -> list[int]:
        others = CROSSING[unit] & ALL_NINE << crossing // 9 * 9 & ~(1 << crossing)
        return [triad(unit, other) for other in each_bit(others)]

    triads = [[triad(a, b), *rest(a, b), *rest(b, a)] for a, b in pairs]
    return np.array(pairs), np.array(triads, np.uint8)


_PAIRS, _TRIADS = _crossings()


@routine
def intersection(board: Board, triads: MaskArray, direct: bool) -> bool:
    """`triads` is room for the digits of each three cells that a line shares with a box."""
    for line in range(9):
        for third in range(3):
            in_column = in_row = 0
            for position in range(3 * third, 3 * third + 3):
                in_column |= board.digits[9 * position + line]
                in_row |= board.digits[9 * line + position]
            triads[3 * line + third], triads[27 + 3 * line + third] = in_column, in_row
    for index in range(len(_PAIRS)):
        outside = triads[_TRIADS[index, 1]] | triads[_TRIADS[index, 2]]
        beyond = triads[_TRIADS[index, 3]] | triads[_TRIADS[index, 4]]
        for digit in each_bit(triads[_TRIADS[index, 0]] & ~outside & beyond):
            base, cover = _PAIRS[index, 0], _PAIRS[index, 1]
            if _follows(board, base, cover, digit, direct):
                mark(board.step, base, board.places[digit, base])
                board.step.digits = 1 << digit
                techniques = _DIRECT if direct else _INDIRECT
                conclude(board.step, techniques[int(base >= COLUMNS)], 0)
                return True
    return False


@routine
def _follows(board: Board, base: int, cover: int, digit: int, direct: bool) -> bool:
    """Propose what follows from a digit confined to `cover`, if anything does."""
    if not direct:
        strike_in(board, cover, ~OVERLAP[cover, base], 1 << digit)
        board.step.key_units = 1 << cover
        return True
    for neighbour in each_bit(CROSSING[cover] & ALL_NINE << base // 9 * 9):
        left = board.places[digit, neighbour] & ~OVERLAP[neighbour, cover]
        if popcount(left) == 1:
            board.step.placed = 9 * CELL_AT[neighbour, trailing_zeros(left)] + digit
            board.step.key_units = 1 << cover
            return True
    return False
