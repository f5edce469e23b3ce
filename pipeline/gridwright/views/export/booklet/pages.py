"""What every page has, and the pages of puzzles and of solutions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from gridwright.views.draw.puzzle_picture import PRINT, draw_puzzle
from gridwright.views.draw.sheet import PAPER, Pen, Sheet
from gridwright.views.export.booklet.chapters import BookEntry, Chapter
from gridwright.views.export.booklet.design import Arrangement, BookDesign
from gridwright.views.export.booklet.text import shortened
from gridwright_solvers.sudoku.rating.techniques import LEVELS

_LEVEL_WIDTH = 3.4
"""Of the dots that show a level, in sizes of their type."""


class BookPage(Sheet):
    """A page that knows its margins. Odd pages lie on the right, and are bound at their left."""

    def __init__(self, design: BookDesign, number: int) -> None:
        super().__init__(*design.trim)
        self.design, self.number, self.is_on_the_right = design, number, number % 2 == 1
        self.left = design.inside if self.is_on_the_right else design.margin
        self.middle, self.right = self.left + design.width / 2, self.left + design.width

    def rule(self, left: float, right: float, y: float, width: float = PRINT.finest) -> None:
        self.lines([[(left, y), (right, y)]], PRINT.clues, width, capstyle="butt")

    def frame(self, heading: str, opens: bool) -> None:
        """The page's number, and a large heading if it `opens` a chapter, or else a running one."""
        design, y = self.design, self.design.top - 14
        pen, outer_edge = design.pen(10), self.right if self.is_on_the_right else self.left
        outer = pen._replace(align="right" if self.is_on_the_right else "left")
        self.text(outer_edge, self.height - design.margin - pen.size / 2, str(self.number), outer)
        self.rule(self.left, self.right, y, 2 if opens else PRINT.finest)
        if opens:
            large = design.pen(24).fitting(heading, design.width)
            self.text(self.left, y - 17, heading, large)
            return
        y -= 4 + pen.size * 0.6
        inner = pen._replace(align="left" if self.is_on_the_right else "right")
        title = shortened(design.asked.title, pen, design.width - pen.width(heading) - 2 * pen.size)
        self.text(outer_edge, y, heading, outer)
        self.text(self.left + self.right - outer_edge, y, title, inner)


class Leaf(NamedTuple):
    """A page that is still to be drawn. One without a heading has no number either."""

    draw: Callable[[BookPage], None]
    heading: str = ""
    opens: bool = False


BLANK = Leaf(lambda page: None)


def puzzle_pages(design: BookDesign, chapter: Chapter) -> list[Leaf]:
    arrangement = design.for_puzzles(chapter.shape)
    draws = _filled(chapter.entries, arrangement, chapter.level, solved=False)
    return headed(draws, chapter.heading)


def solution_pages(design: BookDesign, chapters: Sequence[Chapter]) -> list[Leaf]:
    """Each size begins a new page."""
    draws = []
    for shape in dict.fromkeys(chapter.shape for chapter in chapters):
        entries = [entry for each in chapters if each.shape == shape for entry in each.entries]
        draws += _filled(entries, design.for_solutions(shape), "", solved=True)
    return headed(draws, "Solutions")


def headed(draws: Sequence[Callable[[BookPage], None]], heading: str) -> list[Leaf]:
    return [Leaf(draw, heading, opens=place == 0) for place, draw in enumerate(draws)]


def _filled(
    entries: Sequence[BookEntry], arrangement: Arrangement, level: str, solved: bool
) -> list[Callable[[BookPage], None]]:
    return [
        partial(_draw_grids, entries[at : at + arrangement.places], arrangement, level, solved)
        for at in range(0, len(entries), arrangement.places)
    ]


def _draw_grids(
    entries: Sequence[BookEntry], arrangement: Arrangement, level: str, solved: bool, page: BookPage
) -> None:
    design, (across, down, side, gap) = page.design, arrangement
    pen, above = design.label(solved), design.above_grid(solved)
    spare_width, spare_height = design.width - across * side, design.height - down * (side + above)
    gap_across = min(spare_width / max(across - 1, 1), 2.5 * gap)
    gap_down = max(spare_height / (down + 0.5), gap / 2)
    left = page.left + (spare_width - (across - 1) * gap_across) / 2
    top = design.top + above + (spare_height - (down - 1) * gap_down) / 3
    for place, (number, puzzle) in enumerate(entries):
        x = left + place % across * (side + gap_across)
        y = top + place // across * (side + above + gap_down)
        page.text(x, y - pen.size * 0.85, str(number), pen)
        shown = puzzle if solved else puzzle._replace(solution=None)
        draw_puzzle(page, shown, (x, y), side, design.inks)
        if level:
            room = side - pen.width(str(number))
            _draw_level(page, level, design.pen(10), (x + side, y - pen.size * 0.8), room)


def _draw_level(
    page: BookPage, level: str, pen: Pen, end: tuple[float, float], room: float
) -> None:
    """From one to five filled dots, and its name if there is room."""
    (right, y), pitch = end, pen.size * _LEVEL_WIDTH / len(LEVELS)
    dots = [(right - pitch * (place + 0.35), y) for place in reversed(range(len(LEVELS)))]
    page.dots(dots, PRINT.clues, 0.75 * pitch)
    page.dots(dots[list(LEVELS).index(level) + 1 :], PAPER, 0.75 * pitch - 2 * PRINT.finest)
    name, before = level.capitalize(), pen.size * (_LEVEL_WIDTH + 0.4)
    if pen.width(name) + before + pen.size / 2 <= room:
        page.text(right - before, y, name, pen._replace(align="right"))
