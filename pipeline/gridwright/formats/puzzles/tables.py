"""Tables of text with a puzzle in each row: CSV with any delimiter, and a workbook's sheets."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.columns import (
    Columns,
    cells_in_a_row,
    choose_columns,
    names_puzzles,
)
from gridwright.formats.puzzles.lines import is_remark
from gridwright.formats.puzzles.names import column_key
from gridwright.formats.puzzles.notation import is_cell, is_meant_as_puzzle, without_numbers
from gridwright.formats.puzzles.rows import Reading, ReadOptions, Share
from gridwright.formats.puzzles.splitting import LONGEST_LINE, TOO_LONG, each_line, share_of_lines

SAMPLE_ROWS = 30
MOST_LINES_IN_A_ROW = 100
_BATCH_FIELDS = 1 << 19


class Fields(NamedTuple):
    line: int
    fields: list[str]


class TextTable(NamedTuple):
    """Where a table's rows begin, and what its columns are."""

    header: Fields | None
    first_line: int
    columns: Columns
    width: int
    """How many fields most rows have."""

    @property
    def types(self) -> dict[str, pa.DataType]:
        return dict.fromkeys(self.columns.others, pa.string())

    @property
    def batch_rows(self) -> int:
        return min(rows.BATCH_ROWS, _BATCH_FIELDS // len(self.columns.keys) + 1)

    def read(self, records: Iterable[Fields], options: ReadOptions) -> Iterator[pa.Table]:
        records = iter(records)
        while batch := list(islice(records, self.batch_rows)):
            lines, fields = zip(*batch, strict=True)
            yield self.parse(np.array(lines), pa.array(fields, pa.list_(pa.string())), options)

    def parse(self, lines: NDArray[np.int64], fields: pa.Array, options: ReadOptions) -> pa.Table:
        """Parse a batch of rows, each a list of fields, and leave out those that hold no data."""
        starts, values = fields.offsets.to_numpy(), fields.values
        counts = np.diff(starts)

        def column(at: int) -> pa.Array:
            return values.take(pa.array(starts[:-1] + at, mask=counts <= at))

        table = self.columns.parse(lines, column, options)
        if len(self.columns.puzzle) > 1:
            table = self._refuse_shifted(table, counts)
        doubtful = table["size"].to_numpy() == 0
        if len(self.columns.puzzle) > 1:  # a row of empty cells reads as a puzzle without clues
            doubtful |= rows.to_mask(pc.match_substring_regex(table["puzzle"], r"^\.*$"))
        if not doubtful.any():
            return table
        is_data = ~doubtful
        is_data[doubtful] = [self._is_data(row) for row in fields.filter(doubtful).to_pylist()]
        too_long = pc.equal(column(0), TOO_LONG).fill_null(False)
        table = rows.replace(table, error=pc.if_else(too_long, TOO_LONG, table["error"]))
        return table.filter(is_data)

    def _refuse_shifted(self, table: pa.Table, counts: NDArray[np.int32]) -> pa.Table:
        """With a field for each square, one too many or too few moves all the squares after it."""
        sizes = table["size"].to_numpy()
        shifted = (counts != self.width) & (sizes > 0)
        if not shifted.any():
            return table
        reasons = rows.strings(
            f"the row has {count} fields, and the others have {self.width}"
            for count in counts[shifted]
        )
        return rows.replace(
            table,
            puzzle=pc.if_else(shifted, None, table["puzzle"]),
            size=pa.array(np.where(shifted, 0, sizes), pa.int8()),
            error=pc.replace_with_mask(table["error"].combine_chunks(), shifted, reasons),
        )

    def _is_data(self, fields: list[str]) -> bool:
        """Not an empty row, a comment, a rule, or the header again where files were joined."""
        text = " ".join(fields).strip()
        is_rule = "---" in text and not text.strip("-=:+ ")
        is_header = self.header is not None and _keys(fields) == _keys(self.header.fields)
        return not (is_rule or is_header or (is_remark(text) and not text.startswith("#" * 6)))


def find_table(
    head: Sequence[Fields], options: ReadOptions, needs_header: bool = False
) -> TextTable | None:
    """Find the header under any title, and the puzzles under that.

    With `needs_header`, only a cell for each square or `options.column` can make up for one.
    """
    head = [record for record in head if any(map(str.strip, record.fields))]
    first = next((at for at, row in enumerate(head) if _has_puzzle(row.fields, options)), len(head))
    header: Fields | None
    if first < len(head) and _numbers_columns(head[first].fields):
        header, first = head[first], first + 1
    else:
        header = _header(head[:first], head[first] if first < len(head) else None, options)
    if header is None and first == len(head):
        return None
    if needs_header and not (
        header or options.column or cells_in_a_row(head[first].fields, options.sizes)
    ):
        return None
    if needs_header and header and len(header.fields) == 1 and not options.column:
        return None  # a title, over grids whose borders pass for delimiters
    below = head[head.index(header) + 1 :] if header and first == len(head) else head[first:]
    sample = [row.fields for row in below if not is_remark(" ".join(row.fields))]
    sample = sample[:SAMPLE_ROWS]
    widths = Counter(map(len, [*([header.fields] if header else []), *sample]))
    width = max(widths, key=widths.__getitem__, default=0)
    usual = [row for row in sample if len(row) == width]
    if usual and all(cells_in_a_row(row, options.sizes) for row in usual):
        sample = usual
    columns = choose_columns(header.fields if header else [], sample, options)
    if columns is None:
        return None
    if header:
        return TextTable(header, header.line + 1, columns, width)
    damaged = [
        row
        for row in head[:first]
        if sum(map(bool, row.fields)) > 2 or _resembles(row, head[first])
    ]
    return TextTable(None, [*damaged, head[first]][0].line, columns, width)


def _resembles(row: Fields, data: Fields) -> bool:
    """Whether a row above the first puzzle is one that lost its own, rather than a header."""
    return len(row.fields) == len(data.fields) and any(
        0 < len(theirs.strip()) < 16 and without_numbers(ours) == without_numbers(theirs)
        for ours, theirs in zip(row.fields, data.fields, strict=True)
    )


def _has_puzzle(fields: Sequence[str], options: ReadOptions) -> bool:
    if is_remark(fields[0]) and fields[0].strip():
        return False
    sizes = options.sizes
    return cells_in_a_row(fields, sizes) or any(is_meant_as_puzzle(text, sizes) for text in fields)


def _numbers_columns(fields: Sequence[str]) -> bool:
    """Whether a row is a header such as 0 to 80, which would pass for cells."""
    numbers = [int(field) for field in fields if field.isdecimal() and len(field) < 4]
    return len(numbers) > 25 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _header(above: Sequence[Fields], data: Fields | None, options: ReadOptions) -> Fields | None:
    def names_the_puzzles(name: str) -> bool:
        return names_puzzles(name) or column_key(name) == column_key(options.column or "puzzle")

    def filled(row: Fields) -> int:
        return sum(bool(field.strip()) for field in row.fields)

    above = [row for row in above if not (data and _resembles(row, data))]
    named = [row for row in above if any(map(names_the_puzzles, row.fields))]
    if named:
        return max(reversed(named), key=filled)
    wordy = [
        row
        for row in above
        if data
        and filled(row) >= max(2, filled(data) - 1)
        and not is_remark(" ".join(row.fields))
        and not all(is_cell(field.strip()) for field in row.fields)
    ]
    return max(wordy, key=filled, default=None)


def _keys(fields: Sequence[str]) -> list[str]:
    return [key for key in map(column_key, fields) if key]


@dataclass(frozen=True)
class Delimited:
    stream: IO[bytes]
    delimiter: str
    table: TextTable
    splits: bool
    """False if fields run over several lines, so that a share could start inside one."""
    options: ReadOptions

    @property
    def columns(self) -> Mapping[str, pa.DataType]:
        return self.table.types

    def read(self, share: Share) -> Reading:
        if self.splits:
            lines = share_of_lines(self.stream, share)
            skip = 0 if share.number else self.table.first_line - 1
            return Reading(self._read_lines(lines.slice(skip), skip + 1), len(lines))
        if share.number:
            return Reading([])
        records = each_record(each_line(self.stream), self.delimiter)
        data = (record for record in records if record.line >= self.table.first_line)
        return Reading(self.table.read(data, self.options))

    def _read_lines(self, lines: pa.Array, first_line: int) -> Iterator[pa.Table]:
        step = self.table.batch_rows
        batches = [lines.slice(start, step) for start in range(0, len(lines), step)]
        if not self._is_plain(lines):
            texts = (line for batch in batches for line in batch.to_pylist())
            yield from self.table.read(each_record(texts, self.delimiter, first_line), self.options)
            return
        for number, batch in enumerate(batches):
            if pc.any(pc.match_substring(batch, '"')).as_py():
                batch = pc.replace_substring(batch, '"', "")
            numbers = np.arange(len(batch)) + first_line + number * step
            yield self.table.parse(numbers, pc.split_pattern(batch, self.delimiter), self.options)

    def _is_plain(self, lines: pa.Array) -> bool:
        """Whether every delimiter parts two fields, and every quote is just around one."""
        if self.delimiter == " " or (pc.max(pc.binary_length(lines)).as_py() or 0) > LONGEST_LINE:
            return False
        field = f'("[^"{self.delimiter}]*"|[^"{self.delimiter}]*)'
        pattern = f"^{field}([{self.delimiter}]{field})*$"
        quoted = lines.filter(pc.match_substring(lines, '"'))
        return bool(rows.to_mask(pc.match_substring_regex(quoted, pattern)).all())


def each_record(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[Fields]:
    """Split lines into fields. A quote that never closes spoils its own line and no other."""
    source = iter(lines)
    ahead: deque[str] = deque()

    def continued(line: str) -> Iterator[str]:
        yield line + "\n"
        for position in range(MOST_LINES_IN_A_ROW):
            ahead.extend(
                islice(source, position + 1 - len(ahead)) if position >= len(ahead) else ()
            )
            if position < len(ahead):
                yield ahead[position] + "\n"

    number = first_line
    while (line := ahead.popleft() if ahead else next(source, None)) is not None:
        taken = 1
        if len(line) > LONGEST_LINE:
            fields = [TOO_LONG]
        elif delimiter == " " or '"' not in line:
            fields = line.split(None if delimiter == " " else delimiter)
        else:
            reader = csv.reader(
                continued(line), delimiter=delimiter, skipinitialspace=True, strict=True
            )
            try:
                fields, taken = next(reader), reader.line_num
            except csv.Error:
                fields = []
            if not fields or (taken > 1 and _has_swallowed_a_row(fields, delimiter)):
                fields, taken = [field.strip().strip('"') for field in line.split(delimiter)], 1
        yield Fields(number, fields)
        number += taken
        for _ in range(taken - 1):
            ahead.popleft()


def _has_swallowed_a_row(fields: Sequence[str], delimiter: str) -> bool:
    """Two stray quotes make one field of the rows between them, puzzles and all."""
    between = re.escape(delimiter)
    pattern = rf"{between}[\d._*xX-]{{81}}[{between}\n]|\n[\d._*xX-]{{81}}{between}"
    return any("\n" in field and re.search(pattern, field) for field in fields)
