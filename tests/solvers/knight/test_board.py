"""The board, the searches and every checker follow the board's leap, and not the knight's."""

from itertools import product

import numpy as np
import pytest

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, minus
from gridwright_solvers.knight.check.blocks import check_blocks
from gridwright_solvers.knight.check.coverage import Tiling, scan
from gridwright_solvers.knight.check.foreign import Claim, judge
from gridwright_solvers.knight.check.plans import faults
from gridwright_solvers.knight.construct.choose import make_plan
from gridwright_solvers.knight.plan.nodes import piece
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.searches.graph import knight_graph, move_order
from tests.oracles.searches import CLOCKWISE

ZEBRA = (2, 3)
BOARDS = [
    Board((7, 8), leaper=ZEBRA),
    Board((5, 7), "cylinder", ZEBRA),
    Board((7, 7), "torus", ZEBRA),
    Board((4, 4, 4), leaper=ZEBRA),  # 3, 1, 1 has the sum and the longest leg of a move
    Board((5, 5, 2), leaper=(3, 4)),
]


def squares_of(board):
    return list(product(*map(range, board.sides)))


def test_a_board_makes_its_moves_from_its_leap():
    board = Board((7, 8), leaper=ZEBRA)
    assert (board.reach, board.cells, board.square_count) == (3, 56, 56)
    assert sorted(board.neighbours((0, 2))) == [(2, 5), (3, 0), (3, 4)]
    assert (board.leap((-3, 2)), board.leap((1, 2))) == ((-3, 2), None)
    assert board.has_colours
    assert not Board((7, 8), leaper=(1, 3)).has_colours


@pytest.mark.parametrize("leaper", [(2, 1), (0, 0), (-1, 2)])
def test_a_leap_is_two_lengths_in_order(leaper):
    with pytest.raises(BadInput, match="shorter first"):
        Board((8, 8), leaper=leaper)


def test_the_constructions_refuse_another_leap():
    with pytest.raises(BadInput, match="for the knight"):
        make_plan(Request(Board((10, 10), leaper=ZEBRA)))


def test_searches_try_the_moves_clockwise():
    assert list(map(tuple, move_order(Board((8, 8))))) == CLOCKWISE


@pytest.mark.parametrize("board", BOARDS, ids=str)
def test_the_graph_of_the_searches_follows_the_leap(board):
    graph, squares = knight_graph(board), squares_of(board)
    for cell, square in enumerate(squares):
        reached = [squares[cell + jump] for jump in graph.jumps[graph.kind[cell]] if jump]
        assert sorted(reached) == sorted(board.neighbours(square))


@pytest.mark.parametrize("board", BOARDS, ids=str)
def test_every_checker_follows_the_leap(board):
    corner, *others = squares_of(board)
    tiling, steps, zeros = Tiling.of(board), np.arange(2), np.zeros(2, np.int64)
    for square in others:
        pair = np.array([corner, square])
        blocks = check_blocks(board, tiling, [((corner,),)], [steps, *pair.T, zeros, zeros, zeros])
        accepted = [
            board.leap(minus(square, corner)) is not None,
            not scan(pair.T, tiling).not_moves,
            len(blocks.segments) == 1,
            "move" not in str(judge(Claim(board, steps, pair)).faults),
            "move" not in str(faults(piece(pair), board)),
        ]
        assert accepted == [square in board.neighbours(corner)] * 5, square


def test_holes_are_no_squares():
    board = Board((3, 4)).without([(1, 2), (2, 3), (1, 2)])
    assert (board.cells, board.square_count, board.hole_count) == (12, 10, 2)
    assert (1, 2) not in board
    assert board.spans((1, 2))
    assert (1, 1) in board
    assert board.neighbours((0, 0)) == [(2, 1)]
    assert board.title == "3x4 with 2 holes"
    assert board.hole_mask().nonzero()[1].tolist() == [2, 3]
    assert {board} == {Board((3, 4)).with_holes(board.hole_mask())}
    assert Board((3, 4)).without([]) == Board((3, 4))


def test_holes_lie_on_the_board_and_leave_a_square():
    with pytest.raises(BadInput, match="hole 3,0 is not on the 3x4 board, whose squares run"):
        Board((3, 4)).without([(3, 0)])
    with pytest.raises(BadInput, match="leave no square"):
        Board((1, 2)).without([(0, 0), (0, 1)])
    with pytest.raises(BadInput, match="at most 100,000,000 cells"):
        Board((10**6, 10**6)).without([(0, 0)])


def test_an_index_counts_cells_in_reading_order():
    board = Board((2, 3, 4))
    assert [board.index(board.square(index)) for index in range(24)] == list(range(24))
    assert board.square(23) == (1, 2, 3)
    assert board.index((1, 0, 1)) == 13


@pytest.mark.parametrize(("leaper", "count"), [((0, 1), 4), ((2, 2), 4), ((1, 4), 8)])
def test_each_leap_is_listed_once(leaper, count):
    board = Board((9, 9), leaper=leaper)
    assert len(board.leaps) == len(board.neighbours((4, 4))) == count
    assert all(board.leap(leap) == leap for leap in board.leaps)
    assert board.leap((0, 0)) is None
