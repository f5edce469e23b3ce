"""The largest boards that a search takes. This loads neither NumPy nor Numba."""

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board

MOST_SQUARES = 10_000_000
MOST_AXES = 6


def check_size(board: Board) -> None:
    if board.cells > MOST_SQUARES or board.axes > MOST_AXES:
        raise BadInput(
            f"A search holds the whole path, so its limit is {MOST_SQUARES:,} squares and "
            f"{MOST_AXES} axes; {board} is past it. The method auto has no such limit."
        )
