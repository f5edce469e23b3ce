"""Searches side by side, over many boards and starts: a row of statistics for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product, zip_longest
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
import pyarrow as pa
from pydantic import BeforeValidator, Field, field_validator, model_validator

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import MOST_PARTS
from gridwright.jobs.base import (
    Estimate,
    Job,
    Part,
    Positive,
    Stage,
    Stages,
    Summary,
    Whole,
    count_parts,
    settled_seed,
)
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Topology
from gridwright_solvers.knight.check.foreign import Claim, judge
from gridwright_solvers.knight.request import Ties
from gridwright_solvers.knight.searches.attempt import Attempt, check_size, squares_of
from gridwright_solvers.knight.searches.comparison import Comparison, Trial
from gridwright_solvers.knight.searches.guides import Strategy
from gridwright_solvers.numerals import whole_number

Search = Literal["warnsdorff", "pruned", "backtrack", "distance", "regions"]

MOST_BOARDS = 100_000

_PART_SECONDS, _SMALL_SECONDS = 4.0, 15.0
_ROW_BYTES, _PART_BYTES = 8, 5_000

TRIALS = Table(
    DATA,
    (
        Column("id", pa.int64(), "The row's number, from 0"),
        Column("rows", pa.int64(), "The board's rows"),
        Column("cols", pa.int64(), "The board's columns"),
        Column("start_row", pa.int64(), "The start's row, from 0"),
        Column("start_col", pa.int64(), "The start's column, from 0"),
        Column("method", pa.string(), "The search", repetitive=True),
        Column("ties", pa.string(), "Warnsdorff's tie rule", nullable=True, repetitive=True),
        Column("outcome", pa.string(), "found, exhausted or undecided", repetitive=True),
        Column("tour_exists", pa.bool_(), "Whether there was a tour to find", nullable=True),
        Column("nodes", pa.int64(), "Moves made, those taken back included"),
        Column("steps_back", pa.int64(), "Moves taken back"),
        Column("first_try", pa.int64(), "Squares on the path at the first step back, or the end"),
        Column("longest", pa.int64(), "Squares on the longest path"),
    ),
)


def _listed(value: Any) -> Any:
    """A list, or its items with commas between."""
    items = value if isinstance(value, list | tuple) else [value]
    return [word.strip() for item in items for word in str(item).split(",")]


Listed = BeforeValidator(_listed)


class CompareJob(Job):
    kind = "knight.compare"

    boards: Annotated[tuple[str, ...], Listed, Field(min_length=1)]
    methods: Annotated[tuple[Search, ...], Listed, Field(min_length=1)] = get_args(Search)
    ties: Annotated[tuple[Ties, ...], Listed, Field(min_length=1)] = get_args(Ties)
    starts: Positive | None = 1
    closed: bool = False
    topology: Topology = "plane"
    budget: Positive | None = None
    seed: Whole | None = None

    @field_validator("starts", mode="before")
    @classmethod
    def _all_starts(cls, starts: Any) -> Any:
        return None if starts == "all" else starts

    @field_validator("methods", "ties")
    @classmethod
    def _each_once(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in get_args(Search) + get_args(Ties) if name in names)

    @field_validator("boards")
    @classmethod
    def _plainly_written(cls, boards: tuple[str, ...]) -> tuple[str, ...]:
        return tuple("x".join(map(_range_text, _ranges(text))) for text in boards)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "warnsdorff" not in self.methods and self.ties != get_args(Ties):
            raise BadInput("Ties are for the method warnsdorff. Add it, or leave out the ties.")
        if self.seed is not None and not self._is_random:
            raise BadInput("A seed is for random ties. Choose them, or leave out the seed.")
        return self

    @property
    def _is_random(self) -> bool:
        return "warnsdorff" in self.methods and "random" in self.ties

    def settings(self) -> dict[str, Any]:
        return super().settings() | ({"starts": "all"} if self.starts is None else {})

    def settled(self, stored: Self | None) -> Self:
        if len(_comparison(self)) == 0:
            raise BadInput(
                "Squirrel and Cull's rule is for square, plane boards, and none is given."
            )
        if not self._is_random:
            return self
        seed = settled_seed(self.seed, stored.seed if stored else None)
        return self.model_copy(update={"seed": seed})

    def default_part_rows(self) -> int:
        comparison = _comparison(self)
        largest = max(comparison.boards, key=lambda board: board.size)
        return max(1, int(_PART_SECONDS / comparison.trial_seconds(largest)))

    def estimate(self) -> Estimate:
        comparison = _comparison(self)
        rows, parts = len(comparison), count_parts(len(comparison), self.part_rows)
        if parts > MOST_PARTS:
            raise BadInput(f"{rows:,} searches are too many. Ask for fewer boards or starts.")
        return Estimate(rows, parts, rows * _ROW_BYTES + parts * _PART_BYTES, comparison.seconds())

    def is_small(self) -> bool:
        return _comparison(self).seconds() <= _SMALL_SECONDS

    def stages(self, dataset: Dataset) -> Stages:
        rows = len(_comparison(self))
        totals = yield Stage.of_rows("search", TRIALS, rows, self.part_rows, self._search)
        return {"searches": totals["searches"]}

    def _search(self, part: Part) -> Summary:
        rows = [row for _, _, row in self._results(part)]
        part.write(pa.Table.from_pylist(rows, TRIALS.schema))
        totals: dict[str, Counter[str]] = defaultdict(Counter)
        for row in rows:
            found = row["outcome"] == "found"
            totals[" ".join(filter(None, (row["method"], row["ties"])))].update(
                runs=1,
                possible=int(bool(row["tour_exists"])),
                found=int(found),
                first_try=int(found and row["steps_back"] == 0),
                nodes=row["nodes"],
            )
        return {"searches": {search: dict(total) for search, total in totals.items()}}

    def _results(self, part: Part) -> Iterator[tuple[Trial, Attempt, dict[str, Any]]]:
        for number, trial in zip(part.span, _comparison(self).trials(part.span), strict=True):
            part.checkpoint()
            result = trial.run(part.checkpoint)
            yield trial, result, _row(number, trial, result)

    def describe(self, totals: Summary) -> list[str]:
        keys = "runs", "possible", "found", "first_try", "nodes"
        layout = "{:<21}{:>10}{:>10}{:>10}{:>11}{:>16}"
        lines = [layout.format("search", *(key.replace("_", " ") for key in keys))]
        for search, total in sorted(totals["searches"].items()):
            lines.append(layout.format(search, *(f"{total[key]:,}" for key in keys)))
        return lines if self.seed is None else [*lines, f"The seed of the random ties: {self.seed}"]

    def check_part(self, table: str, part: Part, rows: Iterator[pa.RecordBatch]) -> Iterable[str]:
        """The statistics can only be repeated. What the searches conclude is checked apart."""
        stored = (row for batch in rows for row in batch.to_pylist())
        for row, repeated in zip_longest(stored, self._results(part)):
            if row is None or repeated is None:
                yield f"The part should hold {len(part.span):,} searches, and does not."
                return
            trial, result, expected = repeated
            for column in (column for column in expected if row[column] != expected[column]):
                yield (
                    f"Search {expected['id']} has {column} {row[column]!r}, "
                    f"but repeating it gives {expected[column]!r}."
                )
            if not _is_sound(trial, result):
                yield f"Search {expected['id']} is wrong about its board: {result.outcome}."


def _row(number: int, trial: Trial, result: Attempt) -> dict[str, Any]:
    exists = trial.tour_exists() if result.outcome == "undecided" else result.outcome == "found"
    where = number, *trial.board.sides, *trial.start, trial.strategy.method, trial.strategy.ties
    work = result.nodes, result.steps_back, result.first_try, result.longest
    names = (column.name for column in TRIALS.columns)
    return dict(zip(names, (*where, result.outcome, exists, *work), strict=True))


def _is_sound(trial: Trial, result: Attempt) -> bool:
    if result.outcome != "found":
        return result.outcome == "undecided" or not trial.tour_exists()
    squares = squares_of(trial.board, result.cells)
    verdict = judge(Claim(trial.board, np.arange(len(squares)), squares))
    from_start = tuple(squares[0]) == trial.start
    return not verdict.faults and from_start and (verdict.closed or not trial.closed)


@lru_cache(maxsize=2)
def _comparison(job: CompareJob) -> Comparison:
    every = (sides for text in job.boards for sides in _sides(text))
    listed = list(islice(every, MOST_BOARDS + 1))
    if len(listed) > MOST_BOARDS:
        raise BadInput(f"A comparison takes up to {MOST_BOARDS:,} boards. Narrow the ranges.")
    strategies = [
        Strategy(method, ties, job.seed or 0)
        for method in job.methods
        for ties in (job.ties if method == "warnsdorff" else [None])
    ]
    boards = [Board(sides, job.topology) for sides in dict.fromkeys(listed)]
    return Comparison(boards, strategies, job.starts, job.closed, job.budget)


def _sides(text: str) -> Iterable[tuple[int, ...]]:
    ranges = _ranges(text)
    return product(*ranges) if len(ranges) == 2 else ((side, side) for side in ranges[0])


def _ranges(text: str) -> list[range]:
    """The sides of `8x8`, `5:40` or `3:5x10:20`."""
    try:
        bounds = [list(map(whole_number, side.split(":"))) for side in re.split("[xX×]", text)]
    except BadInput:
        bounds = [[]]
    if len(bounds) > 2 or not all(0 < len(ends) < 3 and 0 < ends[0] <= ends[-1] for ends in bounds):
        raise BadInput(
            f"{text!r:.60} is not a board of two sides or a range of them. Write 8x8, "
            "5:40 for the square boards from 5x5 to 40x40, or 3:5x10:20."
        )
    check_size(Board((bounds[0][-1], bounds[-1][-1])))
    return [range(ends[0], ends[-1] + 1) for ends in bounds]


def _range_text(sides: range) -> str:
    return str(sides[0]) if len(sides) == 1 else f"{sides[0]}:{sides[-1]}"
