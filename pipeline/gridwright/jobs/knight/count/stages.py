"""`knight count` as a job: rounds of states and a table of partial counts, or a list of tours."""

import builtins
import logging
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from typing import Any, ClassVar, Self

import pyarrow as pa
from pydantic import StrictBool, model_validator

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Estimate, Fault, Job, Part, Stage, Stages, Summary
from gridwright.jobs.exact import exact_column, read_exact
from gridwright.jobs.knight.count.listing import TOURS, Listing
from gridwright.jobs.knight.count.rounds import Sweep, count_stages
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Square, name
from gridwright_solvers.knight.counting.count import count_tours, effort, evident_count
from gridwright_solvers.knight.counting.sweep import Tours
from gridwright_solvers.knight.notation import as_sides, as_square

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
SMALL_SECONDS = 5
SMALL_LIST_ROWS = 400_000


class CountJob(Job):
    kind: ClassVar[str] = "knight.count"
    when_too_large: ClassVar[str] = "Choose a narrower board, or an --out with room for the states."

    board: str
    closed: StrictBool = False
    directed: StrictBool = False
    start: Square | None = None
    list: StrictBool = False

    @model_validator(mode="before")
    @classmethod
    def _spell_one_way(cls, given: dict[str, Any]) -> dict[str, Any]:
        if "board" not in given:
            return given
        board = Board(as_sides(given["board"]))
        if board.axes != 2:
            raise BadInput(f"Tours are counted on boards with two sides, as in 6x6; not {board}.")
        fields = given | {"board": str(board)}
        if given.get("start") is None:
            return fields
        if (start := as_square(given["start"], board.sides)) not in board:
            raise BadInput(f"The start {name(start)} is not on the {board} board. Count from 0,0.")
        return fields | {"start": start, "directed": True}  # to start somewhere gives a direction

    @property
    def tours(self) -> Tours:
        """A closed tour passes every square, so its start makes no difference to the sweep."""
        return Tours(Board(as_sides(self.board)), self.closed, None if self.closed else self.start)

    @property
    def directions(self) -> int:
        return 2 if self.directed and not self.tours.start and self.tours.board.size > 1 else 1

    @property
    def listing(self) -> Listing:
        start = self.start[0] * self.tours.board.sides[1] + self.start[1] if self.start else None
        return Listing(self.tours, self.directions, start, self.part_rows)

    def settled(self, stored: Self | None) -> Self:
        """A part must fit in memory. It reads from each of the step before, so they must be few."""
        if self.list or not self.part_rows:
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
        if self.list:
            rows = self.listing.tours * self.listing.squares
            return Estimate(
                rows, self.listing.parts, rows * 3 // 2, 4 * work.cpu_seconds + rows / 8e6
            )
        last_states = work.peak_states // 100
        rows, parts = 1 + last_states // 5000, 1 + last_states // self.part_rows
        return Estimate(rows, parts, 2 * work.peak_states * work.state_bytes, work.cpu_seconds)

    def is_small(self) -> bool:
        estimate = self.estimate()
        return estimate.rows <= SMALL_LIST_ROWS and estimate.cpu_seconds <= SMALL_SECONDS

    def answer(self) -> Summary:
        """A small job's result, with no dataset."""
        if self.list:
            return {"count": self.listing.tours, "tours": self.listing.every_tour()}
        return {"count": self.directions * count_tours(self.tours)}

    def stages(self, dataset: Dataset) -> Stages:
        if self.list:
            yield Stage("list", self.listing.parts, self.listing.write, TOURS)
            return {"count": self.listing.tours}
        return (yield from self._count(dataset, PARTIAL_COUNTS))

    def _count(self, dataset: Dataset, table: Table | None) -> Stages:
        if (known := evident_count(self.tours)) is None:
            sweep = Sweep(self.tours, self.part_rows, self.directions)
            return (yield from count_stages(sweep, dataset.scratch, table))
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

    def check_part(self, table: str, part: Part, rows: Iterator[pa.RecordBatch]) -> Iterable[str]:
        if self.list:
            return self.listing.faults(part, rows)
        counts = [read_exact(count) for batch in rows for count in batch["count"].to_pylist()]
        if None in counts:
            return ["holds a count that is not a whole number"]
        part.dataset.scratch.publish(f"sums/{part.number}", str(sum(filter(None, counts))).encode())
        return []

    def check_whole(self, dataset: Dataset) -> Generator[Stage, Summary, builtins.list[Fault]]:
        """A count has no short proof, so it is made again."""
        claims = {"The manifest says": dataset.manifest().totals.get("count")}
        if self.list:
            faults, count = self.listing.repeats(dataset), self.listing.tours
        else:
            sums = [int(dataset.scratch.read(f"sums/{n}")) for n in dataset.scratch.list("sums")]
            if len(sums) == dataset.manifest().tables[DATA].parts:
                claims["The partial counts add up to"] = sum(sums)
            faults, count = [], (yield from self._count(dataset, None))["count"]
        wrong = [f"{who} {claim}" for who, claim in claims.items() if claim != count]
        return faults + [Fault(f"{claim}, but counting again gives {count}.") for claim in wrong]


def _write_evident(count: int, part: Part) -> None:
    part.write({"states": [0], "count": [str(count)]})
