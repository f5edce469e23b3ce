"""A whole count in one process, and what a count is expected to cost."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import colour
from gridwright_solvers.knight.counting.buckets import Bucketed, advance_all
from gridwright_solvers.knight.counting.states import LIMB_BITS, WAYS, first_states, total_ways
from gridwright_solvers.knight.counting.sweep import WIDEST, Tours, sweep

LONGEST = 1000

_STATES_IN_A_ROW = {3: 64, 4: 420, 5: 20_500, 6: 690_000, 7: 14_000_000, 8: 640_000_000}
"""Of closed tours, by the width: summed over the steps of a row that is far from both ends."""
_OPEN_FACTOR, _START_FACTOR = 10, 7
_FIRST_ROWS = {True: (1e-4, 0.005, 0.06, 0.5, 0.9, 1), False: (4e-4, 0.02, 0.14, 0.58, 0.92, 1)}
_LAST_ROWS = {True: (1e-5, 5e-4, 0.07, 0.35, 0.73, 1), False: (1e-5, 0.002, 0.19, 0.58, 0.87, 1)}
"""The shares of those states that the rows near each end have, by whether the tours are closed."""
_PEAK_OVER_MEAN = 1.2


class Effort(NamedTuple):
    """Of a whole count or of one step, right to within a factor of two."""

    states: int  # summed over the steps
    peak_states: int
    state_bytes: int  # at the end, when the numbers of ways are longest


def count_tours(tours: Tours) -> int:
    if (known := evident_count(tours)) is not None:
        return known
    current = beginning()
    for step in sweep(tours):
        current = advance_all([current], step)
    return total_ways(current.states)


def beginning() -> Bucketed:
    return Bucketed(np.array([0, 1]), first_states())


def evident_count(tours: Tours) -> int | None:
    """The count, where it takes no sweep however large the board."""
    board, closed, start = tours
    if board.square_count == 1:
        return 0 if closed else 1
    if min(board.sides) <= board.reach:  # it falls apart: every move skips a line, or there is none
        return 0
    if board.square_count % 2 and (
        closed or (start and colour(start))
    ):  # the colours must alternate
        return 0
    return None


def effort(tours: Tours) -> Effort:
    """Raises BadInput for a board that no sweep can take."""
    if not (steps := effort_by_step(tours)):
        return Effort(0, 0, 0)
    states, peaks, sizes = zip(*steps, strict=True)
    return Effort(sum(states), max(peaks), max(sizes))


@lru_cache(maxsize=8)
def effort_by_step(tours: Tours) -> list[Effort]:
    """The states that each step of the sweep leaves, fitted to runs of every width."""
    if evident_count(tours) is not None:
        return []
    width, length = sorted(tours.board.sides)
    if width > WIDEST or length > LONGEST:
        raise BadInput(
            f"Counting the tours of {tours.board} is out of reach. "
            f"One side must be at most {WIDEST}, and the other at most {LONGEST:,}."
        )
    factor = 1 if tours.closed else _START_FACTOR if tours.start else _OPEN_FACTOR
    in_a_row = -(-width // 2)
    rows = (np.arange(length * in_a_row) + 0.5) / in_a_row - 0.5
    shares = _share(_FIRST_ROWS[tours.closed], rows) * _share(_LAST_ROWS[tours.closed], rows[::-1])
    states = np.ceil(shares * factor * _STATES_IN_A_ROW[width] / in_a_row).tolist()
    bits = [(step // in_a_row + 1) * width * width // 8 for step in range(len(states))]
    return [
        Effort(int(mean), round(_PEAK_OVER_MEAN * mean), 8 * (WAYS + 1 + used // LIMB_BITS))
        for mean, used in zip(states, bits, strict=True)
    ]


def _share(by_row: Sequence[float], rows: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.asarray(np.exp(np.interp(rows, range(len(by_row)), np.log(by_row))))
