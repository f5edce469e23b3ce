"""Random equivalents of 9×9 puzzles: each of the 9! × 3,359,232 symmetries is as likely."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.accelerate.streams import Stream, below, new_stream, shuffle, start_stream
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, as_batch

_PURPOSE = 0xD156
_ROWS_PER_CALL = 1 << 20


class _Symmetry(NamedTuple):
    rows: NDArray[np.uint8]  # (9,): where each row comes from
    cols: NDArray[np.uint8]
    digits: NDArray[np.uint8]  # (10,): what each digit becomes; a blank stays blank
    bands: NDArray[np.uint8]  # (3,): scratch
    stream: Stream


def disguise(grids: Grids, seed: int, ids: NDArray[np.int64], undo: bool = False) -> Grids:
    """Each grid under the symmetry of (seed, its id), which is the same whatever the grid holds."""
    grids, ids = as_batch(grids, CLASSIC), np.array(ids, np.int64).reshape(len(grids))
    moved = np.empty_like(grids)
    rows, cols, digits, bands = (np.empty(length, np.uint8) for length in (9, 9, 10, 3))
    symmetry = _Symmetry(rows, cols, digits, bands, new_stream())
    for at in range(0, len(grids), _ROWS_PER_CALL):
        batch = slice(at, at + _ROWS_PER_CALL)
        _disguise(grids[batch], moved[batch], seed, ids[batch], undo, symmetry)
    return moved


@kernel
def _disguise(
    grids: Grids, moved: Grids, seed: int, ids: NDArray[np.int64], undo: bool, symmetry: _Symmetry
) -> None:
    rows, cols, digits, bands, stream = symmetry
    for k in range(len(grids)):
        start_stream(stream, seed, ids[k], _PURPOSE)
        _draw_lines(stream, rows, bands)
        _draw_lines(stream, cols, bands)
        _count_from(0, digits)
        shuffle(stream, digits[1:])
        down, across = (1, 9) if below(stream, 2) else (9, 1)
        if undo:
            _invert(digits)
        for row in range(9):
            for col in range(9):
                here, there = 9 * row + col, rows[row] * down + cols[col] * across
                moved[k, there if undo else here] = digits[grids[k, here if undo else there]]


@inline
def _invert(digits: NDArray[np.uint8]) -> None:
    inverse = 0
    for digit in range(10):
        inverse |= digit << 4 * digits[digit]
    for digit in range(10):
        digits[digit] = inverse >> 4 * digit & 15


@inline
def _draw_lines(stream: Stream, lines: NDArray[np.uint8], bands: NDArray[np.uint8]) -> None:
    _count_from(0, bands)
    shuffle(stream, bands)
    for place in range(3):
        band = lines[3 * place : 3 * place + 3]
        _count_from(3 * bands[place], band)
        shuffle(stream, band)


@inline
def _count_from(first: int, numbers: NDArray[np.uint8]) -> None:
    for k in range(len(numbers)):
        numbers[k] = first + k
