"""Tables in scratch files, from which any range of rows can be read without the others.

Each slice of a file is an Arrow stream of so many rows, compressed with LZ4. Grids take LZ4 long
and shrink little, so a column of them is left out of the stream, where only its name and size
stay. It follows the stream, with two cells to a byte.
"""

import numpy as np
import pyarrow as pa

from gridwright.dataset.scratch import Scratch
from gridwright.formats.puzzles.rows import characters_of, from_characters, grid_size
from gridwright_solvers.sudoku.shapes import BLANK

_SLICE_ROWS = 1 << 12
_GRID_SIZE = b"grid size"
_LEAST_SYMBOL = ord(BLANK)
"""The digits are among the fifteen codes that follow it."""


def save_rows(scratch: Scratch, name: str, table: pa.Table) -> None:
    sink, bounds = pa.BufferOutputStream(), [0]
    for start in range(0, len(table), _SLICE_ROWS):
        _write_slice(sink, table.slice(start, _SLICE_ROWS).combine_chunks().to_batches()[0])
        bounds.append(sink.tell())
    scratch.save(name, memoryview(sink.getvalue()), bounds)


def load_rows(scratch: Scratch, name: str, span: range) -> pa.Table:
    numbers = range(span.start // _SLICE_ROWS, -(-span.stop // _SLICE_ROWS))
    source = pa.BufferReader(scratch.slices(name, numbers).content)
    table = pa.Table.from_batches([_read_slice(source) for _ in numbers])
    return table.slice(span.start % _SLICE_ROWS, len(span)).combine_chunks()


def _write_slice(sink: pa.NativeFile, rows: pa.RecordBatch) -> None:
    grids = []
    for at, (name, values) in enumerate(zip(rows.column_names, rows.columns, strict=True)):
        if size := grid_size(values):
            stand_in = pa.field(name, pa.null(), metadata={_GRID_SIZE: str(size)})
            rows = rows.set_column(at, stand_in, pa.nulls(len(rows)))
            grids.append(values)
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, rows.schema, options=options) as writer:
        writer.write_batch(rows)
    for texts in grids:
        _write_grids(sink, texts)


def _read_slice(source: pa.NativeFile) -> pa.RecordBatch:
    [rows] = pa.ipc.open_stream(source, options=pa.ipc.IpcReadOptions(use_threads=False))
    for at, field in enumerate(rows.schema):
        if size := (field.metadata or {}).get(_GRID_SIZE):
            rows = rows.set_column(at, field.name, _read_grids(source, len(rows), int(size) ** 2))
    return rows


def _write_grids(sink: pa.NativeFile, texts: pa.Array) -> None:
    """The first half of all the cells goes into the low bits, and the last into the high ones."""
    codes = characters_of(texts).ravel() - _LEAST_SYMBOL
    half = -(-len(codes) // 2)
    sink.write(codes[:half] | codes[-half:] * 16)


def _read_grids(source: pa.NativeFile, rows: int, cells: int) -> pa.Array:
    codes = np.empty(rows * cells, np.uint8)
    half = -(-len(codes) // 2)
    packed = np.frombuffer(source.read_buffer(half), np.uint8)
    codes[:half], codes[-half:] = packed & 15, packed >> 4
    codes += _LEAST_SYMBOL
    return from_characters(codes.reshape(rows, cells))
