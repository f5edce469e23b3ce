"""Lines of CSV as fields, each record with the number of its first line."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee
from typing import NamedTuple

from gridwright_solvers.errors import BadInput

MOST_LINES_IN_A_ROW, LONGEST_FIELD = 100, 1 << 20
_PUZZLE_AS_A_FIELD = re.compile(r"(?m)[,;\t|][\d._*xX-]{81}(?![^,;\t|\n])|^[\d._*xX-]{81}[,;\t|]")


class Fields(NamedTuple):
    line: int
    fields: list[str]


def each_record(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[Fields]:
    """A space as `delimiter` stands for any gap. A stray quote spoils no other line."""
    (source,) = tee(enumerate(lines, first_line), 1)
    for number, line in source:
        fields = line.split(None if delimiter == " " else delimiter)
        if delimiter != " " and '"' in line:
            fields = [field.strip().strip('"') for field in fields]
            ahead = (text + "\n" for _, text in islice(tee(source)[1], MOST_LINES_IN_A_ROW))
            rows = chain([line + "\n"], ahead)
            reader = csv.reader(rows, delimiter=delimiter, skipinitialspace=True, strict=True)
            with suppress(csv.Error):
                record = next(reader)
                # Two stray quotes make one field of the rows between them, puzzles and all.
                if not any("\n" in field and _PUZZLE_AS_A_FIELD.search(field) for field in record):
                    fields = record
                    list(islice(source, reader.line_num - 1))
        yield Fields(number, fields)


def each_strict_record(
    lines: Iterable[str], delimiter: str, first_line: int = 1
) -> Iterator[Fields]:
    """A header, and rows no wider than it. Quoted fields may hold any text, of many lines."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_FIELD))
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number, width = first_line, 0
    try:
        for fields in reader:
            if any(fields[(width := width or len(fields)) :]):
                raise csv.Error("it has more fields than the header")
            yield Fields(number, fields or [""])
            number = first_line + reader.line_num
    except csv.Error as error:
        raise BadInput(
            f"the row at line {number} is not sound CSV ({error}). Put quotes round its text, and "
            "double those within it, or use JSON Lines."
        ) from None
