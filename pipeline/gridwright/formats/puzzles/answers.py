"""Finding the grid in a model's answer, which may hold prose, markup and drafts as well.

A grid is never padded or trimmed to fit. The search knows the puzzle's clues, and not its solution.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from string import ascii_uppercase

from gridwright.formats.puzzles.notation import Malformed, parse_puzzle, plain
from gridwright_solvers.sudoku.shapes import BLANK

Cells = list[str]

_ROW_END = re.compile(r"(?i)\\[\\n]|</tr>|<br ?/?>|(?<![^\W_])r(ow)?[ _]?\d+(?![^\W_])")
_MARKUP = re.compile(
    r"\\begin\{\w+\}(\{[^{}]*\})?|\\(end|color|textcolor|cline)\{[^{}]*\}|\\[a-zA-Z]+|"
    r"</?[a-zA-Z][^<>]{0,200}>"
)
_FLOAT = re.compile(r"(?<=[ ,\[])(\d\d?)\.0*(?=[ ,\]]|\n +\d)")
_BETWEEN_CELLS = r"""[\s,;|/&\[\](){}"'`*+\-\u2500-\u257f]++"""
_SPACED_DIGITS = re.compile(r"[0-9]( [0-9])+")
_ALPHANUMERIC = re.compile(r"[^\W_]")


def find_answer(text: str, puzzle: str, size: int) -> str | None:
    """The grid that a text gives for a puzzle, both in our notation.

    It is the last full grid, or else the last with blanks. Grids that keep most of the clues come
    before all others, since those are examples, or lists of the answer's columns or boxes.
    """
    if size <= 9 and _SPACED_DIGITS.fullmatch(text):  # as from an array, and far quicker so
        text = text[::2]
    if len(text) < 4 * size * size:
        with suppress(Malformed):
            return parse_puzzle(text, (size,)).text
    clues = {at: clue for at, clue in enumerate(_split(puzzle)) if clue != BLANK}

    def rank(grid: str) -> tuple[bool, bool]:
        cells = _split(grid)
        return 2 * sum(cells[at] == clues[at] for at in clues) >= len(clues), BLANK not in grid

    text = _MARKUP.sub(" ", _ROW_END.sub("\n", plain(_conclusion(text))))
    grids = [*_grids(text, size, blanks="._?"), *_grids(_FLOAT.sub(r"\1", text), size, blanks="")]
    return max(reversed(grids), key=rank, default=None)


def _split(grid: str) -> Cells:
    return grid.split() if " " in grid else list(grid)


def _conclusion(text: str) -> str:
    """The text without the model's thinking, or just what it marked as its answer."""
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    return text.rpartition("<answer>")[2].partition("</answer>")[0]


def _grids(text: str, size: int, blanks: str) -> Iterator[str]:
    """In the order in which they end. A dot may end a sentence, so `blanks` may be none."""
    word, run = _patterns(size, blanks)
    found = [(match.end(), _cells(match[0], word, size)) for match in run.finditer(text)]
    found += [(match.end(), list(match[0])) for match in word.finditer(text)]
    end, rows = 0, list[tuple[int, Cells]]()
    for line in [*text.splitlines(keepends=True), "end"]:
        runs = [(end + match.end(), _cells(match[0], word, size)) for match in run.finditer(line)]
        found += runs
        end += len(line)
        if in_line := [(at, cells) for at, cells in runs if len(cells) in (size, size + 1)]:
            rows += in_line
        elif _ALPHANUMERIC.search(line):
            found += _stacked(rows, size)
            rows = []
    for _, cells in sorted(pair for pair in found if len(pair[1]) == size * size):
        with suppress(Malformed):
            yield parse_puzzle(" ".join(cells), (size,)).text


@cache
def _patterns(size: int, blanks: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Of a word that is made of cells, and of a run of such words."""
    symbols = f"0-9{ascii_uppercase[:size] if size > 9 else ''}{blanks}"
    word = rf"(?<![A-Za-z{symbols}])[{symbols}]++(?![A-Za-z])"  # Chinese has no spaces round it
    return re.compile(word), re.compile(rf"{word}(?:{_BETWEEN_CELLS}{word})*+")


def _cells(run: str, word: re.Pattern[str], size: int) -> Cells:
    words = word.findall(run)
    return words if size > 9 and max(map(len, words)) <= 2 else list("".join(words))


def _stacked(rows: list[tuple[int, Cells]], size: int) -> Iterator[tuple[int, Cells]]:
    """The grids that rows make, without the numbers of their columns and of their rows."""
    numbers = [str(number) for number in range(1, size + 1)]
    for edge in (0, -1):
        if len(rows) % size and rows[edge][1] == numbers:
            del rows[edge]
    for start in range(0, 0 if len(rows) % size else len(rows), size):
        ends, grid = zip(*rows[start : start + size], strict=True)
        if all(row[:-size] in ([], [number]) for row, number in zip(grid, numbers, strict=True)):
            yield ends[-1], [cell for row in grid for cell in row[-size:]]
