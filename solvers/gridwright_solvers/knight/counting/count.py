"""A whole count in one process, and what a count is expected to cost."""

from typing import NamedTuple

import numpy as np

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import colour
from gridwright_solvers.knight.counting.buckets import Bucketed, advance_all
from gridwright_solvers.knight.counting.states import LIMB_BITS, WAYS, first_states, total_ways
from gridwright_solvers.knight.counting.sweep import WIDEST, Tours, sweep

LONGEST = 1000


class Effort(NamedTuple):
    """Right to within a factor of two or so."""

    states: int  # summed over all steps
    peak_states: int
    state_bytes: int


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
    """Fitted to runs of every width. Raises BadInput for a board that no sweep can take."""
    if evident_count(tours) is not None:
        return Effort(0, 0, 0)
    width, length = sorted(tours.board.sides)
    if width > WIDEST or length > LONGEST:
        raise BadInput(
            f"Counting the tours of {tours.board} is out of reach. "
            f"One side must be at most {WIDEST}, and the other at most {LONGEST:,}."
        )
    in_a_row = 21_000 * 25.5 ** (width - 5) * (1 if tours.closed else 6 if tours.start else 12)
    full_rows = length - 7 if length > 7 else 0.4 ** (8 - length)  # few states at top and bottom
    limbs = 1 + tours.board.square_count * width // 8 // LIMB_BITS
    return Effort(
        states=round(in_a_row * full_rows),
        peak_states=round(in_a_row * min(full_rows, 1) / 4),
        state_bytes=8 * (WAYS + limbs),
    )
