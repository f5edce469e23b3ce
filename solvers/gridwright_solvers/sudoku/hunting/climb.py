"""One climb: a local search from one puzzle, which keeps those that rate within a range.

A climb holds a pool of the most promising puzzles that it has met. Each step takes the best few
out, and puts the best of their neighbours in. Those that are likely to be in the range are
stripped of spare clues and rated.

A climb is a function of its arguments. Its random numbers come from one stream, and the searches
tell it only facts, so it is the same on any processor. Stored hunts depend on that.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridwright_solvers.accelerate.streams import Stream, mix
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.hunting.guides import Judged, Numbers, guide_to
from gridwright_solvers.sudoku.hunting.neighbours import made_unique, without_a_clue
from gridwright_solvers.sudoku.nine.generate import confirm, draw
from gridwright_solvers.sudoku.nine.minimal import minimise
from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.rating.ladder import Ratings, rate
from gridwright_solvers.sudoku.shapes import Grids

MOST_STEPS = 2_000
MOST_MISSES = 100
"""A climb ends after so many ratings in a row outside the range."""

_POOL_SIZE, _PARENTS, _RATED_AT_ONCE = 64, 4, 10
_LONGEST_DETOUR = 50
_NO_PROMISE = -(2**62)
_PURPOSE = -1
"""Keeps a climb's stream apart from those of a corpus, whose purposes count attempts from 0."""


class Quarry(NamedTuple):
    """What a climb is after: up to `most` puzzles that rate from `lowest` to `highest`."""

    lowest: float
    highest: float
    most: int


class Finds(NamedTuple):
    """Unique and minimal puzzles, equivalent neither to each other nor to the climb's start."""

    puzzles: Grids
    solutions: Grids
    forms: Grids
    ratings: Ratings
    hardest: float
    """The highest rating or lower bound that was worked out, within the range or not; or 0."""


def climb(
    quarry: Quarry,
    seed: int,
    number: int,
    start: Grids | None = None,
    lap: int = 0,
    checkpoint: Callable[[], object] = lambda: None,
) -> Finds:
    """Climb `number` of a seed, from a unique puzzle (81,) or else from a random one.

    `lap` counts the earlier climbs from the same start. They have searched its surroundings, so
    this one first takes as many steps at random.
    """
    grids, orders, streams = draw(seed, np.array([number]), np.array([_PURPOSE]))
    given = grids if start is None else start[None]
    first = minimise(given, orders)
    pool, bag = _Pool(first, streams), _Bag(quarry, given, checkpoint)
    guide = guide_to(quarry.lowest, quarry.highest, first, checkpoint)
    best, summit, last_gain, detour = _NO_PROMISE, first, 0, min(lap, _LONGEST_DETOUR)
    for step in range(MOST_STEPS):
        if bag.is_closed or pool.is_at_an_end or step - last_gain > guide.idle_steps(best):
            break
        checkpoint()
        puzzles = pool.neighbours(at_random=step <= detour)
        judged = guide.judge(puzzles, pool.luck(len(puzzles)), pool.to_beat)
        pool.admit(judged)
        promise = int(judged.promise.max(initial=_NO_PROMISE))
        if step < detour:
            last_gain = step
            continue
        if bag.fill(judged.likely):
            last_gain = step
        if promise > best:
            best, summit, last_gain = promise, judged.puzzles[[judged.promise.argmax()]], step
    if not bag.is_closed:
        bag.fill(summit)  # so that even a climb in vain can tell how high it got
    return bag.finds()


class _Pool:
    """The puzzles to go on from, the most promising first, and all that have been in sight."""

    def __init__(self, start: Grids, stream: Stream) -> None:
        self._puzzles, self._promise = start, np.zeros(1, np.int64)
        self._stream, self._seen = stream, set[bytes]()

    @property
    def is_at_an_end(self) -> bool:
        return not len(self._puzzles)

    @property
    def to_beat(self) -> int | None:
        return int(self._promise[-1]) if len(self._puzzles) >= _POOL_SIZE // 2 else None

    def luck(self, count: int) -> Numbers:
        """Random numbers from 0 to 255."""
        words = np.asarray(mix(self._stream + np.arange(count + 1, dtype=np.uint64)))
        self._stream = words[-1:]
        return (words[:-1] >> np.uint64(56)).astype(np.int64)

    def neighbours(self, at_random: bool) -> Grids:
        """Take puzzles out of the pool, and give their new neighbours."""
        places = np.arange(len(self._puzzles))
        order = np.argsort(self.luck(len(places)), kind="stable") if at_random else places
        parents = minimise(self._puzzles[order[:_PARENTS]])
        self._keep(np.sort(order[_PARENTS:]))
        reduced = without_a_clue(parents)
        found = np.concatenate([parents, made_unique(reduced[_are_new(reduced, self._seen)])])
        return found[_are_new(found, self._seen)]

    def admit(self, judged: Judged) -> None:
        self._puzzles = np.concatenate([judged.puzzles, self._puzzles])
        self._promise = np.concatenate([judged.promise, self._promise])
        self._keep(np.argsort(-self._promise, kind="stable")[:_POOL_SIZE])

    def _keep(self, places: Numbers) -> None:
        self._puzzles, self._promise = self._puzzles[places], self._promise[places]


class _Bag:
    """The puzzles that have been rated within the range."""

    def __init__(self, quarry: Quarry, start: Grids, checkpoint: Callable[[], object]) -> None:
        self._quarry, self._checkpoint = quarry, checkpoint
        self._puzzles, self._ratings = [start[:0]], [rate(start[:0])]
        self._room, self._misses, self._hardest = quarry.most, 0, 0.0
        self._forms = {canonical(start).forms.tobytes()}

    @property
    def is_closed(self) -> bool:
        return not self._room or self._misses >= MOST_MISSES

    def fill(self, likely: Grids) -> bool:
        """Rate the first few that are new, and tell whether any was kept."""
        lowest, highest, _ = self._quarry
        if not len(likely):
            return False
        puzzles = minimise(likely)
        most = min(self._room, _RATED_AT_ONCE)
        puzzles = puzzles[_are_new(canonical(puzzles).forms, self._forms, most)]
        rated = rate(puzzles, highest, checkpoint=self._checkpoint)
        fits = (lowest <= rated.rating) & (rated.rating <= highest) & ~rated.lower_bound
        self._puzzles.append(puzzles[fits])
        self._ratings.append(Ratings._make(np.compress(fits, column, 0) for column in rated))
        self._room -= int(fits.sum())
        self._misses = 0 if fits.any() else self._misses + len(puzzles)
        self._hardest = float(rated.rating.max(initial=self._hardest))
        return bool(fits.any())

    def finds(self) -> Finds:
        puzzles = np.concatenate(self._puzzles)
        solutions = solve(puzzles, limit=1).first
        confirm(puzzles, solutions)
        ratings = Ratings(*map(np.concatenate, zip(*self._ratings, strict=True)))
        return Finds(puzzles, solutions, canonical(puzzles).forms, ratings, self._hardest)


def _are_new(grids: Grids, seen: set[bytes], most: int | None = None) -> list[int]:
    """The rows of the first so many grids that have not been seen, which they now have."""
    rows: list[int] = []
    for row, grid in enumerate(grids.view("V81").ravel().tolist()):
        if grid not in seen and len(rows) != most:
            seen.add(grid)
            rows.append(row)
    return rows
