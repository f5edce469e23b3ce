"""Puzzles, and the plainest ways of writing them to files and reading them back."""

import io
import random

import pyarrow as pa

from gridwright.formats.puzzles.recognise import recognise
from gridwright.formats.puzzles.rows import ReadOptions, Share, tabulate
from gridwright.formats.text import encoding_of, plain_blocks

SYMBOLS = "123456789ABCDEFGHIJKLMNOP"
BOXES = {4: (2, 2), 6: (2, 3), 9: (3, 3), 12: (3, 4), 16: (4, 4), 25: (5, 5)}


def made_up(seed, size=9, blanks=0.55):
    """A puzzle, not always unique, and one of its solutions."""
    rng, (high, wide) = random.Random(seed), BOXES[size]
    digits = rng.sample(SYMBOLS[:size], size)
    solution = "".join(
        digits[(wide * (row % high) + row // high + col) % size]
        for row in range(size)
        for col in range(size)
    )
    return "".join("." if rng.random() < blanks else digit for digit in solution), solution


def rows_of(puzzle):
    size = round(len(puzzle) ** 0.5)
    return [puzzle[start : start + size] for start in range(0, len(puzzle), size)]


def numbers_of(puzzle):
    return [SYMBOLS.find(symbol) + 1 for symbol in puzzle]


def read(saved, shares=1, **options):
    """The parsed rows of a file's bytes or text, with their true line numbers."""
    stream = io.BytesIO(saved.encode() if isinstance(saved, str) else saved)
    asked, found, lines_before = ReadOptions(**options), [], 0
    encoding = encoding_of(stream, "it", asked.encoding)
    reader = recognise(io.BytesIO(b"".join(plain_blocks(stream, "it", encoding))), asked)
    shares = shares if reader.splits else 1
    for number in range(shares):
        reading = reader.read(Share(number, shares))
        for table in tabulate(reading.rows, asked):
            table.validate(full=True)
            found += [row | {"line": row["line"] + lines_before} for row in table.to_pylist()]
        lines_before += reading.lines
    return found


def puzzles_in(saved, **options):
    return [row["puzzle"] or row["error"] for row in read(saved, **options)]


def parquet_bytes(columns, **settings):
    import pyarrow.parquet as pq

    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, **settings)
    return stream.getvalue()


def workbook_bytes(*sheets):
    import openpyxl

    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()
