"""An exact-cover problem, the options that it forces, and the way back.

There are no links to dance. The state is the set of options that are still alive. An item with one
live option forces it, which strikes out its *rivals*, the options that share an item with it. A
trail takes the strikes back. An item's tally says in one word which item it is, how many of its
options are alive and, once that is one, which:

    bits 40 and up  the item
    bits 8 to 39    the sum of the live options' numbers
    bits 0 to 7     how many they are

A processor cannot foresee which rivals are alive or which items run short, so the loops do not
branch on that. They write every entry to a list, and move on in it only if the entry counts.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, routine

ITEMS_PER_OPTION = 4
NO_ITEM = -1

_NO_OPTION = 0  # never alive
_COUNT_BITS, _SUM_BITS = 8, 32
_BLOCK = 10  # a list of rivals is padded to a multiple of this
_ROOM_FOR_RIVALS = 1 << 18


class Problem(NamedTuple):
    """Some rows of a matrix, as options. They are numbered from 1, to lie close in memory."""

    matrix: NDArray[np.int32]  # (rows, 4): each row's items, with a column for each kind
    row_of: NDArray[np.int32]  # (options,)
    items_of: NDArray[np.uint16]  # (4 × options,): flat, which saves a multiplication at each use
    options_of: NDArray[np.uint32]  # (items, most): in the order to try them
    lengths: NDArray[np.uint32]  # (items,): how much of each row of `options_of` is in use
    given: NDArray[np.bool_]  # (items,): covered from the outset
    rivals: NDArray[np.uint32]  # lists, each made when its option is first taken
    rivals_start: NDArray[np.uint32]  # (options,): where its list lies
    rivals_stop: NDArray[np.uint32]  # (options,): 0 if it has no list
    alive: NDArray[np.bool_]  # (options,)
    forced: NDArray[np.bool_]  # (options,): it is in the queue
    tally: NDArray[np.int64]  # (items,)
    queue: NDArray[np.int64]  # for each forced option, the tally of the first item to force it
    trail: NDArray[np.uint32]  # the options struck out, oldest first
    at: NDArray[np.int64]  # the scalars, named below


STRUCK, QUEUED, _TALLIED, _OFFERED, _LISTED = _SCALARS = range(5)


def new_problem(matrix: NDArray[np.int32]) -> Problem:
    """Room for the problems of a matrix with at most 65,536 items."""
    options, coverers = len(matrix) + 1, np.bincount(matrix.ravel())
    items = len(coverers)
    return Problem(
        matrix=matrix,
        row_of=np.empty(options, np.int32),
        items_of=np.empty(ITEMS_PER_OPTION * options, np.uint16),
        options_of=np.empty((items, coverers.max()), np.uint32),
        lengths=np.empty(items, np.uint32),
        given=np.empty(items, np.bool_),
        rivals=np.empty(_ROOM_FOR_RIVALS, np.uint32),
        rivals_start=np.empty(options, np.uint32),
        rivals_stop=np.empty(options, np.uint32),
        alive=np.zeros(options, np.bool_),
        forced=np.empty(options, np.bool_),
        tally=np.empty(items, np.int64),
        queue=np.empty(2 * items, np.int64),
        trail=np.empty(options, np.uint32),
        at=np.empty(len(_SCALARS), np.int64),
    )


@inline
def clear(problem: Problem) -> None:
    """Begin a problem: `give` some rows, `offer` others, and then `queue_all`."""
    for item in range(len(problem.tally)):
        problem.tally[item] = item << (_SUM_BITS + _COUNT_BITS)
    problem.lengths.fill(0)
    problem.given.fill(False)
    problem.at.fill(0)
    problem.forced[_NO_OPTION] = False


@inline
def is_free(problem: Problem, row: int) -> bool:
    """Whether a row shares no item with a given one. Only such rows may be given or offered."""
    clashes = False
    for k in range(ITEMS_PER_OPTION):
        clashes |= problem.given[np.uint32(problem.matrix[row, k])]
    return not clashes


@inline
def give(problem: Problem, row: int) -> None:
    """Make a row part of every solution."""
    for k in range(ITEMS_PER_OPTION):
        problem.given[problem.matrix[row, k]] = True


@inline
def offer(problem: Problem, row: int) -> None:
    """Make a row an option."""
    problem.at[_OFFERED] += 1
    option = problem.at[_OFFERED]
    problem.row_of[option] = row
    problem.alive[option], problem.forced[option] = True, False
    problem.rivals_stop[option] = 0
    for k in range(ITEMS_PER_OPTION):
        item = problem.items_of[ITEMS_PER_OPTION * option + k] = np.uint16(problem.matrix[row, k])
        problem.options_of[item, problem.lengths[item]] = option
        problem.lengths[item] += 1
        problem.tally[item] += _entry(option)


@inline
def queue_all(problem: Problem) -> int:
    """Queue the items that have one option or none from the outset. Returns the queue's end."""
    end = 0
    for item in range(len(problem.tally)):
        problem.queue[end] = problem.tally[item]
        end += (count(problem, item) <= 1) & (not problem.given[item])
    return end


@inline
def discard_dead(problem: Problem, item: int) -> None:
    """Keep an item's dead options out of all lists to come. They must stay dead for good."""
    if count(problem, item) < problem.lengths[item]:
        options, kept = problem.options_of[item], 0
        for place in range(problem.lengths[item]):
            option = options[kept] = options[place]
            kept += problem.alive[option]
        problem.lengths[item] = kept


@inline
def count(problem: Problem, item: int) -> int:
    """How many of an item's options are alive."""
    return _count_in(problem.tally[item])


@inline
def chosen_row(problem: Problem, item: int) -> int:
    """The row of an item's only live option."""
    return problem.row_of[_option_in(problem.tally[item])]  # type: ignore[no-any-return]


@inline
def first_option(problem: Problem, item: int) -> int:
    """The first of an item's options that is alive."""
    place = 0
    while not problem.alive[problem.options_of[item, place]]:
        place += 1
    return problem.options_of[item, place]  # type: ignore[no-any-return]


@inline
def assume(problem: Problem, option: int) -> None:
    """Take an option that is not forced. Call `propagate` next."""
    at = problem.at
    problem.forced[option] = True
    problem.queue[at[QUEUED]] = _entry(option)
    at[QUEUED] += 1
    at[STRUCK] = _take(problem, option, at[STRUCK])


@inline
def strike(problem: Problem, option: int) -> None:
    """Rule an option out. Call `propagate` next."""
    problem.alive[option] = False
    problem.trail[problem.at[STRUCK]] = option
    problem.at[STRUCK] += 1


@routine
def propagate(problem: Problem, end: int) -> int:
    """Take forced options until there are none. Returns an item left with no option, or `NO_ITEM`.

    `end` is where the queue ends. The work goes in waves, so that loops are long and few: tally
    all new strikes, then take all that they force. A dead end saves its wave's tallying.
    """
    at, queue, dead_end = problem.at, problem.queue, NO_ITEM
    tallied, struck, taken = at[_TALLIED], at[STRUCK], at[QUEUED]
    while dead_end == NO_ITEM:
        end = _drop_repeats(problem, taken, _tally(problem, tallied, struck, end))
        tallied = struck
        if taken == end:
            break
        for place in range(taken, end):
            option = _option_in(queue[np.uint64(place)])
            if not problem.alive[option]:
                dead_end = queue[place] >> (_SUM_BITS + _COUNT_BITS)
                break
            struck = _take(problem, option, struck)
        taken = end
    at[_TALLIED], at[STRUCK], at[QUEUED] = tallied, struck, end
    return dead_end


@inline
def undo(problem: Problem, struck: int, queued: int) -> None:
    """Go back to where `propagate` left `at[STRUCK]` and `at[QUEUED]` at these values."""
    at = problem.at
    for place in range(struck, at[_TALLIED]):
        option = problem.trail[np.uint64(place)]
        problem.alive[option] = True
        for k in range(ITEMS_PER_OPTION):
            problem.tally[_item(problem, option, k)] += _entry(option)
    for place in range(at[_TALLIED], at[STRUCK]):
        problem.alive[problem.trail[np.uint64(place)]] = True
    for place in range(queued, at[QUEUED]):
        problem.forced[_option_in(problem.queue[np.uint64(place)])] = False
    at[_TALLIED], at[STRUCK], at[QUEUED] = struck, struck, queued


@inline
def _item(problem: Problem, option: int, k: int) -> int:
    return problem.items_of[ITEMS_PER_OPTION * option + k]  # type: ignore[no-any-return]


@inline
def _entry(option: int) -> int:
    return option << _COUNT_BITS | 1


@inline
def _count_in(tally: int) -> int:
    return tally & ((1 << _COUNT_BITS) - 1)


@inline
def _option_in(tally: int) -> int:
    return tally >> _COUNT_BITS & ((1 << _SUM_BITS) - 1)


@inline
def _deduct(problem: Problem, option: int) -> tuple[int, int, int, int]:
    """Take an option off its items' tallies, and return them. No read waits for a write."""
    tally, entry = problem.tally, _entry(option)
    a, b = _item(problem, option, 0), _item(problem, option, 1)
    c, d = _item(problem, option, 2), _item(problem, option, 3)
    left = tally[a] - entry, tally[b] - entry, tally[c] - entry, tally[d] - entry
    tally[a], tally[b], tally[c], tally[d] = left
    return left


@inline
def _tally(problem: Problem, start: int, stop: int, end: int) -> int:
    """Count a stretch of the trail against its items, and queue those that are down to one."""
    for place in range(start, stop):
        option = problem.trail[np.uint64(place)]
        for tally in _deduct(problem, option):
            problem.queue[np.uint64(end)] = tally
            end += _count_in(tally) == 1
    return end


@inline
def _drop_repeats(problem: Problem, start: int, stop: int) -> int:
    """Keep of a stretch of the queue only the newly forced options. Returns the queue's end."""
    end = start
    for place in range(start, stop):
        tally = problem.queue[np.uint64(end)] = problem.queue[np.uint64(place)]
        end += not problem.forced[_option_in(tally)]
        problem.forced[_option_in(tally)] = True
    return end


@inline
def _take(problem: Problem, option: int, struck: int) -> int:
    """Put an option's live rivals on the trail, which ends at `struck`. Returns its new end."""
    if not problem.rivals_stop[option]:
        _list_rivals(problem, option)
    block, stop = np.int64(problem.rivals_start[option]), problem.rivals_stop[option]
    while block < stop:
        for k in range(_BLOCK):
            rival = problem.trail[np.uint64(struck)] = problem.rivals[np.uint64(block + k)]
            struck += problem.alive[rival]
            problem.alive[rival] = False
        block += _BLOCK
    return struck


@routine
def _list_rivals(problem: Problem, option: int) -> None:
    """List each rival once, item by item. If there is no room, all other lists are dropped."""
    at, longest = problem.at, ITEMS_PER_OPTION * problem.options_of.shape[1] + _BLOCK
    if at[_LISTED] + longest > len(problem.rivals):
        at[_LISTED] = 0
        for other in range(1, at[_OFFERED] + 1):
            problem.rivals_stop[other] = 0
    start = stop = at[_LISTED]
    for k in range(ITEMS_PER_OPTION):
        item = _item(problem, option, k)
        for place in range(problem.lengths[item]):
            rival = problem.rivals[np.uint64(stop)] = problem.options_of[item, place]
            is_new = rival != option
            for earlier in range(k):
                is_new &= _item(problem, rival, earlier) != _item(problem, option, earlier)
            stop += is_new
    for k in range(_BLOCK):
        problem.rivals[stop + k] = _NO_OPTION
    stop += (start - stop) % _BLOCK
    problem.rivals_start[option] = start
    problem.rivals_stop[option] = at[_LISTED] = stop
