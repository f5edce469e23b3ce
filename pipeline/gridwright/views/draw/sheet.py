"""A sheet to draw on, measured in points from its top left corner, and the common colours."""

import io
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

INK, GREY, RULE, SHADE, PAPER = "#1c2030", "#6b7080", "#d5d3cd", "#f3f1ec", "#ffffff"
BLUE, RED, BLUSH = "#2760c4", "#c8304f", "#fde6e4"
JOURNEY = LinearSegmentedColormap.from_list(
    "journey",
    ["#33268f", "#2166d1", "#0aa5b5", "#3fb56b", "#e8b019", "#f26a2e", "#d6246e"],
    N=1024,
)
"""From a tour's first step to its last. Every colour in it reads on white."""

FORMATS = ("png", "svg", "pdf")
PIXELS_PER_POINT = 2
STYLE: Any = {
    "svg.hashsalt": "gridwright",
    "pdf.fonttype": 42,
    "pdf.use14corefonts": False,
    "savefig.bbox": "standard",
}
"""The same picture gives the same bytes, and printers get real TrueType fonts and uncropped pages,
whatever the user's own settings of matplotlib."""


class Pen(NamedTuple):
    """How text is set. All families come with matplotlib, so every machine draws the same."""

    size: float
    colour: str = INK
    align: Literal["left", "centre", "right"] = "centre"
    weight: Literal["normal", "bold"] = "normal"
    family: Literal["DejaVu Sans", "DejaVu Serif", "STIXGeneral"] = "DejaVu Sans"

    @property
    def font(self) -> FontProperties:
        return FontProperties(
            family=[self.family, "DejaVu Sans"], weight=self.weight, size=self.size
        )

    def width(self, text: str) -> float:
        return self.size * _width(self._replace(size=100), text) / 100

    def fitting(self, text: str, room: float) -> "Pen":
        """This pen, or a smaller one if the text would be wider than `room`."""
        return self._replace(size=self.size * min(1, room / max(self.width(text), 1)))


@cache
def _width(pen: Pen, text: str) -> float:
    return float(text_to_path.get_text_width_height_descent(text, pen.font, ismath=False)[0])


class Sheet:
    """What is drawn later lies on top."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.figure = Figure(figsize=(width / 72, height / 72), facecolor=PAPER)
        flip = Affine2D().translate(0, -height).scale(1 / 72, -1 / 72)
        self._points = flip + self.figure.dpi_scale_trans

    def lines(self, lines: Any, colour: Any, width: float, **style: Any) -> None:
        """Each line is a sequence of (x, y)."""
        style = {"capstyle": "round", "joinstyle": "round", "snap": False, **style}
        self._add(LineCollection(lines, colors=colour, linewidths=width, **style))

    def boxes(self, corners: ArrayLike, size: ArrayLike, fill: Any, **style: Any) -> None:
        """Rectangles from their top left corners and their (width, height)."""
        unit = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        shapes = np.reshape(corners, (-1, 1, 2)) + unit * np.reshape(size, (-1, 1, 2))
        style = {"linewidths": 0, **style}
        self._add(PolyCollection(list(shapes), facecolors=fill, **style))

    def pixels(self, corner: ArrayLike, size: ArrayLike, colours: ArrayLike) -> None:
        """An array of (rows, columns, RGBA), stretched over a rectangle beneath all else."""
        (left, top), (right, bottom) = np.asarray(corner), np.add(corner, size)
        place = np.divide(
            (left, self.height - bottom, right - left, bottom - top), [self.width, self.height] * 2
        )
        axes = self.figure.add_axes(tuple(place), zorder=0.5, frameon=False, xticks=[], yticks=[])
        axes.imshow(np.asarray(colours), interpolation="none", aspect="auto")

    def dots(self, centres: ArrayLike, colour: Any, diameter: float) -> None:
        # A round pen that barely moves: in SVG a fifth of the size of a circle.
        self.lines(np.reshape(centres, (-1, 1, 2)) + np.eye(2)[::-1] / 100, colour, diameter)

    def text(self, x: float, y: float, text: str, pen: Pen) -> None:
        self.texts([(x, y)], [text], pen)

    def texts(self, places: ArrayLike, texts: Iterable[str], pen: Pen) -> None:
        """Each place is level with the middle of a digit. Text is never read as markup."""
        self._add(_Texts(np.reshape(places, (-1, 2)), list(texts), pen))

    def render(self, form: str, dpi: int = 72 * PIXELS_PER_POINT) -> bytes:
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form)
        content = io.BytesIO()
        with rc_context(STYLE):
            self.figure.savefig(content, format=form, dpi=dpi, metadata=undated)
        return content.getvalue()

    def _add(self, artist: Artist) -> None:
        artist.set(transform=self._points, zorder=1, clip_on=False)
        self.figure.add_artist(artist)


class _Texts(Artist):
    """Many short texts. One matplotlib `Text` for each would cost a millisecond a digit."""

    def __init__(self, places: Any, texts: Sequence[str], pen: Pen) -> None:
        super().__init__()
        self._places, self._texts, self._pen = places, texts, pen

    def draw(self, renderer: RendererBase) -> None:
        pen, font = self._pen, self._pen.font
        share = {"left": 0, "centre": 0.5, "right": 1}[pen.align]
        context = renderer.new_gc()
        context.set_foreground(pen.colour)
        shifts = [(-share * pen.width(text), 0.365 * pen.size) for text in self._texts]
        starts = self.get_transform().transform(self._places + np.reshape(shifts, (-1, 2)))
        height = renderer.get_canvas_width_height()[1]
        for (x, y), text in zip(starts, self._texts, strict=True):
            renderer.draw_text(context, x, height - y if renderer.flipy() else y, text, font, 0)
        context.restore()
