"""Comparing what a job copied from its input with that input, read again.

The first release misread some files. Its rows from such a file are never passed as sound, and never
joined by rows of today's readers. It also gave malformed rows for lines that are now passed over,
such as titles. Those shift its ids, and are no fault.
"""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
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
from gridwright.formats.puzzles.rows import BATCH_ROWS, ReadOptions, only, to_grids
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


class _Malformed(NamedTuple):
    """The places of the malformed rows, in order."""

    stored: NDArray[np.int64]
    parsed: NDArray[np.int64]

    def parsed_ids(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        """Where the puzzles that were stored at these places lie among the parsed rows."""
        ranks = places - np.searchsorted(self.stored, places)
        return ranks + np.searchsorted(self.parsed - np.arange(len(self.parsed)), ranks, "right")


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
            log.info("Without the input, what was copied from it is not checked.")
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
            if isinstance(claim, int) and (yield from self._has_same_puzzles(parsed, claim)):
                log.info("The input has the same puzzles, but other malformed rows than it had.")
                return []
            return [Fault(_MISREAD.format(faults[0].message), can_be_repaired=False)]
        return faults

    def _has_same_puzzles(self, parsed: Parsed, stored: int) -> Generator[Stage, Summary, bool]:
        """Whether the stored rows are the parsed ones, with the malformed of both left out."""
        step, in_input = self.originals_a_part, partial(_parsed_malformed, parsed)
        then = yield Stage.of_rows("verify-malformed", None, stored, step, self._stored_malformed)
        now = yield Stage.of_rows("verify-malformed-input", None, parsed.count, step, in_input)
        gaps = _Malformed(*(np.unique(np.array(found["ids"], np.int64)) for found in (then, now)))
        if stored - len(gaps.stored) != parsed.count - len(gaps.parsed):
            return False
        compare = partial(self._compare, parsed, gaps)
        return not (yield Stage.of_rows("verify-puzzles", None, stored, step, compare))["faults"]

    def _stored_malformed(self, part: Part) -> Summary:
        batches = (rows for table in self.tables for rows in _sound_batches(part, table))
        places = _malformed(batches, self.place)
        return {"ids": [place for place in places if place in part.span]}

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
        compare = partial(self._compare, parsed, None)
        return Stage.of_rows(name, None, parsed.count, self.originals_a_part, compare)

    def _compare(self, parsed: Parsed, gaps: _Malformed | None, part: Part) -> Summary:
        faults = [
            [f"{part_name(table.name, part.number)}: {fault}", table.name, part.number]
            for table in self.tables
            for fault in islice(self._table_faults(parsed, gaps, part, table), FAULTS_A_PART)
        ]
        return {"faults": faults}

    def _table_faults(
        self, parsed: Parsed, gaps: _Malformed | None, part: Part, table: Table
    ) -> Iterator[str]:
        for rows in _sound_batches(part, table):
            part.checkpoint()
            places = numbers_of(rows, self.place)
            is_placed = (part.span.start <= places) & (places < part.span.stop)
            if self.inputs.ours is None and not is_placed.all():
                yield "it has rows that the input lacks"
            rows, places = only(rows, is_placed), places[is_placed]  # the rest are reported
            if gaps:
                is_puzzle = ~np.isin(places, gaps.stored)
                rows, places = rows.filter(is_puzzle), gaps.parsed_ids(places[is_puzzle])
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


def _parsed_malformed(parsed: Parsed, part: Part) -> Summary:
    return {"ids": _malformed(parsed.read(part.dataset, part.span), "id")}


def _malformed(batches: Iterable[pa.Table], place: str) -> list[int]:
    found = (rows.filter(rows[PUZZLE.name].is_null()) for rows in batches)
    return [number for rows in found for number in numbers_of(rows, place).tolist()]


def _rows_at(parsed: Parsed, dataset: Dataset, ids: NDArray[np.int64]) -> pa.Table:
    tables = parsed.read(dataset, span := range(int(ids.min()), int(ids.max()) + 1))
    if np.array_equal(ids, np.arange(span.start, span.stop)):
        return pa.concat_tables(tables)
    wanted, places = np.unique(ids, return_inverse=True)
    found = [rows.filter(np.isin(numbers_of(rows, "id"), wanted)) for rows in tables]
    return pa.concat_tables(found).take(places)
