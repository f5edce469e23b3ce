"""Checks of what an order promises in any size, sharing no logic with what fills it."""

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.shapes import Grids, Shape, units


def levels_by_singles(puzzles: Grids, solutions: Grids, shape: Shape) -> NDArray[np.object_]:
    """`easy`, `medium`, or None where singles do not solve the puzzle."""
    levels = np.full(len(puzzles), None)
    for level, naked in ("medium", True), ("easy", False):
        known, rows = puzzles > 0, np.arange(len(puzzles))
        while len(rows):
            forced = _forced(known[rows], solutions[rows], shape, naked)
            known[rows] |= forced
            rows = rows[forced.any(axis=1)]
        levels[known.all(axis=1)] = level
    return levels


def _forced(
    known: NDArray[np.bool_], solutions: Grids, shape: Shape, naked: bool
) -> NDArray[np.bool_]:
    """The unknown cells that are singles."""
    holds = solutions[:, :, None] == np.arange(1, shape.size + 1)  # (n, cells, digits)
    kinds = units(shape).reshape(3, shape.size, shape.size)
    possible = np.repeat(~known[:, :, None], shape.size, axis=2)
    for cells in kinds:
        possible[:, cells] &= ~(holds & known[:, :, None])[:, cells].any(axis=2, keepdims=True)
    forced = (possible.sum(axis=2) == 1) & naked
    for cells in kinds:
        has_one_place = possible[:, cells].sum(axis=2, keepdims=True) == 1
        forced[:, cells] |= (possible[:, cells] & has_one_place).any(axis=3)
    return np.asarray(forced)
