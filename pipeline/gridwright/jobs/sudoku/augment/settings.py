"""Which puzzles are disguised, and how many times each."""

from typing import Annotated, ClassVar

from pydantic import Field

from gridwright.jobs.sudoku.derived.settings import DerivedSettings
from gridwright.settings import Positive, Whole, option, switch

MOST_COPIES = 100_000


class AugmentSettings(DerivedSettings):
    kind: ClassVar[str] = "sudoku.augment"

    copies: Annotated[Positive, Field(le=MOST_COPIES)] = option(
        "K", f"How many disguises of each puzzle, up to {MOST_COPIES:,}.", default=..., alias="-k"
    )
    seed: Whole | None = option(
        "S", "The seed of the disguises. Default: a fresh one, which is stored."
    )
    split: str | None = option(
        "NAME",
        "Disguise only this split, such as train. The other puzzles are written once, unchanged.",
    )
    keep_originals: bool = switch("Write each puzzle itself too, before its disguises.")

    @property
    def forms(self) -> int:
        """The rows that a disguised puzzle gives."""
        return self.copies + self.keep_originals
