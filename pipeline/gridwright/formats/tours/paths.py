"""Many tours of one board: as a column of lists, and as the rows of an array."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def to_lists(paths: NDArray[np.int32]) -> pa.Array:
    offsets = np.arange(len(paths) + 1, dtype=np.int32) * np.int32(paths.shape[1])
    return pa.ListArray.from_arrays(offsets, paths.ravel())


def to_paths(lists: pa.Array, squares: int) -> NDArray[np.int32]:
    """The lists must pass `is_path`."""
    return np.asarray(np.from_dlpack(lists.flatten()), np.int32).reshape(len(lists), squares)


def is_path(lists: pa.Array, squares: int) -> NDArray[np.bool_]:
    """Which lists have this many numbers, and no null among them."""
    is_whole: NDArray[np.bool_] = pc.list_value_length(lists).fill_null(0).to_numpy() == squares
    if (numbers := lists.flatten()).null_count:
        is_whole[pc.list_parent_indices(lists).filter(numbers.is_null())] = False
    return is_whole
