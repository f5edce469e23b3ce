"""Which tours are counted, or listed."""

from typing import Any, ClassVar

from pydantic import field_validator, model_validator

from gridwright.jobs.contents import Contents, ListedTours
from gridwright.jobs.knight.settings import BoardText, SquareOfBoard, TrueOrFalse
from gridwright.jobs.settings import JobSettings
from gridwright.settings import Positive, argument, option, switch
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.notation import as_sides


class TourCountSettings(JobSettings):
    kind: ClassVar[str] = "knight.count"

    board: BoardText = argument("BOARD", "Rows by columns, as in 6x6.")
    closed: TrueOrFalse = switch(
        "Count closed tours. Default: all tours, whether or not their ends are a move apart."
    )
    directed: TrueOrFalse = switch("Count a tour and its reverse as two.")
    start: SquareOfBoard | None = option("SQ", "Count the tours that begin here: ROW,COL or a1.")
    list: TrueOrFalse = switch("Write the tours themselves, up to ten million.")
    part_rows: Positive = option(
        "N", "States in a part, or rows with --list. Default: under 1 GB a worker.", default=0
    )

    @model_validator(mode="before")
    @classmethod
    def _a_start_gives_a_direction(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given if given.get("start") is None else given | {"directed": True}

    @field_validator("board")
    @classmethod
    def _flat(cls, board: str) -> str:
        if len(as_sides(board)) != 2:
            raise BadInput(f"Tours are counted on boards with two sides, as in 6x6; not {board}.")
        return board

    @property
    def contents(self) -> Contents:
        return ListedTours(board=Board(as_sides(self.board))) if self.list else Contents()
