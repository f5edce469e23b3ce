"""Answering a request by search."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import Impossible, Undecided
from gridwright_solvers.knight.board import Square, colour
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.rules import check_ends
from gridwright_solvers.knight.searches.attempt import attempt, squares_of
from gridwright_solvers.knight.searches.guides import Strategy, check_squirrel, squirrel_applies
from gridwright_solvers.knight.searches.limits import check_size

SPARE_NODES = {"backtrack": 200_000_000, "warnsdorff": 20_000_000, "pruned": 5_000_000}
"""The default budget beyond one node a square."""

_SQUIRREL_FROM = 75  # Squirrel and Cull's rule fails on a side of 74, and on no other known


class FoundPath(NamedTuple):
    squares: NDArray[np.int64]  # (board.square_count, board.axes)
    nodes: int
    steps_back: int


def check_supported(request: Request) -> None:
    check_size(request.board)
    if request.ties == "squirrel":
        check_squirrel(request.board)


def budget_of(request: Request) -> int:
    return request.budget or request.board.square_count + SPARE_NODES[request.method]


def search_tour(request: Request) -> FoundPath:
    """A tour by the request's method. Impossible means that the search tried everything."""
    board = request.board
    check_supported(request)
    check_ends(request)
    budget = budget_of(request)
    nodes = steps_back = 0
    for start, goal in _ends(request):
        result = attempt(board, _strategy(request, start, goal), start, goal, budget - nodes)
        nodes, steps_back = nodes + result.nodes, steps_back + result.steps_back
        if result.outcome == "found":
            return FoundPath(squares_of(board, _as_asked(request, result.cells)), nodes, steps_back)
        if result.outcome == "undecided":
            raise Undecided(
                f"The {request.method} search spent its budget of {budget:,} nodes, with "
                f"{steps_back:,} steps back; its longest path covered {result.longest:,} of "
                f"{board.square_count:,} squares. A tour may still exist: raise `budget`, or use "
                "`method` auto."
            )
    raise Impossible(
        f"There is no such tour of the {board} board: an exhaustive search tried every path, "
        f"in {nodes:,} nodes with {steps_back:,} steps back."
    )


def _ends(request: Request) -> Iterator[tuple[Square, Square | None]]:
    """Starts and goals that between them cover every tour that the request allows."""
    board = request.board
    given = [square for square in (request.start, request.end) if square is not None]
    if len(set(given)) == 2:
        yield given[0], given[1]
    elif request.closed:
        # Any start will do for a cycle. Warnsdorff's rule ends up in the middle, so it closes
        # far more often from there; plain backtracking does best from a corner.
        start = tuple(0 if request.method == "backtrack" else side // 2 for side in board.sides)
        yield start, start
    elif given:
        yield given[0], None
    else:  # reflections carry the starts of one corner's share of the board to all others
        starts = product(*(range((side + 1) // 2) for side in board.sides))
        any_colour = board.square_count % 2 == 0 or any(board.wraps)
        yield from ((start, None) for start in starts if any_colour or colour(start) == 0)


def _strategy(request: Request, start: Square, goal: Square | None) -> Strategy:
    ties, board = request.ties, request.board
    if request.method == "warnsdorff" and ties is None:
        side = board.sides[0]
        made_for_it = squirrel_applies(board) and set(start) <= {0, side - 1} and goal is None
        ties = "squirrel" if made_for_it and side >= _SQUIRREL_FROM else "outward"
    return Strategy(request.method, ties, request.seed or 0)


def _as_asked(request: Request, cells: NDArray[np.int32]) -> NDArray[np.int32]:
    """Turn a cycle to begin on the given square, and reverse a path that was begun at its end."""
    if request.closed:
        given = request.start or request.end or (0,) * request.board.axes
        cells = np.roll(cells, -np.argmax(cells == request.board.index(given)))
    return cells[::-1] if request.end and not request.start else cells
