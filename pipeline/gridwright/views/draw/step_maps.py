"""Maps of windows in which no move could be seen: each square has the colour of its step."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gridwright.views.draw.panels import FOOT, MARGIN, draw_end, draw_foot, ends_within
from gridwright.views.draw.sheet import JOURNEY, PIXELS_PER_POINT, RULE, Sheet
from gridwright.views.draw.windows import (
    MOST_SCANNED,
    is_inside,
    nothing_in_view,
    scanned,
    sides_of,
    steps_within,
)
from gridwright_solvers.knight.plan.expand import Squares
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.tour import Tour

MOST_PIXELS = 3200
BLANK = -1

_LOOKED_UP, _BAND = 64, 256


def map_picture(tour: Tour, window: Box, steps: range, side: float, most_pixels: int) -> Sheet:
    found, (rows, cols) = step_map(tour, window, steps, most_pixels), sides_of(window)[:2]
    if (last := found.max()) == BLANK:
        raise nothing_in_view(tour, steps)
    if is_whole := found.shape == (rows, cols):
        pixels_a_square = max(1, int(side * PIXELS_PER_POINT) // max(rows, cols))
        size = np.array([cols, rows]) * pixels_a_square / PIXELS_PER_POINT
    else:
        size = np.maximum(np.array([cols, rows], float) / max(rows, cols) * side, side / 8)
    width, height = np.ceil(size)  # whole points, so that squares fall on pixels
    sheet = Sheet(max(width, 260) + 2 * MARGIN, height + 2 * MARGIN + FOOT)
    corner = (sheet.width - width) // 2, MARGIN
    sheet.pixels(corner, size, coloured(found))
    if len(steps) < len(tour):
        sheet.boxes(corner, size, "none", edgecolors=RULE, linewidths=0.8)
    for square, inner in ends_within(tour, window, steps):
        shares = (np.subtract(square, window.low)[1::-1] + 0.5) / (float(cols), float(rows))
        draw_end(sheet, corner + shares * size, inner, 13)
    first = found.min(where=found != BLANK, initial=last)
    draw_foot(sheet, tour.board, window, [first, last], "" if is_whole else "sampled")
    return sheet


def step_map(tour: Tour, window: Box, steps: range, most_pixels: int) -> Squares:
    """The step of every square of a flat window, or if there are too many, of a sample.

    A hole is BLANK, and so is a square whose step is not among `steps`.
    """
    longest = max(sides_of(window))
    if len(steps) <= MOST_SCANNED:
        return _scattered(scanned(tour, steps), window, most_pixels)
    if longest <= most_pixels:
        (top, *low), (bottom, *high) = window
        tops = range(top, bottom + 1, _BAND)
        bands = (Box((at, *low), (min(at + _BAND - 1, bottom), *high)) for at in tops)
        return _scattered((steps_within(tour, band, steps) for band in bands), window, most_pixels)
    return _sampled(tour, window, steps)


def coloured(steps: Squares) -> NDArray[np.uint8]:
    """RGBA, from the earliest step to the latest. What is blank is clear."""
    last, is_blank = steps.max(), steps == BLANK
    first = steps.min(where=~is_blank, initial=last)
    shares = (steps - first).astype(np.float32) / np.float32(max(last - first, 1))
    colours: NDArray[np.uint8] = JOURNEY(shares, bytes=True)
    colours[is_blank] = 0
    return colours


def _sampled(tour: Tour, window: Box, steps: range) -> Squares:
    """The steps of a lattice of squares. A stretch may slip between those, so it is sampled too."""
    strides = _strides(window, _LOOKED_UP)
    lattice = [range(low, high + 1, by) for low, high, by in zip(*window, strides, strict=True)]
    rows = [
        (step, *square) for square in product(*lattice) if (step := tour.step_at(square)) in steps
    ]
    if len(steps) < len(tour):
        rows[:0] = ((step, *tour.square_at(step)) for step in steps[:: len(steps) // _LOOKED_UP**2])
    return _scattered([np.array(rows)], window, _LOOKED_UP)


def _scattered(batches: Iterable[Squares], window: Box, most_pixels: int) -> Squares:
    """Where several rows of (step, square...) share a pixel, it shows the last."""
    fits = max(sides_of(window)) <= most_pixels
    strides = _strides(window, most_pixels if fits else min(most_pixels, 1024))[:2]
    found = np.full(-(-np.array(sides_of(window)[:2]) // strides), BLANK)
    for batch in batches:
        rows = batch[is_inside(batch[:, 1:], window)]
        found[tuple(((rows[:, 1:3] - window.low[:2]) // strides).T)] = rows[:, 0]
    return found


def _strides(window: Box, most: int) -> list[int]:
    return [-(-side // most) for side in sides_of(window)]
