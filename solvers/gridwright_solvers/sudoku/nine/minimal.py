"""Take clues away from unique puzzles, each only if the puzzle stays unique.

A clue can go if the puzzle without it has no solution with another digit in its cell. Each lane
strips one puzzle: it goes on to the next clue that needs a search, searches, and goes on again.
Whether a clue can go is a fact about the puzzle, so no result depends on how the search works.

Clues may be tied in orbits, which go or stay whole. `orbits` gives each cell its orbit's number,
and an order lists the cells of an orbit side by side.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.accelerate.lanes import WIDE, lane_of
from gridwright_solvers.errors import Undecided
from gridwright_solvers.sudoku.nine.boards import CELL_BIT, Boards, as_grids, batches, new_boards
from gridwright_solvers.sudoku.nine.clues import BAND_OF, CLUES, fill, toggle, write_board
from gridwright_solvers.sudoku.nine.search import (
    ALL_LANES,
    BUDGET,
    PROGRESS,
    SWEEPS_PER_CALL,
    UNDECIDED,
    Batch,
    Searcher,
    start,
    step,
)
from gridwright_solvers.sudoku.nine.shortcuts import can_swap, is_single
from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.shapes import Grids

Cells = NDArray[np.uint8]

UNTIED = np.arange(81, dtype=np.uint8)
"""The orbits of no symmetry: each cell on its own."""

_LANE = np.dtype([("puzzle", np.uint32), ("turn", np.uint32)])
_DONE = 81  # the turn after the last


class _Removal(NamedTuple):
    """A batch of n puzzles, and how far each lane has got with its own."""

    puzzles: Grids  # (n, 81): as they were at the start
    solutions: Grids  # (n, 81)
    orders: Cells  # (n, 81)
    orbits: Cells  # (81,)
    one_is_enough: bool  # stop each puzzle at the first orbit that can go
    left: Grids  # (n, 81): the clues that are left
    lanes: NDArray[np.void]  # (WIDE,): each lane's puzzle, and how far along its order it is
    clues: NDArray[np.void]  # (WIDE,): what is left of it

    @classmethod
    def new(cls, puzzles: Grids, orders: Cells, orbits: Cells, one_is_enough: bool) -> "_Removal":
        puzzles, orders = as_grids(puzzles), as_grids(orders)
        solutions = puzzles if puzzles.all() else solve(puzzles, limit=1).first
        if not solutions.all():
            raise Undecided("No solution was found for a puzzle whose clues were to be tried.")
        lanes, clues = np.zeros(WIDE, _LANE), np.zeros(WIDE, CLUES)
        lanes["turn"] = _DONE
        return cls(puzzles, solutions, orders, orbits, one_is_enough, puzzles.copy(), lanes, clues)


def minimise(puzzles: Grids, orders: Cells | None = None, orbits: Cells = UNTIED) -> Grids:
    """Strip unique puzzles, trying each one's cells in its order (n, 81), or else row by row."""
    return _strip(puzzles, orders, orbits, one_is_enough=False)


def is_minimal(puzzles: Grids, orbits: Cells = UNTIED) -> NDArray[np.bool_]:
    """Whether each unique puzzle needs every one of its clues, or of its orbits."""
    stripped = _strip(puzzles, None, orbits, one_is_enough=True)
    return np.asarray((stripped == puzzles).all(axis=1))


def _strip(puzzles: Grids, orders: Cells | None, orbits: Cells, one_is_enough: bool) -> Grids:
    if orders is None:
        orders = np.broadcast_to(np.argsort(orbits, kind="stable"), puzzles.shape)
    stripped, searcher = np.empty(puzzles.shape, np.uint8), Searcher.new()
    progress, none = np.zeros(WIDE, PROGRESS), new_boards(0, 0)
    tests = Batch(1, BUDGET, hasty=True, any_order=False, progress=progress, solutions=none)
    for rows in batches(len(puzzles)):
        removal = _Removal.new(puzzles[rows], orders[rows], orbits, one_is_enough)
        started = busy = 0
        while busy or started < len(removal.puzzles):
            started, busy = _advance(removal, searcher, tests, started, busy)
            if UNDECIDED in progress["found"]:
                raise Undecided(f"{BUDGET:,} guesses did not settle whether a clue is needed.")
        stripped[rows] = removal.left
    return stripped


@kernel
def _advance(
    removal: _Removal, searcher: Searcher, tests: Batch, started: int, busy: int
) -> tuple[int, int]:
    """Strip for a fraction of a second. Return the puzzles started and the set of busy lanes.

    On return, a lane is idle only if no puzzle is left for it, or if its test is undecided.
    """
    for _ in range(SWEEPS_PER_CALL):
        busy = step(searcher, tests, busy)
        for lane in each_bit(busy ^ ALL_LANES):
            turn, rivals = removal.lanes[lane]["turn"], tests.progress[lane]["found"]
            if rivals == UNDECIDED:
                return started, busy
            if rivals and turn != _DONE:
                turn = _put_back(removal, lane, turn)
            turn = _next_doubt(removal, lane, turn)
            while turn == _DONE and started < len(removal.puzzles):
                _begin(removal, lane, started)
                started += 1
                turn = _next_doubt(removal, lane, -1)
            removal.lanes[lane]["turn"] = turn
            if turn != _DONE:
                _pose(removal, lane, turn, lane_of(searcher.vectors, lane))
                start(searcher, lane, tests, lane)
                busy |= 1 << lane
        if not busy:
            break
    return started, busy


@inline
def _begin(removal: _Removal, lane: int, n: int) -> None:
    removal.lanes[lane]["puzzle"] = n
    fill(removal.clues[lane], removal.solutions[n])
    for cell in range(81):
        if not removal.puzzles[n, cell]:
            toggle(removal.clues[lane], cell, removal.solutions[n, cell] - 1)


@inline
def _next_doubt(removal: _Removal, lane: int, turn: int) -> int:
    """Go on from `turn` to a clue that only a search can settle. Return its turn, if any."""
    n, clues = removal.lanes[lane]["puzzle"], removal.clues[lane]
    left = removal.left[n]
    while turn < 80 and not (removal.one_is_enough and _orbit_has_gone(removal, n, turn)):
        turn += 1
        cell = removal.orders[n, turn]
        digit = left[cell]
        if digit:
            left[cell] = 0
            toggle(clues, cell, digit - 1)
            if is_single(clues, cell, digit - 1):
                continue
            if not can_swap(clues, cell, digit - 1):
                return turn
            turn = _put_back(removal, lane, turn)
    return _DONE


@inline
def _orbit_has_gone(removal: _Removal, n: int, turn: int) -> bool:
    cell, following = removal.orders[n, turn], removal.orders[n, turn + 1]
    is_last = turn >= 0 and removal.orbits[cell] != removal.orbits[following]
    return bool(is_last and removal.left[n, cell] != removal.puzzles[n, cell])


@inline
def _put_back(removal: _Removal, lane: int, turn: int) -> int:
    """Restore the orbit of the cell at `turn`, and return the turn of the orbit's last cell."""
    n = removal.lanes[lane]["puzzle"]
    order, orbits = removal.orders[n], removal.orbits
    orbit, earlier = orbits[order[turn]], turn
    while earlier >= 0 and orbits[order[earlier]] == orbit:
        cell = order[earlier]
        digit = removal.puzzles[n, cell]
        if digit:
            removal.left[n, cell] = digit
            toggle(removal.clues[lane], cell, digit - 1)
        earlier -= 1
    while turn < 80 and orbits[order[turn + 1]] == orbit:
        turn += 1
    return turn


@inline
def _pose(removal: _Removal, lane: int, turn: int, test: Boards) -> None:
    """Write the board of the clues that are left, with the one at `turn` barred from its cell."""
    n = removal.lanes[lane]["puzzle"]
    cell = removal.orders[n, turn]
    write_board(removal.clues[lane], test)
    test[9 * BAND_OF[cell] + removal.puzzles[n, cell] - 1] ^= CELL_BIT[cell]
