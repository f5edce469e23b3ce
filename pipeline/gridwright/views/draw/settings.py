"""What is drawn, and how."""

import re
from typing import Any

from pydantic import model_validator

from gridwright.jobs.knight.tour.settings import TourChoice
from gridwright.jobs.sudoku.settings import BoxSettings
from gridwright.settings import Whole, argument, option, switch
from gridwright.views.settings import FileSettings
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.notation import as_sides

_BOARD = re.compile(r"[1-9][0-9_.eEkKMGB]{0,26}(\s*[xX×]\s*[0-9][0-9_.eEkKMGB]{0,26}){1,7}")


class PictureSettings(FileSettings):
    subject: str = argument(
        "DIR|BOARD|PUZZLE",
        "A dataset, a board as `knight tour` takes it, or a puzzle as `sudoku solve` does.",
    )
    out: str = option("FILE", "The picture: .png, .svg or .pdf.", default=...)
    window: str | None = option(
        "A:B,C:D",
        "Show these rows and columns, without B and D; a box takes a range of layers too. "
        "A square, or the word start or end, shows what lies around it.",
    )
    steps: str | None = option(
        "A:B", "Show only the steps from A up to, not including, B. Either may be left out."
    )
    numbers: bool = switch("Number the squares from 1.")
    borders: bool = switch("Outline the sub-boards.")
    kings_path: bool = switch("Join the sub-boards in the order in which they are toured.")
    id: Whole | None = option(
        "N",
        "Which puzzle or tour. Default: the first, or a sheet of a corpus's first tours.",
    )
    solution: bool = switch("Fill the puzzle in, or mark the clues that clash.")
    unavoidable: bool = switch("Mark the cells in which two solutions differ.")


class DrawSettings(TourChoice, BoxSettings, PictureSettings):
    board: str | None = None  # type: ignore[assignment]
    """The subject, if it is written like a board."""

    @model_validator(mode="before")
    @classmethod
    def _find_the_board(cls, given: dict[str, Any]) -> dict[str, Any]:
        subject = str(given.get("subject")).strip()
        return (
            given | {"board": str(Board(as_sides(subject)))} if _BOARD.fullmatch(subject) else given
        )
