"""Excel workbooks. Each sheet is a table or a run of blocks; one of mere notes is passed over."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import openpyxl
import pyarrow as pa

from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.blocks import Frame, each_block, find_frame
from gridwright.formats.puzzles.rows import Entry, Reading, ReadOptions, Share
from gridwright.formats.puzzles.tables import Fields, TextTable, find_table
from gridwright_solvers.errors import BadInput

LARGEST_UNPACKED = 1 << 30
LARGEST_SHARED = 1 << 27
"""Everything but the sheets themselves is held in memory."""

_DIGITS = re.compile(r"\d|[\d.|_ ]{9,}")
_MOST_ROWS, _MOST_COLUMNS, _HEAD_ROWS = 1 << 20, 2048, 200


class Workbook:
    def __init__(self, stream: IO[bytes], archive: zipfile.ZipFile, options: ReadOptions) -> None:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        shared = sum(size for name, size in sizes.items() if "worksheets/" not in name)
        if sum(sizes.values()) > LARGEST_UNPACKED or shared > LARGEST_SHARED:
            raise BadInput("it unpacks to over 1 GB, or 128 MB of text, the limit. Save it as CSV.")
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except Exception as error:  # openpyxl passes on whatever a damaged part raises
            raise _damaged(error) from None
        self._options = options
        layouts = [(sheet, self._layout(sheet)) for sheet in book.worksheets]
        self._sheets = [(sheet, layout) for sheet, layout in layouts if layout]
        if all(isinstance(layout, Entry) for _, layout in self._sheets):
            raise BadInput("no sheet holds puzzles.")
        self.columns = {"sheet": pa.string()}
        for _, layout in self._sheets:
            self.columns |= (
                layout.types if isinstance(layout, TextTable) else {"comment": pa.string()}
            )

    def read(self, share: Share) -> Reading:
        return Reading([] if share.number else self._tables())

    def _layout(self, sheet: Any) -> TextTable | Frame | Entry | None:
        """A sheet of digits that is neither a table nor blocks is one malformed entry."""
        head = list(islice(_records(sheet), _HEAD_ROWS))
        width = max((len(record.fields) for record in head), default=0)
        head = [_padded(record, width) for record in head]
        sizes = self._options.sizes
        if layout := find_table(head, self._options) or find_frame(head, sizes, open_ended=True):
            return layout
        digits = [field for _, fields in head for field in fields if _DIGITS.fullmatch(field)]
        reason = f"sheet {sheet.title!r} is neither a table of puzzles nor blocks under one another"
        return Entry(1, None, error=reason) if sum(map(len, digits)) >= 17 else None

    def _tables(self) -> Iterator[pa.Table]:
        options = self._options._replace(
            keep=tuple(key for key in self._options.keep if key != "sheet")
        )
        for sheet, layout in self._sheets:
            if isinstance(layout, TextTable):
                data = islice(_records(sheet), layout.first_line - 1, None)
                tables = layout.read((_padded(record, layout.width) for record in data), options)
            elif isinstance(layout, Entry):
                tables = rows.tabulate([layout], options)
            else:
                tables = rows.attach_solutions(
                    rows.tabulate(each_block(_records(sheet), layout), options)
                )
            for table in tables:
                yield rows.carry(table, {"sheet": pa.repeat(sheet.title, len(table))})


def _records(sheet: Any) -> Iterator[Fields]:
    sheet.reset_dimensions()  # some programs record them wrongly
    try:
        for line, values in enumerate(islice(sheet.values, _MOST_ROWS), 1):
            yield Fields(line, [_text(value) for value in values[:_MOST_COLUMNS]])
    except Exception as error:
        raise _damaged(error) from None


def _text(value: object) -> str:
    if isinstance(value, int | float) and abs(value) >= 1e16 and len(str(value).rstrip("0")) < 24:
        return f"{value:.15G}"  # a spreadsheet keeps 15 digits, whatever it shows
    return "" if value is None else str(value)


def _padded(record: Fields, width: int) -> Fields:
    """A workbook does not store the empty cells at a row's end."""
    line, fields = record
    return Fields(line, fields if any(fields[width:]) else (fields + [""] * width)[:width])


def _damaged(error: Exception) -> BadInput:
    return BadInput(f"it is a damaged workbook: {error}")
