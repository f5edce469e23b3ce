"""Which moves some cover uses, and what those moves connect.

Point each move that a cover lacks away from colour 0, and each that it has, unless fixed, towards
colour 0. Any other cover differs from this one by directed cycles. So a move is *usable* exactly
if this cover has it, or its two vertices lie in one strongly connected component, or *group*. The
groups are the same for every cover.
"""

from typing import NamedTuple

import numpy as np

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.knight.join.graph import (
    NONE,
    Mates,
    MoveGraph,
    Vertices,
    are_mates,
    edges_of,
)


class Descent(NamedTuple):
    """The stacks of Gabow's search for strongly connected components."""

    path: Vertices
    tried: Vertices  # for each vertex, how many of its arrows have been followed
    pending: Vertices  # the vertices that are reached, and in no group yet
    places: Vertices  # each vertex's place among those
    starts: Vertices  # the places at which a group may begin


def find_groups(graph: MoveGraph, mates: Mates) -> Vertices:
    groups = np.full(len(mates), NONE, np.int32)
    descent = Descent._make(np.zeros(len(mates), np.int32) for _ in Descent._fields)
    descent.places[:] = NONE
    _descend(graph, mates, descent, groups)
    return groups


@kernel
def _descend(graph: MoveGraph, mates: Mates, descent: Descent, groups: Vertices) -> None:
    path, tried, pending, places, starts = descent
    waiting = begun = 0
    for root in range(len(mates)):
        path[0], depth = root, int(places[root] == NONE)
        while depth:
            vertex = path[depth - 1]
            if places[vertex] == NONE:
                places[vertex], pending[waiting], starts[begun] = waiting, vertex, waiting
                waiting, begun = waiting + 1, begun + 1
            arrows = graph.neighbours[edges_of(graph, vertex)]
            if graph.colours[vertex]:
                arrows = mates[vertex, graph.fixed[vertex] :]
            if tried[vertex] < len(arrows):
                other = arrows[tried[vertex]]
                tried[vertex] += 1
                if graph.colours[vertex] == 0 and are_mates(mates, vertex, other):
                    continue
                if places[other] == NONE:
                    path[depth] = other
                    depth += 1
                elif groups[other] == NONE:
                    while starts[begun - 1] > places[other]:
                        begun -= 1
                continue
            depth -= 1
            if starts[begun - 1] == places[vertex]:
                for member in pending[places[vertex] : waiting]:
                    groups[member] = vertex
                waiting, begun = places[vertex], begun - 1


def find_regions(graph: MoveGraph, mates: Mates, groups: Vertices) -> Vertices:
    """Number the regions that are connected by mates, and by moves within a group."""
    regions = np.full(len(mates), NONE, np.int32)
    _flood(graph, mates, groups, regions, np.empty_like(regions))
    return regions


@kernel
def _flood(
    graph: MoveGraph, mates: Mates, groups: Vertices, regions: Vertices, queue: Vertices
) -> None:
    count = 0
    for first in range(len(regions)):
        if regions[first] != NONE:
            continue
        regions[first], queue[0], done, reached = count, first, 0, 1
        while done < reached:
            vertex = queue[done]
            done += 1
            for other in graph.neighbours[edges_of(graph, vertex)]:
                if regions[other] == NONE and (
                    groups[other] == groups[vertex] or are_mates(mates, vertex, other)
                ):
                    regions[other], queue[reached] = count, other
                    reached += 1
        count += 1


def find_rivals(graph: MoveGraph, mates: Mates, vertex: int) -> Vertices:
    """A vertex, and all of its colour that could yield a move to it, directly or not."""
    rivals = np.empty(len(mates), np.int32)
    return np.sort(rivals[: _reach(graph, mates, vertex, rivals, np.zeros_like(rivals))])


@kernel
def _reach(graph: MoveGraph, mates: Mates, first: int, queue: Vertices, seen: Vertices) -> int:
    seen[first], queue[0], done, reached = 1, first, 0, 1
    while done < reached:
        taker = queue[done]
        done += 1
        for giver in graph.neighbours[edges_of(graph, taker)]:
            if are_mates(mates, taker, giver):
                continue
            for loser in mates[giver, graph.fixed[giver] :]:
                if not seen[loser]:
                    seen[loser], queue[reached] = 1, loser
                    reached += 1
    return reached
