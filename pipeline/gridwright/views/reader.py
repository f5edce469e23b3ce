"""The reader on which every view is built: what a dataset holds now, finished or not."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.dataset.manifest import ColumnRecord, read_manifest
from gridwright.dataset.parts import part_name
from gridwright.dataset.runs import is_running
from gridwright.jobs.contents import OneTour, PuzzleRows
from gridwright.jobs.registry import parse_job, parse_settings
from gridwright.jobs.sudoku.settings import shape_of
from gridwright.storage import Store, is_web
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import Shape

if TYPE_CHECKING:
    from gridwright.jobs.base import Job


class DatasetReader:
    """A dataset's job and parts. They are listed once, so a running job cannot shift an answer."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.store = Store.at(location)
        self.dataset = Dataset.at(self.store)
        self.manifest = read_manifest(self.store)
        self.settings = parse_settings(self.manifest.job)
        self.kind, self.contents = self.settings.kind, self.settings.contents
        self.name = folder_name(self.store)
        tables = sorted(self.manifest.tables, key=lambda table: table != DATA)
        self.parts = {table: self.dataset.parts(table) for table in tables}

    @cached_property
    def job(self) -> "Job":
        """The job with its stages, which may load Numba. A query needs only `settings`."""
        return parse_job(self.manifest.job)

    @property
    def caveat(self) -> str | None:
        """What a reader must be told before trusting an answer."""
        if not self.manifest.complete:
            planned = self.manifest.tables.get(DATA)
            written = f"{len(self.parts[DATA]):,} of {planned.parts:,}" if planned else "no"
            advice = "`gridwright resume` finishes it."
            return (
                f"This dataset is unfinished: {written} parts are written, and only they are "
                f"read. {'Its job is still running.' if is_running(self.store) else advice}"
            )
        for table, record in self.manifest.tables.items():
            if (parts := self.parts[table]) != list(range(record.parts)):
                found = f"{len(parts):,} parts, not {record.parts:,}"
                fault = "a part out of place" if len(parts) == record.parts else found
                return (
                    f"This dataset is damaged: {table} has {fault}. "
                    "`gridwright verify --repair` mends it."
                )
        return None

    @property
    def has_squares_view(self) -> bool:
        """Whether it holds a tour as blocks, which a join with the patterns makes into squares."""
        is_blocks = isinstance(self.contents, OneTour) and self.contents.layout == "blocks"
        return is_blocks and {DATA, "patterns"} <= {*self.parts}

    def shape(self, size: int) -> Shape:
        """The shape of the boxes in its puzzles of this size."""
        box = self.contents.box if isinstance(self.contents, PuzzleRows) else None
        return shape_of(size, box)

    def described_columns(self, table: str = DATA) -> tuple[ColumnRecord, ...]:
        """A table's columns: from the manifest, or before its stage has begun, from the job."""
        record = self.manifest.tables.get(table)
        return (record.columns or self.job.table.records) if record else ()

    def columns(self, table: str = DATA) -> list[str]:
        return [column.name for column in self.described_columns(table)]

    def files(self, table: str = DATA) -> list[str]:
        """The names of a table's parts, within the folder."""
        if not isinstance(table, str):
            raise BadInput(f"`table` cannot be {table!r:.80}. Give the name of a table.")
        if table not in self.parts:
            known = f"Its tables are: {', '.join(self.parts)}." if self.parts else self.caveat
            raise BadInput(f"{self.store.root} has no table {table!r}. {known}")
        return [part_name(table, number) for number in self.parts[table]]

    def footer(self, file: str) -> pq.FileMetaData:
        try:
            with self.store.open(file) as content:
                return pq.read_metadata(content)
        except pa.ArrowInvalid:
            raise OSError(f"{file} is damaged. `gridwright verify --repair` mends it.") from None

    def rows(self, table: str = DATA) -> int:
        files, promised = self.files(table), self.manifest.tables[table].rows
        if promised is not None and not self.caveat:
            return promised
        return sum(footer.num_rows for footer in self.store.each(self.footer, files))

    def schema(self, table: str = DATA) -> pa.Schema:
        if files := self.files(table):
            return self.footer(files[0]).schema.to_arrow_schema()
        if table == DATA:
            return self.job.table.schema
        columns = self.described_columns(table)
        return pa.schema({column.name: _plain_type(column.type) for column in columns})


def folder_name(store: Store) -> str:
    return (store.root.partition("?")[0] if is_web(store.root) else store.root).rpartition("/")[2]


def _plain_type(name: str) -> pa.DataType:
    """Arrow cannot read back the name of a nested type, but a table with no rows can do without."""
    try:
        return pa.type_for_alias(name)
    except ValueError:
        return pa.string()
