"""Spreadsheets that are laid out like the puzzle: a block of 9×9 cells, then the next.

An empty row inside a block is a row of blanks, and one outside is a gap. Which is which follows
from the blocks being evenly spaced, and failing that, from the placement in which no clues clash.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product, takewhile
from statistics import mode
from typing import IO, NamedTuple

from gridwright.formats.fields import Fields, each_record
from gridwright.formats.puzzles.drawn import are_labels, grid_entry
from gridwright.formats.puzzles.notation import (
    Sizes,
    bare,
    is_blank,
    is_cell,
    is_meant_as_puzzle,
    plain,
)
from gridwright.formats.puzzles.rows import Entry, Reader, ReadOptions, entry_reader, with_solutions
from gridwright.formats.puzzles.splitting import each_line
from gridwright_solvers.sudoku.shapes import shape_of_size, units

_LIST = re.compile(r"[\[({]\W{,9}\w{,4}\W?[,;]|[,;]\W{,9}\w{,4}\W?[\])}]")
WIDEST_GAP, _ROWS_AHEAD = 3, 2000
_UNCLEAR = "it is unclear whether the block starts or ends with an empty row; write 0 in that row"


class Frame(NamedTuple):
    """The size of a sheet's blocks, and the columns at which they may start."""

    size: int
    lefts: range
    open_ended: bool
    """A workbook does not store the empty rows at a sheet's end."""


def block_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """For CSV. None unless its rows are those of blocks, and not of a program's list."""
    delimiter = max(",;\t", key="".join(head).count)
    is_sheet = any(t.count(delimiter) > 2 for t in head) and not any(map(_LIST.search, head))
    if not (is_sheet and (frame := find_frame(list(each_record(head, delimiter)), options.sizes))):
        return None
    first, every = (each_block(each_record(t, delimiter), frame) for t in (head, each_line(stream)))
    return entry_reader("blocks", first, with_solutions(every, options.sizes))


def find_frame(head: Sequence[Fields], sizes: Sizes, open_ended: bool = False) -> Frame | None:
    filled = [fields for _, fields in map(_trimmed, head) if any(fields)]
    body = [fields for fields in filled if not _is_title(fields)]
    has_lines = any(is_meant_as_puzzle(text, sizes) for row in body for text in row)
    if len(body) < max(2, len(filled) / 2) or has_lines:
        return None
    if 9 in sizes and [(row[0], len(row)) for row in body[:9]] == [(str(n), 10) for n in range(9)]:
        return Frame(9, range(1, 2), open_ended)  # after the index that pandas writes
    rows = list(filter(_labels_columns, filled))[:1] or body
    used = [at for row in rows for at, text in enumerate(row) if text and is_cell(text)]
    first, last, width = min(used), max(used), max(map(len, body))
    digits = {bare(t) for row in body for t in row[first:] if is_cell(t) and not is_blank(t)}
    fitting = [size for size in sizes if size > last - first and size >= len(digits) - 2]
    if not fitting or not (open_ended or width >= min(fitting) - 1):
        return None
    size = width if width in fitting else min(fitting)
    rightmost = first if open_ended else min(first, max(width - size, 0))
    return Frame(size, range(max(last + 1 - size, 0), rightmost + 1), open_ended)


def each_block(records: Iterable[Fields], frame: Frame) -> Iterator[Entry]:
    rows, title = list[Fields](), None
    for line, fields in map(_trimmed, records):
        is_title = _is_title(fields) or (len(fields) == 1 and fields[0] and not frame.open_ended)
        if not is_title and (fields != [""] or frame.open_ended):
            rows.append(Fields(line, fields))
        elif is_title or len(rows) * 3 > frame.size * 2:  # a bare line may also part two bands
            yield from _Section(rows, frame, title).entries()
            rows, title = [], " ".join(filter(None, fields)) or None
            yield from (Entry(line, f) for f in fields if is_meant_as_puzzle(f, (frame.size,)))
    yield from _Section(rows, frame, title, frame.size // 3 * frame.open_ended).entries()


class _Section(NamedTuple):
    """The rows between two titles. A block's place is its top row and its left column."""

    rows: Sequence[Fields]
    frame: Frame
    title: str | None
    unstored: int = 0

    def entries(self) -> Iterator[Entry]:
        size, end = self.frame.size, int(self._starts_with_column_numbers())
        filled, found = [at for at, row in enumerate(self.rows) if any(row.fields)], list[Entry]()
        while filled := [at for at in filled if at >= end]:
            places = list(product(self._spacings(filled[:_ROWS_AHEAD], end), self.frame.lefts))
            if not places:  # with no gap before the odd rows, the fault may lie in any block
                top, found = (0, []) if filled[0] == end else (filled[0], found)
                short = f"a block has {(len(self.rows) - top) % size} of its {size} rows"
                found.append(Entry(self.rows[top].line, None, error=short))
                break
            doubts = [self._doubt(*place) if len(places) > 1 else () for place in places]
            best = [place for place, d in zip(places, doubts, strict=True) if d == min(doubts)]
            (tops, left), end = best[0], best[0][0][-1] + size
            for top in tops:
                unclear = Entry(self.rows[top].line, None, error=_UNCLEAR)
                found.append(self._entry(top, left) if all(top in t for t, _ in best) else unclear)
        return (entry._replace(fields={"comment": self.title}) for entry in found)

    def _starts_with_column_numbers(self) -> bool:
        """1 to 9 may be a row of clues, but not where it is one row too many."""
        size, rows = self.frame.size, self.rows
        if len(rows) <= size or not are_labels([*filter(None, rows[0].fields)], size):
            return False
        unbroken = len(list(takewhile(lambda row: any(row.fields), rows)))
        is_odd = len(rows) % size == 1 and self._clashes(0, self.frame.lefts[-1]) > 0
        return is_odd or (unbroken > size and unbroken % size == 1)

    def _spacings(self, filled: Sequence[int], end: int) -> list[tuple[int, ...]]:
        """Every even spacing of blocks that leaves out no filled row; or else of one block."""
        size, last = self.frame.size, len(self.rows) + self.unstored - self.frame.size
        tops = range(max(end, filled[0] - size + 1), min(filled[0], last) + 1)
        even = {
            tuple(sorted({at - (at - top) % period for at in filled}))
            for top, period in product(tops, range(size, size + WIDEST_GAP + 1))
            if all((at - top) % period < size for at in filled)
        }
        alone = [top for top in tops if top + size not in filled] or tops
        return sorted({s for s in even if s[-1] <= last} or {(top,) for top in alone})

    def _doubt(self, tops: Sequence[int], left: int) -> tuple[int, ...]:
        overhangs = tops[-1] + self.frame.size > len(self.rows)
        is_set_in = self.title is not None or (tops[0], left) != (0, 0)
        return sum(self._clashes(top, left) for top in tops), len(tops), is_set_in, overhangs

    def _clashes(self, top: int, left: int) -> int:
        cells, shape = list(map(bare, self._cells(top, left))), shape_of_size(self.frame.size)
        clues = ([cells[at] for at in u if not is_blank(cells[at])] for u in units(shape).tolist())
        return sum(len(digits) - len(set(digits)) for digits in clues)

    def _entry(self, top: int, left: int) -> Entry:
        size, rows = self.frame.size, self.rows[top : top + self.frame.size]
        has_labels = all(any(fields[:left]) for _, fields in rows)
        width, filled = mode(len(fields) for _, fields in rows), [f for _, f in rows if any(f)]
        # A writer that leaves out the empty cells at a row's end does so in every row.
        is_cut = self.frame.open_ended or (all(f[-1] for f in filled) and not all(map(all, filled)))
        for line, fields in rows:
            outside = fields[left + size :] + ([] if has_labels else fields[:left])
            is_odd = len(fields) != width and (len(fields) < left + size or not fields[-1])
            if (is_odd and not is_cut) or any(map(is_cell, filter(None, outside))):
                reason = f"line {line} lacks a cell, or has one outside the block"
                return Entry(rows[0].line, None, error=reason)
        cells = self._cells(top, left)
        blanks = ("", "0") if cells.count("0") < 3 and size <= 9 else ("",)  # as `_UNCLEAR` advises
        cells = ["." if cell in blanks else cell.replace(" ", "_") for cell in cells]
        return grid_entry(rows[0].line, cells)

    def _cells(self, top: int, left: int) -> list[str]:
        size = self.frame.size
        rows = [fields[left:] for _, fields in self.rows[top : top + size]] + [[]] * size
        return [cell for row in rows[:size] for cell in (row + [""] * size)[:size]]


def _trimmed(record: Fields) -> Fields:
    return Fields(record.line, [plain(field).strip() for field in record.fields])


def _is_title(fields: Sequence[str]) -> bool:
    texts = [text for text in fields if text]
    return bool(texts) and (sum(map(is_cell, texts)) * 2 <= len(texts) or _labels_columns(fields))


def _labels_columns(fields: Sequence[str]) -> bool:
    """1 to 9 are known for labels by the empty corner before them."""
    labels = "".join(fields) + "," * (len(fields) == 10 and not fields[0])
    known = ("012345678", "ABCDEFGHI", "123456789,")
    return labels.startswith(known) and sum(map(bool, fields)) == 9
