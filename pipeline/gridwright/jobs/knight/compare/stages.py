"""Searches side by side, over many boards and starts: a row of statistics for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product
from statistics import fmean
from typing import Any, Self

import pyarrow as pa

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import MOST_PARTS
from gridwright.jobs import rates
from gridwright.jobs.base import (
    Answer,
    Estimate,
    Job,
    Part,
    Stage,
    Stages,
    Summary,
    chosen_seed,
    count_parts,
)
from gridwright.jobs.knight.compare.settings import CompareSettings, side_ranges
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.construct.choose import tour_exists
from gridwright_solvers.knight.searches.attempt import Attempt
from gridwright_solvers.knight.searches.comparison import Comparison, Trial
from gridwright_solvers.knight.searches.guides import Strategy

MOST_BOARDS = 100_000

_ROW_BYTES, _PART_BYTES = 8, 5_000

# Parts are cut by these weights, so they stay as they are when the rates change.
_PART_WEIGHT, _SMALL_WEIGHT, _TRIAL_WEIGHT = 40_000_000, 150_000_000, 2_000
_NODE_WEIGHTS = {"warnsdorff": 1, "backtrack": 1, "pruned": 3, "distance": 3, "regions": 3}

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


class CompareJob(CompareSettings, Job):
    @property
    def table(self) -> Table:
        return TRIALS

    def resolved(self, stored: Self | None) -> Self:
        if len(_comparison(self)) == 0:
            raise BadInput(
                "Squirrel and Cull's rule is for square, plane boards, and none is given."
            )
        if not self.is_random:
            return self
        seed = chosen_seed(self.seed, stored.seed if stored else None)
        return self.model_copy(update={"seed": seed})

    def default_part_rows(self) -> int:
        comparison = _comparison(self)
        largest = max(comparison.boards, key=lambda board: board.square_count)
        return max(1, int(_PART_WEIGHT / _trial_weight(comparison, largest)))

    def estimate(self) -> Estimate:
        comparison = _comparison(self)
        rows, parts = len(comparison), count_parts(len(comparison), self.part_rows)
        if parts > MOST_PARTS:
            raise BadInput(f"{rows:,} searches are too many. Ask for fewer boards or starts.")
        nodes = comparison.expected_nodes.items()
        seconds = rows / rates.TRIALS + sum(n / rates.TRIAL_NODES[method] for method, n in nodes)
        return Estimate(rows, parts, rows * _ROW_BYTES + parts * _PART_BYTES, seconds)

    def is_small(self) -> bool:
        comparison = _comparison(self)
        weight = sum(n * _trial_weight(comparison, on) for on, n in comparison.trials_by_board())
        return weight <= _SMALL_WEIGHT

    def stages(self, dataset: Dataset) -> Stages:
        rows = len(_comparison(self))
        totals = yield Stage.of_rows("search", TRIALS, rows, self.part_rows, self._search)
        return {"searches": totals["searches"]}

    def _search(self, part: Part) -> Summary:
        rows = [row for _, _, row in self.results(part)]
        part.write(pa.Table.from_pylist(rows, TRIALS.schema))
        return search_totals(rows)

    def results(self, part: Part) -> Iterator[tuple[Trial, Attempt, dict[str, Any]]]:
        """Run the searches of a part, and give each with its row."""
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

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        return Answer(totals | {"seed": self.seed}, self.describe(totals))


def search_totals(rows: Iterable[dict[str, Any]]) -> Summary:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        found = row["outcome"] == "found"
        totals[" ".join(filter(None, (row["method"], row["ties"])))].update(
            runs=1,
            possible=int(bool(row["tour_exists"])),
            found=int(found),
            first_try=int(found and row["steps_back"] == 0),
            nodes=row["nodes"] or 0,
        )
    return {"searches": {search: dict(total) for search, total in totals.items()}}


def _trial_weight(comparison: Comparison, board: Board) -> float:
    methods = (strategy.method for strategy in comparison.strategies)
    return _TRIAL_WEIGHT + fmean(
        comparison.likely_nodes(board, m) * _NODE_WEIGHTS[m] for m in methods
    )


def _row(number: int, trial: Trial, result: Attempt) -> dict[str, Any]:
    exists = (
        tour_exists(trial.request) if result.outcome == "undecided" else result.outcome == "found"
    )
    where = number, *trial.board.sides, *trial.start, trial.strategy.method, trial.strategy.ties
    work = result.nodes, result.steps_back, result.first_try, result.longest
    names = (column.name for column in TRIALS.columns)
    return dict(zip(names, (*where, result.outcome, exists, *work), strict=True))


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
    ranges = side_ranges(text)
    return product(*ranges) if len(ranges) == 2 else ((side, side) for side in ranges[0])
