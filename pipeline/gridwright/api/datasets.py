"""Reading a job's folder from Python."""

import os
import warnings
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import FSSpecHandler, LocalFileSystem, PyFileSystem

from gridwright.api.arguments import as_location, as_text
from gridwright.api.notebook import display_tours
from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.storage import is_url
from gridwright.views.query import sql
from gridwright.views.query.mount import Mount
from gridwright.views.reader import DatasetReader
from gridwright.views.stored_tours import tour_of
from gridwright_solvers.knight.tour import Tour

display_tours()


def open_dataset(folder: str | os.PathLike[str]) -> "OpenDataset":
    """The dataset at a path or URL. It warns if the job is unfinished, and reads what is there."""
    reader = DatasetReader(as_location("folder", folder))
    if reader.caveat:
        warnings.warn(reader.caveat, stacklevel=2)
    return OpenDataset(reader)


class OpenDataset:
    """The parts that a folder held when it was opened. No row is read until it is asked for."""

    def __init__(self, reader: DatasetReader) -> None:
        self._reader = reader

    def __repr__(self) -> str:
        state = "" if self.complete else "incomplete "
        return f"<{state}{self._reader.kind} dataset at {self._reader.store.root}>"

    @property
    def manifest(self) -> dict[str, Any]:
        return self._reader.manifest.model_dump(mode="json")

    @property
    def complete(self) -> bool:
        return self._reader.caveat is None

    @cached_property
    def tour(self) -> Tour | None:
        """The whole tour of a `knight tour` job, in any layout; None for other datasets."""
        return tour_of(self._reader)

    def arrow(self, table: str = DATA) -> ds.Dataset:
        """A pyarrow dataset that checks each page's checksum as it reads."""
        store, paths = self._reader.store, self._reader.files(table)
        if is_url(store.root):
            files = PyFileSystem(FSSpecHandler(Mount(store.root)))
        else:
            files, paths = LocalFileSystem(), list(map(store.location, paths))
        checked = ds.ParquetFragmentScanOptions(page_checksum_verification=True)
        return ds.FileSystemDataset.from_paths(
            paths,
            schema=self._reader.schema(table),
            format=ds.ParquetFileFormat(default_fragment_scan_options=checked),
            filesystem=files,
        )

    def dask(self, table: str = DATA) -> Any:
        """A Dask dataframe with a partition for each part."""
        import dask.dataframe as dd

        empty = _as_frame(self._reader.schema(table).empty_table())
        if not (parts := self._reader.parts[table]):
            return dd.from_pandas(empty)
        # Not `read_parquet`, which takes brackets for a pattern and `n=8` for a column.
        source = (self._reader.dataset, table)
        return dd.from_map(_read_part, parts, args=source, meta=empty, label="read-part")

    def query(self, query: str) -> pa.Table:
        """The answer to SQL over the views that `gridwright query` has."""
        query = as_text("query", query, "SQL, such as: SELECT count(*) FROM data")
        with sql.connect(self._reader) as connection:
            return sql.stream(connection, query).read_all()


def _read_part(number: int, dataset: Dataset, table: str, columns: list[str] | None = None) -> Any:
    """Dask passes `columns` when it needs only some."""
    with dataset.open_part(number, table) as part:
        return _as_frame(part.read(columns))


def _as_frame(rows: pa.Table) -> Any:
    """Rows for pandas, in types that do not depend on whether this part has a null in it.

    Nested columns stay in Arrow's types, because Dask would turn Python objects into strings.
    """
    import pandas as pd

    holds_null = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    nested = {kind: pd.ArrowDtype(kind) for kind in rows.schema.types if pa.types.is_nested(kind)}
    frame = rows.to_pandas(types_mapper=(holds_null | nested).get)
    plain = (field for field in rows.schema if field.type in holds_null and not field.nullable)
    return frame.astype({field.name: field.type.to_pandas_dtype() for field in plain})
