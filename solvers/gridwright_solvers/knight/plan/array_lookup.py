"""From whole arrays of steps to squares and back.

The rows of an array go down the plan together, and part where they belong to different runs. Places
are counted from the low corner of a node's box, so that no number outgrows the board. They are
held as (axes, rows), in which NumPy is quicker.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.knight.board import Vector, minus, plus
from gridwright_solvers.knight.plan.expand import Squares
from gridwright_solvers.knight.plan.nodes import Box, Loop, Piece, Plan, Run

Numbers = NDArray[np.int64]

ROWS_AT_ONCE = 1 << 17


class OnPiece(NamedTuple):
    """The rows of an array that lie on copies of one piece."""

    piece: Piece
    rows: Numbers
    within: Numbers
    """Their steps within the piece."""
    steps: Numbers
    squares: Squares


def squares_at(plan: Plan, steps: Numbers) -> Squares:
    """The square of each step from 0 to `plan.length - 1`, shaped (steps, axes)."""
    squares = np.empty((len(steps), len(plan.first)), np.int64)
    for found in pieces_of_steps(plan, steps):
        squares[found.rows] = found.squares
    return squares


def steps_at(plan: Plan, squares: Squares) -> Numbers:
    """The step that lands on each square, or -1 if the plan never goes there."""
    steps = np.full(len(squares), -1)
    for found in pieces_of_squares(plan, squares):
        steps[found.rows] = found.steps
    return steps


def pieces_of_steps(plan: Plan, steps: Numbers) -> Iterator[OnPiece]:
    for rows in _batches(len(steps)):
        corners = np.repeat(_upright(plan.box.low), len(rows), axis=1)
        for piece, found, within, squares in _by_step(plan, rows, steps[rows], corners):
            yield OnPiece(piece, found, within, steps[found], squares.T)


def pieces_of_squares(plan: Plan, squares: Squares) -> Iterator[OnPiece]:
    for rows in _batches(len(squares)):
        places = np.ascontiguousarray(squares[rows].T) - _upright(plan.box.low)
        for piece, found, within, steps in _by_place(plan, rows, places, np.zeros_like(rows)):
            yield OnPiece(piece, found, within, steps, squares.take(found, axis=0))


def _by_step(
    plan: Plan, rows: Numbers, steps: Numbers, corners: Numbers
) -> Iterator[tuple[Piece, Numbers, Numbers, Numbers]]:
    """`corners` are where on the board each row's copy of the plan lies."""
    if isinstance(plan, Piece):
        yield plan, rows, steps, corners + _places(plan).take(steps, axis=1)
        return
    turns = _turns_at(plan, steps) if plan.turns > 1 else 0
    left = steps - plan.steps_before(turns)
    for run in plan.runs:
        length = run.copies(turns) * run.plan.length
        if len(mine := np.flatnonzero((left >= 0) & (left < length))):
            copies, within = np.divmod(left[mine], run.plan.length)
            inner = corners.take(mine, axis=1) + _corner(plan, run, _some(turns, mine))
            inner += _upright(run.stride) * copies
            yield from _by_step(run.plan, rows[mine], within, inner)
        left -= length


def _by_place(
    plan: Plan, rows: Numbers, places: Numbers, firsts: Numbers
) -> Iterator[tuple[Piece, Numbers, Numbers, Numbers]]:
    """`firsts` are the steps at which each row's copy of the plan begins."""
    if isinstance(plan, Piece):
        mine, within = _on_piece(plan, places)
        yield plan, rows[mine], within, firsts[mine] + within
        return
    origin = minus((0,) * len(places), plan.box.low)
    for index, run in enumerate(plan.runs):
        mine = np.flatnonzero(_inside(plan.run_boxes[index].moved(origin), places))
        if not len(mine):
            continue
        turns: Any = 0
        if plan.turns > 1:
            boxes = run.box(0).moved(origin), run.box(1).moved(origin)
            some, turns = _holding(*boxes, plan.turns, places.take(mine, axis=1))
            mine = mine[some]
        inner = places.take(mine, axis=1) - _corner(plan, run, turns)
        box = _own_box(run.plan)
        some, copies = _holding(box, box.moved(run.stride), run.copies(turns), inner)
        mine, turns = mine[some], _some(turns, some)
        before = plan.steps_before(turns) + copies * run.plan.length
        before += sum(other.copies(turns) * other.plan.length for other in plan.runs[:index])
        inner = inner.take(some, axis=1) - _upright(run.stride) * copies
        yield from _by_place(run.plan, rows[mine], inner, firsts[mine] + before)


def _turns_at(loop: Loop, steps: Numbers) -> Any:
    """By bisection, a bit at a time."""
    turns = np.zeros_like(steps)
    for bit in reversed(range(loop.turns.bit_length())):
        later: Any = np.minimum(turns + (1 << bit), loop.turns - 1)
        turns = np.where(loop.steps_before(later) <= steps, later, turns)
    return turns


def _holding(first: Box, second: Box, count: Any, places: Numbers) -> tuple[Numbers, Numbers]:
    """Of `count` boxes whose corners move at a steady pace, each that holds a place.

    It gives pairs of a place's number and a box's. Boxes may overlap, so a place may come twice.
    """
    start = np.zeros(places.shape[1], np.int64)
    stop = start + count
    for low, high, next_low, next_high, at in zip(*first, *second, places, strict=True):
        # Box i holds the place if, for both of these, i * pace <= room.
        for pace, room in (next_low - low, at - low), (high - next_high, high - at):
            if pace > 0:
                stop = np.minimum(stop, room // pace + 1)
            elif pace < 0:
                start = np.maximum(start, -(room // -pace))
            else:
                stop[room < 0] = 0
    counts = np.maximum(stop - start, 0)
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (stop - np.cumsum(counts))[which]


def _on_piece(piece: Piece, places: Numbers) -> tuple[Numbers, Numbers]:
    """Which places are the piece's squares, and their steps. Its box may span a torus."""
    box = _own_box(piece)
    inside, sides = np.flatnonzero(_inside(box, places)), [side + 1 for side in box.high]
    cells = np.ravel_multi_index(tuple(_places(piece)), sides)
    wanted = np.ravel_multi_index(tuple(places.take(inside, axis=1)), sides)
    order = np.argsort(cells)
    steps = order.take(np.searchsorted(cells[order], wanted), mode="clip")
    is_square = cells[steps] == wanted
    return inside[is_square], steps[is_square]


def _inside(box: Box, places: Numbers) -> Any:
    return ((places >= _upright(box.low)) & (places <= _upright(box.high))).all(axis=0)


def _corner(loop: Loop, run: Run, turns: Any) -> Any:
    """Where in the loop the run's first copy lies in these turns."""
    corner = minus(plus(run.plan.box.low, run.offset), loop.box.low)
    return _upright(corner) + _upright(run.drift) * turns


def _own_box(plan: Plan) -> Box:
    return Box((0,) * len(plan.first), minus(plan.box.high, plan.box.low))


def _places(piece: Piece) -> Numbers:
    return np.array([minus(square, piece.box.low) for square in piece.squares]).T


def _upright(vector: Vector) -> Numbers:
    return np.array(vector, np.int64)[:, None]


def _some(turns: Any, which: Numbers) -> Any:
    """A loop of one turn has the number 0 in place of an array."""
    return turns if isinstance(turns, int) else turns[which]


def _batches(count: int) -> Iterator[Numbers]:
    for start in range(0, count, ROWS_AT_ONCE):
        yield np.arange(start, min(start + ROWS_AT_ONCE, count))
