"""Tours that display themselves in Jupyter. Drawing is imported only when one is shown."""

from gridwright_solvers.knight.tour import Tour

_MOST_NUMBERED = 144


def _tour_png(tour: Tour) -> tuple[bytes, dict[str, int]]:
    from gridwright.views.draw.tour_picture import TourStyle, overview

    sheet = overview(tour, TourStyle(numbers=len(tour) <= _MOST_NUMBERED, side=480))
    return sheet.render("png"), {"width": round(sheet.width)}


def display_tours() -> None:
    """`Tour` belongs to the solvers, which know nothing of pictures, so it is taught here."""
    Tour._repr_png_ = _tour_png  # type: ignore[attr-defined]
