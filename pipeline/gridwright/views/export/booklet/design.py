"""The measures of a book: its margins, its sizes of type, and how many grids go on a page."""

import logging
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from gridwright.views.draw.puzzle_picture import BLACK, PRINT, Inks, type_size
from gridwright.views.draw.sheet import Pen
from gridwright.views.export.booklet.text import typeface_for
from gridwright.views.export.paper import INCH, SMALLEST_LARGE_PRINT, SMALLEST_TYPE, trim_size
from gridwright.views.export.print_settings import PrintSettings
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import Shape

log = logging.getLogger("gridwright")

_CLEAR_OF_BINDING = INCH / 4
_CELL_TO_FILL_IN, _LARGE_CELL_TO_FILL_IN = 21, 32
_SOLUTION_TYPE = 7.5
_MOST_SOLUTIONS = 3, 4


class Arrangement(NamedTuple):
    """Grids on a page: so many across and down, each with this side."""

    across: int
    down: int
    side: float
    gap: float
    """The least space between two side by side. Half of it lies above a grid's number."""

    @property
    def places(self) -> int:
        return self.across * self.down


@dataclass(frozen=True)
class BookDesign:
    asked: PrintSettings
    binding: float
    """What the binding takes of the inside margin."""

    @property
    def trim(self) -> tuple[float, float]:
        return trim_size(self.asked.paper)

    @property
    def margin(self) -> float:
        """At the top, at the bottom and outside."""
        return min(max(min(self.trim) / 13, 0.4 * INCH), 0.65 * INCH)

    @property
    def inside(self) -> float:
        return max(self.binding + _CLEAR_OF_BINDING, self.margin + _CLEAR_OF_BINDING / 2)

    @property
    def width(self) -> float:
        return self.trim[0] - self.inside - self.margin

    @property
    def top(self) -> float:
        """Where the room between a page's heading and its number begins."""
        return self.margin + self.pen(24).size + 22

    @property
    def height(self) -> float:
        return self.trim[1] - self.top - self.margin - self.pen(10).size - 10

    @property
    def smallest_type(self) -> float:
        return SMALLEST_LARGE_PRINT if self.asked.large_print else SMALLEST_TYPE

    @property
    def inks(self) -> Inks:
        return BLACK if self.asked.large_print else PRINT

    @cached_property
    def typeface(self) -> Pen:
        return typeface_for(self.asked)

    def pen(self, size: float) -> Pen:
        return self.typeface._replace(size=max(size, self.smallest_type))

    def label(self, solved: bool) -> Pen:
        """For the number above a grid."""
        return self.pen(9 if solved else 13)._replace(weight="bold")

    def for_puzzles(self, shape: Shape) -> Arrangement:
        cell = _LARGE_CELL_TO_FILL_IN if self.asked.large_print else _CELL_TO_FILL_IN
        for places in [self.asked.per_page] if self.asked.per_page else [4, 2, 1]:
            ways = [(n, places // n) for n in range(1, places + 1) if places % n == 0]
            best = max((self._arranged(*way, solved=False) for way in ways), key=lambda a: a.side)
            if best.side >= cell * shape.size:
                break
        return best

    def for_solutions(self, shape: Shape) -> Arrangement:
        """As many as can be read with ease."""
        ways = product(*(range(1, most + 1) for most in _MOST_SOLUTIONS))
        alone, *others = (self._arranged(across, down, solved=True) for across, down in ways)
        least = max(_SOLUTION_TYPE, self.smallest_type)
        legible = [each for each in others if type_size(shape, each.side, self.inks) >= least]
        return max([alone, *legible], key=lambda each: (each.places, each.side))

    def check_digits(self, shape: Shape) -> None:
        """Large print that is not large is refused. Small digits may still do at home."""
        arrangement = self.for_puzzles(shape)
        if (size := type_size(shape, arrangement.side, self.inks)) >= self.smallest_type:
            return
        fewer = "a lower `per_page` or " * (arrangement.places > 1)
        problem = (
            f"The digits of the {shape.size}×{shape.size} puzzles come to {int(size * 10) / 10} "
            f"points, and {'large print' if self.asked.large_print else 'print on demand'} needs "
            f"{self.smallest_type}. Choose {fewer}a larger `paper`."
        )
        if self.asked.large_print:
            raise BadInput(problem)
        log.warning(problem)

    def _arranged(self, across: int, down: int, solved: bool) -> Arrangement:
        gap = 16 if solved else 26
        wide = (self.width + gap) / across - gap
        high = (self.height + gap / 2) / down - gap / 2 - self.above_grid(solved)
        return Arrangement(across, down, min(wide, high), gap)

    def above_grid(self, solved: bool) -> float:
        return 1.45 * self.label(solved).size
