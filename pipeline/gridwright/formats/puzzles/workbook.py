"""Excel workbooks. Each sheet is a table or a run of blocks; one of mere notes is passed over."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import openpyxl
import pyarrow as pa

from gridwright.formats.fields import Fields
from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.blocks import Frame, each_block, find_frame
from gridwright.formats.puzzles.rows import Entry, Reader, Reading, ReadOptions
from gridwright.formats.puzzles.tables import TextTable, find_table
from gridwright_solvers.errors import BadInput

LARGEST_UNPACKED = 1 << 30
LARGEST_SHARED = 1 << 27
"""Everything but the sheets themselves is held in memory."""

Layout = TextTable | Frame | Entry
_DAMAGED = "it is a damaged workbook"
_DIGITS = re.compile(r"\d|[\d.|_ ]{9,}")
_MOST_ROWS, _MOST_COLUMNS, _HEAD_ROWS = 1 << 20, 2048, 200


def workbook_reader(stream: IO[bytes], archive: zipfile.ZipFile, options: ReadOptions) -> Reader:
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    shared = sum(size for name, size in sizes.items() if "worksheets/" not in name)
    if sum(sizes.values()) > LARGEST_UNPACKED or shared > LARGEST_SHARED:
        raise BadInput("it unpacks to over 1 GB, or 128 MB of text, the limit. Save it as CSV.")
    try:
        is_strict = b"purl.oclc.org/ooxml/spreadsheetml" in archive.read("xl/workbook.xml")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = None if is_strict else openpyxl.load_workbook(stream, True, data_only=True)
    except Exception as error:  # openpyxl passes on whatever a damaged part raises
        raise BadInput(f"{_DAMAGED}: {error}") from None
    if book is None:
        raise BadInput("it is a Strict Open XML workbook. Save it as an Excel Workbook, or as CSV.")
    sheets = {sheet: layout for sheet in book.worksheets if (layout := _layout(sheet, options))}
    if all(isinstance(layout, Entry) for layout in sheets.values()):
        raise BadInput("no sheet holds puzzles.")
    chosen = [layout.columns for layout in sheets.values() if isinstance(layout, TextTable)]
    keys = ["sheet", *(key for columns in chosen for key in columns.others)]
    types = dict.fromkeys(keys + ["comment"] * (len(chosen) < len(sheets)), pa.string())
    options = options._replace(keep=tuple(key for key in options.keep if key != "sheet"))
    tables = (
        rows.carry(table, {"sheet": pa.repeat(sheet.title, len(table))})
        for sheet, layout in sheets.items()
        for table in _tables(sheet, layout, options)
    )
    return Reader("xlsx", lambda _: Reading(tables), types, chosen[0].name if chosen else None)


def _layout(sheet: Any, options: ReadOptions) -> Layout | None:
    """A sheet of digits that is neither a table nor blocks is one malformed entry."""
    head = list(islice(_records(sheet), _HEAD_ROWS))
    width = max((len(record.fields) for record in head), default=0)
    head = [_padded(record, width) for record in head]
    if layout := find_table(head, options, True) or find_frame(head, options.sizes, True):
        return layout
    digits = [field for _, fields in head for field in fields if _DIGITS.fullmatch(field)]
    reason = f"sheet {sheet.title!r} is neither a table of puzzles nor blocks under one another"
    return Entry(1, None, error=reason) if sum(map(len, digits)) >= 17 else None


def _tables(sheet: Any, layout: Layout, options: ReadOptions) -> Iterator[pa.Table]:
    if isinstance(layout, TextTable):
        data = islice(_records(sheet), layout.first_line - 1, None)
        return layout.read((_padded(record, layout.width) for record in data), options)
    entries = [layout] if isinstance(layout, Entry) else each_block(_records(sheet), layout)
    return rows.tabulate(rows.with_solutions(entries, options.sizes), options)


def _records(sheet: Any) -> Iterator[Fields]:
    sheet.reset_dimensions()  # some programs record them wrongly
    try:
        for line, values in enumerate(islice(sheet.values, _MOST_ROWS), 1):
            yield Fields(line, [_text(value) for value in values[:_MOST_COLUMNS]])
    except Exception as error:
        raise BadInput(f"{_DAMAGED}: {error}") from None


def _text(value: object) -> str:
    if isinstance(value, int | float) and abs(value) >= 1e16 and len(str(value).rstrip("0")) < 24:
        return f"{value:.15G}"  # a spreadsheet keeps 15 digits, whatever it shows
    return "" if value is None else str(value)


def _padded(record: Fields, width: int) -> Fields:
    """A workbook does not store the empty cells at a row's end."""
    line, fields = record
    return Fields(line, fields if any(fields[width:]) else (fields + [""] * width)[:width])
