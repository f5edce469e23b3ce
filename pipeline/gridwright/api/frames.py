"""Dask dataframes: of a dataset's stored parts, or of rows that are computed when asked for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa

from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import as_table, part_name
from gridwright.jobs.base import Job, LazyRows
from gridwright.views.reader import DatasetReader
from gridwright_solvers.errors import BadInput

PARTITION_BYTES = 1 << 26
MOST_PARTITIONS = 1_000_000
_SAMPLED_PARTS, _SAMPLED_ROWS = 4, 1024
_HEAD_ROWS, _HEAD_SHARE = 10, 100


def lazy_frame(job: Job) -> Any:
    """The first partition is a small one, since `head` computes all of it."""
    if (rows := job.lazy_rows()) is None:
        raise BadInput(
            f"Only a tour or a corpus can be computed lazily, and this is {job.kind}. Run the job, "
            "and read its folder with `open_dataset`."
        )
    numbers, schema = rows.numbers, job.table.schema
    if len(numbers) > (most := MOST_PARTITIONS * rows.at_once):
        raise BadInput(
            f"{len(numbers):,} rows need over {MOST_PARTITIONS:,} partitions, which is too many "
            f"for Dask. Ask for at most {most:,}, with a tour's `steps` or a corpus's `count`."
        )
    head = max(_HEAD_ROWS, rows.at_once // _HEAD_SHARE)
    starts = [numbers.start, *numbers[head :: rows.at_once]]
    return dd.from_map(
        _compute_rows,
        *zip(*pairwise([*starts, numbers.stop]), strict=True),
        args=(_Computed(rows, schema),),
        meta=as_frame(schema.empty_table()),
        divisions=(*starts, numbers[-1]),
        label=job.kind,
    )


def stored_frame(reader: DatasetReader, table: str) -> Any:
    empty = as_frame(reader.schema(table).empty_table())
    if not (parts := reader.parts[table]):
        return dd.from_pandas(empty)
    sampled = {*parts[:: math.ceil(len(parts) / _SAMPLED_PARTS)], parts[-1]}
    counts = {number: _count_partitions(reader, table, number) for number in sampled}
    most = max(counts.values())
    pieces = [_Piece(n, i, counts.get(n, most)) for n in parts for i in range(counts.get(n, most))]
    # Not `read_parquet`, which takes brackets for a pattern and `n=8` for a column.
    source = (reader.dataset, table)
    return dd.from_map(_read_piece, pieces, args=source, meta=empty, label="read-part")


def as_frame(rows: pa.Table) -> Any:
    """Rows for pandas, in types that do not depend on whether these rows have a null among them.

    Nested columns stay in Arrow's types, because Dask would turn Python objects into strings.
    """
    holds_null = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    nested = {kind: pd.ArrowDtype(kind) for kind in rows.schema.types if pa.types.is_nested(kind)}
    frame = rows.to_pandas(types_mapper=(holds_null | nested).get)
    plain = (field for field in rows.schema if field.type in holds_null and not field.nullable)
    return frame.astype({field.name: field.type.to_pandas_dtype() for field in plain})


@dataclass(frozen=True)
class _Computed:
    rows: LazyRows
    schema: pa.Schema


def _compute_rows(
    start: int, stop: int, source: _Computed, columns: Sequence[str] | None = None
) -> Any:
    """Dask passes `columns` when it needs only some."""
    names = source.schema.names if columns is None else columns
    schema = pa.schema(map(source.schema.field, names))
    frame = as_frame(as_table(source.rows.compute(range(start, stop), names), schema))
    return (
        frame.set_axis(pd.RangeIndex(start, stop))
        if names
        else pd.DataFrame(index=range(start, stop))
    )


@dataclass(frozen=True)
class _Piece:
    """One of `count` equal shares of a part's row groups."""

    part: int
    index: int
    count: int


def _count_partitions(reader: DatasetReader, table: str, number: int) -> int:
    """In memory, a part may take thousands of times the size that its footer tells."""
    footer = reader.footer(part_name(table, number))
    if footer.num_row_groups <= 1:
        return 1
    with reader.dataset.open_part(number, table) as part:
        sample = next(part.iter_batches(_SAMPLED_ROWS))
    size = sample.nbytes / len(sample) * footer.num_rows
    return int(min(footer.num_row_groups, math.ceil(size / PARTITION_BYTES)))


def _read_piece(
    piece: _Piece, dataset: Dataset, table: str, columns: list[str] | None = None
) -> Any:
    with dataset.open_part(piece.part, table) as part:
        shares = np.array_split(np.arange(part.num_row_groups), piece.count)
        return as_frame(part.read_row_groups(shares[piece.index].tolist(), columns))
