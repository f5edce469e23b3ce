"""The graph in which a tour is a loop through every vertex.

Its first vertices are the squares, in reading order. An open tour is closed through *hubs*, which
are vertices next to every square of the other colour. An odd number of squares takes one hub. An
even number takes one of each colour, with a move between the two. A move that the tour must use
is *fixed*: the given moves are, and so is the move from a hub to a given end.
"""

from math import gcd
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.knight.board import Board

Vertices = NDArray[np.int32]
Mates = NDArray[np.int32]
"""The two vertices that each vertex has a move to, or NONE. The fixed ones come first."""

NONE = -1


class MoveGraph(NamedTuple):
    offsets: Vertices  # v's neighbours are neighbours[offsets[v]:offsets[v + 1]]
    neighbours: Vertices
    colours: NDArray[np.uint8]  # 0 or 1; every move changes it
    fixed: NDArray[np.uint8]  # how many of each vertex's two moves are fixed
    squares: int  # the vertices from this one on are hubs


def colours_of(board: Board) -> NDArray[np.uint8]:
    """A colour for each cell, such that every move changes it. For a knight, those of chess."""
    scale = gcd(*board.leaper)
    # Where both lengths are odd multiples of the scale, only stripes will do.
    axes = board.axes if sum(board.leaper) // scale % 2 else 1
    colours = np.zeros(board.sides, np.uint8)
    for places in np.indices(board.sides, np.int32, sparse=True)[:axes]:
        colours ^= (places // min(scale, board.cells) % 2).astype(np.uint8)
    return colours.ravel()


def make_graph(board: Board, cells: Vertices, is_closed: bool) -> MoveGraph:
    """The graph of the squares with these indices. No move of it is fixed yet."""
    colours = colours_of(board)[cells]
    count, ones = len(cells), np.count_nonzero(colours)
    hubs = [] if is_closed else [0, 1] if count % 2 == 0 else [int(2 * ones < count)]
    colours = np.append(colours, np.array(hubs, np.uint8))
    leaps = [
        leap
        for leap in dict.fromkeys(map(board.wrapped, board.leaps))
        if any(leap) and board.spans(tuple(map(abs, leap)))
    ]
    graph = MoveGraph(
        np.zeros(len(colours) + 1, np.int32),
        np.empty(count * (len(leaps) + 2) + 2, np.int32),
        colours,
        np.zeros(len(colours), np.uint8),
        count,
    )
    vertices = np.full(board.cells, NONE, np.int32)
    vertices[cells] = np.arange(count, dtype=np.int32)
    sides, wraps = np.array(board.sides), np.array(board.wraps)
    steps = np.array(leaps, np.int64).reshape(-1, board.axes)
    _link_squares(graph, vertices, sides, wraps, steps, np.zeros_like(sides))
    for hub in range(count, len(colours)):
        others = np.flatnonzero(colours != colours[hub])
        graph.offsets[hub + 1] = graph.offsets[hub] + len(others)
        graph.neighbours[graph.offsets[hub] : graph.offsets[hub + 1]] = others
    return graph


def nearest_squares(graph: MoveGraph, square: int, count: int) -> list[int]:
    """The squares that are fewest moves from one, beginning with itself."""
    nearest, seen = [square], {square}
    for vertex in nearest:
        if len(nearest) >= count:
            break
        around = graph.neighbours[edges_of(graph, vertex)].tolist()
        nearest += (fresh := [v for v in around if v < graph.squares and v not in seen])
        seen.update(fresh)
    return nearest[:count]


@kernel
def _link_squares(
    graph: MoveGraph,
    vertices: Vertices,
    sides: NDArray[np.int64],
    wraps: NDArray[np.bool_],
    leaps: NDArray[np.int64],
    place: NDArray[np.int64],
) -> None:
    edges = 0
    for vertex in vertices:
        if vertex != NONE:
            for leap in range(len(leaps)):
                cell = _landing(sides, wraps, place, leaps[leap])
                if cell != NONE and vertices[cell] != NONE:
                    graph.neighbours[edges] = vertices[cell]
                    edges += 1
            for hub in range(graph.squares, len(graph.colours)):
                if graph.colours[hub] != graph.colours[vertex]:
                    graph.neighbours[edges] = hub
                    edges += 1
            graph.offsets[vertex + 1] = edges
        axis = len(sides) - 1
        while axis > 0 and place[axis] == sides[axis] - 1:
            place[axis] = 0
            axis -= 1
        place[axis] += 1


@inline
def _landing(
    sides: NDArray[np.int64],
    wraps: NDArray[np.bool_],
    place: NDArray[np.int64],
    leap: NDArray[np.int64],
) -> int:
    """The cell that a leap reaches, or NONE. Along an axis that wraps, leaps are not negative."""
    cell = 0
    for axis in range(len(sides)):
        at = place[axis] + leap[axis]
        if not 0 <= at < sides[axis]:
            if not wraps[axis]:
                return NONE
            at -= sides[axis]
        cell = cell * sides[axis] + at
    return cell


@inline
def edges_of(graph: MoveGraph, vertex: int) -> slice:
    return slice(graph.offsets[vertex], graph.offsets[vertex + 1])


@routine
def are_neighbours(graph: MoveGraph, one: int, other: int) -> bool:
    """For two vertices of different colours."""
    if max(one, other) >= graph.squares:
        return True
    found = False
    for vertex in graph.neighbours[edges_of(graph, one)]:
        found |= vertex == other
    return found


@inline
def are_mates(mates: Mates, one: int, other: int) -> bool:
    return (mates[one, 0] == other) | (mates[one, 1] == other)  # type: ignore[no-any-return]


@inline
def change_mate(mates: Mates, vertex: int, old: int, new: int) -> None:
    """Either may be NONE. A vertex with one mate may have it in either place."""
    mates[vertex, 0 if mates[vertex, 0] == old else 1] = new


@inline
def lacks_mate(mates: Mates, vertex: int) -> bool:
    return are_mates(mates, vertex, NONE)
