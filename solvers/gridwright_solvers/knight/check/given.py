"""Checks that a stored tour makes its given moves, from the steps at which it visits their ends."""

from collections.abc import Iterator, Sequence

import numpy as np

from gridwright_solvers.knight.board import name
from gridwright_solvers.knight.check.coverage import MOST_NAMED, Integers
from gridwright_solvers.knight.request import Request

NEVER = -1


class GivenCheck:
    def __init__(self, request: Request) -> None:
        self._request, board = request, request.board
        ends = np.array([board.index(square) for move in request.given for square in move])
        self._cells, places = np.unique(ends, return_inverse=True)
        self._moves = places.reshape(-1, 2)

    def visits(self, start: int, squares: Sequence[Integers]) -> Integers:
        """Rows of (step, cell) for those of the steps from `start` that land on a given square."""
        cells = np.ravel_multi_index(tuple(squares), self._request.board.sides, mode="clip")
        found = np.flatnonzero(np.isin(cells, self._cells))
        return np.column_stack([start + found, cells[found]])

    def faults(self, stored: range, visits: Integers) -> Iterator[str]:
        """The moves that these steps of the tour show to be missing, given all their visits."""
        request, last = self._request, self._request.board.square_count - 1
        steps = np.full(len(self._cells), NEVER)
        steps[np.searchsorted(self._cells, visits[:, 1])] = visits[:, 0]
        early, late = np.sort(steps[self._moves]).T
        is_made = (late - early == 1) | (request.closed & (early == 0) & (late == last))
        # At an end of a stretch, a move may lead to a step that is not stored.
        open_ends = [] if len(stored) > last else [stored[0], stored[-1]]
        if not request.closed:
            open_ends = [step for step in open_ends if step not in (0, last) or len(stored) == 1]
        is_sound = np.where(early == NEVER, np.isin(late, [NEVER, *open_ends]), is_made)
        for index in np.flatnonzero(~is_sound)[:MOST_NAMED]:
            one, other = map(name, request.given[index])
            yield f"The tour does not make the given move between {one} and {other}."
