"""The numbers in a file, before it is known what they mean."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.formats.square_columns import TourColumns

SHORTEST = 12  # squares, on the 3×4 board
SEVERAL = "it holds several tours, and one is judged at a time; give each a file of its own"


class Numbers(NamedTuple):
    cells: NDArray[np.int32]  # (rows, columns), or with more axes for a numbered box
    columns: TourColumns | None = None  # if a header names them
    heading: tuple[int, ...] = ()  # a short first line, which must be the size
    layers: int = 1  # how many paragraphs the rows come in
    is_chess: bool = False  # then each row is a rank and a file, from 0
