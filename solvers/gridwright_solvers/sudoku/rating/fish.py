"""X-wing, swordfish and jellyfish: a digit's places in n lines all lie in n crossing lines.

Those n crossing lines get the digit from the first n, so it leaves their other cells.
"""

from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import routine
from gridwright_solvers.accelerate.masks import MaskArray, repeated, store
from gridwright_solvers.sudoku.rating.board import Board, conclude, mark, strike_in
from gridwright_solvers.sudoku.rating.geometry import COLUMNS, ROWS
from gridwright_solvers.sudoku.rating.locked_sets import list_locked_sets, sift, union
from gridwright_solvers.sudoku.rating.techniques import Technique

_FISH = (Technique.X_WING, Technique.SWORDFISH, Technique.JELLYFISH)


@routine
def fish(board: Board, sieve: MaskArray, size: int) -> bool:
    for line in range(9):
        store(sieve, line, repeated(0))
        for digit in range(9):
            sieve[line, digit] = board.places[digit, COLUMNS + line]
            sieve[line, 9 + digit] = board.places[digit, ROWS + line]
    for lane in each_bit(sift(sieve, size)):
        first_base, first_cover = (COLUMNS, ROWS) if lane < 9 else (ROWS, COLUMNS)
        if _fish(board, size, lane % 9, first_base, first_cover):
            conclude(board.step, _FISH[size - 2], 0)
            return True
    return False


@routine
def _fish(board: Board, size: int, digit: int, first_base: int, first_cover: int) -> bool:
    open_lines = 0
    for line in range(9):
        board.group[line] = board.places[digit, first_base + line]
        open_lines += board.group[line] != 0
    if open_lines < 2 * size:
        return False  # the lines left over would form a smaller fish that removes the same
    for found in range(list_locked_sets(board, size)):
        bases = board.locked[found]
        covers = union(board, bases)
        for cover in each_bit(covers):
            strike_in(board, first_cover + cover, ~bases, 1 << digit)
        if board.step.removals:
            for base in each_bit(bases):
                mark(board.step, first_base + base, board.group[base])
            board.step.digits, board.step.key_units = 1 << digit, covers << first_cover
            return True
    return False
