"""Attempts at an order of any size but 9×9: take a full grid's clues away, an orbit at a time.

An orbit is a cell with its partners under the symmetry. It goes if the singles of the order's level
still solve the puzzle or, without a level, if exact cover proves that the puzzle stays unique.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.streams import mix
from gridwright_solvers.sudoku.any_size.cover_search import Trials, try_clues
from gridwright_solvers.sudoku.any_size.generate import STEPS_PER_CLUE
from gridwright_solvers.sudoku.any_size.random_grids import draw_grids
from gridwright_solvers.sudoku.any_size.singles import by_singles
from gridwright_solvers.sudoku.nine.generate import Numbers
from gridwright_solvers.sudoku.orders.order import LEVELS_BY_SINGLES, Order
from gridwright_solvers.sudoku.orders.symmetries import images_under, orbits_of
from gridwright_solvers.sudoku.shapes import Grids, Shape, shape_of_size

Flags = NDArray[np.bool_]
Orbits = NDArray[np.int32]
"""(..., 1, 2 or 4): the cells of an orbit. A short one repeats them."""

# The work that is worth one plain 9×9 puzzle: steps of exact cover, and cells that singles look at.
_STEPS, _LOOKS = 5000, 1000


class Attempts(NamedTuple):
    puzzles: Grids
    solutions: Grids
    hits: Flags
    effort: int


class _Removal(NamedTuple):
    """What came of taking one orbit from each puzzle."""

    spare: Flags  # proven to be
    decided: Flags
    effort: float


def attempt(order: Order, seed: int, ids: Numbers, numbers: Numbers) -> Attempts:
    shape = shape_of_size(order.size)
    fewest, most = order.clues or (0, shape.cells)
    solutions, turns = draw_grids(shape, seed, ids, numbers)
    targets = _targets(order, seed, ids, numbers)
    is_first = orbits_of(order.symmetry, shape.size)[turns] == turns
    orbits = _orbits(order.symmetry, shape)[turns[is_first].reshape(len(ids), -1)]
    puzzles, doubtful = solutions.copy(), np.ones(orbits.shape[:2], np.bool_)
    effort = len(ids) * shape.cells / 8  # of drawing the grids
    for budget in STEPS_PER_CLUE:
        for turn in np.flatnonzero(doubtful.any(axis=0)):
            rows = np.flatnonzero(doubtful[:, turn] & (_clues(puzzles) > targets))
            rows = rows[_clues(_without(puzzles[rows], orbits[rows, turn])) >= fewest]
            doubtful[:, turn] = False
            if len(rows):
                tried = puzzles[rows], orbits[rows, turn], shape
                removal = (
                    _try_singles(*tried, order.level)
                    if order.level
                    else _try_cover(*tried, solutions[rows], budget)
                )
                spare = rows[removal.spare]
                puzzles[spare] = _without(puzzles[spare], orbits[spare, turn])
                doubtful[rows, turn] = ~removal.decided
                effort += removal.effort
    hits = _clues(puzzles) <= most
    if order.level:
        hits &= by_singles(puzzles, shape).levels == LEVELS_BY_SINGLES.index(order.level)
    return Attempts(puzzles, solutions, hits, int(effort))


def needs_every_orbit(
    puzzles: Grids, solutions: Grids, shape: Shape, symmetry: str | None = None
) -> Flags:
    """Which unique puzzles are proven minimal under the symmetry."""
    is_lean = np.ones(len(puzzles), np.bool_)
    for orbit in _orbits(symmetry, shape)[np.unique(orbits_of(symmetry, shape.size))]:
        if len(rows := np.flatnonzero(is_lean & (puzzles[:, orbit[0]] > 0))):
            orbits = np.tile(orbit, (len(rows), 1))
            removal = _try_cover(puzzles[rows], orbits, shape, solutions[rows], STEPS_PER_CLUE[-1])
            is_lean[rows] = removal.decided & ~removal.spare
    return is_lean


def _targets(order: Order, seed: int, ids: Numbers, numbers: Numbers) -> Numbers:
    """The clues at which each attempt stops: a random number in the range."""
    fewest, most = order.clues or (0, 0)
    words = np.full(len(ids), seed, np.uint64)
    for key in ids, numbers:
        words = np.asarray(mix(words)) ^ key.astype(np.uint64)
    return fewest + np.asarray(mix(words) % np.uint64(most - fewest + 1), np.int64)


def _try_singles(puzzles: Grids, orbits: Orbits, shape: Shape, level: str) -> _Removal:
    found = by_singles(_without(puzzles, orbits), shape)
    spare = found.levels <= LEVELS_BY_SINGLES.index(level)
    return _Removal(spare, np.ones_like(spare), (found.looks.sum() + puzzles.size) / _LOOKS)


def _try_cover(
    puzzles: Grids, orbits: Orbits, shape: Shape, solutions: Grids, budget: int
) -> _Removal:
    """An orbit is spare if its clues can go one after another."""
    trials = Trials(puzzles.copy(), solutions, orbits, _without(puzzles, orbits) != puzzles, False)
    steps = try_clues(trials, shape, budget)
    kept = np.take_along_axis(trials.puzzles, orbits, axis=1) > 0
    needed = kept & ~np.take_along_axis(trials.doubtful, orbits, axis=1)
    spare = np.logical_not(kept.any(axis=1))
    return _Removal(spare, spare | needed.any(axis=1), steps / _STEPS)


def _orbits(symmetry: str | None, shape: Shape) -> Orbits:
    """Each cell's orbit, from that cell on."""
    images, cells = images_under(symmetry, shape.size), [np.arange(shape.cells)]
    while not np.array_equal(following := images[cells[-1]], cells[0]):
        cells.append(following)
    return np.column_stack(cells).astype(np.int32)


def _without(puzzles: Grids, orbits: Orbits) -> Grids:
    fewer = puzzles.copy()
    np.put_along_axis(fewer, orbits, 0, axis=1)
    return fewer


def _clues(puzzles: Grids) -> Numbers:
    return np.asarray(np.count_nonzero(puzzles, axis=1))
