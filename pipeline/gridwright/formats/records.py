"""Any rows as CSV, JSON, JSON Lines or Parquet, a batch at a time. Each writer counts its rows."""

from collections.abc import Callable
from decimal import Decimal
from math import isfinite
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

Writer = Callable[[pa.RecordBatchReader, IO[bytes]], int]

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"  # noqa: RUF001 - spreadsheets accept the wide forms


def write_csv(rows: pa.RecordBatchReader, file: IO[bytes]) -> int:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    file.write(",".join(_csv_cells(pa.array(rows.schema.names)).to_pylist()).encode() + b"\n")
    count = 0
    for batch in rows:
        lines = pc.binary_join_element_wise(*map(_csv_cells, batch.columns), ",")
        count += write_lines(pc.if_else(pc.equal(lines, ""), '""', lines), file)
    return count


def write_json_lines(rows: pa.RecordBatchReader, file: IO[bytes]) -> int:
    """From one column, which holds each row as a JSON object."""
    return sum(write_lines(batch.column(0), file) for batch in rows)


def write_json(rows: pa.RecordBatchReader, file: IO[bytes]) -> int:
    """Such objects as one array."""
    count = 0
    for batch in filter(len, rows):
        file.write(b",\n" if count else b"[\n")
        file.write(",\n".join(batch.column(0).to_pylist()).encode())
        count += len(batch)
    file.write(b"\n]\n" if count else b"[]\n")
    return count


def write_parquet(rows: pa.RecordBatchReader, file: IO[bytes]) -> int:
    """Parquet in the encodings and the pages that every reader knows.

    fastparquet reads deltas as wrong numbers, and fails on nulls in pages of version 2.
    """
    count = 0
    with pq.ParquetWriter(file, rows.schema, compression="zstd", data_page_version="1.0") as writer:
        for batch in rows:
            writer.write_batch(batch)
            count += len(batch)
    return count


WRITERS: dict[str, Writer] = {
    "csv": write_csv,
    "json": write_json,
    "jsonl": write_json_lines,
    "parquet": write_parquet,
}


def write_lines(texts: pa.Array, file: IO[bytes]) -> int:
    """Strings lie end to end in their buffer, so that with line ends added it is the file."""
    if len(texts):
        _, offsets, data = pc.binary_join_element_wise(texts, "", "\n").buffers()
        file.write(data[: np.frombuffer(offsets, np.int32)[len(texts)]])
    return len(texts)


def values(column: pa.Array) -> list[Any]:
    """A column as values that JSON can hold."""
    items: list[Any] = column.to_pylist(maps_as_pydicts="lossy")
    is_plain = pa.types.is_integer(column.type) or pa.types.is_string(column.type)
    return items if is_plain else list(map(_plain, items))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, float):
        return value if isfinite(value) else None
    return value if isinstance(value, int | None) else str(value)


def _csv_cells(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.string()).fill_null("")
    if not (pa.types.is_string(kind) or pa.types.is_boolean(kind)):
        column = pa.array([None if item is None else str(item) for item in values(column)])
    texts = column.cast(pa.string()).fill_null("")
    texts = pc.replace_substring_regex(texts, _FORMULA, r"'\1")
    # Semicolons and tabs too, since some spreadsheets split at them.
    is_awkward = pc.match_substring_regex(texts, '[",;\t\r\n]')
    if not is_awkward.true_count:
        return texts
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(is_awkward, quoted, texts)
