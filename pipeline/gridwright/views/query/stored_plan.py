"""SQL over a tour that is stored as a plan. Its squares are computed as a query asks for them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import duckdb
import numpy as np
import pyarrow as pa
from duckdb.func import ARROW, SPECIAL

from gridwright.dataset.columns import DATA
from gridwright.jobs.contents import OneTour
from gridwright.views.query.quoting import identifier
from gridwright.views.reader import DatasetReader
from gridwright_solvers.errors import JobFailed
from gridwright_solvers.knight.board import axis_names

if TYPE_CHECKING:
    from gridwright.jobs.knight.tour.stages import TourJob
    from gridwright_solvers.knight.tour import Tour

MOST_SCANNED = 10**9
"""No condition shortens a scan of computed rows, so a longer tour is read a stretch at a time."""
SQUARES_PER_LOOKUP = 1000
"""So many consecutive squares cost as much as one lookup."""


class StoredPlan:
    def __init__(self, reader: DatasetReader) -> None:
        self._reader, self._board = reader, cast(OneTour, reader.contents).board
        self._axes = axis_names(self._board.axes)

    def define(self, connection: duckdb.DuckDBPyConnection, prefix: str) -> str | None:
        """Define `square_at`, `step_at` and `stretch`. Returns a query for all squares, if few."""
        whole = duckdb.sqltypes.BIGINT
        square = connection.struct_type(dict.fromkeys(self._axes, whole))
        functions: Any = (
            ("square_of_integer", self._squares_at, [whole], square),
            ("step_of_struct", self._steps_at, [square], whole),
        )
        for name, *definition in functions:
            connection.create_function(
                prefix + name, *definition, type=ARROW, null_handling=SPECIAL
            )
        square_of_integer, square_at, step_of_struct, step_at, stretch = (
            identifier(prefix + name)
            for name in ("square_of_integer", "square_at", "step_of_struct", "step_at", "stretch")
        )
        axes, length = ", ".join(map(identifier, self._axes)), self._board.square_count
        step, a, b = map(self._exact, ("step", "a", "b"))
        exact_axes = ", ".join(self._exact(identifier(axis)) for axis in self._axes)
        connection.execute(
            f"CREATE MACRO {square_at}(step) AS {square_of_integer}({step});"
            f"CREATE MACRO {step_at}({axes}) AS {step_of_struct}(row({exact_axes}));"
            f"CREATE MACRO {stretch}(a, b) AS TABLE SELECT step, unnest({square_at}(step)) "
            f"FROM range(greatest({a}, 0), least({b}, {length})) AS steps(step)"
        )
        return f"FROM {stretch}(0, {length})" if length <= MOST_SCANNED else None

    def _exact(self, number: str) -> str:
        """SQL for a number as an integer. SQL reads 1e16 + 1 as a float, which loses the 1."""
        is_vague = f"{number} BETWEEN {2**53} AND {self._board.square_count}"
        refusal = (
            "error('A float this large is not exact. Write it in full, or as 1e16::BIGINT + 1.')"
        )
        return f"if(typeof({number}) = 'DOUBLE' AND {is_vague}, {refusal}, {number}::BIGINT)"

    @cached_property
    def _tour(self) -> "Tour":
        if not self._reader.parts.get(DATA):
            raise JobFailed("The plan is not stored. `gridwright resume` writes it.")
        return cast("TourJob", self._reader.job).tour(self._reader.dataset)

    def _squares_at(self, asked: pa.ChunkedArray) -> pa.Array:
        """Null for what is no step of the tour."""
        steps = asked.fill_null(-1).to_numpy()
        known = (steps >= 0) & (steps < self._board.square_count)
        squares = np.zeros((len(steps), self._board.axes), np.int64)
        if len(steps := steps[known]):
            first, last = int(steps.min()), int(steps.max())
            if last - first < SQUARES_PER_LOOKUP * (len(steps) - 1):
                squares[known] = self._tour.squares(first, last + 1)[steps - first]
            else:
                squares[known] = list(map(self._tour.square_at, steps.tolist()))
        return pa.StructArray.from_arrays(list(squares.T), self._axes, mask=pa.array(~known))

    def _steps_at(self, asked: pa.ChunkedArray) -> pa.Array:
        """Null for what is no square of the board."""
        squares = zip(*(axis.fill_null(-1).to_pylist() for axis in asked.flatten()), strict=True)
        steps = [self._tour.step_at(at) if at in self._board else None for at in squares]
        return pa.array(steps, pa.int64())
