"""A dataset's folder.

manifest.json                 the job, its state and its totals
data/part-00000000.parquet    the main table; nothing else ever lies in data/
<side table>/                 beside data/, never inside
stages/                       what stages hand each other; gone when the job is complete
partial/                      files that are being written
log/                          runs, timings and the last verification
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gridwright.dataset.columns import DATA
from gridwright.dataset.manifest import Manifest, read_manifest_or_spare
from gridwright.dataset.parts import Label, part_name, part_number, read_label
from gridwright.dataset.scratch import Scratch
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput

STAGES = "stages"
REPORT = "report.html"
VERIFYING = "verify-"
"""How the name of a verification's scratch folder in `partial/` begins."""
BATCH_ROWS = 1 << 17
_USUAL_FOOTER = 1 << 16


@dataclass(frozen=True)
class Dataset:
    """A handle on a folder. It holds no state, and travels to the workers with every part."""

    store: Store
    scratch: Scratch
    """Where stages leave files for later ones. A verification has a scratch space of its own."""

    @classmethod
    def at(cls, store: Store) -> "Dataset":
        return cls(store, Scratch(store.within(STAGES)))

    def manifest(self) -> Manifest:
        """The manifest, or its copy if it is damaged."""
        return read_manifest_or_spare(self.store)[0]

    def parts(self, table: str = DATA) -> list[int]:
        """The numbers of the parts that are there, in order.

        Where nothing can be listed, they are those that a finished job's manifest promises.
        """
        if not self.store.can_list:
            return self._promised_parts(table)
        numbers = map(part_number, self.store.list(table))
        return [number for number in numbers if number is not None]

    def strays(self, table: str = DATA) -> list[str]:
        """Files in a table's folder that are not parts. Readers would fail on them, or add them."""
        names = self.store.list(table) if self.store.can_list else []
        others = (name for name in names if part_number(name) is None)
        return [f"{table}/{n}" for n in others if n.endswith(".parquet") or not n.startswith(".")]

    @contextmanager
    def open_part(self, number: int, table: str = DATA) -> Iterator[pq.ParquetFile]:
        with self.store.open(part_name(table, number)) as file:
            yield pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)

    def label(self, number: int, table: str = DATA) -> Label | None:
        """A part's label, from its footer alone. None if it is missing or cannot be understood."""
        name = part_name(table, number)
        try:
            tail = self.store.read(name, -_USUAL_FOOTER)
            if (length := int.from_bytes(tail[-8:-4], "little") + 8) > len(tail):
                tail = self.store.read(name, -length)
        except FileNotFoundError:
            return None
        try:
            return read_label(pq.read_metadata(pa.BufferReader(tail)))
        except (OSError, pa.ArrowException):
            return None

    def read(self, table: str = DATA) -> pa.Table:
        """The whole of a table that is known to be small."""
        tables = []
        for number in self.parts(table):
            with self.open_part(number, table) as part:
                tables.append(part.read(use_threads=False))
        return pa.concat_tables(tables)

    def records(self, table: str = DATA) -> list[dict[str, Any]]:
        """The same, as plain rows."""
        return list(self.read(table).to_pylist(maps_as_pydicts="strict"))

    def _promised_parts(self, table: str) -> list[int]:
        manifest = self.manifest()
        if not manifest.complete:
            raise BadInput(
                f"The dataset {self.store.root} is unfinished, and a web server does not tell "
                "which parts it has. Finish the job where it ran, and publish it again."
            )
        return list(range(manifest.tables[table].parts)) if table in manifest.tables else []
