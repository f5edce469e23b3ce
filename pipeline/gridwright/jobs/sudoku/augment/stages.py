"""`sudoku augment`: several equivalent forms of each puzzle, for training sets.

Row `id` is form number `id % copies` of input row `id // copies`, under the symmetry of (seed, id).
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import BATCH_ROWS
from gridwright.jobs.base import Estimate, Part, Stage, Stages, Summary, chosen_seed, count_parts
from gridwright.jobs.sudoku.augment.moving import moved
from gridwright.jobs.sudoku.augment.settings import AugmentSettings
from gridwright.jobs.sudoku.columns import (
    CANONICAL,
    CLUES,
    ORIGIN,
    PUZZLE,
    numbers_of,
)
from gridwright.jobs.sudoku.derived.stages import (
    DROPPED,
    LINE,
    REASON,
    SOURCE,
    UNCHECKED_SOLUTION,
    UNUSABLE,
    UNUSABLE_ERROR,
    DerivedJob,
    errors_of,
    is_usable,
    puzzles_of,
)
from gridwright.jobs.sudoku.inputs.compare import InputComparison
from gridwright.jobs.sudoku.inputs.job import ROWS_WITH_STEPS
from gridwright.jobs.sudoku.inputs.stages import Parsed
from gridwright.jobs.sudoku.inputs.summary import reading_lines
from gridwright_solvers.sudoku.equivalence.canonical import canonical

ID = Column("id", pa.int64(), "origin × copies, plus the form's number from 0")
DROPPED_TABLE = Table(
    DROPPED, (ORIGIN, SOURCE, LINE, replace(PUZZLE, nullable=True), REASON, UNUSABLE_ERROR)
)

_PLAIN, _WITH_STEPS = (200, 200_000), (1500, 1000)
"""The bytes of a row, and the rows in a second."""


class AugmentJob(AugmentSettings, DerivedJob):
    is_disguising: ClassVar[bool] = True

    @property
    def computed(self) -> tuple[Column, ...]:
        return (ID, ORIGIN, SOURCE, LINE, PUZZLE, UNCHECKED_SOLUTION, CLUES, CANONICAL)

    @property
    def originals_a_part(self) -> int:
        """A part holds all the forms of its originals."""
        return max(1, (self.part_rows or self.default_part_rows()) // self.copies)

    @property
    def comparison(self) -> InputComparison:
        tables, step = (self.table, DROPPED_TABLE), self.originals_a_part
        return InputComparison(self.inputs, self.options, tables, ORIGIN.name, step, self.copies_of)

    def copies_of(self, originals: pa.Table, table: str, rows: pa.Table) -> dict[str, pa.Array]:
        copies = super().copies_of(originals, table, rows)
        return self.disguised(copies, numbers_of(rows, ID.name)) if table == DATA else copies

    def resolved(self, stored: Self | None) -> Self:
        seed = chosen_seed(self.seed, stored.seed if stored else None)
        return super().resolved(stored).model_copy(update={"seed": seed})

    def estimate(self) -> Estimate:
        rows = self.inputs.puzzles * self.copies
        parts = count_parts(self.inputs.puzzles, self.originals_a_part)
        size, rate = _WITH_STEPS if self.carries_steps else _PLAIN
        return Estimate(rows, parts, rows * size, rows / rate)

    def is_small(self) -> bool:
        return self.inputs.is_counted and self.inputs.puzzles * self.copies <= 100_000

    def stages(self, dataset: Dataset) -> Stages:
        parsed, told = yield from self.read_input(dataset)
        parts = count_parts(parsed.count, self.originals_a_part)
        found = yield [
            Stage("augment", parts, partial(self._write_forms, parsed), self.table),
            Stage("record", parts, partial(self._write_dropped, parsed), DROPPED_TABLE),
        ]
        unusable = found["record"]["rows"]
        return told | {"puzzles": parsed.count, UNUSABLE: unusable, "seed": self.seed}

    def describe(self, totals: Summary) -> list[str]:
        used = totals["puzzles"] - totals[UNUSABLE]
        lines = [
            *reading_lines(totals),
            f"Seed {self.seed}. Originals: {used:,}. Forms of each: {self.copies:,}.",
        ]
        if totals[UNUSABLE]:
            lines.append(f"Dropped as malformed or not 9×9: {totals[UNUSABLE]:,}.")
        return lines

    @property
    def originals_a_batch(self) -> int:
        return max(1, (ROWS_WITH_STEPS // 5 if self.carries_steps else BATCH_ROWS) // self.copies)

    def disguised(
        self, columns: dict[str, Any], ids: NDArray[np.int64], undo: bool = False
    ) -> dict[str, Any]:
        """Columns of `data/`, with all that tells of cells moved by each row's symmetry."""
        assert self.seed is not None
        ways = {column.name: column.under_symmetry for column in self.carried.values()}
        ways |= {PUZZLE.name: "grid", UNCHECKED_SOLUTION.name: "grid"}
        return {
            name: moved(values, ways.get(name, "same"), self.seed, ids, undo)
            for name, values in columns.items()
        }

    def _read(self, parsed: Parsed, part: Part) -> Iterator[pa.Table]:
        step = self.originals_a_part
        span = range(parsed.count)[part.number * step :][:step]
        return parsed.read(part.dataset, span, self.originals_a_batch)

    def _write_forms(self, parsed: Parsed, part: Part) -> None:
        for originals in self._read(parsed, part):
            originals = originals.filter(is_usable(originals))
            which, number = np.divmod(np.arange(len(originals) * self.copies), self.copies)
            rows, puzzles = originals.take(which), puzzles_of(originals)
            ids = numbers_of(rows, "id") * self.copies + number
            forms = canonical(puzzles).forms[which]
            columns = self.columns_of(rows, puzzles[which], forms) | {
                ID.name: ids,
                ORIGIN.name: rows["id"],
                UNCHECKED_SOLUTION.name: rows["given_solution"],
            }
            part.write(self.disguised(columns, ids))

    def _write_dropped(self, parsed: Parsed, part: Part) -> None:
        for rows in self._read(parsed, part):
            rows = rows.filter(~is_usable(rows))
            part.write(
                {name: rows[name] for name in (SOURCE.name, LINE.name, PUZZLE.name)}
                | {
                    ORIGIN.name: rows["id"],
                    REASON.name: pa.repeat(UNUSABLE, len(rows)),
                    UNUSABLE_ERROR.name: errors_of(rows),
                }
            )
