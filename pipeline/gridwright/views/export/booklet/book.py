"""A book of puzzles: its front matter, chapters from easy to hard, and solutions at the back."""

import logging
from collections.abc import Sequence
from typing import IO

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages

from gridwright.views.draw.sheet import STYLE
from gridwright.views.export.booklet import matter
from gridwright.views.export.booklet.chapters import Chapter, chapters_of, with_progress
from gridwright.views.export.booklet.design import BookDesign
from gridwright.views.export.booklet.pages import (
    BLANK,
    BookPage,
    Leaf,
    puzzle_pages,
    solution_pages,
)
from gridwright.views.export.paper import INCH, INSIDE_MARGINS
from gridwright.views.export.print_settings import PrintSettings
from gridwright.views.export.selection import Selection

log = logging.getLogger("gridwright")


def write_booklet(selection: Selection, file: IO[bytes]) -> int:
    asked = selection.asked
    chapters = chapters_of(selection)
    design, leaves = lay_out(asked, chapters)
    _mention_repeats(chapters)
    about = {"Title": asked.title, "Author": asked.author, "Creator": "Gridwright"}
    with rc_context(STYLE), PdfPages(file, metadata=about | {"CreationDate": None}) as book:
        for number, leaf in enumerate(with_progress(leaves, "page"), 1):
            page = BookPage(design, number)
            if leaf.heading:
                page.frame(leaf.heading, leaf.opens)
            leaf.draw(page)
            book.savefig(page.figure)
    width, height = (round(length / INCH, 3) for length in design.trim)
    log.info(f"The book has {len(leaves):,} pages of {width:g} × {height:g} inches.")
    return sum(len(chapter.entries) for chapter in chapters)


def _mention_repeats(chapters: Sequence[Chapter]) -> None:
    """Warn of repeated solutions, as from one seed. At 4×4 those are few, so of repeated clues."""
    first: dict[bytes, int] = {}
    repeats: list[str] = []
    twins: list[str] = []
    for number, puzzle in (entry for chapter in chapters for entry in chapter.entries):
        grid = np.asarray(puzzle.solution if puzzle.shape.size > 4 else puzzle.clues)
        if (earlier := first.setdefault(grid.tobytes(), number)) != number:
            (repeats if puzzle.shape.size > 4 else twins).append(f"{earlier} and {number}")
    if twins:
        log.warning(
            f"4×4 puzzles that are identical to an earlier one: {len(twins):,}, such as "
            f"{twins[0]}. `sudoku dedupe --exact` drops them."
        )
    if repeats:
        log.warning(
            f"Puzzles that repeat the solution of an earlier one: {len(repeats):,}, such as "
            f"{repeats[0]}. Give each dataset a seed of its own, or leave them out with `where`."
        )


def lay_out(asked: PrintSettings, chapters: Sequence[Chapter]) -> tuple[BookDesign, list[Leaf]]:
    """The design and the pages. More pages need a wider inside margin, which may add pages."""
    for most_pages, inches in INSIDE_MARGINS.items():
        design = BookDesign(asked, inches * INCH)
        if len(leaves := _leaves(design, chapters)) <= most_pages:
            break
    else:
        log.warning(
            f"Print on demand binds up to {most_pages} pages, and this book has {len(leaves):,}. "
            "Choose fewer puzzles, or a higher `per_page`."
        )
    for shape in dict.fromkeys(chapter.shape for chapter in chapters):
        design.check_digits(shape)
    return design, leaves


def _leaves(design: BookDesign, chapters: Sequence[Chapter]) -> list[Leaf]:
    """Every page in order. There is an even number, since a sheet has two sides."""
    rules = matter.rule_pages(design, chapters)
    parts = [puzzle_pages(design, chapter) for chapter in chapters]
    parts += filter(None, [solution_pages(design, chapters), matter.author_pages(design)])
    starts: dict[str, int] = {}
    headings = [part[0].heading for part in (rules, *parts)]
    leaves = _evened([matter.title_page(design, chapters), *matter.copyright_pages(design)])
    leaves += matter.contents_pages(design, chapters, headings, starts)
    for part in rules, *parts:  # the rules may take a left-hand page, and face the first puzzles
        starts[part[0].heading] = len(leaves) + 1
        leaves = _evened(leaves + part)
    return leaves


def _evened(leaves: list[Leaf]) -> list[Leaf]:
    """With a blank page if need be, so that what follows opens on a right-hand page."""
    return leaves + [BLANK] * (len(leaves) % 2)
