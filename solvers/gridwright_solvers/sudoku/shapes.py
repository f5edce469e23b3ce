"""The geometry of a Sudoku of any size, and the symbols in which it is written.

A grid is a flat uint8 array, row by row: 0 is a blank and 1 to `size` are the digits. Nothing here
imports Numba, so that quick commands can use it.
"""

import re
from functools import cache
from itertools import permutations, product
from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import BadInput

Grids = NDArray[np.uint8]
"""One grid of shape (cells,), or a batch of shape (n, cells)."""

LARGEST_SIZE = 81
BLANK = "."
SYMBOLS = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
"""Digit d is written `SYMBOLS[d - 1]`. Larger sizes are written as numbers with spaces between."""

UNIT_KINDS = ("row", "column", "box")


class Shape(NamedTuple):
    """A Sudoku whose boxes are `box_rows` high and `box_cols` wide."""

    box_rows: int
    box_cols: int

    @property
    def size(self) -> int:
        """The number of digits, and of cells in each row, column and box."""
        return self.box_rows * self.box_cols

    @property
    def cells(self) -> int:
        return self.size**2

    def __str__(self) -> str:
        return f"{self.size}×{self.size} with {self.box_rows}×{self.box_cols} boxes"


CLASSIC = Shape(3, 3)


def shape_of_size(size: int) -> Shape:
    """The usual shape of a size: the squarest boxes, no higher than wide (2×3 for 6)."""
    if not 4 <= size <= LARGEST_SIZE:
        raise BadInput(f"A Sudoku has 4 to {LARGEST_SIZE} rows, not {size}.")
    box_rows = max(rows for rows in range(1, isqrt(size) + 1) if size % rows == 0)
    if box_rows == 1:
        raise BadInput(f"A {size}×{size} grid cannot be cut into boxes, because {size} is prime.")
    return Shape(box_rows, size // box_rows)


def shape_of_cells(cells: int) -> Shape:
    """The usual shape of a grid with so many cells."""
    if isqrt(cells) ** 2 != cells:
        raise BadInput(f"{cells} cells do not make a square grid. A 9×9 puzzle has 81.")
    return shape_of_size(isqrt(cells))


def parse_shape(box: str) -> Shape:
    """The shape whose boxes are written like `2x3`, rows first."""
    match = re.fullmatch(r"\s*([0-9]{1,3})\s*[xX×]\s*([0-9]{1,3})\s*", box)
    if not match:
        raise BadInput(f"{box!r} is not a box shape. Write rows by columns, such as 2x3.")
    shape = Shape(int(match[1]), int(match[2]))
    if min(shape) < 2 or shape.size > LARGEST_SIZE:
        raise BadInput(f"A box has sides of 2 or more and at most {LARGEST_SIZE} cells, not {box}.")
    return shape


def as_batch(grids: Grids, shape: Shape) -> Grids:
    """The batch as kernels need it. They index with the digits, so nothing else may reach them."""
    if grids.ndim != 2 or grids.shape[1] != shape.cells:
        raise BadInput(f"Puzzles of {shape} have shape (n, {shape.cells}), not {grids.shape}.")
    if grids.size and not 0 <= grids.min() <= grids.max() <= shape.size:
        raise BadInput(f"A {shape.size}×{shape.size} puzzle holds 0 to {shape.size} only.")
    return np.require(grids, np.uint8, ["C", "W"])


@cache
def units_of_cells(shape: Shape) -> NDArray[np.int32]:
    """(cells, 3): each cell's row, column and box, as indices into `units`."""
    row, col = np.divmod(np.arange(shape.cells, dtype=np.int32), shape.size)
    box = row // shape.box_rows * shape.box_rows + col // shape.box_cols
    return _frozen(np.stack([row, shape.size + col, 2 * shape.size + box], axis=1))


@cache
def units(shape: Shape) -> NDArray[np.int32]:
    """(3 × size, size): the cells of every row, then every column, then every box."""
    cells = np.argsort(units_of_cells(shape).ravel(), kind="stable") // 3
    return _frozen(cells.astype(np.int32).reshape(-1, shape.size))


def line_orders(chutes: int, lines: int) -> NDArray[np.int64]:
    """Every order of so many bands (or stacks) of so many lines each. The first moves nothing."""
    return np.array(
        [
            [
                chute * lines + line
                for chute, order in zip(outer, inner, strict=True)
                for line in order
            ]
            for outer in permutations(range(chutes))
            for inner in product(permutations(range(lines)), repeat=chutes)
        ]
    )


def shifted_grid(shape: Shape) -> Grids:
    """The simplest full grid: each row is the first, shifted."""
    row, col = np.divmod(np.arange(shape.cells), shape.size)
    shift = row % shape.box_rows * shape.box_cols + row // shape.box_rows
    return np.asarray((shift + col) % shape.size + 1, np.uint8)


def unit_name(unit: int, shape: Shape) -> str:
    """`row 1`, `column 9`, `box 5`: counted from 1, as players do."""
    kind, number = divmod(unit, shape.size)
    return f"{UNIT_KINDS[kind]} {number + 1}"


def cell_name(cell: int, shape: Shape) -> str:
    """`r1c1` is the top left cell."""
    row, col = divmod(cell, shape.size)
    return f"r{row + 1}c{col + 1}"


def alphabets(size: int) -> tuple[str, ...]:
    """The ways in which people write the digits of a size with one character each, ours first."""
    ours, letters, from_zero = SYMBOLS[:size], SYMBOLS[9:][:size], ("0" + SYMBOLS)[:size]
    # Up to 9×9 a zero is always a blank; beyond, 16×16 is often written 0 to F.
    known = (ours, letters, from_zero) if size > 9 else (ours, letters)
    return tuple(alphabet for alphabet in known if len(alphabet) == size)


def to_text(grid: Grids) -> str:
    """One grid on one line, with `.` for a blank."""
    if grid.size > len(SYMBOLS) ** 2:
        return " ".join(str(digit or BLANK) for digit in grid.ravel().tolist())
    return "".join((BLANK + SYMBOLS)[digit] for digit in grid.ravel().tolist())


def from_text(text: str) -> Grids:
    """The inverse of `to_text`. It reads our own notation only."""
    words = text.split() if " " in text else text
    size = shape_of_cells(len(words)).size
    names = map(str, range(1, size + 1)) if " " in text else SYMBOLS[:size]
    digits = {name: digit for digit, name in enumerate([BLANK, *names])}
    if strangers := set(words) - digits.keys():
        raise BadInput(f"{min(strangers)!r} is not a digit of a {size}×{size} puzzle.")
    return np.array([digits[word] for word in words], dtype=np.uint8)


def _frozen(table: NDArray[np.int32]) -> NDArray[np.int32]:
    table.flags.writeable = False  # every caller shares the cached table
    return table
