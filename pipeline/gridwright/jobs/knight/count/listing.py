"""`knight count --list`: the tours as a table, and checking them by the rules alone."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Fault, Part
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
MOST_STATES = 2_000_000
ROW_GROUP = 1 << 20
_DIGESTS = "digests"


class Listing(NamedTuple):
    undirected: Tours
    directions: int
    start: int | None  # the square on which every tour begins, if it was chosen
    part_rows: int

    @property
    def squares(self) -> int:
        return self.undirected.board.size

    @property
    def tours(self) -> int:
        """How many there are. Raises BadInput if they are too many to list."""
        board, advice = self.undirected.board, "Leave out --list to count them."
        if effort(self.undirected).states > MOST_STATES:
            raise BadInput(
                f"{board} is too large for --list, which is for small boards with at most "
                f"{MOST_TOURS:,} tours. {advice}"
            )
        if (tours := self.directions * _count(self.undirected)) > MOST_TOURS:
            raise BadInput(
                f"--list writes at most {MOST_TOURS:,} tours, and {board} has {tours:,}. {advice}"
            )
        return tours

    @property
    def parts(self) -> int:
        return max(1, -(-self.tours // self._part_tours))

    def every_tour(self) -> list[list[list[int]]]:
        if not self.tours:
            return []
        squares = np.divmod(self._paths(np.arange(self.tours)), self.undirected.board.sides[1])
        return list(np.stack(squares, axis=-1).tolist())

    def write(self, part: Part) -> None:
        numbers, width = self._numbers(part), self.undirected.board.sides[1]
        at_once = max(1, ROW_GROUP // self.squares)
        for first in range(0, len(numbers), at_once):
            tours = numbers[first : first + at_once]
            row, col = np.divmod(self._paths(tours).ravel(), width)
            tour, step = tours.repeat(self.squares), np.tile(np.arange(self.squares), len(tours))
            part.write({"tour": tour, "step": step, "row": row, "col": col})

    def faults(self, part: Part, rows: Iterator[pa.RecordBatch]) -> Iterator[str]:
        table, numbers = pa.Table.from_batches(rows, TOURS.schema), self._numbers(part)
        if table.num_rows != len(numbers) * self.squares or any(
            c.null_count for c in table.columns
        ):
            yield f"does not hold the {len(numbers):,} whole tours that belong in it"
        elif table.num_rows:
            tour, step, row, col = (c.to_numpy().reshape(-1, self.squares) for c in table.columns)
            paths = row * self.undirected.board.sides[1] + col
            numbered = (tour == numbers[:, None]) & (step == np.arange(self.squares))
            broken = {"is misnumbered": ~numbered.all(axis=1)} | self._broken_rules(row, col, paths)
            for rule, tours in broken.items():
                yield from (f"tour {number} {rule}" for number in numbers[tours][:1])
            part.dataset.scratch.publish(f"{_DIGESTS}/{part.number}", _digests(paths).tobytes())

    def repeats(self, dataset: Dataset) -> list[Fault]:
        """With none, and every tour sound, the list is complete: it is as long as the count."""
        notes = [dataset.scratch.read(f"{_DIGESTS}/{n}") for n in dataset.scratch.list(_DIGESTS)]
        digests = np.sort(np.frombuffer(b"".join(notes), np.uint64))
        repeats = np.count_nonzero(digests[1:] == digests[:-1])
        return [Fault(f"Tours that are listed more than once: {repeats:,}.")] if repeats else []

    @property
    def _part_tours(self) -> int:
        return max(1, self.part_rows // self.squares)

    def _numbers(self, part: Part) -> NDArray[np.int64]:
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

    def _broken_rules(self, row: Paths, col: Paths, paths: Paths) -> dict[str, NDArray[np.bool_]]:
        (height, width), closed = self.undirected.board.sides, self.undirected.closed
        on_board = (row >= 0) & (row < height) & (col >= 0) & (col < width)
        once = np.sort(paths) == np.arange(self.squares)
        leaps = abs((np.roll(row, -1, 1) - row) * (np.roll(col, -1, 1) - col)) == 2
        first = paths[:, 0] if self.start is None and not closed else self.start or 0
        either_way = self.directions == 2 or self.start is not None
        return {
            "does not visit each square once": ~(on_board & once).all(axis=1),
            "has a move that is not a knight's": ~leaps[:, : None if closed else -1].all(axis=1),
            "begins on the wrong square": paths[:, 0] != first,
            "runs the wrong way": (paths[:, int(closed)] > paths[:, -1]) & (not either_way),
        }


@lru_cache(maxsize=8)
def _count(tours: Tours) -> int:
    return count_tours(tours)


def _digests(paths: Paths) -> NDArray[np.uint64]:
    weights = np.random.default_rng(0).integers(0, 2**64, paths.shape[1], np.uint64)
    return np.asarray(paths.astype(np.uint64) @ weights)
