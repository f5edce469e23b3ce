"""The symmetries that an order may ask of its clues, as maps from cell to cell."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOVES: dict[str, Any] = {
    "half-turn": partial(np.rot90, k=2),
    "quarter-turn": np.rot90,
    "mirror": np.fliplr,
    "diagonal": np.transpose,
}
"""What each symmetry does to a square array. It binds the places of clues, not their digits."""


def images_under(symmetry: str | None, size: int = 9) -> NDArray[Any]:
    """Where the symmetry takes each cell, in the smallest type that holds a cell's number."""
    cells = np.arange(size * size, dtype=np.min_scalar_type(size * size)).reshape(size, size)
    return np.ravel(MOVES[symmetry](cells) if symmetry else cells)


def orbits_of(symmetry: str | None, size: int = 9) -> NDArray[Any]:
    """For each cell, the lowest cell to which the symmetry takes it, however often applied."""
    lowest, images = images_under(None, size), images_under(symmetry, size)
    for _ in range(3):
        lowest = np.minimum(lowest, lowest[images])
    return lowest
