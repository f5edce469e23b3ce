"""Two quick looks that settle more than half of all clues, without a search, as spare or needed."""

from gridwright_solvers.accelerate.jit import inline
from gridwright_solvers.sudoku.nine.boards import BOX_OF, CELL_BIT, ROW, ROW_OF
from gridwright_solvers.sudoku.nine.clues import BAND_OF, NEXT_LINE, UNITS_OF, Clues

_PREVIOUS_LINE = NEXT_LINE[NEXT_LINE]
_LONGEST_SWAP = 4  # longer ones are too rare to repay the look


@inline
def is_single(clues: Clues, cell: int, digit: int) -> bool:
    """Whether the clues force the digit into the empty cell, as a hidden or a naked single."""
    band = BAND_OF[cell]
    word = 9 * band + digit
    places = clues.blanks[band] & clues.rows[word] & clues.boxes[word] & clues.columns[digit]
    others = places ^ CELL_BIT[cell]
    digits = ROW
    for unit in range(3):
        digits &= clues.lacking[UNITS_OF[cell, unit]]
    is_hidden = (others & BOX_OF[cell] == 0) | (others & ROW_OF[cell] == 0)
    return bool(is_hidden | (digits == 1 << digit))


@inline
def can_swap(clues: Clues, cell: int, digit: int) -> bool:
    """Whether a few blanks, this one among them, could swap digits with blanks in the next line.

    Two lines that run through the same boxes may swap digits at any places that hold the same
    digits in both. That gives a second solution: those cells are an unavoidable set.
    """
    found = False
    for unit in range(2):
        line = UNITS_OF[cell, unit]
        found |= _closes(clues, line, NEXT_LINE[line], digit)
        found |= _closes(clues, _PREVIOUS_LINE[line], line, digit)
    return found


@inline
def _closes(clues: Clues, line: int, next_line: int, start: int) -> bool:
    """Go from each digit to the one across from it. Is the start reached over blanks alone?"""
    passed, digit = 0, start
    for _ in range(_LONGEST_SWAP):
        digit = clues.across[line, digit]
        passed |= 1 << digit
    return bool(passed | 1 << start == passed & clues.lacking[line] & clues.lacking[next_line])
