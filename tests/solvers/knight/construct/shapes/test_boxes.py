from itertools import combinations_with_replacement, permutations
from math import prod
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput, Impossible
from tests.solvers.knight.construct.shapes.proving import (
    closed_tours_in,
    entries,
    exists,
    proven,
    squares,
)


def is_connected(sides):
    *_, second, longest = sorted(sides)
    return longest >= 4 and second >= 3


def corner_coloured(sides):
    return [square for square in squares(sides) if sum(square) % 2 == 0]


def test_closed_tours_agree_with_the_reference_table(reference_data):
    for sides, expected in closed_tours_in(reference_data, "box").items():
        assert exists(sides, closed=True) == exists(sides[::-1], closed=True) == expected, sides


@pytest.mark.parametrize(
    "sides",
    [
        (4, 5, 6),
        (1000,) * 3,
        (6,) * 4,
        (2, 3, 10**9),
        (3, 10**9 + 2, 3),
        (101, 2, 103),
        (2,) * 6 + (3, 4),
    ],
)
def test_closed_tours_from_any_start(sides):
    plan = proven(sides, tuple(side // 2 for side in sides), closed=True)
    assert entries(plan) < 5000


@settings(max_examples=20)
@given(st.lists(st.integers(2, 9) | st.integers(2, 30_000), min_size=3, max_size=4).map(tuple))
def test_closed_tours_exist_exactly_where_the_theorem_says(sides):
    assert exists(sides, closed=True) == (prod(sides) % 2 == 0 and is_connected(sides))


@pytest.mark.parametrize(
    "sides", [(3, 3, 5), (3, 11, 3), pytest.param((5, 5, 5), marks=pytest.mark.long)]
)
def test_odd_boxes_start_anywhere_on_the_corners_colour(sides):
    assert [start for start in squares(sides) if exists(sides, start)] == corner_coloured(sides)


@pytest.mark.parametrize(
    ("sides", "start"),
    [
        ((3, 3, 1_000_001), (1, 1, 500_000)),
        ((1001, 1003, 1005), (501, 33, 1004)),
        ((5, 3, 3, 3), (1, 1, 1, 1)),
        ((3, 3, 5, 3, 3), (1, 1, 2, 1, 1)),
        pytest.param((11, 13, 15, 17, 19), (5, 7, 3, 9, 18), marks=pytest.mark.long),
    ],
)
def test_large_odd_boxes(sides, start):
    proven(sides, start)
    proven(sides, end=start)


@pytest.mark.long
@pytest.mark.parametrize(("axes", "longest"), [(3, 15), (4, 9), (5, 5)])
def test_every_small_box(axes, longest):
    random = Random(axes)
    for sides in combinations_with_replacement(range(2, longest + 1), axes):
        sides = tuple(random.sample(sides, axes))
        if not is_connected(sides):
            assert not exists(sides)
        elif prod(sides) % 2 == 0:
            proven(sides, closed=True)
        else:
            for start in random.sample(corner_coloured(sides), 20):
                proven(sides, start)


@pytest.mark.long
@pytest.mark.parametrize("length", [5, 7, 9])
@pytest.mark.parametrize("axes", [3, 4])
def test_every_start_in_every_core(length, axes):
    sides = (3,) * (axes - 1) + (length,)
    for start in corner_coloured(sides):
        proven(sides, start)


def test_sides_of_one_leave_a_rectangle():
    for sides in permutations((1, 3, 10)):
        proven(sides, closed=True)
    proven((8, 1, 8, 1), (0, 0, 0, 0), (7, 0, 0, 0))
    proven((2, 1, 3, 4), closed=True)
    proven((1, 1, 1))
    assert not exists((1, 1, 9))
    assert not exists((4, 1, 9), closed=True)


@pytest.mark.parametrize(
    ("sides", "options", "reason"),
    [
        ((3, 3, 3), {}, "No move reaches the square 1,1,1"),
        ((3, 3, 3, 3), {"start": (0, 0, 0, 0)}, "No move reaches"),
        ((2, 2, 10**9), {}, "from the even layers"),
        ((5, 5, 5), {"closed": True}, "odd number of squares"),
        ((5, 5, 5), {"start": (0, 0, 1)}, "colour"),
    ],
)
def test_refusals_name_the_reason(sides, options, reason):
    with pytest.raises(Impossible, match=reason):
        proven(sides, **options)


def test_both_ends_are_unsupported_and_not_called_impossible():
    with pytest.raises(BadInput, match="Both ends"):
        proven((4, 5, 6), (0, 0, 0), (0, 0, 1))
