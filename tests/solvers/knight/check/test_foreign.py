from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check import foreign
from gridwright_solvers.knight.check.foreign import Claim, judge
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.searches.tour import search_tour
from tests.oracles.searches import is_tour, moves_of

BOARDS = [Board((5, 6)), Board((3, 4, 2)), Board((4, 5), "torus"), Board((3, 5), "cylinder")]


def tour_of(board, **options):
    return search_tour(Request(board, method="pruned", **options)).squares


def verdict_on(board, squares):
    return judge(Claim(board, np.arange(len(squares)), np.array(squares)))


def all_tours(board, start):
    moves = moves_of(board)
    paths = [[start]]
    for _ in range(board.square_count - 1):
        paths = [[*path, to] for path in paths for to in moves[path[-1]] if to not in path]
    return paths


def plain_symmetries(board, path, closed):
    rows, cols = board.sides
    maps = [
        ("quarter-turn", lambda r, c: (c, rows - 1 - r)),
        ("half-turn", lambda r, c: (rows - 1 - r, cols - 1 - c)),
        ("mirror", lambda r, c: (rows - 1 - r, c)),
        ("mirror", lambda r, c: (r, cols - 1 - c)),
    ]
    edges = set(map(frozenset, pairwise(path + path[:1] if closed else path)))
    images = [(kind, {frozenset(to(*at) for at in edge) for edge in edges}) for kind, to in maps]
    return {kind for kind, image in images if image == edges}


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.sampled_from(BOARDS), st.data())
def test_it_agrees_with_the_oracle_on_damaged_tours(board, data):
    path = list(map(tuple, tour_of(board, closed=True).tolist()))
    a, b = sorted(data.draw(st.tuples(*[st.integers(0, board.square_count - 1)] * 2)))
    elsewhere = data.draw(st.tuples(*(st.integers(-1, side) for side in board.sides)))
    damaged = data.draw(
        st.sampled_from(
            [
                path[:a] + path[a:b][::-1] + path[b:],
                path[:a] + path[a:][::-1],
                path[:a] + path[b:],
                path[a:] + path[:a],
                [*path[:a], elsewhere, *path[a + 1 :]],
            ]
        )
    )
    verdict = verdict_on(board, damaged)
    assert (not verdict.faults) == is_tour(board, damaged)
    assert verdict.closed == is_tour(board, damaged, closed=True)


def test_symmetries_agree_with_the_oracle():
    seen = set()
    boards = Board((3, 4)), Board((3, 7)), Board((3, 3), "torus"), Board((2, 4), "torus")
    for board in *boards, Board((2, 5), "cylinder"):
        for path in all_tours(board, (0, 0))[:300] + all_tours(board, (1, 0))[:100]:
            verdict = verdict_on(board, path)
            assert set(verdict.symmetries) == plain_symmetries(board, path, verdict.closed)
            seen |= {(verdict.closed, kind) for kind in verdict.symmetries}
    assert seen >= {(True, "mirror"), (True, "half-turn"), (False, "half-turn")}


def test_a_quarter_turn_is_a_half_turn_too():
    board, paths = Board((6, 6)), [[(0, 0)]]

    def turns(square):
        row, col = square
        return [square, (col, 5 - row), (5 - row, 5 - col), (5 - col, row)]

    for _ in range(8):
        grown = ([*path, to] for path in paths for to in board.neighbours(path[-1]))
        paths = [path for path in grown if not set(turns(path[-1])) & set(path[:-1])]
    quarter = next(path for path in paths if (0, 5) in board.neighbours(path[-1]))
    whole = [turns(square)[turn] for turn in range(4) for square in quarter]
    assert verdict_on(board, whole)[:3] == ((), True, ("quarter-turn", "half-turn"))


def test_a_closed_tour_may_repeat_its_start_but_an_open_one_may_not():
    board = Board((5, 6))
    closed, unclosed = tour_of(board, closed=True), tour_of(board, start=(0, 0), end=(0, 5))
    assert verdict_on(board, [*closed, closed[0]]).closed
    assert verdict_on(board, [*unclosed, unclosed[0]]).faults[0].step == 29


@pytest.mark.parametrize("step", range(1, 29))
def test_a_jump_is_found_wherever_the_chunks_meet(step, monkeypatch):
    monkeypatch.setattr(foreign, "_CHUNK", 7)
    path = tour_of(Board((5, 6)))
    path[step] = path[step - 1]
    jump, again, *_ = verdict_on(Board((5, 6)), path).faults
    assert (jump.step, again.step) == (step - 1, step)
    assert "standstill" in jump.message
    assert f"which step {step - 1} visited" in again.message


def test_a_wild_coordinate_takes_no_memory():
    verdict = verdict_on(Board((10**9, 10**9)), [(0, 0), (10**9 - 1, 10**9 - 1)])
    assert "diagonal jump" in verdict.faults[0].message
    assert verdict.faults[1].squares == ((0, 1),)
