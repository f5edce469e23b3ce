"""Knight's tours in this process, with no cluster."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from gridwright.api.notebook import display_tours
from gridwright_solvers.errors import Impossible
from gridwright_solvers.knight.board import Topology
from gridwright_solvers.knight.construct.choose import find_tour
from gridwright_solvers.knight.notation import as_request
from gridwright_solvers.knight.request import Method, Symmetry, Ties
from gridwright_solvers.knight.tour import Tour

if TYPE_CHECKING:
    from gridwright.api.tour_check import Verdict, check

__all__ = ["NoTour", "Tour", "Verdict", "check", "tour"]

NoTour = Impossible

display_tours()


def tour(
    board: Iterable[int] | str,
    start: Iterable[int] | str | None = None,
    end: Iterable[int] | str | None = None,
    closed: bool = False,
    *,
    method: Method = "auto",
    topology: Topology = "plane",
    symmetry: Symmetry | None = None,
    ties: Ties | None = None,
    seed: int | None = None,
    budget: int | None = None,
) -> Tour:
    """A tour of a board such as `(8, 8)` or `"8x8"`, with ends such as `(0, 0)` or `"a1"`.

    An end that is left out is free. `ties`, `seed` and `budget` are for the methods that search.
    Raises `NoTour` with the reason if none exists, `BadInput` for a request that is malformed or
    not supported, and `Undecided` if a search runs out of budget.
    """
    options = {"method": method, "symmetry": symmetry, "ties": ties, "seed": seed, "budget": budget}
    return find_tour(as_request(board, start, end, topology, closed=closed, **options))


def __getattr__(name: str) -> Any:
    """Checking needs NumPy and Arrow, which a lookup should not wait for."""
    if name not in __all__:
        raise AttributeError(f"module 'gridwright.knight' has no attribute {name!r}")
    from gridwright.api import tour_check

    return getattr(tour_check, name)
