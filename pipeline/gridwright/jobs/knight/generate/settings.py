"""What a corpus of tours is made of: how many there are, and of which board."""

from typing import ClassVar, Self

from pydantic import field_validator, model_validator

from gridwright.jobs.contents import TourRows
from gridwright.jobs.knight.settings import (
    BoardText,
    HolesOfBoard,
    Leaper,
    SquareOfBoard,
    TrueOrFalse,
    board_of,
    holes_option,
    leaper_option,
)
from gridwright.jobs.settings import JobSettings
from gridwright.settings import Positive, Settings, Whole, argument, option, switch
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.notation import as_sides
from gridwright_solvers.knight.request import Request

MOST_CELLS = 2048**2
"""A tour is one value of a row, which every reader has to hold whole."""


class RandomTours(Settings):
    """Which tours are meant. The job and Python's `generate` ask in the same words."""

    board: BoardText = option("BOARD", "Rows by columns, as in 8x8.", default=...)
    closed: TrueOrFalse = switch(
        "Only closed tours. Default: any tour, whether or not its ends are a move apart."
    )
    start: SquareOfBoard | None = option(
        "SQ", "The first square of every tour: ROW,COL from 0, or a1. Default: any."
    )
    holes: HolesOfBoard = holes_option()
    leaper: Leaper = leaper_option()
    seed: Whole | None = option(
        "S", "The seed of the corpus. Default: a fresh one, which is stored."
    )

    @field_validator("board")
    @classmethod
    def _flat_and_not_too_large(cls, text: str) -> str:
        board = Board(as_sides(text))
        if board.axes != 2:
            raise BadInput(f"A corpus is of a board with two sides, as in 8x8; not {board}.")
        if board.cells > MOST_CELLS:
            raise BadInput(
                f"A corpus is of a board with at most {MOST_CELLS:,} squares, and {board} has "
                f"{board.cells:,}. For larger tours, run `knight tour` with a new seed for each."
            )
        return text

    @model_validator(mode="after")
    def _starts_on_no_hole(self) -> Self:
        _ = self.request  # which checks itself
        return self

    @property
    def request(self) -> Request:
        board = board_of(self.board, leaper=self.leaper, holes=self.holes)
        return Request(board, self.start, closed=self.closed)


class TourCorpusSettings(RandomTours, JobSettings):
    kind: ClassVar[str] = "knight.generate"
    incidental: ClassVar[frozenset[str]] = JobSettings.incidental | {"count"}

    count: Positive = argument("N", "How many tours: 1000, 1e6 or 1M.")
    canonical: TrueOrFalse = switch(
        "Add the form that a tour shares with its mirror images, rotations and reverse."
    )

    @property
    def contents(self) -> TourRows:
        return TourRows(board=self.request.board, closed=self.closed, ordered_by="id")
