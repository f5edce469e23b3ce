"""The pages around the puzzles: the title, the copyright, contents, rules and author."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gridwright.views.draw.puzzle_picture import PRINT, DrawnPuzzle, draw_puzzle, type_size
from gridwright.views.draw.sheet import Pen
from gridwright.views.export.booklet.chapters import Chapter
from gridwright.views.export.booklet.design import BookDesign
from gridwright.views.export.booklet.pages import BLANK, BookPage, Leaf, headed
from gridwright.views.export.booklet.text import wrapped
from gridwright_solvers.errors import BadSetting
from gridwright_solvers.sudoku.shapes import SYMBOLS, Grids, Shape, units_of_cells

_LEADING = 1.35
_TINT = "#e0e0e0"
_SMALLEST_EMBLEM = 60


class PageItem(NamedTuple):
    """A line of text or a picture, as wide as the page. It is drawn from its top edge."""

    height: float
    draw: Callable[[BookPage, float], None] = lambda page, top: None


def title_page(design: BookDesign, chapters: Sequence[Chapter]) -> Leaf:
    asked, total = design.asked, chapters[-1].entries[-1].number
    count = f"{total:,} puzzles with solutions" if total > 1 else "A puzzle with its solution"
    under = _lines(design, count + "\nLarge print" * asked.large_print, _centred(design, 14))
    author = _lines(design, asked.author or "", _centred(design, 20))
    rule = PageItem(
        30, lambda page, top: page.rule(page.middle - 24, page.middle + 24, top + 14, 1.5)
    )
    room = design.height - _height([rule, *under, *author])
    title = _title(design, room * 0.4)
    if (room := room - _height(title)) < 0:
        raise BadSetting("`title` and `author` do not fit on one page. Shorten them.", "title")
    side = min(design.width * 0.5, room * 0.62)
    pattern = _most_printed(chapters).entries[0].puzzle
    emblem = PageItem(side, partial(_draw_emblem, pattern, side))
    space = PageItem((room - side) / 3.5)
    emblems = [emblem] * (side >= _SMALLEST_EMBLEM)
    items = [space, *title, rule, *under, space, *emblems, space, *author]
    return Leaf(partial(_draw_items, items))


def _title(design: BookDesign, room: float) -> list[PageItem]:
    """As large as it can be in that height with no word cut, or else in the smallest type."""
    title = design.asked.title
    for size in range(min(int(design.width / 7), 60), int(design.smallest_type), -1):
        pen = _centred(design, size)
        may_fit = pen.width(title) * size <= design.width * room
        if may_fit and all(pen.width(word) <= design.width for word in title.split(" ")):
            lines = _lines(design, title, pen)
            if _height(lines) <= room:
                return lines
    return _lines(design, title, _centred(design, design.smallest_type))


def copyright_pages(design: BookDesign) -> list[Leaf]:
    """The back of the title page, with its text at the foot."""
    items = _lines(design, design.asked.copyright or "", design.pen(9))
    if _height(items) < design.height:
        return [Leaf(partial(_draw_items, [PageItem(design.height - _height(items)), *items]))]
    return [BLANK._replace(draw=draw) for draw in _flowed(design, items)]


def contents_pages(
    design: BookDesign,
    chapters: Sequence[Chapter],
    headings: Iterable[str],
    starts: Mapping[str, int],
) -> list[Leaf]:
    """`starts` has the page of each heading by the time that these are drawn."""
    pen, note = design.pen(13), design.pen(10)
    spans = {each.heading: (each.entries[0].number, each.entries[-1].number) for each in chapters}

    def draw(heading: str, page: BookPage, top: float) -> None:
        y, number = top + pen.size, str(starts[heading])
        page.text(page.left, y, heading, pen)
        page.text(page.right, y, number, pen._replace(align="right"))
        left, right = page.left + pen.width(heading) + 8, page.right - pen.width(number) - 8
        if heading in spans:
            first, last = spans[heading]
            puzzles = f"(puzzles {first} to {last})" if first < last else f"(puzzle {first})"
            if left + note.width(puzzles) < right:
                page.text(left, y + 0.365 * (pen.size - note.size), puzzles, note)
                left += note.width(puzzles) + 8
        leader = [(x, y + 0.3 * pen.size) for x in np.arange(page.right, left, -6) if x < right]
        page.dots(leader, PRINT.clues, 1.1)

    items = [PageItem(2 * pen.size, partial(draw, heading)) for heading in headings]
    return headed(_flowed(design, items), "Contents")


def rule_pages(design: BookDesign, chapters: Sequence[Chapter]) -> list[Leaf]:
    shapes = list(dict.fromkeys(chapter.shape for chapter in chapters))
    text = _lines(design, design.asked.how_to_play or _rules(shapes), design.pen(12))
    example = _most_printed(chapters).entries[0].puzzle
    legible = max(design.smallest_type, 11) / type_size(example.shape, 1, design.inks)
    side, under_text = max(legible, design.width * 0.6), design.height - _height(text) - 30
    if under_text >= legible:
        side = min(side, under_text)
    above = design.above_grid(solved=False)
    side = min(side, design.width, design.height - above)  # a puzzle has no more room than this
    figure = PageItem(above + side, lambda page, top: _draw_units(example, side, page, top + above))
    return headed(_flowed(design, [*text, figure]), "How to play")


def author_pages(design: BookDesign) -> list[Leaf]:
    items = _lines(design, design.asked.about_author or "", design.pen(12))
    return headed(_flowed(design, items), "About the author")


def _rules(shapes: Sequence[Shape]) -> str:
    def symbols(size: int) -> str:
        if not 9 < size <= len(SYMBOLS):
            return f"the numbers 1 to {size}"
        last = SYMBOLS[size - 1]
        return "the numbers 1 to 9 and the letter" + (" A" if last == "A" else f"s A to {last}")

    each = "".join(f"\nA {n} × {n} grid uses {symbols(n)}." for n in (s.size for s in shapes))
    held = "each symbol once.\n" + each if shapes[1:] else f"{symbols(shapes[0].size)}, once each."
    return (
        f"Fill the empty cells so that every row, every column and every outlined box holds {held}"
        "\n\nEvery puzzle has exactly one solution. To begin, look for a cell in which only one "
        "symbol fits, or a symbol that has only one place left in a box. The picture shows a row, "
        "a column and a box that are complete."
    )


def _most_printed(chapters: Sequence[Chapter]) -> Chapter:
    """The first chapter of the size that has the most puzzles."""
    return max(chapters, key=lambda c: sum(len(d.entries) for d in chapters if d.shape == c.shape))


def _draw_emblem(puzzle: DrawnPuzzle, side: float, page: BookPage, top: float) -> None:
    """A puzzle's pattern of clues."""
    _draw_marked(
        page, puzzle._replace(clues=puzzle.clues * 0), puzzle.clues, PRINT.clues, side, top
    )


def _draw_units(puzzle: DrawnPuzzle, side: float, page: BookPage, top: float) -> None:
    """A row, a column and a box, filled in. They are disguised, so as to give nothing away."""
    assert puzzle.solution is not None
    size, units = puzzle.shape.size, units_of_cells(puzzle.shape)
    shown = (units == (1, 2 * size - 2, 3 * size - puzzle.shape.box_rows)).any(axis=1)
    digits = (puzzle.solution[::-1] % size + 1) * shown
    _draw_marked(page, puzzle._replace(clues=digits), digits, _TINT, side, top)


def _draw_marked(
    page: BookPage, puzzle: DrawnPuzzle, marked: Grids, fill: str, side: float, top: float
) -> None:
    size, corner = puzzle.shape.size, (page.middle - side / 2, top)
    cells = np.argwhere(marked.reshape(size, size))[:, ::-1] * side / size
    page.boxes(cells + corner, (side / size, side / size), fill)
    draw_puzzle(page, puzzle._replace(solution=None), corner, side, page.design.inks)


def _centred(design: BookDesign, size: float) -> Pen:
    return design.pen(size)._replace(align="centre")


def _lines(design: BookDesign, text: str, pen: Pen) -> list[PageItem]:
    height = pen.size * (_LEADING if pen.size <= 24 else 1.15)

    def draw(line: str, page: BookPage, top: float) -> None:
        page.text(page.left if pen.align == "left" else page.middle, top + height / 2, line, pen)

    lines = wrapped(text, pen, design.width)
    return [
        PageItem(height, partial(draw, line)) if line else PageItem(height / 2) for line in lines
    ]


def _height(items: Iterable[PageItem]) -> float:
    return sum(item.height for item in items)


def _flowed(design: BookDesign, items: Iterable[PageItem]) -> list[Callable[[BookPage], None]]:
    """The items in order, on as many pages as they need."""
    pages: list[list[PageItem]] = []
    for item in items:
        if not pages or _height([*pages[-1], item]) > design.height:
            pages.append([])
        pages[-1].append(item)
    return [partial(_draw_items, page) for page in pages]


def _draw_items(items: Iterable[PageItem], page: BookPage) -> None:
    top = page.design.top
    for item in items:
        item.draw(page, top)
        top += item.height
