"""Where a board lies on a sheet, and what every picture of a tour has: ends and a foot."""

from itertools import product
from math import ceil, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwright.views.draw.sheet import GREY, INK, JOURNEY, PAPER, Pen, Sheet
from gridwright.views.draw.windows import sides_of, whole
from gridwright_solvers.knight.board import KNIGHT, Board, Square, name
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.tour import Tour

MOST_LAYERS = 64
MARGIN, GAP, FOOT = 18, 22, 30

_HEADING, _LARGEST_CELL = 18, 52

Points = NDArray[np.float64]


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


def layers_of(window: Box) -> list[Square]:
    """A window's layers, by their further coordinates: up to one more than can be drawn."""
    ranges = [range(low, high + 1)[: MOST_LAYERS + 1] for low, high in zip(*window, strict=True)]
    return [at for at, _ in zip(product(*ranges[2:]), range(MOST_LAYERS + 1), strict=False)]


def lay_out(window: Box, side: float, smallest_cell: float) -> list[Panel]:
    """A sheet with a panel for each layer."""
    layers, (rows, cols) = layers_of(window), sides_of(window)[:2]
    across = min(len(layers), ceil(sqrt(1.3 * len(layers) * rows / cols)))
    down = ceil(len(layers) / across)
    across = ceil(len(layers) / down)
    longest = max(across * cols, down * rows)
    roomy = min(side / sqrt(across * cols * down * rows), 1.6 * side / longest)
    cell = max(smallest_cell, min(_LARGEST_CELL, roomy))
    heading = _HEADING * (len(window.low) > 2)
    width, height = cols * cell + GAP, rows * cell + GAP + heading
    used = across * width - GAP
    sheet = Sheet(max(used, 260) + 2 * MARGIN, down * height - GAP + 2 * MARGIN + FOOT)
    panels = []
    for number, layer in enumerate(layers):
        x = (sheet.width - used) / 2 + number % across * width
        y = MARGIN + heading + number // across * height
        if layer:
            sheet.text(x, y - 10, f"Layer {name(layer)}", Pen(9, GREY, "left"))
        flat = Box((*window.low[:2], *layer), (*window.high[:2], *layer))
        panels.append(Panel(sheet, flat, (x, y), cell))
    return panels


def draw_ends(panel: Panel, tour: Tour, steps: range, diameter: float) -> None:
    for square, inner in ends_within(tour, panel.window, steps):
        draw_end(panel.sheet, panel.centres(square), inner, diameter)


def ends_within(tour: Tour, window: Box, steps: range) -> list[tuple[Square, str]]:
    """Those in view, each with the colour of its middle: the start is a dot and the end a ring."""
    ends = (tour.square_at(steps[-1]), PAPER), (tour.square_at(steps[0]), INK)
    return [end for end in ends if window.holds(end[0])]


def draw_end(sheet: Sheet, centre: Points, inner: str, diameter: float) -> None:
    for colour, share in (PAPER, 1.3), (INK, 1), (inner, 0.55):
        sheet.dots(centre, colour, diameter * share)


def draw_foot(sheet: Sheet, board: Board, window: Box, steps: Any, remark: str = "") -> None:
    """What is shown, and a key to the colours."""
    pen = Pen(9, GREY, "left")
    words = [" × ".join(f"{side:,}" for side in board.sides), board.topology]
    words += [f"{board.square_count:,} squares"] * bool(board.holes)
    words += [board.piece] * (board.leaper != KNIGHT) + [remark]
    if window != whole(board):
        words.append(", ".join(f"{low}:{high + 1}" for low, high in zip(*window, strict=True)))
    caption = "  ·  ".join(word for word in words if word not in ("", "plane"))
    first, last = f"step {steps[0]:,}", f"{steps[1]:,}"
    bar, gap, room = 70, 6, sheet.width - 2 * MARGIN
    y, right = sheet.height - MARGIN - 8, sheet.width - MARGIN
    if pen.width(caption + first + last) + bar + 5 * gap > room:  # one above the other
        sheet.text(MARGIN, y - 7, caption, pen.fitting(caption, room))
        pen, y = pen.fitting(first + last, room - bar - 2 * gap), y + 7
        right = MARGIN + pen.width(first + last) + bar + 2 * gap
    else:
        sheet.text(MARGIN, y, caption, pen)
    left, shares = right - pen.width(last) - gap - bar, np.linspace(0, 1, 48)
    sheet.dots([(left + 2 + share * (bar - 4), y) for share in shares], JOURNEY(shares), 5)
    sheet.texts([(left - gap, y), (right, y)], [first, last], pen._replace(align="right"))
