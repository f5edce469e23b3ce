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
from gridwright.views.report.figures import Bar, Chart, DataTable, Figure, Picture, Section
from gridwright_solvers.knight.board import Square, Vector, name
from gridwright_solvers.knight.measures import measure
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.tour import PlannedTour, Tour

_CLOSE_UP, _ROUTE_SIDE, _PICTURE = 20, 200, 440
_MOST_COUNTED, _MOST_MEASURED = 10_000_000, 1_000_000
_WAYS = (("up", "down"), ("left", "right"))


def sections(tour: Tour, steps: tuple[int, int] | None) -> list[Section]:
    note = f"The dataset holds only the steps {steps[0]:,} to {steps[1] - 1:,}." if steps else ""
    picture = overview(tour, TourStyle(side=_PICTURE))
    figures: list[Figure] = [
        Picture.of("The path", picture, f"A dot marks the start, and a ring the end. {note}")
    ]
    if has_sub_boards(tour):
        figures.append(_kings_path(tour))
    figures += [_moves(tour, wide=len(figures) == 2), _measures(tour)]
    seam = _seam(tour)
    places = [
        ("The start", tour.start, f"Step 0, at {name(tour.start)}."),
        ("A seam" if seam else "Half way", *_step_on(tour, seam or len(tour) // 2)),
        ("The end", tour.end, f"Step {len(tour) - 1:,}, at {name(tour.end)}."),
    ]
    style = TourStyle(borders=has_sub_boards(tour), side=320)
    close_ups = [
        Picture.of(title, tour_picture(tour, around(tour.board, square, _CLOSE_UP), style), note)
        for title, square, note in places
    ]
    return [Section("The tour", figures), Section("Close-ups", close_ups, across=3)]


def _moves(tour: Tour, wide: bool) -> Chart:
    is_cheap = not isinstance(tour, PlannedTour) or tour.follows_plan
    stop = len(tour) if is_cheap else min(len(tour), _MOST_COUNTED)
    bars = [Bar(_direction(move), count) for move, count in tour.move_counts(0, stop).items()]
    note = f"In the first {stop:,} steps only." * (stop < len(tour))
    return Chart("Moves in each direction", "bars", bars, note, wide)


def _measures(tour: Tour) -> DataTable:
    stop = min(len(tour), _MOST_MEASURED)
    closed = stop == len(tour) and tour.closed
    found = measure(tour.board, tour.squares(0, stop), closed)._asdict()
    rows = [(what.title(), n, n / stop) for what, n in found.items() if n is not None]
    if stop < len(tour):
        note = f"In the first {stop:,} steps only. The rest of the tour was not measured."
    else:
        note = "In the whole tour" + (", with the move that closes it." if closed else ".")
    return DataTable("Turns and crossings", ["", "Count", "For each square"], rows, note, wide=True)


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
    along = zip(move, _WAYS, strict=True)
    return ", ".join(f"{abs(by)} {ways[by > 0]}" for by, ways in along if by)
