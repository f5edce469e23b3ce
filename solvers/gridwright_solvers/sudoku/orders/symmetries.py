"""The symmetries that an order may ask of its clues, as maps from cell to cell."""

import numpy as np
from numpy.typing import NDArray

_CELLS = np.arange(81, dtype=np.uint8).reshape(9, 9)

IMAGES = {
    "half-turn": np.rot90(_CELLS, 2).ravel(),
    "quarter-turn": np.rot90(_CELLS).ravel(),
    "mirror": np.fliplr(_CELLS).ravel(),
    "diagonal": _CELLS.T.ravel(),
}
"""Where each symmetry takes each cell. It binds the places of clues, not their digits."""


def images_under(symmetry: str | None) -> NDArray[np.uint8]:
    return IMAGES[symmetry] if symmetry else _CELLS.ravel()


def orbits_of(symmetry: str | None) -> NDArray[np.uint8]:
    """For each cell, the lowest cell to which the symmetry takes it, however often applied."""
    lowest = _CELLS.ravel()
    for _ in range(3):
        lowest = np.minimum(lowest, lowest[images_under(symmetry)])
    return lowest
