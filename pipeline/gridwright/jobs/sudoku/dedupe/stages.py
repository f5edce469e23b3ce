"""`sudoku dedupe`: keep the first of each set of equivalent puzzles, and record the others."""

import re
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import AfterValidator, BeforeValidator

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import Options, to_texts
from gridwright.jobs.base import Estimate, Fault, Part, Stage, Stages, Summary, Whole, count_parts
from gridwright.jobs.sudoku.columns import CANONICAL, CLUES, PUZZLE, spread
from gridwright.jobs.sudoku.dedupe import verify as dedupe_checks
from gridwright.jobs.sudoku.dedupe.first_seen import AGAINST, BUCKET_ROWS, NOWHERE, Sorting, Source
from gridwright.jobs.sudoku.dedupe.verify import DUPLICATE, EQUIVALENT_ID, OVERLAP
from gridwright.jobs.sudoku.derived import stages as derived
from gridwright.jobs.sudoku.derived.stages import (
    AUTOMORPHISMS,
    DROPPED,
    ERROR,
    GIVEN_SOLUTION,
    LINE,
    REASON,
    SOURCE,
    SPLIT,
    UNUSABLE,
    DerivedJob,
)
from gridwright.jobs.sudoku.derived.verify import Copying
from gridwright.jobs.sudoku.inputs.survey import ColumnSetting, InputSetting
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.packed_forms import split_of
from gridwright_solvers.sudoku.shapes import Grids

ID = Column("id", pa.int64(), "The row's place in the input, from 0")
DROPPED_TABLE = Table(
    DROPPED,
    (
        *(ID, SOURCE, LINE),
        *(replace(column, nullable=True) for column in (PUZZLE, CANONICAL)),
        *(REASON, EQUIVALENT_ID, ERROR),
    ),
)

_ROWS_A_SECOND = 100_000
_ROW_BYTES = 250
_SPLIT_EXAMPLE = "such as train=0.8,validation=0.1,test=0.1"


def _read_split(value: Any) -> Any:
    """Pairs, from text or from a job file's table. Their order decides who gets which puzzles."""
    if isinstance(value, dict):
        return list(value.items())
    if not isinstance(value, str):
        return value
    pairs = [re.fullmatch(r"\s*(.*?)\s*=\s*(\d*\.?\d+)\s*(%?)\s*", p) for p in value.split(",")]
    if not all(pairs):
        raise BadInput(f"{value!r:.80} is not a list of names and shares, {_SPLIT_EXAMPLE}.")
    return [(pair[1], float(pair[2]) / (100 if pair[3] else 1)) for pair in pairs if pair]


def _checked_split(split: tuple[tuple[str, float], ...]) -> tuple[tuple[str, float], ...]:
    names, shares = [name for name, _ in split], [share for _, share in split]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[\w-]{1,40}", n) for n in names):
        raise BadInput(f"Each split needs a short name of its own, {_SPLIT_EXAMPLE}.")
    if split and not (min(shares) > 0 and abs(sum(shares) - 1) < 1e-6):
        raise BadInput(f"The shares must be above 0 and add up to 1, {_SPLIT_EXAMPLE}.")
    return split


Split = Annotated[
    tuple[tuple[str, float], ...], BeforeValidator(_read_split), AfterValidator(_checked_split)
]


class DedupeJob(DerivedJob):
    kind: ClassVar[str] = "sudoku.dedupe"

    against: InputSetting | None = None
    against_column: ColumnSetting | None = None
    split: Split = ()
    seed: Whole = 0
    """Not drawn afresh, so that datasets which are split alike agree on every puzzle."""

    @property
    def computed(self) -> tuple[Column, ...]:
        always = (ID, SOURCE, LINE, PUZZLE, GIVEN_SOLUTION, CLUES, CANONICAL, AUTOMORPHISMS)
        return (*always, SPLIT) if self.split else always

    def settled(self, stored: Self | None) -> Self:
        if self.seed and not self.split:
            raise BadInput("--seed only decides the splits. Add --split, or leave it out.")
        if self.against_column and not self.against:
            raise BadInput("--against-column needs --against. For the inputs, use --column.")
        job = super().settled(stored)
        if self.against is None:
            return job
        try:
            against = self.surveyed(
                self.against, stored.against if stored else None, self._against_options
            )
        except BadInput as reason:  # the readers know of one flag only
            raise BadInput(str(reason).replace("--column", "--against-column")) from None
        return job.model_copy(update={"against": against})

    def default_part_rows(self) -> int:
        return 250_000

    def estimate(self) -> Estimate:
        rows = self.inputs.puzzles
        read = rows + (self.against.puzzles if self.against else 0)
        parts = count_parts(rows, self.part_rows or self.default_part_rows())
        return Estimate(rows, parts, read * _ROW_BYTES, read / _ROWS_A_SECOND)

    def is_small(self) -> bool:
        return self.inputs.is_counted and (self.against is None or self.against.is_counted)

    def gather(self, dataset: Dataset) -> None:
        super().gather(dataset)
        if self.against:
            self.against.gather(dataset)

    def stages(self, dataset: Dataset) -> Stages:
        parsed = yield from self.inputs.stages("input", self.options)
        other = None
        if self.against:
            other = yield from self.against.stages("against", self._against_options)
        buckets = count_parts(parsed.count + (other.count if other else 0), BUCKET_ROWS)
        inputs, against = Source.of(parsed, 0, self.part_rows, buckets), None
        totals: Summary = {"puzzles": parsed.count}
        if other:
            against = Source.of(other, AGAINST, self.default_part_rows(), buckets)
            ignored = (yield against.stage())["unusable"]
            totals |= {"against": other.count, "against_unusable": ignored}
        sorting, parts = Sorting(inputs, against), inputs.forms.senders
        yield inputs.stage()
        yield sorting.stage()
        kept = yield Stage("write", parts, partial(self._write_kept, sorting), self.table)
        dropped = yield Stage("record", parts, partial(_write_dropped, sorting), DROPPED_TABLE)
        totals |= {"kept": kept["rows"]} | {r: dropped[r] for r in (DUPLICATE, OVERLAP, UNUSABLE)}
        if self.split:
            totals["splits"] = {name: kept["splits"].get(name, 0) for name, _ in self.split}
        return totals

    def describe(self, totals: Summary) -> list[str]:
        puzzles = totals["puzzles"]
        lines = [f"Kept {totals['kept']:,} of {puzzles:,}. Duplicates: {totals[DUPLICATE]:,}."]
        if self.against:
            lines.append(
                f"Overlap: {totals[OVERLAP]:,} ({totals[OVERLAP] / max(puzzles, 1):.2%}) "
                f"equivalent to one of the {totals['against']:,} of --against."
            )
        if totals[UNUSABLE]:
            lines.append(f"Dropped as malformed or not 9×9: {totals[UNUSABLE]:,}.")
        if ignored := totals.get("against_unusable"):
            lines.append(f"Malformed or not 9×9 in --against, and so not compared: {ignored:,}.")
        if self.split:
            shares = (f"{totals['splits'][name]:,} {name}" for name, _ in self.split)
            lines.append(f"Splits: {', '.join(shares)}.")
        return lines

    def check_part(self, table: str, part: Part, rows: Iterator[pa.RecordBatch]) -> Iterator[str]:
        if table == DATA:
            return dedupe_checks.kept_faults(part, rows, self._splits if self.split else None)
        return dedupe_checks.dropped_faults(part, rows)

    def check_whole(self, dataset: Dataset) -> Generator[Stage, Summary, list[Fault]]:
        faults = yield from dedupe_checks.whole_faults(
            dataset, self.part_rows, self.against, self._against_options
        )
        return faults + (
            yield from Copying(self, DROPPED_TABLE, ID, self.part_rows).faults(dataset)
        )

    @property
    def _against_options(self) -> Options:
        return Options(self.against_column)

    def _splits(self, forms: Grids) -> pa.Array:
        names, shares = zip(*self.split, strict=True)
        return pa.array(names).take(split_of(forms, shares, self.seed))

    def _write_kept(self, sorting: Sorting, part: Part) -> Summary:
        splits: Counter[str] = Counter()
        for rows, first in _judged_rows(sorting, part):
            rows = rows.filter(first == derived.numbers_of(rows, ID.name))
            puzzles = derived.puzzles_of(rows)
            forms, automorphisms = canonical(puzzles)
            columns = self.columns_of(rows, puzzles, forms) | {
                ID.name: rows[ID.name],
                GIVEN_SOLUTION.name: rows["given_solution"],
                AUTOMORPHISMS.name: automorphisms,
            }
            if self.split:
                columns[SPLIT.name] = names = self._splits(forms)
                splits.update({n["values"]: n["counts"] for n in names.value_counts().to_pylist()})
            part.write(columns)
        return {"splits": dict(sorted(splits.items()))}


def _write_dropped(sorting: Sorting, part: Part) -> Summary:
    reasons, counts = (DUPLICATE, OVERLAP, UNUSABLE), np.zeros(3, np.int64)
    for rows, first in _judged_rows(sorting, part):
        is_dropped = first != derived.numbers_of(rows, ID.name)
        rows, first = rows.filter(is_dropped), first[is_dropped]
        unusable = first == NOWHERE
        reason = np.select([unusable, first < 0], [2, 1], 0)
        counts += np.bincount(reason, minlength=3)
        forms = to_texts(canonical(derived.puzzles_of(rows.filter(~unusable))).forms)
        part.write(
            {name: rows[name] for name in (ID.name, SOURCE.name, LINE.name, PUZZLE.name)}
            | {
                CANONICAL.name: spread(forms, ~unusable),
                REASON.name: pa.array(reasons).take(reason),
                EQUIVALENT_ID.name: pa.array(first - AGAINST * (first < 0), mask=unusable),
                ERROR.name: derived.errors_of(rows),
            }
        )
    return dict(zip(reasons, counts.tolist(), strict=True))


def _judged_rows(sorting: Sorting, part: Part) -> Iterator[tuple[pa.Table, NDArray[np.int64]]]:
    """A part's parsed rows, a batch at a time, each row with the place of its first equivalent."""
    span, first = sorting.inputs.span(part), sorting.first_seen(part)
    for rows in sorting.inputs.parsed.read(part.dataset, span):
        yield rows, first[derived.numbers_of(rows, ID.name) - span.start]
