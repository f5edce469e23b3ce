"""`sudoku.generate`: a corpus in which row `id` is a function of the settings and `id` alone."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import to_grids, to_texts
from gridwright.jobs.base import (
    Estimate,
    Job,
    Part,
    Stage,
    Stages,
    Summary,
    count_parts,
    settled_seed,
)
from gridwright.jobs.sudoku.columns import CANONICAL, CLUES, ID, MINIMAL, PUZZLE, SOLUTION
from gridwright.jobs.sudoku.generate.settings import MINIMAL_UNDER_SYMMETRY, Recipe
from gridwright.jobs.sudoku.generate.verify import broken_promises
from gridwright.jobs.sudoku.ratings import LEVEL, rating_arrays
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku import corpus
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.orders.fill import Sample, sample
from gridwright_solvers.sudoku.orders.order import Order
from gridwright_solvers.sudoku.rating.techniques import LEVELS

Samples = dict[Order, Sample]

_PART_SECONDS = 2.0
_SMALL_ROWS, _SMALL_SECONDS = 10_000, 60
_BUCKET_ROWS = 1_000_000

# What a row costs on one core, near enough to size parts and to estimate.
_SECONDS_BY_SIZE = {4: 5e-5, 6: 3e-4, 9: 1.7e-5, 16: 0.06, 25: 15.0}
_RATING_SECONDS = {"easy": 1e-5, "medium": 2e-5, "hard": 6e-5, "expert": 6e-4, "extreme": 4e-3}
_ANY_RATING_SECONDS, _STEPS_SECONDS = 4e-4, 3e-3


class GenerateJob(Recipe, Job):
    kind: ClassVar[str] = "sudoku.generate"
    incidental: ClassVar[frozenset[str]] = Job.incidental | {"count"}

    def settled(self, stored: Self | None) -> Self:
        for order in self.orders:
            order.refuse_if_impossible()
        job = self.model_copy(
            update={
                "seed": settled_seed(self.seed, stored.seed if stored else None),
                "rate": self.rate or self.explain or any(order.ratings for order in self.orders),
                "canonical": self.canonical or self._descends,
            }
        )
        if stored and job.identity() == stored.identity() and job.count < stored.count:
            raise BadInput(
                f"This corpus has a count of {stored.count:,}, which can be raised but not "
                f"lowered. Its first {job.count:,} rows are the ones asked for: read those, or "
                "choose another --out."
            )
        return job

    def default_part_rows(self) -> int:
        rows = max(1.0, _PART_SECONDS / self._row_seconds)
        return int(float(f"{rows:.0e}"))  # one significant digit

    def estimate(self) -> Estimate:
        row_bytes = self.size**2 * (0.75 if self.size <= 9 else 1.1)
        row_bytes += 12 * self.rate + 1200 * self.explain + 22 * self.canonical
        parts = count_parts(self.count, self.part_rows)
        return Estimate(self.count, parts, int(self.count * row_bytes), self._seconds)

    def is_small(self) -> bool:
        return self.count <= _SMALL_ROWS and self._seconds <= _SMALL_SECONDS

    def stages(self, dataset: Dataset) -> Stages:
        write = partial(self._write_part, self._samples, max(1, self.default_part_rows() // 2))
        totals = yield Stage.of_rows("generate", self.table, self.count, self.part_rows, write)
        if self._descends:
            buckets = count_parts(self.count, _BUCKET_ROWS)
            totals |= yield Stage("compare", buckets, partial(_count_equivalents, buckets))
        return totals | {"seed": self.seed}

    def describe(self, totals: Summary) -> list[str]:
        clues = {int(number): rows for number, rows in totals["clues"].items()}
        mean = sum(number * rows for number, rows in clues.items()) / self.count
        lines = [
            f"Seed {self.seed}. Clues: {mean:.1f} on average, from {min(clues)} to {max(clues)}."
        ]
        if levels := totals.get("levels"):
            found = (f"{levels[level]:,} {level}" for level in LEVELS if level in levels)
            lines.append(f"Levels: {', '.join(found)}.")
        if spare := self.count - totals["minimal"]:
            lines.append(f"{spare:,} not {'minimal' if self.size == 9 else 'proven minimal'}.")
        if "equivalent" in totals:
            lines.append(f"{totals['equivalent']:,} equivalent to an earlier row.")
        return lines

    def check_part(self, table: str, part: Part, rows: Iterator[pa.RecordBatch]) -> Iterable[str]:
        seen, at_once = 0, {16: 20, 25: 1}.get(self.size, 500 if self.rate else 50_000)
        for batch in rows:
            for start in range(0, len(batch), at_once):
                part.checkpoint()
                piece = pa.table(batch.slice(start, at_once))
                yield from broken_promises(self, piece, part.span.start + seen + start)
            seen += len(batch)
        if seen != len(part.span):
            yield f"it has {seen:,} rows, not {len(part.span):,}"

    @property
    def _descends(self) -> bool:
        return any(order.descends for order in self.orders)

    @property
    def _samples(self) -> Samples:
        """Sent with each part, since a rare order takes seconds to sample."""
        return {order: sample(order) for order in self.orders if order != Order()}

    @property
    def _seconds(self) -> float:
        return self.count * self._row_seconds

    @property
    def _row_seconds(self) -> float:
        costs = [self._seconds_to_make(order) for order in self.orders]
        return float(np.average(costs, weights=self.shares))

    def _seconds_to_make(self, order: Order) -> float:
        seconds = _SECONDS_BY_SIZE[self.size]
        if sampled := self._samples.get(order):
            seconds *= 1 + sampled.effort / sampled.hits
        if self.rate:
            seconds += _RATING_SECONDS.get(order.level or "", _ANY_RATING_SECONDS)
        return seconds + _STEPS_SECONDS * self.explain

    def _write_part(self, samples: Samples, at_once: int, part: Part) -> Summary:
        clues: Counter[str] = Counter()
        levels: Counter[str] = Counter()
        minimal = 0
        for first in part.span[::at_once]:
            ids = np.arange(first, min(first + at_once, part.span.stop))
            columns = self._columns(ids, samples)
            part.write(columns)
            clues += _tally(columns[CLUES.name])
            levels += _tally(columns.get(LEVEL.name, []))
            minimal += int(columns[MINIMAL.name].sum())
        return {"clues": clues, "minimal": minimal} | ({"levels": levels} if self.rate else {})

    def _columns(self, ids: NDArray[np.int64], samples: Samples) -> dict[str, Any]:
        assert self.seed is not None
        made = corpus.Rows.blank(len(ids), self.size)
        for order, rows in self.dealt(ids):
            made.put(rows, corpus.make(self.size, order, self.seed, ids[rows], samples.get(order)))
        columns = {
            ID.name: ids,
            PUZZLE.name: to_texts(made.puzzles),
            SOLUTION.name: to_texts(made.solutions),
            CLUES.name: np.count_nonzero(made.puzzles, axis=1),
            MINIMAL.name: made.minimal,
            MINIMAL_UNDER_SYMMETRY.name: made.minimal_under_symmetry,
        }
        if self.rate:
            columns |= rating_arrays(made.puzzles, unique=True, steps=self.explain)
        if self.canonical:
            columns[CANONICAL.name] = to_texts(canonical(made.puzzles).forms)
        return columns


def _tally(values: Any) -> Counter[str]:
    counts = pc.value_counts(pa.array(values)).to_pylist()
    return Counter({str(entry["values"]): entry["counts"] for entry in counts})


def _count_equivalents(buckets: int, part: Part) -> Summary:
    """How many rows repeat a canonical form, among the forms that hash to this part's number."""
    weights = np.random.default_rng(0).integers(2**24, size=81)
    mine = []
    for batch in part.dataset.batches(columns=[CANONICAL.name]):
        part.checkpoint()
        forms = batch.column(0)
        mine.append(forms.filter(to_grids(forms, 9) @ weights % buckets == part.number))
    forms = pa.chunked_array(mine)
    return {"equivalent": len(forms) - pc.count_distinct(forms).as_py()}
