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


@pytest.mark.parametrize("leaper", [(2, 1), (2, 2), (0, 1)])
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
