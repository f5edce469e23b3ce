"""A book of puzzles: a title page, the puzzles from easy to hard, and solutions at the back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import IO, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages

from gridwright.formats.puzzles.rows import to_grids
from gridwright.views.draw.puzzle_picture import PRINT, DrawnPuzzle, draw_puzzle
from gridwright.views.draw.sheet import PAPER, STYLE, Pen, Sheet
from gridwright.views.export.selection import Selection
from gridwright.views.export.settings import ExportSettings
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.rating.techniques import LEVELS
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids

MOST_PUZZLES = 2_000
PAPERS = {"a4": (595.28, 841.89), "letter": (612.0, 792.0)}
GRIDS = {1: (1, 1), 2: (1, 2), 4: (2, 2), 6: (2, 3)}
"""So many across and down, for each number of puzzles to a page."""

_MARGIN, _HEAD, _FOOT, _GUTTER, _LABEL = 54, 80, 66, 26, 20
INK, GREY = PRINT.clues, PRINT.solution
_SERIF = Pen(11, INK, family="STIXGeneral")


class BookEntry(NamedTuple):
    number: int
    level: str
    """Empty where puzzles cannot be rated."""
    puzzle: DrawnPuzzle


def write_booklet(selection: Selection, file: IO[bytes]) -> int:
    entries, design = _entries(selection), selection.asked
    about = {"Title": design.title, "Creator": "Gridwright", "CreationDate": None}
    with rc_context(STYLE), PdfPages(file, metadata=about) as book:
        for page in _pages(entries, design):
            book.savefig(page.figure)
    return len(entries)


def _entries(selection: Selection) -> list[BookEntry]:
    shape = selection.shape
    rows: list[tuple[Grids, ...]] = []
    for batch in selection.proper():
        rows += zip(*(to_grids(texts, shape.size) for texts in batch.columns), strict=True)
        if len(rows) > MOST_PUZZLES:
            raise BadInput(f"A booklet holds {MOST_PUZZLES:,} puzzles. Add `limit` or `where`.")
    if not rows:
        raise BadInput("No puzzle with exactly one solution is selected.")
    ranks = _ranks(np.array([clues for clues, _ in rows])) if shape == CLASSIC else None
    order = range(len(rows)) if ranks is None else sorted(range(len(rows)), key=ranks.__getitem__)
    return [
        BookEntry(
            number, ranks[at][-1] if ranks else "", DrawnPuzzle(rows[at][0], shape, rows[at][1])
        )
        for number, at in enumerate(order, 1)
    ]


def _ranks(puzzles: Grids) -> list[tuple[float, float, str]]:
    """Rated here, so that every booklet has levels, and none takes an input's word for them."""
    from gridwright.jobs.sudoku.ratings import rating_arrays

    found = rating_arrays(puzzles, unique=True)
    columns = (found[name].to_pylist() for name in ("rating", "effort", "level"))
    return list(zip(*columns, strict=True))


def _pages(entries: Sequence[BookEntry], design: ExportSettings) -> Iterator[Sheet]:
    """Each level begins a new page."""
    size = entries[0].puzzle.shape.size
    small = (3, 4) if size <= 9 else GRIDS[6 if size <= 16 else 2]
    sections = [
        (level.capitalize() or "Puzzles", list(group), GRIDS[design.per_page])
        for level, group in groupby(entries, lambda entry: entry.level)
    ]
    sections.append(("Solutions", list(entries), small))
    pages = [
        (heading, members[at : at + grid[0] * grid[1]], grid)
        for heading, members, grid in sections
        for at in range(0, len(members), grid[0] * grid[1])
    ]
    starts = {heading: number for number, (heading, _, _) in reversed(list(enumerate(pages, 2)))}
    yield _title_page(entries, design, dict(reversed(starts.items())))
    for number, (heading, members, grid) in enumerate(pages, 2):
        sheet = _page(design, heading, number)
        _fill(sheet, members, grid, heading == "Solutions")
        yield sheet


def _title_page(
    entries: Sequence[BookEntry], design: ExportSettings, starts: dict[str, int]
) -> Sheet:
    sheet = Sheet(*PAPERS[design.paper])
    middle, top = sheet.width / 2, sheet.height * 0.17
    title = _SERIF._replace(size=54).fitting(design.title, sheet.width - 2 * _MARGIN)
    sheet.text(middle, top, design.title, title)
    sheet.lines([[(middle - 24, top + 44), (middle + 24, top + 44)]], INK, 1.2, capstyle="butt")
    count = f"{len(entries):,} puzzles with solutions" if entries[1:] else "A puzzle"
    sheet.text(middle, top + 72, count, _SERIF._replace(size=16))
    # The first puzzle's pattern of clues, as an emblem.
    first, side = entries[0].puzzle, 180
    size, corner = first.shape.size, np.array([middle - side / 2, top + 122])
    cells = np.argwhere(first.clues.reshape(size, size))[:, ::-1] * side / size
    sheet.boxes(corner + cells, (side / size, side / size), INK)
    draw_puzzle(
        sheet, DrawnPuzzle(first.clues * 0, first.shape), (corner[0], corner[1]), side, PRINT
    )
    y, counts = corner[1] + side + 56, Counter(entry.level.capitalize() for entry in entries)
    pen, left, right = _SERIF._replace(size=13), middle - side / 2, middle + side / 2
    for heading, page in starts.items():
        sheet.text(left, y, heading, pen._replace(align="left"))
        if counts[heading]:
            after = left + pen.width(heading) + 6
            sheet.text(
                after, y + 1, f"({counts[heading]:,})", _SERIF._replace(colour=GREY, align="left")
            )
        sheet.text(right, y, str(page), pen._replace(align="right"))
        y += 21
    units = f"{first.shape.box_rows} × {first.shape.box_cols} box"
    symbols = f"the digits 1 to {size}" if size <= 9 else f"all {size} symbols"
    rules = (
        f"Fill the grid so that every row, column and {units} holds {symbols}.",
        "Every puzzle has exactly one solution.",
    )
    bottom = sheet.height - _FOOT - 30
    sheet.texts([(middle, bottom), (middle, bottom + 16)], rules, _SERIF._replace(colour=GREY))
    return sheet


def _page(design: ExportSettings, heading: str, number: int) -> Sheet:
    sheet = Sheet(*PAPERS[design.paper])
    left, right, y = _MARGIN, sheet.width - _MARGIN, _HEAD - 32
    title = _SERIF._replace(colour=GREY, align="left").fitting(design.title, sheet.width * 0.6)
    sheet.text(left, y, design.title, title)
    sheet.text(right, y, heading, _SERIF._replace(align="right"))
    sheet.lines([[(left, y + 11), (right, y + 11)]], GREY, 0.4, capstyle="butt")
    sheet.text(sheet.width / 2, sheet.height - 40, str(number), _SERIF)
    return sheet


def _fill(sheet: Sheet, entries: Sequence[BookEntry], grid: tuple[int, int], solved: bool) -> None:
    across, down = grid
    width, height = sheet.width - 2 * _MARGIN, sheet.height - _HEAD - _FOOT
    side = min((width + _GUTTER) / across - _GUTTER, height / down - _LABEL - _GUTTER / 2)
    gap = min((width - across * side) / max(across - 1, 1), 2.5 * _GUTTER)
    left = (sheet.width - across * side - (across - 1) * gap) / 2
    top = _HEAD + (height / down - side - _LABEL) / 2.5 + _LABEL
    for place, entry in enumerate(entries):
        x, y = left + place % across * (side + gap), top + place // across * height / down
        puzzle = entry.puzzle if solved else entry.puzzle._replace(solution=None)
        draw_puzzle(sheet, puzzle, (x, y), side, PRINT)
        pen = _SERIF._replace(size=10 if solved else 14, align="left", weight="bold")
        sheet.text(x, y - pen.size * 0.9, str(entry.number), pen)
        if entry.level and not solved:
            _draw_level(sheet, entry.level, x + side, y - 11.5)


def _draw_level(sheet: Sheet, level: str, right: float, y: float) -> None:
    """Its name, and from one to five filled dots."""
    dots = [(right - 3 - 8 * place, y) for place in reversed(range(len(LEVELS)))]
    sheet.dots(dots, INK, 5.5)
    sheet.dots(dots[list(LEVELS).index(level) + 1 :], PAPER, 4.3)
    sheet.text(dots[0][0] - 9, y, level.capitalize(), _SERIF._replace(colour=GREY, align="right"))
