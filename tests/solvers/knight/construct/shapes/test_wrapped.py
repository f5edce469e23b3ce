from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import Impossible
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.construct.shapes import frontier
from gridwright_solvers.knight.construct.shapes.rolling import rolled
from gridwright_solvers.knight.plan.expand import expand
from tests.oracles.shapes import possible_ends
from tests.solvers.knight.construct.shapes.proving import (
    closed_tours_in,
    entries,
    exists,
    proven,
    squares,
)

GIANT = 10**9
TOPOLOGIES = ["cylinder", "torus"]


def has_closed_tour(sides, topology):
    rows, cols = sides
    if topology == "torus":
        return sides != (1, 1)
    return rows > 1 and not (rows in (2, 4) and cols % 2 == 0)


def rules_allow(sides, topology, start, end):
    """Exact for tori, and for cylinders of more than two columns, apart from the smallest."""
    rows, cols = sides
    coloured = cols % 2 == 0 and (topology == "cylinder" or rows % 2 == 0)
    if start == end or (coloured and sum(start + end) % 2 == 0):
        return False
    if topology == "cylinder" and rows == 4:
        return sum(row in (1, 2) for row in (start[0], end[0])) <= cols % 2
    return True


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_closed_tours_agree_with_the_reference_table(reference_data, topology):
    for sides, expected in closed_tours_in(reference_data, topology).items():
        assert exists(sides, closed=True, topology=topology) == expected, sides


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("more", [(), pytest.param((5, 6, 11), marks=pytest.mark.long)])
def test_closed_tours_narrow_and_giant(topology, more):
    for sides in product([1, 2, 3, 4, *more, GIANT, GIANT + 1], repeat=2):
        assert exists(sides, closed=True, topology=topology) == has_closed_tour(sides, topology)


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize(
    "sizes", [range(1, 8), pytest.param(range(8, 11), marks=pytest.mark.long)], ids=str
)
def test_tiny_boards_agree_with_brute_force(topology, sizes):
    for sides in (
        sides for sides in product(range(1, 9), repeat=2) if sides[0] * sides[1] in sizes
    ):
        for start in squares(sides):
            possible = possible_ends(sides, topology, start)
            assert exists(sides, start, topology=topology) == bool(possible)
            found = {end for end in squares(sides) if exists(sides, start, end, topology=topology)}
            assert found == possible


@pytest.mark.parametrize("cols", [4, 6, 12, GIANT])
def test_four_rows_with_no_closed_tour_start_in_the_outer_rows(cols):
    starts = [exists((4, cols), (row, 3), topology="cylinder") for row in range(4)]
    assert starts == [True, False, False, True]


@pytest.mark.parametrize(
    ("sides", "topology"),
    [((4, 11), "cylinder"), ((3, 15), "cylinder"), ((7, 7), "cylinder"), ((21, 2), "torus")],
)
@pytest.mark.parametrize("every", [5, pytest.param(1, marks=pytest.mark.long)])
def test_ends_for_one_start(sides, topology, every):
    start = 0, 1
    for end in squares(sides)[::every]:
        expected = rules_allow(sides, topology, start, end)
        assert exists(sides, start, end, topology=topology) == expected


@st.composite
def large_boards(draw):
    long = st.integers(14, 40) | st.integers(GIANT, GIANT + 40)
    sides = tuple(draw(st.permutations([draw(long), draw(st.integers(3, 9) | long)])))
    square = st.tuples(*(st.integers(0, side - 1) for side in sides))
    return sides, draw(st.sampled_from(TOPOLOGIES)), draw(square), draw(square)


@settings(max_examples=20)
@given(large_boards())
def test_both_ends_on_large_boards(case):
    sides, topology, start, end = case
    assert exists(sides, start, end, topology=topology) == rules_allow(*case)


@pytest.mark.long
@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_many_boards_and_ends(topology):
    random = Random(topology)
    lengths = [*range(1 if topology == "torus" else 3, 16), 41, 42, GIANT, GIANT + 1]
    for sides in (sides for sides in product(lengths, repeat=2) if sides[0] * sides[1] > 24):
        proven(sides, (0, sides[1] // 2), topology=topology)
        for reach in 3, 3, 3, 6, 6, GIANT, GIANT, GIANT:
            start = tuple(map(random.randrange, sides))
            end = tuple(
                (at + random.randrange(reach)) % n for at, n in zip(start, sides, strict=True)
            )
            expected = rules_allow(sides, topology, start, end)
            assert exists(sides, start, end, topology=topology) == expected, (sides, start, end)


@pytest.mark.parametrize("cols", [1, pytest.param(2, marks=pytest.mark.long)])
def test_skipping_rows_changes_no_verdict(cols):
    def verdicts(rows):
        places = [(row, col) for row in (0, 1, 3, 30, 31, 32, -2, -1) for col in range(cols)]
        pairs = combinations([(row % rows, col) for row, col in places], 2)
        return [exists((rows, cols), *pair, topology="cylinder") for pair in pairs]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frontier, "RUN_UP", GIANT)
        without_skips = verdicts(60)
    assert verdicts(GIANT) == without_skips


def test_a_cylinder_of_two_rows_is_one_ring():
    board = Board((2, 21), "cylinder")
    for start, end in combinations(squares(board.sides)[::3], 2):
        assert exists((2, 21), start, end, topology="cylinder") == (end in board.neighbours(start))
    proven((2, GIANT + 1), (0, 0), (1, GIANT - 1), closed=True, topology="cylinder")


def test_the_plan_does_not_grow_with_the_board():
    for side in 1001, GIANT + 1:
        assert entries(proven((side, side), (7, 7), (500, 7), topology="torus")) < 5000


@settings(max_examples=10)
@given(st.tuples(st.integers(-50, 50), st.integers(-50, 50)))
def test_rolling_moves_every_square_alike(offset):
    plan = proven((43, 50))
    turned = rolled(Board((43, 50), "torus"), plan, offset)
    assert (expand(turned) == (expand(plan) + offset) % (43, 50)).all()


@pytest.mark.parametrize(
    ("sides", "options", "reason"),
    [
        ((1, 9), {}, "no move"),
        ((2, GIANT), {}, "from the even columns"),
        ((2, 9), {"start": (0, 0), "end": (0, 1)}, "one ring"),
        ((4, GIANT), {"closed": True}, "four rows"),
        ((4, GIANT + 1), {"start": (1, 0), "end": (2, 5)}, "four rows"),
        ((7, 8), {"start": (0, 0), "end": (1, 1)}, "colour"),
        ((GIANT, 1), {"start": (500, 0), "end": (501, 0)}, "exhaustive search"),
    ],
)
def test_refusals_name_the_reason(sides, options, reason):
    with pytest.raises(Impossible, match=reason):
        proven(sides, topology="cylinder", **options)
