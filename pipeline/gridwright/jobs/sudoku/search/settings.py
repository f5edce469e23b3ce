"""Which grids are searched, for puzzles of how many clues."""

from typing import Any, ClassVar, Self

from pydantic import field_validator, model_validator

from gridwright.jobs.contents import PuzzleRows
from gridwright.jobs.settings import JobSettings
from gridwright.settings import Positive, argument, option
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.limits import LISTABLE_SIZES


class SearchSettings(JobSettings):
    kind: ClassVar[str] = "sudoku.search"

    grid: str | None = argument(
        "GRID", "A full grid's digits row by row, a file, or - for a pipe.", default=None
    )
    clues: Positive = option("K", "How many clues the puzzles have.", default=...)
    size: Positive | None = option(
        "4|6", "In place of a grid: search one of each essentially different kind of this size."
    )
    part_rows: Positive = option(
        "N", "Branches of the search in a part. Default: a few seconds' work.", default=0
    )

    @field_validator("grid", mode="before")
    @classmethod
    def _is_text(cls, given: Any) -> str:
        if not isinstance(given, str):
            raise BadInput("Give the grid as text, in quotes: its digits row by row.")
        return given

    @model_validator(mode="after")
    def _grid_or_size(self) -> Self:
        if (self.grid is None) == (self.size is None):
            raise BadInput("Give either a grid, or `size` to search every grid of size 4 or 6.")
        if self.size not in (None, *LISTABLE_SIZES):
            raise BadInput("`size` searches every grid of size 4 or 6. For 9x9, give one grid.")
        return self

    @property
    def contents(self) -> PuzzleRows:
        return PuzzleRows(solution="solution")
