"""Fill an order. Row `id` is the first of that id's attempts to meet every condition.

Attempts are numbered, and each is a function of (order, seed, id, number). So they can be made in
batches of any shape, even ahead of need, and the rows come out the same.

Effort is counted in plain 9×9 puzzles' worth of work, never in seconds.
"""

import logging
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import BadInput, Undecided
from gridwright_solvers.sudoku.nine.boards import batches
from gridwright_solvers.sudoku.nine.generate import Draws, Numbers, Puzzles, draw
from gridwright_solvers.sudoku.nine.minimal import Cells, minimise
from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.orders import stripping
from gridwright_solvers.sudoku.orders.descent import descend
from gridwright_solvers.sudoku.orders.order import TOP_RATING, Order
from gridwright_solvers.sudoku.orders.stripping import Attempts
from gridwright_solvers.sudoku.orders.symmetries import orbits_of
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.techniques import FIRST_TOP
from gridwright_solvers.sudoku.shapes import Grids

log = logging.getLogger("gridwright")

SAMPLE_EFFORT = 600_000
ROW_EFFORT = 100 * SAMPLE_EFFORT

_SAMPLE_SEED = 0  # whether an order is refused must not hang on the user's seed
_ENOUGH_HITS, _TOO_FEW_HITS, _FEWEST_ATTEMPTS = 20, 1, 4
_ROUND_EFFORT = 50_000
_QUIET_EFFORT = 100_000  # between two lines of progress
_STEP_EFFORT = 15

_OUT_OF_REACH = {(16, False): 80, (16, True): 80, (25, False): 265, (25, True): 245}
"""By size, and whether there is a level: clues so few that they are not worth a sample."""
_PLAIN_EFFORT = {16: 3_500, 25: 600_000}
"""Of an attempt that goes on until no clue can go. Where each is a hit, that needs no sample."""


class Sample(NamedTuple):
    attempts: int
    hits: int
    effort: int


def fill(order: Order, seed: int, ids: Numbers, sampled: Sample | None = None) -> Puzzles:
    """One puzzle for each id, with its solution.

    `sampled` is the order's `sample`, where another process has taken it already.
    """
    sampled = sampled or sample(order)
    made = np.empty((2, len(ids), order.size**2), np.uint8)
    for rows in batches(len(ids)):
        made[:, rows] = _first_hits(order, seed, ids[rows], sampled)
    return Puzzles(*made)


def _first_hits(order: Order, seed: int, ids: Numbers, sampled: Sample) -> Grids:
    """The puzzles, stacked on their solutions."""
    found = np.empty((2, len(ids), order.size**2), np.uint8)
    waiting, tried = np.arange(len(ids)), 0
    attempts, hits, effort = sampled
    at_once = max(1, _ROUND_EFFORT * attempts // effort)
    while len(waiting):
        if tried * effort > ROW_EFFORT * attempts:
            raise Undecided(
                f"None of {tried:,} attempts at row {ids[waiting[0]]} had {order}. "
                "Ask for less, or try another `seed`."
            )
        # A few attempts at each id keep the lanes full. Those past its first hit are wasted.
        each = max(1, min(attempts // hits // 4, at_once // len(waiting)))
        numbers = np.tile(np.arange(tried, tried + each), len(waiting))
        made = _attempt(order, seed, np.repeat(ids[waiting], each), numbers)
        met = made.hits.reshape(-1, each)
        done = met.any(axis=1)
        first = each * np.flatnonzero(done) + met[done].argmax(axis=1)
        found[:, waiting[done]] = made.puzzles[first], made.solutions[first]
        waiting, tried = waiting[~done], tried + each
    return found


@cache
def sample(order: Order) -> Sample:
    """How often attempts meet the order, and at what cost. Refuses one that is out of reach."""
    order.refuse_if_impossible()
    needs_more = order.technique is not None and order.technique > FIRST_TOP
    if needs_more or (order.ratings and order.ratings[0] > FIRST_TOP.ratings[1]):
        raise BadInput(
            f"Puzzles with {order} are too rare to order: hardly any random puzzle needs more "
            f"than dynamic chains.{_pointer_to_hunt(order)}"
        )
    lowest = _OUT_OF_REACH.get((order.size, bool(order.level)), 0)
    if order.clues and order.clues[1] <= lowest:
        raise BadInput(
            f"Puzzles with {order} are too rare to order: such attempts at "
            f"{order.size}×{order.size} keep more than {lowest} clues. Raise `clues`."
        )
    if order.size in _PLAIN_EFFORT and not (order.clues or order.level):
        return Sample(1, 1, _PLAIN_EFFORT[order.size])
    attempts = hits = effort = told = 0
    while not _is_enough(order, Sample(attempts, hits, effort)):
        if effort >= told + _QUIET_EFFORT:
            told, share = (
                effort,
                max(min(effort / SAMPLE_EFFORT, attempts / _FEWEST_ATTEMPTS), hits / _ENOUGH_HITS),
            )
            log.info(f"Sampling for {order}: {share:.0%} done, {hits} in {attempts:,} attempts.")
        size = 32 if order.size <= 9 else 1
        if attempts:
            size = max(1, min(attempts, _ROUND_EFFORT * attempts // effort))
        ids = np.arange(attempts, attempts + size)
        made = _attempt(order, _SAMPLE_SEED, ids, np.zeros_like(ids))
        attempts, hits, effort = attempts + size, hits + int(made.hits.sum()), effort + made.effort
    if hits <= _TOO_FEW_HITS:
        raise BadInput(
            f"Puzzles with {order} are too rare to order: {hits} of {attempts:,} sampled attempts "
            f"had that, which suggests 1 in {attempts:,} or fewer. "
            f"Widen a range or drop a condition.{_pointer_to_hunt(order)}"
        )
    return Sample(attempts, hits, effort)


def _is_enough(order: Order, taken: Sample) -> bool:
    """One attempt at a large size may cost as much as a whole sample of 9×9 puzzles."""
    if order.size != 9 and taken.hits > _TOO_FEW_HITS and taken.effort >= _ROUND_EFFORT:
        return True
    is_spent = taken.effort >= SAMPLE_EFFORT and taken.attempts >= _FEWEST_ATTEMPTS
    return is_spent or taken.hits >= _ENOUGH_HITS


def _pointer_to_hunt(order: Order) -> str:
    if order.ratings is None:
        return ""
    lowest, highest = order.ratings
    wanted = f"{lowest}:{highest if highest < TOP_RATING else ''}"
    return f" For a rare rating, search instead: gridwright sudoku hunt N --rating {wanted}"


def _attempt(order: Order, seed: int, ids: Numbers, numbers: Numbers) -> Attempts:
    if order.size != 9:
        return stripping.attempt(order, seed, ids, numbers)
    orbits = orbits_of(order.symmetry)
    fewest, most = order.clues or (0, 81)
    draws = draw(seed, ids, numbers, orbits)
    puzzles, effort = minimise(draws.grids, draws.orders, orbits), len(ids)
    if order.descends:
        effort += _STEP_EFFORT * descend(puzzles, draws.streams, most, order.symmetry)
    elif order.tops_up:
        targets = fewest + (draws.streams % np.uint64(most - fewest + 1)).astype(np.int64)
        _top_up(puzzles, draws, orbits, targets)
    solutions = solve(puzzles, limit=1).first if order.descends else draws.grids
    clues = np.count_nonzero(puzzles, axis=1)
    hits = (fewest <= clues) & (clues <= most)
    if order.ratings and hits.any():
        lowest, highest = order.ratings
        rated = rate(puzzles[hits], ceiling=highest, top=order.top)
        fits = (lowest <= rated.rating) & (rated.rating <= highest)
        hits[hits] = (
            fits if order.technique is None else fits & (rated.technique == order.technique)
        )
        effort += _rating_effort(np.minimum(rated.rating, highest))
    return Attempts(puzzles, solutions, hits, effort)


def _top_up(puzzles: Grids, draws: Draws, orbits: Cells, targets: Numbers) -> None:
    """Put orbits back, the last removed first, until each puzzle has its target or just over."""
    backwards = draws.orders[:, ::-1]
    blank = np.take_along_axis(puzzles, backwards, axis=1) == 0
    lacking = targets - np.count_nonzero(puzzles, axis=1)
    rows, turns = np.nonzero(blank & (blank.cumsum(axis=1) <= lacking[:, None]))
    wanted = np.zeros(puzzles.shape, np.bool_)
    wanted[rows, orbits[backwards[rows, turns]]] = True
    np.copyto(puzzles, draws.grids, where=wanted[:, orbits])


def _rating_effort(reached: NDArray[np.float64]) -> int:
    """Roughly what it cost to climb so high: patterns are cheap, and chains ever dearer."""
    return int(np.interp(reached, (2.5, 6.1, 7.0, 7.9, 9.0), (1, 3, 12, 60, 400)).sum())
