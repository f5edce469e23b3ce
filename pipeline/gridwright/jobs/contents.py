"""What a job says that its dataset holds, so that no view has to guess it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gridwright_solvers.knight.board import Board


@dataclass(frozen=True, kw_only=True)
class Contents:
    """Rows that are neither puzzles nor tours."""

    ordered_by: str | None = None
    """The first column of `data`, if it rises from each part to the next."""
    chart: tuple[str, str] | None = None
    """A title for the report, and SQL that gives a label and a count for each bar."""


@dataclass(frozen=True, kw_only=True)
class PuzzleRows(Contents):
    """A puzzle in each row, in the column `puzzle`."""

    solution: str | None = None
    """SQL for a row's proven, only solution. None if the job solves nothing."""
    box: str | None = None
    """The shape of the boxes, where it is not the usual one."""
    mixed_sizes: bool = False


@dataclass(frozen=True, kw_only=True)
class OneTour(Contents):
    """A tour, or the stretch `steps` of one, in one of the layouts of `knight tour`."""

    board: "Board"
    layout: str
    steps: tuple[int, int] | None


@dataclass(frozen=True, kw_only=True)
class ListedTours(Contents):
    """Many tours of a board, with the columns `tour`, `step`, `row` and `col`."""

    board: "Board"


@dataclass(frozen=True, kw_only=True)
class TourRows(Contents):
    """A whole tour of a board in each row, with the columns `id` and `path`."""

    board: "Board"
    closed: bool
