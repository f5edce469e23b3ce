"""What a tour does in a window of its board, found by lookups however large the board is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.views.stored_tours import StoredTour
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Square, Vector, minus
from gridwright_solvers.knight.notation import as_square
from gridwright_solvers.knight.plan import reshape
from gridwright_solvers.knight.plan.expand import Squares
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.request import check_square
from gridwright_solvers.knight.tour import PlannedTour, Tour
from gridwright_solvers.numerals import whole_number

CLOSE_UP = 40
MOST_SCANNED = 30_000_000
"""A stretch of up to so many steps is read from end to end. No search finds a longer tour."""

_SCANNED_AT_ONCE = 1 << 20


class Visited(NamedTuple):
    """The squares of a window in the order of the tour, and the moves to and from each."""

    steps: Squares
    squares: Squares
    arrivals: Squares
    departures: Squares
    """Zero at the ends of a stretch or an open tour. Across a seam, as the knight sees it."""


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
        if not board.spans(square):  # a hole is a fine place to look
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


def spanning(tour: Tour, steps: range) -> Box:
    """The smallest window that holds a stretch. Of a very long one, the plan's path stands in."""
    if isinstance(tour, PlannedTour) and len(steps) > MOST_SCANNED:
        planned = reshape.stretch(tour.plan, steps.start, steps.stop)
        assert planned is not None, "a stretch is never empty"
        return Box.around([*planned.box, tour.square_at(steps[0]), tour.square_at(steps[-1])])
    corners = ((rows[:, 1:].min(axis=0), rows[:, 1:].max(axis=0)) for rows in scanned(tour, steps))
    return Box.around(tuple(corner.tolist()) for pair in corners for corner in pair)


def holes_within(board: Board, window: Box) -> NDArray[np.bool_]:
    if not board.holes:
        return np.zeros(sides_of(window), np.bool_)
    return board.hole_mask()[tuple(slice(low, high + 1) for low, high in zip(*window, strict=True))]


def nothing_in_view(tour: Tour, steps: range) -> BadInput:
    if len(steps) == len(tour):
        return BadInput("The window holds nothing but holes. Choose another `window`.")
    return BadInput(
        f"None of the steps {steps.start}:{steps.stop} shows in the window. Choose other `steps`, "
        "or another `window`."
    )


def visited(tour: Tour, window: Box, stretch: range | None = None) -> Visited:
    """The squares of a window that the tour, or a stretch of it, visits."""
    board, stretch = tour.board, stretch or range(len(tour))
    reach = Box(
        tuple(max(at - board.reach, 0) for at in window.low),
        tuple(
            min(at + board.reach, last)
            for at, last in zip(window.high, whole(board).high, strict=True)
        ),
    )
    near = steps_within(tour, reach, stretch)
    inside = np.flatnonzero(is_inside(near[:, 1:], window))
    if not len(inside):
        raise nothing_in_view(tour, stretch)
    steps, squares = near[inside, 0], near[inside, 1:]
    is_cycle = tour.request.closed and len(stretch) == len(tour)

    def moves(way: int) -> Squares:
        """To the next square, or with -1 to the one before."""
        others = near[(inside + way) % len(near)]
        found = others[:, 1:] - squares
        is_leap = np.all(np.sort(abs(found)) == (*[0] * (board.axes - 2), *board.leaper), axis=1)
        is_known = (others[:, 0] == steps + way) & is_leap
        for at in np.flatnonzero(~is_known):  # the two ends, and moves across a seam
            step, square = int(steps[at]) + way, tuple(squares[at].tolist())
            goes_on = step in stretch or is_cycle
            leap = goes_on and board.leap(minus(tour.square_at(step % len(tour)), square))
            found[at] = leap or 0
        return found

    return Visited(steps, squares, -moves(-1), moves(1))


def scanned(tour: Tour, steps: range) -> Iterator[Squares]:
    """Rows of (step, square...) for a stretch, a batch at a time."""
    for start in steps[::_SCANNED_AT_ONCE]:
        stop = min(start + _SCANNED_AT_ONCE, steps.stop)
        yield np.column_stack([np.arange(start, stop), tour.squares(start, stop)])


def steps_within(tour: Tour, window: Box, steps: range) -> Squares:
    """Rows of (step, square...) for those of the steps that lie in a window, in order."""
    if isinstance(tour, StoredTour):
        batches = [tour.within(window)]
    elif isinstance(tour, PlannedTour):
        batches = [
            np.column_stack([step + np.arange(piece.length), np.add(piece.squares, offset)])
            for step, piece, offset in tour.pieces_within(window)
        ]
    else:
        batches = [rows[is_inside(rows[:, 1:], window)] for rows in scanned(tour, steps)]
    rows = np.concatenate(batches)
    rows = rows[
        is_inside(rows[:, 1:], window) & (rows[:, 0] >= steps[0]) & (rows[:, 0] <= steps[-1])
    ]
    return rows[np.argsort(rows[:, 0])]


def is_inside(squares: Squares, window: Box) -> NDArray[np.bool_]:
    return np.asarray(((squares >= window.low) & (squares <= window.high)).all(axis=1))
