"""Singles: a digit with one place left in a unit, or a cell with one digit left."""

from gridwright_solvers.accelerate.bits import trailing_zeros
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import kernel, routine
from gridwright_solvers.accelerate.masks import (
    LANES,
    lanes_with_any,
    load,
    repeated,
    without_lowest,
)
from gridwright_solvers.sudoku.rating.board import (
    CELL_VECTORS,
    Board,
    Boards,
    Indices,
    conclude,
    take_step,
)
from gridwright_solvers.sudoku.rating.geometry import CELL_AT, COLUMNS
from gridwright_solvers.sudoku.rating.techniques import Technique

LINE_SURCHARGE = 3


@kernel
def find_hidden_singles(hurry_to: int, boards: Boards, waiting: Indices) -> None:
    """Most steps are hidden singles, so those up to `hurry_to` tenths are taken, not proposed."""
    for index in waiting:
        while hidden_single(boards[index]) and boards[index].step.rating <= hurry_to:
            take_step(boards[index])


@routine
def naked_single(board: Board) -> bool:
    for vector in range(CELL_VECTORS):
        digits = load(board.digits, vector)
        for lane in each_bit(lanes_with_any(digits) & ~lanes_with_any(without_lowest(digits))):
            cell = LANES * vector + lane
            board.step.placed = 9 * cell + trailing_zeros(board.digits[cell])
            conclude(board.step, Technique.NAKED_SINGLE, 0)
            return True
    return False


@routine
def hidden_single(board: Board) -> bool:
    with_single = lanes_with_any(load(board.lone, 0))
    nearly_full = ~lanes_with_any(load(board.empty, 0) ^ repeated(1))
    if not with_single:
        return False
    if with_single & nearly_full:
        unit = trailing_zeros(with_single & nearly_full)
        conclude(board.step, Technique.LAST_CELL, 0)
    else:
        unit = trailing_zeros(with_single)
        conclude(board.step, Technique.HIDDEN_SINGLE, LINE_SURCHARGE * (unit >= COLUMNS))
    digit = trailing_zeros(board.lone[unit])
    board.step.placed = 9 * CELL_AT[unit, trailing_zeros(board.places[digit, unit])] + digit
    board.step.units = 1 << unit
    return True
