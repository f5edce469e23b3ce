"""`sudoku augment`: several equivalent forms of each puzzle, for training sets.

Row `id` is form number `id % forms` of input row `id // forms`, under the symmetry of (seed, id).
An original that is written as it came is form number 0.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import BATCH_ROWS, CARRIED, only, to_mask, to_texts
from gridwright.jobs import rates
from gridwright.jobs.base import (
    Estimate,
    Expected,
    Part,
    Stage,
    Stages,
    Summary,
    chosen_seed,
    count_parts,
)
from gridwright.jobs.sudoku.augment.moving import moved
from gridwright.jobs.sudoku.augment.settings import AugmentSettings
from gridwright.jobs.sudoku.columns import (
    CANONICAL,
    CLUES,
    IS_ORIGINAL,
    ORIGIN,
    PUZZLE,
    SPLIT,
    numbers_of,
    tally,
)
from gridwright.jobs.sudoku.derived.job import (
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
from gridwright.jobs.sudoku.inputs.carried import namesakes
from gridwright.jobs.sudoku.inputs.compare import InputComparison
from gridwright.jobs.sudoku.inputs.job import ROWS_WITH_STEPS
from gridwright.jobs.sudoku.inputs.stages import Parsed
from gridwright.jobs.sudoku.inputs.summary import reading_lines
from gridwright_solvers.errors import BadSetting
from gridwright_solvers.sudoku.equivalence.canonical import canonical

ID = Column("id", pa.int64(), "origin × copies, plus the form's number from 0")
ID_WITH_ORIGINALS = replace(ID, meaning="origin × (copies + 1), plus the form's number from 0")
DROPPED_TABLE = Table(
    DROPPED, (ORIGIN, SOURCE, LINE, replace(PUZZLE, nullable=True), REASON, UNUSABLE_ERROR)
)

UNDISGUISED = "undisguised"

_READ_BYTES, _ROW_BYTES, _ROW_BYTES_WITH_STEPS = 70, 40, 1500


class AugmentJob(AugmentSettings, DerivedJob):
    is_disguising: ClassVar[bool] = True

    @property
    def computed(self) -> tuple[Column, ...]:
        return (
            ID_WITH_ORIGINALS if self.keep_originals else ID,
            *(ORIGIN, SOURCE, LINE, PUZZLE, UNCHECKED_SOLUTION, CLUES, CANONICAL),
            *[IS_ORIGINAL] * self.has_originals,
        )

    @property
    def has_originals(self) -> bool:
        return self.keep_originals or self.split is not None

    @property
    def originals_a_part(self) -> int:
        """A part holds all the forms of its originals."""
        return max(1, (self.part_rows or self.default_part_rows()) // self.forms)

    @property
    def comparison(self) -> InputComparison:
        tables, step = (self.table, DROPPED_TABLE), self.originals_a_part
        return InputComparison(self.inputs, self.options, tables, ORIGIN.name, step, self.copies_of)

    def copies_of(self, originals: pa.Table, table: str, rows: pa.Table) -> dict[str, pa.Array]:
        copies = super().copies_of(originals, table, rows)
        if table != DATA:
            return copies
        return self.disguised(copies, numbers_of(rows, ID.name), self.is_chosen(originals))

    def resolved(self, stored: Self | None) -> Self:
        seed = chosen_seed(self.seed, stored.seed if stored else None)
        return super().resolved(stored)._with_splits().model_copy(update={"seed": seed})

    def expecting(self, datasets: Mapping[str, Expected]) -> Self:
        return super().expecting(datasets)._with_splits()

    def _with_splits(self) -> Self:
        if self.split is not None and SPLIT.name not in self.inputs.columns:
            raise BadSetting(
                "The input has no splits for `split` to choose from. Give it some with "
                "`sudoku dedupe` first.",
                "split",
            )
        return self

    def estimate(self) -> Estimate:
        rows = self.inputs.puzzles * self.forms
        parts = count_parts(self.inputs.puzzles, self.originals_a_part)
        size, rate = _ROW_BYTES, rates.DISGUISED
        if self.carries_steps:
            size, rate = _ROW_BYTES_WITH_STEPS, rates.DISGUISED_WITH_STEPS
        read = self.inputs.puzzles
        seconds = self.seconds_for_forms(read) + rows / rate
        return Estimate(rows, parts, read * _READ_BYTES + rows * size, seconds)

    def is_small(self) -> bool:
        return self.inputs.is_counted and self.inputs.puzzles * self.copies <= 100_000

    def stages(self, dataset: Dataset) -> Stages:
        parsed, told = yield from self.read_input(dataset)
        parts = count_parts(parsed.count, self.originals_a_part)
        if self.split is not None:
            splits = yield Stage("find-split", parts, partial(self._count_splits, parsed))
            self._require_split(splits["splits"])
        found = yield [
            Stage("augment", parts, partial(self._write_forms, parsed), self.table),
            Stage("record", parts, partial(self._write_dropped, parsed), DROPPED_TABLE),
        ]
        unusable = found["record"]["rows"]
        totals = told | {"puzzles": parsed.count, UNUSABLE: unusable, "seed": self.seed}
        if self.split is not None:
            totals[UNDISGUISED] = parsed.count - unusable - splits["splits"][self.split]
        return totals

    def _require_split(self, splits: Mapping[str, int]) -> None:
        if self.split not in splits:
            raise BadSetting(
                f"No puzzle is in the split {self.split!r}. The input's are: "
                f"{', '.join(splits) or 'none':.200}. Choose one, with another `out`.",
                "split",
            )

    def describe(self, totals: Summary) -> list[str]:
        used = totals["puzzles"] - totals[UNUSABLE]
        lines = [
            *reading_lines(totals),
            f"Seed {self.seed}. Originals: {used:,}. Forms of each: {self.forms:,}.",
        ]
        if self.split is not None:
            lines.append(f"Not in {self.split}, and so written once: {totals[UNDISGUISED]:,}.")
        if totals[UNUSABLE]:
            lines.append(self.unusable_line(totals[UNUSABLE]))
        return lines

    @property
    def originals_a_batch(self) -> int:
        return max(1, (ROWS_WITH_STEPS // 5 if self.carries_steps else BATCH_ROWS) // self.forms)

    def is_chosen(self, rows: pa.Table, prefix: str = CARRIED) -> NDArray[np.bool_]:
        """Which rows are in the split to be disguised. Stored rows take the `prefix` ""."""
        if self.split is None:
            return np.ones(len(rows), np.bool_)
        return to_mask(pc.equal(self._splits_of(rows, prefix), self.split))

    def _splits_of(self, rows: pa.Table, prefix: str = CARRIED) -> pa.ChunkedArray:
        names = namesakes(SPLIT.name, self.options.keep)
        return pc.coalesce(*(rows[prefix + name].cast(pa.string()) for name in names))

    def is_original(self, ids: NDArray[np.int64], chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.asarray(~chosen | (self.keep_originals & (ids % self.forms == 0)))

    def forms_of(
        self, origins: NDArray[np.int64], chosen: NDArray[np.bool_]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each row that these originals give: which of them it is a form of, and its id."""
        which, number = np.nonzero(chosen[:, None] | (np.arange(self.forms) == 0))
        return which, origins[which] * self.forms + number

    def disguised(
        self,
        columns: dict[str, Any],
        ids: NDArray[np.int64],
        chosen: NDArray[np.bool_],
        undo: bool = False,
    ) -> dict[str, Any]:
        """Columns of `data/`, with all that tells of cells moved by each row's symmetry."""
        assert self.seed is not None
        stays = self.is_original(ids, chosen)
        ways = {column.name: column.under_symmetry for column in self.carried.values()}
        ways |= {PUZZLE.name: "grid", UNCHECKED_SOLUTION.name: "grid"}
        return {
            name: moved(values, ways.get(name, "same"), self.shape, self.seed, ids, stays, undo)
            for name, values in columns.items()
        }

    def _read(self, parsed: Parsed, part: Part) -> Iterator[pa.Table]:
        step = self.originals_a_part
        span = range(parsed.count)[part.number * step :][:step]
        return parsed.read(part.dataset, span, self.originals_a_batch)

    def _count_splits(self, parsed: Parsed, part: Part) -> Summary:
        counts = Counter[str]()
        for rows in self._read(parsed, part):
            counts += tally(
                self._splits_of(rows.filter(is_usable(rows, self.shape.size))).drop_null()
            )
        return {"splits": dict(counts)}

    def _write_forms(self, parsed: Parsed, part: Part) -> None:
        for originals in self._read(parsed, part):
            originals = only(originals, is_usable(originals, self.shape.size))
            chosen = self.is_chosen(originals)
            which, ids = self.forms_of(numbers_of(originals, "id"), chosen)
            rows, puzzles = originals.take(which), puzzles_of(originals, self.shape.size)
            columns = self.columns_of(rows) | {
                ID.name: ids,
                ORIGIN.name: rows["id"],
                CANONICAL.name: to_texts(canonical(puzzles, self.shape).forms[which]),
            }
            if self.has_originals:
                columns[IS_ORIGINAL.name] = self.is_original(ids, chosen[which])
            part.write(self.disguised(columns, ids, chosen[which]))

    def _write_dropped(self, parsed: Parsed, part: Part) -> None:
        for rows in self._read(parsed, part):
            rows = rows.filter(~is_usable(rows, self.shape.size))
            part.write(
                {name: rows[name] for name in (SOURCE.name, LINE.name, PUZZLE.name)}
                | {
                    ORIGIN.name: rows["id"],
                    REASON.name: pa.repeat(UNUSABLE, len(rows)),
                    UNUSABLE_ERROR.name: errors_of(rows, self.shape.size),
                }
            )
