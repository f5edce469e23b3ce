"""Singles: a digit with one place left in a unit, or a cell with one digit left."""

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.jit import kernel, routine
from gridwright_solvers.sudoku.rating.board import Board, Boards, Indices, conclude, take_step
from gridwright_solvers.sudoku.rating.geometry import CELL_AT, COLUMNS, UNITS
from gridwright_solvers.sudoku.rating.techniques import Technique

LINE_SURCHARGE = 3


@kernel
def find_hidden_singles(hurry_to: int, boards: Boards, waiting: Indices) -> None:
    """Most steps are hidden singles, so those up to `hurry_to` tenths are taken, not proposed."""
    for index in waiting:
        while _hidden_single(boards[index]) and boards[index].step.rating <= hurry_to:
            take_step(boards[index])


@kernel
def find_naked_singles(boards: Boards, waiting: Indices) -> None:
    for index in waiting:
        board = boards[index]
        for cell in range(81):
            if popcount(board.digits[cell]) == 1:
                board.step.placed = 9 * cell + trailing_zeros(board.digits[cell])
                conclude(board.step, Technique.NAKED_SINGLE, 0)
                break


@routine
def _hidden_single(board: Board) -> bool:
    with_single = nearly_full = 0
    for unit in range(UNITS):
        with_single |= (board.lone[unit] != 0) << unit
        nearly_full |= (board.empty[unit] == 1) << unit
    if not with_single:
        return False
    if with_single & nearly_full:
        unit = trailing_zeros(with_single & nearly_full)
        conclude(board.step, Technique.LAST_CELL, 0)
    else:
        unit = trailing_zeros(with_single)
        conclude(board.step, Technique.HIDDEN_SINGLE, LINE_SURCHARGE * (unit >= COLUMNS))
    digit = trailing_zeros(board.lone[unit])
    board.step.placed = 9 * CELL_AT[unit, trailing_zeros(board.places[unit, digit])] + digit
    board.step.units = 1 << unit
    return True
