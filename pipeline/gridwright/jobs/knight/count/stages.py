"""`knight count` as a job: rounds of states and a table of partial counts, or a list of tours."""

import builtins
import logging
from functools import partial
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.jobs import rates
from gridwright.jobs.base import Answer, Estimate, Job, Part, Stage, Stages, Summary
from gridwright.jobs.exact import exact_column
from gridwright.jobs.knight.count.listing import TOURS, Listing
from gridwright.jobs.knight.count.rounds import Rounds, round_stages, seconds_by_step
from gridwright.jobs.knight.count.settings import TourCountSettings
from gridwright_solvers.knight.board import Board, name
from gridwright_solvers.knight.counting.count import effort, effort_by_step, evident_count
from gridwright_solvers.knight.counting.sweep import Tours
from gridwright_solvers.knight.notation import as_sides

log = logging.getLogger("gridwright")

PARTIAL_COUNTS = Table(
    DATA,
    (
        Column("states", pa.int64(), "A number of states, two rows before the sweep's end"),
        exact_column("count", "The tours that pass through those states"),
    ),
)

PART_BYTES = 72 << 20
PART_SQUARES = 4_000_000
MOST_PARTS_A_STEP = 500
SMALL_LIST_ROWS = 400_000
SMALL_WEIGHT, STATE_WEIGHT = 1_000_000_000, 37.5
"""A state weighs so much more than its bytes."""


class TourCountJob(TourCountSettings, Job):
    when_too_large: ClassVar[str] = "Choose a narrower board, or an `out` with room for the states."

    @property
    def table(self) -> Table:
        return TOURS if self.list else PARTIAL_COUNTS

    @property
    def tours(self) -> Tours:
        """A closed tour passes every square, so its start makes no difference to the sweep."""
        return Tours(Board(as_sides(self.board)), self.closed, None if self.closed else self.start)

    @property
    def directions(self) -> int:
        return (
            2 if self.directed and not self.tours.start and self.tours.board.square_count > 1 else 1
        )

    @property
    def listing(self) -> Listing:
        start = self.start[0] * self.tours.board.sides[1] + self.start[1] if self.start else None
        return Listing(self.tours, self.directions, start, self.part_rows)

    def resolved(self, stored: Self | None) -> Self:
        """A part must fit in memory. It reads from each of the step before, so they must be few."""
        if self.list or not self.part_rows or stored:  # a folder keeps its own size
            return self
        least, most = effort(self.tours).peak_states // MOST_PARTS_A_STEP, self.default_part_rows()
        states = min(max(self.part_rows, least), most)
        if states != self.part_rows:
            log.info(f"Using parts of {states:,} states, the nearest size that suits this board.")
        return self.model_copy(update={"part_rows": states})

    def default_part_rows(self) -> int:
        """For a count these are states, which decide the memory that a worker needs."""
        return PART_SQUARES if self.list else PART_BYTES // max(effort(self.tours).state_bytes, 1)

    def estimate(self) -> Estimate:
        work = effort(self.tours)
        seconds = sum(seconds_by_step(self.tours))
        if self.list:
            rows = self.listing.tours * self.listing.squares
            seconds = 4 * seconds + rows / rates.LISTED_SQUARES
            return Estimate(rows, self.listing.parts, rows // 2, seconds)
        last_states = work.peak_states // 100
        rows, parts = 1 + last_states // 5000, 1 + last_states // self.part_rows
        return Estimate(rows, parts, 2 * work.peak_states * work.state_bytes, seconds)

    def least_seconds(self, estimate: Estimate) -> float:
        if self.list:
            return super().least_seconds(estimate)
        steps = zip(seconds_by_step(self.tours), effort_by_step(self.tours), strict=True)
        return sum(seconds / (1 + step.states // self.part_rows) for seconds, step in steps)

    def is_small(self) -> bool:
        work = effort(self.tours)
        weight = work.states * (STATE_WEIGHT + work.state_bytes) * (4 if self.list else 1)
        return self.estimate().rows <= SMALL_LIST_ROWS and weight <= SMALL_WEIGHT

    def stages(self, dataset: Dataset) -> Stages:
        if self.list:
            yield Stage("list", self.listing.parts, self.listing.write, TOURS)
            return {"count": self.listing.tours}
        return (yield from self.count_stages(PARTIAL_COUNTS))

    def count_stages(self, table: Table | None) -> Stages:
        """The partial counts go into `table`, if there is one."""
        if (known := evident_count(self.tours)) is None:
            rounds = Rounds(self.tours, self.part_rows, self.directions)
            return (yield from round_stages(rounds, table))
        if table:
            yield Stage("finish", 1, partial(_write_evident, known), table)
        return {"count": known, "states": 0}

    def describe(self, totals: Summary) -> builtins.list[str]:
        direction = "" if self.start else "directed " if self.directed else "undirected "
        tours = (
            f"{direction}{'closed' if self.closed else 'open'} tour{'s' * (totals['count'] != 1)}"
        )
        origin = f" from {name(self.start)}" if self.start else ""
        return [f"{self.board} has {totals['count']:,} {tours}{origin}."]

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        content = {"count": totals["count"]}
        if self.list:
            rows = dataset.read()
            squares = np.column_stack([rows["row"], rows["col"]])
            content["tours"] = squares.reshape(-1, self.listing.squares, 2).tolist()
        tours = (" ".join(map(name, tour)) for tour in content.get("tours", []))
        return Answer(content, [*tours, *self.describe(totals)])


def _write_evident(count: int, part: Part) -> None:
    part.write({"states": [0], "count": [str(count)]})
