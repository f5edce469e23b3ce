"""Locked candidates: a digit's places in one unit all lie in a unit that crosses it.

The digit then leaves the rest of the crossing unit. From a box this is pointing; from a line,
claiming. The direct forms remove nothing, and place the hidden single that this would uncover.
"""

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.sudoku.rating.board import Board, Boards, Indices, conclude, mark, strike_in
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


@kernel
def find_intersections(direct: bool, boards: Boards, waiting: Indices) -> None:
    for index in waiting:
        _intersection(boards[index], direct)


@routine
def _intersection(board: Board, direct: bool) -> None:
    for first_base, first_cover in _KINDS:
        for base in range(first_base, first_base + 9):
            for cover in each_bit(CROSSING[base] & ALL_NINE << first_cover):
                for digit in each_bit(_confined(board, base, cover)):
                    if _follows(board, base, cover, digit, direct):
                        mark(board.step, base, board.places[base, digit])
                        board.step.digits = 1 << digit
                        techniques = _DIRECT if direct else _INDIRECT
                        conclude(board.step, techniques[int(base >= COLUMNS)], 0)
                        return


@inline
def _confined(board: Board, base: int, cover: int) -> int:
    """The digits whose places in `base` all lie in `cover`, and that have more places in that."""
    inside = outside = beyond = 0
    for position in each_bit(OVERLAP[base, cover]):
        inside |= board.digits[CELL_AT[base, position]]
    for position in each_bit(OVERLAP[base, cover] ^ ALL_NINE):
        outside |= board.digits[CELL_AT[base, position]]
    for position in each_bit(OVERLAP[cover, base] ^ ALL_NINE):
        beyond |= board.digits[CELL_AT[cover, position]]
    return inside & ~outside & beyond


@inline
def _follows(board: Board, base: int, cover: int, digit: int, direct: bool) -> bool:
    """Propose what follows from a digit confined to `cover`, if anything does."""
    if not direct:
        strike_in(board, cover, ~OVERLAP[cover, base], 1 << digit)
        board.step.key_units = 1 << cover
        return True
    for neighbour in each_bit(CROSSING[cover] & ALL_NINE << base // 9 * 9):
        left = board.places[neighbour, digit] & ~OVERLAP[neighbour, cover]
        if popcount(left) == 1:
            board.step.placed = 9 * CELL_AT[neighbour, trailing_zeros(left)] + digit
            board.step.key_units = 1 << cover
            return True
    return False
