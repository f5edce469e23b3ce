"""NumPy's .npy and .npz: (n, 81), (n, 9, 9), one grid, or strings. Pickles are never loaded."""

import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from math import prod
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray

from gridwright.formats.puzzles.notation import Sizes
from gridwright.formats.puzzles.parquet import choose_arrays
from gridwright.formats.puzzles.rows import (
    BATCH_ROWS,
    Reading,
    ReadOptions,
    Share,
    from_characters,
    strings,
)
from gridwright.formats.puzzles.splitting import LONGEST_LINE
from gridwright.formats.puzzles.tables import SAMPLE_ROWS
from gridwright_solvers.errors import BadInput

LARGEST_COLUMN_MAJOR = 1 << 28
_BATCH_BYTES = 1 << 22
_DAMAGE = (ValueError, EOFError, SyntaxError, tokenize.TokenError, zipfile.BadZipFile, zlib.error)


class Arrays:
    """Arrays of one length, taken as the columns of a table."""

    def __init__(self, streams: Mapping[str, IO[bytes]], options: ReadOptions) -> None:
        arrays = {name: _Array(stream, options.sizes) for name, stream in streams.items()}
        length = max(arrays.values(), key=lambda array: array.row_bytes).length
        arrays = {
            name: array
            for name, array in arrays.items()
            if array.length == length or array.row_bytes >= 16
        }
        if any(array.length != length for array in arrays.values()):
            if options.column not in arrays:
                raise BadInput(
                    f"its arrays differ in length: {', '.join(arrays)}. Choose one with `column`."
                )
            length = arrays[options.column].length
            arrays = {name: array for name, array in arrays.items() if array.length == length}
        self._arrays, self._length, self._options = list(arrays.values()), length, options
        sample = [array.read(0, min(length, SAMPLE_ROWS)) for array in self._arrays]
        self._chosen = choose_arrays(list(arrays), sample, options)
        self.columns = {key: sample[at].type for key, at in self._chosen.others.items()}

    def read(self, share: Share) -> Reading:
        return Reading(self._tables(share.span(self._length)))

    def _tables(self, rows: range) -> Iterator[pa.Table]:
        widest = max(array.row_bytes for array in self._arrays)
        step = min(BATCH_ROWS, _BATCH_BYTES // widest)
        for start in rows[::step]:
            yield self._table(start, min(start + step, rows.stop))

    def _table(self, start: int, stop: int) -> pa.Table:
        lines = np.arange(start + 1, stop + 1)
        return self._chosen.parse(
            lines, lambda at: self._arrays[at].read(start, stop), self._options
        )


class _Array:
    def __init__(self, stream: IO[bytes], sizes: Sizes) -> None:
        try:
            is_old = npy.read_magic(stream) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
            shape, column_major, self._dtype = read_header(stream)
        except _DAMAGE as error:
            raise BadInput(f"it is a damaged NumPy file: {error}") from None
        if self._dtype.kind not in "iufbSU" or min(shape, default=0) < 0:
            raise BadInput("it holds Python objects or records. Save integers or strings.")
        self._stream, self._origin = stream, stream.tell()
        self._whole: NDArray[Any] | None = None
        if column_major:
            if prod(shape) * self._dtype.itemsize > LARGEST_COLUMN_MAJOR:
                raise BadInput("it is in Fortran order and over 256 MB. Save it in C order.")
            self._whole = self._items(0, prod(shape)).reshape(shape, order="F").ravel()
        is_one = not shape or self._is_one_grid(shape, sizes)
        self.length, self._width = (1, prod(shape)) if is_one else (shape[0], prod(shape[1:]))
        self.row_bytes = self._width * self._dtype.itemsize
        if not 0 < self.row_bytes <= LONGEST_LINE:
            raise BadInput(f"an array of shape {shape} does not hold puzzles. Save it as (n, 81).")

    def read(self, start: int, stop: int) -> pa.Array:
        """A value for each row: its one item, or its items with spaces between."""
        items = self._items(start * self._width, stop * self._width)
        if items.dtype.kind == "U":
            encoding = "utf-32-be" if items.dtype.str[0] == ">" else "utf-32-le"
            texts = (
                item.decode(encoding, "replace")
                for item in items.view(f"V{items.itemsize}").tolist()
            )
            values = strings(text.rstrip("\0") for text in texts)
        elif items.dtype.kind == "S":
            values = strings(item.decode("latin-1") for item in items.tolist())
        elif self._width > 1 and len(items) and np.isin(items, range(10)).all():
            return _spaced(items.astype(np.uint8).reshape(-1, self._width))
        else:
            native = np.float64 if items.dtype.kind == "f" else items.dtype.newbyteorder("=")
            values = pa.array(items.astype(native), from_pandas=True)
        return (
            values if self._width == 1 else pa.FixedSizeListArray.from_arrays(values, self._width)
        )

    def _is_one_grid(self, shape: tuple[int, ...], sizes: Sizes) -> bool:
        is_square = len(shape) == 2 and shape[0] == shape[1] and shape[0] in sizes
        if self._dtype.kind in "SU":
            return is_square
        if shape == (16, 16) and 4 in sizes:  # or sixteen 4×4 puzzles
            return bool((self._items(0, 256) > 4).any())
        return is_square or (
            len(shape) == 1
            and _is_alone(self._stream)
            and shape[0] in (size * size for size in sizes)
        )

    def _items(self, start: int, stop: int) -> NDArray[Any]:
        if self._whole is not None:
            return self._whole[start:stop]
        itemsize = self._dtype.itemsize
        try:
            self._stream.seek(self._origin + start * itemsize)
            data = self._stream.read((stop - start) * itemsize)
            return np.frombuffer(data, self._dtype, stop - start)
        except _DAMAGE:
            raise BadInput("it is a NumPy file that is damaged or cut off.") from None


def _is_alone(stream: IO[bytes]) -> bool:
    """In an archive, 81 numbers are more likely one rating for each of 81 puzzles."""
    return not isinstance(stream, zipfile.ZipExtFile)


def _spaced(digits: NDArray[np.uint8]) -> pa.Array:
    characters = np.full((len(digits), digits.shape[1] * 2 - 1), ord(" "), np.uint8)
    characters[:, ::2] = digits + ord("0")
    return from_characters(characters)
