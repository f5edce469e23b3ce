"""Tables of text with a puzzle in each row: CSV with any delimiter, and a workbook's sheets."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise, zip_longest
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from gridwright.formats.fields import Fields, each_record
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
from gridwright.formats.puzzles.rows import Reader, Reading, ReadOptions, Share
from gridwright.formats.puzzles.splitting import each_line, share_of_text

SAMPLE_ROWS = 30
_BATCH_FIELDS, _WIDEST_ROW = 1 << 19, 20_000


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

    def read(self, records: Iterable[Fields], options: ReadOptions) -> Iterator[pa.Table]:
        records, width = iter(records), len(self.columns.keys)
        while batch := list(islice(records, min(rows.BATCH_ROWS, _BATCH_FIELDS // width + 1))):
            lines, fields = zip(*batch, strict=True)
            columns = [rows.strings(column) for column in islice(zip_longest(*fields), width)]
            columns += [pa.nulls(len(batch), pa.string())] * (width - len(columns))
            yield self.parse(np.array(lines), columns, options, list(map(self._fault, fields)))

    def parse(
        self,
        lines: NDArray[np.int64],
        columns: Sequence[pa.Array],
        options: ReadOptions,
        faults: Sequence[str | None] = (),
    ) -> pa.Table:
        """Parse a batch of rows, and leave out those that hold no data."""
        table = self.columns.parse(lines, columns.__getitem__, options)
        table = rows.refuse(table, rows.strings(faults))
        doubtful = table["size"].to_numpy() == 0
        if len(self.columns.puzzle) > 1:  # a row of empty cells reads as a puzzle without clues
            doubtful |= rows.to_mask(pc.match_substring_regex(table["puzzle"], r"^\.*$"))
        if not doubtful.any():
            return table
        texts = (column.filter(doubtful).fill_null("").to_pylist() for column in columns)
        is_data = ~doubtful
        is_data[doubtful] = list(map(self._is_data, zip(*texts, strict=True)))
        return table.filter(is_data)

    def _fault(self, fields: Sequence[str]) -> str | None:
        """With a field for each square, one too many or too few moves all the squares after it."""
        if len(self.columns.puzzle) > 1 and len(fields) != self.width:
            return f"the row has {len(fields)} fields, and the others have {self.width}"
        return None

    def _is_data(self, fields: Sequence[str]) -> bool:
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
    if (
        needs_header
        and not options.format
        and not (header or options.column or cells_in_a_row(head[first].fields, options.sizes))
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
        and any(map(str.isalpha, "".join(row.fields)))
    ]
    return max(wordy, key=filled, default=None)


def _keys(fields: Sequence[str]) -> list[str]:
    return [key for key in map(column_key, fields) if key]


def csv_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """None unless the text is a table. With no header, it is safer to search each line."""
    text = "\n".join(head)
    delimiters = sorted((mark for mark in ",;\t|" if mark in text), key=text.count, reverse=True)
    for delimiter in [*delimiters, *" " * (" " in text), *"," * bool(options.format)]:
        lines = ["" if delimiter == " " and is_remark(line) else line for line in head]
        records = [row for row in each_record(lines, delimiter) if len(row.fields) <= _WIDEST_ROW]
        if not (options.format or _is_delimited(records, delimiter)):
            continue
        if table := find_table(records, options, needs_header=True):
            splits = all(after.line - before.line == 1 for before, after in pairwise(records))
            file = _Delimited(stream, delimiter, table, options)
            read = file.read_share if splits else file.read_whole
            return Reader("csv", read, table.types, table.columns.name, splits)
    return None


def _is_delimited(records: Sequence[Fields], delimiter: str) -> bool:
    """Whether the delimiter is on most lines, and not just in a title or within a list."""
    filled = [fields for _, fields in records if any(fields) and not fields[0].startswith("#")]
    counts = list(map(len, filled))
    opened = (sum(map(row[0].count, "[({")) > sum(map(row[0].count, "])}")) for row in filled)
    if sum(opened) * 2 >= len(filled):
        return False
    if delimiter == " ":
        return len(counts) > 1 and 1 < counts[-1] < 15 and counts[0] == counts[-1]
    return sum(count > 1 for count in counts) * 2 > len(counts) - 2 and max(counts) > 1


class _Delimited(NamedTuple):
    stream: IO[bytes]
    delimiter: str
    table: TextTable
    options: ReadOptions

    def read_whole(self, _: Share) -> Reading:
        """For fields that run over several lines, so that a share could start inside one."""
        return Reading(self._by_record(each_line(self.stream), self.table.first_line - 1))

    def read_share(self, share: Share) -> Reading:
        text = share_of_text(self.stream, share)
        count, skip = text.count(b"\n"), 0 if share.number else self.table.first_line - 1
        if found := self._in_bulk(text, skip, count):
            return Reading(found, count)
        return Reading(self._by_record(text.decode().split("\n")[:-1], skip), count)

    def _by_record(self, lines: Iterable[str], skip: int) -> Iterator[pa.Table]:
        records = each_record(islice(lines, skip, None), self.delimiter, skip + 1)
        return self.table.read(records, self.options)

    def _in_bulk(self, text: bytes, skip: int, count: int) -> Iterator[pa.Table] | None:
        """None unless each line is one whole row, since Arrow tells no row's line."""
        names = [str(at) for at in range(len(self.table.columns.keys))]
        if (
            self.delimiter == " "
            or len(names) != self.table.width
            or (b'"' in text and b' "' in text)
        ):
            return None
        with suppress(pa.ArrowInvalid):
            found = csv.read_csv(
                io.BytesIO(text),
                csv.ReadOptions(column_names=names, skip_rows=skip, use_threads=False),
                csv.ParseOptions(
                    delimiter=self.delimiter, newlines_in_values=True, ignore_empty_lines=False
                ),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=False
                ),
            )
            if skip + len(found) == count:
                return (
                    self.table.parse(
                        np.arange(len(batch)) + skip + 1 + at, batch.columns, self.options
                    )
                    for at in range(0, len(found), rows.BATCH_ROWS)
                    for batch in found.slice(at, rows.BATCH_ROWS).combine_chunks().to_batches()
                )
        return None
