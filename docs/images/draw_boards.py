"""Draws the pictures of docs/reference/boards.md from real plans.

    python docs/images/draw_boards.py

Copies of one piece share a colour, and the moves between pieces are black. A move across a seam
is drawn leaving one edge and coming in at the other.
"""

from collections import Counter
from itertools import pairwise
from pathlib import Path

from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

from gridwright_solvers.knight.board import Board, minus, plus
from gridwright_solvers.knight.construct.choose import make_plan
from gridwright_solvers.knight.plan.lookup import pieces_within
from gridwright_solvers.knight.request import Request

COLOURS = [colour for index, colour in enumerate(colormaps["tab10"].colors) if index != 7]
GREY = "0.65"


def coloured_steps(plan, grey_singles):
    """Each square in order, the piece that it belongs to, and that piece's colour."""
    placed = sorted(pieces_within(plan, plan.box), key=lambda found: found[0])
    copies = Counter(piece for _, piece, _ in placed)
    marked = [piece for piece, count in copies.items() if count > 1 or not grey_singles]
    for step, piece, offset in placed:
        colour = COLOURS[marked.index(piece) % len(COLOURS)] if piece in marked else GREY
        yield from ((plus(square, offset), step, colour) for square in piece.squares)


def place(board, square):
    """Where a square is drawn. Each layer of a box lies a little right of and below the last."""
    layer = square[2] if board.axes == 3 else 0
    return square[1] + 0.3 * layer, square[0] + 0.2 * layer


def draw(axes, request, title, grey_singles=False):
    board = request.board
    steps = list(coloured_steps(make_plan(request), grey_singles))
    closed = request.closed or request.symmetry
    lines, colours = [], []
    for (one, piece, colour), (other, next_piece, _) in pairwise(steps + steps[:1] * bool(closed)):
        leap = board.leap(minus(other, one))
        for ends in {(one, plus(one, leap)), (minus(other, leap), other)}:
            lines.append([place(board, square) for square in ends])
            colours.append(colour if piece == next_piece or grey_singles else "black")
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=1.2))
    points = [place(board, square) for square, _, _ in steps]
    axes.scatter(*zip(*points, strict=True), s=4, c="0.3", linewidths=0, zorder=3)
    if not closed:
        axes.scatter(*points[0], s=60, c="black", zorder=4)
        axes.scatter(*points[-1], s=60, c="white", edgecolors="black", zorder=4)
    right, bottom = (max(along) + 0.5 for along in zip(*points, strict=True))
    axes.set(xlim=(-0.5, right), ylim=(bottom, -0.5), xticks=[], yticks=[], aspect="equal")
    axes.set_title(title, fontsize=10)


def picture(name, size, panels, stacked=False, **style):
    figure = Figure(figsize=size, layout="constrained")
    shape = (len(panels), 1) if stacked else (1, len(panels))
    for axes, title in zip(figure.subplots(*shape, squeeze=False).flat, panels, strict=True):
        draw(axes, panels[title], title, **style)
    path = Path(__file__).with_name(f"{name}.png")
    figure.savefig(path, dpi=80)
    Image.open(path).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(
        path, optimize=True
    )


if __name__ == "__main__":
    picture(
        "kings-path",
        (8, 5.2),
        {"30x47 from 3,3 to 20,29": Request(Board((30, 47)), (3, 3), (20, 29))},
    )
    picture(
        "strips",
        (10, 4),
        {
            "3x60, closed": Request(Board((3, 60)), closed=True),
            "4x60 from 0,0 to 3,58": Request(Board((4, 60)), (0, 0), (3, 58)),
            "5x60 from 2,3 to 1,57": Request(Board((5, 60)), (2, 3), (1, 57)),
        },
        stacked=True,
        grey_singles=True,
    )
    picture("l-method", (5.5, 5.7), {"27x27": Request(Board((27, 27)), method="l-strips")})
    picture(
        "symmetry",
        (10, 3.6),
        {
            "10x12, half turn": Request(Board((10, 12)), symmetry="half-turn"),
            "26x26, quarter turn": Request(Board((26, 26)), symmetry="quarter-turn"),
            "9x10, mirror": Request(Board((9, 10)), symmetry="mirror"),
        },
    )
    picture(
        "wrapped",
        (10, 3.4),
        {
            "7x7 cylinder, closed": Request(Board((7, 7), "cylinder"), closed=True),
            "4x11 cylinder, closed": Request(Board((4, 11), "cylinder"), closed=True),
            "7x7 torus from 3,3 to 3,4": Request(Board((7, 7), "torus"), (3, 3), (3, 4)),
        },
    )
    picture(
        "box",
        (10, 2.3),
        {"3x16x2, closed: four blocks of 3x4x2": Request(Board((3, 16, 2)), closed=True)},
    )
