"""Cylinders and tori.

A cylinder of up to four columns is a strip, and is searched as one. Any other large board is cut
open along a seam and toured as the simpler board that results. Choosing where the seam lies, and
steering the tour's end across it, gets round the colour rules of the flat board.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from gridwright_solvers.errors import Impossible, Undecided
from gridwright_solvers.knight.board import Board, Square, Vector, colour, minus, name, plus
from gridwright_solvers.knight.construct.king.follow import plan_rectangle
from gridwright_solvers.knight.construct.shapes.frontier import find_path
from gridwright_solvers.knight.construct.shapes.rolling import rolled
from gridwright_solvers.knight.construct.shapes.steering import steered
from gridwright_solvers.knight.construct.shapes.strips import (
    MIDDLE,
    WIDEST,
    check_four_lines,
    exhausted,
    path_by_halves,
    plan_strip,
    why_four_lines,
)
from gridwright_solvers.knight.plan.nodes import Loop, Plan, piece, run
from gridwright_solvers.knight.plan.reshape import backwards, starting_at, transposed
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.small_paths import hamilton

CORNER = 0, 0

WIDEST_TUBE = 4
"""Cylinders of up to this many columns are searched as strips, and never cut open."""

MOST_SEARCHED = 40
"""Boards of up to this many squares are searched whole. Cut open, some of them have few tours."""


def plan_wrapped(request: Request) -> Plan:
    """A tour of a cylinder or a torus. The request must have passed `rules`."""
    board, start, end = request.board, request.start, request.end
    if board.square_count == 1:
        return piece([CORNER])
    _check_rules(request)
    if start and end:
        plan = _path(board, start, end)
    elif _has_four_rows(board) and board.has_colours:
        plan = _open_on_four_rows(board, start or CORNER)
    else:
        cycle = _cycle(board)
        plan = cycle and starting_at(cycle, start or cycle.first)
    if plan is None:
        raise exhausted(request)
    return plan


def _check_rules(request: Request) -> None:
    board, start, end = request.board, request.start, request.end
    rows, cols = board.sides
    if board.topology == "cylinder" and rows == 1:
        raise Impossible(f"A knight has no move on the {board}.")
    if board.topology == "cylinder" and rows == 2:
        if cols % 2 == 0:
            raise Impossible(
                f"Every move on the {board} goes two columns round, "
                "so a knight never gets from the even columns to the odd ones."
            )
        if start and end and end not in board.neighbours(start):
            raise Impossible(
                f"The moves of the {board} form one ring, so a tour ends one move from its start."
            )
    if _has_four_rows(board):
        _check_four_rows(request)


def _check_four_rows(request: Request) -> None:
    board, start, end = request.board, request.start, request.end
    if board.has_colours:
        check_four_lines(board, start, end)
        if request.closed:
            raise Impossible(
                f"By the rule for four rows, the {board} has no closed tour. "
                + why_four_lines("rows")
            )
    elif start and end and start[0] in MIDDLE and end[0] in MIDDLE:
        raise Impossible(
            f"By the rule for four rows, no tour of the {board} has both ends in the middle two. "
            "Every move from the outer rows lands in the middle ones, which would run out first."
        )


def _has_four_rows(board: Board) -> bool:
    return board.topology == "cylinder" and board.sides[0] == 4


def _cycle(board: Board) -> Plan | None:
    return next(filter(None, (_path(board, CORNER, end) for end in board.neighbours(CORNER))), None)


def _ring(board: Board) -> Plan:
    """An odd cylinder of two rows is one zigzag that closes after going round four times."""
    zigzag = Loop((run(piece([CORNER, (1, 2)]), count=board.sides[1], stride=(0, 4)),))
    return rolled(board, zigzag, CORNER)


def _open_on_four_rows(board: Board, start: Square) -> Plan | None:
    if board.square_count > MOST_SEARCHED:
        return plan_strip(Request(Board(board.sides), start))
    ends = product((0, 3), range(board.sides[1]))
    paths = (_path(board, start, end) for end in ends if colour(end) != colour(start))
    return next(filter(None, paths), None)


def _path(board: Board, start: Square, end: Square) -> Plan | None:
    """A tour between two squares. None only if there is none."""
    rows, cols = board.sides
    if board.topology == "cylinder" and cols <= WIDEST_TUBE:
        return find_path(board, start, end)
    if board.square_count <= MOST_SEARCHED:
        squares: list[Square] = list(product(range(rows), range(cols)))
        path = hamilton.find_path({at: board.neighbours(at) for at in squares}, start, end)
        return piece(path) if path else None
    if board.topology == "torus" and rows < cols:
        plan = _path(Board((cols, rows), "torus"), start[::-1], end[::-1])
        return plan and transposed(plan)
    if board.topology == "cylinder" and rows == 2:
        return starting_at(_ring(board), start, end)
    if _has_four_rows(board) and start[0] in MIDDLE:
        return backwards(_path_across_seam(board, end, start))
    return _path_across_seam(board, start, end)


def _path_across_seam(board: Board, start: Square, end: Square) -> Plan:
    narrow_torus = board.topology == "torus" and board.sides[1] <= WIDEST_TUBE
    opened = Board(board.sides, "cylinder" if narrow_torus else "plane")
    for offset, miss in _trials(board, end):
        moved_start, moved_end = (board.wrapped(plus(at, offset)) for at in (start, end))
        near = _open_path(opened, moved_start, board.wrapped(plus(moved_end, miss)))
        if tour := near and steered(board, near, moved_end):
            return rolled(board, tour, minus(CORNER, offset))
    raise Undecided(f"No tour of the {board} from {name(start)} to {name(end)} was found.")


def _trials(board: Board, end: Square) -> Iterator[tuple[Vector, Vector]]:
    """How far to roll the board, and by how much the opened board's tour may miss the end.

    Steering moves the end an even distance. Across an odd seam, that is to the other colour.
    """
    places = [(0, 1, -1, -2) if wraps else [at] for at, wraps in zip(end, board.wraps, strict=True)]
    yield CORNER, CORNER
    for miss in CORNER, (0, -2), (0, 2), (-2, 0), (2, 0), *product((-1, 1), repeat=2):
        for place in product(*places):  # the end lies by the seam
            yield minus(place, end), miss


def _open_path(opened: Board, start: Square, end: Square) -> Plan | None:
    if start == end or end not in opened:
        return None
    if opened.sides[0] == 4 and end[0] in MIDDLE:
        return _path_to_middle_row(opened.sides[1], start, end)
    if opened.has_colours and colour(start) + colour(end) != 1 - opened.square_count % 2:
        return None
    if opened.topology == "cylinder":
        return find_path(opened, start, end)
    with suppress(Impossible):
        planner = plan_strip if min(opened.sides) <= WIDEST else plan_rectangle
        return planner(Request(opened, start, end))
    return None


def _path_to_middle_row(cols: int, start: Square, end: Square) -> Plan | None:
    """On an odd cylinder of four rows, a tour's halves can meet across the seam instead."""
    cylinder = Board((4, cols), "cylinder")
    crossings = (
        (leave[::-1], enter[::-1])
        for leave in product(MIDDLE, (0, 1, cols - 2, cols - 1))
        for enter in cylinder.neighbours(leave)
        if enter[0] not in MIDDLE and abs(enter[1] - leave[1]) > 2
    )
    plan = path_by_halves(Board((cols, 4)), start[::-1], end[::-1], crossings)
    return plan and transposed(plan)
