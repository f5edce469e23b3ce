"""Rows that torch's default `DataLoader` can stack: no nulls, and lists that are of one length."""

from collections.abc import Collection, Iterator

import pyarrow as pa

from gridwright.jobs.sudoku.columns import COUNTS, STEPS
from gridwright.views.export.selection import Selection
from gridwright.views.export.steps import has_steps, steps_in_words
from gridwright.views.query import sql

_FILLERS = {pa.string(): "", pa.int64(): -1, pa.float64(): float("nan"), pa.bool_(): False}


def listed_columns(selection: Selection) -> str:
    """SQL for all the columns. `datasets` has no type for a map, so each is a list of pairs.

    The counts of techniques are padded to one length, with pairs that add nothing to any sum.
    """

    def column(name: str, kind: str) -> str:
        if kind != "map":
            return name
        pairs = f"map_entries({name})"
        if name != sql.identifier(COUNTS.name):
            return f"{pairs} AS {name}"
        if selection.asked.flat:
            pairs = f"coalesce({pairs}, [])"
        longest = selection.total(f"max(cardinality({name}))") or 0
        return f"list_resize({pairs}, {longest}, {{'key': '', 'value': 0}}) AS {name}"

    return ", ".join(column(sql.identifier(name), kind) for name, kind in selection.types.items())


def flattened(selection: Selection, rows: pa.RecordBatchReader) -> pa.RecordBatchReader:
    """With the steps as text, and a plain value in place of each null."""
    schema = rows.schema
    if is_explained := has_steps(selection):
        schema = schema.set(schema.get_field_index(STEPS.name), pa.field(STEPS.name, pa.string()))

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in rows:
            columns = dict(zip(schema.names, map(_filled, batch.columns), strict=True))
            if is_explained:
                columns[STEPS.name] = steps_in_words(batch)
            yield pa.record_batch(columns, schema=schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _filled(values: pa.Array) -> pa.Array:
    return values.fill_null(_FILLERS[values.type]) if values.type in _FILLERS else values


def even_columns(selection: Selection, nulls: Collection[str]) -> list[str]:
    """The columns that can be stacked, given those that have nulls."""
    uneven = {name for name, kind in selection.types.items() if kind == "map"}
    uneven -= {COUNTS.name}
    if not selection.asked.flat:
        uneven |= {*nulls, STEPS.name} if has_steps(selection) else {*nulls}
    return [name for name in selection.columns if name not in uneven]
