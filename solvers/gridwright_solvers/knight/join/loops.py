"""Turning a cover into one loop.

Two moves u–v and x–y can be *switched* for u–x and v–y where those are moves too. If they lie on
different loops, that joins the two. Loops that no switch joins are *shaken*: a move from one to
another is forced into the cover, and the shortest chain of changes makes room for it.
"""

from typing import NamedTuple, Self

import numpy as np

from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.streams import Stream, below
from gridwright_solvers.knight.join.graph import (
    NONE,
    Mates,
    MoveGraph,
    Vertices,
    are_mates,
    are_neighbours,
    change_mate,
    edges_of,
)


class Loops(NamedTuple):
    """The loops of a cover, as a union-find forest. A loop has at least four vertices."""

    of_vertex: Vertices
    parents: Vertices
    sizes: Vertices
    exits: Vertices  # for `shake`: how many moves leave each loop,
    chosen: Vertices  # and the two vertices of one of them

    @classmethod
    def room_for(cls, size: int) -> Self:
        shapes = size, size // 4, size // 4, size // 4, (size // 4, 2)
        return cls._make(np.empty(shape, np.int32) for shape in shapes)


class Chains(NamedTuple):
    """A breadth-first search for a chain of changes. Between searches, `takers` is all NONE."""

    queue: Vertices
    takers: Vertices  # the vertex that takes a move from this one,
    givers: Vertices  # and the mate that this one loses by it

    @classmethod
    def room_for(cls, size: int) -> Self:
        return cls(
            np.empty(size, np.int32), np.full(size, NONE, np.int32), np.empty(size, np.int32)
        )


@kernel
def mix(graph: MoveGraph, mates: Mates, stream: Stream) -> None:
    """Try to switch each vertex to a random neighbour."""
    for u in range(len(mates)):
        around = graph.neighbours[edges_of(graph, u)]
        x = around[below(stream, len(around))]
        if not are_mates(mates, u, x):
            _switch(graph, mates, u, x, stream)


@routine
def _switch(graph: MoveGraph, mates: Mates, u: int, x: int, stream: Stream) -> bool:
    """Make mates of the neighbours u and x, if the mates that they would lose can pair up."""
    first = below(stream, 4)
    for choice in range(first, first + 4):
        u_place, x_place = choice & 1, choice >> 1 & 1
        if u_place < graph.fixed[u] or x_place < graph.fixed[x]:
            continue
        v, y = mates[u, u_place], mates[x, x_place]
        if are_neighbours(graph, v, y) and not are_mates(mates, v, y):
            mates[u, u_place], mates[x, x_place] = x, u
            change_mate(mates, v, u, y)
            change_mate(mates, y, x, v)
            return True
    return False


@kernel
def join(graph: MoveGraph, mates: Mates, loops: Loops, stream: Stream) -> int:
    """Switch wherever that joins two loops, and count the loops that are left."""
    count = _number_loops(mates, loops)
    size = len(mates)
    u = below(stream, size)
    for _ in range(size):
        if count == 1:
            break
        u = u + 1 if u + 1 < size else 0
        if graph.colours[u]:
            continue
        for x in graph.neighbours[edges_of(graph, u)]:
            if loops.of_vertex[u] == loops.of_vertex[x]:
                continue
            ours, theirs = loop_of(loops, u), loop_of(loops, x)
            if ours != theirs and _switch(graph, mates, u, x, stream):
                if loops.sizes[ours] < loops.sizes[theirs]:
                    ours, theirs = theirs, ours
                loops.parents[theirs] = ours
                loops.sizes[ours] += loops.sizes[theirs]
                count -= 1
    for vertex in range(size):
        loops.of_vertex[vertex] = loop_of(loops, vertex)
    return count


@routine
def _number_loops(mates: Mates, loops: Loops) -> int:
    loops.of_vertex[:] = NONE
    count = 0
    for first in range(len(mates)):
        if loops.of_vertex[first] != NONE:
            continue
        before, vertex, size = int(mates[first, 0]), first, 0
        while loops.of_vertex[vertex] == NONE:
            loops.of_vertex[vertex] = count
            before, vertex = vertex, mates[vertex, 0] + mates[vertex, 1] - before
            size += 1
        loops.parents[count], loops.sizes[count] = count, size
        count += 1
    return count


@inline
def loop_of(loops: Loops, vertex: int) -> int:
    loop = loops.of_vertex[vertex]
    while loops.parents[loop] != loop:
        loops.parents[loop] = loops.parents[loops.parents[loop]]
        loop = loops.parents[loop]
    return loop  # type: ignore[no-any-return]


@kernel
def shake(
    graph: MoveGraph, mates: Mates, loops: Loops, groups: Vertices, chains: Chains, stream: Stream
) -> int:
    """Force one usable move out of each loop but the longest. Returns the vertices looked at."""
    loops.exits[:] = 0
    longest = loops.of_vertex[0]
    for loop in loops.of_vertex:
        if loops.sizes[loop] > loops.sizes[longest]:
            longest = loop
    for vertex in range(len(mates)):
        loop = loops.of_vertex[vertex]
        if loop == longest:
            continue
        for other in graph.neighbours[edges_of(graph, vertex)]:
            if loops.of_vertex[other] != loop and groups[other] == groups[vertex]:
                loops.exits[loop] += 1
                if below(stream, loops.exits[loop]) == 0:
                    loops.chosen[loop, 0], loops.chosen[loop, 1] = vertex, other
    work = 0
    for loop in range(len(loops.exits)):
        if loops.exits[loop] and work < len(mates):
            work += _force(graph, mates, loops.chosen[loop], groups, chains, stream)
    return work


@routine
def _force(
    graph: MoveGraph, mates: Mates, move: Vertices, groups: Vertices, chains: Chains, stream: Stream
) -> int:
    """Put a move into the cover. The vertex that loses a move by it takes another, and so on."""
    root = move[0]
    queue, takers, givers = chains
    queue[0], done, reached = root, 0, 1
    while done < reached and takers[root] == NONE:
        taker = queue[done]
        around = graph.neighbours[edges_of(graph, taker)] if done else move[1:]
        done += 1
        at = below(stream, len(around))
        for _ in range(len(around)):
            giver = around[at]
            at = at + 1 if at + 1 < len(around) else 0
            if groups[giver] != groups[root] or are_mates(mates, taker, giver):
                continue
            for place in range(graph.fixed[giver], 2):
                loser = mates[giver, place]
                if takers[loser] == NONE:
                    takers[loser], givers[loser], queue[reached] = taker, giver, loser
                    reached += 1
    loser = root
    while takers[root] != NONE:
        taker, giver = takers[loser], givers[loser]
        change_mate(mates, giver, loser, taker)
        change_mate(mates, taker, givers[taker], giver)
        if taker == root:
            break
        loser = taker
    for vertex in queue[:reached]:
        takers[vertex] = NONE
    return reached


@kernel
def walk(mates: Mates, first: int, order: Vertices, stream: Stream) -> None:
    """The vertices of the one loop, from the first and in a random direction."""
    before, vertex = int(mates[first, below(stream, 2)]), first
    for step in range(len(order)):
        order[step] = vertex
        before, vertex = vertex, mates[vertex, 0] + mates[vertex, 1] - before
