"""A puzzle that is being stripped, kept as its solution, its blanks and what each unit lacks.

A digit stands once in each unit. So one exclusive or notes that a unit lacks it, and the same one
notes that it has it again. Digits count from 0.
"""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.jit import inline
from gridwright_solvers.sudoku.nine.boards import (
    BAND,
    BOX_OF,
    CELL_BIT,
    COLUMN_OF,
    ROW_OF,
    SINGLES,
    Boards,
)
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, units, units_of_cells

CLUES = np.dtype(
    [
        ("solution", np.uint32, 27),  # as the words of a board
        ("blanks", np.uint32, 3),  # for each band
        ("rows", np.uint32, 27),  # for each word of a board, the rows that lack its digit
        ("boxes", np.uint32, 27),  # and the boxes
        ("columns", np.uint32, 9),  # for each digit, the columns that lack it
        ("lacking", np.uint32, 27),  # for each unit, the digits that it lacks
        ("across", np.uint8, (18, 9)),  # the digit across from each digit of a line, in the next
    ]
)
Clues: TypeAlias = Any
"""One record of that type."""

UNITS_OF = units_of_cells(CLASSIC).astype(np.uint8)
BAND_OF = np.arange(81, dtype=np.uint8) // 27
NEXT_LINE = np.array([line // 3 * 3 + (line + 1) % 3 for line in range(18)], np.uint8)
"""Lines are the rows and then the columns. Three that share boxes follow each other in a ring."""

_LINES = units(CLASSIC)[:18].astype(np.uint8)


@inline
def fill(clues: Clues, solution: Grids) -> None:
    """Start from a full grid."""
    for word in range(27):
        clues.solution[word] = clues.rows[word] = clues.boxes[word] = clues.lacking[word] = 0
    for digit in range(9):
        clues.columns[digit] = 0
    for band in range(3):
        clues.blanks[band] = 0
        for cell in range(27):
            clues.solution[9 * band + solution[27 * band + cell] - 1] |= CELL_BIT[cell]
    for line in range(18):
        for place in range(9):
            digit, across = solution[_LINES[line, place]], solution[_LINES[NEXT_LINE[line], place]]
            clues.across[line, digit - 1] = across - 1


@inline
def toggle(clues: Clues, cell: int, digit: int) -> None:
    """Take a clue away, or give it back."""
    band = BAND_OF[cell]
    clues.blanks[band] ^= CELL_BIT[cell]
    clues.rows[9 * band + digit] ^= ROW_OF[cell]
    clues.boxes[9 * band + digit] ^= BOX_OF[cell]
    clues.columns[digit] ^= COLUMN_OF[cell]
    for unit in range(3):
        clues.lacking[UNITS_OF[cell, unit]] ^= 1 << digit


@inline
def write_board(clues: Clues, board: Boards) -> None:
    """Write the board on which each clue is its cell's only candidate, and a blank has all nine."""
    for band in range(3):
        blanks = clues.blanks[band]
        for word in range(9 * band, 9 * band + 9):
            board[word] = clues.solution[word] | blanks
        board[SINGLES + band] = BAND ^ blanks
