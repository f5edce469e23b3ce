"""Numbered boards with holes, whose rows need not have as many numbers as columns."""

import re

import numpy as np

from gridwright.formats.boards.holes import Holes
from gridwright.formats.tours.numbers import Numbers
from gridwright.formats.tours.text import cells_in
from gridwright_solvers.errors import BadInput

_WORD = re.compile(r"[^\W\d]{2}")
_STEP_OR_MARK = re.compile(r"\d{1,9}|\D+")
_ROWS_SAMPLED = 100


def shows_holes(text: str) -> bool:
    """Whether this is a numbered board with `#` for its holes, which would pass for comments."""
    rows = _rows(text.split("\n", _ROWS_SAMPLED)[:_ROWS_SAMPLED] if "#" in text else [])
    outlines = {tuple(cell == "#" for cell in row) for row in rows}
    steps = [cell for row in rows for cell in row if cell.isdecimal()]
    return len(outlines) > 1 and len(set(map(len, rows))) == 1 and _mostly_differ(steps)


def numbered_shape(text: str, holes: Holes, sides: tuple[int, ...] | None) -> Numbers | None:
    """A numbered board whose holes are marked or left blank; None if the text is something else."""
    rows = _rows(text.splitlines())
    if len(rows) < 2 or not all(_STEP_OR_MARK.fullmatch(cell) for row in rows for cell in row):
        return None
    numbers = [[int(cell) if cell.isdecimal() else -1 for cell in row] for row in rows]
    steps = [number for row in numbers for number in row if number >= 0]
    if not _mostly_differ(steps):
        return None
    try:
        is_hole = holes.on(sides or (len(rows), max(map(len, rows)))).hole_mask()
    except BadInput:
        return None
    # The layers of a box follow each other.
    is_square = ~np.moveaxis(is_hole, (0, 1), (-2, -1)).reshape(-1, is_hole.shape[1])
    cells = np.full(is_square.shape, -1, np.int32)
    counts = (sum(number >= 0 for number in row) for row in numbers)
    if list(map(len, rows)) == [cells.shape[1]] * len(cells):
        cells[:] = numbers
    elif [*filter(None, counts)] == [*filter(None, is_square.sum(axis=1))]:
        cells[is_square] = steps
    else:
        return None
    layers = cells.reshape(*is_hole.shape[2:], *is_hole.shape[:2])
    return Numbers(np.moveaxis(layers, (-2, -1), (0, 1)))


def _rows(lines: list[str]) -> list[list[str]]:
    return [row for line in lines if not _WORD.search(line) and (row := cells_in(line))]


def _mostly_differ(numbers: list[int] | list[str]) -> bool:
    """As steps do, and coordinates do not."""
    return len(set(numbers)) > 0.75 * len(numbers)
