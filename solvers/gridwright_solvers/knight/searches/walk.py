"""Depth-first search for a tour, as a walk that can be stopped and taken up again.

Every method is this one walk with a `Guide`, which says in what order to try moves and which
branches to give up. A move's *key* packs its place in that order; the least key goes first:

    | onward moves, or 0: 7 bits | tie: 48 bits | place in the move order: 7 bits |

Keys depend only on the path so far. So after a step back the walk needs no list of untried
moves: it takes the least key above the one that it took last time.

The *goal* is the square that the tour must reach last: the given end, or the start of a closed
tour. It counts as an onward move of its neighbours, but the walk never stands on it.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.accelerate.streams import mix
from gridwright_solvers.knight.searches.flood import Flood, splits
from gridwright_solvers.knight.searches.graph import NO_MOVE, Graph

NOWHERE = -1

_UNTRIED = -1
_NO_KEY = 1 << 62
_PLACE_BITS, _TIE_BITS = 7, 48
_PLACE_MASK = (1 << _PLACE_BITS) - 1


class Tie(IntEnum):
    NONE = 0
    LOOKAHEAD = 1
    RANDOM = 2
    RANK = 3


class Pruning(IntEnum):
    NONE = 0
    STRANDED = 1  # a free square, or the goal, has lost its last way in
    FULL = 2  # that, or two squares must both be last, or the free squares fall apart


class WalkStatus(IntEnum):
    PAUSED = 0
    FOUND = 1
    EXHAUSTED = 2


class Guide(NamedTuple):
    fewest_first: bool  # Warnsdorff's rule
    tie: int
    pruning: int
    seed: int  # for Tie.RANDOM
    rank: NDArray[np.int64]  # (cells,) for Tie.RANK, from 0: the lowest goes first
    orders: NDArray[np.uint8]  # (phases, moves): the move order of each phase
    switches: NDArray[np.int32]  # (phases,): the cell on which each phase ends


TALLY = np.dtype(
    [
        ("depth", np.int64),  # the knight stands on path[depth]
        ("phase", np.int64),
        ("leaves", np.int64),  # free squares with at most one onward move
        ("nodes", np.int64),
        ("steps_back", np.int64),
        ("deepest", np.int64),
        ("first_try", np.int64),  # the depth from which the first step back was taken
    ],
    align=True,
)


class Walk(NamedTuple):
    goal: int
    last: int  # the depth at which no square is free
    tally: NDArray[Any]  # (1,) of TALLY
    path: NDArray[np.int32]  # (cells,)
    taken: NDArray[np.int64]  # (cells,): the key of the last move tried from each depth
    switched: NDArray[np.int64]  # (phases,): the depth at which each phase began
    free: NDArray[np.bool_]  # (cells,): neither on the path nor the goal
    onward: NDArray[np.uint8]  # (cells,): how many neighbours are free or the goal


def begin(graph: Graph, guide: Guide, start: int, goal: int) -> Walk:
    """A walk that stands on `start`."""
    cells = len(graph.kind)
    free, onward = np.ones(cells, np.bool_), graph.degrees()
    free[start] = False
    if goal != NOWHERE:
        free[goal] = False
    if goal != start:
        jumps = graph.jumps[graph.kind[start]]
        onward[start + jumps[jumps != NO_MOVE]] -= 1
    tally = np.zeros(1, TALLY)
    tally["leaves"] = np.count_nonzero(free & (onward <= 1))
    path, taken = np.empty(cells, np.int32), np.empty(cells, np.int64)
    path[0], taken[0] = start, _UNTRIED
    switched = np.zeros(len(guide.switches), np.int64)
    return Walk(goal, int(np.count_nonzero(free)), tally, path, taken, switched, free, onward)


@kernel
def advance(graph: Graph, guide: Guide, walk: Walk, flood: Flood, budget: int, effort: int) -> int:
    """Walk on until `budget` nodes are spent in all, or this call has done `effort` work."""
    tally = walk.tally[0]
    pause = tally["nodes"] + flood.work[0] + effort
    while True:
        depth = tally["depth"]
        here = walk.path[depth]
        if depth == walk.last and (walk.goal == NOWHERE or _adjacent(graph, here, walk.goal)):
            return WalkStatus.FOUND.value
        key = _next_key(graph, guide, walk, here)
        if key == _NO_KEY:
            if depth == 0:
                return WalkStatus.EXHAUSTED.value
            _step_back(graph, walk, here)
            continue
        if tally["nodes"] >= budget or tally["nodes"] + flood.work[0] >= pause:
            return WalkStatus.PAUSED.value
        move = guide.orders[tally["phase"], key & _PLACE_MASK]
        there = here + graph.jumps[graph.kind[here], move]
        walk.taken[depth] = key
        _step(graph, guide, walk, there)
        if _hopeless(graph, guide, walk, flood, there):
            walk.taken[depth + 1] = _NO_KEY


@inline
def _next_key(graph: Graph, guide: Guide, walk: Walk, here: int) -> int:
    """The least key among the moves from here that have not been tried."""
    tally = walk.tally[0]
    taken, best = walk.taken[tally["depth"]], _NO_KEY
    for place in range(graph.jumps.shape[1]):
        # NO_MOVE leads to the knight's own square, which is not free.
        there = here + graph.jumps[graph.kind[here], guide.orders[tally["phase"], place]]
        if walk.free[there]:
            onward = np.int64(walk.onward[there]) if guide.fewest_first else 0
            key = (onward << _TIE_BITS | _tie(graph, guide, walk, there)) << _PLACE_BITS | place
            if taken < key < best:
                best = key
    return best


@inline
def _tie(graph: Graph, guide: Guide, walk: Walk, there: int) -> Any:
    if guide.tie == Tie.RANK:
        return guide.rank[there]
    if guide.tie == Tie.RANDOM:
        choice = walk.tally[0]["depth"] << 32 | there
        return np.int64(mix(mix(guide.seed) + mix(choice)) >> np.uint64(64 - _TIE_BITS))
    total = 0
    if guide.tie == Tie.LOOKAHEAD:
        for move in range(graph.jumps.shape[1]):
            beyond = there + graph.jumps[graph.kind[there], move]
            if beyond != there and walk.free[beyond]:
                total += walk.onward[beyond]
    return total


@inline
def _step(graph: Graph, guide: Guide, walk: Walk, there: int) -> None:
    tally = walk.tally[0]
    depth = tally["depth"] + 1
    walk.path[depth], walk.taken[depth] = there, _UNTRIED
    walk.free[there] = False
    leaves = tally["leaves"] - (walk.onward[there] <= 1)
    for move in range(graph.jumps.shape[1]):
        near = there + graph.jumps[graph.kind[there], move]
        walk.onward[near] -= near != there
        leaves += walk.free[near] & (walk.onward[near] == 1)
    if there == guide.switches[tally["phase"]]:
        tally["phase"] += 1
        walk.switched[tally["phase"]] = depth
    tally["depth"], tally["leaves"] = depth, leaves
    tally["nodes"] += 1
    tally["deepest"] = max(tally["deepest"], depth)


@inline
def _step_back(graph: Graph, walk: Walk, here: int) -> None:
    tally = walk.tally[0]
    leaves = tally["leaves"] + (walk.onward[here] <= 1)
    for move in range(graph.jumps.shape[1]):
        near = here + graph.jumps[graph.kind[here], move]
        leaves -= walk.free[near] & (walk.onward[near] == 1)
        walk.onward[near] += near != here
    walk.free[here] = True
    if walk.switched[tally["phase"]] == tally["depth"]:
        tally["phase"] -= 1
    if tally["steps_back"] == 0:
        tally["first_try"] = tally["depth"]
    tally["depth"], tally["leaves"] = tally["depth"] - 1, leaves
    tally["steps_back"] += 1


@inline
def _hopeless(graph: Graph, guide: Guide, walk: Walk, flood: Flood, here: int) -> bool:
    """Whether no tour goes on from the step just taken. Never true of a path that has one."""
    tally = walk.tally[0]
    remaining = walk.last - tally["depth"]
    if guide.pruning == Pruning.NONE or remaining <= 1:
        return False
    if walk.goal != NOWHERE and walk.onward[walk.goal] == 0:
        return True
    leaf_in_reach = False
    for move in range(graph.jumps.shape[1]):
        near = here + graph.jumps[graph.kind[here], move]
        if walk.free[near]:
            if walk.onward[near] == 0:
                return True
            leaf_in_reach |= walk.onward[near] == 1
    if guide.pruning == Pruning.STRANDED:
        return False
    # A leaf can only be the next square or the last, and with a goal only the next.
    forced_ends = tally["leaves"] - leaf_in_reach + (walk.goal != NOWHERE)
    return bool(forced_ends > 1 or splits(graph, walk.free, flood, here))


@inline
def _adjacent(graph: Graph, cell: int, other: int) -> bool:
    found = False
    for jump in graph.jumps[graph.kind[cell]]:
        found |= jump != NO_MOVE and cell + jump == other
    return found
