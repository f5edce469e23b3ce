"""Reading a job's folder from Python."""

import os
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import FSSpecHandler, LocalFileSystem, PyFileSystem

from gridwright.api.arguments import as_location, as_switch, as_text, require_keywords
from gridwright.api.notebook import display_tours
from gridwright.dataset.columns import DATA
from gridwright.settings import keywords_of
from gridwright.storage import is_url
from gridwright.views.draw.settings import DrawSettings, PictureSettings
from gridwright.views.export.settings import ExportSettings
from gridwright.views.query import sql
from gridwright.views.query.mount import Mount
from gridwright.views.reader import DatasetReader
from gridwright.views.stored_tours import tour_of
from gridwright_solvers.knight.tour import Tour

if TYPE_CHECKING:
    from gridwright.views.export.export import Exported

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

    def __fspath__(self) -> str:
        """Its path or URL, so that it may stand wherever a folder is named."""
        return self._reader.store.root

    @property
    def manifest(self) -> dict[str, Any]:
        """The manifest, which has the `job` and its `totals`."""
        return self._reader.manifest.model_dump(mode="json")

    @property
    def complete(self) -> bool:
        """False if the job is unfinished or a part is missing."""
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

    @keywords_of(ExportSettings)
    def export(self, file: str | os.PathLike[str], **options: Any) -> "Exported":
        """Write the rows to a file or a folder, as `gridwright export` does."""
        from gridwright.views.export.export import export

        asked = ExportSettings.parse(options | {"file": as_location("file", file)})
        return export(self._reader, asked)

    def report(self, out: str | os.PathLike[str] | None = None, *, force: bool = False) -> str:
        """Write the page of `gridwright report`, and tell where it is.

        Without `out` it replaces the dataset's own `report.html`. Any other file needs `force`.
        """
        from gridwright.views.report.page import write_report

        out = None if out is None else as_location("out", out)
        return write_report(self._reader, out, as_switch("force", force))

    @keywords_of(PictureSettings, without=("subject", "out"))
    def draw(self, file: str | os.PathLike[str], **options: Any) -> str:
        """Write a .png, .svg or .pdf picture, as `gridwright draw` does, and tell where it is."""
        from gridwright.views.draw.subjects import draw

        require_keywords(self.draw, options)
        places = {"subject": self._reader.store.root, "out": as_location("file", file)}
        return draw(DrawSettings.parse(options | places), self._reader).location
