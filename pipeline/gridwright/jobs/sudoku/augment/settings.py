"""Which puzzles are disguised, and how many times each."""

from typing import Annotated, ClassVar

from pydantic import Field

from gridwright.jobs.contents import PuzzleRows
from gridwright.jobs.sudoku.inputs.settings import InputSettings
from gridwright.settings import Positive, Whole, option

MOST_COPIES = 100_000


class AugmentSettings(InputSettings):
    kind: ClassVar[str] = "sudoku.augment"

    copies: Annotated[Positive, Field(le=MOST_COPIES)] = option(
        "K", f"How many forms of each puzzle, up to {MOST_COPIES:,}.", default=..., alias="-k"
    )
    seed: Whole | None = option(
        "S", "The seed of the disguises. Default: a fresh one, which is stored."
    )

    @property
    def contents(self) -> PuzzleRows:
        return PuzzleRows(ordered_by="id")
