"""What leads a climb towards a range of ratings, and which puzzles on the way are worth rating.

Stored hunts depend on every number here: change nothing.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.hunting.resistance import WEAK, resistance
from gridwright_solvers.sudoku.nine.minimal import minimise
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.shapes import Grids

Numbers = NDArray[np.int64]

SLOW_TO_RATE = 9.0

_RATINGS = (9.0, 9.3, 9.5, 9.8, 10.4, 10.6, 11.0, 12.0)
_LEAST_RESISTANCE = (40, 150, 300, 335, 460, 580, 780, 1300)
_MOST_RESISTANCE = (85, 290, 330, 450, 650, 900, 1400, 5000)
"""Puzzles of each rating are worth looking for between these two."""
_ALWAYS_MEASURED = 270
_PAIR_COST, _CLUE_WORTH, _ENOUGH_CLUES = 20, 24, 24
_IDLE_STEPS, _RARE_PROMISE = 30, 1000
_MEASURED_A_STEP, _RATED_A_STEP = 100, 48


class Judged(NamedTuple):
    puzzles: Grids
    promise: Numbers
    """The higher, the sooner a climb goes on from the puzzle."""
    is_likely: NDArray[np.bool_]
    """Whether the puzzle stands a good chance of rating within the range."""

    @property
    def likely(self) -> Grids:
        """Those that do, the most promising first."""
        order = np.argsort(-self.promise, kind="stable")
        return self.puzzles[order[self.is_likely[order]]]


class ClimbGuide(Protocol):
    def judge(self, puzzles: Grids, luck: Numbers, to_beat: int | None) -> Judged:
        """Judge some of the puzzles, chosen with the help of their `luck`, from 0 to 255.

        Those whose promise is less than `to_beat` are of no interest.
        """

    def idle_steps(self, promise: int) -> int:
        """For how many steps a climb goes on that finds nothing, and nothing more promising."""


def guide_to(
    lowest: float, highest: float, start: Grids, checkpoint: Callable[[], object]
) -> ClimbGuide:
    """The guide for a climb from `start`, a batch of one."""
    if lowest < SLOW_TO_RATE:
        return ByRating(lowest, highest, checkpoint)
    least = round(np.interp(lowest, _RATINGS, _LEAST_RESISTANCE))
    most = round(np.interp(highest, _RATINGS, _MOST_RESISTANCE))
    own = int(resistance(start)[0]) * 7 // 8
    if 0 < own < least and rate(start, lowest - 0.05, checkpoint=checkpoint).rating[0] >= lowest:
        # It is hard in a way that resistance makes little of, and so will its neighbours be.
        return ByResistance(own, most, own // 4)
    return ByResistance(least, most, min(least, _ALWAYS_MEASURED))


class ByRating(NamedTuple):
    """The nearer a puzzle's rating is to the range, the better."""

    lowest: float
    highest: float
    checkpoint: Callable[[], object]

    def judge(self, puzzles: Grids, luck: Numbers, to_beat: int | None) -> Judged:
        puzzles = minimise(puzzles[np.argsort(luck, kind="stable")[:_RATED_A_STEP]])
        ceiling = min(self.highest, SLOW_TO_RATE - 0.1)
        ratings = rate(puzzles, ceiling, checkpoint=self.checkpoint).rating
        tenths = np.rint(10 * (ratings - ratings.clip(self.lowest, self.highest))).astype(np.int64)
        return Judged(puzzles, -np.abs(tenths), tenths == 0)

    def idle_steps(self, promise: int) -> int:
        return _IDLE_STEPS


class ByResistance(NamedTuple):
    """The more resistance the better, up to `most`, with a bonus for a promising layout.

    The hardest puzzles known have about three pairs of clues that share both a box and a line,
    where random ones have twelve. And a climb that has shed too many clues finds no neighbours.
    """

    least: int
    most: int
    always_measured: int
    """Rounds that give so much are followed by nested trials, however good other puzzles are."""

    def judge(self, puzzles: Grids, luck: Numbers, to_beat: int | None) -> Judged:
        pairs = crowded_pairs(puzzles)
        chosen = np.argsort(85 * pairs + luck, kind="stable")[:_MEASURED_A_STEP]
        puzzles, pairs = puzzles[chosen], pairs[chosen]
        clues = np.minimum(np.count_nonzero(puzzles, axis=1), _ENOUGH_CLUES)
        bonus = _CLUE_WORTH * clues - _PAIR_COST * pairs
        needed = np.zeros_like(bonus) if to_beat is None else to_beat - bonus
        scores = resistance(puzzles, needed.clip(0, self.always_measured))
        promise = np.minimum(scores, 2 * self.most - scores) + bonus
        is_likely = (self.least <= scores) & (scores <= self.most)
        return Judged(*(column[scores != WEAK] for column in (puzzles, promise, is_likely)))

    def idle_steps(self, promise: int) -> int:
        """The hardest puzzles lie near very hard ones, which are too rare to leave soon."""
        return _IDLE_STEPS + max(0, promise - _RARE_PROMISE) // 2


def crowded_pairs(puzzles: Grids) -> Numbers:
    """How many pairs of each puzzle's clues share a box and also a row or a column."""
    given = puzzles > 0
    pairs = np.zeros(len(puzzles), np.int64)
    for cells in (given.reshape(-1, 27, 3, 1), given.reshape(-1, 3, 3, 9)):
        for first, second in ((0, 1), (0, 2), (1, 2)):
            pairs += np.count_nonzero(cells[:, :, first] & cells[:, :, second], axis=(1, 2))
    return pairs
