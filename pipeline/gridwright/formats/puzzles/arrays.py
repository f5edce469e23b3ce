"""NumPy's .npy and .npz: (n, 81), (n, 9, 9), one grid, or strings. Pickles are never loaded."""

import io
import shutil
import tempfile
from collections.abc import Mapping
from math import prod
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.notation import Sizes, is_one_grid
from gridwright.formats.puzzles.parquet import choose_arrays
from gridwright.formats.puzzles.rows import Reader, Reading, ReadOptions, Share
from gridwright.formats.puzzles.splitting import LONGEST_LINE
from gridwright.formats.puzzles.tables import SAMPLE_ROWS
from gridwright_solvers.errors import BadInput

_BATCH_BYTES = 1 << 22
_OBJECTS = "it holds Python objects or records. Save integers or strings."


def array_reader(streams: Mapping[str, IO[bytes]], options: ReadOptions, is_alone: bool) -> Reader:
    """Arrays of one length, taken as the columns of a table."""
    arrays = {name: _rows(_mapped(file), options.sizes, is_alone) for name, file in streams.items()}
    widths = {name: prod(array.shape[1:]) * array.itemsize for name, array in arrays.items()}
    main = options.column if options.column in arrays else max(widths, key=widths.__getitem__)
    names = [name for name, array in arrays.items() if len(array) == len(arrays[main])]
    if main != options.column and any(widths[name] >= 16 for name in arrays.keys() - names):
        raise BadInput(f"its arrays differ in length: {', '.join(arrays)}. Choose with `column`.")
    sample = [column_of(arrays[name][:SAMPLE_ROWS]) for name in names]
    chosen, step = choose_arrays(names, sample, options), _BATCH_BYTES // max(*widths.values(), 128)

    def table(part: range) -> pa.Table:
        lines, span = np.arange(part.start, part.stop) + 1, slice(part.start, part.stop)
        return chosen.parse(lines, lambda at: column_of(arrays[names[at]][span]), options)

    def read(share: Share) -> Reading:
        mine = share.span(len(arrays[main]))
        return Reading(table(mine[at : at + step]) for at in range(0, len(mine), step))

    types = {key: sample[at].type for key, at in chosen.others.items()}
    splits, column = all(map(_path, streams.values())), None if is_alone else chosen.name
    return Reader("npy", read, types, column, splits)


def _mapped(stream: IO[bytes]) -> NDArray[Any]:
    """The array, mapped into memory. What does not lie on this machine's disk is copied there."""
    with tempfile.NamedTemporaryFile() as copy:
        if not _path(stream):
            shutil.copyfileobj(stream, copy)
            copy.flush()
        try:
            array: NDArray[Any] = np.load(_path(stream) or copy.name, mmap_mode="r")
        except Exception as error:  # a damaged header raises whatever Python's parser does
            damage = f"it is a NumPy file that is damaged or cut off: {error}"
            raise BadInput(_OBJECTS if "Python objects" in str(error) else damage) from None
    if array.dtype.kind not in "iufbSU":
        raise BadInput(_OBJECTS)
    return array


def _path(stream: IO[bytes]) -> str | None:
    file = getattr(stream, "raw", None)
    return file.name if isinstance(file, io.FileIO) and isinstance(file.name, str) else None


def _rows(array: NDArray[Any], sizes: Sizes, is_alone: bool) -> NDArray[Any]:
    """A row for each puzzle. In an archive, 81 numbers are more likely 81 puzzles' ratings."""
    is_flat = is_alone and array.dtype.kind not in "SU" and array.shape in [(n * n,) for n in sizes]
    if not array.ndim or is_flat or is_one_grid(array, sizes):
        array = array[None]
    if not 0 < prod(array.shape[1:]) * array.itemsize <= LONGEST_LINE:
        raise BadInput(f"an array of shape {array.shape} holds no puzzles. Save it as (n, 81).")
    return array


def column_of(array: NDArray[Any]) -> pa.Array:
    """A value for each row: its one item, or a list of its items."""
    items, width = np.asarray(array).ravel(), prod(array.shape[1:])
    if items.dtype.kind in "SU":
        wide = "utf-32-be" if items.dtype.str[0] == ">" else "utf-32-le"
        encoding = "latin-1" if items.dtype.kind == "S" else wide
        texts = items.view(f"V{items.itemsize}").tolist()
        values = rows.strings(text.decode(encoding, "replace").rstrip("\0") for text in texts)
    elif width > 1 and len(items) and np.isin(items, range(10)).all():
        characters = np.full((len(array), width * 2 - 1), ord(" "), np.uint8)
        characters[:, ::2] = items.reshape(-1, width) + ord("0")
        return rows.from_characters(characters)
    else:
        native = np.float64 if items.dtype.kind == "f" else items.dtype.newbyteorder("=")
        values = pa.array(items.astype(native), from_pandas=True)
    return values if width == 1 else pa.FixedSizeListArray.from_arrays(values, width)
