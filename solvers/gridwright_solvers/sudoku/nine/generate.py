"""Random minimal puzzles: a random full grid, less every clue that can go, in random order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.accelerate.streams import shuffle, start_stream
from gridwright_solvers.errors import JobFailed
from gridwright_solvers.sudoku.nine.grids import GridScratch, draw_grid
from gridwright_solvers.sudoku.nine.minimal import UNTIED, Cells, minimise
from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.shapes import Grids, to_text

Numbers = NDArray[np.int64]

_ROWS_AT_ONCE = 16_384


class Puzzles(NamedTuple):
    puzzles: Grids  # (n, 81)
    solutions: Grids  # (n, 81)


class Draws(NamedTuple):
    """Everything that is random about a batch of puzzles."""

    grids: Grids  # (n, 81)
    orders: Cells  # (n, 81): the order in which to try removing the clues
    streams: NDArray[np.uint64]  # (n,): where each stream was left, for whoever needs more


def generate(seed: int, first: int, count: int) -> Puzzles:
    """Rows `first` to `first + count - 1` of the seed's corpus, each solved once more."""
    made = Puzzles(*np.empty((2, count, 81), np.uint8))
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, min(start + _ROWS_AT_ONCE, count))
        ids = first + np.arange(rows.start, rows.stop)
        grids, orders, _ = draw(seed, ids, np.zeros_like(ids))
        made.puzzles[rows], made.solutions[rows] = minimise(grids, orders), grids
        confirm(made.puzzles[rows], grids)
    return made


def draw(seed: int, ids: Numbers, attempts: Numbers, orbits: Cells = UNTIED) -> Draws:
    """A grid and an order for each id. Every attempt at an id has a stream of its own."""
    grids, orders = np.empty((2, len(ids), 81), np.uint8)
    draws = Draws(grids, orders, np.empty(len(ids), np.uint64))
    _draw(GridScratch.new(), int(seed), ids, attempts, draws)
    if not np.array_equal(orbits, UNTIED):
        # Each orbit takes the turn of the cell that it is numbered after.
        turns = np.argsort(orders, axis=1, kind="stable").astype(np.uint8)
        orders[:] = np.argsort(turns[:, orbits], axis=1, kind="stable")
    return draws


def confirm(puzzles: Grids, solutions: Grids) -> None:
    """Solve each puzzle from its clues alone. Nothing wrong may reach a dataset."""
    solved = solve(puzzles)
    if (solved.counts != 1).any() or not np.array_equal(solved.first, solutions):
        wrong = (solved.counts != 1) | (solved.first != solutions).any(axis=1)
        raise JobFailed(
            f"The generated puzzle {to_text(puzzles[wrong.argmax()])} does not have its grid as "
            "its only solution. This is a fault in Gridwright or in the machine; please report it."
        )


@kernel
def _draw(scratch: GridScratch, seed: int, ids: Numbers, attempts: Numbers, draws: Draws) -> None:
    for n in range(len(ids)):
        stream = draws.streams[n : n + 1]
        start_stream(stream, seed, ids[n], attempts[n])
        draw_grid(stream, scratch, draws.grids[n])
        for cell in range(81):
            draws.orders[n, cell] = cell
        shuffle(stream, draws.orders[n])
