"""What a hunt looks for, where it starts, and when it gives up."""

from typing import Annotated, ClassVar, Self

from pydantic import BeforeValidator, model_validator

from gridwright.formats.puzzles.names import FormatName
from gridwright.formats.text import EncodingName
from gridwright.jobs.contents import PuzzleRows
from gridwright.jobs.settings import JobSettings
from gridwright.jobs.sudoku.inputs.settings import ColumnName, NamedInputs
from gridwright.settings import Positive, Whole, argument, option
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.orders.notation import rating_range


class HuntSettings(JobSettings):
    kind: ClassVar[str] = "sudoku.hunt"
    incidental: ClassVar[frozenset[str]] = JobSettings.incidental | {"count", "patience"}

    count: Positive = argument("N", "How many puzzles: 100, 1e3 or 1k.")
    rating: Annotated[tuple[float, float], BeforeValidator(rating_range)] = option(
        "A:B",
        "The range of ratings, on Sudoku Explainer's scale, such as 9.5: or 10.0:10.4.",
        default=...,
        separator=":",
    )
    seed: Whole | None = option("S", "The seed of the hunt. Default: a fresh one, which is stored.")
    per_family: Positive = option("K", "The most puzzles that one climb gives.", default=20)
    patience: Positive = option(
        "N", "Give up after N climbs in a row that found nothing new.", default=200
    )
    near: NamedInputs | None = option(
        "FILE",
        "Start from these puzzles, which are not themselves given back. The flag takes one name: "
        "repeat it, or quote a pattern. Default: random puzzles.",
        repeated=True,
        names_files=True,
    )
    column: ColumnName | None = option("NAME", "The column that holds the puzzles to start from.")
    format: FormatName | None = option("F", "What their files are. Default: told from the content.")
    encoding: EncodingName | None = option("E", "The encoding of their text, such as cp1250.")

    @model_validator(mode="after")
    def _nothing_is_idle(self) -> Self:
        for name in ("column", "format", "encoding"):
            if getattr(self, name) and not self.near:
                raise BadInput(f"`{name}` says how to read `near`. Add that, or leave it out.")
        return self

    @property
    def contents(self) -> PuzzleRows:
        return PuzzleRows(solution="solution", ordered_by="id")
