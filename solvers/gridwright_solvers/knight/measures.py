"""How much a tour bends and tangles: its turns and its crossings."""

from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwright_solvers.knight.board import Board, Vector, minus

Vectors = NDArray[np.int64]


class Measures(NamedTuple):
    turns: int
    """The squares that the path leaves in another direction than that in which it came."""
    crossings: int | None
    """How often two moves cross, when each is a straight line from centre to centre. None in a
    box, whose moves lie in different planes."""


def measure(board: Board, squares: ArrayLike, closed: bool = False) -> Measures:
    """The turns and crossings of a tour or a stretch of one, in time linear in its length.

    `squares` is shaped (steps, axes), and each must be a move from the one before. With `closed`,
    the move from the last square back to the first counts too. A move goes straight over a seam.
    """
    path = np.asarray(squares, np.int64).reshape(-1, board.axes)
    if closed:
        path = np.concatenate([path, path[:1]])
    moves = _moves(board, path)
    bends = (moves != np.roll(moves, 1, axis=0)).any(axis=1)
    turns = int(np.count_nonzero(bends if closed else bends[1:]))
    return Measures(turns, _crossings(board, path, moves) if board.axes == 2 else None)


def _moves(board: Board, path: Vectors) -> Vectors:
    moves = np.diff(path, axis=0)
    if any(board.wraps):
        differences, which = np.unique(moves, axis=0, return_inverse=True)
        leaps = [board.leap(tuple(difference)) for difference in differences.tolist()]
        moves = np.array(leaps, np.int64).reshape(-1, board.axes)[which]
    return moves


def _crossings(board: Board, path: Vectors, moves: Vectors) -> int:
    """A move is known by its upper end and its slope. Only a few places can hold a move of
    another slope that crosses it, and each of those is looked up for all moves at once."""
    is_upward = moves[:, :1] < 0
    tops, slopes = np.where(is_upward, path[1:], path[:-1]), np.where(is_upward, -moves, moves)
    by_slope = {leap: tops[(slopes == leap).all(axis=1)] for leap in board.leaps if leap[0] > 0}
    crossings = 0
    for one, other in combinations(by_slope, 2):
        present = _numbered(board, by_slope[other])
        for offset in _crossing_offsets(one, other):
            crossings += int(np.isin(_numbered(board, by_slope[one] + offset), present).sum())
    return crossings


def _numbered(board: Board, squares: Vectors) -> NDArray[np.int64]:
    """Each square's number, row by row. Those that lie off the board are left out."""
    rows, cols = (
        at % side if wraps else at
        for at, side, wraps in zip(squares.T, board.sides, board.wraps, strict=True)
    )
    height, width = board.sides
    return np.asarray(
        (rows * width + cols)[(rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)]
    )


@lru_cache(maxsize=64)
def _crossing_offsets(one: Vector, other: Vector) -> list[Vector]:
    """Where a move `other` can begin so as to cross the move `one` that begins at 0,0.

    Those are the squares s * one - t * other with s and t strictly between 0 and 1.
    """
    area = _cross(one, other)
    corners = [(0, 0), one, minus((0, 0), other), minus(one, other)]
    around = (range(min(along), max(along) + 1) for along in zip(*corners, strict=True))
    return [
        offset
        for offset in product(*around)
        if all(0 < _cross(offset, move) / area < 1 for move in (one, other))
    ]


def _cross(one: Vector, other: Vector) -> int:
    return one[0] * other[1] - one[1] * other[0]
