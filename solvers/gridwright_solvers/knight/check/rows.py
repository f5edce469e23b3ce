"""Checks the rows of a stored tour as they stream past, with no help from its plan.

Rows become segments, stretches whose steps are known to be moves, and marks on the
squares that they visit. A dataset is a tour if its segments join into one and no square is marked
twice or is a hole: with as many steps as squares, none can then be missing.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gridwright_solvers.knight.board import Board, Square, minus, name
from gridwright_solvers.knight.check.coverage import MOST_NAMED, Integers, Marks, Tiling, scan
from gridwright_solvers.knight.check.plans import not_a_move
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.rules import end_faults


class Segment(NamedTuple):
    start: int
    stop: int
    first: Square
    last: Square


class Findings(NamedTuple):
    faults: list[str]
    segments: list[Segment]
    marks: list[Marks]


def check_squares(
    board: Board, tiling: Tiling, start: int, columns: Sequence[Integers]
) -> Findings:
    """Check rows that should be steps `start`, `start + 1`, ...: the step, then each coordinate."""
    steps, *squares = columns
    marks, off_board, not_moves = scan(squares, tiling)

    def square(index: int) -> Square:
        return tuple(int(column[index]) for column in squares)

    misnumbered = np.flatnonzero(steps != np.arange(start, start + len(steps)))[:MOST_NAMED]
    faults = [
        *(f"The row of step {start + i} says step {steps[i]}." for i in misnumbered.tolist()),
        *(f"Step {start + i}, on {name(square(i))}, is off the board." for i in off_board),
        *(
            f"Step {start + i}, on {name(square(i))}, is in a hole."
            for i in _in_holes(board, squares)
        ),
        *(not_a_move(board, start + i, square(i), square(i + 1)) for i in not_moves),
    ]
    return Findings(faults, [Segment(start, start + len(steps), square(0), square(-1))], [marks])


def _in_holes(board: Board, squares: Sequence[Integers]) -> list[int]:
    """The indices of the first few squares that are holes."""
    if not board.holes:
        return []
    bits = np.frombuffer(board.holes + b"\0", np.uint8)
    cells = np.ravel_multi_index(tuple(squares), board.sides, mode="clip")
    found = np.flatnonzero(bits.take(cells >> 3, mode="clip") >> (cells & 7) & 1)[:MOST_NAMED]
    return [at for at in found.tolist() if board.spans(tuple(axis[at] for axis in squares))]


def join(board: Board, segments: Iterable[Segment]) -> tuple[list[str], list[Segment]]:
    """Join the segments that follow each other, and name the seams that are not moves."""
    faults: list[str] = []
    joined: list[Segment] = []
    for segment in sorted(segments):
        if joined and (before := joined[-1]).stop == segment.start:
            if not board.leap(minus(segment.first, before.last)):
                faults.append(not_a_move(board, segment.start - 1, before.last, segment.first))
            joined[-1] = before._replace(stop=segment.stop, last=segment.last)
        else:
            joined.append(segment)
    return faults, joined


def whole_faults(request: Request, steps: range, segments: Iterable[Segment]) -> Iterator[str]:
    """What keeps all the segments of a dataset from being these steps of the tour asked for."""
    faults, joined = join(request.board, segments)
    yield from faults
    reached = steps.start
    for start, stop in [*(segment[:2] for segment in joined), (steps.stop, steps.stop)]:
        if start > reached:
            yield f"Steps {reached} to {start - 1} are missing."
        elif start < reached:
            yield f"Step {start} is there twice, or lies outside {steps.start}:{steps.stop}."
        reached = max(reached, stop)
    if joined:
        first = joined[0].first if joined[0].start == 0 else None
        last = joined[-1].last if joined[-1].stop == request.board.square_count else None
        yield from end_faults(request, first, last)
