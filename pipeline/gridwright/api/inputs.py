"""Arrays and frames in place of the files that a job reads.

Each becomes a Parquet file in memory. Its bytes depend on the rows, and not on which library held
them or in what chunks, so the same rows make the same job.
"""

import os
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from itertools import filterfalse
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gridwright.api.arguments import wrong_type
from gridwright.api.puzzles import as_table, is_batch, is_mapping_of_columns, sizes_of
from gridwright.formats.puzzles.columns import spelled
from gridwright.formats.puzzles.notation import Sizes, is_puzzle
from gridwright.formats.puzzles.rows import BATCH_ROWS, strings
from gridwright.jobs.registry import KINDS
from gridwright.jobs.sudoku.columns import COUNTS, LOWER_BOUND, STEPS, TE_DEPTH
from gridwright.jobs.sudoku.inputs.memory import HeldFile, hold
from gridwright.jobs.sudoku.inputs.settings import Inputs
from gridwright.workflows.definition import file_settings
from gridwright_solvers.errors import BadInput


class HeldInputs:
    """What it has put into settings can be read for as long as it lives."""

    def __init__(self) -> None:
        self._files: list[HeldFile] = []

    def named(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A job's or a workflow's settings, with a name in place of each input in memory."""
        named, kind, each = dict(settings), settings.get("kind"), settings.get("each")
        if isinstance(steps := settings.get("steps"), Mapping):
            named["steps"] = {
                name: self.named(step) if isinstance(step, Mapping) else step
                for name, step in steps.items()
            }
        for key in file_settings(kind) if isinstance(kind, str) and kind in KINDS else ():
            sizes = sizes_of(settings.get("box"))
            if key in settings:
                named[key] = self._names(key, settings[key], sizes)
            if isinstance(each, Mapping) and isinstance(each.get(key), list | tuple):
                members = [self._names(key, member, sizes) for member in each[key]]
                named["each"] = each = {**each, key: members}
        return named

    def name(self, table: pa.Table) -> str:
        self._files.append(file := hold(_as_parquet(_with_our_types(table))))
        return file.name

    def _names(self, key: str, given: Any, sizes: Sizes) -> Any:
        items = given if isinstance(given, list | tuple) else [given]
        if given is None or _is_surveyed(given):
            return given
        if _are_names(items, sizes):
            return list(map(os.fspath, items)) if items is given else os.fspath(given)
        if items is given and is_batch(next(filterfalse(_is_name, items), None), sizes):
            return [self._names(key, item, sizes) for item in items]
        if isinstance(given, Set | Iterator):
            raise wrong_type(key, given, "a list of files or of puzzles, which keeps their order")
        if not len(table := as_table(given, sizes, key)):
            raise BadInput(f"There are no puzzles in `{key}`.")
        return self.name(table)


def _are_names(items: Any, sizes: Sizes) -> bool:
    """A text is a puzzle if it reads as one, unless a file has that name."""
    if not all(map(_is_name, items)):
        return False
    puzzles = (item for item in items if isinstance(item, str) and is_puzzle(item, sizes))
    return all(map(os.path.lexists, puzzles))


def _is_name(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def _is_surveyed(given: Any) -> bool:
    """As a manifest's job has its inputs."""
    if isinstance(given, Mapping):
        return "names" in given or not is_mapping_of_columns(given)
    return isinstance(given, Inputs)


def _with_our_types(table: pa.Table) -> pa.Table:
    """Gridwright's ratings as they were before pandas or Polars, so that a job knows them again."""
    for at, field in enumerate(table.schema if LOWER_BOUND.name in table.column_names else ()):
        with suppress(pa.ArrowException, TypeError):  # then the column is somebody else's
            if field.name == STEPS.name and not field.metadata and _has_fields_of_steps(field.type):
                table = table.set_column(at, STEPS.field, table[at].cast(STEPS.type))
            elif field.name == TE_DEPTH.name and field.type != TE_DEPTH.type:
                table = table.set_column(at, field.name, table[at].cast(TE_DEPTH.type))
            elif field.name == COUNTS.name and field.type != COUNTS.type:  # no list casts to a map
                counts = pa.array(table[at].to_pylist(), COUNTS.type)
                table = table.set_column(at, field.name, counts)
    return table


def _has_fields_of_steps(kind: pa.DataType) -> bool:
    """A cast would drop the fields that are not ours, and make up the missing ones."""
    fields = getattr(getattr(kind, "value_type", None), "names", ())
    return set(fields) == set(STEPS.type.value_type.names)


def _storable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column that Parquet cannot hold, such as what `pandas.cut` gives, is taken as text."""
    try:
        pq.write_table(pa.table({"": column[:1].cast(_plain(column.type))}), pa.MockOutputStream())
    except pa.ArrowException:
        return pa.chunked_array([strings(map(spelled, column.to_pylist()))])
    return column


def _as_parquet(table: pa.Table) -> bytes:
    for at, column in enumerate(table.columns):
        if (storable := _storable(column)) is not column:
            table = table.set_column(at, table.column_names[at], storable)
    fields = (field.with_type(_plain(field.type)).with_nullable(True) for field in table.schema)
    schema, sink = pa.schema(fields), pa.BufferOutputStream()
    with pq.ParquetWriter(sink, schema, compression="zstd", use_dictionary=False) as writer:
        for start in range(0, len(table), BATCH_ROWS):
            columns = [pa.concat_arrays(c.chunks) for c in table.slice(start, BATCH_ROWS)]
            writer.write_table(pa.table(columns, table.column_names).cast(schema))
    return bytes(sink.getvalue())


def _plain(kind: pa.DataType) -> pa.DataType:
    """The one type for values that pandas, Polars and Arrow each hold in their own way."""
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    if kind in (pa.large_string(), pa.string_view()):
        return pa.string()
    if pa.types.is_large_list(kind):
        return pa.list_(_plain(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct(field.with_type(_plain(field.type)) for field in kind)
    return kind
