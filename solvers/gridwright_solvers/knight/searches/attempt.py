"""One search from one square, run to its end or to the end of its budget."""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.knight.board import Board, Square
from gridwright_solvers.knight.searches.flood import new_flood
from gridwright_solvers.knight.searches.graph import knight_graph
from gridwright_solvers.knight.searches.guides import Strategy, guide_for
from gridwright_solvers.knight.searches.limits import check_size
from gridwright_solvers.knight.searches.walk import NOWHERE, WalkStatus, advance, begin

_EFFORT = 1 << 21  # the work between returns to Python, where Ctrl-C is noticed

Outcome = Literal["found", "exhausted", "undecided"]
_OUTCOMES: dict[int, Outcome] = {
    WalkStatus.FOUND: "found",
    WalkStatus.EXHAUSTED: "exhausted",
    WalkStatus.PAUSED: "undecided",
}

_latest_graph = lru_cache(maxsize=1)(knight_graph)


class Attempt(NamedTuple):
    outcome: Outcome
    nodes: int  # moves made, those taken back included
    steps_back: int
    first_try: int  # squares on the path at the first step back, or at the end if there was none
    longest: int  # squares on the longest path
    cells: NDArray[np.int32]  # the tour in row-major indices; empty unless found


def attempt(
    board: Board,
    strategy: Strategy,
    start: Square,
    goal: Square | None,
    budget: int,
    checkpoint: Callable[[], None] = lambda: None,
) -> Attempt:
    """Search from `start` to `goal`, which is None for any end and `start` for a closed tour.

    `checkpoint` is called every second or sooner, and may raise to stop the search.
    """
    check_size(board)
    graph = _latest_graph(board)
    guide = guide_for(strategy, board, start, goal)
    walk = begin(graph, guide, board.index(start), NOWHERE if goal is None else board.index(goal))
    flood, tally = new_flood(graph), walk.tally[0]
    ends_on_goal = goal not in (None, start)  # a last move that the walk leaves to us
    budget -= ends_on_goal
    status = advance(graph, guide, walk, flood, budget, _EFFORT)
    while status == WalkStatus.PAUSED and tally["nodes"] < budget:
        checkpoint()
        status = advance(graph, guide, walk, flood, budget, _EFFORT)

    nodes, steps_back = int(tally["nodes"]), int(tally["steps_back"])
    cells, longest = np.empty(0, np.int32), int(tally["deepest"]) + 1
    if status == WalkStatus.FOUND:
        cells, longest, nodes = walk.path, board.square_count, nodes + ends_on_goal
        if ends_on_goal:
            cells[-1] = walk.goal
    first_try = int(tally["first_try"]) + 1 if steps_back else longest
    return Attempt(_OUTCOMES[status], nodes, steps_back, first_try, longest, cells)


def squares_of(board: Board, cells: NDArray[np.int32]) -> NDArray[np.int64]:
    return np.stack(np.unravel_index(cells, board.sides), axis=1)
