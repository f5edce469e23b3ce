"""Hamiltonian paths of small graphs.

A search that goes wrong early rarely recovers, so it starts afresh with other ties and, now and
then, a larger budget. Loading Numba takes as long as a thousand easy searches: until it is
loaded, the first attempts are interpreted.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, pairwise
from random import Random
from typing import Any, TypeVar

from gridwright_solvers.errors import Undecided
from gridwright_solvers.knight.small_paths import kernel
from gridwright_solvers.knight.small_paths.kernel import EXHAUSTED, FOUND, PathSearch

Vertex = TypeVar("Vertex", bound=Hashable)

BUDGET = 50_000_000
INTERPRETED_NODES = 60_000
MOST_NODES_AT_ONCE = 20_000_000
NODES_PER_VERTEX = 3


def find_path(
    graph: Mapping[Vertex, Iterable[Vertex]],
    start: Vertex,
    end: Vertex,
    forced: Sequence[tuple[Vertex, Vertex]] = (),
    *,
    in_order: bool = False,
    seed: int = 0,
    budget: int = BUDGET,
) -> list[Vertex] | None:
    """A path through every vertex, or None if there is none. The same call gives the same path.

    The two vertices of each `forced` pair are consecutive, whether or not an edge joins them.
    With `in_order`, the pairs are passed as they are listed, each from its first vertex.
    """
    if start == end:
        return [start] if len(graph) == 1 else None
    # A forced pair is joined through a vertex of its own, which has no other neighbours.
    links = [object() for _ in forced]
    vertices: list[Any] = [start, *(v for v in graph if v not in (start, end)), *links, end]
    number = {vertex: index for index, vertex in enumerate(vertices)}
    adjacent = [sorted({number[v] for v in graph.get(u, ()) if v != u}) for u in vertices]
    order = []
    for link, (one, other) in zip(links, forced, strict=True):
        order += [number[one], number[link], number[other]]
        for vertex in one, other:
            adjacent[number[vertex]].append(number[link])
            adjacent[number[link]].append(number[vertex])
    needs = [0] * len(vertices)
    for earlier, later in pairwise(dict.fromkeys(order) if in_order else ()):
        needs[later] = earlier
    path = _restarting(adjacent, needs, seed, budget)
    return [vertices[index] for index in path if vertices[index] in graph] if path else None


def _restarting(
    adjacent: list[list[int]], needs: list[int], seed: int, budget: int
) -> list[int] | None:
    size, spent = len(adjacent), 0
    exits = [len(others) for others in adjacent]
    offsets = [0, *accumulate(exits)]
    neighbours = [other for others in adjacent for other in others]
    for attempt, rank in enumerate(_rankings(adjacent, Random(seed)), 1):
        # Each doubling of the allowance comes half as often.
        nodes = min(NODES_PER_VERTEX * size * (attempt & -attempt) ** 2, MOST_NODES_AT_ONCE)
        if spent > budget:
            break
        spent += nodes
        blank = [1] * size, [0] * size, [0] * size
        state = PathSearch(offsets, neighbours, needs, rank, exits.copy(), *blank)
        if spent > INTERPRETED_NODES or compiled_search.cache_info().currsize:
            outcome, path = compiled_search()(state, nodes)
        else:
            outcome, path = kernel.search(state, nodes), list(state.path)
        if outcome in (FOUND, EXHAUSTED):
            return path if outcome == FOUND else None
    raise Undecided(f"The search of a sub-board used its {budget:,} nodes without an answer.")


def _rankings(adjacent: list[list[int]], random: Random) -> Iterator[list[int]]:
    """Orders for ties: roughly farthest from the end first, so that the path finishes near it."""
    distance = {len(adjacent) - 1: 0}
    reached = list(distance)
    for vertex in reached:
        for other in adjacent[vertex]:
            if other not in distance:
                distance[other] = distance[vertex] + 1
                reached.append(other)
    vertices = range(len(adjacent))
    while True:
        # Only `random()` is promised to give the same numbers in every version of Python.
        order = sorted(vertices, key=lambda v: 3 * random.random() - distance.get(v, 0))
        yield sorted(vertices, key=order.__getitem__)


@cache
def compiled_search() -> Callable[[PathSearch, int], tuple[int, list[int]]]:
    """Load the kernel. From then on this process interprets no search."""
    import numpy as np

    from gridwright_solvers.accelerate import jit

    jit.inline(kernel.mark)
    jit.inline(kernel.next_vertex)
    compiled = jit.kernel(kernel.search)

    def run(state: PathSearch, nodes: int) -> tuple[int, list[int]]:
        arrays: list[Any] = [np.array(field, np.int64) for field in state]
        state = PathSearch(*arrays)
        return compiled(state, nodes), list(map(int, state.path))

    return run
