"""Verify what dedupe and augment copied from their input, by reading the input again."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import part_name
from gridwright.formats.puzzles.rows import BATCH_ROWS, Options
from gridwright.jobs.base import Fault, Part, Stage, Summary
from gridwright.jobs.sudoku.columns import PUZZLE, differs
from gridwright.jobs.sudoku.derived.stages import (
    GIVEN_SOLUTION,
    LINE,
    SOURCE,
    DerivedJob,
    faults_where,
    numbers_of,
)
from gridwright.jobs.sudoku.inputs.files import PIPE
from gridwright.jobs.sudoku.inputs.stages import Parsed
from gridwright.jobs.sudoku.inputs.survey import Inputs
from gridwright.jobs.verify import FAULTS_A_PART
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")


class Copying(NamedTuple):
    """How a job's rows come from those of its input."""

    job: DerivedJob
    dropped: Table
    origin: Column  # holds a row's place in the input
    originals_a_part: int
    move: Callable[[pa.ChunkedArray, NDArray[np.int64]], pa.Array] | None = None
    """What the grids of the input become in the rows with these ids."""

    def faults(self, dataset: Dataset) -> Generator[Stage, Summary, list[Fault]]:
        if not can_be_read_again(self.job.inputs):
            log.info("The input is gone or has changed, so what was copied from it is not checked.")
            return []
        parsed = yield from self.job.inputs.stages("input", self.job.options)
        compare = partial(self._compare, parsed)
        found = yield Stage.of_rows(
            "verify-input", None, parsed.count, self.originals_a_part, compare
        )
        return [Fault(*fault) for fault in found["faults"]]

    def _compare(self, parsed: Parsed, part: Part) -> Summary:
        faults = [
            [f"{part_name(table.name, part.number)}: {fault}", table.name, part.number]
            for table in (self.job.table, self.dropped)
            for fault in islice(self._table_faults(parsed, part, table), FAULTS_A_PART)
        ]
        return {"faults": faults}

    def _table_faults(self, parsed: Parsed, part: Part, table: Table) -> Iterator[str]:
        for rows in _sound_batches(part, table):
            part.checkpoint()
            origins = numbers_of(rows, self.origin.name)
            is_placed = (part.span.start <= origins) & (origins < part.span.stop)
            rows, origins = rows.filter(is_placed), origins[is_placed]  # the rest are reported
            if not len(rows):
                continue
            originals = _rows_at(parsed, part.dataset, origins)
            if "id" not in rows.column_names:
                rows = rows.append_column("id", rows[self.origin.name])
            for name, expected in self._copies(originals, table, numbers_of(rows, "id")).items():
                is_wrong = differs(rows[name], expected)
                yield from faults_where(rows, is_wrong, f"`{name}` is not that of the input")

    def _copies(
        self, originals: pa.Table, table: Table, ids: NDArray[np.int64]
    ) -> dict[str, pa.Array]:
        copies = {column.name: originals[column.name] for column in (SOURCE, LINE, PUZZLE)}
        if table.name == DATA:
            copies[GIVEN_SOLUTION.name] = originals["given_solution"]
            copies |= {column.name: originals[key] for key, column in self.job.carried.items()}
            if self.move:
                for name in (PUZZLE.name, GIVEN_SOLUTION.name):
                    copies[name] = self.move(copies[name], ids)
        return copies


def can_be_read_again(inputs: Inputs) -> bool:
    if any(location.startswith(PIPE) for location in inputs.locations):
        return False
    try:
        inputs.settled(None, Options())
    except BadInput:
        return False
    return True


def _sound_batches(part: Part, table: Table) -> Iterator[pa.Table]:
    """The part's rows up to any damage, which is reported already."""
    schema = table.schema.remove_metadata()
    with (
        suppress(OSError, ValueError, pa.ArrowException),
        part.dataset.open_part(part.number, table.name) as file,
    ):
        for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
            batch.validate(full=True)
            yield pa.table(batch).cast(schema)


def _rows_at(parsed: Parsed, dataset: Dataset, ids: NDArray[np.int64]) -> pa.Table:
    wanted, places = np.unique(ids, return_inverse=True)
    tables = parsed.read(dataset, range(int(wanted[0]), int(wanted[-1]) + 1))
    found = [rows.filter(np.isin(numbers_of(rows, "id"), wanted)) for rows in tables]
    return pa.concat_tables(found).take(places)
