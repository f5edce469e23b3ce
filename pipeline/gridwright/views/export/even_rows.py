"""Rows that torch's default `DataLoader` can stack: no nulls, and lists that are of one length."""

import logging
from collections.abc import Iterator

import pyarrow as pa

from gridwright.jobs.sudoku.columns import STEPS
from gridwright.views.export.selection import Selection
from gridwright.views.export.steps import has_steps, steps_in_words
from gridwright.views.query import sql

log = logging.getLogger("gridwright")

_FILLERS = {pa.string(): "", pa.int64(): -1, pa.float64(): float("nan"), pa.bool_(): False}


def padded_columns(selection: Selection) -> str:
    """SQL for all the columns. `datasets` has no type for a map, so each is a list of pairs."""

    def column(name: str, kind: str) -> str:
        if kind != "map":
            return name
        longest = selection.total(f"max(cardinality({name}))") or 0
        pairs = f"coalesce(map_entries({name}), [])"
        padded = f"list_resize({pairs}, {longest}, {{'key': '', 'value': 0}})"
        return f"if({selection.asked.flat} OR {name} IS NOT NULL, {padded}, NULL) AS {name}"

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


def mention_uneven(selection: Selection) -> None:
    """A missing solution is not counted here, since it may yet be found."""
    names = [name for name in selection.columns if name != "solution"]
    nulls = ", ".join(f"count(*) - count({sql.identifier(name)})" for name in names)
    counts = zip(names, selection.total(f"[{nulls}]"), strict=True)
    if uneven := [n for n, count in counts if count or (n == STEPS.name and has_steps(selection))]:
        log.warning(
            f"Nulls or uneven lists stop torch's default DataLoader, in: {', '.join(uneven)}. "
            "To write plain values instead, add `flat`."
        )
