"""Pictures of tours. Colour runs from the earliest step in view to the latest."""

from itertools import chain
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.views.draw.ground import draw_board
from gridwright.views.draw.panels import (
    MOST_LAYERS,
    Panel,
    Points,
    draw_ends,
    draw_foot,
    lay_out,
    layers_of,
)
from gridwright.views.draw.sheet import INK, JOURNEY, PAPER, SHADE, Pen, Sheet
from gridwright.views.draw.step_maps import MOST_PIXELS, map_picture
from gridwright.views.draw.windows import (
    Visited,
    around,
    holes_within,
    nothing_in_view,
    sides_of,
    visited,
    whole,
)
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.tour import PlannedTour, Tour

MOST_DRAWN = 100_000
"""A window with more squares is shown as a map of its steps, since no move could be seen."""
MOST_NUMBERED = 2_500
MOST_ROUTED = 1_500_000
"""The most squares over which the king's path alone is drawn."""

_MOST_CELLS = 4 * MOST_DRAWN
_SMALLEST_CELL, _LONGEST_SIDE = 2.5, 6000
_MOST_IN_ONE_LINE, _WRAPPED_DIGITS = 8, 6


class TourStyle(NamedTuple):
    numbers: bool = False
    borders: bool = False
    kings_path: bool = False
    side: float = 640
    """About how many points the board spans."""
    most_pixels: int = MOST_PIXELS
    """The longest side of a map that has a pixel for each square."""


def tour_picture(
    tour: Tour,
    window: Box | None = None,
    style: TourStyle | None = None,
    steps: range | None = None,
) -> Sheet:
    """What the tour, or only these steps of it, does in a window."""
    window, style = window or whole(tour.board), style or TourStyle()
    steps = steps or range(len(tour))
    cells, layers = prod(sides_of(window)), layers_of(window)
    squares = cells
    if cells <= _MOST_CELLS:
        squares = min(len(steps), cells - int(holes_within(tour.board, window).sum()))
    _check_style(tour, cells, style)
    if len(layers) > MOST_LAYERS or (squares > MOST_DRAWN and len(layers) > 1):
        raise BadInput(
            f"A picture of a box holds up to {MOST_LAYERS} layers and {MOST_DRAWN:,} squares. "
            "Choose a `window`, such as 0:12,0:12,0:4 or start."
        )
    if squares > MOST_DRAWN or max(sides_of(window)) * _SMALLEST_CELL > _LONGEST_SIDE:
        if style.kings_path or style.borders:
            return route_picture(tour, window, style.side, steps)
        return map_picture(tour, window, steps, style.side, style.most_pixels)
    seen = visited(tour, window, steps)
    digits = min(len(str(seen.steps[-1] + 1)), _MOST_IN_ONE_LINE) if style.numbers else 0
    panels = lay_out(window, style.side, max(32, 9 * digits) if digits else _SMALLEST_CELL)
    colours = JOURNEY(np.linspace(0, 1, len(seen.steps)))
    for panel in panels:
        here = (seen.squares[:, 2:] == panel.window.low[2:]).all(axis=1)
        draw_layer(panel, tour, steps, Visited(*(a[here] for a in seen)), colours[here], style)
    draw_foot(panels[0].sheet, tour.board, window, seen.steps[[0, -1]] + style.numbers)
    return panels[0].sheet


def overview(tour: Tour, style: TourStyle) -> Sheet:
    """The whole board; of a box that is too large for that, the part around the start."""
    window = whole(tour.board)
    is_too_large = len(layers_of(window)) > MOST_LAYERS or tour.board.cells > MOST_DRAWN
    if tour.board.axes > 2 and is_too_large:
        window = around(tour.board, tour.start)
    return tour_picture(tour, window, style._replace(most_pixels=int(2 * style.side)))


def route_picture(tour: Tour, window: Box, side: float = 640, steps: range | None = None) -> Sheet:
    """The king's path alone, through the sub-boards of a window."""
    (panel,) = lay_out(window, side, 0)
    steps = steps or range(len(tour))
    if not (visits := _visits(tour, window, steps)):
        raise nothing_in_view(tour, steps)
    colours = JOURNEY(np.linspace(0, 1, len(visits)))
    lines, leaving = _route(panel, visits)
    panel.sheet.boxes(panel.corner, panel.size, SHADE)
    panel.sheet.lines(lines, colours[leaving], min(3.4 * panel.cell, 14))
    draw_ends(panel, tour, steps, float(np.clip(4.5 * panel.cell, 7, 18)))
    draw_foot(panel.sheet, tour.board, window, [visits[0][0][0], visits[-1][0][-1]])
    return panel.sheet


def has_sub_boards(tour: Tour) -> bool:
    return tour.method == "king"


def _check_style(tour: Tour, cells: int, style: TourStyle) -> None:
    if style.numbers and cells > MOST_NUMBERED:
        raise BadInput(f"`numbers` is for up to {MOST_NUMBERED:,} squares. Choose a `window`.")
    if style.borders or style.kings_path:
        if not has_sub_boards(tour):
            raise BadInput(
                f"Only the method king has sub-boards and a king's path; this is by {tour.method}."
            )
        if cells > MOST_ROUTED:
            raise BadInput(
                f"Sub-boards are drawn over {MOST_ROUTED:,} squares at most. Add a `window`."
            )


def draw_layer(
    panel: Panel, tour: Tour, steps: range, seen: Visited, colours: Any, style: TourStyle
) -> None:
    sheet, cell, centres = panel.sheet, panel.cell, panel.centres(seen.squares)
    draw_board(panel, tour.board, seen.squares, colours)
    visits = _visits(tour, panel.window, steps) if style.borders or style.kings_path else []
    if style.borders:
        corners, sizes = _sub_boards(panel, visits)
        sheet.boxes(corners, sizes, "none", edgecolors="#a5a7b0", linewidths=min(1.2, cell / 12))
    _draw_moves(panel, seen, colours, min(cell * 0.17, 1.2 + cell * 0.04))
    if style.kings_path:
        lines, _ = _route(panel, visits)
        sheet.lines(lines, PAPER, min(cell * 0.62, 8))
        sheet.lines(lines, INK, min(cell * 0.3, 4))
    if style.numbers:
        _draw_numbers(panel, seen, colours)
        return
    if cell >= 9:
        sheet.dots(centres, colours, cell * (0.27 if tour.board.axes == 2 else 0.34))
    draw_ends(panel, tour, steps, float(np.clip(cell * 0.55, 10, 24)))


def _draw_moves(panel: Panel, seen: Visited, colours: Any, width: float) -> None:
    """A move that comes from out of view is drawn backwards, from the square where it lands."""
    centres = panel.centres(seen.squares)
    follows = np.diff(seen.steps, prepend=-2) == 1
    follows[1:] &= (np.diff(seen.squares, axis=0) == seen.arrivals[1:]).all(axis=1)
    for moves, wanted in (-seen.arrivals, ~follows), (seen.departures, True):
        lines = panel.cropped(centres, centres + moves[:, 1::-1] * panel.cell)
        is_flat = ~moves[:, 2:].any(axis=1)
        flat, steep = wanted & is_flat & moves.any(axis=1), wanted & ~is_flat
        panel.sheet.lines(lines[flat], colours[flat], width)
        # Towards another layer only a stub is drawn: the square there is not the one beside it.
        stubs = lines[steep]
        heading = moves[steep, 1::-1] / np.maximum(abs(moves[steep, :2]).max(axis=1), 1)[:, None]
        stubs[:, 1] = stubs[:, 0] + heading * panel.cell * 0.35
        panel.sheet.lines(stubs, colours[steep], width * 0.7)


def _draw_numbers(panel: Panel, seen: Visited, colours: Any) -> None:
    """Numbered from 1, as printed boards are."""
    centres = panel.centres(seen.squares)
    numbers = [_lines(step + 1) for step in seen.steps.tolist()]
    panel.sheet.dots(centres, colours, panel.cell * 0.62)
    panel.sheet.dots(centres, PAPER, panel.cell * 0.55)
    room = panel.cell * (0.47 if len(numbers[-1]) == 1 else 0.39)
    pen = Pen(panel.cell * 0.26).fitting(numbers[-1][-1], room)
    places = [
        (x, y + (at - (len(lines) - 1) / 2) * pen.size)
        for (x, y), lines in zip(centres, numbers, strict=True)
        for at in range(len(lines))
    ]
    panel.sheet.texts(places, chain.from_iterable(numbers), pen)


def _lines(number: int) -> list[str]:
    """A long number is wrapped: squares wide enough for it would make a PNG of a gigabyte."""
    text = str(number)
    if len(text) <= _MOST_IN_ONE_LINE:
        return [text]
    ends = reversed(range(len(text), 0, -_WRAPPED_DIGITS))
    return [text[:end][-_WRAPPED_DIGITS:] for end in ends]


def _visits(tour: Tour, window: Box, steps: range) -> list[tuple[range, Box]]:
    assert isinstance(tour, PlannedTour), "only a plan has sub-boards"
    visits = tour.visits(window)
    return [(span, box) for span, box in visits if span[0] <= steps[-1] and steps[0] <= span[-1]]


def _sub_boards(panel: Panel, visits: list[tuple[range, Box]]) -> tuple[Points, Points]:
    """The top left corner and the size of what shows of each."""
    boxes = np.clip([box for _, box in visits], panel.window.low, panel.window.high)
    first, last = panel.centres(boxes[:, 0]), panel.centres(boxes[:, 1])
    return first - panel.cell / 2, last - first + panel.cell


def _route(panel: Panel, visits: list[tuple[range, Box]]) -> tuple[Points, NDArray[np.intp]]:
    """The king's moves, and which visit each one leaves."""
    corners, sizes = _sub_boards(panel, visits)
    middles = corners + sizes / 2
    steps = np.array([(span.start, span.stop) for span, _ in visits])
    leaving = np.flatnonzero(steps[:-1, 1] == steps[1:, 0])
    return np.stack([middles[leaving], middles[leaving + 1]], axis=1), leaving
