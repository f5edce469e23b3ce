"""An exact search by SAT, of a whole graph or of a window around a place that gives trouble.

There is a variable for each usable move. A vertex in the window has exactly two moves, and one on
its rim at most two. A loop that misses some vertex is forbidden when it first turns up. Every tour
satisfies all this, so a window without a solution proves that there is no tour.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pysat.solvers import Gluecard4

from gridwright_solvers.knight.join.graph import Mates, MoveGraph, Vertices, edges_of
from gridwright_solvers.sat import propagations, solve_within

# What things cost, in the steps of a budget.
POSING_A_MOVE, READING_A_MOVE, PROPAGATION = 200, 50, 10

Variables = dict[int, dict[int, int]]
"""The variable of each move, by either of its vertices and then the other."""


class Finding(NamedTuple):
    verdict: Literal["tour", "no tour", "unknown"]
    steps: int


def search(
    graph: MoveGraph, mates: Mates, groups: Vertices, window: list[int], budget: int
) -> Finding:
    """Begin at the cover in `mates`, and leave a tour there if one is found."""
    variables, inside = _variables(graph, mates, groups, window), set(window)
    count, steps = sum(map(len, variables.values())) // 2, 0
    with Gluecard4() as solver:
        for vertex, moves in variables.items():
            solver.add_atmost(list(moves.values()), 2)
            if vertex in inside:
                solver.add_atmost([-move for move in moves.values()], len(moves) - 2)
                pair = mates[vertex].tolist()
                solver.append_formula([[moves[mate]] for mate in pair[: graph.fixed[vertex]]])
                solver.set_phases([move if v in pair else -move for v, move in moves.items()])
        while answer := solve_within(solver, (budget - steps) // PROPAGATION):
            model, steps = solver.get_model(), steps + READING_A_MOVE * count
            chosen = {
                vertex: [other for other, move in moves.items() if model[move - 1] > 0]
                for vertex, moves in variables.items()
            }
            loops = list(_loops(chosen))
            if not loops or len(loops[0]) == len(mates):
                break
            solver.append_formula([_forbid(loop, variables, chosen, inside) for loop in loops])
        steps += POSING_A_MOVE * count + PROPAGATION * propagations(solver)
    if answer and loops:
        mates[list(chosen)] = list(chosen.values())
        return Finding("tour", steps)
    return Finding("no tour" if answer is False else "unknown", steps)


def _variables(graph: MoveGraph, mates: Mates, groups: Vertices, window: list[int]) -> Variables:
    variables: Variables = defaultdict(dict)
    count = 0
    for vertex in window:
        around = graph.neighbours[edges_of(graph, vertex)]
        usable = [*mates[vertex].tolist(), *around[groups[around] == groups[vertex]].tolist()]
        for other in usable:
            if other not in variables[vertex]:
                count += 1
                variables[vertex][other] = variables[other][vertex] = count
    return variables


def _loops(chosen: dict[int, list[int]]) -> Iterator[set[int]]:
    """The closed loops among some moves. The others make paths that end on the rim."""
    seen: set[int] = set()
    for first in chosen:
        if first in seen:
            continue
        piece = [first]
        seen.add(first)
        for vertex in piece:
            piece += (fresh := [other for other in chosen[vertex] if other not in seen])
            seen.update(fresh)
        if all(len(chosen[vertex]) == 2 for vertex in piece):
            yield set(piece)


def _forbid(
    loop: set[int], variables: Variables, chosen: dict[int, list[int]], inside: set[int]
) -> list[int]:
    """Some move must leave a loop. If it touches the rim, that move may have no variable."""
    vertices = sorted(loop)
    if loop <= inside:
        return [move for u in vertices for v, move in variables[u].items() if v not in loop]
    return [-variables[u][v] for u in vertices for v in chosen[u] if u < v]
