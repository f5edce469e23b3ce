"""The kernel that solves sub-boards: Warnsdorff's rule on any small graph, pruned, with steps back.

This module does not import Numba. `hamilton` runs it as it stands on lists, or compiles it and
runs it on arrays, and the two give the same path.
"""

from collections.abc import MutableSequence
from typing import NamedTuple

FOUND, EXHAUSTED, OUT_OF_NODES = range(3)
NONE = -1

Integers = MutableSequence[int]


class PathSearch(NamedTuple):
    """Vertices are numbers. The start is 0 and the end is the last."""

    offsets: Integers  # v's neighbours are neighbours[offsets[v]:offsets[v + 1]]
    neighbours: Integers
    needs: Integers  # a vertex that must be visited before this one
    rank: Integers  # of two vertices with as many exits, the lower rank goes first
    exits: Integers  # how many free neighbours each vertex has
    free: Integers
    path: Integers
    tried: Integers  # for each step, the priority of the last move tried from there


def search(state: PathSearch, nodes: int) -> int:
    """Fill `state.path`, visiting at most `nodes` vertices on the way."""
    last, step = len(state.path) - 1, 0
    mark(state, 0, -1)
    state.tried[0] = NONE
    while step < last:
        vertex = next_vertex(state, step)
        if vertex == NONE:
            if step == 0:
                return EXHAUSTED
            mark(state, state.path[step], 1)
            step -= 1
        elif nodes == 0:
            return OUT_OF_NODES
        else:
            nodes -= 1
            step += 1
            state.path[step], state.tried[step] = vertex, NONE
            mark(state, vertex, -1)
    return FOUND


def mark(state: PathSearch, vertex: int, change: int) -> None:
    """Take a vertex (-1) or give it back (+1)."""
    state.free[vertex] += change
    for edge in range(state.offsets[vertex], state.offsets[vertex + 1]):
        state.exits[state.neighbours[edge]] += change


def next_vertex(state: PathSearch, step: int) -> int:
    """The untried neighbour with the fewest exits, or NONE if no move from here can succeed."""
    size, here = len(state.path), state.path[step]
    end = size - 1
    if step + 1 < end and state.exits[end] == 0:
        return NONE
    best, best_priority, cornered = NONE, size * size, NONE
    for edge in range(state.offsets[here], state.offsets[here + 1]):
        vertex = state.neighbours[edge]
        if not state.free[vertex] or (vertex == end and step + 1 < end):
            continue
        if state.exits[vertex] <= 1:
            # Passed by now, it would be a dead end. That can happen to one vertex only.
            if cornered != NONE:
                return NONE
            cornered = vertex
        priority = state.exits[vertex] * size + state.rank[vertex]
        if state.tried[step] < priority < best_priority and not state.free[state.needs[vertex]]:
            best, best_priority = vertex, priority
    if cornered != NONE and best != cornered:
        return NONE
    state.tried[step] = best_priority
    return best
