"""What the ends of a tour must be: for one to exist at all, and for it to meet a request."""

from collections.abc import Iterator

from gridwright_solvers.errors import BadInput, Impossible
from gridwright_solvers.knight.board import Board, Square, colour, minus, name
from gridwright_solvers.knight.request import Request

ALTERNATION = "Every move changes colour"


def check_ends(request: Request) -> None:
    board, start, end = request.board, request.start, request.end
    if board.square_count == 1 and request.closed:
        raise Impossible(
            f"A {board.piece} has no move on the {board} board, so no tour of it is closed."
        )
    if start is None or end is None or board.square_count == 1:
        return
    if start == end:
        advice = " A closed tour ends one move from its start." if request.closed else ""
        raise Impossible(
            f"A tour visits each square once, so {name(end)} cannot be both its ends.{advice}"
        )
    if request.closed and not board.leap(minus(end, start)):
        raise Impossible(
            f"A closed tour ends one move from its start, and {name(end)} is not a move from "
            f"{name(start)}."
        )


def check_colours(request: Request) -> None:
    """The colour rule of a full board. The method join counts the colours of one with holes."""
    board, start, end = request.board, request.start, request.end
    if board.holes or not board.has_colours:
        return
    if board.square_count % 2 == 0:
        if start and end and colour(start) == colour(end):
            raise Impossible(
                f"{ALTERNATION} and the {board} board has an even number of squares, so a tour's "
                f"ends differ in colour. But {name(start)} and {name(end)} have the same colour."
            )
        return
    odd = f"{ALTERNATION} and the {board} board has an odd number of squares"
    if request.closed:
        raise Impossible(f"{odd}, so it has no closed tour.")
    for square in start, end:
        if square and colour(square):
            raise Impossible(
                f"{odd}, so both ends of a tour have the corners' colour. "
                f"But {name(square)} has the other colour."
            )


def check_given_move(board: Board, one: Square, other: Square) -> None:
    for square in one, other:
        if square not in board:
            where = "a hole" if board.spans(square) else f"off the {board} board, {board.extent}"
            raise BadInput(f"The given square {name(square)} is {where}.")
    if not board.leap(minus(other, one)):
        raise BadInput(
            f"The given squares {name(one)} and {name(other)} are not a {board.piece}'s move apart."
        )


def end_faults(request: Request, first: Square | None, last: Square | None) -> Iterator[str]:
    """How a tour's ends fall short of a request. An end that is None is not known."""
    for verb, found, wanted in ("starts", first, request.start), ("ends", last, request.end):
        if found and wanted and found != wanted:
            yield f"The tour {verb} on {name(found)}, not on {name(wanted)}."
    if request.closed and first and last and not request.board.leap(minus(first, last)):
        yield f"The tour is not closed: {name(last)} is not a move from {name(first)}."
