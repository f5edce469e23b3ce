"""Which puzzles are printed, and in which order: by size, then by level, then by effort."""

import logging
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gridwright.formats.puzzles.rows import to_grids
from gridwright.views.draw.puzzle_picture import DrawnPuzzle
from gridwright.views.export.selection import Selection
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.orders.order import LEVELS_BY_SINGLES
from gridwright_solvers.sudoku.rating.techniques import LEVELS
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, Shape

log = logging.getLogger("gridwright")

MOST_PUZZLES, MOST_TO_CHOOSE_FROM = 2_000, 20_000
_TOP_QUANTILE = 0.95
"""Where even steps of effort end. The few puzzles above it lie too far apart."""
_TOLD_EVERY = 100

Item = TypeVar("Item")


class BookEntry(NamedTuple):
    number: int
    puzzle: DrawnPuzzle


class Chapter(NamedTuple):
    heading: str
    shape: Shape
    level: str
    """Empty for puzzles that have no rating and that singles do not solve."""
    entries: list[BookEntry]


def chapters_of(selection: Selection) -> list[Chapter]:
    sizes, numbers, chapters = list(_by_size(selection)), count(1), []
    if not sizes:
        raise BadInput("No puzzle with exactly one solution is selected.")
    wanted = selection.asked.per_chapter
    for shape, puzzles, solutions in sizes:
        levels, efforts = _difficulty(puzzles, shape)
        rising = np.argsort(efforts, kind="stable")
        for level in (name for name in (*LEVELS, "") if name in levels):
            size = f"{shape.size} × {shape.size}" if sizes[1:] else ""
            name = level.capitalize() or ("Harder" if any(levels) else "")
            heading = f"{size} {name}".strip() or "Puzzles"
            rows = rising[levels[rising] == level]
            if wanted and wanted > len(rows):
                log.warning(f"The chapter {heading} has only {len(rows):,} of {wanted:,} puzzles.")
            elif wanted:
                rows = rows[at_even_steps(efforts[rows], wanted)]
            drawn = (DrawnPuzzle(puzzles[row], shape, solutions[row]) for row in rows)
            entries = [BookEntry(next(numbers), puzzle) for puzzle in drawn]
            chapters.append(Chapter(heading, shape, level, entries))
    if chapters[-1].entries[-1].number > MOST_PUZZLES:
        raise BadInput(f"{_limit(selection)}. Lower `per_chapter`.")
    return chapters


def with_progress(items: Sequence[Item], noun: str) -> Iterator[Item]:
    """The pages or puzzles to draw. Many take a minute or more, so it logs how far it has got."""
    for done, item in enumerate(items):
        if len(items) > _TOLD_EVERY and done % _TOLD_EVERY == 0:
            log.info(f"Drawing {noun} {done + 1:,} of {len(items):,}.")
        yield item


def at_even_steps(efforts: NDArray[np.float64], wanted: int) -> NDArray[np.intp]:
    """So many distinct places in the sorted `efforts`, as evenly spaced in value as they allow."""
    targets = np.linspace(efforts[0], np.quantile(efforts, _TOP_QUANTILE), wanted)
    taken = np.arange(wanted)
    passed_over = np.maximum.accumulate(np.searchsorted(efforts, targets) - taken)
    return np.asarray(np.minimum(passed_over, len(efforts) - wanted) + taken)


def _limit(selection: Selection) -> str:
    holder = "book" if selection.asked.format == "pdf" else "folder of pictures"
    return f"A {holder} holds {MOST_PUZZLES:,} puzzles"


def _by_size(selection: Selection) -> Iterator[tuple[Shape, Grids, Grids]]:
    """The puzzles that have exactly one solution, with it."""
    room = MOST_TO_CHOOSE_FROM if selection.asked.per_chapter else MOST_PUZZLES
    for some in selection.by_size():
        batches = []
        for batch in some.proper():
            if (room := room - len(batch)) < 0:
                raise BadInput(
                    f"{_limit(selection)}, which `per_chapter` can choose from "
                    f"{MOST_TO_CHOOSE_FROM:,}. Add `limit` or `where`."
                )
            if len(batch):
                batches.append([to_grids(texts, some.shape.size) for texts in batch.columns])
        if batches:
            puzzles, solutions = np.concatenate(batches, axis=1)
            yield some.shape, puzzles, solutions


def _difficulty(puzzles: Grids, shape: Shape) -> tuple[NDArray[np.str_], NDArray[np.float64]]:
    """Each puzzle's level and effort.

    Rated here, so that every book has levels, and none takes an input's word for them.
    """
    if shape != CLASSIC:
        return _difficulty_by_singles(puzzles, shape)
    from gridwright.jobs.sudoku.ratings import levels_of  # loads Numba
    from gridwright_solvers.sudoku.rating.ladder import rate

    ratings = rate(puzzles)
    return np.array(levels_of(ratings.rating).to_pylist()), ratings.effort


def _difficulty_by_singles(
    puzzles: Grids, shape: Shape
) -> tuple[NDArray[np.str_], NDArray[np.float64]]:
    """Where singles stall, the cells that they leave stand for the effort."""
    from gridwright_solvers.sudoku.any_size.singles import WIDEST, by_singles  # loads Numba

    if shape.size > WIDEST:
        return np.full(len(puzzles), ""), (puzzles == 0).sum(axis=1, dtype=np.float64)
    levels, looks, left = by_singles(puzzles, shape)
    return np.array([*LEVELS_BY_SINGLES, ""])[levels], np.where(left, left, looks).astype(float)
