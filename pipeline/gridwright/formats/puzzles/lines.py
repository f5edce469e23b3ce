"""One puzzle on each line, with anything around it: a number, a rating, a comment, its solution."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise, takewhile
from math import isqrt
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gridwright.formats.puzzles import notation, rows
from gridwright.formats.puzzles.notation import Sizes, is_full, is_meant_as_puzzle, is_puzzle
from gridwright.formats.puzzles.programs import from_program
from gridwright.formats.puzzles.rows import COMMENT, Entry, Reader, Reading, ReadOptions, Share
from gridwright.formats.puzzles.splitting import (
    LONGEST_LINE,
    TOO_LONG,
    each_line,
    lines_of,
    share_of_text,
)
from gridwright.formats.puzzles.variants import require_no_map

SEVERAL = "the line holds several puzzles"

_PUNCTUATION = b",;:|=#/()[]{}\"'`"
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_REMARK = re.compile(r"\s*(#|//|%|;(?!\S)|```|sep=.?$)|(Number of [\w /]+|Difficulty): \w+\s*$")
_NO_REMARK = re.compile(  # a puzzle after its number, or a spreadsheet's error
    r"\s*#(\d{1,9}[\s,;:)].*([\d._*x?-]\W{0,3}){16}|N/A|(VALUE|REF|NUM|NULL|DIV/0|SPILL)!|NAME\?)"
)
_TITLE = re.compile(r"\d{1,9}|\W*([A-Z]|sudoku|puzzle|quiz|question|grid|board).{0,80}")
_GRID_WORD, _AROUND = r"\s*([0-9._*xX-]{16,}|[0-9A-Z.]{100,})\s*", ' \t,;:|#"'
_DESTROYED = r"(^|\s)\d(\.\d+)?[eE]\+?\d{2,3}(\s|$)"
_IN_PIECES = r"(^|\s)([\w.*-]{1,2}\s+){30}|(^|\s)([0-9A-Z._*x-]{1,25}\s+){3}"
_NEARLY_ALL, _SAMPLE = 0.75, 40


def line_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader:
    sizes, sample = options.sizes, list(islice(_entries(enumerate(head, 1), options), _SAMPLE))
    found = [entry for entry in sample if entry.puzzle]
    for line, *grids in (entry[:3] for entry in found[:3]):
        for grid in filter(None, grids):
            require_no_map(str(grid), f"the map on line {line}")
    titles = _count_titles(head, [e for e in sample if e.puzzle or e.error == SEVERAL])
    sample = [entry for entry in sample if entry.line > titles]
    if _alternates(found, head, sizes):
        entries = _entries(islice(enumerate(each_line(stream), 1), titles, None), options)
        return rows.entry_reader("lines", sample, rows.with_solutions(entries, sizes, wrong=True))

    def read(share: Share) -> Reading:
        text, skip = share_of_text(stream, share), 0 if share.number else titles
        if len(text) < 81 * _SAMPLE:
            few = text.decode().split("\n")[:-1]
            return Reading(_entries(islice(enumerate(few, 1), skip, None), options), len(few))
        lines = lines_of(text)
        lengths = [len("".join(_words(entry.puzzle or ""))) for entry in found]
        cells = max((size**2 for size in sizes), key=lambda n: (lengths.count(n), n == 81))
        step, starts = rows.BATCH_ROWS, range(skip, len(lines), rows.BATCH_ROWS)
        tables = (_in_bulk(lines.slice(at, step), at + 1, cells, options) for at in starts)
        return Reading(tables, len(lines))

    return Reader("lines", read, COMMENT, splits=True, sample=sample)


def _entries(lines: Iterable[tuple[int, str]], options: ReadOptions) -> Iterator[Entry]:
    for number, line in (pair for pair in lines if not is_remark(pair[1])):
        if (entry := find_puzzle(number, line, options.sizes)) is None:
            reason = f"there is no puzzle in {notation.excerpt(line.strip())}"
            entry = Entry(number, None, error=f"{reason}; start a comment with #")
        around = "comment" in options.keep and re.sub(_GRID_WORD, " ", line).strip(_AROUND)
        yield entry._replace(fields={"comment": around}) if around else entry


def _alternates(found: Sequence[Entry], head: Sequence[str], sizes: Sizes) -> bool:
    """Whether each puzzle is followed by its solution. One unlabelled pair could be chance."""
    grids = [(grid or "", next(run).line) for grid, run in groupby(found, lambda e: e.puzzle)]
    solved = [at for (one, _), (two, at) in pairwise(grids) if notation.completes(two, one, sizes)]
    is_labelled = all(re.match(r"(?i)\W*(sol|answer|key|out)", head[at - 1]) for at in solved)
    return len(solved) > max(not is_labelled, len(grids) / 3)


def _count_titles(head: Sequence[str], found: Sequence[Entry]) -> int:
    """Text above the first puzzle is a title if it is set apart, or reads like one."""
    *above, first = head[: found[0].line] if found else [""]
    label = notation.without_numbers(first.partition(found[0].puzzle or first)[0]) if found else ""
    if any(map(str.isalnum, label)):  # a line that is labelled alike has lost its puzzle
        above = [*takewhile(lambda t: not notation.without_numbers(t).startswith(label), above)]
    above = [line.strip(' \t,;"') for line in above]
    apart = max((at for at, text in enumerate(above) if not text), default=0)
    apart *= not any(text[:1].islower() for text in above[:apart])
    return apart + len([*takewhile(lambda t: is_remark(t) or _TITLE.fullmatch(t), above[apart:])])


def is_remark(line: str) -> bool:
    """Whether a line is empty, a comment, or one of qqwing's statistics."""
    if _REMARK.match(line):
        return not _NO_REMARK.match(line[:2000])
    return not line.strip(' \t\xa0\x1a,;"')


def find_puzzle(number: int, line: str, sizes: Sizes) -> Entry | None:
    """The puzzle on a line, sound or damaged. None if nothing there was meant as one."""
    if len(line) > LONGEST_LINE:
        return Entry(number, None, error=TOO_LONG)
    if len(line) == 81 and re.fullmatch(r"[0-9.]+|(?=.*   )[1-9 ]+", line):
        return Entry(number, line.replace(" ", "."))
    line = notation.plain(line[: 2 * notation.LONGEST_PUZZLE]).replace("\ufeff", "")
    if entry := from_program(number, line):
        return entry
    if len(line) < 16 and "e" not in line.lower():
        return None
    grids = _grids(before_comment := line.partition("#")[0], sizes)
    if before_comment != line and not any(is_puzzle(grid, sizes) for grid in grids):
        grids = _grids(line, sizes) or grids
    grids.sort(key=lambda grid: is_full(grid, sizes))
    if sum(is_puzzle(grid, sizes) and not is_full(grid, sizes) for grid in grids) > 1:
        return Entry(number, None, error=SEVERAL)
    return Entry(number, grids[0], grids[1] if grids[1:] else None) if grids else None


def _grids(line: str, sizes: Sizes) -> list[str]:
    """Every grid on a line, sound or damaged, in its order."""
    words = _words(line)
    whole = [word for word in words if len(word) > 200 or is_meant_as_puzzle(word, sizes)]
    longest = max(map(len, whole), default=0)
    # A long serial number beside a 9×9 puzzle is not a second, smaller puzzle.
    whole = [word for word in whole if len(word) * 2 > longest or notation.is_scientific(word)]
    if not 0 < len(whole) < 4 and is_puzzle(line, sizes):
        return [line]
    rows = re.findall(r"[\[({]([^\[\](){}]{7,})[\])}]", line)
    is_ragged = len(rows) > 3 and len({len(_words(row)) for row in rows}) > 1
    grids: list[str] = []
    for is_whole, run in groupby(() if is_ragged else words, whole.__contains__):
        found = list(run)
        grids += found if is_whole else _pieced(found, longest, sizes)
    is_damaged = sum(map(notation.is_cell, words)) > 30 or is_meant_as_puzzle("".join(words), sizes)
    return grids or [line] * is_damaged


def _pieced(words: list[str], beside: int, sizes: Sizes) -> list[str]:
    """A grid or two, written cell by cell, row by row or in thousands, `beside` one so long."""
    damaged, cells = [], sum(map(len, filter(notation.is_cell, words)))
    for trait in (len, notation.is_cell, lambda word: word.isdigit() and len(word), str.isdigit):
        run = max((list(run) for _, run in groupby(words, trait)), key=len)
        if sum(map(len, run)) > max(beside, cells, 20) * _NEARLY_ALL:
            for grids in [run], [run[: len(run) // 2], run[len(run) // 2 :]]:
                if all(is_puzzle(" ".join(grid), sizes) for grid in grids):
                    return list(map(" ".join, grids))
            damaged += [" ".join(run)] * (beside > 0 and is_meant_as_puzzle("".join(run), sizes))
    return damaged[:1]


def _words(text: str) -> list[str]:
    return text.encode(errors="replace").translate(_TO_SPACES).decode().split()


def _in_bulk(lines: pa.Array, first: int, cells: int, options: ReadOptions) -> pa.Table:
    """Parse the lines that hold a puzzle of so many cells at once, and any others one by one."""
    lines = pc.binary_slice(lines.view(pa.binary()), 0, -1).view(pa.string())  # without their LF
    usual, puzzles, solutions = _usual_lines(lines, cells)
    table = rows.parse_rows(usual + first, puzzles, solutions, options.sizes)
    is_sound = table["size"].to_numpy() == isqrt(cells)
    table = rows.only(table, is_sound)
    rest = pc.binary_length(lines).to_numpy() > 0
    rest[usual[is_sound]] = False
    if rest.any():
        numbers, bare = (np.flatnonzero(rest) + first).tolist(), options._replace(keep=())
        entries = _entries(zip(numbers, lines.filter(rest).to_pylist(), strict=True), bare)
        table = pa.concat_tables([table, *rows.tabulate(entries, bare)]).sort_by("line")
    if "comment" not in options.keep:
        return table
    found = lines.take(table["line"].to_numpy() - first)
    around = pc.utf8_trim(pc.replace_substring_regex(found, _GRID_WORD, " "), _AROUND)
    return rows.carry(table, {"comment": pc.if_else(pc.equal(around, ""), None, around)})


def _usual_lines(lines: pa.Array, cells: int) -> tuple[np.ndarray, pa.Array, pa.Array | None]:
    """The positions, puzzles and solutions of the lines that leave no doubt."""
    line_lengths = pc.binary_length(lines).to_numpy()
    if (line_lengths == cells).all():
        return np.arange(len(lines)), lines, None
    texts = pc.ascii_trim_whitespace(rows.translated(lines, _TO_SPACES))
    is_usual = ~rows.matches(lines, r"^\s*[#/%;`:]") & (line_lengths <= LONGEST_LINE)
    spaced = is_usual & (pc.binary_length(texts).to_numpy() == 2 * cells - 1)
    if spaced.mean() > 0.5 and rows.matches(texts.filter(spaced)[:1], r"^(\S ){9}").all():
        return np.flatnonzero(spaced), texts.filter(spaced), None
    split = pc.ascii_split_whitespace(texts)
    words, line_of = split.flatten(), pc.list_parent_indices(split).to_numpy()
    lengths = pc.binary_length(words).to_numpy()
    long = np.flatnonzero(lengths * 2 > cells)
    grids = np.bincount(line_of[long], minlength=len(lines))
    is_usual &= grids == np.bincount(line_of[lengths == cells], minlength=len(lines))
    is_usual &= (grids == 1) | (grids == 2)
    for pattern, least in (_DESTROYED, cells), (_IN_PIECES, cells * (1 + _NEARLY_ALL)):
        alone = (grids == 1) & (line_lengths > least)  # but perhaps for a grid in another shape
        is_usual[alone] &= ~rows.matches(texts.filter(alone), pattern)
    first, paired = (np.cumsum(grids) - grids)[is_usual], grids[is_usual] == 2
    puzzles = words.take(long[first])
    solutions = words.take(pa.array(long[first + paired], mask=~paired))
    # A full grid with something beside it may be the solution of a puzzle that was destroyed.
    sure = rows.matches(puzzles, "[.0_*xX-]") & ~rows.matches(solutions, "[.0_*xX-]")
    sure |= line_lengths[is_usual] == cells
    return np.flatnonzero(is_usual)[sure], puzzles.filter(sure), solutions.filter(sure)
