"""`knight count --list`: the tours themselves, as a table."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.jobs.base import Part
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.counting.count import count_tours, effort
from gridwright_solvers.knight.counting.listing import numbered_tours
from gridwright_solvers.knight.counting.sweep import Tours

Paths = NDArray[np.int64]
"""(tours, steps) squares, each row * width + column."""

TOURS = Table(
    DATA,
    (
        Column("tour", pa.int64(), "The tour's number, from 0"),
        Column("step", pa.int64(), "From 0"),
        Column("row", pa.int64(), "The row of the square, from 0"),
        Column("col", pa.int64(), "The column of the square, from 0"),
    ),
)

MOST_TOURS = 10_000_000
MOST_BYTES = 160_000_000
"""Of the states of all steps together."""
ROW_GROUP = 1 << 20


class Listing(NamedTuple):
    undirected: Tours
    directions: int
    start: int | None  # the square on which every tour begins, if it was chosen
    part_rows: int

    @property
    def squares(self) -> int:
        return self.undirected.board.square_count

    @property
    def tours(self) -> int:
        """How many there are. Raises BadInput if they are too many to list."""
        board, advice = self.undirected.board, "Leave out `list` to count them."
        work = effort(self.undirected)
        if work.states * work.state_bytes > MOST_BYTES:
            raise BadInput(
                f"{board} is too large for `list`, which is for small boards with at most "
                f"{MOST_TOURS:,} tours. {advice}"
            )
        if (tours := self.directions * _count(self.undirected)) > MOST_TOURS:
            raise BadInput(
                f"`list` writes at most {MOST_TOURS:,} tours, and {board} has {tours:,}. {advice}"
            )
        return tours

    @property
    def parts(self) -> int:
        return max(1, -(-self.tours // self._part_tours))

    def write(self, part: Part) -> None:
        numbers, width = self.numbers(part), self.undirected.board.sides[1]
        at_once = max(1, ROW_GROUP // self.squares)
        for first in range(0, len(numbers), at_once):
            tours = numbers[first : first + at_once]
            row, col = np.divmod(self._paths(tours).ravel(), width)
            tour, step = tours.repeat(self.squares), np.tile(np.arange(self.squares), len(tours))
            part.write({"tour": tour, "step": step, "row": row, "col": col})

    @property
    def _part_tours(self) -> int:
        return max(1, self.part_rows // self.squares)

    def numbers(self, part: Part) -> NDArray[np.int64]:
        """The numbers of a part's tours."""
        first = part.number * self._part_tours
        return np.arange(first, min(first + self._part_tours, self.tours))

    def _paths(self, numbers: NDArray[np.int64]) -> Paths:
        """A tour and its reverse have neighbouring numbers."""
        if self.squares == 1:
            return np.zeros((1, 1), np.int64)
        paths = numbered_tours(self.undirected, numbers // self.directions).astype(np.int64)
        backwards = numbers % self.directions == 1
        paths[backwards] = paths[backwards, ::-1]
        if self.undirected.closed:
            first = (paths == (self.start or 0)).argmax(axis=1, keepdims=True)
            paths = np.take_along_axis(paths, (first + np.arange(self.squares)) % self.squares, 1)
        return paths


@lru_cache(maxsize=8)
def _count(tours: Tours) -> int:
    return count_tours(tours)
