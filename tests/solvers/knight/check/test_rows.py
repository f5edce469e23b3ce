from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check import coverage
from gridwright_solvers.knight.check.blocks import check_blocks, pattern_faults
from gridwright_solvers.knight.check.rows import Segment, check_squares, whole_faults
from gridwright_solvers.knight.construct import choose
from gridwright_solvers.knight.plan.blocks import Blocks
from gridwright_solvers.knight.request import Request

find_tour = cache(choose.find_tour)

REQUESTS = [
    Request(Board((30, 27)), start=(12, 12), closed=True),
    Request(Board((7, 75)), start=(3, 33), end=(4, 34)),
    Request(Board((3, 60)), closed=True),
    Request(Board((3, 40), "cylinder"), closed=True),
    Request(Board((1, 61), "torus"), closed=True),
    Request(Board((4, 6, 9)), closed=True),
    Request(Board((33, 33)), method="l-strips"),
]


def tiling(request):
    return coverage.Tiling.of(request.board, along=0 if request.closed else -1)


def verdict(request, findings):
    marks = [one for found in findings for one in found.marks]
    repeated = coverage.merge(marks, tiling(request))[1] if marks else []
    segments = [one for found in findings for one in found.segments]
    return [
        *(fault for found in findings for fault in found.faults),
        *whole_faults(request, range(request.board.square_count), segments),
        *repeated,
    ]


def faults_of_squares(request, squares, cut):
    pieces = [(0, squares[:cut]), (cut, squares[cut:])]
    return verdict(
        request,
        [
            check_squares(
                request.board, tiling(request), start, [start + np.arange(len(rows)), *rows.T]
            )
            for start, rows in pieces
        ],
    )


@settings(max_examples=20)
@given(st.sampled_from(REQUESTS), st.data())
def test_a_square_put_in_twice_is_named(request, data):
    squares = find_tour(request).squares()
    cut, one, other = data.draw(
        st.lists(st.integers(1, len(squares) - 1), min_size=3, max_size=3, unique=True)
    )
    assert faults_of_squares(request, squares, cut) == []
    squares[one] = squares[other]
    assert tuple(squares[other]) in faults_of_squares(request, squares, cut)


@given(st.sampled_from(REQUESTS), st.data())
def test_any_change_to_a_block_is_found(request, data):
    tour = find_tour(request)
    blocks = Blocks(tour.plan, tour.method == "king")
    rows, patterns = blocks.rows(0, len(blocks)), list(blocks.patterns)
    cut = data.draw(st.integers(1, len(rows)))

    def faults():
        parts = (part.T.copy() for part in (rows[:cut], rows[cut:]) if len(part))
        return verdict(
            request,
            [check_blocks(request.board, tiling(request), patterns, p) for p in parts],
        )

    assert [*pattern_faults(request.board, patterns), *faults()] == []
    row, column = (data.draw(st.integers(0, size - 1)) for size in rows.shape)
    rows[row, column] += data.draw(st.sampled_from([-1, 1, 8, -(2**62), 2**62]))
    assert faults()


@pytest.mark.parametrize(
    ("segments", "fault"),
    [
        ([(0, 9, (0, 0), (4, 4)), (9, 64, (4, 5), (1, 2))], "Step 8 to 9, from 4,4 to 4,5,"),
        ([(0, 9, (0, 0), (4, 4)), (20, 64, (4, 5), (1, 2))], "Steps 9 to 19 are missing"),
        ([(0, 9, (0, 0), (4, 4)), (5, 64, (4, 5), (1, 2))], "Step 5 is there twice"),
        ([(0, 64, (2, 4), (1, 2))], "starts on 2,4, not on 0,0"),
        ([(0, 64, (0, 0), (0, 1))], "not closed"),
    ],
)
def test_faults_between_parts(segments, fault):
    request = Request(Board((8, 8)), start=(0, 0), closed=True)
    (found,) = whole_faults(request, range(64), [Segment(*one) for one in segments])
    assert fault in found


def test_marks_of_one_tile_share_a_bucket():
    board = Board((10**6, 10**6))
    tiling = coverage.Tiling.of(board)
    tiles, _ = tiling.locate(np.random.default_rng(0).integers(0, 10**6, (2, 500)))
    starts, masks = np.append(tiles, tiles + 100), np.ones(1000, np.uint64)
    marks = coverage.Marks(starts, np.full(1000, 300), masks)
    dealt = dict(coverage.by_bucket(marks, board, tiling, 7))
    assert sorted(dealt) == list(range(7))
    assert sorted(tile for one in dealt.values() for tile in covered(one)) == sorted(covered(marks))
    assert sum(len(set(covered(one))) for one in dealt.values()) == len(set(covered(marks)))


def covered(marks):
    return [
        tile
        for start, length, _ in zip(*marks, strict=True)
        for tile in range(start, start + length)
    ]


@pytest.mark.parametrize("cols", [(0, 8, 16, 8), (16, 8, 0, 8), (0, 8, 8), (8, 16, 0, 16)])
def test_a_run_of_blocks_that_doubles_back_repeats_a_square(cols):
    board, zeros = Board((8, 40)), np.zeros(len(cols), np.int64)
    tiling = coverage.Tiling.of(board)
    columns = [np.arange(len(cols)), zeros, np.array(cols), zeros, zeros, zeros]
    found = check_blocks(board, tiling, [(((0, 0),),)], columns)
    assert coverage.merge(found.marks, tiling)[1] == [(0, cols[-1])]
