"""The bivalue universal grave: two digits in every empty cell, two places for each in every unit.

Such a board has two solutions or none, so one of the candidates that keep it from being so holds.
"""

from gridwright_solvers.accelerate.bits import popcount
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.masks import lanes_with_any, load, without_lowest
from gridwright_solvers.sudoku.rating.board import (
    KEY,
    Board,
    Indices,
    conclude,
    places_by_digits,
    strike,
    strike_seen_by_keys,
    withdraw,
)
from gridwright_solvers.sudoku.rating.geometry import CELL_AT, UNIT_SET, UNITS
from gridwright_solvers.sudoku.rating.guardians import (
    LOCKED_DIGIT,
    ONE_EXTRA,
    ONE_GUARDIAN,
    naked_subset,
)
from gridwright_solvers.sudoku.rating.techniques import Technique


@routine
def bug(board: Board, extras: Indices) -> bool:
    """`extras` is room for the digits that each cell has beyond the grave."""
    if not (_find_extras(board, extras) and _is_grave(board, extras)):
        return False
    surcharge = _deduce(board, extras)
    if not board.step.removals:
        withdraw(board.step)
        return False
    conclude(board.step, Technique.BUG, surcharge)
    return True


@inline
def _find_extras(board: Board, extras: Indices) -> bool:
    """A digit with too many places in a unit is extra in the one place with too many digits."""
    _, crowded = places_by_digits(board)
    for cell in range(81):
        extras[cell] = 0
    for digit in range(9):
        places = load(board.places, digit)
        units = lanes_with_any(without_lowest(without_lowest(places)))
        if units & ~lanes_with_any(places & crowded):
            return False
        for unit in each_bit(units & ~lanes_with_any(without_lowest(places & crowded))):
            for position in each_bit(board.places[digit, unit]):
                cell = CELL_AT[unit, position]
                extras[cell] |= (popcount(board.digits[cell]) > 2) << digit
    return True


@routine
def _is_grave(board: Board, extras: Indices) -> bool:
    for unit in range(UNITS):
        once = twice = 0
        for position in range(9):
            cell = CELL_AT[unit, position]
            digits = board.digits[cell] & ~extras[cell]
            if digits & twice or (board.digits[cell] and popcount(digits) != 2):
                return False
            once, twice = once | digits, twice | once & digits
        if once != twice:
            return False
    return True


@routine
def _deduce(board: Board, extras: Indices) -> int:
    """Propose the easiest deduction, if there is one, and return its surcharge."""
    step = board.step
    guardians, shared_units, shared_digits = 0, -1, -1
    for cell in range(81):
        if extras[cell]:
            guardians, step.roles[cell] = guardians + 1, KEY
            step.key_digits |= extras[cell]
            shared_units &= UNIT_SET[cell]
            shared_digits &= board.digits[cell]
    if guardians <= 1:
        step.variant = ONE_GUARDIAN
        _keep_only(board, extras, 0)
        return 0
    if popcount(step.key_digits) == 1:
        step.variant = ONE_EXTRA
        strike_seen_by_keys(board, step.key_digits)
    locked = shared_digits & ~step.key_digits
    if not step.removals and guardians == 2 and shared_units and popcount(locked) == 1:
        step.variant, step.digits, step.units = LOCKED_DIGIT, locked, shared_units & -shared_units
        _keep_only(board, extras, locked)
    if not step.removals:
        for size in range(2, 6):
            for unit in each_bit(shared_units):
                if naked_subset(board, unit, size, 0):
                    return size
    return 1


@inline
def _keep_only(board: Board, extras: Indices, digits: int) -> None:
    """Leave the guardians their extras and `digits`."""
    for cell in range(81):
        if extras[cell]:
            strike(board, cell, ~(extras[cell] | digits))
