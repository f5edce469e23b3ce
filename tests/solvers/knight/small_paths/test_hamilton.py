import random
from itertools import combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.knight.small_paths import hamilton
from tests.oracles.plans import has_path


@given(st.integers(2, 8), st.integers(0, 10**6))
def test_the_search_agrees_with_trying_every_path(size, seed):
    chance, graph = random.Random(seed), {vertex: [] for vertex in range(size)}
    for one, other in combinations(graph, 2):
        if chance.random() < 0.5:
            graph[one].append(other)
            graph[other].append(one)
    path = hamilton.find_path(graph, 0, 1)
    assert (path is not None) == has_path(graph, 0, 1)
    if path:
        assert (sorted(path), path[0], path[-1]) == (list(graph), 0, 1)
        assert all(other in graph[one] for one, other in pairwise(path))
