"""Which reader a file needs, judged by its content and never by its name."""

import re
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice, pairwise, takewhile
from typing import IO, NamedTuple

import pyarrow as pa

from gridwright.formats.puzzles.arrays import Arrays
from gridwright.formats.puzzles.blocks import Frame, each_block, find_frame
from gridwright.formats.puzzles.drawn import each_grid, find_style
from gridwright.formats.puzzles.json_ import JsonDocument, JsonLines, is_json_lines
from gridwright.formats.puzzles.lines import Lines, is_remark
from gridwright.formats.puzzles.opensudoku import OpenSudoku
from gridwright.formats.puzzles.parquet import Parquet
from gridwright.formats.puzzles.rows import (
    Entry,
    Reader,
    Reading,
    ReadOptions,
    Share,
    attach_solutions,
    tabulate,
)
from gridwright.formats.puzzles.splitting import LONGEST_LINE, TOO_LONG, each_line, text_blocks
from gridwright.formats.puzzles.tables import Delimited, each_record, find_table
from gridwright.formats.text import decode
from gridwright_solvers.errors import BadInput

HEAD_LINES = 200
"""How many lines, after any comments at the top, decide a file's format."""

_MOST_LINES = 5000
_MOST_BLOCKS_OF_A_LINE = 128
_WIDEST_ROW = 20_000
_JSON = re.compile(r'\{\s*["}]|\[\s*([\[\]{"]|(\d+|null)\s*,)')
_ROW_OF_A_PROGRAM = re.compile(r"\[[\d ,]{7,100}\],? *\n")  # cut out without the outer brackets
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")


def recognise(stream: IO[bytes], options: ReadOptions) -> Reader:
    """A reader for a seekable stream that is not packed. BadInput if there is none."""
    stream.seek(0)
    magic = stream.read(8)
    stream.seek(0)
    if magic.startswith(b"PAR1"):
        return Parquet(stream, options)
    if magic.startswith(b"\x93NUMPY"):
        return Arrays({"puzzle": stream}, options._replace(column=None))
    if magic.startswith(b"PK\x03\x04"):
        return _recognise_archive(stream, options)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput("it is an old or encrypted Excel workbook. Save it as .xlsx or CSV.")
    return _recognise_text(stream, options)


def _recognise_archive(stream: IO[bytes], options: ReadOptions) -> Reader:
    try:
        archive = zipfile.ZipFile(stream)
        names = archive.namelist()
        if names and all(name.endswith(".npy") for name in names):
            return Arrays({name[:-4]: archive.open(name) for name in names}, options)
    except BadInput:
        raise
    except (zipfile.BadZipFile, RuntimeError, ValueError, OSError) as error:
        raise BadInput(f"it is a damaged or encrypted zip archive: {error}") from None
    if "xl/workbook.xml" not in names:
        raise BadInput("it is a zip archive. Unzip it, or save a spreadsheet as .xlsx or CSV.")
    from gridwright.formats.puzzles.workbook import Workbook  # openpyxl is slow to import

    return Workbook(stream, archive, options)


def _recognise_text(stream: IO[bytes], options: ReadOptions) -> Reader:
    blocks = text_blocks(stream)
    start = next(blocks, b"")
    if b"\n" not in start:
        start += next(blocks, b"")
    lines = [decode(line) for line in start.split(b"\n", _MOST_LINES)[:_MOST_LINES]]
    remarks = len(list(takewhile(is_remark, lines)))
    head = lines[: remarks + HEAD_LINES]
    text = "\n".join(head[remarks:])[:4096].lstrip()
    if len(_BINARY.findall(text)) * 20 > len(text):
        raise BadInput("it is not text, nor Parquet, NumPy or Excel.")
    if text.startswith("<"):
        return OpenSudoku(stream, options)
    is_row = _ROW_OF_A_PROGRAM.match(text)
    if _JSON.match(text) and is_json_lines(head, options.sizes):
        return JsonLines(stream, head, options)
    if _JSON.match(text) and not is_row:
        return JsonDocument(stream, options)
    if len(head[0]) > LONGEST_LINE and len(head) == 1:
        if not any(b"\n" in block for block in islice(blocks, _MOST_BLOCKS_OF_A_LINE)):
            raise BadInput(f"line 1: {TOO_LONG}.")
        return Lines(stream, head, options)
    if not is_row and (reader := _recognise_delimited(stream, head, options)):
        return reader
    if style := find_style(head, options.sizes):
        return _Grids(lambda: each_grid(each_line(stream), style, options.sizes), options)
    return Lines(stream, head, options)


def _recognise_delimited(
    stream: IO[bytes], head: Sequence[str], options: ReadOptions
) -> Reader | None:
    text = "\n".join(head)
    delimiters = sorted((mark for mark in ",;\t|" if mark in text), key=text.count, reverse=True)
    for delimiter in [*delimiters, *([" "] if " " in text else [])]:
        lines = ["" if delimiter == " " and is_remark(line) else line for line in head]
        records = [row for row in each_record(lines, delimiter) if len(row.fields) <= _WIDEST_ROW]
        if not _is_delimited(records, delimiter):
            continue
        # With no header, it is safer to look for the puzzle on each line than to count fields.
        if table := find_table(records, options, needs_header=True):
            splits = all(after.line - before.line == 1 for before, after in pairwise(records))
            return Delimited(stream, delimiter, table, splits, options)
        if delimiter in ",;\t" and (frame := find_frame(records, options.sizes)):
            return _blocks(stream, delimiter, frame, options)
    return None


def _blocks(stream: IO[bytes], delimiter: str, frame: Frame, options: ReadOptions) -> Reader:
    return _Grids(lambda: each_block(each_record(each_line(stream), delimiter), frame), options)


class _Grids(NamedTuple):
    """Puzzles that take several lines each. Only a reading from the start can tell them apart."""

    entries: Callable[[], Iterable[Entry]]
    options: ReadOptions

    @property
    def columns(self) -> Mapping[str, pa.DataType]:
        return {"comment": pa.string()}

    def read(self, share: Share) -> Reading:
        entries = () if share.number else self.entries()
        return Reading(attach_solutions(tabulate(entries, self.options)))


def _is_delimited(records: Sequence[tuple[int, list[str]]], delimiter: str) -> bool:
    """Whether the delimiter is on most lines, and not just in a title or within the puzzles."""
    counts = [len(fields) for _, fields in records if any(fields) and not fields[0].startswith("#")]
    if delimiter == " ":
        return len(counts) > 1 and 1 < counts[-1] < 15 and counts[0] == counts[-1]
    return sum(count > 1 for count in counts) * 2 > len(counts) - 2 and max(counts, default=0) > 1
