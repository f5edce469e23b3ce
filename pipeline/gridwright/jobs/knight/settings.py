"""Settings that several of the knight's jobs have. Each value is stored in one spelling."""

from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationInfo

from gridwright.settings import option
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import KNIGHT, Board, Move, Square, Topology
from gridwright_solvers.knight.notation import as_sides, as_square
from gridwright_solvers.knight.request import check_square


def _square(given: Any, info: ValidationInfo) -> Square:
    if not info.data.get("board"):
        return ()  # the board's own error, or its absence, is reported
    board = Board(as_sides(info.data["board"]))
    check_square(board, square := as_square(given, board.sides))
    return square


def _true_or_false(given: Any) -> bool:
    if given not in (True, False):
        raise BadInput(f"It must be True or False, not {given!r:.60}.")
    return bool(given)


def _leaper(given: Any) -> tuple[int, int]:
    try:
        short, long = sorted(as_square(given, (0, 0)))
        return Board((1, 1), leaper=(short, long)).leaper
    except BadInput:
        raise BadInput(f"{given!r:.60} is not a leap. Write its two lengths, as in 1,4.") from None


def _holes(given: Any, info: ValidationInfo) -> str | None:
    from gridwright.formats.boards import holes, packed

    if given is None or not info.data.get("board"):
        return None if given is None else ""  # as for a square
    sides = as_sides(info.data["board"])
    board = holes.read_holes(given, sides).on(sides)
    return packed.holes_as_text(board) or None


def _given(given: Any, info: ValidationInfo) -> str | None:
    from gridwright.formats.boards import packed
    from gridwright.formats.boards.given import read_given

    if given is None or not info.data.get("board"):
        return None if given is None else ""  # as for a square
    board = Board(as_sides(info.data["board"]))
    return packed.moves_as_text(read_given(given, board.sides), board) or None


BoardText = Annotated[str, BeforeValidator(lambda board: str(Board(as_sides(board))))]
SquareOfBoard = Annotated[Square, BeforeValidator(_square)]
"""A square of the setting `board`, which must be declared before it."""
TrueOrFalse = Annotated[bool, BeforeValidator(_true_or_false)]
Leaper = Annotated[tuple[int, int], BeforeValidator(_leaper)]
HolesOfBoard = Annotated[str | None, BeforeValidator(_holes)]
GivenMoves = Annotated[str | None, BeforeValidator(_given)]
"""These two follow `board` too. A file is read at once, and what it said is stored as text."""


@lru_cache(maxsize=4)
def board_of(
    board: str,
    topology: Topology = "plane",
    leaper: tuple[int, int] = KNIGHT,
    holes: str | None = None,
) -> Board:
    """The board that these settings describe."""
    whole = Board(as_sides(board), topology, leaper)
    if holes is None:
        return whole
    from gridwright.formats.boards.holes import read_holes

    return replace(whole, holes=read_holes(holes, whole.sides).on(whole.sides).holes)


@lru_cache(maxsize=1)
def moves_of(given: str | None, board: Board) -> tuple[Move, ...]:
    if given is None:
        return ()
    from gridwright.formats.boards.given import read_given

    return tuple(read_given(given, board.sides))


def holes_option() -> Any:
    return option(
        "HOLES",
        "Squares to leave out: a list such as '0,0 3,4', or a file with a list, ASP facts, a text "
        "picture (# is a hole), an image (black is a hole, unless you write FILE:white) or a "
        "boolean array.",
        once=True,
    )


def leaper_option() -> Any:
    return option("A,B", "Move A squares one way and B the other. Default: 1,2.", KNIGHT)


def given_option() -> Any:
    return option(
        "MOVES",
        "Moves that the tour must use, in either direction: stretches such as '0,0 1,2 2,4; 5,5 "
        "7,6', or a file with one on each line or with ASP facts.",
        once=True,
    )


def topology_option() -> Any:
    return option(
        "T", "On a cylinder the columns wrap round, and on a torus the rows too.", "plane"
    )
