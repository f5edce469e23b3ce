from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check import coverage

BOARDS = [
    Board((8, 8)),
    Board((3, 40)),
    Board((3 * 10**9, 3 * 10**9)),
    Board((1, 2**63 - 1)),
    Board((5, 4, 9)),
    Board((4, 3), "cylinder"),
    Board((1, 7), "torus"),
    Board((5, 2), "torus"),
]


@st.composite
def walks(draw):
    board = draw(st.sampled_from(BOARDS))
    near_the_end = (st.integers(max(side - 12, -1), min(side, 2**63 - 2)) for side in board.sides)
    return board, draw(st.lists(st.tuples(*near_the_end), min_size=1, max_size=6))


@given(st.lists(walks(), min_size=8, max_size=8))
def test_a_scan_agrees_with_plain_checks(cases):
    for board, squares in cases:
        tiling = coverage.Tiling.of(board)
        scan = coverage.scan(np.array(squares).T.copy(), tiling)
        off = [index for index, square in enumerate(squares) if square not in board]
        assert scan.off_board == off[:5]
        if not off:
            assert scan.not_moves == [
                index
                for index, (one, other) in enumerate(pairwise(squares))
                if other not in board.neighbours(one)
            ]
        marks, repeated = coverage.merge([scan.marks], tiling)
        visits = Counter(square for square in squares if square in board)
        assert set(repeated) == {square for square, times in visits.items() if times > 1}
        assert {
            tuple(tiling.squares(np.array([tile]), bit)[:, 0].tolist())
            for start, length, mask in zip(*marks, strict=True)
            for tile in range(start, start + length)
            for bit in range(64)
            if int(mask) >> bit & 1
        } == set(visits)


def test_a_square_marked_in_two_scans_is_found():
    tiling = coverage.Tiling.of(Board((300, 300)))
    squares = np.indices((300, 300)).reshape(2, -1)
    halves = [coverage.scan(half.copy(), tiling) for half in (squares[:, :601], squares[:, 600:])]
    marks, repeated = coverage.merge([half.marks for half in halves], tiling)
    assert repeated == [(2, 0)]
    assert np.bitwise_count(marks.masks) @ marks.lengths == 300 * 300


def squares_of(runs):
    """On a board one tile high."""
    return Counter(
        (bit // 8, 8 * tile + bit % 8)
        for start, length, mask in runs
        for tile in range(start, start + length)
        for bit in range(64)
        if int(mask) >> bit & 1
    )


MASKS = st.sets(st.sampled_from([0, 1, 7, 20, 41, 62, 63]), min_size=1, max_size=2)
RUNS = st.tuples(
    st.integers(0, 20), st.integers(1, 9), MASKS.map(lambda bits: sum(1 << bit for bit in bits))
)


@given(st.lists(RUNS, min_size=1, max_size=8))
def test_merged_runs_agree_with_counting_squares(runs):
    tiles, lengths, masks = zip(*runs, strict=True)
    marks = coverage.Marks(np.array(tiles), np.array(lengths), np.array(masks, np.uint64))
    merged, repeated = coverage.merge([marks], coverage.Tiling.of(Board((8, 400))))
    visits = squares_of(runs)
    twice = {square for square, times in visits.items() if times > 1}
    assert set(repeated) <= twice
    assert bool(repeated) == bool(twice)
    assert twice or squares_of(zip(*merged, strict=True)) == visits
