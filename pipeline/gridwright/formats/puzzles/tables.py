"""Tables of text with a puzzle in each row: CSV with any delimiter, and a workbook's sheets."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise, zip_longest
from statistics import mode
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from gridwright.formats.fields import Fields, each_record
from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.columns import Columns, choose_columns, names_puzzles
from gridwright.formats.puzzles.lines import is_remark
from gridwright.formats.puzzles.names import column_key
from gridwright.formats.puzzles.notation import Sizes, is_cell, is_meant_as_puzzle, without_numbers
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
            # With a field for each square, one too many or too few moves all the squares after it.
            fault = f"the row has {{}} fields, and the others have {self.width}"
            faults = [fault.format(len(row)) if len(row) != self.width else None for row in fields]
            table = self.columns.parse(np.array(lines), columns.__getitem__, options)
            table = rows.refuse(table, rows.strings(faults * (len(self.columns.puzzle) > 1)))
            yield self.data_rows(table, columns)

    def data_rows(self, table: pa.Table, columns: Sequence[pa.Array]) -> pa.Table:
        """The parsed rows without those that hold no data."""
        doubtful = table["size"].to_numpy() == 0
        if len(self.columns.puzzle) > 1:  # a row of empty cells reads as a puzzle without clues
            doubtful |= rows.matches(table["puzzle"], r"^\.*$")
        if not doubtful.any():
            return table
        texts = (column.filter(doubtful).fill_null("").to_pylist() for column in columns)
        is_data = ~doubtful
        is_data[doubtful] = list(map(self._is_data, zip(*texts, strict=True)))
        return table.filter(is_data)

    def _is_data(self, fields: Sequence[str]) -> bool:
        """Not an empty row, a comment, a rule, or the header again where files were joined."""
        text = " ".join(fields).strip()
        is_rule = "---" in text and not text.strip("-=:+ ")
        is_header = self.header is not None and _keys(fields) == _keys(self.header.fields)
        return not (is_rule or is_header or (is_remark(text) and not text.startswith("#" * 6)))


def find_table(head: Sequence[Fields], options: ReadOptions, is_sure: bool) -> TextTable | None:
    """Find the header under any title, and the puzzles under that.

    Unless it `is_sure` to be a table, it needs a header, or else a column for each square.
    """
    head, sizes = [record for record in head if any(map(str.strip, record.fields))], options.sizes
    first = next((at for at, row in enumerate(head) if _has_puzzle(row.fields, sizes)), len(head))
    data = head[first] if first < len(head) else None
    header = _header(head[:first], data, options)
    numbers = [int(f) for f in (data.fields if data else ()) if f.isdecimal() and len(f) < 4]
    if len(numbers) > 25 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        header, first = data, first + 1  # such as 0 to 80, which would pass for cells
    if not is_sure and not (
        len(header.fields) > 1 if header else data and _are_cells(data.fields, sizes)
    ):
        return None
    below = head[head.index(header) + 1 :] if header and not data else head[first:]
    sample = [row.fields for row in below if not is_remark(" ".join(row.fields))][:SAMPLE_ROWS]
    names = header.fields if header else []
    width = mode(map(len, [*filter(None, [names]), *sample] or [[]]))
    usual = [row for row in sample if len(row) == width]
    is_of_cells = usual and all(_are_cells(row, sizes) for row in usual)
    if not width or not (
        columns := choose_columns(names, usual if is_of_cells else sample, options)
    ):
        return None
    if header:
        return TextTable(header, header.line + 1, columns, width)
    damaged = (
        r for r in head[:first] if sum(map(bool, r.fields)) > 2 or _resembles(r, head[first])
    )
    return TextTable(None, next(damaged, head[first]).line, columns, width)


def _resembles(row: Fields, data: Fields) -> bool:
    """Whether a row above the first puzzle is one that lost its own, rather than a header."""
    return len(row.fields) == len(data.fields) and any(
        0 < len(theirs.strip()) < 16 and without_numbers(ours) == without_numbers(theirs)
        for ours, theirs in zip(row.fields, data.fields, strict=True)
    )


def _has_puzzle(fields: Sequence[str], sizes: Sizes) -> bool:
    if is_remark(fields[0]) and fields[0].strip():
        return False
    return _are_cells(fields, sizes) or any(is_meant_as_puzzle(text, sizes) for text in fields)


def _are_cells(row: Sequence[str], sizes: Sizes) -> bool:
    """Whether a row could be a whole puzzle with one cell for each square."""
    filled = [cell.strip() for cell in row if cell.strip()]
    return len(row) >= min(sizes) ** 2 and sum(map(is_cell, filled)) * 2 > len(filled)


def _header(above: Sequence[Fields], data: Fields | None, options: ReadOptions) -> Fields | None:
    """The fullest row that names the puzzles; or else that is as full as the data, and in words."""

    def filled(row: Fields) -> int:
        return sum(bool(field.strip()) for field in row.fields)

    above = [row for row in above if not (data and _resembles(row, data))]
    wanted = column_key(options.column or "puzzle")
    named = [r for r in above if wanted in _keys(r.fields) or any(map(names_puzzles, r.fields))]
    wordy = [
        r for r in above if any(f.lower().islower() and not is_cell(f.strip()) for f in r.fields)
    ]
    full = [
        row
        for row in wordy
        if data and len(data.fields) > 1 and filled(row) >= max(2, filled(data) - 1)
    ]
    full = [row for row in full if not is_remark(" ".join(row.fields))]
    return max(named[::-1] or full, key=filled, default=None)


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
        if table := find_table(records, options, bool(options.format or options.column)):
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
        is_long = any(len(field) > 15 for row in filled for field in row)
        return is_long and len(counts) > 1 and 1 < counts[-1] < 15 and counts[0] == counts[-1]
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
        names = list(map(str, range(self.table.width)))
        if (
            self.delimiter == " "
            or len(names) != len(self.table.columns.keys)
            or self._has_loose_quotes(text)
        ):
            return None
        reading = csv.ReadOptions(
            column_names=names, skip_rows=skip, use_threads=False, block_size=1 << 22
        )
        parsing = csv.ParseOptions(delimiter=self.delimiter, ignore_empty_lines=False)
        as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        with suppress(pa.ArrowInvalid):
            found = csv.read_csv(pa.BufferReader(text), reading, parsing, as_text)
            if skip + len(found) == count:
                return self._tables(found.to_batches(), skip + 1)
        return None

    def _has_loose_quotes(self, text: bytes) -> bool:
        return b'"' in text and f'{self.delimiter} "'.encode() in text

    def _tables(self, batches: Iterable[pa.RecordBatch], line: int) -> Iterator[pa.Table]:
        for batch in batches:
            lines = np.arange(line, line := line + len(batch))
            table = self.table.columns.parse(lines, batch.column, self.options)
            yield self.table.data_rows(table, batch.columns)
