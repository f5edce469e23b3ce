"""One grid of each essentially different kind, for the sizes whose grids can all be listed."""

from functools import cache

import numpy as np

from gridwright_solvers.sudoku.counting.burnside import template_images, templates
from gridwright_solvers.sudoku.counting.orbits import Indices, orbit_leaders, positions, row_keys
from gridwright_solvers.sudoku.counting.symmetries import generators
from gridwright_solvers.sudoku.shapes import Grids, Shape


@cache
def distinct_grids(shape: Shape) -> Grids:
    """In rising order, each the least of its kind as a string."""
    cells = templates(shape)
    partitions = _partitions(cells)
    grids = np.zeros((len(partitions), shape.cells), np.uint8)
    for digit in range(shape.size):
        np.put_along_axis(grids, cells[partitions[:, digit]], digit + 1, axis=1)
    order = np.lexsort(grids.T[::-1])
    grids, partitions = grids[order], partitions[order]

    keys, moves = row_keys(partitions, len(cells)), []
    for symmetry in generators(shape):
        moved = np.sort(template_images(shape, cells, symmetry.cells())[partitions])
        moves.append(positions(keys, row_keys(moved, len(cells))))
    return grids[np.unique(orbit_leaders(moves, len(grids)))]


def _partitions(cells: Indices) -> Indices:
    """The templates of every grid whose first row reads 1, 2, 3, ..."""
    masks = (1 << cells).sum(axis=1)
    chosen, covered = np.zeros((1, 0), np.int64), np.zeros(1, np.int64)
    for column in range(cells.shape[1]):
        options = np.flatnonzero(cells[:, 0] == column)
        partial, option = np.nonzero(covered[:, None] & masks[options] == 0)
        chosen = np.column_stack([chosen[partial], options[option]])
        covered = covered[partial] | masks[options[option]]
    return chosen
