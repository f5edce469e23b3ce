"""The knight's graph of any board, in two bytes a square.

A *cell* is a square's index in row-major order. Squares that lie alike towards every edge have the
same moves, so for a knight there are five *kinds* of square along an axis: two at each edge and
the inner ones. Edges, wrapping and further axes are all settled here, in one small table.
"""

from itertools import product
from math import atan2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.knight.board import Board, Vector

NO_MOVE = 0


class Graph(NamedTuple):
    kind: NDArray[np.uint16]  # (cells,)
    jumps: NDArray[np.int32]  # (kinds, moves): what a move adds to the cell, or NO_MOVE

    def degrees(self) -> NDArray[np.uint8]:
        by_kind: NDArray[np.uint8] = np.count_nonzero(self.jumps, axis=1).astype(np.uint8)
        return by_kind[self.kind]


def move_order(board: Board) -> NDArray[np.int64]:
    """The board's moves, shape (moves, axes): plane by plane, clockwise from straight up."""

    def place(leap: Vector) -> tuple[list[int], float]:
        down, right = filter(None, leap)
        return [axis for axis, by in enumerate(leap) if by], -atan2(right, down)

    return np.array(sorted(board.leaps, key=place), np.int64)


def knight_graph(board: Board) -> Graph:
    kind = np.zeros((), np.uint16)
    examples = []
    for side in board.sides:
        places = np.arange(side, dtype=np.int32)
        places[board.reach : side - board.reach] = board.reach
        is_example = places == np.arange(side, dtype=np.int32)
        examples.append(places[is_example])
        kind_along = np.cumsum(is_example, dtype=np.uint16) - np.uint16(1)
        kind = np.add.outer(kind * np.uint16(len(examples[-1])), kind_along)
    return Graph(kind.ravel(), _jumps(np.array(list(product(*examples))), board))


def _jumps(squares: NDArray[np.int64], board: Board) -> NDArray[np.int32]:
    assert len(squares) <= 1 << 16, "the kind of a square fits in two bytes"
    sides, wraps, moves = board.sides, board.wraps, move_order(board)
    cells = np.ravel_multi_index(tuple(squares.T), sides)
    jumps = np.zeros((len(squares), len(moves)), np.int32)
    for number, move in enumerate(moves):
        landing = np.where(wraps, (squares + move) % sides, squares + move)
        on_board = ((landing >= 0) & (landing < sides)).all(axis=1)
        jump = np.ravel_multi_index(tuple(landing.T), sides, mode="clip") - cells
        # Around a short axis, two moves may land on one square.
        repeated = (jumps[:, :number] == jump[:, None]).any(axis=1)
        jumps[:, number] = np.where(on_board & ~repeated, jump, NO_MOVE)
    return jumps
