"""Giving every vertex two moves, so that loops cover the graph.

Every move joins the two colours, so this is a matching. A greedy pass makes most of it, and the
push-relabel method the rest: a vertex that lacks a move takes one from the neighbour that is
nearest to a vacancy, and the vertex that loses the move is next to ask. Augmenting paths, one
search at a time, would be slow on shapes whose edges have more of one colour than of the other.
"""

from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.streams import Stream, below
from gridwright_solvers.knight.join.graph import (
    NONE,
    Mates,
    MoveGraph,
    Vertices,
    are_mates,
    change_mate,
    edges_of,
    lacks_mate,
)

COVERED, UNFINISHED = -1, -2
"""What `improve` returns, unless it is a vertex that can never have its two moves."""

_FAR = 2**30


@kernel
def cover_greedily(graph: MoveGraph, mates: Mates, stream: Stream) -> None:
    """Hubs go first, being last, so the free ends of a tour may fall anywhere."""
    for vertex in range(len(mates) - 1, -1, -1):
        while lacks_mate(mates, vertex):
            around, choices = graph.neighbours[edges_of(graph, vertex)], 0
            for other in around:
                choices += _is_vacant(mates, vertex, other)
            if choices == 0:
                break
            choice = below(stream, choices)
            for other in around:
                choice -= _is_vacant(mates, vertex, other)
                if choice < 0:
                    change_mate(mates, vertex, NONE, other)
                    change_mate(mates, other, NONE, vertex)
                    break


@inline
def _is_vacant(mates: Mates, vertex: int, other: int) -> bool:
    return lacks_mate(mates, other) & (not are_mates(mates, vertex, other))


@kernel
def improve(
    graph: MoveGraph,
    mates: Mates,
    colour: int,
    distances: Vertices,
    queue: Vertices,
    stream: Stream,
) -> int:
    """Let the vertices of one colour ask for moves, until the distances are due to be measured."""
    size = len(mates)
    _measure(graph, mates, 1 - colour, distances, queue)
    first = waiting = 0
    for vertex in range(size):
        for place in range(2):
            if graph.colours[vertex] == colour and mates[vertex, place] == NONE:
                if distances[vertex] == _FAR:
                    return vertex
                queue[waiting] = vertex
                waiting += 1
    work = 0
    while waiting and work < 4 * size:
        vertex = queue[first]
        work += len(graph.neighbours[edges_of(graph, vertex)])
        loser = _take_move(graph, mates, vertex, distances, stream)
        if loser == NONE:
            waiting -= 1
        else:
            queue[(first + waiting) % size] = loser
        first = (first + 1) % size
    return UNFINISHED if waiting else COVERED


@routine
def _measure(
    graph: MoveGraph, mates: Mates, colour: int, distances: Vertices, queue: Vertices
) -> None:
    """How many moves must change hands for each vertex to reach a vacancy of this colour."""
    reached = 0
    for vertex in range(len(mates)):
        distances[vertex] = _FAR
        if graph.colours[vertex] == colour and lacks_mate(mates, vertex):
            distances[vertex], queue[reached] = 0, vertex
            reached += 1
    done = 0
    while done < reached:
        giver = queue[done]
        done += 1
        for asker in graph.neighbours[edges_of(graph, giver)]:
            if distances[asker] != _FAR or are_mates(mates, giver, asker):
                continue
            distances[asker] = distances[giver] + 1
            for place in range(graph.fixed[asker], 2):
                mate = mates[asker, place]
                if mate != NONE and distances[mate] == _FAR:
                    distances[mate], queue[reached] = distances[asker] + 1, mate
                    reached += 1


@routine
def _take_move(
    graph: MoveGraph, mates: Mates, asker: int, distances: Vertices, stream: Stream
) -> int:
    """Returns the vertex that lacks a move now, which may still be the asker, or NONE."""
    around = graph.neighbours[edges_of(graph, asker)]
    giver, least, at = NONE, _FAR, below(stream, len(around))
    for _ in range(len(around)):
        other = around[at]
        if distances[other] < least and not are_mates(mates, asker, other):
            giver, least = other, distances[other]
        at = at + 1 if at + 1 < len(around) else 0
    if giver == NONE:
        return asker
    distances[asker] = least + 1
    loser = NONE
    if not lacks_mate(mates, giver):
        loser = asker
        for place in range(graph.fixed[giver], 2):
            if distances[mates[giver, place]] <= distances[loser]:
                loser = mates[giver, place]
        distances[giver] = distances[loser] + 1
        if loser == asker:
            return asker
        change_mate(mates, loser, giver, NONE)
    change_mate(mates, giver, loser, asker)
    change_mate(mates, asker, NONE, giver)
    return loser
