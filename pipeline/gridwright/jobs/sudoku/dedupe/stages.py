"""`sudoku dedupe`: keep the first of each set of equivalent puzzles, and record the others."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gridwright.dataset.columns import Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import ReadOptions, to_mask
from gridwright.jobs import rates
from gridwright.jobs.base import (
    Estimate,
    Expected,
    Part,
    Stage,
    Stages,
    Summary,
    apportioned,
    count_parts,
)
from gridwright.jobs.sudoku.columns import (
    CANONICAL,
    CLUES,
    FAMILY,
    FAMILY_NAME,
    PUZZLE,
    SPLIT,
    tally,
)
from gridwright.jobs.sudoku.dedupe.first_seen import AGAINST, NOWHERE, FirstSeen, FormSource
from gridwright.jobs.sudoku.dedupe.settings import READING, DedupeSettings
from gridwright.jobs.sudoku.derived.job import (
    AUTOMORPHISMS,
    DROPPED,
    LINE,
    REASON,
    SOURCE,
    UNCHECKED_SOLUTION,
    UNUSABLE,
    UNUSABLE_ERROR,
    DerivedJob,
    errors_of,
    puzzles_of,
)
from gridwright.jobs.sudoku.inputs.carried import namesakes
from gridwright.jobs.sudoku.inputs.compare import InputComparison, require_same_count
from gridwright.jobs.sudoku.inputs.stages import input_stages
from gridwright.jobs.sudoku.inputs.summary import reading_lines
from gridwright.jobs.sudoku.inputs.survey import foresee, survey
from gridwright_solvers.errors import BadInput, respell
from gridwright_solvers.sudoku.equivalence.packed_forms import split_of, split_of_names
from gridwright_solvers.sudoku.shapes import Grids

log = logging.getLogger("gridwright")

DUPLICATE, OVERLAP = "duplicate", "overlap"
EQUIVALENT_ID = Column(
    "equivalent_id",
    pa.int64(),
    "The kept row that a duplicate repeats, or the place in --against of an overlap's match",
    nullable=True,
)

ID = Column("id", pa.int64(), "The row's place in the input, from 0")
DROPPED_TABLE = Table(
    DROPPED,
    (
        *(ID, SOURCE, LINE),
        *(replace(column, nullable=True) for column in (PUZZLE, CANONICAL)),
        *(REASON, EQUIVALENT_ID, UNUSABLE_ERROR),
    ),
)

AGAINST_PART_ROWS = 250_000

_ROW_BYTES = 170


class DedupeJob(DedupeSettings, DerivedJob):
    @property
    def computed(self) -> tuple[Column, ...]:
        always = (ID, SOURCE, LINE, PUZZLE, UNCHECKED_SOLUTION, CLUES, CANONICAL, AUTOMORPHISMS)
        return (*always, SPLIT) if self.split else always

    @property
    def comparison(self) -> InputComparison:
        tables = (self.table, DROPPED_TABLE)
        return InputComparison(
            self.inputs, self.options, tables, ID.name, self.part_rows, self.copies_of
        )

    def resolved(self, stored: Self | None) -> Self:
        job = super().resolved(stored)
        if job.split and FAMILY.name in job.inputs.columns.keys() - job.options.keep and not stored:
            log.warning(
                "The input has a column family, which Gridwright did not write there. If it came "
                "from a hunt, name it in `keep`, or else a family's puzzles land in several splits."
            )
        if self.against is None:
            return job
        try:
            against = survey(self.against, stored.against if stored else None, self.against_options)
            if not (stored or self.against.stamp):
                job.require_shape(against, self.against_options)
        except BadInput as reason:  # the readers know of the inputs' settings only
            twins = {name: f"`against_{name}`" for name in READING}
            raise type(reason)(respell(str(reason), twins)) from None
        return job.model_copy(update={"against": against})

    def expecting(self, datasets: Mapping[str, Expected]) -> Self:
        against = self.against and foresee(self.against, datasets, self.against_options)
        return super().expecting(datasets).model_copy(update={"against": against})

    def estimate(self) -> Estimate:
        rows = self.inputs.puzzles
        read = rows + (self.against.puzzles if self.against else 0)
        parts = count_parts(rows, self.part_rows or self.default_part_rows())
        seconds = self.seconds_for_forms(read) + rows / rates.DEDUPED
        return Estimate(rows, parts, read * _ROW_BYTES, seconds)

    def is_small(self) -> bool:
        return self.inputs.is_counted and (self.against is None or self.against.is_counted)

    @property
    def locations(self) -> tuple[str, ...]:
        return self.inputs.locations + (self.against.locations if self.against else ())

    def stages(self, dataset: Dataset) -> Stages:
        parsed, totals = yield from self.read_input(dataset)
        other = None
        if self.against:
            other, told = yield from input_stages(self.against, "against", self.against_options)
            require_same_count(self.against, other, dataset)
            totals |= {f"against_{key}": files for key, files in told.items()}
        forms = parsed.count + (other.count if other else 0)
        inputs, against = FormSource.of(parsed, 0, self.part_rows, forms, self), None
        if other:
            against = FormSource.of(other, AGAINST, AGAINST_PART_ROWS, forms, self)
        first_seen, parts = FirstSeen(inputs, against), inputs.parts
        write = Stage("write", parts, partial(self._write_kept, first_seen), self.table)
        record = Stage("record", parts, partial(_write_dropped, first_seen), DROPPED_TABLE)
        rest = parsed.count / rates.DEDUPED
        found = yield apportioned(
            *((s.stage(), self.seconds_for_forms(s.parsed.count)) for s in first_seen.sources),
            (first_seen.stage(), 0.1 * rest),
            (write, 0.7 * rest),
            (record, 0.2 * rest),
        )
        kept, dropped = found["write"], found["record"]
        totals["puzzles"] = parsed.count
        if against:
            ignored = found[against.name]["unusable"]
            totals |= {"against": against.parsed.count, "against_unusable": ignored}
        totals |= {"kept": kept["rows"]} | {r: dropped[r] for r in (DUPLICATE, OVERLAP, UNUSABLE)}
        if self.split:
            totals["splits"] = {name: kept["splits"].get(name, 0) for name, _ in self.split}
        return totals

    def describe(self, totals: Summary) -> list[str]:
        puzzles = totals["puzzles"]
        lines = [
            *reading_lines(totals),
            f"Kept {totals['kept']:,} of {puzzles:,}. Duplicates: {totals[DUPLICATE]:,}.",
        ]
        if self.shape.size == 4 and not self.exact and totals[DUPLICATE] + totals[OVERLAP]:
            lines.append("Most 4×4 puzzles are disguises of a few. To keep those, add --exact.")
        if self.against:
            likeness = "identical" if self.exact else "equivalent"
            lines.append(
                f"Overlap: {totals[OVERLAP]:,} ({totals[OVERLAP] / max(puzzles, 1):.2%}) "
                f"{likeness} to one of the {totals['against']:,} of --against."
            )
        if totals[UNUSABLE]:
            lines.append(self.unusable_line(totals[UNUSABLE]))
        if ignored := totals.get("against_unusable"):
            size = self.shape.size
            lines.append(
                f"Malformed or not {size}×{size} in --against, and so not compared: {ignored:,}."
            )
        if self.split:
            shares = (f"{totals['splits'][name]:,} {name}" for name, _ in self.split)
            lines.append(f"Splits: {', '.join(shares)}.")
        return lines

    @property
    def against_options(self) -> ReadOptions:
        return ReadOptions(
            self.against_column, format=self.against_format, encoding=self.against_encoding
        )

    def splits_of(self, forms: Grids, columns: Mapping[str, pa.Array]) -> pa.Array:
        """By the family, where the rows' `columns` name one of a hunt's, and else by the form."""
        names, shares = zip(*self.split, strict=True)
        splits = split_of(forms, shares, self.seed)
        for name in reversed(namesakes(FAMILY.name, columns)):
            if (families := columns[name]).type == FAMILY.type:
                is_hunted = to_mask(pc.match_substring_regex(families, FAMILY_NAME))
                hunted = families.filter(is_hunted).to_pylist()
                splits[is_hunted] = split_of_names(hunted, shares, self.seed)
        return pa.array(names).take(splits)

    def _write_kept(self, first_seen: FirstSeen, part: Part) -> Summary:
        splits: Counter[str] = Counter()
        for rows, _ in first_seen.judged_rows(part, kept=True):
            columns = self.columns_of(rows)
            columns |= {column.name: rows[column.name] for column in (ID, CANONICAL, AUTOMORPHISMS)}
            if self.split:
                forms = puzzles_of(rows, self.shape.size, CANONICAL)
                columns[SPLIT.name] = names = self.splits_of(forms, columns)
                splits += tally(names)
            part.write(columns)
        return {"splits": dict(sorted(splits.items()))}


def _write_dropped(first_seen: FirstSeen, part: Part) -> Summary:
    reasons, counts = (DUPLICATE, OVERLAP, UNUSABLE), np.zeros(3, np.int64)
    shape = first_seen.inputs.shape
    for rows, first in first_seen.judged_rows(part, kept=False):
        unusable = first == NOWHERE
        reason = np.select([unusable, first < 0], [2, 1], 0)
        counts += np.bincount(reason, minlength=3)
        part.write(
            {column.name: rows[column.name] for column in (ID, SOURCE, LINE, PUZZLE, CANONICAL)}
            | {
                REASON.name: pa.array(reasons).take(reason),
                EQUIVALENT_ID.name: pa.array(first - AGAINST * (first < 0), mask=unusable),
                UNUSABLE_ERROR.name: errors_of(rows, shape.size),
            }
        )
    return dict(zip(reasons, counts.tolist(), strict=True))
