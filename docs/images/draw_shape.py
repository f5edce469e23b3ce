"""Draws the picture of docs/reference/shapes.md: a closed tour of a chess knight.

    python docs/images/draw_shape.py

The outline is drawn by the curves below, and each square inside it belongs to the board.
"""

from pathlib import Path

import numpy as np
from matplotlib import path
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

from gridwright import knight

SIDES = 120, 92
NIGHT = "#0d1226"
COLOURS = ["#ffd166", "#ff8a5c", "#f7548b", "#b57bff", "#4cb8ff", "#4fe8c4", "#d6f57a", "#ffd166"]

# Each outline is a first point, and then cubic Bézier curves of three points each. Y runs down.
HEAD = """20,94  19,78 36,72 41,54  37,57 31,59 26,60  22,62 21,68 16,68  13,68 16,63 14,62
    12,63 12,66 9,65  4,63 2,59 3,54  7,46 14,38 16,29  17,24 21,20 25,17  25,12 23,7 24,2
    29,4 33,8 35,12  37,9 38,5 41,2  44,5 46,9 46,13  74,16 88,46 82,94  60,94 40,94 20,94"""
EYE = "23,35  24,30 28,27 32,28  31,32 27,35 23,35"
MANE = "50,23  68,30 76,54 73,84  72,84 71,84 70.6,84  72,56 66,34 50,23"
COLLAR = "19,95  40,95 62,95 83,95  88,95 88,103 83,103  62,103 40,103 19,103  14,103 14,95 19,95"
FOOT = (
    "20,104  40,104 62,104 82,104  88,106 90,111 90,118  62,118 40,118 12,118  12,111 14,106 20,104"
)


def inside(outline):
    points = [tuple(map(float, point.split(","))) for point in outline.split()]
    curve = path.Path(points, [path.Path.MOVETO, *[path.Path.CURVE4] * (len(points) - 1)])
    rows, cols = np.indices(SIDES).reshape(2, -1) + 0.5
    # Enlarged, because the curves are flattened to within a fixed distance.
    enlarged = path.Path(100 * curve.vertices, curve.codes)
    return enlarged.contains_points(100 * np.column_stack([cols, rows])).reshape(SIDES)


def blunted(shape):
    """Less the tips, whose squares have too few moves."""
    leaps = [(a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)]
    moves = sum(np.roll(shape, leap, (0, 1)).astype(int) for leap in leaps)
    return shape & (moves > 2)


def balanced(shape):
    """Less some squares at the edge, so that the two colours are equal in number."""
    colours = np.indices(SIDES).sum(axis=0) % 2
    beside = sum(np.roll(shape, by, axis).astype(int) for by in (-1, 1) for axis in (0, 1))
    counts = np.bincount(colours[shape])
    spare = np.flatnonzero(shape & (colours == counts.argmax()))
    shape.flat[spare[np.argsort(beside.flat[spare], kind="stable")[: np.ptp(counts)]]] = False
    return shape


def draw(squares, file):
    points = np.vstack([squares, squares[:1]])[:, ::-1]
    moves = np.stack([points[:-1], points[1:]], axis=1)
    colours = LinearSegmentedColormap.from_list("steps", COLOURS)(np.linspace(0, 1, len(moves)))
    figure = Figure(figsize=(SIDES[1] / 11, SIDES[0] / 11), facecolor=NIGHT)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-6, SIDES[1] + 5), ylim=(SIDES[0] + 4, -5))
    axes.set_aspect("equal")
    axes.set_axis_off()
    for width, alpha in (5, 0.09), (1.0, 1):  # a glow, and the line
        style = {"linewidths": width, "alpha": alpha, "capstyle": "round"}
        axes.add_collection(LineCollection(moves, colors=colours, **style))
    figure.savefig(file, dpi=110)
    Image.open(file).convert("RGB").quantize(128).save(file, optimize=True)


if __name__ == "__main__":
    body = inside(HEAD) | inside(COLLAR) | inside(FOOT)
    shape = balanced(blunted(body & ~inside(EYE) & ~inside(MANE)))
    tour = knight.tour(SIDES, holes=~shape, closed=True, seed=1)
    draw(tour.squares(), Path(__file__).with_name("shape.png"))
    print(tour, len(tour))  # noqa: T201
