"""Rectangles with a side of 1 to 5: a rule says why there is no tour, or the search decides."""

from collections.abc import Iterable, Iterator

from gridwright_solvers.errors import Impossible
from gridwright_solvers.knight.board import Board, Square, colour, name
from gridwright_solvers.knight.construct.shapes.frontier import find_path
from gridwright_solvers.knight.plan.nodes import Plan, chain, piece
from gridwright_solvers.knight.plan.reshape import transposed
from gridwright_solvers.knight.request import Request

WIDEST = 5

MIDDLE = 1, 2
"""The middle two of four rows or columns."""

LINES = "rows", "columns"


def plan_strip(request: Request) -> Plan:
    """A tour of a strip. The request must have passed `rules`."""
    board = request.board
    if request.closed:
        _check_schwenk(board)
    if board.square_count == 1:
        return piece([(0, 0)])
    _check_connected(board)
    check_four_lines(board, request.start, request.end)
    for start, end in _pairs_of_ends(request):
        if plan := _path(board, start, end):
            return plan
    raise exhausted(request)


def _path(board: Board, start: Square, end: Square) -> Plan | None:
    """The search, run down the length of a strip that lies either way."""
    if board.sides[0] < board.sides[1]:
        plan = _path(Board(board.sides[::-1]), start[::-1], end[::-1])
        return plan and transposed(plan)
    if board.sides[1] != 4:
        return find_path(board, start, end)
    middle = ((row, col) for row in range(board.sides[0]) for col in MIDDLE)
    crossings = ((a, b) for a in middle for b in board.neighbours(a) if b[1] in MIDDLE)
    return path_by_halves(board, start, end, crossings)


def path_by_halves(
    board: Board, start: Square, end: Square, crossings: Iterable[tuple[Square, Square]]
) -> Plan | None:
    """A tour four columns wide covers one half, makes one of the crossings, and covers the other.

    Searched together, each half would retry its own choices for every mistake of the other.
    """
    for leave, enter in crossings if _half(start) != _half(end) else ():
        if _half(leave) == _half(start):
            first = find_path(board, start, leave, _half)
            if second := first and find_path(board, enter, end, _half):
                return chain(first, second)
    return None


def _half(square: Square) -> int:
    """The outer squares of one colour belong with the middle squares of the other."""
    return colour(square) ^ (square[1] in MIDDLE)


def exhausted(request: Request) -> Impossible:
    ends = " and ".join(name(end) for end in (request.start, request.end) if end)
    given = f" between {ends}" if request.end else ends and f" that starts or ends at {ends}"
    return Impossible(f"An exhaustive search of the {request.board} board finds no tour{given}.")


def check_four_lines(board: Board, *ends: Square | None) -> None:
    """On a board of two colours with four rows, a tour cannot end in the middle two."""
    for end in filter(None, ends):
        if lines := _middle_lines(board, end):
            raise Impossible(
                f"By the rule for four {lines}, no tour of the {board} board starts or ends at "
                f"{name(end)}, in a middle one. {why_four_lines(lines)}"
            )


def why_four_lines(lines: str) -> str:
    return (
        f"Every move from the outer {lines} lands in the middle ones, so the tour would have to "
        "alternate between them. Colours alternate too, so it would miss half the outer squares."
    )


def _middle_lines(board: Board, square: Square) -> str | None:
    for lines, side, wraps, at in zip(LINES, board.sides, board.wraps, square, strict=True):
        if side == 4 and not wraps and at in MIDDLE:
            return lines
    return None


def _check_schwenk(board: Board) -> None:
    width, length = sorted(board.sides)
    refusal = f"By Schwenk's theorem the {board} board has no closed tour"
    if width == 4:
        lines = LINES[board.sides.index(4)]
        raise Impossible(f"{refusal}: it has four {lines}. {why_four_lines(lines)}")
    if width <= 2:
        raise Impossible(f"{refusal}: its shorter side is {width}.")
    if width == 3 and length in (4, 6, 8):
        raise Impossible(f"{refusal}. With a side of 3, the other must be even and at least 10.")


def _check_connected(board: Board) -> None:
    if min(board.sides) == 1 or board.sides == (2, 2):
        raise Impossible(f"A knight has no move on the {board} board.")
    if min(board.sides) == 2:
        lines = LINES[1 - board.sides.index(2)]
        raise Impossible(
            f"Every move on the {board} board goes two {lines} along, "
            f"so a knight never gets from the even {lines} to the odd ones."
        )


def _pairs_of_ends(request: Request) -> Iterator[tuple[Square, Square]]:
    """Every pair that the request and the rules allow. Only on tiny boards do many fail."""
    board, corner = request.board, (0, 0)
    if request.closed:  # a corner has two moves, and every closed tour makes both
        yield corner, board.neighbours(corner)[0]
        return
    for start in [request.start] if request.start else _possible_ends(board, corner):
        for end in [request.end] if request.end else _possible_ends(board, start):
            if start != end and (colour(start) == colour(end)) == board.square_count % 2:
                yield start, end


def _possible_ends(board: Board, near: Square) -> Iterator[Square]:
    """The corners first, nearest first: they are the hardest squares to pass through."""
    rows, cols = board.sides
    corners = [(row, col) for row in (0, rows - 1) for col in (0, cols - 1)]
    yield from sorted(corners, key=lambda at: abs(at[0] - near[0]) + abs(at[1] - near[1]))
    for square in (divmod(number, cols) for number in range(board.cells)):
        off_colour = board.square_count % 2 and colour(square)
        if square not in corners and not off_colour and not _middle_lines(board, square):
            yield square
