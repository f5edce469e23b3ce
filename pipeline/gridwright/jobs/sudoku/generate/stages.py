"""`sudoku.generate`: a corpus in which row `id` is a function of the settings and `id` alone."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import Rows
from gridwright.formats.puzzles.rows import to_grids, to_texts
from gridwright.jobs import rates
from gridwright.jobs.base import (
    Answer,
    Estimate,
    Job,
    LazyRows,
    Part,
    Stage,
    Stages,
    Summary,
    chosen_seed,
    count_parts,
    refuse_fewer_rows,
)
from gridwright.jobs.exchange import Exchange
from gridwright.jobs.sudoku.columns import (
    CANONICAL,
    CLUES,
    ID,
    LEVEL,
    MINIMAL,
    PUZZLE,
    SOLUTION,
    STEPS,
    count_clues,
    rating_columns,
    tally,
)
from gridwright.jobs.sudoku.forms import form_exchange, receive_forms, send_forms
from gridwright.jobs.sudoku.generate.settings import GenerateSettings
from gridwright.jobs.sudoku.rating_cost import seconds_to_rate, seconds_with_steps
from gridwright.jobs.sudoku.ratings import Checkpoint, explained_lines, rating_arrays
from gridwright.jobs.sudoku.settings import LADDER, Scale
from gridwright.units import to_one_digit
from gridwright_solvers.sudoku import corpus
from gridwright_solvers.sudoku.any_size.singles import by_singles
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.packed_forms import placed_forms
from gridwright_solvers.sudoku.orders.fill import Sample, sample
from gridwright_solvers.sudoku.orders.mix import deal
from gridwright_solvers.sudoku.orders.order import LEVELS_BY_SINGLES, Order
from gridwright_solvers.sudoku.rating.techniques import LEVELS
from gridwright_solvers.sudoku.shapes import shape_of_size

MINIMAL_UNDER_SYMMETRY = Column(
    "minimal_under_symmetry", pa.bool_(), "Whether no clue can go along with its symmetric partners"
)

EQUIVALENT, IDENTICAL = "equivalent", "identical"

Samples = dict[Order, Sample]

_MANY_PARTITIONS = 20_000
"""Beyond this, Dask takes longer to set a dataframe up than to compute its head."""
_SMALL_ROWS = 10_000

# Parts and row groups are cut by these weights, so they stay as they are when the rates change.
_PART_WEIGHT, _SMALL_WEIGHT = 2_000_000, 60_000_000
_WEIGHT_BY_SIZE = {4: 50, 6: 300, 9: 17, 16: 60_000, 25: 15_000_000}
_RATING_WEIGHTS = {"easy": 10, "medium": 20, "hard": 60, "expert": 600, "extreme": 4_000}
_ANY_RATING_WEIGHT, _STEPS_WEIGHT = 400, 3_000


class GenerateJob(GenerateSettings, Job):
    def resolved(self, stored: Self | None) -> Self:
        for order in self.orders:
            order.refuse_if_impossible()
        is_rated = any([self.rate, self.rate_to, self.explain, *(o.ratings for o in self.orders)])
        job = self.model_copy(
            update={
                "seed": chosen_seed(self.seed, stored.seed if stored else None),
                "rate": is_rated,
                "ladder": stored.ladder if stored else LADDER if is_rated else None,
                "canonical": self.canonical or self._descends,
            }
        )
        if stored and job.identity() == stored.identity():
            refuse_fewer_rows(job.count, stored.count)
        return job

    def cut_to(self, rows: int) -> Self:
        return self.model_copy(update={"count": min(rows, self.count)})

    def default_part_rows(self) -> int:
        rows = max(1.0, _PART_WEIGHT / self._mean(self._row_weight))
        return int(to_one_digit(rows))

    def estimate(self) -> Estimate:
        row_bytes = self.size**2 * (0.75 if self.size <= 9 else 1.1)
        row_bytes += 16 * self.rate + 1200 * self.explain + 22 * self.canonical
        row_bytes += 36 * bool(self.repeats)
        parts = count_parts(self.count, self.part_rows)
        seconds = self.count * self._mean(self._row_seconds)
        return Estimate(self.count, parts, int(self.count * row_bytes), seconds)

    def is_small(self) -> bool:
        weight = self.count * self._mean(self._row_weight)
        return self.count <= _SMALL_ROWS and weight <= _SMALL_WEIGHT

    def stages(self, dataset: Dataset) -> Stages:
        write = partial(self._write_part, self._samples, max(1, self.default_part_rows() // 2))
        generate = Stage.of_rows("generate", self.table, self.count, self.part_rows, write)
        found = yield [generate, *self.repeat_stages()]
        return dict(found[generate.name]) | self.repeat_totals(found) | {"seed": self.seed}

    @property
    def repeats(self) -> str | None:
        """The total that counts rows which are like an earlier one, where those are likely."""
        return IDENTICAL if self.size < 9 else EQUIVALENT if self._descends else None

    def repeat_stages(self) -> list[Stage]:
        if not self.repeats:
            return []
        column = PUZZLE if self.repeats == IDENTICAL else CANONICAL
        parts = count_parts(self.count, self.part_rows)
        forms = form_exchange("forms", parts, self.count)
        return [
            Stage("forms", parts, partial(_send_forms, column, self.size, forms)),
            Stage("compare", forms.buckets, partial(_count_distinct, forms)),
        ]

    def repeat_totals(self, found: Summary) -> Summary:
        return {self.repeats: self.count - found["compare"]["distinct"]} if self.repeats else {}

    def lazy_rows(self) -> LazyRows:
        usual = self.default_part_rows()
        at_once = min(max(usual, self.count // _MANY_PARTITIONS), 4 * usual)
        return LazyRows(range(self.count), at_once, partial(self._lazy_columns, self._samples))

    def describe(self, totals: Summary) -> list[str]:
        clues = {int(number): rows for number, rows in totals["clues"].items()}
        mean = sum(number * rows for number, rows in clues.items()) / self.count
        lines = [
            f"Seed {self.seed}. Clues: {mean:.1f} on average, from {min(clues)} to {max(clues)}."
        ]
        if levels := totals.get("levels"):
            found = (f"{levels[level]:,} {level}" for level in LEVELS if level in levels)
            lines.append(f"Levels: {', '.join(found)}.")
        if beyond := self.has_levels and self.count - sum((levels or {}).values()):
            lines.append(f"{beyond:,} beyond singles, and so without a level.")
        if self.rate_to:
            lines.append(f"Above {self.rate_to}, ratings and levels are lower bounds.")
        if spare := self.count - totals["minimal"]:
            lines.append(f"{spare:,} not {'minimal' if self.size <= 9 else 'proven minimal'}.")
        if EQUIVALENT in totals:
            lines.append(f"{totals[EQUIVALENT]:,} equivalent to an earlier row.")
        if same := totals.get(IDENTICAL):
            lines.append(f"{same:,} identical to an earlier row: sudoku dedupe --exact drops them.")
        return lines

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        rows = dataset.records()
        lines = (line for row in rows for line in _lines(row, self.scale))
        return Answer(totals | {"puzzles": rows}, lines, [" ".join(self.describe(totals))])

    def dealt(self, ids: NDArray[np.int64]) -> Iterator[tuple[Order, NDArray[np.intp]]]:
        """Each order, and where in `ids` its rows are."""
        for order, rows in zip(self.orders, deal(self.shares, ids), strict=True):
            if len(rows):
                yield order, rows

    @property
    def table(self) -> Table:
        columns = [ID, PUZZLE, SOLUTION, CLUES]
        if self.size != 9 or any(order.clues or order.symmetry for order in self.orders):
            columns.append(MINIMAL)
        if any(order.symmetry for order in self.orders):
            columns.append(MINIMAL_UNDER_SYMMETRY)
        if self.rate:
            columns += rating_columns(self.explain, self.scale.has_measures)
        elif self.has_levels:
            columns.append(LEVEL)
        if self.canonical:
            columns.append(CANONICAL)
        return Table(DATA, tuple(columns))

    @property
    def has_levels(self) -> bool:
        return self.rate or any(order.level for order in self.orders)

    @property
    def _descends(self) -> bool:
        return any(order.descends for order in self.orders)

    @property
    def _samples(self) -> Samples:
        """Sent with each part, since a rare order takes seconds to sample."""
        return {order: sample(order) for order in self.orders if not order.is_plain}

    def _mean(self, cost: Callable[[Order], float]) -> float:
        return float(np.average([cost(order) for order in self.orders], weights=self.shares))

    def _row_weight(self, order: Order) -> float:
        weight: float = _WEIGHT_BY_SIZE[self.size]
        if sampled := self._samples.get(order):
            weight = _WEIGHT_BY_SIZE[9] * (1 + sampled.effort / sampled.hits)
        if self.rate:
            weight += _RATING_WEIGHTS.get(order.level or "", _ANY_RATING_WEIGHT)
        return weight + _STEPS_WEIGHT * self.explain

    def _row_seconds(self, order: Order) -> float:
        seconds = 1 / rates.GENERATED[self.size]
        if sampled := self._samples.get(order):
            seconds = (1 + sampled.effort / sampled.hits) / rates.ORDER_EFFORT
        seconds += self.canonical / rates.nearest(rates.CANONICAL_FORMS, self.size)
        if not self.rate:
            return seconds
        rating = seconds_to_rate(self.scale.ceiling)
        if order.level:
            rating = 1 / rates.RATED_BY_LEVEL[order.level]
        return seconds + (seconds_with_steps(rating) if self.explain else rating)

    def _write_part(self, samples: Samples, at_once: int, part: Part) -> Summary:
        clues: Counter[str] = Counter()
        levels: Counter[str] = Counter()
        minimal = 0
        for first in part.span[::at_once]:
            ids = np.arange(first, min(first + at_once, part.span.stop))
            columns = self._columns(ids, samples, self.table.schema.names, part.checkpoint)
            part.write(columns)
            clues += tally(columns[CLUES.name])
            levels += tally(columns[LEVEL.name].drop_null()) if self.has_levels else Counter()
            minimal += int(columns[MINIMAL.name].sum())
        return {"clues": clues, "minimal": minimal} | (
            {"levels": levels} if self.has_levels else {}
        )

    def _lazy_columns(self, samples: Samples, span: range, wanted: Collection[str]) -> Rows:
        ids = np.arange(span.start, span.stop)
        return self._columns(ids, samples, wanted) if set(wanted) - {ID.name} else {ID.name: ids}

    def _columns(
        self,
        ids: NDArray[np.int64],
        samples: Samples,
        wanted: Collection[str],
        checkpoint: Checkpoint = lambda: None,
    ) -> dict[str, Any]:
        assert self.seed is not None
        made = corpus.CorpusRows.blank(len(ids), self.size)
        for order, rows in self.dealt(ids):
            made.put(rows, corpus.make(order, self.seed, ids[rows], samples.get(order)))
        columns = {
            ID.name: ids,
            PUZZLE.name: to_texts(made.puzzles),
            SOLUTION.name: to_texts(made.solutions),
            CLUES.name: count_clues(made.puzzles),
            MINIMAL.name: made.minimal,
            MINIMAL_UNDER_SYMMETRY.name: made.minimal_under_symmetry,
        }
        if LEVEL.name in wanted and not self.rate:
            levels = by_singles(made.puzzles, shape_of_size(self.size)).levels
            columns[LEVEL.name] = pa.array([*LEVELS_BY_SINGLES, None]).take(levels)
        elif any(column.name in wanted for column in rating_columns(steps=True)):
            columns |= rating_arrays(
                made.puzzles, True, STEPS.name in wanted, self.scale, checkpoint
            )
        if CANONICAL.name in wanted:
            columns[CANONICAL.name] = to_texts(canonical(made.puzzles).forms)
        return columns


def _lines(row: dict[str, Any], scale: Scale) -> Iterator[str]:
    """A puzzle, with all else as comments, so that the output is a puzzle file."""
    rated = (row.get(name) for name in ("rating", "level", "technique"))
    notes = ["at least"] if row.get("rating_is_lower_bound") else []
    notes += [str(value) for value in rated if value is not None]
    notes += [f"canonical={row['canonical']}"] if "canonical" in row else []
    yield row["puzzle"] + (f"  # {' '.join(notes)}" if notes else "")
    if "steps" in row:
        yield from (f"# {line}" for line in explained_lines(row, scale))


def _send_forms(column: Column, size: int, exchange: Exchange, part: Part) -> None:
    """Send each distinct form of a written part to its bucket."""
    with part.dataset.open_part(part.number) as file:
        texts = pc.unique(file.read([column.name], use_threads=False).column(0))
    send_forms(exchange, part, placed_forms(to_grids(texts, size), np.zeros(len(texts), np.int64)))


def _count_distinct(exchange: Exchange, part: Part) -> Summary:
    return {"distinct": len(np.unique(receive_forms(exchange, part)["form"]))}
