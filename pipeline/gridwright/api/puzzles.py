"""Puzzles that lie in Python's memory. They are read as a file's would be.

A column is a NumPy array, a list, a pandas or Polars series or an Arrow array, in which each row is
a text or the digits of a grid. A frame is a pandas or Polars dataframe, an Arrow table, a mapping
of columns or a list of records. A single puzzle counts as a column of one row.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import isqrt, prod
from numbers import Number
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.api.arguments import wrong_type
from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.arrays import column_of
from gridwright.formats.puzzles.columns import grid_texts, spelled
from gridwright.formats.puzzles.notation import (
    USUAL_SIZES,
    Sizes,
    is_cell,
    is_full,
    is_one_grid,
    is_puzzle,
    parse_puzzle,
)
from gridwright.formats.puzzles.parquet import choose_arrays
from gridwright.jobs.sudoku.columns import COUNTS
from gridwright.jobs.sudoku.settings import BoxSettings
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import (
    BLANK,
    CLASSIC,
    Grids,
    Shape,
    from_text,
    parse_shape,
    shape_of_cells,
)

PUZZLE = "puzzle"

_LONGEST_CELL = np.int64(10**6)  # a plain int would be cast to float16, and overflow
"""A larger number is a whole puzzle that was read as a number."""
_READABLE = (Number, Sequence, Mapping, np.ndarray, type(None))
_WANTED = "text or integers: an array, a list, a column or a frame"


def shape_of_box(box: Any) -> Shape | None:
    box = None if box is None else BoxSettings.parse({"box": box}).box  # which is slow
    return parse_shape(box) if box else None


def sizes_of(box: Any) -> Sizes:
    """The sizes that puzzles may have under the setting `box`."""
    return (shape.size,) if (shape := shape_of_box(box)) else USUAL_SIZES


def shaped_like(grids: Grids, given: Any) -> Grids:
    """Grids made from an array of digits get its shape, or its rows' if there are more."""
    if not isinstance(given, np.ndarray) or given.dtype.kind not in "iuf":
        return grids
    if grids.size == given.size:
        return grids.reshape(given.shape)
    are_squares = given.ndim > 1 and given.shape[-1] ** 2 == grids.shape[1]
    return grids.reshape(-1, *given.shape[-2:]) if are_squares else grids


def as_puzzles(given: Any, shape: Shape | None = None, name: str = "puzzles") -> Grids:
    """Puzzles of one size as uint8 (n, cells). Raises BadInput that names the first bad row."""
    sizes = (shape.size,) if shape else USUAL_SIZES
    if isinstance(given, str) and is_puzzle(given, sizes):  # Arrow is slow to start on anything
        return from_text(parse_puzzle(given, sizes).text)[None]
    found = _unpacked(name, given, sizes)
    if isinstance(found, np.ndarray) and found.size and found.dtype.kind in "fb":
        found = _as_integers(name, found)
    if isinstance(found, np.ndarray) and found.dtype.kind in "iu" and found.ndim > 1:
        return _from_digits(found, shape)
    table = _as_table(found)
    if not len(table):
        return np.empty((0, (shape or CLASSIC).cells), np.uint8)
    options, lines = rows.ReadOptions(sizes=sizes), np.arange(len(table))
    arrays = [column.combine_chunks() for column in table.columns]
    try:
        chosen = choose_arrays(table.column_names, arrays, options)
    except BadInput as reason:
        if _has_only_digits(table) and isqrt(table.num_columns) ** 2 == table.num_columns:
            return _from_digits(_digits(table), shape)
        advice = str(reason).replace("Choose one with `column`", "Give only one of them")
        raise BadInput(f"`{name}`: {advice}") from None
    parsed = chosen._replace(solution=()).parse(lines, arrays.__getitem__, options)
    size = (each := parsed["size"].to_numpy())[0]
    if not each[row := each.argmin()]:
        raise BadInput(f"Puzzle {row} cannot be read: {parsed['error'][row]}")
    if row := (each != size).argmax():
        raise BadInput(
            f"The puzzles of one batch must all have the same size, but puzzle 0 is {size}×{size} "
            f"and puzzle {row} is {each[row]}×{each[row]}."
        )
    return rows.to_grids(parsed["puzzle"], int(size))


def as_table(given: Any, sizes: Sizes = USUAL_SIZES, name: str = "puzzles") -> pa.Table:
    """A frame's columns, or else the one column `puzzle`. No row is judged, so each stays a row."""
    return _as_table(_unpacked(name, given, sizes))


def as_texts(given: Any, sizes: Sizes = USUAL_SIZES, name: str = "puzzles") -> pa.Array:
    """A column as one text for each row, whatever that says. Digits get spaces between them."""
    table = as_table(given, sizes, name)
    if table.num_columns != 1 and table.num_columns not in [size * size for size in sizes]:
        raise BadInput(f"`{name}` has {table.num_columns} columns. Give only one of them.")
    return grid_texts([column.combine_chunks() for column in table.columns])


def is_batch(given: Any, sizes: Sizes) -> bool:
    """Whether an item of a list is a frame or an array of puzzles, and so not one row."""
    if hasattr(given, "columns"):
        return True
    array = np.asarray(given) if hasattr(given, "__array__") else np.empty(0)
    return array.size > 1 and not is_one_grid(array, sizes) and not is_cell(str(array[0]))


def is_mapping_of_columns(given: Any) -> bool:
    if not isinstance(given, Mapping) or not all(map(_is_column, given.values())):
        return False
    return len({len(column) for column in given.values()}) == 1


def _is_column(given: Any) -> bool:
    return isinstance(given, list | pa.Array | pa.ChunkedArray) or any(getattr(given, "shape", ()))


def _unpacked(name: str, given: Any, sizes: Sizes) -> pa.Table | NDArray[Any]:
    """A table, or an array whose first axis runs over the puzzles."""
    if hasattr(given, "compute"):  # Dask's, which NumPy would compute too
        given = given.compute()
    if hasattr(given, "iloc") and given.ndim == 2:
        is_grid = given.shape[0] == given.shape[1] and _is_one_puzzle(given.to_numpy(), sizes)
        found = _from_pandas(given.reset_index(drop=True) if is_grid else given)
    elif is_mapping_of_columns(given):
        found = pa.table({str(key): _any_column(column) for key, column in given.items()})
    elif isinstance(given, pa.Array):
        found = _from_arrow(pa.chunked_array([given]))
    elif hasattr(given, "__arrow_c_stream__") and not hasattr(given, "iloc"):
        found = _from_arrow(pa.chunked_array(given))
    else:
        array = _as_array(name, given)
        if _has_unlike_columns(array, sizes):
            return pa.table({f"column_{at}": _column(each) for at, each in enumerate(array.T, 1)})
        if array.ndim > 1 or not any(isinstance(row, Mapping) for row in array[:1]):
            return _by_puzzle(array, sizes)
        found = _from_records(name, array)
    if _has_only_digits(found) and found.num_columns in (1, len(found)):
        cells = _digits(found).squeeze()
    elif found.num_columns == len(found) and len(found) in sizes:
        cells = np.column_stack([np.fromiter(each.to_pylist(), object) for each in found.columns])
    else:
        return found
    return cells[None] if _is_one_puzzle(cells, sizes) else found


def _has_unlike_columns(array: NDArray[Any], sizes: Sizes) -> bool:
    """Whether the rows are records, such as (id, puzzle) or (puzzle, solution)."""
    if array.ndim != 2 or array.dtype.kind not in "OUT" or not array.size:
        return False
    return len({(is_puzzle(text, sizes), is_full(text, sizes)) for text in map(str, array[0])}) > 1


def _has_only_digits(table: pa.Table) -> bool:
    return table.num_columns > 0 and all(map(pa.types.is_integer, table.schema.types))


def _digits(table: pa.Table) -> NDArray[Any]:
    return np.column_stack([column.fill_null(0) for column in table.columns])


def _as_array(name: str, given: Any) -> NDArray[Any]:
    if isinstance(given, str):
        return np.array([given], object)
    if isinstance(given, bytes) or not (isinstance(given, Sequence) or hasattr(given, "__array__")):
        raise wrong_type(name, given, _WANTED)
    given = list(map(_unmasked, given)) if isinstance(given, list | tuple) else _unmasked(given)
    if hasattr(given, "iloc") and given.hasnans:
        given = given.to_numpy(object, na_value=None)
    # NumPy would make every text as wide as the longest, and turn what is missing into "nan".
    has_texts = isinstance(given, Sequence) and any(isinstance(row, str) for row in given)
    try:
        array = np.atleast_1d(np.asarray(given, object if has_texts else None))
    except ValueError:  # rows of several lengths
        array = np.fromiter(given, object)
    if array.dtype == object and all(type(item) is int and 0 <= item < 256 for item in array.flat):
        return array.astype(np.uint8)
    is_readable = any(isinstance(item, _READABLE) for item in array.flat) or not array.size
    if array.dtype.kind not in "iufbSU" and not (array.dtype.kind in "OT" and is_readable):
        raise wrong_type(name, given, _WANTED)
    return array


def _unmasked(given: Any) -> Any:
    if isinstance(given, np.ma.MaskedArray):
        return given.filled(0 if given.dtype.kind in "iuf" else "")
    return np.asarray(given) if isinstance(given, memoryview) else given


def _by_puzzle(array: NDArray[Any], sizes: Sizes) -> NDArray[Any]:
    if _is_one_puzzle(array, sizes):
        return array[None]
    is_text = array.size > 0 and isinstance(first := array.flat[0], str)
    return array.ravel() if is_text and is_puzzle(str(first), sizes) else array


def _is_one_puzzle(array: NDArray[Any], sizes: Sizes) -> bool:
    if array.dtype.kind in "iuf":
        is_line = array.ndim == 1 and array.size > 0 and not (array > _LONGEST_CELL).any()
        return is_line or is_one_grid(array, sizes)
    are_cells = all(item is None or is_cell(str(item)) for item in array.flat)
    return is_one_grid(array, sizes) and are_cells


def _as_integers(name: str, array: NDArray[Any]) -> NDArray[np.int64]:
    """Floats that are all whole, as `np.loadtxt` and `np.zeros` give them."""
    is_wrong = (array != np.round(array)) | (abs(array) > _LONGEST_CELL) | (array.dtype == bool)
    if array.ndim == 1 or is_wrong.any():
        value = array.flat[is_wrong.argmax()]
        raise BadInput(f"`{name}` are text or whole numbers, with 0 for a blank, not {value}.")
    return array.astype(np.int64)


def _from_digits(array: NDArray[Any], shape: Shape | None) -> Grids:
    if array.ndim > 3 or array.shape[1] != array.shape[-1]:
        raise BadInput(f"Puzzles have shape (n, cells) or (n, size, size), not {array.shape}.")
    digits = array.reshape(len(array), cells := prod(array.shape[1:]))
    if (shape or shape_of_cells(cells)).cells != cells:
        raise BadInput(f"Puzzles of {cells} cells do not fit `box`, which asks for {shape}.")
    size = isqrt(cells)
    if digits.size and not 0 <= digits.min() <= digits.max() <= size:
        row, cell = np.argwhere((digits < 0) | (digits > size))[0]
        raise BadInput(
            f"Puzzle {row} holds {digits[row, cell]}, and a {size}×{size} puzzle holds "
            f"0 to {size} only."
        )
    return np.require(digits, np.uint8, ["C", "W"])


def _as_table(found: pa.Table | NDArray[Any]) -> pa.Table:
    return found if isinstance(found, pa.Table) else pa.table({PUZZLE: _column(found)})


def _from_arrow(values: pa.ChunkedArray) -> pa.Table:
    is_frame = pa.types.is_struct(values.type)
    fields = list(values.type) if is_frame else [pa.field(PUZZLE, values.type)]
    table = pa.table(values.flatten(), schema=pa.schema(fields))
    for at, field in enumerate(fields):  # Arrow cannot decode Polars' categories as they are
        if pa.types.is_dictionary(field.type) and field.type.value_type == pa.string_view():
            plain = table[at].cast(pa.dictionary(pa.int32(), pa.string()))
            table = table.set_column(at, field.name, plain)
    return table


def _from_pandas(frame: Any) -> pa.Table:
    """An index that has a name is a column too."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    named = [*frame.items(), *((name, frame.index.get_level_values(name)) for name in levels)]
    return pa.table([_values(values) for _, values in named], [str(name) for name, _ in named])


def _from_records(name: str, records: NDArray[Any]) -> pa.Table:
    for row, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise BadInput(f"Row 0 of `{name}` is a mapping, and row {row} is not.")
    keys = dict.fromkeys(key for record in records for key in record)
    return pa.table({str(key): _values([record.get(key) for record in records]) for key in keys})


def _any_column(given: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(given, pa.Array | pa.ChunkedArray):
        return given
    return _column(_unmasked(given)) if isinstance(given, np.ndarray) else _values(given)


def _column(array: NDArray[Any]) -> pa.Array:
    if not array.size:
        return pa.nulls(len(array), pa.string())
    if array.dtype.kind in "iufbS":
        return column_of(array)
    if array.ndim == 1:
        return _values(array.tolist())
    cells = array.reshape(len(array), -1).tolist()
    return rows.strings(" ".join(_text(cell) or BLANK for cell in row) for row in cells)


def _values(values: Any) -> pa.Array:
    """As Arrow holds them, or as text where they have no type in common."""
    for kind in None, COUNTS.type:  # Arrow does not guess a map
        with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
            return pa.array(values, kind, from_pandas=True)
    return rows.strings(map(_text, values))


def _text(value: Any) -> str | None:
    if isinstance(value, float) and np.isnan(value):
        return None
    return spelled(value.tolist() if isinstance(value, np.ndarray) else value)
