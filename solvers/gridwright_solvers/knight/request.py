"""What a user asks of a tour."""

from dataclasses import dataclass
from typing import Literal, get_args

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Move, Square, name

Method = Literal["auto", "king", "l-strips", "join", "warnsdorff", "pruned", "backtrack"]
Ties = Literal["order", "lookahead", "random", "squirrel", "outward"]
Symmetry = Literal["half-turn", "quarter-turn", "mirror"]

SEARCHES = ("warnsdorff", "pruned", "backtrack")
"""The methods that look for a tour square by square."""


@dataclass(frozen=True)
class Request:
    """A board, and what its tour must be like.

    An end that is None is free. A closed tour ends a move from its start, as a symmetric one does.
    """

    board: Board
    start: Square | None = None
    end: Square | None = None
    closed: bool = False
    method: Method = "auto"
    symmetry: Symmetry | None = None
    ties: Ties | None = None
    seed: int | None = None
    budget: int | None = None
    given: tuple[Move, ...] = ()
    """Moves that the tour must make, each in either direction."""

    def __post_init__(self) -> None:
        for what, square in ("start", self.start), ("end", self.end):
            if square is not None:
                check_square(self.board, square, what)
        for what, choices in ("method", Method), ("symmetry", Symmetry), ("ties", Ties):
            chosen = getattr(self, what)
            if chosen not in get_args(choices) and (chosen is not None or what == "method"):
                raise BadInput(f"Unknown {what} {chosen!r}. Choose {', '.join(get_args(choices))}.")
        self._check_search_options()
        if self.symmetry:
            object.__setattr__(self, "closed", True)

    def _check_search_options(self) -> None:
        if self.ties is not None and self.method != "warnsdorff":
            raise BadInput(
                "`ties` is for the method warnsdorff. Set `method` to that, or leave out `ties`."
            )
        if self.seed is not None and self.method == "warnsdorff" and self.ties != "random":
            raise BadInput(
                "The method warnsdorff uses a seed only for random ties. Set `ties` to random, "
                "or leave out `seed`."
            )
        if self.seed is not None and not 0 <= self.seed < 2**63:
            raise BadInput(f"`seed` is {self.seed}. It must be from 0 to 2^63 - 1.")
        if self.budget is not None and not 0 < self.budget < 2**63:
            raise BadInput(f"`budget` is {self.budget}. It must be from 1 to 2^63 - 1.")


def check_square(board: Board, square: Square, what: str = "square") -> None:
    if square not in board and board.spans(square):
        raise BadInput(f"The {what} {name(square)} is a hole.")
    if square not in board:
        raise BadInput(f"The {what} {name(square)} is not on the {board} board, {board.extent}.")
