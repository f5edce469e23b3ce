"""From a request to a tour: rule out what cannot exist, then pick the construction.

A construction is a function from a `Request` to a `Plan`. Unless it says otherwise, it is asked
for a closed tour with no ends, or an open one with no end, a start, or both.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from gridwright_solvers.errors import BadInput, Impossible, Undecided
from gridwright_solvers.knight import rules
from gridwright_solvers.knight.board import KNIGHT, Board, Square
from gridwright_solvers.knight.construct.king.follow import plan_rectangle
from gridwright_solvers.knight.construct.l_strips import plan_l_strips
from gridwright_solvers.knight.construct.methods import WITHOUT_PLAN, choose_method
from gridwright_solvers.knight.construct.shapes.boxes import plan_box
from gridwright_solvers.knight.construct.shapes.strips import plan_strip
from gridwright_solvers.knight.construct.shapes.wrapped import plan_wrapped
from gridwright_solvers.knight.construct.symmetric import plan_symmetric
from gridwright_solvers.knight.join.limits import default_budget
from gridwright_solvers.knight.plan.nodes import Plan
from gridwright_solvers.knight.plan.reshape import backwards, starting_at, with_axes
from gridwright_solvers.knight.request import SEARCHES, Request
from gridwright_solvers.knight.tour import HeldTour, PlannedTour, SearchedTour, Tour

if TYPE_CHECKING:
    from gridwright_solvers.knight.join.joiner import Joiner

Construction = Callable[[Request], Plan]

MOST_SQUARES_AT_ONCE = 1_000_000
"""On a larger board, even the quick proofs of the method join are work for a worker."""

CONSTRUCTIONS: dict[str, Construction] = {
    "l-strips": plan_l_strips,
    "strip": plan_strip,
    "wrapped": plan_wrapped,
    "box": plan_box,
}


def find_tour(request: Request) -> Tour:
    """The tour that was asked for. Raises Impossible with the reason, BadInput or Undecided."""
    method = choose_method(request)
    if method not in WITHOUT_PLAN:
        return plan_tour(request)
    _rule_out(request)
    if method == "join":
        found = _joiner(request).tour(request.seed)
        return HeldTour(request, method, found.squares())
    from gridwright_solvers.knight.searches.tour import search_tour  # loads Numba

    return SearchedTour(request, method, *search_tour(request))


def _joiner(request: Request) -> "Joiner":
    from gridwright_solvers.knight.join.joiner import Joiner  # loads Numba

    asked = request.board, request.start, request.end, request.closed, request.given
    return Joiner(*asked, request.budget)


def budget_of(request: Request) -> int:
    """How much work a method without a plan may spend."""
    if choose_method(request) == "join":
        return request.budget or default_budget(request.board)
    from gridwright_solvers.knight.searches import tour  # loads Numba

    return tour.budget_of(request)


def plan_tour(request: Request) -> PlannedTour:
    return tour_by_plan(request, choose_method(request), make_plan(request))


def tour_by_plan(request: Request, method: str, plan: Plan) -> PlannedTour:
    """The tour that a plan stands for, given the request's seed or its lack of one."""
    if request.seed is None:
        return PlannedTour(request, method, plan)
    from gridwright_solvers.knight.seeded.tour import SeededTour  # loads Numba

    return SeededTour(request, method, plan)


def make_plan(request: Request) -> Plan:
    method = choose_method(request)
    if method in WITHOUT_PLAN:
        raise BadInput(
            f"The method {method} makes no plan. Plans are for the knight on a whole board."
        )
    _check_rules(request)
    if method == "king":
        return plan_rectangle(request)
    if method == "symmetric":
        return _from_given_end(request, plan_symmetric(request, make_plan))
    if method == "box" and 1 in request.board.sides:
        return _without_flat_axis(request)
    return _with_usual_ends(request, CONSTRUCTIONS[method])


def check_exists(request: Request) -> None:
    """Raise at once what `find_tour` would, short of solving sub-boards or searching."""
    method = choose_method(request)
    if method in WITHOUT_PLAN:
        _rule_out(request)
    elif method == "king":
        _check_rules(request)
    else:
        make_plan(request)
    if method == "join" and request.board.square_count <= MOST_SQUARES_AT_ONCE:
        _joiner(request)


def _check_rules(request: Request) -> None:
    rules.check_ends(request)
    rules.check_colours(request)


def _rule_out(request: Request) -> None:
    """Raise Impossible where a rule or a construction proves at once what a search never would."""
    board = request.board
    for move in request.given:
        rules.check_given_move(board, *move)
    _check_rules(request)
    if not board.holes and board.leaper == KNIGHT:
        with suppress(BadInput, Undecided):
            check_exists(Request(board, request.start, request.end, request.closed))
    if request.method in SEARCHES:
        from gridwright_solvers.knight.searches.tour import check_supported  # loads Numba

        check_supported(request)


@lru_cache(maxsize=1)
def tour_exists(request: Request) -> bool | None:
    """Whether the constructions, which owe nothing to the searches, find a tour; None if unsure."""
    try:
        make_plan(request)
    except Impossible:
        return False
    except (BadInput, Undecided):
        return None
    return True


def _with_usual_ends(request: Request, construct: Construction) -> Plan:
    start, end = request.start, request.end
    if start and end:
        return construct(replace(request, closed=False) if request.method == "auto" else request)
    if request.closed:
        return _from_given_end(request, construct(replace(request, start=None, end=None)))
    if end:
        return backwards(construct(replace(request, start=end, end=None)))
    return construct(request)


def _from_given_end(request: Request, cycle: Plan) -> Plan:
    if request.end:
        return backwards(starting_at(cycle, request.end))
    return starting_at(cycle, request.start or (0,) * request.board.axes)


def _without_flat_axis(request: Request) -> Plan:
    """No move uses an axis of length 1, so the tour is one of the board without that axis."""
    board = request.board
    flat = board.sides.index(1)

    def drop(square: Square | None) -> Square | None:
        return square and square[:flat] + square[flat + 1 :]

    thinner = Board(board.sides[:flat] + board.sides[flat + 1 :])
    try:
        plan = make_plan(
            replace(request, board=thinner, start=drop(request.start), end=drop(request.end))
        )
    except Impossible as error:
        raise Impossible(f"The {board} board is the {thinner} board to a knight. {error}") from None
    return with_axes(plan, [*range(flat), None, *range(flat, thinner.axes)])
