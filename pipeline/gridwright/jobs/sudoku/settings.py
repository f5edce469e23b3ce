"""Settings that `sudoku check` shares with the commands on one puzzle."""

from typing import Annotated

from pydantic import AfterValidator, Field

from gridwright.settings import Positive, Settings, option
from gridwright_solvers.sudoku.limits import LARGEST_LIMIT


def _box(box: str) -> str | None:
    from gridwright_solvers.sudoku.shapes import parse_shape  # loads NumPy

    return "{}x{}".format(*parse_shape(box)) if box else None


class BoxSettings(Settings):
    box: Annotated[str, AfterValidator(_box)] | None = option(
        "RxC", "The shape of the boxes, such as 3x2. Default: the squarest, no higher than wide."
    )


class SolverSettings(BoxSettings):
    limit: Annotated[Positive, Field(le=LARGEST_LIMIT)] | None = option(
        "N", "Count solutions up to N."
    )
