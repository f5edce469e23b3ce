"""The tour that a dataset holds: by its plan, or else by asking its rows."""

from typing import cast

import numpy as np

from gridwright.jobs.contents import ListedTours, OneTour, TourRows
from gridwright.jobs.knight.tour.stages import TourJob
from gridwright.views.query import sql
from gridwright.views.reader import DatasetReader
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Square, Vector, axis_names
from gridwright_solvers.knight.plan.expand import Squares
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.tour import HeldTour, Order, Tour


def tour_of(reader: DatasetReader) -> Tour | None:
    """A dataset's tour. None for another kind of job, or if too little of it is stored."""
    if not isinstance(reader.contents, OneTour):
        return None
    job = cast(TourJob, reader.job)
    if not job.has_plan:
        return None if reader.caveat or job.steps else StoredTour(job.request, reader)
    return job.tour(reader.dataset) if reader.parts.get(job.plan_table.name) else None


def require_tour(reader: DatasetReader, number: int | None = None) -> Tour:
    """The dataset's tour, or the one with this number in a list of tours."""
    if isinstance(reader.contents, ListedTours):
        return _listed_tour(reader, Request(reader.contents.board), number or 0)
    if isinstance(reader.contents, TourRows):
        raise BadInput(
            f"{reader.store.root} holds many tours, not one. Look them up with `gridwright query`."
        )
    if tour := tour_of(reader):
        return tour
    raise BadInput(f"{reader.store.root} holds no whole tour. {reader.caveat or ''}".strip())


def _listed_tour(reader: DatasetReader, request: Request, number: int) -> Tour:
    with sql.connect(reader) as connection:
        query = 'SELECT "row", col FROM data WHERE tour = ? ORDER BY step'
        path = connection.execute(query, [number]).fetchall()
    if len(path) != request.board.square_count:
        raise BadInput(f"{reader.store.root} has no tour {number}.")
    return HeldTour(request, "listing", np.array(path))


class StoredTour(Tour):
    """A tour that a search left without a plan. Every answer is a query of its rows."""

    def __init__(self, request: Request, reader: DatasetReader) -> None:
        super().__init__(request, request.method)
        self._reader = reader
        self._axes = [sql.identifier(name) for name in axis_names(self.board.axes)]

    def within(self, window: Box) -> Squares:
        """Rows of (step, square...) for the squares of a window, in order of step."""
        tests = (
            f"{axis} BETWEEN {low} AND {high}"
            for axis, low, high in zip(self._axes, *window, strict=True)
        )
        return self._array(f"FROM data WHERE {' AND '.join(tests)} ORDER BY step")

    def _square_at(self, step: int) -> Square:
        return tuple(self._squares(step, step + 1, "C")[0].tolist())

    def _step_at(self, square: Square) -> int:
        return int(self.within(Box(square, square))[0, 0])

    def _squares(self, start: int, stop: int, order: Order) -> Squares:
        rows = self._array(f"FROM data WHERE step >= {start} AND step < {stop}")
        return rows[:, 1:].copy(order)

    def _differences(self, start: int, stop: int) -> dict[Vector, int]:
        moves = ", ".join(f"{axis} - lag({axis}) OVER () AS {axis}" for axis in self._axes)
        each = f"SELECT {moves} FROM data WHERE step >= {start} AND step < {stop} OFFSET 1"
        rows = self._array(f"SELECT count(*), * FROM ({each}) GROUP BY ALL")
        return {tuple(move): count for count, *move in rows.tolist()}

    def _array(self, query: str) -> Squares:
        with sql.connect(self._reader) as connection:
            columns = connection.sql(query).fetchnumpy()
        return np.column_stack(list(columns.values())).astype(np.int64)
