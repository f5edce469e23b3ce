"""Which full grids are counted."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator

from gridwright.jobs.settings import JobSettings
from gridwright.settings import Whole, option, switch
from gridwright_solvers.errors import BadInput


def _countable(size: int) -> int:
    if size not in (4, 6, 9):
        raise BadInput(f"Grids of size 4, 6 and 9 can be counted, but not of size {size}.")
    return size


class GridCountSettings(JobSettings):
    kind: ClassVar[str] = "sudoku.count"

    size: Annotated[Whole, AfterValidator(_countable)] = option(
        "4|6|9", "The rows of a grid.", default=9
    )
    distinct: bool = switch("Count essentially different grids only.")
