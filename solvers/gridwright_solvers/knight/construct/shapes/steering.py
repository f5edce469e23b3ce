"""Moving the end of a tour to a square nearby, by Pósa's rotations.

If the last square is a move from the square of step k, the steps after k can be walked backwards:

    0 ... k  k+1 ... last      ->      0 ... k  last ... k+1

That is again a tour, with another end. An end that is steered across the seam of an odd cylinder
or torus lands on a colour that no tour of the flat board could end on.
"""

from heapq import heappop, heappush

from gridwright_solvers.knight.board import Board, Square, minus
from gridwright_solvers.knight.plan.lookup import square_at, step_at
from gridwright_solvers.knight.plan.nodes import Plan, chain
from gridwright_solvers.knight.plan.reshape import backwards, stretch

BUDGET = 300

Pivots = tuple[int, ...]
"""The step k of each rotation, in order."""


def steered(board: Board, tour: Plan, end: Square) -> Plan | None:
    """A tour with the same start and this end; None if a few hundred rotations find none."""

    def square(pivots: Pivots, step: int) -> Square:
        return square_at(tour, _renumbered(step, pivots[::-1], tour.length))

    queue: list[tuple[int, Pivots, Square]] = [(0, (), tour.last)]
    seen = set()
    for _ in range(BUDGET):
        if not queue:
            break
        _, pivots, last = heappop(queue)
        if last == end:
            return _rotated(tour, pivots)
        for neighbour in board.neighbours(last):
            pivot = _renumbered(step_at(tour, neighbour) or 0, pivots, tour.length)
            new_last = square(pivots, pivot + 1)
            if new_last != last and (neighbour, new_last) not in seen:
                seen.add((neighbour, new_last))
                heappush(queue, (_distance(board, new_last, end), (*pivots, pivot), new_last))
    return None


def _renumbered(step: int, pivots: Pivots, length: int) -> int:
    for pivot in pivots:
        step = step if step <= pivot else length + pivot - step
    return step


def _rotated(tour: Plan, pivots: Pivots) -> Plan:
    for pivot in pivots:
        tail = stretch(tour, pivot + 1, tour.length)
        tour = chain(stretch(tour, 0, pivot + 1), tail and backwards(tail))
    return tour


def _distance(board: Board, one: Square, other: Square) -> int:
    there, back = board.wrapped(minus(one, other)), board.wrapped(minus(other, one))
    return sum(min(abs(a), abs(b)) for a, b in zip(there, back, strict=True))
