"""Lines of CSV as fields, each record with the number of its first line."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee
from typing import NamedTuple

MOST_LINES_IN_A_ROW = 100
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
