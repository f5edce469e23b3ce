"""What a corpus is made of: its size, and the conditions that its puzzles meet."""

from math import gcd
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gridwright.jobs.contents import PuzzleRows
from gridwright.jobs.settings import JobSettings
from gridwright.jobs.sudoku.settings import RatingSettings
from gridwright.settings import Positive, Settings, Whole, argument, option, switch
from gridwright_solvers.errors import BadInput
from gridwright_solvers.numerals import whole_number
from gridwright_solvers.sudoku.limits import (
    GENERATED_SIZES,
    LONGEST_ROUND,
    require_canonical,
    require_classic,
)
from gridwright_solvers.sudoku.orders import notation
from gridwright_solvers.sudoku.orders.order import SYMMETRIES, TOP_RATING, Order
from gridwright_solvers.sudoku.rating.techniques import LEVELS, technique_named


def _generated_size(size: int) -> int:
    if size not in GENERATED_SIZES:
        sizes = ", ".join(map(str, GENERATED_SIZES))
        raise BadInput(f"Puzzles are generated in sizes {sizes}, not {size}.")
    return size


def _technique_label(value: Any) -> str:
    return technique_named(str(value)).label


class Conditions(Settings):
    """An order as settings, each stored in one spelling."""

    level: Annotated[str, BeforeValidator(notation.level_name)] | None = option(
        "L",
        f"Only puzzles of this level: {', '.join(LEVELS)}. The last three need 9×9.",
    )
    rating: Annotated[tuple[float, float], BeforeValidator(notation.rating_range)] | None = option(
        "A:B",
        "Only ratings in this range of Sudoku Explainer's scale, such as 2.6:4.0.",
        separator=":",
    )
    technique: Annotated[str, BeforeValidator(_technique_label)] | None = option(
        "T", "Only puzzles whose hardest step is this technique, such as x-wing."
    )
    clues: Annotated[tuple[int, int], BeforeValidator(notation.clue_range)] | None = option(
        "A:B", "Only puzzles with so many clues, such as 24, 28:32 or :20.", separator=":"
    )
    symmetry: Annotated[str, BeforeValidator(notation.symmetry_name)] | None = option(
        "S", f"Place the clues with this symmetry: {', '.join(SYMMETRIES)}."
    )

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(Conditions.model_fields), exclude_none=True)

    def for_size(self, size: int) -> Self:
        """With an open range of clues closed. Refuses what only a rating could tell."""
        for name in ("rating", "technique"):
            if getattr(self, name):
                require_classic(size, f"`{name}`")
        clues = self.clues and notation.clues_of_size(self.clues, size)
        return self.model_copy(update={"clues": clues})


class MixEntry(Conditions):
    """One entry of a mix."""

    count: Positive = 1


def _in_lowest_terms(mix: tuple[MixEntry, ...]) -> tuple[MixEntry, ...]:
    """Only proportions decide rows, so doubling every count extends a corpus."""
    common = gcd(*(share.count for share in mix))
    mix = tuple(share.model_copy(update={"count": share.count // common}) for share in mix)
    if sum(share.count for share in mix) > LONGEST_ROUND:
        raise BadInput("These counts have too small a common factor. Round them.")
    return mix


class PuzzleChoice(Conditions):
    """Which puzzles are meant. The job and Python's `generate` ask in the same words."""

    seed: Whole | None = option(
        "S", "The seed of the corpus. Default: a fresh one, which is stored."
    )
    size: Annotated[Whole, AfterValidator(_generated_size)] = option(
        "N", f"The rows of a grid: {', '.join(map(str, GENERATED_SIZES))}.", default=9
    )

    @model_validator(mode="after")
    def _suits_the_size(self) -> Self:
        for name in ("rate", "rate_to", "explain"):
            if getattr(self, name, None):
                require_classic(self.size, f"`{name}`")
        return self.for_size(self.size)

    @property
    def order(self) -> Order:
        return notation.as_order(**self.given(), size=self.size)


class RatedChoice(RatingSettings, PuzzleChoice):
    """Which puzzles are meant, and how far they are rated."""


class GenerateSettings(RatedChoice, JobSettings):
    kind: ClassVar[str] = "sudoku.generate"
    incidental: ClassVar[frozenset[str]] = JobSettings.incidental | {"count"}

    count: Positive = argument("N", "How many puzzles: 1000, 1e6 or 1M.")
    mix: Annotated[
        tuple[MixEntry, ...], Field(max_length=100), AfterValidator(_in_lowest_terms)
    ] = Field(
        (),
        description="Orders to interleave: a list of tables, each with a count and conditions.",
    )
    rate: bool = switch("Add each puzzle's rating, level, hardest technique and effort.")
    explain: bool = switch("Add each puzzle's rating, and the steps of its solution.")
    canonical: bool = switch("Add each puzzle's minlex form.")

    @model_validator(mode="before")
    @classmethod
    def _count_the_mix(cls, settings: Any) -> Any:
        mix = settings.get("mix")
        counted = isinstance(mix, list) and all(isinstance(s, dict) and "count" in s for s in mix)
        if mix and counted:
            return {"count": sum(whole_number(share["count"]) for share in mix)} | settings
        return settings

    @model_validator(mode="after")
    def _all_suits_the_size(self) -> Self:
        if self.canonical:
            require_canonical(self.size, "`canonical`")
        return self.model_copy(update={"mix": tuple(e.for_size(self.size) for e in self.mix)})

    @model_validator(mode="after")
    def _ratings_show_the_orders(self) -> Self:
        for order in self.orders if self.rate_to else []:
            lowest, highest = order.ratings or (0, 0)
            is_open = highest >= TOP_RATING and order.technique is None
            if self.scale.ceiling < (needed := lowest if is_open else min(highest, TOP_RATING)):
                raise BadInput(
                    f"Ratings up to {self.rate_to} cannot show that a puzzle has {order}. "
                    f"Raise `rate_to` to {needed}, or leave it out."
                )
        return self

    @property
    def contents(self) -> PuzzleRows:
        return PuzzleRows(solution="solution", ordered_by="id")

    @property
    def orders(self) -> list[Order]:
        """One for each entry of the mix. An entry's conditions replace the job's of that name."""
        shares = self.mix or [MixEntry()]
        orders = (
            notation.as_order(**self.given() | share.given(), size=self.size) for share in shares
        )
        return [order._replace(top=self.scale.top if order.ratings else None) for order in orders]

    @property
    def shares(self) -> list[int]:
        return [share.count for share in self.mix] or [1]
