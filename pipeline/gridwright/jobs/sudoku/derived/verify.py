"""What verifying a dedupe and an augment share: the forms, the ids, and what was copied."""

import logging
from collections.abc import Callable, Iterator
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
from gridwright.formats.puzzles.rows import BATCH_ROWS
from gridwright.jobs.base import FAULTS_A_PART, Fault, Part, Stage, Summary, VerifyStages
from gridwright.jobs.sudoku.columns import CANONICAL, CLUES, PUZZLE, differs
from gridwright.jobs.sudoku.derived.stages import (
    AUTOMORPHISMS,
    DROPPED,
    GIVEN_SOLUTION,
    LINE,
    SOURCE,
    DerivedJob,
    is_grid_text,
    numbers_of,
    puzzles_of,
)
from gridwright.jobs.sudoku.inputs.stages import Parsed, input_stages
from gridwright.jobs.sudoku.inputs.survey import can_be_read_again
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.disguise import disguise

log = logging.getLogger("gridwright")


class InputComparison(NamedTuple):
    """Compares what a job copied from its input with that input, which it reads again."""

    job: DerivedJob
    dropped: Table
    origin: Column  # holds a row's place in the input
    originals_a_part: int
    move: Callable[[pa.ChunkedArray, NDArray[np.int64]], pa.Array] | None = None
    """What the grids of the input become in the rows with these ids."""

    def faults(self, dataset: Dataset) -> VerifyStages:
        if not can_be_read_again(self.job.inputs):
            log.info("The input is gone or has changed, so what was copied from it is not checked.")
            return []
        parsed = yield from input_stages(self.job.inputs, "input", self.job.options)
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


def form_faults(rows: pa.RecordBatch) -> Iterator[str]:
    """Check what follows from the puzzle. Under a disguise, the search takes another way there."""
    is_sound = is_grid_text(rows[PUZZLE.name]) & is_grid_text(rows[CANONICAL.name])
    yield from faults_where(rows, ~is_sound, "the puzzle or its canonical form is not 9×9")
    rows = rows.filter(is_sound)
    puzzles = puzzles_of(rows)
    forms, automorphisms = canonical(disguise(puzzles, 0, numbers_of(rows, "id")))
    is_wrong = (forms != puzzles_of(rows, CANONICAL)).any(axis=1)
    yield from faults_where(rows, is_wrong, "the canonical form is not the puzzle's")
    counts = {CLUES: np.count_nonzero(puzzles, axis=1), AUTOMORPHISMS: automorphisms}
    for column, right in counts.items():
        if column.name in rows.column_names:
            is_wrong = numbers_of(rows, column.name) != right
            yield from faults_where(rows, is_wrong, f"the {column.name} are miscounted")


def faults_where(rows: pa.RecordBatch, is_wrong: NDArray[np.bool_], fault: str) -> Iterator[str]:
    for row in np.flatnonzero(is_wrong):
        yield f"id {rows['id'][row]}, puzzle {rows[PUZZLE.name][row]!s:.625}: {fault}"


def id_faults(parts: list[int]) -> list[Fault]:
    """A lost or surplus id could belong to either table, so both are blamed."""
    return [
        Fault(f"Part {number} of {table}/ does not hold the ids that it should.", table, number)
        for number in parts
        for table in (DATA, DROPPED)
    ]


def stored_columns(part: Part, table: str, columns: list[Column]) -> pa.Table | None:
    """Some columns of the table's part of this number. None if it is missing or damaged."""
    schema = pa.schema((column.name, column.type) for column in columns)
    try:
        with part.dataset.open_part(part.number, table) as file:
            rows = file.read(schema.names, use_threads=False).select(schema.names)
        rows.validate(full=True)
        return rows.cast(schema)
    except (OSError, KeyError, UnicodeError, pa.ArrowException):
        return None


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
