"""One Parquet part: its name, its rows, and the label and seal in its footer.

The label says which job wrote the part and what it found, so the part is its own resume record.
The seal is the SHA-256 of the whole file, taken while the seal's own digits are zeros. Page
checksums alone would miss a flipped bit in the footer, and a file rewritten by another tool.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gridwright.dataset.columns import Table

Rows: TypeAlias = pa.Table | pa.RecordBatch | Mapping[str, Any]
"""Arrow rows, or a mapping from each column's name to an Arrow array, a NumPy array or a list."""

MOST_PARTS = 10**8
"""Part names have eight digits, so that they sort in order."""

_NAME = re.compile(r"part-([0-9]{8})\.parquet")
_LABEL_KEY, _SEAL_KEY = b"gridwright.part", b"gridwright.seal"
_BLANK_SEAL = b"sha256:" + b"0" * 64


def part_name(table: str, number: int) -> str:
    return f"{table}/part-{number:08d}.parquet"


def part_number(name: str) -> int | None:
    """The number in a part's file name; None for any other name."""
    match = _NAME.fullmatch(name)
    return int(match[1]) if match else None


class Label(NamedTuple):
    fingerprint: str
    name: str
    summary: dict[str, Any]


class PartWriter:
    """Builds a part in memory, where it is small, a row group for each call of `write`."""

    def __init__(self, table: Table) -> None:
        self.rows = 0
        self._schema = table.schema
        self._sink = pa.BufferOutputStream()
        self._writer = pq.ParquetWriter(self._sink, self._schema, **table.parquet_options)

    def write(self, rows: Rows) -> None:
        if (table := as_table(rows, self._schema)).num_rows:
            self._writer.write_table(table)
            self.rows += table.num_rows

    def finish(self, label: Label) -> bytearray:
        """The bytes of the file, labelled and sealed."""
        self._writer.add_key_value_metadata(
            {_LABEL_KEY: json.dumps(label._asdict()), _SEAL_KEY: _BLANK_SEAL}
        )
        self._writer.close()
        content = bytearray(self._sink.getvalue())
        at = content.rindex(_BLANK_SEAL)
        content[at : at + len(_BLANK_SEAL)] = _seal_of(content)
        return content


def as_table(rows: Rows, schema: pa.Schema) -> pa.Table:
    return pa.table([_as_array(rows[field.name], field.type) for field in schema], schema=schema)


def _as_array(values: Any, kind: pa.DataType) -> Any:
    return pa.array(values, kind) if isinstance(values, np.ndarray | list | tuple) else values


def read_label(footer: pq.FileMetaData) -> Label | None:
    try:
        return Label(**json.loads(footer.metadata[_LABEL_KEY]))
    except (KeyError, TypeError, ValueError):
        return None


def is_sealed(content: bytes, footer: pq.FileMetaData) -> bool:
    """Whether a part is, bit for bit, as its writer left it."""
    seal = (footer.metadata or {}).get(_SEAL_KEY, _BLANK_SEAL)
    before, _, after = content.rpartition(seal)
    return bool(seal == _seal_of(before + _BLANK_SEAL + after))


def _seal_of(content: bytes | bytearray) -> bytes:
    return b"sha256:" + hashlib.sha256(content).hexdigest().encode()
