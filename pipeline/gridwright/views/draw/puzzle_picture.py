"""Sudoku grids: the clues in black, a solution in blue, and what is wrong in red."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.views.draw.sheet import BLUE, BLUSH, GREY, INK, RED, Pen, Sheet
from gridwright_solvers.sudoku.shapes import SYMBOLS, Grids, Shape

_MARGIN, _CAPTION = 14, 20


class Inks(NamedTuple):
    clues: str
    solution: str
    rules: str
    finest: float = 0.35
    """The width of the thinnest line, in points."""
    digits: float = 0.6
    """The size of type, as a share of a cell."""


SCREEN = Inks(INK, BLUE, "#9a9ca6")
PRINT = Inks("#000000", "#404040", "#606060", finest=0.75, digits=0.66)
"""Greys only, so that a press needs one ink, and no line that is too fine for it."""
BLACK = PRINT._replace(solution=PRINT.clues, rules=PRINT.clues)


class DrawnPuzzle(NamedTuple):
    clues: Grids
    shape: Shape
    solution: Grids | None = None
    other_solution: Grids | None = None
    """Where it differs from `solution` lies an unavoidable set."""
    clashes: NDArray[np.bool_] | None = None
    caption: str = ""


def puzzle_picture(puzzles: Sequence[DrawnPuzzle], across: int = 1, side: float = 0) -> Sheet:
    """Puzzles side by side, `across` to a row."""
    side = side or max(300, 24 * puzzles[0].shape.size)
    across = min(across, len(puzzles))
    caption = _CAPTION * any(puzzle.caption for puzzle in puzzles)
    width, height = side + 2 * _MARGIN, side + 2 * _MARGIN + caption
    sheet = Sheet(across * width, -(-len(puzzles) // across) * height)
    for number, puzzle in enumerate(puzzles):
        x, y = number % across * width + _MARGIN, number // across * height + _MARGIN
        draw_puzzle(sheet, puzzle, (x, y), side)
        if puzzle.caption:
            pen = Pen(9.5, GREY).fitting(puzzle.caption, side)
            sheet.text(x + side / 2, y + side + 16, puzzle.caption, pen)
    return sheet


def bare_picture(puzzle: DrawnPuzzle, side: float) -> Sheet:
    """A black grid whose frame is the edge of the picture."""
    sheet, inset = Sheet(side, side), _heavy_rule(puzzle.shape, side, BLACK) / 2
    draw_puzzle(sheet, puzzle, (inset, inset), side - 2 * inset, BLACK)
    return sheet


def type_size(shape: Shape, side: float, inks: Inks) -> float:
    """The size of the digits in a grid. Beyond the last letter, a cell holds two."""
    return side / shape.size * inks.digits * (1 if shape.size <= len(SYMBOLS) else 0.75)


def draw_puzzle(
    sheet: Sheet, puzzle: DrawnPuzzle, corner: tuple[float, float], side: float, inks: Inks = SCREEN
) -> None:
    size = puzzle.shape.size
    cell, given = side / size, puzzle.clues > 0
    centres = corner + (np.indices((size, size)).reshape(2, -1)[::-1].T + 0.5) * cell
    pen = Pen(type_size(puzzle.shape, side, inks), inks.clues)

    def write(grid: Grids, cells: NDArray[np.bool_], pen: Pen, shift: float = 0) -> None:
        symbols = (SYMBOLS[d - 1] if size <= len(SYMBOLS) else str(d) for d in grid[cells].tolist())
        sheet.texts(centres[cells] + shift * cell, symbols, pen)

    wrong = np.zeros_like(given) if puzzle.clashes is None else puzzle.clashes
    if puzzle.other_solution is not None:
        wrong = np.asarray(puzzle.solution != puzzle.other_solution)
    sheet.boxes(centres[wrong] - cell / 2, (cell, cell), BLUSH)
    _draw_rules(sheet, puzzle.shape, corner, side, inks)
    clue_pen = pen if puzzle.solution is None else pen._replace(weight="bold")
    write(puzzle.clues, given & ~wrong, clue_pen)
    write(puzzle.clues, given & wrong, clue_pen._replace(colour=RED))
    if puzzle.solution is not None:
        write(puzzle.solution, ~given & ~wrong, pen._replace(colour=inks.solution))
        if puzzle.other_solution is not None:
            write(puzzle.solution, wrong, Pen(cell * 0.42, RED), -0.19)
            write(puzzle.other_solution, wrong, Pen(cell * 0.42, GREY), 0.19)


def _draw_rules(
    sheet: Sheet, shape: Shape, corner: tuple[float, float], side: float, inks: Inks
) -> None:
    def rules(row_gap: int, col_gap: int) -> NDArray[np.float64]:
        across = [[(0, at), (shape.size, at)] for at in range(0, shape.size + 1, row_gap)]
        down = [[(at, 0), (at, shape.size)] for at in range(0, shape.size + 1, col_gap)]
        return np.asarray(np.array(across + down) * side / shape.size + corner)

    heavy = _heavy_rule(shape, side, inks)
    sheet.lines(rules(1, 1), inks.rules, max(inks.finest, heavy / 3.5), capstyle="butt", snap=None)
    sheet.lines(rules(*shape), inks.clues, heavy, capstyle="projecting", snap=None)


def _heavy_rule(shape: Shape, side: float, inks: Inks) -> float:
    """The width of the lines around boxes, which must stand out from the finest."""
    cell = side / shape.size
    return max(min(2.2, max(0.9, cell / 18)), inks.finest * min(3.5, max(2.2, cell / 8)))
