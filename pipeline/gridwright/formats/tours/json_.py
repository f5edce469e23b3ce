"""Tours in JSON objects, at any depth, and numbered boxes. Plain arrays read like any text."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from gridwright.formats.square_columns import find_columns, number_in_cell
from gridwright.formats.tours.numbers import SEVERAL, SHORTEST, Numbers
from gridwright_solvers.errors import BadInput

MOST_CHARACTERS = 32 << 20
_SQUARE = re.compile("pos|position|square|cell|coords?|from|to")  # its key in a step's record


def from_json(text: str) -> Numbers | str:
    """The document's one tour: as numbers, or as the text of an array that has yet to be read."""
    if len(text) > MOST_CHARACTERS:
        raise BadInput(f"JSON objects are read up to {MOST_CHARACTERS >> 20} MB; use CSV")
    if re.search(r"\}\s*+\{", text):  # JSON Lines
        text = "[" + re.sub(r"\}(?=\s*+\{)", "},", text) + "]"
    try:
        found = list(_lists(json.loads(text)))
        if not found or (len(found) > 8 and not any(map(_is_long, found))):
            raise ValueError("holds no list of rows or of squares")
        tour = max(found, key=lambda value: len(str(value)))
        if any(other != tour and _kind(other) == _kind(tour) for other in found if _is_long(other)):
            raise ValueError(SEVERAL.removeprefix("it "))
        return _numbers(tour)
    except json.JSONDecodeError as error:
        raise BadInput(f"its JSON is malformed at line {error.lineno}: {error.msg}") from None
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise BadInput(f"its JSON {error}") from None


def _lists(value: Any) -> Iterator[list[Any]]:
    """Every list that could be a tour. Named columns become a list of records."""
    match value:
        case dict() if columns := find_columns([key for key in value if type(value[key]) is list]):
            rows = zip(*(value[name] for name in columns.names), strict=True)
            yield [dict(zip(columns.names, row, strict=True)) for row in rows]
        case [dict(first), *_] if find_columns([k for k in first if type(first[k]) is not list]):
            yield value
        case [dict(first), *_] if keys := list(filter(_SQUARE.fullmatch, first)):
            yield [step[key] for step in value for key in (keys if "to" in keys else keys[:1])]
        case [[[_, _], *_] as path, *_] if len(path) >= SHORTEST and np.max(path) < len(path):
            yield from value  # paths, whose numbers are smaller than those of a box
        case dict() | [dict(), *_] | [[dict(), *_], *_] | [[[_, _, _, *_], _, _, *_]]:
            for item in value.values() if isinstance(value, dict) else value:
                yield from _lists(item)
        case [_, *_]:
            yield value


def _is_long(value: list[Any]) -> bool:
    """Not a size or a square, nor a list of moves, which has negative numbers."""
    numbers = re.findall(r"(?<!\d)-?\d+", str(value))
    return len(numbers) >= SHORTEST and not any(number[0] == "-" for number in numbers)


def _kind(value: list[Any]) -> tuple[type, bool]:
    """One tour may be given in two ways, such as a path and a numbered board."""
    return type(value[0]), isinstance(value[0], list) and len(value[0]) == 2


def _numbers(tour: list[Any]) -> Numbers | str:
    columns = find_columns(list(tour[0])) if isinstance(tour[0], dict) else None
    if columns:
        records = (record if isinstance(record, dict) else {} for record in tour)
        tour = [[record.get(name) for name in columns.names] for record in records]
    elif not (isinstance(tour[0], list) and tour[0] and isinstance(tour[0][0], list)):
        return json.dumps(tour, ensure_ascii=False)
    cells = np.array(tour, dtype=object)
    if cells.size == 0 or any(isinstance(cell, list) for cell in cells.flat):
        raise ValueError("has lists that are empty or differ in length")
    numbers = [number_in_cell(str(cell)) for cell in cells.flat]
    return Numbers(np.array(numbers, np.int32).reshape(cells.shape), columns)
