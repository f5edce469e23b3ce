"""`sudoku augment`: several equivalent forms of each puzzle, for training sets.

Row `id` is form number `id % copies` of input row `id // copies`, under the symmetry of (seed, id).
"""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import Field

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import BATCH_ROWS, to_grids, to_texts
from gridwright.jobs.base import (
    Estimate,
    Fault,
    Part,
    Positive,
    Stage,
    Stages,
    Summary,
    Whole,
    count_parts,
    settled_seed,
)
from gridwright.jobs.sudoku.columns import CANONICAL, CLUES, PUZZLE, differs, spread
from gridwright.jobs.sudoku.derived import stages as derived
from gridwright.jobs.sudoku.derived.stages import (
    DROPPED,
    ERROR,
    GIVEN_SOLUTION,
    LINE,
    REASON,
    SOURCE,
    UNUSABLE,
    DerivedJob,
    faults_where,
    numbers_of,
)
from gridwright.jobs.sudoku.derived.verify import Copying
from gridwright.jobs.sudoku.inputs.stages import Parsed
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.shapes import CLASSIC

MOST_COPIES = 100_000

ID = Column("id", pa.int64(), "origin × copies, plus the form's number from 0")
ORIGIN = Column("origin", pa.int64(), "The original's place in the input, from 0")
DROPPED_TABLE = Table(
    DROPPED, (ORIGIN, SOURCE, LINE, replace(PUZZLE, nullable=True), REASON, ERROR)
)

_ROWS_A_SECOND = 200_000
_ROW_BYTES = 200


class AugmentJob(DerivedJob):
    kind: ClassVar[str] = "sudoku.augment"

    copies: Annotated[Positive, Field(le=MOST_COPIES)]
    seed: Whole | None = None

    @property
    def computed(self) -> tuple[Column, ...]:
        return (ID, ORIGIN, SOURCE, LINE, PUZZLE, GIVEN_SOLUTION, CLUES, CANONICAL)

    @property
    def _originals_a_part(self) -> int:
        """A part holds all the forms of its originals."""
        return max(1, (self.part_rows or self.default_part_rows()) // self.copies)

    def settled(self, stored: Self | None) -> Self:
        seed = settled_seed(self.seed, stored.seed if stored else None)
        return super().settled(stored).model_copy(update={"seed": seed})

    def default_part_rows(self) -> int:
        return 250_000

    def estimate(self) -> Estimate:
        rows = self.inputs.puzzles * self.copies
        parts = count_parts(self.inputs.puzzles, self._originals_a_part)
        return Estimate(rows, parts, rows * _ROW_BYTES, rows / _ROWS_A_SECOND)

    def is_small(self) -> bool:
        return self.inputs.is_counted and self.inputs.puzzles * self.copies <= 100_000

    def stages(self, dataset: Dataset) -> Stages:
        parsed = yield from self.inputs.stages("input", self.options)
        parts = count_parts(parsed.count, self._originals_a_part)
        yield Stage("augment", parts, partial(self._write_forms, parsed), self.table)
        found = yield Stage("record", parts, partial(self._write_dropped, parsed), DROPPED_TABLE)
        return {"puzzles": parsed.count, UNUSABLE: found["rows"], "seed": self.seed}

    def describe(self, totals: Summary) -> list[str]:
        used = totals["puzzles"] - totals[UNUSABLE]
        lines = [f"Seed {self.seed}. Originals: {used:,}. Forms of each: {self.copies:,}."]
        if totals[UNUSABLE]:
            lines.append(f"Dropped as malformed or not 9×9: {totals[UNUSABLE]:,}.")
        return lines

    def check_part(self, table: str, part: Part, rows: Iterator[pa.RecordBatch]) -> Iterator[str]:
        if table == DROPPED:
            if any(derived.is_grid_text(batch[PUZZLE.name]).any() for batch in rows):
                yield "a 9×9 puzzle was dropped"
            return
        stored = pa.Table.from_batches(rows, self.table.schema.remove_metadata())
        if len(stored) % self.copies:
            yield f"its {len(stored):,} rows are not {self.copies:,} for each original"
            return
        for start in range(0, len(stored), step := self._originals_a_batch * self.copies):
            part.checkpoint()
            batch = stored.slice(start, step)
            if faults := list(derived.form_faults(batch)):
                yield from faults
            else:
                yield from self._sibling_faults(batch)

    def check_whole(self, dataset: Dataset) -> Generator[Stage, Summary, list[Fault]]:
        originals, step = dataset.manifest().totals["puzzles"], self._originals_a_part
        found = yield Stage.of_rows("verify-ids", None, originals, step, self._check_origins)
        copying = Copying(self, DROPPED_TABLE, ORIGIN, step, self._move)
        return derived.id_faults(found["incomplete"]) + (yield from copying.faults(dataset))

    def _move(self, texts: pa.ChunkedArray, ids: NDArray[np.int64]) -> pa.Array:
        assert self.seed is not None
        return _disguised(texts, self.seed, ids)

    @property
    def _originals_a_batch(self) -> int:
        return max(1, BATCH_ROWS // self.copies)

    def _read(self, parsed: Parsed, part: Part) -> Iterator[pa.Table]:
        step = self._originals_a_part
        span = range(parsed.count)[part.number * step :][:step]
        return parsed.read(part.dataset, span, self._originals_a_batch)

    def _write_forms(self, parsed: Parsed, part: Part) -> None:
        assert self.seed is not None
        for originals in self._read(parsed, part):
            originals = originals.filter(derived.is_usable(originals))
            which, number = np.divmod(np.arange(len(originals) * self.copies), self.copies)
            rows, puzzles = originals.take(which), derived.puzzles_of(originals)
            ids = numbers_of(rows, "id") * self.copies + number
            forms = canonical(puzzles).forms[which]
            part.write(
                self.columns_of(rows, disguise(puzzles[which], self.seed, ids), forms)
                | {
                    ID.name: ids,
                    ORIGIN.name: rows["id"],
                    GIVEN_SOLUTION.name: _disguised(rows["given_solution"], self.seed, ids),
                }
            )

    def _write_dropped(self, parsed: Parsed, part: Part) -> None:
        for rows in self._read(parsed, part):
            rows = rows.filter(~derived.is_usable(rows))
            part.write(
                {name: rows[name] for name in (SOURCE.name, LINE.name, PUZZLE.name)}
                | {
                    ORIGIN.name: rows["id"],
                    REASON.name: pa.repeat(UNUSABLE, len(rows)),
                    ERROR.name: derived.errors_of(rows),
                }
            )

    def _sibling_faults(self, rows: pa.Table) -> Iterator[str]:
        """With their symmetries undone, the forms of an original are one and the same row."""
        assert self.seed is not None
        ids, eldest = numbers_of(rows, ID.name), np.arange(len(rows)) // self.copies * self.copies
        expected = numbers_of(rows, ORIGIN.name) * self.copies + np.arange(len(rows)) - eldest
        yield from faults_where(rows, ids != expected, "it is out of place")
        for name in (name for name in rows.column_names if name != ID.name):
            values = rows[name]
            if name in (PUZZLE.name, GIVEN_SOLUTION.name):
                values = _disguised(values, self.seed, ids, undo=True)
            is_wrong = differs(values, values.take(eldest))
            yield from faults_where(rows, is_wrong, f"`{name}` is not that of its original")

    def _check_origins(self, part: Part) -> Summary:
        made, dropped = (derived.stored_columns(part, t, [ORIGIN]) for t in (DATA, DROPPED))
        if made is None or dropped is None:
            return {"incomplete": []}  # reported already
        origins = [numbers_of(made, ORIGIN.name)[:: self.copies], numbers_of(dropped, ORIGIN.name)]
        is_whole = np.array_equal(np.sort(np.concatenate(origins)), part.span)
        return {"incomplete": [] if is_whole else [part.number]}


def _disguised(
    texts: pa.ChunkedArray, seed: int, ids: NDArray[np.int64], undo: bool = False
) -> pa.Array:
    """Null where the text is not a 9×9 grid."""
    is_grid = derived.is_grid_text(texts)
    grids = disguise(to_grids(texts.filter(is_grid), CLASSIC.size), seed, ids[is_grid], undo)
    return spread(to_texts(grids), is_grid)
