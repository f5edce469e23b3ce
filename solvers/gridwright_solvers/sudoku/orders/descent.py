"""Local search for puzzles with very few clues.

A step trades one clue for another at random, many times over, and strips each trade that leaves
the puzzle unique. It moves to the result with the fewest clues. Most steps go sideways; now and
then a second clue falls, which makes two removed for one added. Under a symmetry, whole orbits
of cells are traded.

Each puzzle walks on its own stream, and the searches only tell it facts. So where it ends depends
neither on its batch nor on how the solver works.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import nth_bit, popcount
from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.accelerate.streams import Stream, below
from gridwright_solvers.sudoku.nine.boards import PEERS
from gridwright_solvers.sudoku.nine.minimal import Cells, minimise
from gridwright_solvers.sudoku.nine.solve import count_solutions
from gridwright_solvers.sudoku.orders.symmetries import images_under, orbits_of
from gridwright_solvers.sudoku.shapes import Grids

TRADES = 256
STEPS = 200
_ABREAST = 256


class _Descent(NamedTuple):
    puzzles: Grids  # (n, 81)
    streams: NDArray[np.uint64]  # (n,)
    partners: Cells  # (81,): the next cell of each cell's orbit, round and round


def descend(puzzles: Grids, streams: NDArray[np.uint64], most: int, symmetry: str | None) -> int:
    """Walk minimal puzzles, in place, towards `most` clues. Return how many steps they took."""
    walk = _Descent(puzzles, streams, images_under(symmetry))
    steps = 0
    for _ in range(STEPS):
        walkers = np.flatnonzero(np.count_nonzero(puzzles, axis=1) > most)
        if not len(walkers):
            break
        steps += len(walkers)
        for first in range(0, len(walkers), _ABREAST):
            _step(walk, walkers[first : first + _ABREAST], orbits_of(symmetry))
    return steps


def _step(walk: _Descent, walkers: NDArray[np.intp], orbits: Cells) -> None:
    traded = np.repeat(walk.puzzles[walkers], TRADES, axis=0)
    _trade(walk, walkers, traded)
    unique = count_solutions(traded) == 1
    traded[unique] = minimise(traded[unique], orbits=orbits)
    clues = np.full(len(traded), 82)
    clues[unique] = np.count_nonzero(traded[unique], axis=1)
    best = clues.reshape(-1, TRADES).argmin(axis=1) + TRADES * np.arange(len(walkers))
    walk.puzzles[walkers[unique[best]]] = traded[best[unique[best]]]


@kernel
def _trade(walk: _Descent, walkers: NDArray[np.intp], copies: Grids) -> None:
    """In each of every walker's copies, blank one orbit and fill one with digits that fit."""
    for n in range(len(copies)):
        puzzle, walker = copies[n], walkers[n // TRADES]
        stream = walk.streams[walker : walker + 1]
        cell = _random_cell(stream, puzzle, True)
        while puzzle[cell]:
            puzzle[cell] = 0
            cell = walk.partners[cell]
        cell = _random_cell(stream, puzzle, False)
        while not puzzle[cell]:
            puzzle[cell] = _random_digit(stream, puzzle, cell, walk.puzzles[walker, cell])
            cell = walk.partners[cell]


@inline
def _random_digit(stream: Stream, puzzle: Grids, cell: int, former: int) -> int:
    """A new digit for the cell that clashes with no clue. If all do, any will spoil the puzzle."""
    allowed = 0b1111111110 & ~(1 << former)
    for peer in PEERS[cell]:
        allowed &= ~(1 << puzzle[peer])
    if allowed:
        return nth_bit(allowed, below(stream, popcount(allowed)))
    return 2 if former == 1 else 1


@inline
def _random_cell(stream: Stream, puzzle: Grids, given: bool) -> int:
    """The first clue, or the first blank, from a random cell on."""
    cell = below(stream, 81)
    for _ in range(80):
        if (puzzle[cell] != 0) == given:
            break
        cell = (cell + 1) % 81
    return cell
