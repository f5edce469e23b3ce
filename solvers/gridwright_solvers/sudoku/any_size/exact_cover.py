"""Knuth's Algorithm X: choose options so that every item is covered exactly once.

There are no links to dance. The state is the set of options that are still alive; an item with one
live option forces it, which strikes out its rivals, and a trail takes the strikes back. An item's
tally says in one word how many of its options are alive and, once that is one, which:

    bits 8 and up   the sum of the live options' numbers
    bits 0 to 7     how many they are

The search branches on the item with the fewest options for the dead ends that it has caused
("dom/wdeg"), and restarts until it has a first solution, so that its early guesses profit from
what it has learnt. It counts its work in steps, and can be paused and taken up again.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, routine

FOUND, EXHAUSTED, PAUSED = range(3)

ITEMS_PER_OPTION = 4

_COUNT_BITS = 8
_COUNT_MASK = (1 << _COUNT_BITS) - 1
_FIRST_RESTART = 30
_BLAME = 16
_STEPS_PER_STRIKE = 8  # about what a strike and its undoing cost, if looking at an item costs one


class CoverSearch(NamedTuple):
    """One problem and the state of its search. `new_search` makes room for it."""

    items_of: NDArray[np.int32]  # (options, 4): the matrix, of which a problem uses some rows
    options_of: NDArray[np.int32]  # (items, most): the problem's options, in the order to try them
    lengths: NDArray[np.int32]  # (items,): how much of each row of `options_of` is in use
    alive: NDArray[np.bool_]  # (options,)
    tally: NDArray[np.int64]  # (items,)
    blame: NDArray[np.int64]  # (items,): grows with each dead end at the item
    open_items: NDArray[np.int32]  # the items that are not settled without a guess
    queue: NDArray[np.int32]  # items that are down to one option or none
    trail: NDArray[np.int32]  # the options struck out, oldest first
    guesses: NDArray[np.int32]  # (items, 2): an option, and the trail's length before it
    at: NDArray[np.int64]  # the scalars, named below


STEPS, SOLUTIONS, _DEPTH, _STRUCK, _OPEN, _STUCK, _DEAD_ENDS, _RESTART_AT = _SCALARS = range(8)


def new_search(items_of: NDArray[np.int32]) -> CoverSearch:
    """Room for problems drawn from a matrix, given as the four items of each option."""
    options, coverers = len(items_of), np.bincount(items_of.ravel())
    items = len(coverers)
    return CoverSearch(
        items_of=items_of,
        options_of=np.empty((items, coverers.max()), np.int32),
        lengths=np.empty(items, np.int32),
        alive=np.empty(options, np.bool_),
        tally=np.empty(items, np.int64),
        blame=np.empty(items, np.int64),
        open_items=np.empty(items, np.int32),
        queue=np.empty(2 * items + 1, np.int32),
        trail=np.empty(options, np.int32),
        guesses=np.empty((items, 2), np.int32),
        at=np.zeros(len(_SCALARS), np.int64),
    )


@inline
def forget(search: CoverSearch) -> None:
    """Drop what earlier problems taught about the items. Needed before the first problem."""
    for item in range(len(search.blame)):
        search.blame[item] = _BLAME


@inline
def clear(search: CoverSearch) -> None:
    """Begin a problem: `offer` its options, `start`, then `advance`."""
    for item in range(len(search.tally)):
        search.lengths[item] = search.tally[item] = 0


@inline
def offer(search: CoverSearch, option: int) -> None:
    search.alive[option] = True
    for k in range(ITEMS_PER_OPTION):
        item = search.items_of[option, k]
        search.options_of[item, search.lengths[item]] = option
        search.lengths[item] += 1
        search.tally[item] += _entry(option)


@routine
def start(search: CoverSearch) -> None:
    """Take every option that is forced from the outset."""
    at, queued = search.at, 0
    for scalar in range(len(at)):
        at[scalar] = 0
    at[_RESTART_AT] = _FIRST_RESTART
    for item in range(len(search.tally)):
        search.queue[queued] = item
        queued += _count(search, item) <= 1
    _propagate(search, queued)
    for item in range(len(search.tally)):
        search.open_items[at[_OPEN]] = item
        at[_OPEN] += _count(search, item) > 1
    at[STEPS] += len(search.alive)  # what it took to set the problem up


@routine
def advance(search: CoverSearch, until: int) -> int:
    """Search on to the next solution, to the end, or until `at[STEPS]` reaches `until`."""
    at = search.at
    while not (at[_STUCK] and at[_DEPTH] == 0):
        if at[STEPS] >= until:
            return PAUSED
        if at[_STUCK]:
            _propagate(search, _refute_last_guess(search))
            continue
        if at[_DEAD_ENDS] >= at[_RESTART_AT] and at[SOLUTIONS] == 0:
            _restart(search)
        item = _tightest_item(search)
        if item < 0:
            at[SOLUTIONS] += 1
            at[_STUCK] = True
            return FOUND
        _propagate(search, _guess(search, item))
    return EXHAUSTED


@inline
def chosen(search: CoverSearch, item: int) -> int:
    """The option that covers an item in the solution just found."""
    return search.tally[item] >> _COUNT_BITS  # type: ignore[no-any-return]


@inline
def _entry(option: int) -> int:
    return option << _COUNT_BITS | 1


@inline
def _count(search: CoverSearch, item: int) -> int:
    return search.tally[item] & _COUNT_MASK  # type: ignore[no-any-return]


@inline
def _strike(search: CoverSearch, option: int, queued: int) -> int:
    """Rule an option out. Like the other moves, it returns the queue's new length."""
    search.alive[option] = False
    search.trail[search.at[_STRUCK]] = option
    search.at[_STRUCK] += 1
    for k in range(ITEMS_PER_OPTION):
        item = search.items_of[option, k]
        search.tally[item] -= _entry(option)
        search.queue[queued] = item
        queued += _count(search, item) <= 1
    return queued


@inline
def _take(search: CoverSearch, option: int, queued: int) -> int:
    """Strike out every option that shares an item with this one."""
    for k in range(ITEMS_PER_OPTION):
        item = search.items_of[option, k]
        place = 0
        while _count(search, item) > 1:
            rival = search.options_of[item, place]
            if rival != option and search.alive[rival]:
                queued = _strike(search, rival, queued)
            place += 1
    return queued


@routine
def _propagate(search: CoverSearch, queued: int) -> None:
    """Take forced options until there are none, or an item is left with no option."""
    at, done = search.at, 0
    struck_before = at[_STRUCK]
    while done < queued and _count(search, search.queue[done]) == 1:
        queued = _take(search, chosen(search, search.queue[done]), queued)
        done += 1
    at[STEPS] += _STEPS_PER_STRIKE * (1 + at[_STRUCK] - struck_before)
    at[_STUCK] = done < queued
    if done < queued:
        at[_DEAD_ENDS] += 1
        search.blame[search.queue[done]] += _BLAME


@inline
def _tightest_item(search: CoverSearch) -> int:
    """The item to branch on, or -1 if every item has its one option."""
    best, best_blame, best_count = -1, 0, 1
    for place in range(search.at[_OPEN]):
        item = search.open_items[place]
        count = _count(search, item)
        blame = search.blame[item] * (count > 1)
        if blame * best_count > best_blame * count:
            best, best_blame, best_count = item, blame, count
    search.at[STEPS] += search.at[_OPEN]
    return best


@inline
def _guess(search: CoverSearch, item: int) -> int:
    place, depth = 0, search.at[_DEPTH]
    while not search.alive[search.options_of[item, place]]:
        place += 1
    option = search.options_of[item, place]
    search.guesses[depth, 0] = option
    search.guesses[depth, 1] = search.at[_STRUCK]
    search.at[_DEPTH] += 1
    return _take(search, option, 0)


@inline
def _refute_last_guess(search: CoverSearch) -> int:
    depth = search.at[_DEPTH] - 1
    _back_to(search, depth)
    return _strike(search, search.guesses[depth, 0], 0)


@inline
def _restart(search: CoverSearch) -> None:
    """Take back all guesses. Each run is longer than the last, so one of them gets to the end."""
    if search.at[_DEPTH]:
        _back_to(search, 0)
    search.at[_RESTART_AT] = 2 * search.at[_DEAD_ENDS]


@inline
def _back_to(search: CoverSearch, depth: int) -> None:
    """Restore the state from just before guess number `depth`."""
    kept = search.guesses[depth, 1]
    for place in range(kept, search.at[_STRUCK]):
        option = search.trail[place]
        search.alive[option] = True
        for k in range(ITEMS_PER_OPTION):
            search.tally[search.items_of[option, k]] += _entry(option)
    search.at[_STRUCK], search.at[_DEPTH] = kept, depth
