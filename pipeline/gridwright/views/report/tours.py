"""What a report shows of a tour."""

from gridwright.views.draw.tour_picture import (
    MOST_ROUTED,
    TourStyle,
    has_sub_boards,
    overview,
    route_picture,
    tour_picture,
)
from gridwright.views.draw.windows import around, whole
from gridwright.views.report.figures import Bar, Chart, Figure, Picture, Section
from gridwright_solvers.knight.board import Square, Vector, name
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.tour import PlannedTour, Tour

_CLOSE_UP, _ROUTE_SIDE, _PICTURE = 20, 200, 440
_WAYS = (("up", "down"), ("left", "right"))


def sections(tour: Tour, steps: tuple[int, int] | None) -> list[Section]:
    note = f"The dataset holds only the steps {steps[0]:,} to {steps[1] - 1:,}." if steps else ""
    picture = overview(tour, TourStyle(side=_PICTURE))
    figures: list[Figure] = [
        Picture.of("The path", picture, f"A dot marks the start, and a ring the end. {note}")
    ]
    if has_sub_boards(tour):
        figures.append(_kings_path(tour))
    moves = [Bar(_direction(move), count) for move, count in tour.move_counts().items()]
    figures.append(Chart("Moves in each direction", "bars", moves, wide=len(figures) == 2))
    seam = _seam(tour)
    places = [
        ("The start", tour.start, f"Step 0, at {name(tour.start)}."),
        ("A seam" if seam else "Half way", *_step_on(tour, seam or len(tour) // 2)),
        ("The end", tour.end, f"Step {len(tour) - 1:,}, at {name(tour.end)}."),
    ]
    options = TourStyle(borders=has_sub_boards(tour), side=320)
    close_ups = [
        Picture.of(title, tour_picture(tour, around(tour.board, square, _CLOSE_UP), options), note)
        for title, square, note in places
    ]
    return [Section("The tour", figures), Section("Close-ups", close_ups, across=3)]


def _kings_path(tour: Tour) -> Picture:
    note = "The knight tours each sub-board, and goes from one to the next as a king would."
    window = whole(tour.board)
    if len(tour) > MOST_ROUTED or max(tour.board.sides) > 10 * _ROUTE_SIDE:
        window, note = around(tour.board, tour.start, _ROUTE_SIDE), f"Near the start. {note}"
    return Picture.of("The king's path", route_picture(tour, window, _PICTURE), note)


def _seam(tour: Tour) -> int | None:
    """The first step of the piece in which the tour is half done, or else of the next piece."""
    if not isinstance(tour, PlannedTour):
        return None
    half = len(tour) // 2
    square = tour.square_at(half)
    span = next(span for span, _ in tour.visits(Box(square, square)) if half in span)
    return span.start or (span.stop if span.stop < len(tour) else None)


def _step_on(tour: Tour, step: int) -> tuple[Square, str]:
    square = tour.square_at(step)
    return square, f"Step {step:,}, at {name(square)}."


def _direction(move: Vector) -> str:
    if len(move) > 2:
        return ", ".join(f"{by:+}" if by else "0" for by in move)
    return ", ".join(f"{abs(by)} {ways[by > 0]}" for by, ways in zip(move, _WAYS, strict=True))
