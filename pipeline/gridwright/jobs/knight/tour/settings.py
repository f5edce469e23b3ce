"""What users may ask of one tour, and of the job that writes it."""

import secrets
from typing import Any, ClassVar, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from gridwright.jobs.contents import OneTour
from gridwright.jobs.knight.settings import (
    BoardText,
    GivenMoves,
    HolesOfBoard,
    Leaper,
    SquareOfBoard,
    TrueOrFalse,
    board_of,
    given_option,
    holes_option,
    leaper_option,
    moves_of,
    topology_option,
)
from gridwright.jobs.settings import JobSettings
from gridwright.settings import Positive, Settings, Whole, argument, option, switch
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Topology
from gridwright_solvers.knight.construct.methods import WITHOUT_PLAN, choose_method
from gridwright_solvers.knight.notation import as_steps
from gridwright_solvers.knight.request import Method, Request, Symmetry, Ties


class TourChoice(Settings):
    """Which tour is meant. `knight tour`, `knight at`, `draw` and Python ask in the same words."""

    board: BoardText = argument("BOARD", "Such as 8x8, 1Mx1M or 4x5x6. Rows come first.")
    start: SquareOfBoard | None = option(
        "SQ", "The first square: ROW,COL from 0 at the top left, or a1 as in chess. Default: free."
    )
    end: SquareOfBoard | None = option("SQ", "The last square. Default: free.")
    closed: TrueOrFalse = switch("End one move from the start.")
    holes: HolesOfBoard = holes_option()
    leaper: Leaper = leaper_option()
    given: GivenMoves = given_option()
    method: Method = option(
        "M", "How the tour is found. The last four choices hold it whole in memory.", "auto"
    )
    topology: Topology = topology_option()
    symmetry: Symmetry | None = option(
        "S", "Make a closed tour of a plane rectangle with this symmetry."
    )
    ties: Ties | None = option("T", "How the method warnsdorff chooses among equal moves.")
    seed: Whole | None = option(
        "S", "Make a tour of your own. Default: the usual tour, or a fresh seed for random ties."
    )
    budget: Positive | None = option(
        "NODES", "How much a search, or the method join, may try. Default: it grows with the board."
    )

    @model_validator(mode="before")
    @classmethod
    def _symmetric_tours_are_closed(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given | {"closed": True} if given.get("symmetry") else given

    @property
    def request(self) -> Request:
        """Random ties with no seed draw a fresh one, each time."""
        board = board_of(self.board, self.topology, self.leaper, self.holes)
        needs_seed = self.ties == "random" and self.seed is None
        return Request(
            board,
            self.start,
            self.end,
            self.closed,
            self.method,
            self.symmetry,
            self.ties,
            secrets.randbits(32) if needs_seed else self.seed,
            self.budget,
            moves_of(self.given, board),
        )


class TourSettings(TourChoice, JobSettings):
    kind: ClassVar[str] = "knight.tour"
    # A budget decides whether a search finds its tour, but never which.
    incidental: ClassVar[frozenset[str]] = JobSettings.incidental | {"budget"}

    layout: Literal["squares", "blocks", "plan"] = option(
        "L", "Write a row for each square, for each sub-board, or for the whole tour.", "squares"
    )
    steps: tuple[int, int] | None = option(
        "A:B",
        "Write only the steps from A up to, not including, B. Either may be left out.",
        separator=":",
    )

    @field_validator("steps", mode="before")
    @classmethod
    def _within_the_tour(cls, steps: Any, info: ValidationInfo) -> Any:
        if not {"board", "holes"} <= info.data.keys():
            return None  # their own errors are reported
        length = board_of(info.data["board"], holes=info.data["holes"]).square_count
        return None if (steps := as_steps(steps, length)) == (0, length) else steps

    @model_validator(mode="after")
    def _suits_the_layout(self) -> Self:
        if not self.has_plan and self.layout != "squares":
            if self.method == "auto":
                raise BadInput(
                    "The method join finds this tour, and makes no plan. Use the `layout` squares."
                )
            raise BadInput(
                f"The method {self.method} makes no plan, so its only layout is squares. "
                "Use that `layout`, or the `method` auto."
            )
        if self.seed is not None and self.layout == "blocks":
            raise BadInput(
                "With a `seed` few sub-boards share a pattern, so blocks would save nothing. "
                "Use the `layout` squares, or plan."
            )
        if self.steps and self.layout == "plan":
            raise BadInput("A plan holds the whole tour. For `steps`, choose squares or blocks.")
        return self

    @property
    def has_plan(self) -> bool:
        return choose_method(self.request) not in WITHOUT_PLAN

    @property
    def contents(self) -> OneTour:
        key = None if self.layout == "plan" else "step"
        return OneTour(
            board=self.request.board, layout=self.layout, steps=self.steps, ordered_by=key
        )

    @property
    def stretch(self) -> range:
        return range(*self.steps or (self.request.board.square_count,))
