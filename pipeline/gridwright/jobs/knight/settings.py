"""Settings that several of the knight's jobs have. Each value is stored in one spelling."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationInfo

from gridwright.settings import option
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Square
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


BoardText = Annotated[str, BeforeValidator(lambda board: str(Board(as_sides(board))))]
SquareOfBoard = Annotated[Square, BeforeValidator(_square)]
"""A square of the setting `board`, which must be declared before it."""
TrueOrFalse = Annotated[bool, BeforeValidator(_true_or_false)]


def topology_option() -> Any:
    return option(
        "T", "On a cylinder the columns wrap round, and on a torus the rows too.", "plane"
    )
