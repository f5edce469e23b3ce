"""`sudoku check`: a verdict on every puzzle of other people's files, in their order."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Annotated, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, Field

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.notation import USUAL_SIZES
from gridwright.formats.puzzles.rows import BATCH_ROWS, Options
from gridwright.jobs.base import Estimate, Job, Part, Positive, Stage, Stages, Summary, count_parts
from gridwright.jobs.sudoku.check.verdicts import MALFORMED, Questions, verdict_table
from gridwright.jobs.sudoku.check.verify import verdict_faults
from gridwright.jobs.sudoku.inputs.survey import ColumnSetting, InputSetting, KeepSetting, Parsed
from gridwright.jobs.sudoku.ratings import EXPLAINED_PART_ROWS, RATED_PART_ROWS
from gridwright.units import counted
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import CLASSIC, parse_shape
from gridwright_solvers.sudoku.solving import LARGEST_LIMIT

STATUSES = ("unique", "multiple", "none", "undecided", MALFORMED)

_PART_SECONDS = 3
_ROW_BYTES = 170
_PUZZLES_A_SECOND = {4: 20_000, 6: 5_000, 9: 50_000, 16: 30}
"""With the test for spare clues. Larger puzzles take seconds each."""


class CheckJob(Job):
    kind: ClassVar[str] = "sudoku.check"
    incidental: ClassVar[frozenset[str]] = Job.incidental | {"strict"}

    inputs: InputSetting
    column: ColumnSetting | None = None
    keep: KeepSetting = ()
    box: Annotated[str, AfterValidator(lambda box: "{}x{}".format(*parse_shape(box)))] | None = None
    limit: Annotated[Positive, Field(le=LARGEST_LIMIT)] | None = None
    minimal: bool = True
    minimise: bool = False
    rate: bool = False
    explain: bool = False
    canonical: bool = False
    strict: bool = False

    @property
    def questions(self) -> Questions:
        box = parse_shape(self.box) if self.box else None
        rate = self.rate or self.explain
        return Questions(
            box, self.limit, self.minimal, self.minimise, rate, self.explain, self.canonical
        )

    @property
    def _reading(self) -> Options:
        return Options(self.column, (parse_shape(self.box).size,) if self.box else USUAL_SIZES)

    @property
    def options(self) -> Options:
        return self._reading._replace(keep=self.inputs.kept(self.keep))

    @property
    def carried(self) -> dict[str, Column]:
        return self.inputs.carried(self.options.keep, self.questions.columns)

    @property
    def table(self) -> Table:
        return Table(DATA, (*self.questions.columns, *self.carried.values()))

    def settled(self, stored: Self | None) -> Self:
        inputs = self.inputs.settled(stored.inputs if stored else None, self._reading)
        inputs.kept(self.keep)  # refuses a column that is not there
        wants_classic = self.questions.rate or self.canonical
        if wants_classic and inputs.sizes and CLASSIC.size not in inputs.sizes:
            size = inputs.sizes[0]
            raise BadInput(f"--rate, --explain and --canonical are for 9×9, not {size}×{size}.")
        return self.model_copy(update={"inputs": inputs})

    def default_part_rows(self) -> int:
        return max(1, round(self._puzzles_a_second() * _PART_SECONDS))

    def estimate(self) -> Estimate:
        rows = self.inputs.puzzles
        parts = count_parts(rows, self.part_rows or self.default_part_rows())
        disk = rows * _ROW_BYTES * (10 if self.explain else 1)
        return Estimate(rows, parts, disk, rows / self._puzzles_a_second())

    def is_small(self) -> bool:
        return self.inputs.is_counted

    def gather(self, dataset: Dataset) -> None:
        self.inputs.gather(dataset)

    def stages(self, dataset: Dataset) -> Stages:
        parsed = yield from self.inputs.stages("input", self.options)
        run = partial(_check, parsed, self.questions, self.carried, self._batch_rows())
        found = yield Stage.of_rows("check", self.table, parsed.count, self.part_rows, run)
        counted = [*STATUSES, *["minimal"] * self.minimal, "wrong_solutions"]
        return {"puzzles": parsed.count} | {name: found.get(name, 0) for name in counted}

    def describe(self, totals: Summary) -> list[str]:
        counts = ", ".join(f"{totals[status]:,} {status}" for status in STATUSES)
        lines = [f"{counted(totals['puzzles'], 'puzzle')}: {counts}."]
        if self.minimal and totals["unique"]:
            lines.append(f"Minimal: {totals['minimal']:,} of the unique ones.")
        if totals["wrong_solutions"]:
            lines.append(f"Wrong solutions in the input: {totals['wrong_solutions']:,}.")
        return lines

    def passed(self, totals: Summary) -> bool:
        is_sound = totals["unique"] == totals["puzzles"] and not totals["wrong_solutions"]
        return is_sound or not self.strict

    def check_part(self, table: str, part: Part, rows: Iterator[pa.RecordBatch]) -> Iterator[str]:
        step, next_id = self._batch_rows(), part.span.start
        for batch in rows:
            for start in range(0, len(batch), step):
                part.checkpoint()
                stored = pa.table(batch.slice(start, step))
                ids = np.arange(next_id, next_id := next_id + len(stored))
                if not stored["id"].equals(pa.chunked_array([ids])):
                    yield f"the ids from {ids[0]} to {ids[-1]} are not in order"
                for row, fault in verdict_faults(stored, self.questions):
                    yield f"id {ids[row]}: {fault}"

    def _batch_rows(self) -> int:
        """About a second's work, so that a part can be cancelled."""
        return max(1, min(round(self._puzzles_a_second()), BATCH_ROWS))

    def _puzzles_a_second(self) -> float:
        size = max(self.inputs.sizes, default=CLASSIC.size)
        rate = next((rate for most, rate in _PUZZLES_A_SECOND.items() if size <= most), 0.3)
        if size == CLASSIC.size and not (self.minimal or self.minimise):
            rate *= 3
        if self.questions.rate:
            rate = min(
                rate, (EXPLAINED_PART_ROWS if self.explain else RATED_PART_ROWS) / _PART_SECONDS
            )
        return min(rate, 1e7 / (self.limit or 1))


def _check(
    parsed: Parsed, questions: Questions, carried: dict[str, Column], step: int, part: Part
) -> Summary:
    counts: Counter[str] = Counter()
    for rows in parsed.read(part.dataset, part.span, step):
        table = verdict_table(rows, questions)
        for name, column in carried.items():
            table = table.append_column(column.name, rows[name])
        part.write(table)
        counts.update(
            {row["values"]: row["counts"] for row in table["status"].value_counts().to_pylist()}
        )
        counts["minimal"] += pc.sum(table["minimal"], min_count=0).as_py()
        counts["wrong_solutions"] += pc.sum(
            pc.invert(table["solution_agrees"]), min_count=0
        ).as_py()
    return dict(sorted(counts.items()))
