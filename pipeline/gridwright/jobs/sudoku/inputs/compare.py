"""Comparing what a job copied from its input with that input, read again.

The first release misread some files. Its rows from such a file are never passed as sound, and never
joined by rows of today's readers.
"""

import logging
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import part_name
from gridwright.formats.puzzles.rows import BATCH_ROWS, ReadOptions, to_grids
from gridwright.jobs.base import FAULTS_A_PART, Fault, Part, Stage, Summary, VerifyStages
from gridwright.jobs.sudoku.columns import PUZZLE, STEPS, differs, is_grid_text, numbers_of
from gridwright.jobs.sudoku.inputs.settings import Inputs
from gridwright.jobs.sudoku.inputs.stages import Parsed, input_stages
from gridwright.jobs.sudoku.inputs.survey import can_be_read_again, survey
from gridwright.jobs.sudoku.ratings import step_faults
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import CLASSIC

log = logging.getLogger("gridwright")

_MISREAD = (
    "The first release, which made this dataset, did not read its input as it is read now ({}). "
    "Run the job again into another folder."
)


class InputComparison(NamedTuple):
    inputs: Inputs
    options: ReadOptions
    tables: tuple[Table, ...]
    place: str
    """The column that holds a row's place in the input."""
    originals_a_part: int
    copies: Callable[[pa.Table, str, pa.Table], dict[str, pa.Array]]
    """Given parsed rows, a table's name and its rows for them: what some of its columns must be."""

    def faults(self, dataset: Dataset) -> VerifyStages:
        if not can_be_read_again(self.inputs):
            log.info("So what was copied from the input is not checked.")
            return []
        if is_first_release := self.inputs.ours is None:
            try:
                survey(self.inputs.model_copy(update={"stamp": ""}), None, self.options)
            except BadInput as refusal:
                return [Fault(_MISREAD.format(refusal), can_be_repaired=False)]
        parsed, _ = yield from input_stages(self.inputs, "input", self.options)
        found = yield self._stage("verify-input", parsed)
        faults = [Fault(*fault) for fault in found["faults"]]
        if (claim := dataset.manifest().totals.get("puzzles")) != parsed.count:
            faults.append(
                Fault(f"The input has {parsed.count:,} puzzles, and the manifest says {claim}.")
            )
        if faults and is_first_release:
            return [Fault(_MISREAD.format(faults[0].message), can_be_repaired=False)]
        return faults

    def require_same_reading(
        self, parsed: Parsed, dataset: Dataset
    ) -> Generator[Stage, Summary, None]:
        """Refuse to go on from parts of the first release, unless today's would be the same."""
        if self.inputs.ours is None and (parts := dataset.parts()):
            require_same_count(self.inputs, parsed, dataset)
            stage = self._stage("compare-input", parsed)
            faults = (yield stage)["faults"] or [["it found more puzzles"]] * (
                parts[-1] >= stage.parts
            )
            if faults:
                raise BadInput(_MISREAD.format(faults[0][0]))

    def _stage(self, name: str, parsed: Parsed) -> Stage:
        compare = partial(self._compare, parsed)
        return Stage.of_rows(name, None, parsed.count, self.originals_a_part, compare)

    def _compare(self, parsed: Parsed, part: Part) -> Summary:
        faults = [
            [f"{part_name(table.name, part.number)}: {fault}", table.name, part.number]
            for table in self.tables
            for fault in islice(self._table_faults(parsed, part, table), FAULTS_A_PART)
        ]
        return {"faults": faults}

    def _table_faults(self, parsed: Parsed, part: Part, table: Table) -> Iterator[str]:
        for rows in _sound_batches(part, table):
            part.checkpoint()
            places = numbers_of(rows, self.place)
            is_placed = (part.span.start <= places) & (places < part.span.stop)
            if self.inputs.ours is None and not is_placed.all():
                yield "it has rows that the input lacks"
            rows, places = rows.filter(is_placed), places[is_placed]  # the rest are reported
            if not len(rows):
                continue
            if "id" not in rows.column_names:
                rows = rows.append_column("id", rows[self.place])
            originals = _rows_at(parsed, part.dataset, places)
            for name, expected in self.copies(originals, table.name, rows).items():
                is_wrong = differs(rows[name], expected)
                yield from faults_where(rows, is_wrong, f"`{name}` is not that of the input")


def require_same_count(inputs: Inputs, parsed: Parsed, dataset: Dataset) -> None:
    if (
        inputs.ours is None
        and inputs.is_counted
        and inputs.puzzles != parsed.count
        and dataset.parts()
    ):
        raise BadInput(
            _MISREAD.format(f"it found {inputs.puzzles:,} puzzles, not {parsed.count:,}")
        )


def carried_step_faults(
    carried: Mapping[str, Column], rows: pa.Table | pa.RecordBatch
) -> Iterator[str]:
    """Steps that were carried must solve the puzzle beside them. This needs no input."""
    if STEPS in carried.values() and STEPS.name in rows.column_names:
        rows = rows.filter(is_grid_text(rows[PUZZLE.name]))
        is_wrong = step_faults(rows[STEPS.name], to_grids(rows[PUZZLE.name], CLASSIC.size))
        yield from faults_where(rows, is_wrong, "a step contradicts its solution")


def faults_where(rows: pa.RecordBatch, is_wrong: NDArray[np.bool_], fault: str) -> Iterator[str]:
    for row in np.flatnonzero(is_wrong):
        yield f"id {rows['id'][row]}, puzzle {rows[PUZZLE.name][row]!s:.625}: {fault}"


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
