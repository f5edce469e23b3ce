"""Random equivalents of puzzles. Every symmetry is as likely: at 9×9 there are 9! × 3,359,232."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.accelerate.streams import Stream, below, new_stream, shuffle, start_stream
from gridwright_solvers.sudoku.limits import require_canonical
from gridwright_solvers.sudoku.shapes import Grids, Shape, as_batch, shape_of_cells

_PURPOSE = 0xD156
_ROWS_PER_CALL = 1 << 20


class _Symmetry(NamedTuple):
    rows: NDArray[np.uint8]  # (size,): where each row comes from
    cols: NDArray[np.uint8]
    digits: NDArray[np.uint8]  # (size + 1,): what each digit becomes; a blank stays blank
    bands: NDArray[np.uint8]  # scratch, with room for each band
    stacks: NDArray[np.uint8]
    stream: Stream


def disguise(
    grids: Grids, seed: int, ids: NDArray[np.int64], undo: bool = False, shape: Shape | None = None
) -> Grids:
    """Each grid under the symmetry of (seed, its id), which is the same whatever the grid holds."""
    shape = shape or shape_of_cells(grids.shape[-1])
    require_canonical(shape.size, "Disguising")
    grids, ids = as_batch(grids, shape), np.array(ids, np.int64).reshape(len(grids))
    moved = np.empty_like(grids)
    lengths = shape.size, shape.size, shape.size + 1, shape.box_cols, shape.box_rows
    rows, cols, digits, bands, stacks = (np.empty(length, np.uint8) for length in lengths)
    symmetry = _Symmetry(rows, cols, digits, bands, stacks, new_stream())
    for at in range(0, len(grids), _ROWS_PER_CALL):
        batch = slice(at, at + _ROWS_PER_CALL)
        _disguise(grids[batch], moved[batch], seed, ids[batch], undo, symmetry)
    return moved


@kernel
def _disguise(
    grids: Grids, moved: Grids, seed: int, ids: NDArray[np.int64], undo: bool, symmetry: _Symmetry
) -> None:
    bands, stacks = len(symmetry.bands), len(symmetry.stacks)
    for k in range(len(grids)):
        start_stream(symmetry.stream, seed, ids[k], _PURPOSE)
        if bands == stacks == 3:  # the same call, but with constants its loops are unrolled
            _move(grids[k], moved[k], undo, symmetry, 3, 3)
        else:
            _move(grids[k], moved[k], undo, symmetry, bands, stacks)


@inline
def _move(
    grid: Grids, moved: Grids, undo: bool, symmetry: _Symmetry, bands: int, stacks: int
) -> None:
    """Draw a symmetry from the stream, and apply it or its inverse."""
    size, rows, cols, stream = bands * stacks, symmetry.rows, symmetry.cols, symmetry.stream
    _draw_lines(stream, rows, symmetry.bands[:bands], stacks)
    _draw_lines(stream, cols, symmetry.stacks[:stacks], bands)
    digits = symmetry.digits[: size + 1]
    _count_from(0, digits)
    shuffle(stream, digits[1:])
    down, across = (1, size) if bands == stacks and below(stream, 2) else (size, 1)
    if undo:
        _invert(digits)
    for row in range(size):
        start = rows[row] * down
        for col in range(size):
            # Unsigned, so that Numba does not test for an index from the end.
            here, there = np.uint8(size * row + col), np.uint8(start + cols[col] * across)
            moved[there if undo else here] = digits[grid[here if undo else there]]


@inline
def _invert(digits: NDArray[np.uint8]) -> None:
    inverse = 0
    for digit in range(len(digits)):
        inverse |= digit << 4 * digits[digit]
    for digit in range(len(digits)):
        digits[digit] = inverse >> 4 * digit & 15


@inline
def _draw_lines(
    stream: Stream, lines: NDArray[np.uint8], bands: NDArray[np.uint8], thickness: int
) -> None:
    _count_from(0, bands)
    shuffle(stream, bands)
    for place in range(len(bands)):
        band = lines[thickness * place : thickness * (place + 1)]
        _count_from(thickness * bands[place], band)
        shuffle(stream, band)


@inline
def _count_from(first: int, numbers: NDArray[np.uint8]) -> None:
    for k in range(len(numbers)):
        numbers[k] = first + k
