"""Pictures of tours. Colour runs from the earliest step in view to the latest."""

from itertools import chain, product
from math import ceil, prod, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwright.views.draw.sheet import GREY, INK, JOURNEY, PAPER, RULE, SHADE, Pen, Sheet
from gridwright.views.draw.windows import Visited, around, sampled, sides_of, visited, whole
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Square, name
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.tour import PlannedTour, Tour

MOST_DRAWN = 100_000
"""A window with more squares is shown as a map of sampled steps, since no move could be seen."""
MOST_NUMBERED, MOST_LAYERS = 2_500, 64
MOST_ROUTED = 1_500_000
"""The most squares over which the king's path alone is drawn."""

_SAMPLES = 64
_MARGIN, _GAP, _HEADING, _FOOT = 18, 22, 18, 30
_LARGEST_CELL, _SMALLEST_CELL, _LONGEST_SIDE = 52, 2.5, 6000
_MOST_IN_ONE_LINE, _WRAPPED_DIGITS = 8, 6

Points = NDArray[np.float64]


class TourStyle(NamedTuple):
    numbers: bool = False
    borders: bool = False
    kings_path: bool = False
    side: float = 640
    """About how many points the board spans."""


class Panel(NamedTuple):
    """Where a window, or one layer of it, lies on a sheet."""

    sheet: Sheet
    window: Box
    corner: tuple[float, float]
    cell: float

    def centres(self, squares: ArrayLike) -> Points:
        # Subtracted as integers: a float cannot tell the squares of a giant board apart.
        within = np.asarray(squares)[..., :2] - self.window.low[:2]
        return np.asarray((within[..., ::-1] + 0.5) * self.cell + self.corner)

    @property
    def size(self) -> Points:
        return np.array([side * self.cell for side in sides_of(self.window)[1::-1]])

    def cropped(self, starts: Points, ends: Points) -> Points:
        """Lines from points on the panel, cut short where they leave it."""
        runs = ends - starts
        edges = np.where(runs > 0, self.size, 0) + self.corner
        room = np.divide(edges - starts, runs, out=np.ones_like(runs), where=runs != 0)
        return np.stack([starts, starts + runs * room.min(axis=1, initial=1)[:, None]], axis=1)


def tour_picture(tour: Tour, window: Box | None = None, options: TourStyle | None = None) -> Sheet:
    window, options = window or whole(tour.board), options or TourStyle()
    squares, layers = prod(sides_of(window)), _layers(window)
    _check(tour, squares, options)
    if len(layers) > MOST_LAYERS or (squares > MOST_DRAWN and len(layers) > 1):
        raise BadInput(
            f"A picture of a box holds up to {MOST_LAYERS} layers and {MOST_DRAWN:,} squares. "
            "Choose a `window`, such as 0:12,0:12,0:4 or start."
        )
    if squares > MOST_DRAWN or max(sides_of(window)) * _SMALLEST_CELL > _LONGEST_SIDE:
        if options.kings_path or options.borders:
            return route_picture(tour, window, options.side)
        return _map_picture(tour, window, options.side)
    seen = visited(tour, window)
    digits = min(len(str(seen.steps[-1] + 1)), _MOST_IN_ONE_LINE) if options.numbers else 0
    panels = _lay_out(window, options.side, max(32, 9 * digits) if digits else _SMALLEST_CELL)
    colours = JOURNEY(np.linspace(0, 1, len(seen.steps)))
    for panel in panels:
        here = (seen.squares[:, 2:] == panel.window.low[2:]).all(axis=1)
        _draw_layer(panel, tour, Visited(*(a[here] for a in seen)), colours[here], options)
    _draw_foot(panels[0].sheet, tour, window, seen.steps[[0, -1]] + options.numbers)
    return panels[0].sheet


def overview(tour: Tour, options: TourStyle) -> Sheet:
    """The whole board; of a box that is too large for that, the part around the start."""
    window = whole(tour.board)
    is_too_large = len(_layers(window)) > MOST_LAYERS or len(tour) > MOST_DRAWN
    if tour.board.axes > 2 and is_too_large:
        window = around(tour.board, tour.start)
    return tour_picture(tour, window, options)


def route_picture(tour: Tour, window: Box, side: float = 640) -> Sheet:
    """The king's path alone, through the sub-boards of a window."""
    (panel,) = _lay_out(window, side, 0)
    visits = _visits(tour, window)
    colours = JOURNEY(np.linspace(0, 1, len(visits)))
    lines, leaving = _route(panel, visits)
    panel.sheet.boxes(panel.corner, panel.size, SHADE)
    panel.sheet.lines(lines, colours[leaving], min(3.4 * panel.cell, 14))
    _draw_ends(panel, tour, float(np.clip(4.5 * panel.cell, 7, 18)))
    _draw_foot(panel.sheet, tour, window, [visits[0][0][0], visits[-1][0][-1]])
    return panel.sheet


def has_sub_boards(tour: Tour) -> bool:
    return tour.method == "king"


def _check(tour: Tour, squares: int, options: TourStyle) -> None:
    if options.numbers and squares > MOST_NUMBERED:
        raise BadInput(f"`numbers` is for up to {MOST_NUMBERED:,} squares. Choose a `window`.")
    if options.borders or options.kings_path:
        if not has_sub_boards(tour):
            raise BadInput(
                f"Only the method king has sub-boards and a king's path; this is by {tour.method}."
            )
        if squares > MOST_ROUTED:
            raise BadInput(
                f"Sub-boards are drawn over {MOST_ROUTED:,} squares at most. Add a `window`."
            )


def _layers(window: Box) -> list[Square]:
    """Up to one more than can be drawn."""
    ranges = [range(low, high + 1)[: MOST_LAYERS + 1] for low, high in zip(*window, strict=True)]
    return [at for at, _ in zip(product(*ranges[2:]), range(MOST_LAYERS + 1), strict=False)]


def _lay_out(window: Box, side: float, smallest_cell: float) -> list[Panel]:
    """A sheet with a panel for each layer."""
    layers, (rows, cols) = _layers(window), sides_of(window)[:2]
    across = min(len(layers), ceil(sqrt(1.3 * len(layers) * rows / cols)))
    down = ceil(len(layers) / across)
    across = ceil(len(layers) / down)
    longest = max(across * cols, down * rows)
    roomy = min(side / sqrt(across * cols * down * rows), 1.6 * side / longest)
    cell = max(smallest_cell, min(_LARGEST_CELL, roomy))
    heading = _HEADING * (len(window.low) > 2)
    width, height = cols * cell + _GAP, rows * cell + _GAP + heading
    used = across * width - _GAP
    sheet = Sheet(max(used, 260) + 2 * _MARGIN, down * height - _GAP + 2 * _MARGIN + _FOOT)
    panels = []
    for number, layer in enumerate(layers):
        x = (sheet.width - used) / 2 + number % across * width
        y = _MARGIN + heading + number // across * height
        if layer:
            sheet.text(x, y - 10, f"Layer {name(layer)}", Pen(9, GREY, "left"))
        flat = Box((*window.low[:2], *layer), (*window.high[:2], *layer))
        panels.append(Panel(sheet, flat, (x, y), cell))
    return panels


def _draw_layer(panel: Panel, tour: Tour, seen: Visited, colours: Any, options: TourStyle) -> None:
    sheet, cell, centres = panel.sheet, panel.cell, panel.centres(seen.squares)
    if cell >= 14:
        sheet.boxes(centres[seen.squares.sum(axis=1) % 2 == 1] - cell / 2, (cell, cell), SHADE)
    sheet.boxes(panel.corner, panel.size, "none", edgecolors=RULE, linewidths=0.8)
    visits = _visits(tour, panel.window) if options.borders or options.kings_path else []
    if options.borders:
        corners, sizes = _sub_boards(panel, visits)
        sheet.boxes(corners, sizes, "none", edgecolors="#a5a7b0", linewidths=min(1.2, cell / 12))
    _draw_moves(panel, seen, colours, min(cell * 0.17, 1.2 + cell * 0.04))
    if options.kings_path:
        lines, _ = _route(panel, visits)
        sheet.lines(lines, PAPER, min(cell * 0.62, 8))
        sheet.lines(lines, INK, min(cell * 0.3, 4))
    if options.numbers:
        _draw_numbers(panel, seen, colours)
        return
    if cell >= 9:
        sheet.dots(centres, colours, cell * (0.27 if tour.board.axes == 2 else 0.34))
    _draw_ends(panel, tour, float(np.clip(cell * 0.55, 10, 24)))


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
    centres, numbers = (
        panel.centres(seen.squares),
        [_lines(step + 1) for step in seen.steps.tolist()],
    )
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


def _draw_ends(panel: Panel, tour: Tour, diameter: float) -> None:
    for square, inner in _ends(tour, panel.window):
        _draw_end(panel.sheet, panel.centres(square), inner, diameter)


def _ends(tour: Tour, window: Box) -> list[tuple[Square, str]]:
    """Those in view, each with the colour of its middle: the start is a dot and the end a ring."""
    return [end for end in [(tour.end, PAPER), (tour.start, INK)] if window.holds(end[0])]


def _draw_end(sheet: Sheet, centre: Points, inner: str, diameter: float) -> None:
    for colour, share in (PAPER, 1.3), (INK, 1), (inner, 0.55):
        sheet.dots(centre, colour, diameter * share)


def _visits(tour: Tour, window: Box) -> list[tuple[range, Box]]:
    assert isinstance(tour, PlannedTour), "only a plan has sub-boards"
    return tour.visits(window)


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


def _map_picture(tour: Tour, window: Box, side: float) -> Sheet:
    steps = sampled(tour, window, _SAMPLES)[0]
    rows, cols = sides_of(window)[:2]
    size = np.maximum(np.array([cols, rows], float) / max(rows, cols) * side, side / 8)
    sheet = Sheet(max(size[0], 260) + 2 * _MARGIN, size[1] + 2 * _MARGIN + _FOOT)
    tile = size / steps.shape[1::-1]
    corners = np.indices(steps.shape[:2]).reshape(2, -1)[::-1].T * tile
    shares = (steps.ravel() - steps.min()) / max(np.ptp(steps), 1)
    origin = ((sheet.width - size[0]) / 2, _MARGIN)
    sheet.boxes(corners + origin, tile + 0.4, JOURNEY(shares), antialiased=False)
    for square, inner in _ends(tour, window):
        shares = (np.subtract(square, window.low)[1::-1] + 0.5) / (float(cols), float(rows))
        _draw_end(sheet, origin + shares * size, inner, 13)
    _draw_foot(sheet, tour, window, [steps.min(), steps.max()], "sampled")
    return sheet


def _draw_foot(sheet: Sheet, tour: Tour, window: Box, steps: Any, remark: str = "") -> None:
    """What is shown, and a key to the colours."""
    board, pen = tour.board, Pen(9, GREY, "left")
    words = [" × ".join(f"{side:,}" for side in board.sides), board.topology, remark]
    if window != whole(board):
        words.append(", ".join(f"{low}:{high + 1}" for low, high in zip(*window, strict=True)))
    caption = "  ·  ".join(word for word in words if word not in ("", "plane"))
    first, last = f"step {steps[0]:,}", f"{steps[1]:,}"
    bar, gap, room = 70, 6, sheet.width - 2 * _MARGIN
    y, right = sheet.height - _MARGIN - 8, sheet.width - _MARGIN
    if pen.width(caption + first + last) + bar + 5 * gap > room:  # one above the other
        sheet.text(_MARGIN, y - 7, caption, pen.fitting(caption, room))
        pen, y = pen.fitting(first + last, room - bar - 2 * gap), y + 7
        right = _MARGIN + pen.width(first + last) + bar + 2 * gap
    else:
        sheet.text(_MARGIN, y, caption, pen)
    left, shares = right - pen.width(last) - gap - bar, np.linspace(0, 1, 48)
    sheet.dots([(left + 2 + share * (bar - 4), y) for share in shares], JOURNEY(shares), 5)
    sheet.texts([(left - gap, y), (right, y)], [first, last], pen._replace(align="right"))
