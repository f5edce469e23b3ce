"""Sudoku of any shape and Latin squares, by plain backtracking on lists."""

from collections import defaultdict
from functools import cache


@cache
def peers(box_rows, box_cols):
    size = box_rows * box_cols

    def houses(cell):
        row, col = divmod(cell, size)
        return {("row", row), ("col", col), ("box", row // box_rows, col // box_cols)}

    cells = range(size * size)
    return [[b for b in cells if b != a and houses(a) & houses(b)] for a in cells]


def solutions(puzzle, box_rows, box_cols):
    """Every solution, as tuples. Boxes one row high ask nothing, which leaves Latin squares."""
    grid, sees = [int(digit) for digit in puzzle], peers(box_rows, box_cols)
    digits = set(range(1, box_rows * box_cols + 1))

    def candidates(cell):
        return digits - {grid[peer] for peer in sees[cell]}

    def fill():
        blanks = [cell for cell, digit in enumerate(grid) if not digit]
        if not blanks:
            yield tuple(grid)
            return
        cell = min(blanks, key=lambda blank: len(candidates(blank)))
        for digit in candidates(cell):
            grid[cell] = digit
            yield from fill()
        grid[cell] = 0

    if all(digit in candidates(cell) for cell, digit in enumerate(grid) if digit):
        yield from fill()


def solves(grid, puzzle, box_rows, box_cols):
    """Whether a grid is full, obeys the rules and keeps the puzzle's clues."""
    size = box_rows * box_cols
    square = grid.reshape(size, size)
    boxes = square.reshape(box_cols, box_rows, box_rows, box_cols).swapaxes(1, 2)
    houses = [*square, *square.T, *boxes.reshape(size, size)]
    complete = all(sorted(house) == list(range(1, size + 1)) for house in houses)
    return complete and all(clue in (0, digit) for clue, digit in zip(puzzle, grid, strict=True))


def level_by_singles(puzzle, box_rows, box_cols):
    """`easy` if hidden singles solve it, `medium` if naked ones are needed too, or else None."""
    grid, sees = [int(digit) for digit in puzzle], peers(box_rows, box_cols)
    size, level = box_rows * box_cols, "easy"
    while 0 in grid:
        options = [
            (cell, digit)
            for cell in range(size * size)
            if not grid[cell]
            for digit in set(range(1, size + 1)) - {grid[peer] for peer in sees[cell]}
        ]
        places, digits = defaultdict(list), defaultdict(list)
        for cell, digit in options:
            row, col = divmod(cell, size)
            digits[cell].append((cell, digit))
            for house in ("row", row), ("col", col), (row // box_rows, col // box_cols):
                places[house, digit].append((cell, digit))
        hidden, naked = ([o[0] for o in by.values() if len(o) == 1] for by in (places, digits))
        if not (hidden or naked):
            return None
        level = level if hidden else "medium"
        cell, digit = (hidden or naked)[0]
        grid[cell] = digit
    return level
