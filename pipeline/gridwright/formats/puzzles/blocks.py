"""Spreadsheets that are laid out like the puzzle: a block of 9×9 cells, then the next.

An empty row inside a block is a row of blanks, and one outside is a gap. Which is which follows
from the blocks being evenly spaced, and failing that, from the placement in which no clues clash.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import IO, NamedTuple

from gridwright.formats.fields import Fields, each_record
from gridwright.formats.puzzles.literals import BRACKET
from gridwright.formats.puzzles.notation import Sizes, is_blank, is_cell, is_meant_as_puzzle, plain
from gridwright.formats.puzzles.rows import (
    COMMENT,
    Entry,
    Reader,
    Reading,
    ReadOptions,
    with_solutions,
)
from gridwright.formats.puzzles.splitting import each_line
from gridwright.formats.puzzles.variants import mapped_variant
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import BLANK, SYMBOLS, shape_of_size, units

WIDEST_GAP = 3
_HELD_ROWS = 2000


class Frame(NamedTuple):
    """The size of a sheet's blocks, and the columns at which they may start."""

    size: int
    lefts: range
    open_ended: bool = False
    """A workbook does not store the empty rows at a sheet's end."""


class Block(NamedTuple):
    top: int
    left: int


def block_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """For CSV. None unless its rows are those of blocks, and not of a program's list."""
    delimiter = max(",;\t", key="".join(head).count)
    delimited = [line for line in head if line.count(delimiter) > 2]
    if not delimited or sum(bool(BRACKET.search(line)) for line in delimited) * 5 > len(delimited):
        return None
    records = list(each_record(head, delimiter))
    if not (frame := find_frame(records, options.sizes)):
        return None

    def read(_: object) -> Reading:
        entries = each_block(each_record(each_line(stream), delimiter), frame)
        return Reading(with_solutions(entries, options.sizes))

    return Reader("blocks", read, COMMENT, sample=list(each_block(records, frame)))


def find_frame(head: Sequence[Fields], sizes: Sizes, open_ended: bool = False) -> Frame | None:
    records = [_trimmed(record) for record in head]
    body = [fields for _, fields in records if any(fields) and not _is_title(fields)]
    if len(body) < 2 or len(body) * 2 < sum(any(fields) for _, fields in records):
        return None
    if any(is_meant_as_puzzle(text, sizes) for row in body for text in row):
        return None
    labels = next((fields for _, fields in records if _labels_columns(fields)), None)
    used = [
        at
        for row in ([labels] if labels else body)
        for at, text in enumerate(row)
        if text and is_cell(text)
    ]
    first, last, width = min(used), max(used), max(map(len, body))
    digits = {text for row in body for text in row[first:] if is_cell(text) and not is_blank(text)}
    fitting = [size for size in sizes if size > last - first and size >= len(digits) - 2]
    if not fitting or not (open_ended or width >= min(fitting) - 1):
        return None
    size = width if width in fitting else min(fitting)
    rightmost = first if open_ended else min(first, max(width - size, 0))
    return Frame(size, range(max(last + 1 - size, 0), rightmost + 1), open_ended)


def each_block(records: Iterable[Fields], frame: Frame) -> Iterator[Entry]:
    section: list[Fields] = []
    title: str | None = None
    for record in map(_trimmed, records):
        is_title = _is_title(record.fields)
        is_bare_line = record.fields == [""] and not frame.open_ended
        if not is_title and not is_bare_line:
            section.append(record)
        elif is_title or len(section) * 3 > frame.size * 2:  # a bare line may also part two bands
            yield from _Section(section, frame, title).entries()
            section, title = [], " ".join(filter(None, record.fields)) or None
            for text in record.fields:
                if is_meant_as_puzzle(text, (frame.size,)):
                    yield Entry(record.line, text)
        if len(section) > _HELD_ROWS:
            held = _Section(section, frame, title, goes_on=True)
            yield from held.entries()
            section = section[held.end :]
    yield from _Section(section, frame, title, is_last=True).entries()


@dataclass
class _Section:
    """The rows between two titles."""

    rows: Sequence[Fields]
    frame: Frame
    title: str | None
    goes_on: bool = False
    is_last: bool = False
    end: int = 0
    """The rows before this one have been read."""

    def entries(self) -> Iterator[Entry]:
        size = self.frame.size
        stop = len(self.rows) - (2 * size if self.goes_on else 0)
        filled = [at for at, row in enumerate(self.rows) if any(row.fields)]
        if self._starts_with_column_numbers():
            self.end = 1
        while waiting := [at for at in filled if self.end <= at < stop]:
            layouts = self._even_layouts(waiting) or self._single_blocks(waiting[0])
            if not layouts:
                count = len(self.rows) - waiting[0]
                yield self._malformed(waiting[0], f"the block has {count} of its {size} rows")
                layouts = [[Block(waiting[0], 0)]]
            else:
                yield from self._best(layouts)
            self.end = layouts[0][-1].top + size
        self.end = max(self.end, stop)

    def _starts_with_column_numbers(self) -> bool:
        """1 to 9 may be a row of clues, but not where it is one row too many."""
        size = self.frame.size
        if len(self.rows) <= size or "".join(self.rows[0].fields) != SYMBOLS[:size]:
            return False
        unbroken = len(list(takewhile(lambda row: any(row.fields), self.rows)))
        if unbroken > size and unbroken % size == 1 and not self.goes_on:
            return True
        return len(self.rows) % size == 1 and self._clashes(Block(0, self.frame.lefts[-1])) > 0

    def _even_layouts(self, filled: Sequence[int]) -> list[list[Block]]:
        """Every even spacing of blocks that leaves out no filled row."""
        size, spacings = self.frame.size, set()
        for first in self._tops(filled[0]):
            for period in range(size, size + WIDEST_GAP + 1):
                if all((at - first) % period < size for at in filled):
                    tops = tuple(sorted({at - (at - first) % period for at in filled}))
                    spacings.add(tops)
        fitting = [tops for tops in sorted(spacings) if self._fits(tops[-1])]
        return [[Block(top, left) for top in tops] for tops in fitting for left in self.frame.lefts]

    def _single_blocks(self, row: int) -> list[list[Block]]:
        tops = [top for top in self._tops(row) if self._fits(top)]
        before_a_gap = [top for top in tops if not any(self._fields(top + self.frame.size))]
        return [[Block(top, left)] for top in before_a_gap or tops for left in self.frame.lefts]

    def _best(self, layouts: list[list[Block]]) -> Iterator[Entry]:
        """Read the likeliest layout, which is moved to the front."""
        rivals = []
        if len(layouts) > 1:
            doubts = {tuple(layout): self._doubt(layout) for layout in layouts}
            layouts.sort(key=lambda layout: doubts[tuple(layout)])
            rivals = [
                {top for top, _ in layout}
                for layout, doubt in doubts.items()
                if doubt == min(doubts.values())
            ]
        for block in layouts[0]:
            if all(block.top in tops for tops in rivals):
                yield self._entry(block)
            else:
                yield self._malformed(
                    block.top,
                    "it is unclear whether the block starts or ends with an empty row; "
                    "write 0 in a cell of that row",
                )

    def _doubt(self, layout: Sequence[Block]) -> tuple[int, ...]:
        overhangs = layout[-1].top + self.frame.size > len(self.rows)
        is_set_in = self.title is not None or layout[0] != Block(0, 0)
        return sum(map(self._clashes, layout)), len(layout), is_set_in, overhangs

    def _clashes(self, block: Block) -> int:
        cells, clashes = self._cells(block), 0
        for unit in units(shape_of_size(self.frame.size)).tolist():
            digits = Counter(cells[at] for at in unit if not is_blank(cells[at]))
            clashes += digits.total() - len(digits)
        return clashes

    def _entry(self, block: Block) -> Entry:
        size = self.frame.size
        rows = self.rows[block.top : block.top + size]
        has_labels = all(any(fields[: block.left]) for _, fields in rows)
        for line, fields in rows:
            outside = fields[block.left + size :] + ([] if has_labels else fields[: block.left])
            if any(text and is_cell(text) for text in outside):
                return self._malformed(block.top, f"line {line} has a cell outside the block")
        cells = (cell.replace(" ", "_") or BLANK for cell in self._cells(block))
        if variant := mapped_variant(text := " ".join(cells), f"the map at line {rows[0].line}"):
            raise BadInput(f"{variant}.")
        if text.count("0") < 3:  # which stand for an empty row, as `_best` advises
            text = re.sub(r"\b0\b(?<!\.0)", BLANK, text) if size <= 9 else text
        return Entry(rows[0].line, text, fields={"comment": self.title})

    def _malformed(self, top: int, reason: str) -> Entry:
        return Entry(self.rows[top].line, None, error=reason, fields={"comment": self.title})

    def _cells(self, block: Block) -> list[str]:
        size, padding = self.frame.size, [""] * (block.left + self.frame.size)
        rows = (self._fields(at) + padding for at in range(block.top, block.top + size))
        return [cell for row in rows for cell in row[block.left : block.left + size]]

    def _fields(self, row: int) -> list[str]:
        return self.rows[row].fields if row < len(self.rows) else []

    def _tops(self, row: int) -> range:
        return range(max(self.end, row - self.frame.size + 1), row + 1)

    def _fits(self, top: int) -> bool:
        unstored = self.frame.size // 3 if self.is_last and self.frame.open_ended else 0
        return top + self.frame.size <= len(self.rows) + unstored


def _trimmed(record: Fields) -> Fields:
    return Fields(record.line, [plain(field).strip() for field in record.fields])


def _is_title(fields: Sequence[str]) -> bool:
    texts = [text for text in fields if text]
    return bool(texts) and (sum(map(is_cell, texts)) * 2 <= len(texts) or _labels_columns(fields))


def _labels_columns(fields: Sequence[str]) -> bool:
    return "".join(fields) in ("012345678", "ABCDEFGHI") and sum(map(bool, fields)) == 9
