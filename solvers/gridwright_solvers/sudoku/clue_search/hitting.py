"""Every way to hit all the unavoidable sets with a given number of clues.

The search takes the smallest set that has no clue and tries each of its cells. A cell that has
been tried is dead for the later tries, so nothing is found twice, and dead cells shrink the sets.

Most branches end by a packing argument. Disjoint sets need a clue each: if there are more of them
than clues left, the branch is hopeless, and if there are as many, every cell outside them is dead.
To make that cheap, the 64 smallest sets are put in focus, as the bits of one word. The focus is
chosen anew at each node near the root, and is inherited by the far more numerous nodes below.

Stored searches are cut along this tree and list their puzzles in its order, so change nothing that
shapes it. But a subtree without a hitting set may be skipped. Where clues are few that is nearly
every subtree, and `refuting` proves one empty much faster than it could be searched here.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.sudoku.clue_search import cells
from gridwright_solvers.sudoku.clue_search.cells import Cells, CellSets
from gridwright_solvers.sudoku.clue_search.refuting import Refuter, refute

Words = NDArray[np.int64]

Branches = NDArray[np.int64]
"""(branches, 2, 2): the cells that are clues, and the live cells, which may yet become clues."""

CLUES, LIVE = 0, 1

_FOCUS = 64  # also what trailing_zeros gives for no set at all, so tables have a blank row there
_REFOCUS_WITH = 7  # clues left, or more
_PACKINGS = 3
_REFUTE_FROM, _REFUTE_UP_TO = 9, 12  # clues left, from _REFOCUS_WITH up: it needs a fresh focus
_FEW_BATCHES = 16  # if so few find a hitting set, there are too many for refuting to pay below
_STEPS_PER_BATCH = 64
_STEPS_PER_CALL = 1 << 20
_BRANCHES_PER_CALL = 1 << 14


class _Node(NamedTuple):
    clues: Cells
    live: Cells
    unhit: int  # of the sets in focus
    focus: int  # the depth at which that was chosen


class _Path(NamedTuple):
    """The nodes from the root down, by their number of clues."""

    clues: CellSets
    live: CellSets
    untried: CellSets
    unhit: Words
    focus: Words
    is_rich: Words  # whether refuting met a hitting set at once, here or above


class _Foci(NamedTuple):
    """What was worked out at each depth that chose a focus."""

    sets: CellSets  # (depths, sets, 2): the live cells of every set with no clue
    lengths: Words
    smallest: CellSets  # (depths, 65, 2): the sets in focus
    hits: Words  # (depths, 128): for each cell, those that hold it
    overlaps: Words  # (depths, 65): for each of them, those that share a cell with it
    places: Words  # scratch space for sorting by size
    by_size: CellSets
    refuter: Refuter


class _Goal(NamedTuple):
    clues: int
    depth: int  # where to stop and report the branch


class _Progress(NamedTuple):
    root: int
    depth: int  # less than the root's when no root is under way
    found: int


def root_branch(cell_count: int) -> Branches:
    return cells.packed(np.repeat([[False], [True]], cell_count, axis=1))[None]


def descend(sets: CellSets, roots: Branches, clues: int, depth: int) -> Iterator[Branches]:
    """The branches with `depth` clues below these roots, but for those proven hopeless.

    At a depth of `clues` they are exactly the sets of clues that hit everything. They come in the
    same portions on every processor, with empty ones between if the search takes long.
    """
    levels = clues + 2  # the last is where the whole list of sets lies
    path = _Path(*np.zeros((3, levels, 2), np.int64), *np.zeros((3, levels), np.int64))
    foci = _Foci(
        sets=np.empty((levels, len(sets) + 1, 2), np.int64),
        lengths=np.full(levels, len(sets)),
        smallest=np.zeros((levels, _FOCUS + 1, 2), np.int64),
        hits=np.zeros((levels, 128), np.int64),
        overlaps=np.zeros((levels, _FOCUS + 1), np.int64),
        places=np.zeros(130, np.int64),
        by_size=np.empty((len(sets) + 1, 2), np.int64),
        refuter=Refuter.new(len(sets)),
    )
    foci.sets[-1, :-1] = sets
    progress = _Progress(root=-1, depth=-1, found=0)
    out = np.empty((_BRANCHES_PER_CALL, 2, 2), np.int64)
    while progress.root < len(roots):
        progress = _search(roots, _Goal(clues, depth), path, foci, progress, out)
        ready = progress.found if progress.found == len(out) or progress.root == len(roots) else 0
        yield out[:ready].copy()
        progress = progress._replace(found=progress.found - ready)


@kernel
def _search(
    roots: Branches, goal: _Goal, path: _Path, foci: _Foci, progress: _Progress, out: Branches
) -> _Progress:
    root, depth, found = progress
    top = cells.size(cells.load(roots[root], CLUES)) if root >= 0 else 0
    steps = 0
    while steps < _STEPS_PER_CALL:
        steps += 1
        if depth < top:
            root += 1
            if root == len(roots):
                break
            clues, live = cells.load(roots[root], CLUES), cells.load(roots[root], LIVE)
            top = depth = cells.size(clues)
            focus, unhit = len(foci.lengths) - 1, 0
        elif cells.is_empty(cells.load(path.untried, depth)):
            depth -= 1
            continue
        else:
            cell = _take_cell(path, foci, depth, goal.clues - depth)
            clues = cells.union(cells.load(path.clues, depth), cells.only(cell))
            live, focus = cells.load(path.live, depth), path.focus[depth]
            depth, unhit = depth + 1, path.unhit[depth] & ~foci.hits[focus, cell]

        if depth == goal.depth:
            cells.store(out[found], CLUES, clues)
            cells.store(out[found], LIVE, live)
            depth, found = depth - 1, found + 1
            if found == len(out):
                break
        elif not _enter(_Node(clues, live, unhit, focus), depth, goal.clues - depth, path, foci):
            depth -= 1
        elif goal.depth == goal.clues and _REFUTE_FROM <= goal.clues - depth <= _REFUTE_UP_TO:
            path.is_rich[depth] = depth > top and path.is_rich[depth - 1]
            if not path.is_rich[depth]:
                is_hopeless, batches = _refute(path, foci, depth, goal.clues - depth)
                path.is_rich[depth] = batches < _FEW_BATCHES
                depth, steps = depth - is_hopeless, steps + batches * _STEPS_PER_BATCH
    return _Progress(root, depth, found)


@inline
def _take_cell(path: _Path, foci: _Foci, depth: int, left: int) -> int:
    """High in the tree, the cell that hits the most goes first: then it is dead for the longest."""
    untried = rest = cells.load(path.untried, depth)
    best, most = cells.first(untried), -1
    while left >= 4 and not cells.is_empty(rest):
        cell = cells.first(rest)
        rest = cells.without_first(rest)
        hit = popcount(foci.hits[path.focus[depth], cell] & path.unhit[depth])
        best, most = cell if hit > most else best, max(hit, most)
    cells.store(path.untried, depth, cells.without(untried, cells.only(best)))
    cells.store(path.live, depth, cells.without(cells.load(path.live, depth), cells.only(best)))
    return best


@inline
def _enter(node: _Node, depth: int, left: int, path: _Path, foci: _Foci) -> bool:
    """Put the node on the path, with the cells to try; or find that it is hopeless."""
    clues, live, unhit, focus = node
    live = _narrowed(live, unhit, left, foci, focus)
    if cells.size(live) < left:
        return False
    if left == 1:
        untried = _last_clues(_Node(clues, live, unhit, focus), foci)
    else:
        if left >= _REFOCUS_WITH or (unhit == 0 and foci.lengths[focus] > 0):
            unhit, focus = _refocus(foci, focus, depth, clues, live), depth
            live = _narrowed(live, unhit, left, foci, focus)
        untried = _smallest_unhit(live, unhit, foci, focus)
    cells.store(path.clues, depth, clues)
    cells.store(path.live, depth, live)
    cells.store(path.untried, depth, untried)
    path.unhit[depth], path.focus[depth] = unhit, focus
    return True


@inline
def _refute(path: _Path, foci: _Foci, depth: int, left: int) -> tuple[bool, int]:
    """Try to prove a node hopeless that has just chosen its focus."""
    count = _pick_smallest(foci.sets[depth, : foci.lengths[depth]], foci.by_size, foci.places)
    return refute(foci.by_size[:count], cells.load(path.live, depth), left, foci.refuter)


@inline
def _narrowed(live: Cells, unhit: int, left: int, foci: _Foci, focus: int) -> Cells:
    """What stays live after a few greedy packings, each begun with another set."""
    beginnings = unhit
    for _ in range(_PACKINGS):
        chosen, apart, covered = trailing_zeros(beginnings), unhit, (0, 0)
        beginnings &= beginnings - 1
        last = chosen
        for _ in range(left if chosen < _FOCUS else 0):
            covered = cells.union(covered, cells.load(foci.smallest[focus], chosen))
            apart &= ~foci.overlaps[focus, chosen]
            last, chosen = chosen, trailing_zeros(apart)
        if last < _FOCUS:
            live = (0, 0) if apart else cells.common(live, covered)
    return live


@inline
def _smallest_unhit(live: Cells, unhit: int, foci: _Foci, focus: int) -> Cells:
    """Its live cells. Once every set is hit, any live cell will do for the next clue."""
    best = cells.size(live) << 8 | _FOCUS
    while unhit:
        number, unhit = trailing_zeros(unhit), unhit & unhit - 1
        size = cells.size(cells.common(cells.load(foci.smallest[focus], number), live))
        best = min(best, size << 8 | number)
    number = best & 255
    return (
        live if number == _FOCUS else cells.common(cells.load(foci.smallest[focus], number), live)
    )


@inline
def _last_clues(node: _Node, foci: _Foci) -> Cells:
    """The cells that lie in every set with no clue, in focus or not."""
    clues, live, unhit, focus = node
    while unhit:
        live = cells.common(live, cells.load(foci.smallest[focus], trailing_zeros(unhit)))
        unhit &= unhit - 1
    for row in range(foci.lengths[focus]):
        if cells.is_empty(live):
            break
        members = cells.load(foci.sets[focus], row)
        if cells.is_empty(cells.common(members, clues)):
            live = cells.common(live, members)
    return live


@routine
def _refocus(foci: _Foci, old: int, new: int, clues: Cells, live: Cells) -> int:
    """Choose the focus at depth `new`, and return the word with a bit for each of its sets."""
    sets, length = foci.sets[new], 0
    for row in range(foci.lengths[old]):
        members = cells.load(foci.sets[old], row)
        cells.store(sets, length, cells.common(members, live))
        length += cells.is_empty(cells.common(members, clues))
    foci.lengths[new] = length
    count = _pick_smallest(sets[:length], foci.smallest[new], foci.places)
    _tabulate(foci.smallest[new, :count], foci.hits[new], foci.overlaps[new])
    return -1 if count == _FOCUS else (1 << count) - 1


@inline
def _pick_smallest(sets: CellSets, smallest: CellSets, places: Words) -> int:
    """A counting sort that keeps only the head of the result, and a blank row after it."""
    room = len(smallest) - 1
    places[:] = 0
    for row in range(len(sets)):
        places[cells.size(cells.load(sets, row)) + 1] += 1
    for size in range(1, len(places)):
        places[size] += places[size - 1]
    for row in range(len(sets)):
        members = cells.load(sets, row)
        cells.store(smallest, min(places[cells.size(members)], room), members)
        places[cells.size(members)] += 1
    cells.store(smallest, room, (0, 0))
    return min(len(sets), room)


@inline
def _tabulate(smallest: CellSets, hits: Words, overlaps: Words) -> None:
    hits[:] = 0
    for number in range(len(smallest)):
        members, overlapping = cells.load(smallest, number), 1 << number
        for other in range(len(smallest)):
            shared = cells.common(members, cells.load(smallest, other))
            overlapping |= (not cells.is_empty(shared)) << other
        overlaps[number] = overlapping
        while not cells.is_empty(members):
            hits[cells.first(members)] |= 1 << number
            members = cells.without_first(members)
