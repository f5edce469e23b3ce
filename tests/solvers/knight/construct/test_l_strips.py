from itertools import product

import pytest

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check.plans import faults
from gridwright_solvers.knight.construct.l_strips import plan_l_strips
from gridwright_solvers.knight.plan.lookup import square_at, step_at
from gridwright_solvers.knight.plan.nodes import nodes
from gridwright_solvers.knight.request import Request
from tests.oracles.searches import is_tour


def plan_of(side, **options):
    return plan_l_strips(Request(Board((side, side)), method="l-strips", **options))


def squares_of(plan):
    return [square_at(plan, step) for step in range(plan.length)]


@pytest.mark.parametrize("side", range(5, 36))
def test_it_is_a_tour_that_finishes_each_strip_before_the_next(side):
    path = squares_of(plan_of(side))
    assert is_tour(Board((side, side)), path)
    strips = [min((side - 1 - row) // 5, col // 5, side // 5 - 1) for row, col in path]
    assert strips == sorted(strips)


@pytest.mark.parametrize("side", [5, 8, 13, 22])
def test_it_starts_in_any_corner(side):
    for corner in product((0, side - 1), repeat=2):
        path = squares_of(plan_of(side, start=corner))
        assert path[0] == corner
        assert is_tour(Board((side, side)), path)


@pytest.mark.parametrize("side", range(3_000_000_000, 3_000_000_010))
def test_a_giant_plan_is_small_and_proven(side):
    plan = plan_of(side)
    assert len(nodes(plan)) < 20
    assert faults(plan, Board((side, side))) == []
    for step in 0, 10**9, plan.length // 3, plan.length - 1:
        assert step_at(plan, square_at(plan, step)) == step


@pytest.mark.parametrize(
    "unsupported",
    [
        Request(Board((4, 4))),
        Request(Board((10, 11))),
        Request(Board((6, 6, 6))),
        Request(Board((10, 10), "torus")),
        Request(Board((10, 10)), closed=True),
        Request(Board((10, 10)), start=(0, 4)),
        Request(Board((10, 10)), start=(0, 0), end=(0, 9)),
    ],
)
def test_what_it_cannot_do_is_not_called_impossible(unsupported):
    with pytest.raises(BadInput, match="`method` auto"):
        plan_l_strips(unsupported)
