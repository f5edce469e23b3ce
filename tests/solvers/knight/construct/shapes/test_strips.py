import csv
from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import Impossible, Undecided
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.construct.shapes import frontier
from tests.oracles.shapes import possible_ends
from tests.solvers.knight.construct.shapes.proving import entries, exists, proven, squares

GIANT = 10**12


def colours_allow(sides, start, end):
    colours = sum(start) % 2, sum(end) % 2
    return colours == (0, 0) if sides[0] * sides[1] % 2 else colours[0] != colours[1]


def images(sides, start, end):
    """A pair of ends under the reflections of the board, either way round."""
    for flips in product((False, True), repeat=2):
        one, other = (
            tuple(
                side - 1 - at if flip else at
                for at, side, flip in zip(s, sides, flips, strict=True)
            )
            for s in (start, end)
        )
        yield from ((one, other), (other, one))


def long_strip_allows(sides, start, end):
    """The patterns that independent exact searches found on every board from 3x14, 4x7 and 5x7."""
    rows, cols = sides
    if start == end or not colours_allow(sides, start, end):
        return False
    if rows == 4:
        return {start[0], end[0]} <= {0, 3}
    if cols % 2:
        blocked = [((0, 2), (2, 2)), ((0, 2), (1, 3))] if rows == 3 else []
        return not any(pair in blocked for pair in images(sides, start, end))
    hub, corners = (1, 2) if rows == 3 else (2, 1), [(0, 0), (rows - 1, 0)]
    return not any(a == hub and b not in corners for a, b in images(sides, start, end))


def distinct_pairs(sides):
    """The pairs that the colours allow, one of each set of mirror images."""
    pairs = (pair for pair in combinations(squares(sides), 2) if colours_allow(sides, *pair))
    return [pair for pair in pairs if pair == min(images(sides, *pair))]


@pytest.fixture(scope="module")
def impossible(reference_data):
    with (reference_data / "knight" / "impossible.csv").open() as lines:
        rows = [tuple(map(int, row)) for row in list(csv.reader(lines))[1:]]
    return {(row[:2], *sorted([row[2:4], row[4:]])) for row in rows}


@pytest.mark.parametrize(
    "sides",
    [
        (1, 1),
        (1, 4),
        (2, 2),
        (5, 2),
        (3, 3),
        (3, 4),
        (4, 3),
        (4, 4),
        (3, 5),
        pytest.param((3, 6), marks=pytest.mark.long),
        pytest.param((7, 3), marks=pytest.mark.long),
    ],
)
def test_tiny_boards_agree_with_brute_force(sides):
    ends = {start: possible_ends(sides, "plane", start) for start in squares(sides)}
    assert exists(sides) == any(ends.values())
    for start, possible in ends.items():
        assert exists(sides, start) == exists(sides, end=start) == bool(possible)
        assert {end for end in ends if exists(sides, start, end)} == possible


@pytest.mark.parametrize("sides", [(3, 8), (3, 9), (4, 5), (5, 5)])
def test_ends_agree_with_exact_search(impossible, sides):
    for pair in distinct_pairs(sides):
        assert exists(sides, *pair) == ((sides, *pair) not in impossible), pair


@pytest.mark.long
@pytest.mark.parametrize(("rows", "longest"), [(3, 16), (4, 8), (5, 12)])
def test_every_pair_of_the_reference_table(impossible, rows, longest):
    for sides in ((rows, cols) for cols in range(rows, longest + 1)):
        for pair in combinations(squares(sides), 2):
            expected = colours_allow(sides, *pair) and (sides, *pair) not in impossible
            assert exists(sides, *pair) == expected, (sides, pair)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 5])
def test_closed_tours_follow_schwenk(width):
    for length in *range(width, 17), GIANT, GIANT + 1, GIANT + 2:
        barred = width * length % 2 or width in (1, 2, 4) or (width == 3 and length in (4, 6, 8))
        assert exists((width, length), closed=True) == (not barred)
        assert exists((length, width), (0, width // 2), closed=True) == (not barred)


@pytest.mark.parametrize(
    "sides", [(5, 5), (4, 8), pytest.param((6, 5), marks=pytest.mark.long), (3, 12)]
)
def test_every_start_that_the_rules_allow_has_a_tour(sides):
    for start in squares(sides):
        barred = sum(start) % 2 if sides == (5, 5) else sides[0] == 4 and start[0] in (1, 2)
        assert exists(sides, start) == (not barred)


@st.composite
def long_strips(draw):
    rows, cols = draw(st.integers(3, 5)), draw(st.integers(14, 80) | st.integers(GIANT, 10**18))
    col = st.integers(0, 4) | st.integers(cols - 5, cols - 1) | st.integers(0, cols - 1)
    square = st.tuples(st.integers(0, rows - 1), col)
    start = draw(square)
    return (
        (rows, cols),
        start,
        draw(square.filter(lambda end: (sum(start + end) + rows * cols) % 2)),
    )


@settings(max_examples=15)
@given(long_strips(), st.booleans())
def test_long_strips_either_way_round(case, upright):
    turned = [pair[::-1] for pair in case] if upright else case
    assert exists(*turned) == long_strip_allows(*case)


@pytest.mark.long
@pytest.mark.parametrize("rows", [3, 4, 5])
def test_many_long_strips(rows):
    random = Random(rows)
    for _ in range(1500):
        sides = _, cols = rows, random.choice([14, 40, GIANT]) + random.randrange(60)
        middle = random.randrange(cols - 8)
        places = [0, cols - 8, middle, random.randrange(cols - 8)]
        start, end = (
            (random.randrange(rows), random.choice(places) + random.randrange(8)) for _ in "ab"
        )
        end = end if colours_allow(sides, start, end) else ((end[0] + 1) % rows, end[1])
        assert exists(sides, start, end) == long_strip_allows(sides, start, end), (
            sides,
            start,
            end,
        )


@pytest.mark.parametrize(
    ("sides", "start", "end"),
    [
        ((3, GIANT), (1, GIANT - 3), (0, 1)),
        ((3, GIANT + 1), (0, GIANT - 2), (1, GIANT - 3)),
        ((5, GIANT), (2, GIANT - 2), (0, 1)),
    ],
)
def test_an_obstacle_at_the_far_end_is_found(sides, start, end):
    with pytest.raises(Impossible, match="exhaustive search"):
        proven(sides, start, end)


@pytest.mark.parametrize("rows", [3, 4, 5])
def test_the_plan_does_not_grow_with_the_length(rows):
    for cols in 10**3, 10**9, 10**18:
        assert entries(proven((rows, cols), (0, cols // 4), (0, cols // 2 + 1))) < 800


@pytest.mark.parametrize(
    ("sides", "options", "reason"),
    [
        ((1, 9), {}, "no move"),
        ((2, GIANT), {}, "from the even columns"),
        ((GIANT, 2), {}, "from the even rows"),
        ((4, GIANT), {"start": (1, 7)}, "rule for four rows"),
        ((GIANT, 4), {"end": (7, 2)}, "rule for four columns"),
        ((4, 10), {"closed": True}, "Schwenk"),
        ((3, 8), {"closed": True}, "Schwenk"),
        ((5, 7), {"start": (0, 1)}, "colour"),
        ((3, 6), {}, "exhaustive search"),
    ],
)
def test_refusals_name_the_reason(sides, options, reason):
    with pytest.raises(Impossible, match=reason):
        proven(sides, **options)


def test_a_spent_budget_is_not_taken_for_a_proof(monkeypatch):
    monkeypatch.setattr(frontier, "BUDGET", 10)
    with pytest.raises(Undecided):
        frontier.find_path(Board((20, 5)), (0, 0), (0, 1))
