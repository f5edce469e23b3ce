"""Settings that Sudoku jobs share with each other, and with the commands on one puzzle."""

import math
from typing import TYPE_CHECKING, Annotated, Final, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from gridwright.settings import Positive, Settings, option
from gridwright_solvers.sudoku.limits import LARGEST_LIMIT
from gridwright_solvers.sudoku.orders.notation import one_rating
from gridwright_solvers.sudoku.rating.techniques import FIRST_TOP, Technique

if TYPE_CHECKING:
    from gridwright_solvers.sudoku.shapes import Shape

LADDER: Final = 2
"""The edition of the ladder with which new jobs rate."""


def _box(box: str) -> str | None:
    from gridwright_solvers.sudoku.shapes import parse_shape  # loads NumPy

    return "{}x{}".format(*parse_shape(box)) if box else None


def shape_of(size: int, box: str | None) -> "Shape":
    """The shape that the setting `box` names, or else the usual one of a size."""
    from gridwright_solvers.sudoku.shapes import parse_shape, shape_of_size  # loads NumPy

    return parse_shape(box) if box else shape_of_size(size)


class BoxSettings(Settings):
    box: Annotated[str, AfterValidator(_box)] | None = option(
        "RxC", "The shape of the boxes, such as 3x2. Default: the squarest, no higher than wide."
    )


class SolverSettings(BoxSettings):
    limit: Annotated[Positive, Field(le=LARGEST_LIMIT)] | None = option(
        "N", "Count solutions up to N."
    )


class Scale(NamedTuple):
    """How far ratings go."""

    ceiling: float = math.inf
    top: Technique | None = None
    """The last rung, in a job of the first release."""

    @property
    def has_measures(self) -> bool:
        return self.top is None


WHOLE_SCALE = Scale()


class CeilingSettings(Settings):
    rate_to: Annotated[float, BeforeValidator(one_rating)] | None = option(
        "R", "Rate, but only up to R. A harder puzzle gets a lower bound, which is marked."
    )

    @property
    def scale(self) -> Scale:
        return Scale(self.rate_to or math.inf)


class RatingSettings(CeilingSettings):
    """A dataset is resumed, extended and verified with the ladder that it was begun with."""

    ladder: Literal[2] | None = None
    """Filled in when a job that rates is resolved. The first release's manifests have none."""

    @property
    def scale(self) -> Scale:
        return super().scale._replace(top=None if self.ladder else FIRST_TOP)
