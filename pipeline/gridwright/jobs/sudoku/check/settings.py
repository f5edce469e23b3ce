"""What is asked of each puzzle of other people's files."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator

from gridwright.formats.puzzles.names import column_key
from gridwright.jobs.contents import PuzzleRows
from gridwright.jobs.sudoku.inputs.settings import ColumnName, InputSettings
from gridwright.jobs.sudoku.settings import RatingSettings, SolverSettings
from gridwright.settings import option, switch


class VerdictSettings(RatingSettings, SolverSettings):
    """What a verdict includes."""

    minimal: bool = switch("Skip the test for spare clues, which takes most of the time.", True)
    minimise: bool = switch(
        "Strip each unique puzzle to a minimal one, trying its clues row by row."
    )
    rate: bool = switch("Rate each unique 9×9 puzzle.")
    explain: bool = switch("Rate each unique 9×9 puzzle, and give the steps of its solution.")
    canonical: bool = switch("Add the minlex form of each 9×9 puzzle.")

    @property
    def rates(self) -> bool:
        return bool(self.rate or self.explain or self.rate_to)


class CheckSettings(VerdictSettings, InputSettings):
    kind: ClassVar[str] = "sudoku.check"
    incidental: ClassVar[frozenset[str]] = InputSettings.incidental | {"strict"}

    answer: Annotated[ColumnName, AfterValidator(column_key)] | None = option(
        "COLUMN", "Grade a model's answers, which are in the column of this name."
    )
    strict: bool = switch(
        "Exit 1 unless every puzzle is unique, and every given solution and answer is right."
    )
    rating_seconds: float | None = None
    """The weight that `rating_cost` gives a sample of the input, if it is unusually hard."""

    @property
    def contents(self) -> PuzzleRows:
        proven = "if(status = 'unique', solution, NULL)"
        return PuzzleRows(solution=proven, box=self.box, mixed_sizes=True, ordered_by="id")
