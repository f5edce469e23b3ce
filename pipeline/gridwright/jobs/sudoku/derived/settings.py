"""Which of its input's puzzles a dedupe or an augment takes: those of one shape."""

from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from gridwright.jobs.contents import PuzzleRows
from gridwright.jobs.sudoku.inputs.settings import InputSettings
from gridwright.jobs.sudoku.settings import BoxSettings, shape_of
from gridwright.settings import Whole, option
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.limits import CANONICAL_SIZES, require_canonical

if TYPE_CHECKING:
    from gridwright_solvers.sudoku.shapes import Shape


class DerivedSettings(BoxSettings, InputSettings):
    size: Whole | None = option(
        "N",
        f"Of mixed sizes, take this one: {', '.join(map(str, CANONICAL_SIZES))}. "
        "Default: 9 if the input has any, or else its only size.",
    )

    @model_validator(mode="after")
    def _size_is_served(self) -> Self:
        if self.size is not None:
            require_canonical(self.size, self.command)
        if self.box:
            require_canonical(self.shape.size, self.command)
        if self.size is not None and self.size != self.shape.size:
            raise BadInput(f"`box` {self.box} does not make `size` {self.size}. Leave one out.")
        return self

    @property
    def command(self) -> str:
        return f"`{self.kind.replace('.', ' ')}`"

    @property
    def shape(self) -> "Shape":
        found = max((size for size in self.inputs.sizes if size in CANONICAL_SIZES), default=9)
        return shape_of(self.size or found, self.box)

    @property
    def contents(self) -> PuzzleRows:
        return PuzzleRows(box=self.box, ordered_by="id")
