"""Which searches are compared, on which boards."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from gridwright.jobs.contents import Contents
from gridwright.jobs.knight.settings import topology_option
from gridwright.jobs.settings import JobSettings
from gridwright.settings import Positive, Whole, argument, option, switch
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Topology
from gridwright_solvers.knight.request import Ties
from gridwright_solvers.knight.searches.limits import check_size
from gridwright_solvers.numerals import whole_number

Search = Literal["warnsdorff", "pruned", "backtrack", "distance", "regions"]

_SUCCESSES = """SELECT concat_ws(', ', method, ties), count(*) FILTER (outcome = 'found') AS found
    FROM data GROUP BY 1 ORDER BY found DESC, 1"""


def _listed(value: Any) -> Any:
    """A list, or its items with commas between."""
    items = value if isinstance(value, list | tuple) else [value]
    return [word.strip() for item in items for word in str(item).split(",")]


Listed = BeforeValidator(_listed)


class CompareSettings(JobSettings):
    kind: ClassVar[str] = "knight.compare"

    boards: Annotated[tuple[str, ...], Listed, Field(min_length=1)] = argument(
        "BOARDS",
        "Such as 8x8; 5:40 for the square boards of those sides; or 3:5x10:20 for every such "
        "rectangle. Ranges include both ends.",
        repeated=True,
    )
    methods: Annotated[tuple[Search, ...], Listed, Field(min_length=1)] = option(
        "A,B", "The searches. Default: all.", get_args(Search), repeated=True, alias="--method"
    )
    ties: Annotated[tuple[Ties, ...], Listed, Field(min_length=1)] = option(
        "A,B",
        "The tie rules for warnsdorff. Default: all that apply.",
        get_args(Ties),
        repeated=True,
    )
    starts: Positive | None = option(
        "N|all", "Starts on each board: the top left corner, then squares spread evenly.", default=1
    )
    closed: bool = switch("Search for closed tours.")
    topology: Topology = topology_option()
    budget: Positive | None = option(
        "NODES", "How many moves each search may try. Default: one a square, plus 100,000."
    )
    seed: Whole | None = option("S", "The seed of random ties. Default: a fresh one.")

    @field_validator("starts", mode="before")
    @classmethod
    def _all_starts(cls, starts: Any) -> Any:
        return None if starts == "all" else starts

    @field_validator("methods", "ties")
    @classmethod
    def _each_once(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in get_args(Search) + get_args(Ties) if name in names)

    @field_validator("boards")
    @classmethod
    def _plainly_written(cls, boards: tuple[str, ...]) -> tuple[str, ...]:
        return tuple("x".join(map(_range_text, side_ranges(text))) for text in boards)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "warnsdorff" not in self.methods and self.ties != get_args(Ties):
            raise BadInput("`ties` is for the method warnsdorff. Add it, or leave out `ties`.")
        if self.seed is not None and not self.is_random:
            raise BadInput("`seed` is for random ties. Choose them, or leave out `seed`.")
        return self

    @property
    def is_random(self) -> bool:
        return "warnsdorff" in self.methods and "random" in self.ties

    def stored(self) -> dict[str, Any]:
        return super().stored() | ({"starts": "all"} if self.starts is None else {})

    @property
    def contents(self) -> Contents:
        return Contents(ordered_by="id", chart=("Tours found by each search", _SUCCESSES))


def side_ranges(text: str) -> list[range]:
    """The sides of `8x8`, `5:40` or `3:5x10:20`."""
    try:
        bounds = [list(map(whole_number, side.split(":"))) for side in re.split("[xX×]", text)]
    except BadInput:
        bounds = [[]]
    if len(bounds) > 2 or not all(0 < len(ends) < 3 and 0 < ends[0] <= ends[-1] for ends in bounds):
        raise BadInput(
            f"{text!r:.60} is not a board of two sides or a range of them. Write 8x8, "
            "5:40 for the square boards from 5x5 to 40x40, or 3:5x10:20."
        )
    check_size(Board((bounds[0][-1], bounds[-1][-1])))
    return [range(ends[0], ends[-1] + 1) for ends in bounds]


def _range_text(sides: range) -> str:
    return str(sides[0]) if len(sides) == 1 else f"{sides[0]}:{sides[-1]}"
