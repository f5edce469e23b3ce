"""The settings of a corpus: which order each id belongs to, and so which columns there are."""

from collections.abc import Iterator
from math import gcd
from typing import Annotated, Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.jobs.base import Positive, Whole
from gridwright.jobs.sudoku.columns import CANONICAL, CLUES, ID, MINIMAL, PUZZLE, SOLUTION
from gridwright.jobs.sudoku.ratings import rating_columns
from gridwright_solvers.errors import BadInput
from gridwright_solvers.numerals import whole_number
from gridwright_solvers.sudoku.corpus import check_size
from gridwright_solvers.sudoku.orders import notation
from gridwright_solvers.sudoku.orders.mix import LONGEST_ROUND, deal
from gridwright_solvers.sudoku.orders.order import Order
from gridwright_solvers.sudoku.rating.techniques import technique_named

MINIMAL_UNDER_SYMMETRY = Column(
    "minimal_under_symmetry", pa.bool_(), "Whether no clue can go along with its symmetric partners"
)


def _technique_label(value: Any) -> str:
    return technique_named(str(value)).label


class Conditions(BaseModel):
    """An order as settings, each stored in one spelling."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    clues: Annotated[tuple[int, int], BeforeValidator(notation.clue_range)] | None = None
    symmetry: Annotated[str, BeforeValidator(notation.symmetry_name)] | None = None
    level: Annotated[str, BeforeValidator(notation.level_name)] | None = None
    rating: Annotated[tuple[float, float], BeforeValidator(notation.rating_range)] | None = None
    technique: Annotated[str, BeforeValidator(_technique_label)] | None = None

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(Conditions.model_fields), exclude_none=True)


class Share(Conditions):
    """One entry of a mix."""

    count: Positive = 1


def _in_lowest_terms(mix: tuple[Share, ...]) -> tuple[Share, ...]:
    """Only proportions decide rows, so doubling every count extends a corpus."""
    common = gcd(*(share.count for share in mix))
    mix = tuple(share.model_copy(update={"count": share.count // common}) for share in mix)
    if sum(share.count for share in mix) > LONGEST_ROUND:
        raise BadInput("These counts have too small a common factor. Round them.")
    return mix


class Recipe(Conditions):
    count: Positive
    seed: Whole | None = None
    size: Whole = 9
    mix: Annotated[tuple[Share, ...], Field(max_length=100), AfterValidator(_in_lowest_terms)] = ()
    rate: bool = False
    explain: bool = False
    canonical: bool = False

    @model_validator(mode="before")
    @classmethod
    def _count_the_mix(cls, settings: Any) -> Any:
        mix = settings.get("mix")
        counted = isinstance(mix, list) and all(isinstance(s, dict) and "count" in s for s in mix)
        if mix and counted:
            return {"count": sum(whole_number(share["count"]) for share in mix)} | settings
        return settings

    @model_validator(mode="after")
    def _suit_the_size(self) -> Self:
        for order in self.orders:
            check_size(self.size, order)
        for name in ("mix", "rate", "explain", "canonical"):
            if self.size != 9 and getattr(self, name):
                raise BadInput(f"`{name}` is for 9×9 puzzles only. Drop it, or the size.")
        return self

    @property
    def orders(self) -> list[Order]:
        """One for each entry of the mix. An entry's conditions replace the job's of that name."""
        shares = self.mix or [Share()]
        return [notation.as_order(**self.given() | share.given()) for share in shares]

    @property
    def shares(self) -> list[int]:
        return [share.count for share in self.mix] or [1]

    def dealt(self, ids: NDArray[np.int64]) -> Iterator[tuple[Order, NDArray[np.intp]]]:
        """Each order, and where in `ids` its rows are."""
        for order, rows in zip(self.orders, deal(self.shares, ids), strict=True):
            if len(rows):
                yield order, rows

    @property
    def table(self) -> Table:
        columns = [ID, PUZZLE, SOLUTION, CLUES]
        if self.size != 9 or any(order.clues or order.symmetry for order in self.orders):
            columns.append(MINIMAL)
        if any(order.symmetry for order in self.orders):
            columns.append(MINIMAL_UNDER_SYMMETRY)
        if self.rate:
            columns += rating_columns(self.explain)
        if self.canonical:
            columns.append(CANONICAL)
        return Table(DATA, tuple(columns))
