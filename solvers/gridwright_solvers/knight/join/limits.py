"""Which boards the method join serves, and at what cost. Nothing here imports NumPy."""

from math import gcd

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board

MOST_SQUARES = 30_000_000
MOST_MOVES = 8 * MOST_SQUARES
"""A box has more moves from each square than a plane, so it may have fewer squares."""


def default_budget(board: Board) -> int:
    return 300_000_000 + 300 * board.square_count


def check_joinable(board: Board) -> None:
    """Refuse a board that is too large, or on which some loop of moves has an odd length."""
    most = min(MOST_SQUARES, MOST_MOVES // len(board.leaps))
    if board.square_count > most:
        raise BadInput(
            f"The method join holds the whole board in memory, up to {most:,} squares. "
            f"The board {board.title} has {board.square_count:,}."
        )
    scale = gcd(*board.leaper)
    needs = (
        "The method join, which serves holes, leapers and given moves, needs every move "
        "to change colour."
    )
    for side, wraps in zip(board.sides, board.wraps, strict=True):
        if wraps and side % (2 * scale):
            fitting = "even" if scale == 1 else f"a multiple of {2 * scale}"
            raise BadInput(f"{needs} So a side that wraps round must be {fitting}, unlike {side}.")
    if board.axes > 2 and sum(board.leaper) // scale % 2 == 0:
        raise BadInput(f"{needs} No colouring of a box does that for the {board.piece}.")
