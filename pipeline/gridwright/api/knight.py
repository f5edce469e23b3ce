"""Knight's tours in this process, with no cluster."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from gridwright.api.notebook import display_tours
from gridwright.jobs.knight.count.settings import TourCountSettings
from gridwright.jobs.knight.tour.settings import TourChoice
from gridwright.settings import keywords_of
from gridwright_solvers.errors import Impossible
from gridwright_solvers.knight.construct.choose import find_tour
from gridwright_solvers.knight.tour import Tour

if TYPE_CHECKING:
    from gridwright.api.tour_check import Verdict, check
    from gridwright.api.tour_corpus import generate

__all__ = ["NoTour", "Tour", "Verdict", "check", "count", "generate", "tour"]

NoTour = Impossible

display_tours()


@keywords_of(TourChoice)
def tour(
    board: Iterable[int] | str,
    start: Iterable[int] | str | None = None,
    end: Iterable[int] | str | None = None,
    closed: bool = False,
    **settings: Any,
) -> Tour:
    """A tour of a board such as `(8, 8)` or `"8x8"`, with ends such as `(0, 0)` or `"a1"`.

    An end that is left out is free. Raises `NoTour` with the reason if none exists, `BadInput` for
    a request that is malformed or not supported, and `Undecided` if a search runs out of budget.
    """
    given = {"board": board, "start": start, "end": end, "closed": closed}
    return find_tour(TourChoice.parse(given | settings).request)


@keywords_of(TourCountSettings, without=("list", "part_rows"))
def count(board: Iterable[int] | str, closed: bool = False, **settings: Any) -> int:
    """How many tours a board has, exactly, as `knight count` finds on one core.

    A tour and its reverse are one. 8×8 takes minutes: as a job, a count uses all cores and resumes.
    """
    from gridwright.api.arguments import require_keywords
    from gridwright.api.in_process import run_in_process

    require_keywords(count, settings)
    given = {"kind": TourCountSettings.kind, "board": board, "closed": closed}
    with run_in_process(given | settings) as dataset:
        return int(dataset.manifest().totals["count"])


def __getattr__(name: str) -> Any:
    """Checking and generating need Arrow or Numba, which a lookup should not wait for."""
    if name not in __all__:
        raise AttributeError(f"module 'gridwright.knight' has no attribute {name!r}")
    if name == "generate":
        from gridwright.api.tour_corpus import generate

        return generate
    from gridwright.api import tour_check

    return getattr(tour_check, name)
