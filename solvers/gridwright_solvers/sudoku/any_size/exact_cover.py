"""Knuth's Algorithm X: choose options so that every item is covered exactly once.

The search branches on the item with the fewest options for the dead ends that it has caused
("dom/wdeg"), and restarts until it has a first solution, so that its early guesses profit from
what it has learnt. It counts its work in steps, and can be paused and taken up again.

Generated puzzles depend on where a budget runs out. So the order of the strikes and guesses, and
the price of each in steps, are part of what a seed means, and must not change.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.any_size import propagation
from gridwright_solvers.sudoku.any_size.propagation import NO_ITEM, QUEUED, STRUCK, Problem, count

FOUND, EXHAUSTED, PAUSED = range(3)

_FIRST_RESTART = 30
_STEPS_PER_STRIKE = 8  # besides, a guess costs a step for each open item


class CoverSearch(NamedTuple):
    """One problem and the state of its search. `new_search` makes room for it."""

    problem: Problem
    blame: NDArray[np.int64]  # (items,): one more than the dead ends at the item
    ranking: NDArray[np.uint16]  # (items,): by blame at the last `start`, the most first
    open_items: NDArray[np.uint16]  # those not settled without a guess, always by blame
    guesses: NDArray[np.uint32]  # (items, 3): an option, and the trail's and queue's ends before it
    at: NDArray[np.int64]  # the scalars, named below


STEPS, SOLUTIONS, _DEPTH, _OPEN, _STUCK, _DEAD_ENDS, _RESTART_AT = _SCALARS = range(7)


def new_search(matrix: NDArray[np.int32]) -> CoverSearch:
    """Room for problems drawn from a matrix, given as the four items of each row."""
    problem = propagation.new_problem(matrix)
    items = len(problem.tally)
    return CoverSearch(
        problem=problem,
        blame=np.empty(items, np.int64),
        ranking=np.empty(items, np.uint16),
        open_items=np.empty(items, np.uint16),
        guesses=np.empty((items, 3), np.uint32),
        at=np.zeros(len(_SCALARS), np.int64),
    )


@inline
def forget(search: CoverSearch) -> None:
    """Drop what earlier problems taught about the items. Needed before the first problem."""
    for item in range(len(search.blame)):
        search.blame[item], search.ranking[item] = 1, item


@routine
def start(search: CoverSearch) -> None:
    """Take every option of a new problem that is forced from the outset."""
    problem, at = search.problem, search.at
    if at[_DEAD_ENDS]:  # of the last problem
        for place in range(len(search.ranking)):
            _promote(search, search.ranking, place)
    at.fill(0)
    at[_RESTART_AT] = _FIRST_RESTART
    at[STEPS] = len(problem.matrix)  # for setting the problem up
    _propagate(search, propagation.queue_all(problem))
    if at[_STUCK]:
        return
    opened = 0
    for item in search.ranking:
        search.open_items[opened] = item
        opened += count(problem, item) > 1
    at[_OPEN] = opened
    for place in range(opened):
        propagation.discard_dead(problem, search.open_items[place])


@routine
def advance(search: CoverSearch, until: int) -> int:
    """Search on to the next solution, to the end, or until `at[STEPS]` reaches `until`."""
    problem, at = search.problem, search.at
    while not (at[_STUCK] and at[_DEPTH] == 0):
        if at[STEPS] >= until:
            return PAUSED
        if at[_STUCK]:
            _back_to(search, at[_DEPTH] - 1)
            propagation.strike(problem, search.guesses[at[_DEPTH], 0])
        else:
            if at[_DEAD_ENDS] >= at[_RESTART_AT] and at[SOLUTIONS] == 0:
                _restart(search)
            item = _tightest_item(search)
            if item == NO_ITEM:
                at[SOLUTIONS] += 1
                at[_STUCK] = True
                return FOUND
            _guess(search, propagation.first_option(problem, item))
        _propagate(search, problem.at[QUEUED])
    return EXHAUSTED


@inline
def _propagate(search: CoverSearch, end: int) -> None:
    """Propagate, pay for it, and lay the blame for a dead end."""
    problem, at = search.problem, search.at
    struck_before = problem.at[STRUCK]
    item = propagation.propagate(problem, end)
    at[STEPS] += _STEPS_PER_STRIKE * (1 + problem.at[STRUCK] - struck_before)
    at[_STUCK] = item != NO_ITEM
    if item != NO_ITEM:
        at[_DEAD_ENDS] += 1
        search.blame[item] += 1
        for place in range(at[_OPEN]):
            if search.open_items[place] == item:
                _promote(search, search.open_items, place)
                break


@inline
def _promote(search: CoverSearch, items: NDArray[np.uint16], place: int) -> None:
    """Move an item ahead of those with less blame, or with as much and a higher number."""
    item = items[place]
    blame = search.blame[item]
    while place > 0:
        ahead = items[place - 1]
        if search.blame[ahead] + (ahead < item) > blame:
            break
        items[place] = ahead
        place -= 1
    items[place] = item


@inline
def _tightest_item(search: CoverSearch) -> int:
    """The item with the most blame for each option, or `NO_ITEM` if all have their one option.

    Of equals it is the lowest. The open items are in order of blame, so the look ends at the first
    that would lose even with only two options.
    """
    best, best_blame, best_count = NO_ITEM, 0, 1
    for place in range(search.at[_OPEN]):
        item = search.open_items[place]
        options, blame = count(search.problem, item), search.blame[item]
        claim = blame * best_count + (item < best)
        if claim <= best_blame * 2:
            break
        if claim * (options > 1) > best_blame * options:
            best, best_blame, best_count = item, blame, options
    search.at[STEPS] += search.at[_OPEN]
    return best


@inline
def _guess(search: CoverSearch, option: int) -> None:
    problem, guess = search.problem, search.guesses[search.at[_DEPTH]]
    guess[0], guess[1], guess[2] = option, problem.at[STRUCK], problem.at[QUEUED]
    search.at[_DEPTH] += 1
    propagation.assume(problem, option)


@inline
def _restart(search: CoverSearch) -> None:
    """Take back all guesses. Each run is longer than the last, so one of them gets to the end."""
    if search.at[_DEPTH]:
        _back_to(search, 0)
    search.at[_RESTART_AT] = 2 * search.at[_DEAD_ENDS]


@inline
def _back_to(search: CoverSearch, depth: int) -> None:
    """Restore the state from just before guess number `depth`."""
    propagation.undo(search.problem, search.guesses[depth, 1], search.guesses[depth, 2])
    search.at[_DEPTH] = depth
