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
        """A Dask dataframe. A part is one partition, or several if it is large in memory."""
        from gridwright.api.frames import stored_frame

        return stored_frame(self._reader, table)

    def query(self, query: str) -> pa.Table:
        """The answer to SQL over the views that `gridwright query` has."""
        query = as_text("query", query, "SQL, such as: SELECT count(*) FROM data")
        with sql.connect(self._reader) as connection:
            return sql.stream(connection, query).read_all()
