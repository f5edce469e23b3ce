"""Which reader a file needs, judged by its content and never by its name."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from itertools import islice
from typing import IO

from gridwright.formats.puzzles.arrays import array_reader
from gridwright.formats.puzzles.blocks import block_reader
from gridwright.formats.puzzles.documents import json_reader
from gridwright.formats.puzzles.drawn import grid_reader
from gridwright.formats.puzzles.json_ import jsonl_reader
from gridwright.formats.puzzles.lines import SEVERAL, is_remark, line_reader
from gridwright.formats.puzzles.literals import filled_by_column
from gridwright.formats.puzzles.marks import MINI_GRIDS, has_mini_grids, has_wrapped_places
from gridwright.formats.puzzles.notation import (
    PENCIL_MARKS,
    is_full,
    is_puzzle,
    seems_to_hold_puzzle,
)
from gridwright.formats.puzzles.opensudoku import xml_reader
from gridwright.formats.puzzles.parquet import parquet_reader
from gridwright.formats.puzzles.rows import Reader, ReadOptions, UnclearColumn
from gridwright.formats.puzzles.splitting import LONGEST_LINE, TOO_LONG, each_line
from gridwright.formats.puzzles.tables import csv_reader
from gridwright.formats.puzzles.variants import titled_variant
from gridwright.formats.text import BINARY
from gridwright_solvers.errors import BadInput

HEAD_LINES, _MOST_LINES = 200, 5000
"""How many lines decide a file's format: after any comments at the top, and with them."""

_STRICT = {"opensudoku": xml_reader, "jsonl": jsonl_reader, "json": json_reader, "csv": csv_reader}
"""Formats that show what they are by their syntax or their header. The first that fits is taken."""
_FREE = {"blocks": block_reader, "grid": grid_reader, "lines": line_reader}
"""Formats that are known only by trying them."""
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")


def recognise(stream: IO[bytes], options: ReadOptions) -> Reader:
    """A reader for a seekable stream, unpacked and in UTF-8. BadInput if there is none."""
    stream.seek(0)
    kind = BINARY.get(stream.read(4))
    stream.seek(0)
    reader = _binary_reader(kind, stream, options) if kind else _text_reader(stream, options)
    if reader is None or options.format not in (None, reader.format):
        raise BadInput(f"it holds no puzzles as {options.format}. Try another `format`.")
    return reader


def _binary_reader(kind: str, stream: IO[bytes], options: ReadOptions) -> Reader:
    if kind == "parquet":
        return parquet_reader(stream, options)
    if kind == "npy":
        return array_reader({"puzzle": stream}, options._replace(column=None), is_alone=True)
    if kind == "xls":
        raise BadInput("it is an old or encrypted Excel workbook. Save it as .xlsx or CSV.")
    try:
        archive = zipfile.ZipFile(stream)
        names = archive.namelist()
        if names and all(name.endswith(".npy") for name in names):
            return array_reader({n[:-4]: archive.open(n) for n in names}, options, is_alone=False)
    except BadInput:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise BadInput(f"it is a damaged or encrypted zip archive: {error}") from None
    if "xl/workbook.xml" not in names:
        raise BadInput("it is a zip archive. Unzip it, or save a spreadsheet as .xlsx or CSV.")
    from gridwright.formats.puzzles.workbook import workbook_reader  # openpyxl is slow to import

    return workbook_reader(stream, archive, options)


def _text_reader(stream: IO[bytes], options: ReadOptions) -> Reader | None:
    head = _head(stream)
    if options.format:
        return (_STRICT | _FREE).get(options.format, line_reader)(stream, head, options)
    text = "\n".join(line[:20_000] for line in head)
    if len(_CONTROLS.findall(text[:4096])) * 20 > len(text[:4096]):
        raise BadInput("it is not text, nor Parquet, NumPy or Excel. For text, give `encoding`.")
    declared = (reader for read in _STRICT.values() if (reader := read(stream, head, options)))
    reader = next(declared, None) or _best_reading(stream, head, options)
    grids = [entry.puzzle for entry in reader.sample if is_puzzle(entry.puzzle, options.sizes)]
    sampled = text[:2400] if len(head) >= HEAD_LINES or len(grids) >= 30 else text
    is_full_only = grids and not options.column and all(is_full(g, options.sizes) for g in grids)
    if is_full_only and seems_to_hold_puzzle(sampled):
        raise BadInput(
            "only full grids were found, beside text that seems to hold puzzles. Write each puzzle "
            f"by itself, or set `format` to {reader.format} to judge the full grids."
        )
    return reader


def _best_reading(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader:
    """The first reading that accounts for all of the head, or else for most puzzles in it."""
    if len(head) == 1 and len(head[0]) > LONGEST_LINE:
        raise BadInput(f"line 1: {TOO_LONG}.")
    if has_wrapped_places(head):
        raise BadInput(f"its lines join into the 729 places of a position, and {PENCIL_MARKS}.")
    rivals: dict[int, Reader] = {}
    for reader in filter(None, (read(stream, head, options) for read in _FREE.values())):
        sound = [is_puzzle(entry.puzzle, options.sizes) for entry in reader.sample[:10]]
        if sound and all(sound):
            break
        rivals.setdefault(sum(sound), reader)
    else:
        if not max(rivals) and has_mini_grids(head):
            raise BadInput(f"{MINI_GRIDS}. Give the clues alone, with . for every other cell.")
        reader = rivals[max(rivals)]
    if variant := titled_variant(head):
        raise BadInput(f"{variant}. If its puzzles are classic, set `format` to {reader.format}.")
    if call := filled_by_column("\n".join(line for line in head if not is_remark(line))):
        raise BadInput(
            f"{call}() fills a grid column by column. To read its rows as they are written, "
            f"set `format` to {reader.format}."
        )
    several = [entry.line for entry in reader.sample if entry.error == SEVERAL]
    if len(several) > sum(entry.puzzle is not None for entry in reader.sample):
        raise UnclearColumn(f"line {several[0]} has several puzzles. Choose one with `column`.")
    return reader


def _head(stream: IO[bytes]) -> list[str]:
    """The first lines, up to a few megabytes."""
    head, size, content = list[str](), 0, 0
    for line in islice(each_line(stream), _MOST_LINES):
        head.append(line)
        size, content = size + len(line), content + bool(content or not is_remark(line))
        if content >= HEAD_LINES or size > 4 * LONGEST_LINE:
            break
    return head
