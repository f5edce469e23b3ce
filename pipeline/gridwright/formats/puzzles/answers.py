"""Finding the grid in a model's answer, which may hold prose, markup and drafts as well.

A grid is never padded or trimmed to fit. The search knows the puzzle's clues, and not its solution.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from string import ascii_uppercase

import numpy as np

from gridwright.formats.puzzles.notation import Malformed, is_scientific, parse_puzzle, plain
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import BLANK

Cells = list[str]
Placed = list[tuple[int, Cells]]
"""Runs of cells, each with the place in the text where it ends."""

_ROW_END = re.compile(
    r"(?i)\\\\(\[\d+[a-z]{2}\])?|\\n|</tr>|<br ?/?>|(?<![^\W_])r(ow)?[ _]?\d+(?![^\W_])"
)
_MARKUP = re.compile(
    r"\\begin\{\w+\}(\{[^{}]*\})?|\\(end|color|textcolor|cline)\{[^{}]*\}|\\[a-zA-Z]+|"
    r"\\[,;: ]|</?[a-zA-Z][^<>]{0,200}>"
)
_FLOAT = re.compile(r"(?<=[ ,\[])(\d\d?)\.0*(?=[ ,\]]|\n +\d)")
_BETWEEN_CELLS = r"""[\s,;|/&\[\](){}"'`*+\-\u2500-\u257f]++"""
_SPACED_DIGITS = re.compile(r"[0-9]( [0-9])+")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_RECENT = 3
"""How many grids back a model may be checking."""


def find_answer(text: str, puzzle: str, size: int) -> str | None:
    """The grid that a text gives for a puzzle, both in our notation.

    It is the last full grid, or else the last with blanks. Grids that keep most of the clues come
    before all others, since those are examples.
    """
    if size <= 9 and _SPACED_DIGITS.fullmatch(text):  # as from an array, and far quicker so
        text = text[::2]
    elif is_scientific(text):
        text = _digits_of_float(text, size)
    if len(text) < 4 * size * size:
        with suppress(Malformed):
            return parse_puzzle(text, (size,)).text
    clues = {at: clue for at, clue in enumerate(_split(puzzle)) if clue != BLANK}

    def kept(grid: str) -> int:
        cells = _split(grid)
        return sum(cells[at] == clues[at] for at in clues)

    text = _MARKUP.sub(" ", _ROW_END.sub("\n", plain(_conclusion(text))))
    whole_numbers = _FLOAT.sub(lambda number: number[1].ljust(len(number[0])), text)
    found = {*_grids(text, size, blanks="._?"), *_grids(whole_numbers, size, blanks="")}
    grids = list[str]()
    for _, grid in sorted(found):
        if not any(kept(grid) <= kept(g) and _checks(grid, g, size) for g in grids[-_RECENT:]):
            grids.append(grid)
    return max(grids[::-1], key=lambda g: (2 * kept(g) >= len(clues), BLANK not in g), default=None)


def _split(grid: str) -> Cells:
    return grid.split() if " " in grid else list(grid)


def _digits_of_float(text: str, size: int) -> str:
    """pandas keeps a column of numbers as floats if one is missing, and a float holds 16 digits."""
    digits = f"{Decimal(text.replace(',', '.')):.0f}"
    if len(digits) == size * size and (size > 4 or digits.endswith("0")):
        raise BadInput(
            f"An answer was stored as the number {text}, and its digits are lost. Keep the "
            "answers as text, as with dtype=str in pandas, and save them again."
        )
    return digits


def _conclusion(text: str) -> str:
    """The text without the model's thinking, or just what it marked as its answer."""
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    marked = [part.partition("</answer>") for part in text.split("<answer>")[1:]]
    closed = [inside for inside, end, _ in marked if end and re.search("[0-9]", inside)]
    return closed[-1] if closed else text.rpartition("<answer>")[2]


def _checks(later: str, grid: str, size: int) -> bool:
    """Whether `later` only lists the columns or the boxes of a grid, or the digits in order."""
    listed, cells = np.array(_split(later)), np.array(_split(grid))
    heights = (height for height in range(2, size + 1) if size % height == 0)
    units = (cells.reshape(size // h, h, h, size // h).swapaxes(1, 2).ravel() for h in heights)
    checks = (*units, np.tile(np.sort(cells[:size]), size))
    return later != grid and any((listed == check).all() for check in checks)


def _grids(text: str, size: int, blanks: str) -> Iterator[tuple[int, str]]:
    """Each with the place where it ends. A dot may end a sentence, so `blanks` may be none."""
    word, run = _patterns(size, blanks)
    found = [(match.end(), _cells(match[0], word, size)) for match in run.finditer(text)]
    found += [(match.end(), list(match[0])) for match in word.finditer(text)]
    end, rows, paragraph = 0, Placed(), Placed()
    for line in [*text.splitlines(keepends=True), "end"]:
        runs = [(end + match.end(), _cells(match[0], word, size)) for match in run.finditer(line)]
        found += runs
        end += len(line)
        if in_line := [(at, cells) for at, cells in runs if len(cells) in (size, size + 1)]:
            rows += in_line
            paragraph += in_line
        elif _ALPHANUMERIC.search(line):
            found += [*_stacked(rows, size), *_stacked(paragraph, size)]
            rows, paragraph = [], []
        elif not line.strip().strip("`"):  # it parts bands, or a grid from a remark on one row
            found += _stacked(paragraph, size)
            paragraph = []
    for end, cells in (pair for pair in found if len(pair[1]) == size * size):
        with suppress(Malformed):
            yield end, parse_puzzle(" ".join(cells), (size,)).text


@cache
def _patterns(size: int, blanks: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Of a word that is made of cells, and of a run of such words."""
    symbols = f"0-9{ascii_uppercase[:size] if size > 9 else ''}{blanks}"
    word = rf"(?<![A-Za-z{symbols}])[{symbols}]++(?![A-Za-z])"  # Chinese has no spaces round it
    return re.compile(word), re.compile(rf"{word}(?:{_BETWEEN_CELLS}{word})*+")


def _cells(run: str, word: re.Pattern[str], size: int) -> Cells:
    words = word.findall(run)
    return words if size > 9 and max(map(len, words)) <= 2 else list("".join(words))


def _stacked(rows: Placed, size: int) -> Iterator[tuple[int, Cells]]:
    """The grids that rows make, without the numbers of their columns and of their rows."""
    if len(rows) < size:
        return
    numberings = [[str(first + number) for number in range(size)] for first in (1, 0)]
    for edge in (0, -1):
        if len(rows) % size and rows[edge][1] in numberings:
            del rows[edge]
    for start in range(0, 0 if len(rows) % size else len(rows), size):
        ends, grid = zip(*rows[start : start + size], strict=True)
        labels = [(at, row[0]) for at, row in enumerate(grid) if len(row) > size]
        if any(all(numbers[at] == label for at, label in labels) for numbers in numberings):
            yield ends[-1], [cell for row in grid for cell in row[-size:]]
