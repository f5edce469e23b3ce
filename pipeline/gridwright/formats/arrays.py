"""Writing NumPy's .npy and .npz from batches, without knowing beforehand how many rows come."""

import shutil
import struct
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

_HEADER_BYTES = 128


class GrowingNpy:
    """An .npy file whose header is written last, into room that was left for it."""

    def __init__(self, file: IO[bytes], like: NDArray[Any]) -> None:
        self.file, self.rows, self._like = file, 0, like[:0]
        file.seek(_HEADER_BYTES)

    def add(self, rows: NDArray[Any]) -> None:
        self.file.write(np.ascontiguousarray(rows, self._like.dtype).tobytes())
        self.rows += len(rows)

    def finish(self) -> None:
        shape = (self.rows, *self._like.shape[1:])
        header = {"descr": self._like.dtype.str, "fortran_order": False, "shape": shape}
        room = _HEADER_BYTES - npy.MAGIC_LEN - 2
        self.file.seek(0)
        self.file.write(npy.magic(1, 0) + struct.pack("<H", room))
        self.file.write(f"{header!r:<{room - 1}}\n".encode())
        self.file.seek(0)


def write_npy(batches: Iterable[NDArray[Any]], file: IO[bytes]) -> int:
    """There is at least one batch, though it may be empty."""
    array = None
    for batch in batches:
        array = array or GrowingNpy(file, batch)
        array.add(batch)
    assert array, "the first batch gives the type"
    array.finish()
    return array.rows


def write_npz(batches: Iterable[Mapping[str, NDArray[Any]]], file: IO[bytes]) -> int:
    """A zip file takes one member at a time, so each array waits in a temporary file."""
    arrays: dict[str, GrowingNpy] = {}
    with ExitStack() as stack:
        for batch in batches:
            for name, rows in batch.items():
                if name not in arrays:
                    arrays[name] = GrowingNpy(stack.enter_context(TemporaryFile()), rows)
                arrays[name].add(rows)
        with zipfile.ZipFile(file, "w") as archive:
            for name, array in arrays.items():
                array.finish()
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    shutil.copyfileobj(array.file, member)
    return max((array.rows for array in arrays.values()), default=0)
