"""Pairs, triples and quads: n cells of a unit that must hold n digits between them.

In a naked subset the cells have no other digits; in a hidden one the digits have no other cells.
Each is the other's complement in the unit, so only the smaller of the two is looked for.
"""

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.masks import MaskArray, load, repeated, store, where_any
from gridwright_solvers.sudoku.rating.board import Board, conclude, mark, strike_in
from gridwright_solvers.sudoku.rating.geometry import CELL_AT
from gridwright_solvers.sudoku.rating.locked_sets import list_locked_sets, sift, union
from gridwright_solvers.sudoku.rating.techniques import Technique

_NAKED = (Technique.NAKED_PAIR, Technique.NAKED_TRIPLE, Technique.NAKED_QUAD)
_HIDDEN = (Technique.HIDDEN_PAIR, Technique.HIDDEN_TRIPLE, Technique.HIDDEN_QUAD)
_DIRECT = (Technique.DIRECT_HIDDEN_PAIR, Technique.DIRECT_HIDDEN_TRIPLE)


@routine
def naked_subset(board: Board, sieve: MaskArray, size: int) -> bool:
    for position in range(9):
        digits = repeated(0)
        for digit in range(9):
            present = where_any(load(board.places, digit) & repeated(1 << position))
            digits |= present & repeated(1 << digit)
        store(sieve, position, digits)
    for unit in each_bit(sift(sieve, size)):
        if board.empty[unit] >= 2 * size and _naked_subset(board, unit, size):
            conclude(board.step, _NAKED[size - 2], 0)
            return True
    return False


@routine
def hidden_subset(board: Board, sieve: MaskArray, size: int, direct: bool) -> bool:
    """The direct forms remove nothing, and place the hidden single that the subset uncovers."""
    for digit in range(9):
        store(sieve, digit, load(board.places, digit))
    fewest_empty = size + 1 if direct else 2 * size + 1
    for unit in each_bit(sift(sieve, size)):
        if board.empty[unit] >= fewest_empty and _hidden_subset(board, unit, size, direct):
            conclude(board.step, _DIRECT[size - 2] if direct else _HIDDEN[size - 2], 0)
            return True
    return False


@routine
def _naked_subset(board: Board, unit: int, size: int) -> bool:
    for position in range(9):
        board.group[position] = board.digits[CELL_AT[unit, position]]
    for found in range(list_locked_sets(board, size)):
        positions = board.locked[found]
        digits = union(board, positions)
        strike_in(board, unit, ~positions, digits)
        if board.step.removals:
            mark(board.step, unit, positions)
            board.step.digits = digits
            return True
    return False


@routine
def _hidden_subset(board: Board, unit: int, size: int, direct: bool) -> bool:
    for digit in range(9):
        board.group[digit] = board.places[digit, unit]
    for found in range(list_locked_sets(board, size)):
        digits = board.locked[found]
        positions = union(board, digits)
        if not direct:
            strike_in(board, unit, positions, ~digits)
        if board.step.removals or (direct and _uncovers_single(board, unit, positions)):
            mark(board.step, unit, positions)
            board.step.digits = digits
            return True
    return False


@inline
def _uncovers_single(board: Board, unit: int, taken: int) -> bool:
    for digit in range(9):
        left = board.places[digit, unit] & ~taken
        if popcount(left) == 1:
            board.step.placed = 9 * CELL_AT[unit, trailing_zeros(left)] + digit
            return True
    return False
