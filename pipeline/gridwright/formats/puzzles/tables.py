"""Tables of text with a puzzle in each row: CSV with any delimiter, and a workbook's sheets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise, zip_longest
from math import inf
from statistics import mode
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from gridwright.formats.fields import Fields, each_record, each_strict_record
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
        is_rule = text.count("-") > 2 and not text.strip("-=:+ ")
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
    is_marked = len(header.fields) > 1 if header else data and _are_cells(data.fields, sizes)
    if not (is_sure or is_marked):
        return None
    below = head[head.index(header) + 1 :] if header and not data else head[first:]
    sample = [row.fields for row in below if not is_remark(" ".join(row.fields))][:SAMPLE_ROWS]
    names = header.fields if header else []
    width = mode(map(len, [*filter(None, [names]), *sample] or [[]]))
    usual = [row for row in sample if len(row) == width]
    sample = usual if usual and all(_are_cells(row, sizes) for row in usual) else sample
    if not width or not (columns := choose_columns(names, sample, options)):
        return None
    lost = (r for r in head[:first] if sum(map(bool, r.fields)) > 2 or _resembles(r, head[first]))
    first_line = header.line + 1 if header else next(lost, head[first]).line
    return TextTable(header, first_line, columns, width)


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
    least = max(2, filled(data) - 1) if data and len(data.fields) > 1 else inf
    full = [row for row in above if filled(row) >= least and not is_remark(" ".join(row.fields))]
    full = [row for row in full if any(re.search(r"[^\W\d]\w", text) for text in row.fields)]
    return max(named[::-1] or full, key=filled, default=None)


def _keys(fields: Sequence[str]) -> list[str]:
    return [key for key in map(column_key, fields) if key]


def csv_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """None unless the text is a table. With no header, it is safer to search each line."""
    if options.answer and (reader := _answer_reader(stream, head, options)):
        return reader
    text = "\n".join(head)
    delimiters = sorted((mark for mark in ",;\t|" if mark in text), key=text.count, reverse=True)
    for delimiter in [*delimiters, *" " * (" " in text), *"," * bool(options.format)]:
        lines = ["" if delimiter == " " and is_remark(line) else line for line in head]
        records = [row for row in each_record(lines, delimiter) if len(row.fields) <= _WIDEST_ROW]
        if not (options.format or _is_delimited(records, delimiter)):
            continue
        if table := find_table(records, options, bool(options.format or options.column)):
            splits = all(after.line - before.line == 1 for before, after in pairwise(records))
            read = partial(_read, stream, delimiter, table, splits, options)
            types = dict.fromkeys(table.columns.others, pa.string())
            return Reader("csv", read, types, table.columns.name, splits)
    return None


def _answer_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """A table whose header names the answers. Their text may look like anything, even like rows."""
    headers = (
        (number, delimiter)
        for number, line in enumerate(head[:SAMPLE_ROWS])
        for delimiter in ",;\t"
        if delimiter in line and options.answer in _keys(line.split(delimiter))
    )
    if not (header := next(headers, None)):
        return None

    skip, delimiter = header

    def records() -> Iterator[Fields]:
        return each_strict_record(islice(each_line(stream), skip, None), delimiter, skip + 1)

    if not (table := find_table(list(islice(records(), SAMPLE_ROWS)), options, True)):
        return None

    def read(share: Share) -> Reading:
        return Reading(table.read((r for r in records() if r.line >= table.first_line), options))

    return Reader("csv", read, dict.fromkeys(table.columns.others, pa.string()), table.columns.name)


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


def _read(
    stream: IO[bytes], mark: str, table: TextTable, splits: bool, options: ReadOptions, share: Share
) -> Reading:
    """A file whose fields run over several lines is not split: a share could start inside one."""
    text, skip = share_of_text(stream, share) if splits else b"", table.first_line - 1
    count, skip = text.count(b"\n"), 0 if share.number else skip
    found = _in_bulk(text, mark, table, skip)
    if found is None or skip + len(found) != count:  # Arrow tells no row's line
        lines = text.decode().split("\n")[:-1] if splits else each_line(stream)
        records = each_record(islice(lines, skip, None), mark, skip + 1)
        return Reading(table.read(records, options), count)

    def tables(line: int) -> Iterator[pa.Table]:
        for batch in found.to_batches():
            lines = np.arange(line, line := line + len(batch))
            yield table.data_rows(table.columns.parse(lines, batch.column, options), batch.columns)

    return Reading(tables(skip + 1), count)


def _in_bulk(text: bytes, delimiter: str, table: TextTable, skip: int) -> pa.Table | None:
    """None unless every row is whole, and every quote stands right after its delimiter."""
    names = list(map(str, range(table.width)))
    is_loose = delimiter == " " or (b'"' in text and f'{delimiter} "'.encode() in text)
    reading = csv.ReadOptions(column_names=names, skip_rows=skip, use_threads=False)
    parsing = csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False)
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    with suppress(pa.ArrowInvalid):
        if not is_loose and len(names) == len(table.columns.keys):
            return csv.read_csv(pa.BufferReader(text), reading, parsing, as_text)
    return None
