"""One declaration for each column. It gives the schema, the encoding and the documentation."""

from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa

from gridwright.dataset.manifest import ColumnRecord

DATA = "data"
"""The name of a dataset's main table. Any other is a side table."""


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    meaning: str
    nullable: bool = False
    repetitive: bool = False
    """Few distinct values, such as a status: stored through a dictionary."""
    travels: bool = False
    """Whether every job and export passes it on unasked."""
    under_symmetry: Literal["same", "grid", "cells", "steps", "stale"] = "same"
    """What becomes of it when its puzzle is disguised. It stays the same; or it is moved along, as
    a grid, as names of cells or as steps; or it is stale, and tells only of the original."""

    @property
    def field(self) -> pa.Field:
        return pa.field(self.name, self.type, self.nullable, {"description": self.meaning})

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.type) or pa.types.is_large_string(self.type))

    @property
    def leaf(self) -> str:
        """Parquet's name for where the values lie."""
        return f"{self.name}.list.element" if pa.types.is_list(self.type) else self.name

    @property
    def encoding(self) -> str | None:
        """Deltas shrink a tour's row to a hundredth of a byte, and are quicker than the default."""
        if self.repetitive:
            return None
        if pa.types.is_integer(self.type) or self.type == pa.list_(pa.int32()):
            return "DELTA_BINARY_PACKED"
        return "DELTA_LENGTH_BYTE_ARRAY" if self.is_text else None


@dataclass(frozen=True)
class Table:
    """A folder of Parquet parts that share their columns."""

    name: str
    columns: tuple[Column, ...]

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([column.field for column in self.columns])

    @property
    def records(self) -> tuple[ColumnRecord, ...]:
        """The columns as a manifest lists them."""
        return tuple(
            ColumnRecord(name=c.name, type=str(c.type), meaning=c.meaning) for c in self.columns
        )

    @property
    def parquet_options(self) -> dict[str, Any]:
        return {
            "column_encoding": {c.leaf: c.encoding for c in self.columns if c.encoding},
            "use_dictionary": [c.name for c in self.columns if c.repetitive],
            # The least and greatest puzzle of a part would help no query.
            "write_statistics": [c.name for c in self.columns if c.repetitive or not c.is_text],
            "compression": "zstd",
            "compression_level": 1,
            "max_rows_per_page": 1 << 20,
            "write_batch_size": 1 << 14,
            "write_page_checksum": True,
        }
