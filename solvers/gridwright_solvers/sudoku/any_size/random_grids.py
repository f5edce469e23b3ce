"""Random full grids of any shape, by a random walk from one full grid to the next.

No search is involved, so none can stall. Every move is its own inverse and as likely as that
inverse, so the walk tends to the uniform distribution on the grids that it can reach.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.accelerate.streams import Stream, below, new_stream, shuffle, start_stream
from gridwright_solvers.sudoku.shapes import Grids, Shape, shifted_grid, units, units_of_cells

_PURPOSE = 0x571B
_ROUNDS_PER_CELL = 4
_CELLS_PER_CALL = 1 << 14


class _RandomWalk(NamedTuple):
    shape: Shape
    units: NDArray[np.int32]
    units_of_cells: NDArray[np.int32]
    chain: NDArray[np.int32]  # room for the cells of two digits
    stream: Stream


def draw_grids(
    shape: Shape, seed: int, ids: ArrayLike, attempts: ArrayLike = 0
) -> tuple[Grids, NDArray[np.int32]]:
    """A full grid for each id, and a random order of its cells. Each attempt has its own stream."""
    keys = np.stack(np.broadcast_arrays(ids, _PURPOSE + (np.asarray(attempts) << 16)), axis=1)
    keys, count = np.ascontiguousarray(keys, np.int64), len(keys)
    grids = np.tile(shifted_grid(shape), (count, 1))
    order = np.tile(np.arange(shape.cells, dtype=np.int32), (count, 1))
    chain = np.empty(2 * shape.size, np.int32)
    walk = _RandomWalk(shape, units(shape), units_of_cells(shape), chain, new_stream())
    rows = max(1, _CELLS_PER_CALL // shape.cells)
    for at in range(0, count, rows):
        _randomise(walk, grids[at : at + rows], order[at : at + rows], seed, keys[at : at + rows])
    return grids, order


@kernel
def _randomise(
    walk: _RandomWalk, grids: Grids, order: NDArray[np.int32], seed: int, keys: NDArray[np.int64]
) -> None:
    """`keys` has each stream's id and purpose."""
    for row in range(len(grids)):
        start_stream(walk.stream, seed, keys[row, 0], keys[row, 1])
        for _ in range(_ROUNDS_PER_CELL * grids.shape[1]):
            _swap_digits(walk, grids[row])
            for axis in range(2):
                _swap_between_lines(walk, grids[row], axis)
        for axis in range(2):
            _shuffle_bands(walk, grids[row], axis)
        shuffle(walk.stream, order[row])


@inline
def _swap_digits(walk: _RandomWalk, grid: Grids) -> None:
    """Change one cell's digit, and swap the two digits wherever else they then clash."""
    walk.chain[0] = cell = below(walk.stream, len(grid))
    both = grid[cell] ^ (1 + below(walk.stream, walk.units.shape[1]))
    grid[cell] ^= both
    done, length = 0, 1 if both else 0
    while done < length:
        cell = walk.chain[done]
        done += 1
        for unit in walk.units_of_cells[cell]:
            for peer in walk.units[unit]:
                if grid[peer] == grid[cell] and peer != cell:
                    grid[peer] ^= both
                    walk.chain[length] = peer
                    length += 1


@inline
def _swap_between_lines(walk: _RandomWalk, grid: Grids, axis: int) -> None:
    """Swap a pair of cells between two lines of a band, and as many more as mend both lines."""
    size, thickness = walk.units.shape[1], walk.shape[axis]
    line = below(walk.stream, size)
    one = walk.units[axis * size + line]
    other = walk.units[axis * size + line - line % thickness + below(walk.stream, thickness)]
    place = below(walk.stream, size)
    lost = grid[one[place]]
    while True:
        gained = grid[other[place]]
        grid[one[place]], grid[other[place]] = gained, grid[one[place]]
        if gained == lost:
            return
        swapped, place = place, 0
        while place == swapped or grid[one[place]] != gained:
            place += 1


@inline
def _shuffle_bands(walk: _RandomWalk, grid: Grids, axis: int) -> None:
    """Put the bands (or, along axis 1, the stacks) in random order, which no small move does."""
    size, thickness = walk.units.shape[1], walk.shape[axis]
    for band in range(1, size // thickness):
        other_band = below(walk.stream, band + 1)
        for line in range(thickness):
            one = walk.units[axis * size + band * thickness + line]
            other = walk.units[axis * size + other_band * thickness + line]
            for place in range(size):
                grid[one[place]], grid[other[place]] = grid[other[place]], grid[one[place]]
