"""One puzzle on each line, with anything around it: a number, a rating, a comment, its solution."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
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
from gridwright.formats.puzzles.programs import from_program
from gridwright.formats.puzzles.rows import COMMENT, Entry, Reader, Reading, ReadOptions, Share
from gridwright.formats.puzzles.splitting import LONGEST_LINE, TOO_LONG, each_line, share_of_text
from gridwright.formats.puzzles.variants import mapped_variant
from gridwright_solvers.errors import BadInput

SEVERAL = "the line holds several puzzles"

_PUNCTUATION = ",;:|=#/()[]{}\"'`"
_TO_SPACES = str.maketrans(_PUNCTUATION, " " * len(_PUNCTUATION))
_REMARK = re.compile(r"\s*(#|//|%|;(?!\S)|```|sep=.?$)")
_NO_REMARK = re.compile(  # a puzzle after its number, or a spreadsheet's error
    r"\s*#(\d{1,9}[\s,;:)].*([\d._*x?-]\W{0,3}){16}|N/A|(VALUE|REF|NUM|NULL|DIV/0|SPILL)!|NAME\?)"
)
_STATISTIC = re.compile(r"(Number of [\w /]+|Difficulty): \w+\s*")  # qqwing's
_TITLE = re.compile(r"\d{1,9}|\W*([A-Z].{0,80}|(sudoku|puzzle|quiz|question|grid|board).{0,80})")
_GRID_WORD = re.compile(r"\s*([0-9._*xX-]{16,}|[0-9A-Z.]{100,})\s*")
_NEARLY_ALL, _SAMPLE = 0.75, 40


def line_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader:
    sizes = options.sizes
    sample = list(islice(_entries(enumerate(head, 1), options), _SAMPLE))
    found = [entry for entry in sample if entry.puzzle]
    for entry in found[:3]:
        for grid in filter(None, entry[1:3]):
            if variant := mapped_variant(grid, f"the map on line {entry.line}"):
                raise BadInput(f"{variant}.")
    first = next((entry for entry in sample if entry.puzzle or entry.error == SEVERAL), None)
    titles = _count_titles(head, first)
    sample = [entry for entry in sample if entry.line > titles]
    if _alternates(found, head, sizes):

        def read_pairs(_: Share) -> Reading:
            entries = _entries(islice(enumerate(each_line(stream), 1), titles, None), options)
            return Reading(rows.with_solutions(entries, sizes, even_wrong=True))

        return Reader("lines", read_pairs, COMMENT, sample=sample)

    def read(share: Share) -> Reading:
        text, skip = share_of_text(stream, share), 0 if share.number else titles
        if (count := text.count(b"\n", 0, 1 << 14)) < _SAMPLE and len(text) < 1 << 14:
            few = islice(enumerate(text.decode().split("\n"), 1), skip, None)
            return Reading(_entries(few, options), count)
        lines = pc.split_pattern(pa.array([text], pa.binary()).view(pa.string()), "\n").values[:-1]
        parse = partial(_in_bulk, [entry.puzzle or "" for entry in found], options)
        starts = range(skip, len(lines), rows.BATCH_ROWS)
        return Reading(
            (parse(lines.slice(at, rows.BATCH_ROWS), at + 1) for at in starts), len(lines)
        )

    return Reader("lines", read, COMMENT, splits=True, sample=sample)


def _entries(lines: Iterable[tuple[int, str]], options: ReadOptions) -> Iterator[Entry]:
    for number, line in lines:
        if not is_remark(line):
            reason = "there is no puzzle in {}; start a comment with #"
            entry = find_puzzle(number, line, options.sizes)
            entry = entry or Entry(number, None, error=reason.format(excerpt(line.strip())))
            if "comment" in options.keep:
                comment = _GRID_WORD.sub(" ", line).strip(' \t,;:|#"') or None
                entry = entry._replace(fields={"comment": comment})
            yield entry


def _alternates(found: Sequence[Entry], head: Sequence[str], sizes: Sizes) -> bool:
    """Whether each puzzle is followed by its solution. One unlabelled pair could be chance."""
    distinct = [next(run) for _, run in groupby(found, lambda entry: entry.puzzle)]
    solutions = [
        head[after.line - 1]
        for before, after in pairwise(distinct)
        if completes(after.puzzle or "", before.puzzle or "", sizes)
    ]
    is_labelled = all(re.match(r"(?i)\W*(sol|answer|key|out)", line) for line in solutions)
    return len(solutions) > max(not is_labelled, len(distinct) / 3)


def _count_titles(head: Sequence[str], first: Entry | None) -> int:
    """Text above the first puzzle is a title if it is set apart, or reads like one."""
    above = head[: first.line - 1] if first else ()
    label = head[first.line - 1].partition(first.puzzle)[0] if first and first.puzzle else ""
    if any(map(str.isalnum, label := without_numbers(label))):  # a line like it has lost its puzzle
        above = list(takewhile(lambda line: not without_numbers(line).startswith(label), above))
    above = [line.strip(' \t,;"') for line in above]
    apart = max((at for at, text in enumerate(above) if not text), default=0)
    if any(text[:1].islower() for text in above[:apart]):
        apart = 0
    titles = takewhile(lambda text: is_remark(text) or _TITLE.fullmatch(text), above[apart:])
    return apart + len(list(titles))


def is_remark(line: str) -> bool:
    """Whether a line is empty or a comment."""
    if _REMARK.match(line):
        return not _NO_REMARK.match(line[:2000])
    return not line.strip(' \t\xa0\x1a,;"') or _STATISTIC.fullmatch(line) is not None


def find_puzzle(number: int, line: str, sizes: Sizes) -> Entry | None:
    """The puzzle on a line, sound or damaged. None if nothing there was meant as one."""
    if len(line) > LONGEST_LINE:
        return Entry(number, None, error=TOO_LONG)
    if len(line) == 81 and re.fullmatch(r"[0-9.]+|(?=.*   )[1-9 ]+", line):
        return Entry(number, line.replace(" ", "."))
    line = plain(line[: 2 * LONGEST_PUZZLE]).replace("\ufeff", "")
    if entry := from_program(number, line):
        return entry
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
        return Entry(number, None, error=SEVERAL)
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
    rows = re.findall(r"[\[({]([^\[\](){}]{7,})[\])}]", line)
    is_ragged = len(rows) > 3 and len({len(row.translate(_TO_SPACES).split()) for row in rows}) > 1
    for run in () if is_ragged else _longest_runs(words):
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


def _in_bulk(sample: Sequence[str], options: ReadOptions, lines: pa.Array, first: int) -> pa.Table:
    """Parse the lines that are like the sample's all at once, and the others one by one."""
    lengths = [len(text.translate(_TO_SPACES).replace(" ", "")) for text in sample]
    cells = max((size**2 for size in options.sizes), key=lambda n: (lengths.count(n), n == 81))
    is_spaced = sample and re.match(r"\W?.[ ,;\t].[ ,;\t]", sample[0])
    usual, puzzles, solutions = (_spaced_lines if is_spaced else _usual_lines)(lines, cells)
    table = rows.parse_rows(usual + first, puzzles, solutions, options.sizes)
    is_sound = table["size"].to_numpy() == isqrt(cells)
    table = table if is_sound.all() else table.filter(is_sound)
    rest = pc.binary_length(lines).to_numpy() > 0
    rest[table["line"].to_numpy() - first] = False
    if rest.any():
        numbered = zip(
            (np.flatnonzero(rest) + first).tolist(), lines.filter(rest).to_pylist(), strict=True
        )
        bare = options._replace(keep=())
        table = pa.concat_tables([table, *rows.tabulate(_entries(numbered, bare), bare)])
        table = table.sort_by("line")
    if "comment" not in options.keep:
        return table
    found = lines.take(table["line"].to_numpy() - first)
    around = pc.utf8_trim(pc.replace_substring_regex(found, _GRID_WORD.pattern, " "), ' \t,;:|#"')
    return rows.carry(table, {"comment": pc.if_else(pc.equal(around, ""), None, around)})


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
    return rows.to_mask(pc.match_substring_regex(lines, r"^\s*[#/%;`:]"))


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
