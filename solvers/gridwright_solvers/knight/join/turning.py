"""Turning given stretches of a finished tour to run as they were written.

A loop has no direction, so the search may lay a stretch either way round. One that runs backwards
is turned if a free move before it and one after it can be switched, with no other stretch between.
"""

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import kernel, routine
from gridwright_solvers.knight.join.graph import MoveGraph, Vertices, are_neighbours, edges_of

FREE, FORWARDS, BACKWARDS = range(3)


def count_backwards(path: Vertices, given: NDArray[np.int64]) -> int:
    """How many of the given moves a tour makes against their direction. It makes them all."""
    following = np.empty_like(path)
    following[path] = np.roll(path, -1)
    return int(np.count_nonzero(following[given[:, 0]] != given[:, 1]))


def turn_stretches(graph: MoveGraph, path: Vertices, given: NDArray[np.int64]) -> Vertices:
    """The path with the same ends, and as many of the given moves forwards as this can do."""
    path, steps = path.copy(), np.full(len(graph.colours), -1, np.int32)
    steps[path] = np.arange(len(path))
    first, second = steps[given].T
    moves = np.full(len(path) - 1, FREE, np.uint8)  # from each step to the next
    moves[first[second == first + 1]] = FORWARDS
    moves[second[first == second + 1]] = BACKWARDS
    _turn_all(graph, path, steps, moves)
    return path


@kernel
def _turn_all(graph: MoveGraph, path: Vertices, steps: Vertices, moves: NDArray[np.uint8]) -> None:
    free_from = at = 0
    while at < len(moves):
        start, is_backwards = at, True
        while at < len(moves) and moves[at] != FREE:
            is_backwards &= moves[at] == BACKWARDS
            at += 1
        stop = at
        while at < len(moves) and moves[at] == FREE:
            at += 1
        if stop > start:
            turned = _turn(graph, path, steps, free_from, start, stop, at) if is_backwards else 0
            free_from = turned or stop


@routine
def _turn(
    graph: MoveGraph, path: Vertices, steps: Vertices, low: int, start: int, stop: int, high: int
) -> int:
    """Turn a stretch by two free moves between `low` and `high`. Returns its new stop, or 0."""
    for before in range(start - 1, low - 1, -1):
        for other in graph.neighbours[edges_of(graph, path[before])]:
            after = steps[other]
            if stop <= after < high and are_neighbours(graph, path[before + 1], path[after + 1]):
                for offset in range((after - before) // 2):
                    left, right = before + 1 + offset, after - offset
                    path[left], path[right] = path[right], path[left]
                    steps[path[left]], steps[path[right]] = left, right
                return before + 1 + int(after) - start
    return 0
