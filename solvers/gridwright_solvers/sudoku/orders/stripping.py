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
from gridwright_solvers.sudoku.any_size.singles import MEDIUM, by_singles
from gridwright_solvers.sudoku.nine.generate import Numbers
from gridwright_solvers.sudoku.orders.order import LEVELS_BY_SINGLES, Order
from gridwright_solvers.sudoku.orders.symmetries import images_under, orbits_of
from gridwright_solvers.sudoku.shapes import Grids, Shape, shape_of_size

Flags = NDArray[np.bool_]
Orbits = NDArray[np.int32]
"""(..., 1, 2 or 4): the cells of an orbit. A short one repeats them."""

# What takes as long as one plain 9×9 puzzle.
_STEPS = 2000  # of exact cover
_LOOKS = 350  # of singles
_DRAWN_CELLS = 6


class Attempts(NamedTuple):
    puzzles: Grids
    solutions: Grids
    hits: Flags
    effort: int


class _Work(NamedTuple):
    puzzles: Grids  # changed in place
    solutions: Grids
    orbits: Orbits  # (n, turns, ...): each puzzle's own order
    shape: Shape


class _OrbitTrial(NamedTuple):
    """What came of taking one orbit from each puzzle."""

    spare: Flags  # proven to be
    decided: Flags
    effort: float


def attempt(order: Order, seed: int, ids: Numbers, numbers: Numbers) -> Attempts:
    shape = shape_of_size(order.size)
    fewest, most = order.clues or (0, shape.cells)
    solutions, turns = draw_grids(shape, seed, ids, numbers)
    is_first = orbits_of(order.symmetry, shape.size)[turns] == turns
    orbits = _orbits(order.symmetry, shape)[turns[is_first].reshape(len(ids), -1)]
    work = _Work(solutions.copy(), solutions, orbits, shape)
    targets, effort = _targets(order, seed, ids, numbers), len(ids) * shape.cells / _DRAWN_CELLS
    if order.level == "medium":  # few puzzles need a naked single until all that can go has gone
        effort += _strip(work, order.level, np.zeros_like(targets), 0)
        effort += _top_up_medium(work, targets, most)
    else:
        effort += _strip(work, order.level, targets, fewest)
    hits = (fewest <= _clues(work.puzzles)) & (_clues(work.puzzles) <= most)
    if order.level:
        hits &= by_singles(work.puzzles, shape).levels == LEVELS_BY_SINGLES.index(order.level)
    return Attempts(work.puzzles, solutions, hits, int(effort))


def needs_every_orbit(
    puzzles: Grids, solutions: Grids, shape: Shape, symmetry: str | None = None
) -> Flags:
    """Which unique puzzles are proven minimal under the symmetry."""
    is_lean = np.ones(len(puzzles), np.bool_)
    for orbit in _orbits(symmetry, shape)[np.unique(orbits_of(symmetry, shape.size))]:
        if len(rows := np.flatnonzero(is_lean & (puzzles[:, orbit[0]] > 0))):
            orbits = np.tile(orbit, (len(rows), 1))
            trial = _try_cover(puzzles[rows], orbits, shape, solutions[rows], STEPS_PER_CLUE[-1])
            is_lean[rows] = trial.decided & ~trial.spare
    return is_lean


def _targets(order: Order, seed: int, ids: Numbers, numbers: Numbers) -> Numbers:
    """The clues at which each attempt stops: a random number in the range, short of a full grid."""
    fewest, most = order.clues or (0, 0)
    most = max(fewest, min(most, order.size**2 - 1))
    words = np.full(len(ids), seed, np.uint64)
    for key in ids, numbers:
        words = np.asarray(mix(words)) ^ key.astype(np.uint64)
    return fewest + np.asarray(mix(words) % np.uint64(most - fewest + 1), np.int64)


def _strip(work: _Work, level: str | None, targets: Numbers, fewest: int) -> float:
    """Take spare orbits away until each puzzle is down to its target. Returns the effort."""
    puzzles, solutions, orbits, shape = work
    doubtful, effort = np.ones(orbits.shape[:2], np.bool_), 0.0
    for budget in STEPS_PER_CLUE:
        for turn in np.flatnonzero(doubtful.any(axis=0)):
            rows = np.flatnonzero(doubtful[:, turn] & (_clues(puzzles) > targets))
            rows = rows[_clues(_without(puzzles[rows], orbits[rows, turn])) >= fewest]
            doubtful[:, turn] = False
            if not len(rows):
                continue
            if level:
                trial = _try_singles(puzzles[rows], orbits[rows, turn], shape, level)
            else:
                trial = _try_cover(
                    puzzles[rows], orbits[rows, turn], shape, solutions[rows], budget
                )
            spare = rows[trial.spare]
            puzzles[spare] = _without(puzzles[spare], orbits[spare, turn])
            doubtful[rows, turn] = ~trial.decided
            effort += trial.effort
    return effort


def _top_up_medium(work: _Work, targets: Numbers, most: int) -> float:
    """Put back, the last removed first, the orbits that leave a medium puzzle medium."""
    puzzles, solutions, orbits, shape = work
    rows, effort = np.flatnonzero(by_singles(puzzles, shape).levels == MEDIUM), 0.0
    for turn in reversed(range(orbits.shape[1])):
        if not len(rows := rows[_clues(puzzles[rows]) < targets[rows]]):
            break
        others = _without(solutions[rows], orbits[rows, turn])
        fuller = np.where(others > 0, puzzles[rows], solutions[rows])
        found = by_singles(fuller, shape)
        fits = (found.levels == MEDIUM) & (_clues(fuller) <= most)
        puzzles[rows[fits]] = fuller[fits]
        effort += (found.looks.sum() + fuller.size) / _LOOKS
    return effort


def _try_singles(puzzles: Grids, orbits: Orbits, shape: Shape, level: str) -> _OrbitTrial:
    found = by_singles(_without(puzzles, orbits), shape)
    spare = found.levels <= LEVELS_BY_SINGLES.index(level)
    return _OrbitTrial(spare, np.ones_like(spare), (found.looks.sum() + puzzles.size) / _LOOKS)


def _try_cover(
    puzzles: Grids, orbits: Orbits, shape: Shape, solutions: Grids, budget: int
) -> _OrbitTrial:
    """An orbit is spare if its clues can go one after another."""
    trials = Trials(puzzles.copy(), solutions, orbits, _without(puzzles, orbits) != puzzles, False)
    steps = try_clues(trials, shape, budget)
    kept = np.take_along_axis(trials.puzzles, orbits, axis=1) > 0
    needed = kept & ~np.take_along_axis(trials.doubtful, orbits, axis=1)
    spare = np.logical_not(kept.any(axis=1))
    return _OrbitTrial(spare, spare | needed.any(axis=1), steps / _STEPS)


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
