import csv
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.counting.buckets import advance_all, bucket_ranges, piece_of
from gridwright_solvers.knight.counting.count import beginning, count_tours, effort, effort_by_step
from gridwright_solvers.knight.counting.listing import numbered_tours
from gridwright_solvers.knight.counting.states import LIMB_BITS, advance, total_ways
from gridwright_solvers.knight.counting.sweep import Tours, sweep, visits
from tests.oracles.census import directed_tours, is_move

TINY = [(1, 2), (2, 3), (3, 3), (3, 4), (4, 3), (3, 5), (4, 4), (3, 7), (5, 4)]


def count(rows, cols, closed=False, start=None):
    return count_tours(Tours(Board((rows, cols)), closed, start))


def listed(rows, cols, closed=False, start=None):
    tours = Tours(Board((rows, cols)), closed, start)
    paths = numbered_tours(tours, np.arange(count_tours(tours)))
    return [tuple(divmod(square, cols) for square in path) for path in paths.tolist()]


@pytest.mark.parametrize(
    ("rows", "cols", "closed", "expected"),
    [
        (1, 1, False, 1),
        (1, 1, True, 0),
        (5, 5, False, 864),
        (6, 6, False, 3_318_960),
        (4, 24, False, 12_270_473_056_485_396),
        (4, 9, True, 0),
        (6, 6, True, 9_862),
        (6, 7, True, 1_067_638),
        (8, 6, True, 55_488_142),
        (3, 46, True, 10_145_938_076_107_491_328),
        (5, 40, True, 772_473_271_844_923_268_504_474_277_422_663_237_674_924_998),
    ],
)
def test_published_counts(rows, cols, closed, expected):
    assert count(rows, cols, closed) == expected


@pytest.mark.parametrize(
    ("least", "most"), [(0, 2e5), pytest.param(2e5, 1e8, marks=pytest.mark.long)]
)
def test_the_table_of_published_counts(reference_data, least, most):
    checked = 0
    for row in csv.DictReader((reference_data / "knight/counts.csv").read_text().splitlines()):
        tours = Tours(Board((int(row["rows"]), int(row["cols"]))), row["kind"] == "closed")
        if row["directed"] == "false" and least <= effort(tours).states < most:
            assert count_tours(tours) == int(row["count"]), row
            checked += 1
    assert checked > 20


@pytest.mark.parametrize(("rows", "cols"), TINY)
def test_counts_from_every_square_agree_with_backtracking(rows, cols):
    expected = Counter(tour[0] for tour in directed_tours(rows, cols))
    assert 2 * count(rows, cols) == expected.total()
    for start in np.ndindex(rows, cols):
        assert count(rows, cols, start=start) == expected[start]


@settings(max_examples=5)
@given(st.integers(3, 5), st.integers(3, 8))
def test_every_open_tour_is_counted_from_both_its_ends(rows, cols):
    from_squares = sum(count(rows, cols, start=start) for start in np.ndindex(rows, cols))
    assert from_squares == 2 * count(rows, cols) == 2 * count(cols, rows)


@pytest.mark.parametrize("width", range(3, 9))
def test_no_two_squares_of_the_frontier_share_a_slot(width):
    for length in range(width, 13):
        holders = {}
        for square, onward in visits(Tours(Board((length, width)))):
            holders = {slot: holder for slot, holder in holders.items() if holder != square}
            assert all(holders.setdefault(slot, other) == other for slot, other in onward.items())
            assert holders.keys() <= set(range(16))


def test_ways_carry_into_a_new_limb():
    steps = sweep(Tours(Board((5, 5))))
    states = beginning().states
    states[0, -1] = factor = 2**LIMB_BITS - 1
    for step in steps:
        states = advance(states, step)
    assert total_ways(states) == 864 * factor


def test_buckets_keep_together_the_states_that_merge():
    apart, together = beginning(), beginning().states
    for step in sweep(Tours(Board((7, 6)), closed=True)):
        apart, together = advance_all([apart], step), advance(together, step)
        assert len(apart.states) == len(together)


@given(st.lists(st.integers(0, 30), max_size=20), st.integers(1, 40))
def test_shares_cover_each_bucket_once_and_are_not_too_large(sizes, most):
    covered = np.zeros(len(sizes))
    for one in bucket_ranges(np.array(sizes, np.int64), most):
        covered[one.first : one.stop] += 1 / one.pieces
        assert 0 < sum(sizes[one.first : one.stop]) <= most * one.pieces
    assert covered[np.flatnonzero(sizes)] == pytest.approx(1)


def test_the_pieces_of_a_bucket_hold_each_state_once():
    steps, current = sweep(Tours(Board((6, 6)), closed=True))[:8], beginning()
    for step in steps:
        current = advance_all([current], step)
    dealt = bucket_ranges(np.array([len(current.states)]), len(current.states) // 3 + 1)
    pieces = [piece_of(current.states, one, steps[-1]).states for one in dealt]
    assert all(len(piece) for piece in pieces)
    assert sorted(np.concatenate(pieces).tolist()) == sorted(current.states.tolist())


@pytest.mark.parametrize(("rows", "cols"), [(3, 4), (7, 3), (5, 4)])
def test_listed_tours_are_those_that_backtracking_finds(rows, cols):
    expected = directed_tours(rows, cols) if cols > 3 else turned(directed_tours(cols, rows))
    assert sorted(listed(rows, cols)) == sorted(tour for tour in expected if tour[0] < tour[-1])
    for start in {tour[0] for tour in expected}:
        from_start = [tour for tour in expected if tour[0] == start]
        assert sorted(listed(rows, cols, start=start)) == sorted(from_start)


def turned(tours):
    return [tuple(square[::-1] for square in tour) for tour in tours]


def test_listed_closed_tours_are_distinct_cycles():
    tours = listed(6, 6, closed=True)
    assert len(set(tours)) == 9_862
    for tour in tours:
        assert len(set(tour)) == 36
        assert tour[0] == (0, 0)
        assert tour[1] < tour[-1]
        assert all(map(is_move, tour, (*tour[1:], tour[0])))


def test_colours_settle_boards_of_any_size():
    assert count(1001, 1001, closed=True) == count(9, 9, start=(0, 1)) == count(2, 10**9) == 0


@pytest.mark.parametrize("sides", [(9, 9), (10, 10), (3, 1001)])
def test_boards_out_of_reach_are_refused(sides):
    with pytest.raises(BadInput, match="out of reach"):
        effort(Tours(Board(sides)))


@pytest.mark.parametrize(("sides", "closed"), [((6, 8), True), ((5, 14), True), ((6, 6), False)])
def test_the_estimate_is_near_the_work_done(sides, closed):
    tours, current, states = Tours(Board(sides), closed), beginning(), []
    for step in sweep(tours):
        current = advance_all([current], step)
        states.append(len(current.states))
    assert sum(states) / 2 < effort(tours).states < sum(states) * 2
    assert max(states) / 2 < effort(tours).peak_states < max(states) * 2
    expected = np.cumsum([step.states for step in effort_by_step(tours)])
    assert abs(expected / expected[-1] - np.cumsum(states) / sum(states)).max() < 0.15
