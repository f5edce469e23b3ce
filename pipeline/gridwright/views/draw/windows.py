"""What a tour does in a window of its board, found by lookups however large the board is."""

import re
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.views.stored_tours import StoredTour
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Square, Vector, minus
from gridwright_solvers.knight.notation import as_square
from gridwright_solvers.knight.plan.expand import Squares
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.request import check_square
from gridwright_solvers.knight.tour import PlannedTour, Tour
from gridwright_solvers.numerals import whole_number

CLOSE_UP = 40


class Visited(NamedTuple):
    """The squares of a window in the order of the tour, and the moves to and from each."""

    steps: Squares
    squares: Squares
    arrivals: Squares
    departures: Squares
    """Zero at the ends of an open tour. A move across a seam is given as the knight sees it."""


def whole(board: Board) -> Box:
    return Box((0,) * board.axes, tuple(side - 1 for side in board.sides))


def sides_of(window: Box) -> Vector:
    return tuple(high - low + 1 for low, high in zip(*window, strict=True))


def around(board: Board, square: Square, side: int = CLOSE_UP) -> Box:
    """A window with `square` as near its middle as the edges allow. Of a box, a few layers."""
    wanted = (side, side) if board.axes == 2 else (12, 12, 4, *[1] * board.axes)
    lengths = list(map(min, wanted, board.sides))
    low = [
        min(max(at - length // 2, 0), extent - length)
        for at, length, extent in zip(square, lengths, board.sides, strict=True)
    ]
    return Box(tuple(low), tuple(at + n - 1 for at, n in zip(low, lengths, strict=True)))


def parse_window(text: str, tour: Tour) -> Box:
    """From `A:B,C:D`, whose ends are left out; or a square to look around, `start` or `end`."""
    board = tour.board
    if ":" not in text:
        ends = {"start": tour.start, "end": tour.end}
        square = ends.get(text) or as_square(text, board.sides)
        check_square(board, square)
        return around(board, square)
    ranges = [re.fullmatch(r"([^:]*):([^:]*)", part.strip()) for part in text.split(",")]
    if not all(ranges) or not 2 <= len(ranges) <= board.axes:
        raise BadInput(f"{text!r:.80} is not a window. Write rows, then columns: 100:140,200:260.")
    low, high = map(list, whole(board))
    for axis, match in enumerate(filter(None, ranges)):
        low[axis] = whole_number(match[1] or 0)
        if match[2]:
            high[axis] = min(high[axis], whole_number(match[2]) - 1)
        if not 0 <= low[axis] <= high[axis]:
            raise BadInput(f"The window {text} holds no square of the {board} board.")
    return Box(tuple(low), tuple(high))


def visited(tour: Tour, window: Box) -> Visited:
    board = tour.board
    reach = Box(
        tuple(max(at - board.reach, 0) for at in window.low),
        tuple(
            min(at + board.reach, last)
            for at, last in zip(window.high, whole(board).high, strict=True)
        ),
    )
    near = _steps_within(tour, reach)
    inside = np.flatnonzero(_is_inside(near[:, 1:], window))
    steps, squares = near[inside, 0], near[inside, 1:]

    def moves(way: int) -> Squares:
        """To the next square, or with -1 to the one before."""
        others = near[(inside + way) % len(near)]
        found = others[:, 1:] - squares
        is_leap = np.all(np.sort(abs(found))[:, -2:] == board.leaper, axis=1)
        is_known = (others[:, 0] == steps + way) & is_leap & (np.count_nonzero(found, axis=1) == 2)
        for at in np.flatnonzero(~is_known):  # the tour's two ends, and moves across a seam
            step, square = int(steps[at]) + way, tuple(squares[at].tolist())
            goes_on = 0 <= step < len(tour) or tour.request.closed
            leap = goes_on and board.leap(minus(tour.square_at(step % len(tour)), square))
            found[at] = leap or 0
        return found

    return Visited(steps, squares, -moves(-1), moves(1))


def sampled(tour: Tour, window: Box, most: int) -> tuple[Squares, Vector]:
    """The steps on an even lattice of a window, at most `most` along a side, and its spacing."""
    stride = tuple(-(-side // most) for side in sides_of(window))
    lattice = [range(low, high + 1, by) for low, high, by in zip(*window, stride, strict=True)]
    if isinstance(tour, StoredTour):
        rows = tour.within(window, stride)
        steps = rows[np.lexsort(rows.T[:0:-1]), 0]
    else:
        steps = np.array([tour.step_at(square) for square in product(*lattice)])
    return steps.reshape([len(axis) for axis in lattice]), stride


def _steps_within(tour: Tour, window: Box) -> Squares:
    """Rows of (step, square...), in order of step."""
    if isinstance(tour, StoredTour):
        return tour.within(window, (1,) * tour.board.axes)
    if isinstance(tour, PlannedTour):
        rows = np.concatenate(
            [
                np.column_stack([step + np.arange(piece.length), np.add(piece.squares, offset)])
                for step, piece, offset in tour.pieces_within(window)
            ]
        )
    else:
        squares = np.array(list(product(*map(range, window.low, np.add(window.high, 1)))))
        rows = np.column_stack([[tour.step_at(square) for square in squares.tolist()], squares])
    rows = rows[_is_inside(rows[:, 1:], window)]
    return rows[np.argsort(rows[:, 0])]


def _is_inside(squares: Squares, window: Box) -> NDArray[np.bool_]:
    return np.asarray(((squares >= window.low) & (squares <= window.high)).all(axis=1))
