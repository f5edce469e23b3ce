"""One puzzle on each line, with anything around it: a number, a rating, a comment, its solution."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice, pairwise, takewhile
from math import isqrt
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.notation import (
    LONGEST_PUZZLE,
    Sizes,
    completes,
    excerpt,
    is_cell,
    is_full,
    is_meant_as_puzzle,
    is_puzzle,
    is_scientific,
    plain,
    without_numbers,
)
from gridwright.formats.puzzles.rows import Entry, Reading, ReadOptions, Share, UnclearColumn
from gridwright.formats.puzzles.splitting import LONGEST_LINE, TOO_LONG, share_of_lines

_PUNCTUATION = ",;:|=#/()[]{}\"'`"
_TO_SPACES = str.maketrans(_PUNCTUATION, " " * len(_PUNCTUATION))
_REMARK = re.compile(r"\s*(#|//|%|;(?!\S)|```|sep=.?$)")
_NO_REMARK = re.compile(  # a puzzle's number, or a spreadsheet's error
    r"\s*#(\d{1,9}[\s,;:)]|N/A|[A-Z/0]+[!?])"
)
_SEVERAL = "the line holds several puzzles"
_NEARLY_ALL = 0.75
_STATISTIC = re.compile(r"(Number of [\w /]+|Difficulty): \w+\s*")  # qqwing's
_TITLE = re.compile(
    r"\d{1,9}"  # how many puzzles follow
    r"|\W*([A-Z].{0,80})?([Ss]udoku|[Pp]uzzle|SUDOKU|PUZZLE).{0,80}"
    r"|\W*(?i:quiz|question|grid|board)\w*\W*"
)


@dataclass(frozen=True)
class Lines:
    stream: IO[bytes]
    head: Sequence[str]
    options: ReadOptions

    def __post_init__(self) -> None:
        several = [entry.line for entry in self._sample if entry.error == _SEVERAL]
        if len(several) * 2 > len(self._sample):
            raise UnclearColumn(
                f"line {several[0]} has several puzzles. Choose with `column`, by its number."
            )

    @property
    def columns(self) -> Mapping[str, pa.DataType]:
        return {"comment": pa.string()}

    def read(self, share: Share) -> Reading:
        lines = share_of_lines(self.stream, share)
        starts = range(0 if share.number else self._title_lines, len(lines), rows.BATCH_ROWS)
        tables: Iterator[pa.Table] = (
            self._parse(lines.slice(start, rows.BATCH_ROWS), start + 1) for start in starts
        )
        if self._alternates:
            tables = rows.attach_solutions(tables, even_wrong=True)
        return Reading(tables, len(lines))

    def _parse(self, lines: pa.Array, first_line: int) -> pa.Table:
        find_usual = _spaced_lines if self._is_spaced else _usual_lines
        usual, puzzles, solutions = find_usual(lines, self._usual_cells)
        table = rows.parse_rows(usual + first_line, puzzles, solutions, self.options.sizes)
        is_sound = table["size"].to_numpy() == isqrt(self._usual_cells)
        table = table if is_sound.all() else table.filter(is_sound)
        rest = pc.binary_length(lines).to_numpy() > 0
        rest[table["line"].to_numpy() - first_line] = False
        if rest.any():
            numbers = np.flatnonzero(rest) + first_line
            entries = self._entries(numbers.tolist(), lines.filter(rest).to_pylist())
            others = rows.tabulate(entries, self.options._replace(keep=()))
            table = pa.concat_tables([table, *others]).sort_by("line")
        if "comment" not in self.options.keep:
            return table
        return rows.carry(
            table, {"comment": _comments(lines.take(table["line"].to_numpy() - first_line))}
        )

    def _entries(self, numbers: Sequence[int], lines: Sequence[str]) -> Iterator[Entry]:
        for number, line in zip(numbers, lines, strict=False):
            if not is_remark(line):
                reason = f"there is no puzzle in {excerpt(line.strip())}; start a comment with #"
                yield find_puzzle(number, line, self.options.sizes) or Entry(
                    number, None, error=reason
                )

    @cached_property
    def _sample(self) -> list[Entry]:
        entries = islice(self._entries(range(1, len(self.head) + 1), self.head), 40)
        return [entry for entry in entries if entry.puzzle or entry.error == _SEVERAL]

    @cached_property
    def _is_spaced(self) -> bool:
        return any(
            re.match(r"\W?.[ ,;\t].[ ,;\t]", entry.puzzle or "") for entry in self._sample[:1]
        )

    @cached_property
    def _usual_cells(self) -> int:
        lengths = [
            len((entry.puzzle or "").translate(_TO_SPACES).replace(" ", ""))
            for entry in self._sample
        ]
        return max(
            (size * size for size in self.options.sizes), key=lambda n: (lengths.count(n), n == 81)
        )

    @cached_property
    def _alternates(self) -> bool:
        """Whether each puzzle is followed by its solution. One such pair could be chance."""
        grids, sizes = [entry.puzzle or "" for entry in self._sample], self.options.sizes
        pairs = sum(
            completes(grid, puzzle, sizes) and not is_full(puzzle, sizes)
            for puzzle, grid in pairwise(grids)
        )
        return pairs > max(1, len(grids) / 3)

    @cached_property
    def _title_lines(self) -> int:
        """Text above the first puzzle is a title if it is set apart, or reads like one."""
        above = self.head[: self._sample[0].line - 1] if self._sample else self.head
        if label := self._label:  # a line labelled like the first puzzle's has lost its own
            above = list(takewhile(lambda line: not without_numbers(line).startswith(label), above))
        above = [line.strip(' \t,;"') for line in above]
        apart = max((at for at, text in enumerate(above) if not text and self._sample), default=0)
        if any(text[:1].islower() and not is_remark(text) for text in above[:apart]):
            apart = 0
        titles = takewhile(lambda text: is_remark(text) or _TITLE.fullmatch(text), above[apart:])
        return apart + len(list(titles))

    @property
    def _label(self) -> str:
        """What stands before the first puzzle on its line, such as `Puzzle 1: `."""
        if not self._sample or not (first := self._sample[0]).puzzle:
            return ""
        before, found, _ = self.head[first.line - 1].partition(first.puzzle)
        return without_numbers(before) if found and any(map(str.isalnum, before)) else ""


def is_remark(line: str) -> bool:
    """Whether a line is empty or a comment."""
    if _REMARK.match(line):
        return not _NO_REMARK.match(line)
    return not line.strip(' \t\xa0\x1a,;"') or _STATISTIC.fullmatch(line) is not None


def find_puzzle(number: int, line: str, sizes: Sizes) -> Entry | None:
    """The puzzle on a line, sound or damaged. None if nothing there was meant as one."""
    if len(line) > LONGEST_LINE:
        return Entry(number, None, error=TOO_LONG)
    line = plain(line[: 2 * LONGEST_PUZZLE]).replace("\ufeff", "")
    if is_scientific(line.strip(' ";')):  # perhaps with a decimal comma
        return Entry(number, line.strip(' ";'))
    before_comment = line.partition("#")[0]
    grids = _grids(before_comment, sizes)
    if before_comment != line and not any(is_puzzle(grid, sizes) for grid in grids):
        grids = _grids(line, sizes) or grids
    if not grids:
        return None
    puzzles = [grid for grid in grids if not is_full(grid, sizes)]
    if sum(is_puzzle(puzzle, sizes) for puzzle in puzzles) > 1:
        return Entry(number, None, error=_SEVERAL)
    puzzle = (puzzles or grids)[0]
    grids.remove(puzzle)
    return Entry(number, puzzle, grids[0] if grids else None)


def _grids(line: str, sizes: Sizes) -> list[str]:
    """Every grid on a line, sound or damaged, in its order."""
    words = _grid_words(line, sizes)
    if not words or (len(words) > 3 and is_puzzle(line, sizes)):
        return _separated(line, sizes)
    if len(words) > 1:
        return words
    before, word, after = line.partition(words[0])
    return [*_beside(before, len(word), sizes), word, *_beside(after, len(word), sizes)]


def _grid_words(line: str, sizes: Sizes) -> list[str]:
    words = line.translate(_TO_SPACES).split()
    grids = [word for word in words if len(word) > 200 or is_meant_as_puzzle(word, sizes)]
    longest = max(map(len, grids), default=0)
    # A long serial number beside a 9×9 puzzle is not a second, smaller puzzle.
    return [grid for grid in grids if len(grid) * 2 > longest or is_scientific(grid)]


def _separated(line: str, sizes: Sizes) -> list[str]:
    """A grid or two, written cell by cell, row by row, or in thousands."""
    if is_puzzle(line, sizes):
        return [line]
    words = line.translate(_TO_SPACES).split()
    for run in _longest_runs(words):
        for grids in ([run], [run[: len(run) // 2], run[len(run) // 2 :]]):
            texts = [" ".join(grid) for grid in grids]
            if all(is_puzzle(text, sizes) for text in texts):
                return texts
    is_damaged = sum(map(is_cell, words)) > 30 or is_meant_as_puzzle("".join(words), sizes)
    return [line] if is_damaged else []


def _beside(text: str, cells: int, sizes: Sizes) -> list[str]:
    """A grid with separators in it, if one stands beside a grid that has none."""
    runs = _longest_runs(text.translate(_TO_SPACES).split())
    grids = [" ".join(run) for run in runs if sum(map(len, run)) > cells * _NEARLY_ALL]
    sound = [grid for grid in grids if is_puzzle(grid, sizes)]
    damaged = [grid for grid in grids if is_meant_as_puzzle(grid.replace(" ", ""), sizes)]
    return (sound or damaged)[:1]


def _longest_runs(words: Sequence[str]) -> Iterator[list[str]]:
    """Stretches of words that are alike in some way, as the pieces of a grid are."""
    for trait in (len, is_cell, lambda word: word.isdigit() and len(word), str.isdigit):
        yield max((list(run) for _, run in groupby(words, trait)), key=len, default=[])


def _usual_lines(lines: pa.Array, cells: int) -> tuple[NDArray[np.intp], pa.Array, pa.Array | None]:
    """Find, in bulk, the lines that hold one puzzle and perhaps then its solution.

    Returns their positions, puzzles and solutions. Any line in doubt is left to `find_puzzle`.
    """
    line_lengths = pc.binary_length(lines).to_numpy()
    if (line_lengths == cells).all():
        return np.arange(len(lines)), lines, None
    texts = _without_punctuation(lines)
    split = pc.ascii_split_whitespace(texts)
    words, line_of = split.flatten(), pc.list_parent_indices(split).to_numpy()
    lengths = pc.binary_length(words).to_numpy()
    long = np.flatnonzero(lengths * 2 > cells)
    long_words = np.bincount(line_of[long], minlength=len(lines))
    exact_words = np.bincount(line_of[lengths == cells], minlength=len(lines))
    is_usual = (long_words == exact_words) & (long_words > 0) & (long_words <= 2)
    is_usual &= line_lengths <= LONGEST_LINE
    is_usual &= ~_may_be_remark(lines)
    alone = (long_words == 1) & (line_lengths > cells)
    is_usual &= ~_matching(texts, alone, _DESTROYED)
    is_usual &= ~_matching(texts, alone & (line_lengths > cells * (1 + _NEARLY_ALL)), _IN_PIECES)
    usual = np.flatnonzero(is_usual)
    first = (np.cumsum(long_words) - long_words)[usual]
    puzzles, paired = words.take(long[first]), long_words[usual] == 2
    if (line_lengths[usual] == cells).all():
        return usual, puzzles, None
    solutions = words.take(pa.array(long[first + paired], mask=~paired))
    # A full grid with something beside it may be the solution of a puzzle that was destroyed.
    sure = _has_blank(puzzles) & ~_has_blank(solutions)
    return usual[sure], puzzles.filter(sure), solutions.filter(sure)


def _spaced_lines(lines: pa.Array, cells: int) -> tuple[NDArray[np.intp], pa.Array, None]:
    """The same for lines that are just a puzzle, with a space or a comma after each cell."""
    texts = pc.ascii_trim_whitespace(_without_punctuation(lines))
    usual = np.flatnonzero(
        (pc.binary_length(texts).to_numpy() == 2 * cells - 1) & ~_may_be_remark(lines)
    )
    return usual, texts.take(usual), None


_DESTROYED = r"(^|\s)\d(\.\d+)?[eE]\+?\d{2,3}(\s|$)"
_IN_PIECES = r"(^|\s)([\w.*-]{1,2}\s+){30}|(^|\s)([0-9A-Z._*x-]{1,25}\s+){3}"
"""What may be a second grid, which only `find_puzzle` can tell."""


def _matching(texts: pa.Array, among: NDArray[np.bool_], pattern: str) -> NDArray[np.bool_]:
    matches = among.copy()
    matches[among] = rows.to_mask(pc.match_substring_regex(texts.filter(among), pattern))
    return matches


def _may_be_remark(lines: pa.Array) -> NDArray[np.bool_]:
    return rows.to_mask(pc.match_substring_regex(lines, r"^\s*[#/%;`]"))


def _without_punctuation(lines: pa.Array) -> pa.Array:
    _, offsets, data = lines.buffers()
    edges = np.frombuffer(offsets, np.int32)[lines.offset : lines.offset + len(lines) + 1]
    text = data[edges[0] : edges[-1]].to_pybytes().translate(_BYTES_TO_SPACES)
    return pa.StringArray.from_buffers(
        len(lines), pa.py_buffer(edges - edges[0]), pa.py_buffer(text)
    )


_BYTES_TO_SPACES = bytes.maketrans(_PUNCTUATION.encode(), b" " * len(_PUNCTUATION))


def _has_blank(texts: pa.Array) -> NDArray[np.bool_]:
    return rows.to_mask(pc.match_substring_regex(texts, "[.0_*xX-]"))


def _comments(lines: pa.Array) -> pa.Array:
    """What stands around the puzzle."""
    rest = pc.replace_substring_regex(lines, r"\s*([0-9._*xX-]{16,}|[0-9A-Z.]{100,})\s*", " ")
    rest = pc.utf8_trim(rest, ' \t,;:|#"')
    return pc.if_else(pc.equal(rest, ""), None, rest)
