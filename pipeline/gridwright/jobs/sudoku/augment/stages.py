"""`sudoku augment`: several equivalent forms of each puzzle, for training sets.

Row `id` is form number `id % copies` of input row `id // copies`, under the symmetry of (seed, id).
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import BATCH_ROWS, to_grids, to_texts
from gridwright.jobs.base import Estimate, Part, Stage, Stages, Summary, chosen_seed, count_parts
from gridwright.jobs.sudoku.augment.settings import AugmentSettings
from gridwright.jobs.sudoku.columns import CANONICAL, CLUES, PUZZLE, spread
from gridwright.jobs.sudoku.derived.stages import (
    DROPPED,
    ERROR,
    GIVEN_SOLUTION,
    LINE,
    REASON,
    SOURCE,
    UNUSABLE,
    DerivedJob,
    errors_of,
    is_grid_text,
    is_usable,
    numbers_of,
    puzzles_of,
)
from gridwright.jobs.sudoku.inputs.stages import Parsed, input_stages
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.shapes import CLASSIC

ID = Column("id", pa.int64(), "origin × copies, plus the form's number from 0")
ORIGIN = Column("origin", pa.int64(), "The original's place in the input, from 0")
DROPPED_TABLE = Table(
    DROPPED, (ORIGIN, SOURCE, LINE, replace(PUZZLE, nullable=True), REASON, ERROR)
)

_ROWS_A_SECOND = 200_000
_ROW_BYTES = 200


class AugmentJob(AugmentSettings, DerivedJob):
    @property
    def computed(self) -> tuple[Column, ...]:
        return (ID, ORIGIN, SOURCE, LINE, PUZZLE, GIVEN_SOLUTION, CLUES, CANONICAL)

    @property
    def originals_a_part(self) -> int:
        """A part holds all the forms of its originals."""
        return max(1, (self.part_rows or self.default_part_rows()) // self.copies)

    def resolved(self, stored: Self | None) -> Self:
        seed = chosen_seed(self.seed, stored.seed if stored else None)
        return super().resolved(stored).model_copy(update={"seed": seed})

    def default_part_rows(self) -> int:
        return 250_000

    def estimate(self) -> Estimate:
        rows = self.inputs.puzzles * self.copies
        parts = count_parts(self.inputs.puzzles, self.originals_a_part)
        return Estimate(rows, parts, rows * _ROW_BYTES, rows / _ROWS_A_SECOND)

    def is_small(self) -> bool:
        return self.inputs.is_counted and self.inputs.puzzles * self.copies <= 100_000

    def stages(self, dataset: Dataset) -> Stages:
        parsed = yield from input_stages(self.inputs, "input", self.options)
        parts = count_parts(parsed.count, self.originals_a_part)
        yield Stage("augment", parts, partial(self._write_forms, parsed), self.table)
        found = yield Stage("record", parts, partial(self._write_dropped, parsed), DROPPED_TABLE)
        return {"puzzles": parsed.count, UNUSABLE: found["rows"], "seed": self.seed}

    def describe(self, totals: Summary) -> list[str]:
        used = totals["puzzles"] - totals[UNUSABLE]
        lines = [f"Seed {self.seed}. Originals: {used:,}. Forms of each: {self.copies:,}."]
        if totals[UNUSABLE]:
            lines.append(f"Dropped as malformed or not 9×9: {totals[UNUSABLE]:,}.")
        return lines

    @property
    def originals_a_batch(self) -> int:
        return max(1, BATCH_ROWS // self.copies)

    def _read(self, parsed: Parsed, part: Part) -> Iterator[pa.Table]:
        step = self.originals_a_part
        span = range(parsed.count)[part.number * step :][:step]
        return parsed.read(part.dataset, span, self.originals_a_batch)

    def _write_forms(self, parsed: Parsed, part: Part) -> None:
        assert self.seed is not None
        for originals in self._read(parsed, part):
            originals = originals.filter(is_usable(originals))
            which, number = np.divmod(np.arange(len(originals) * self.copies), self.copies)
            rows, puzzles = originals.take(which), puzzles_of(originals)
            ids = numbers_of(rows, "id") * self.copies + number
            forms = canonical(puzzles).forms[which]
            part.write(
                self.columns_of(rows, disguise(puzzles[which], self.seed, ids), forms)
                | {
                    ID.name: ids,
                    ORIGIN.name: rows["id"],
                    GIVEN_SOLUTION.name: disguised(self, rows["given_solution"], ids),
                }
            )

    def _write_dropped(self, parsed: Parsed, part: Part) -> None:
        for rows in self._read(parsed, part):
            rows = rows.filter(~is_usable(rows))
            part.write(
                {name: rows[name] for name in (SOURCE.name, LINE.name, PUZZLE.name)}
                | {
                    ORIGIN.name: rows["id"],
                    REASON.name: pa.repeat(UNUSABLE, len(rows)),
                    ERROR.name: errors_of(rows),
                }
            )


def disguised(
    job: AugmentJob, texts: pa.ChunkedArray, ids: NDArray[np.int64], undo: bool = False
) -> pa.Array:
    """Null where the text is not a 9×9 grid."""
    assert job.seed is not None
    is_grid = is_grid_text(texts)
    grids = disguise(to_grids(texts.filter(is_grid), CLASSIC.size), job.seed, ids[is_grid], undo)
    return spread(to_texts(grids), is_grid)
