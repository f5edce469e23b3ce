"""Unique rectangles and loops: cells with the same two digits, two in every unit they touch.

If these cells held nothing else, the two digits could be swapped for a second solution. A loop is
grown from a cell with two candidates. Its cells take one of two colours, and each new cell
goes into a unit that so far has one colour only, until no such unit is left.
"""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.bits import lowest_bit, popcount, trailing_zeros
from gridwright_solvers.accelerate.bitsets import each_member
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.masks import lanes_with_any, load, without_lowest
from gridwright_solvers.sudoku.rating.board import (
    IN_ROWS,
    KEY,
    PATTERN,
    Board,
    cell_of,
    conclude,
    places_by_digits,
    strike,
    strike_in,
    strike_seen_by_keys,
    withdraw,
)
from gridwright_solvers.sudoku.rating.geometry import CELL_AT, UNIT_SET
from gridwright_solvers.sudoku.rating.guardians import (
    HIDDEN_SUBSET,
    LOCKED_DIGIT,
    ONE_EXTRA,
    ONE_GUARDIAN,
    guardian_positions,
    naked_subset,
    note_subset,
)
from gridwright_solvers.sudoku.rating.locked_sets import list_locked_sets, union
from gridwright_solvers.sudoku.rating.techniques import Technique

LONGEST_LOOP = 18
NO_RANK = 1 << 16

STAGE = np.dtype(
    [
        ("cell", np.int64),  # the last cell added; the other fields cover the loop up to it
        ("red", np.int64),  # the units with a cell of the first colour
        ("blue", np.int64),
        ("guardians", np.int64),  # how many
        ("extras", np.int64),
        ("untried", np.int64),  # positions for the next cell, in the first unit with one colour
    ]
)
Stages: TypeAlias = Any


@routine
def unique_loop(board: Board, stages: Stages) -> bool:
    """The first pass learns the rank of the easiest deduction, and the second stops at it."""
    starts, easiest = places_by_digits(board)[0] & load(IN_ROWS, 0), 0
    for _ in range(2):
        wanted, easiest = easiest, NO_RANK
        for place in each_member(starts):
            if easiest > wanted:
                easiest = min(easiest, _grow(board, stages, cell_of(place), wanted))
        if easiest == NO_RANK:
            return False
    return True


@routine
def _grow(board: Board, stages: Stages, start: int, wanted: int) -> int:
    """The lowest rank among loops through `start`. One of the `wanted` rank stays proposed."""
    pair = board.digits[start]
    x, y = trailing_zeros(pair), trailing_zeros(pair & pair - 1)
    # A loop has two cells in each of its units, so it cannot enter one with fewer that would fit.
    closed = ~lanes_with_any(without_lowest(load(board.places, x) & load(board.places, y)))
    if UNIT_SET[start] & closed:
        return NO_RANK
    root, depth, easiest = stages[0], 0, NO_RANK
    root.cell, root.red, root.blue, root.guardians, root.extras = start, UNIT_SET[start], 0, 0, 0
    unit = trailing_zeros(root.red)
    root.untried = board.places[x, unit] & board.places[y, unit]
    while depth >= 0:
        last, stage = stages[depth], stages[depth + 1]
        if not last.untried:
            depth -= 1
        elif not _extend(board, last, stage, start) or (stage.red | stage.blue) & closed:
            continue
        elif stage.red != stage.blue:
            unit = trailing_zeros(stage.red ^ stage.blue)
            stage.untried = board.places[x, unit] & board.places[y, unit]
            depth += 1
        elif _deduce(board, stages, depth + 2):
            easiest = min(easiest, 8 * board.step.rating + board.step.variant)
            if easiest == wanted:
                break
            withdraw(board.step)
    return easiest


@inline
def _extend(board: Board, last: Any, stage: Any, start: int) -> bool:
    """Try the next cell after `last`. If it fits, `stage` describes the longer loop."""
    unit = trailing_zeros(last.red ^ last.blue)
    cell = CELL_AT[unit, trailing_zeros(last.untried)]
    last.untried &= last.untried - 1
    units, extras = UNIT_SET[cell], board.digits[cell] & ~board.digits[start]
    red, blue = (0, units) if last.red >> unit & 1 else (units, 0)
    # A loop is grown from the first of its cells without extras, so that it is met only once.
    if red & last.red or blue & last.blue or (cell <= start and not extras):
        return False
    stage.cell, stage.red, stage.blue = cell, last.red | red, last.blue | blue
    stage.guardians, stage.extras = last.guardians + (extras != 0), last.extras | extras
    return bool(stage.guardians <= 2 or popcount(stage.extras) == 1)


@routine
def _deduce(board: Board, stages: Stages, length: int) -> bool:
    """Propose the easiest deduction from a closed loop, if there is one."""
    step, loop, pair = board.step, stages[length - 1], board.digits[stages[0].cell]
    step.digits, step.key_digits = pair, loop.extras
    guardian, shared_units, shared_extras = 0, -1, loop.extras
    for depth in range(length):
        cell = stages[depth].cell
        step.roles[cell] = PATTERN
        if board.digits[cell] != pair:
            guardian, step.roles[cell] = cell, KEY
            shared_units &= UNIT_SET[cell]
            shared_extras &= board.digits[cell]
    surcharge = 0
    if loop.guardians == 1:
        step.variant = ONE_GUARDIAN
        strike(board, guardian, pair)
    elif popcount(loop.extras) == 1:
        step.variant = ONE_EXTRA
        strike_seen_by_keys(board, loop.extras)
    if loop.guardians == 2 and not step.removals:
        surcharge = _two_guardians(board, shared_units, shared_extras)
    if not step.removals:
        withdraw(step)
        return False
    if length == 4:
        conclude(step, Technique.UNIQUE_RECTANGLE, surcharge)
    else:
        conclude(step, Technique.UNIQUE_LOOP, surcharge + (4 if length >= 10 else length // 2 - 3))
    return True


@routine
def _two_guardians(board: Board, units: int, shared_extras: int) -> int:
    """Propose the easiest deduction in a unit with both guardians, and return its surcharge."""
    extras = popcount(board.step.key_digits)
    for surcharge in range(4):
        for unit in each_bit(units):
            size = surcharge + 1
            fits = 2 <= extras <= size <= board.empty[unit] // 2
            if fits and naked_subset(board, unit, size, shared_extras):
                return surcharge
            size = surcharge + 2
            if 2 <= extras <= size < board.empty[unit] / 2 and _hidden_subset(board, unit, size):
                return surcharge
        for unit in each_bit(units):
            if surcharge == 0 and _locked_digit(board, unit):
                return surcharge
    return 0


@routine
def _locked_digit(board: Board, unit: int) -> bool:
    """One guardian must take one of the loop's digits, so neither can take the other."""
    guardians = guardian_positions(board, unit)
    for digit in each_bit(board.step.digits):
        if board.places[digit, unit] == guardians:
            strike_in(board, unit, guardians, board.step.digits & ~(1 << digit))
            board.step.units, board.step.variant = 1 << unit, LOCKED_DIGIT
            return True
    return False


@routine
def _hidden_subset(board: Board, unit: int, size: int) -> bool:
    """At most one guardian takes a digit of the loop, so for those digits the two are one cell."""
    step, guardians = board.step, guardian_positions(board, unit)
    for digit in range(9):
        is_extra = step.key_digits >> digit & 1
        board.group[digit] = 0 if is_extra else board.places[digit, unit] & ~lowest_bit(guardians)
    for found in range(list_locked_sets(board, size)):
        digits = board.locked[found]
        others = union(board, digits) & ~guardians
        if digits & step.digits == step.digits:
            strike_in(board, unit, others, ~digits)
            if step.removals:
                note_subset(board, unit, others, HIDDEN_SUBSET)
                return True
    return False
