"""The numbers or chess squares in a text, freed of the punctuation and captions around them.

Nothing here knows what the numbers mean; `meaning` decides whether they are a board or coordinates.
"""

import csv
import json
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, product, takewhile
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.formats.tours.columns import TourColumns, find_columns, whole_number
from gridwright_solvers.errors import BadInput

MOST_JSON_CHARACTERS = 32 << 20

FILES = [*ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]
"""The columns of a chessboard. After z come aa, ab and so on, as in a spreadsheet."""

_CAPTION_LINES = 100  # how far from either end a caption or a header may lie
_LONGEST_CAPTION = 1000
_FILE_NUMBERS = {file: number for number, file in enumerate(FILES)}
_LINE = re.compile(r"^.*$", re.MULTILINE)
_ASIDE = re.compile(r"^[ \t]*(//|```).*", re.MULTILINE)
_COMMENT = re.compile(r"(#(?!N/A|[A-Z/0]+[!?])|//).*")  # but not a spreadsheet's #VALUE!
_WORD = re.compile(r"\b[^\W\d]{2,}\b")
_DIGIT = re.compile(r"\d")
_CHESS = re.compile(r"(?<![A-Za-z])(?:[NSC]x?(?=[a-z])|(?<=\d)x)?([A-Za-z]{1,2})(\d{1,6})(?!\d)")
_BRACKETED = re.compile(r"[\[({]([^\[\](){}\d]*+\d[^\[\](){}]*+)[\])}]")
_BRACKET_OF_LIST = re.compile(r"\[\s*([\[(]|$)|^\s*\]")
_SQUARE = re.compile(r"(?<!\d)(-?\d+(?:,-?\d+)+)")
_SQUARES_IN_A_LINE = re.compile(rf"\s*{_SQUARE.pattern}([\s;>→-]+{_SQUARE.pattern})+;?\s*")
_THOUSANDS = re.compile(r'"\d{1,3}(,\d{3})+"')
_DECIMAL_COMMA = re.compile(r",0+(?=;|$)", re.MULTILINE)
_SEPARATORS = str.maketrans(dict.fromkeys(",;|:\"'│┃║[](){}\u200b\ufeff", " ") | {"−": "-"})


class Numbers(NamedTuple):
    cells: NDArray[np.int32]  # (rows, columns), or with more axes for a numbered box
    columns: TourColumns | None = None  # if a header names them


class Chess(NamedTuple):
    squares: NDArray[np.int32]  # (n, 2): rank and file, from 0


Row = tuple[int, str]  # where in the text a row begins, and the row


def parse(text: str) -> Numbers | Chess:
    text = _ASIDE.sub("", text)
    if re.match(r"\s*(\[\s*)?\{\s*\"|\s*\[\s*\[\s*\[", text):
        return _from_json(text)
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), _COMMENT.sub("", text))
    if ";" in text and text.strip().count("\n"):
        text = _DECIMAL_COMMA.sub("", text)
    if table := _under_header(text):
        return table
    text = _without_captions(text)
    if _most_digits_match(_CHESS, text):
        return _chess(text)
    rows = ((at, _cells(row)) for at, row in _rows(text))
    top = list(islice(rows, 2))
    if len(top) == 2 and _is_heading(top[0][1], len(top[1][1])):
        del top[0]
    return Numbers(_rectangle(text, chain(top, rows)))


def _lines(text: str, start: int = 0) -> Iterator[Row]:
    return ((line.start(), line[0]) for line in _LINE.finditer(text, start))


def _cells(row: str) -> list[str]:
    return row.translate(_SEPARATORS).split()


def _is_heading(cells: list[str], width: int) -> bool:
    """The size of a board, or the numbers of its columns over rows that are numbered too."""
    labels = [[str(first + column) for column in range(width - 1)] for first in (0, 1)]
    return width > 2 and (cells in labels or (len(cells) <= 2 and cells[-1:] == [str(width)]))


def _rows(text: str) -> Iterator[Row]:
    """A row is what a pair of brackets holds, or one of several `3,4` in a line, or a line."""
    if _most_digits_match(_BRACKETED, text, share=0.3):  # the rest may be "Step 12:"
        yield from ((row.start(), row[1]) for row in _BRACKETED.finditer(text))
        return
    for at, line in _lines(text):
        if _SQUARES_IN_A_LINE.fullmatch(line[:200].rstrip(",;>→- ").rsplit(" ", 1)[0]):
            yield from ((at, square) for square in _SQUARE.findall(line))
        elif _DIGIT.search(line):
            yield at, line


def _most_digits_match(pattern: re.Pattern[str], text: str, share: float = 0.2) -> bool:
    sample = text.strip()[:100_000]
    matched = "".join(match[0] for match in pattern.finditer(sample))
    return len(_DIGIT.findall(matched)) > share * len(_DIGIT.findall(sample))


def _rectangle(text: str, rows: Iterable[tuple[int, list[str]]]) -> NDArray[np.int32]:
    numbers, width = array("i"), 0
    for at, cells in rows:
        width = width or len(cells)
        try:
            if len(cells) != width:
                raise ValueError(f"has {len(cells)} entries where the first row has {width}")
            numbers.extend(map(whole_number, cells))
        except ValueError as error:
            raise BadInput(f"line {_line_number(text, at)} {error}") from None
    if not numbers:
        raise BadInput("it holds no numbers and no squares")
    return np.frombuffer(numbers, np.int32).reshape(-1, width)


def _line_number(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def _without_captions(text: str) -> str:
    """Blank the lines at either end that are worded unlike those that hold most of the digits."""
    head = text.split("\n", _CAPTION_LINES)[:_CAPTION_LINES]
    tail = text.rsplit("\n", _CAPTION_LINES)[::-1][:_CAPTION_LINES]
    wordings: Counter[tuple[str, ...]] = Counter()
    for line in head:
        wordings[_wording(line)] += len(_DIGIT.findall(line[:_LONGEST_CAPTION]))
    usual = wordings.most_common(1)[0][0]
    example = max((line for line in head if _wording(line) == usual), key=len)
    is_caption = partial(_is_caption, example=example[:_LONGEST_CAPTION])
    above, below = (list(takewhile(is_caption, lines)) for lines in (head, tail))
    start, dropped = (sum(len(line) + 1 for line in lines) for lines in (above, below))
    return "\n" * len(above) + text[start : max(len(text) - dropped, 0)]


def _is_caption(line: str, example: str) -> bool:
    if _BRACKET_OF_LIST.search(line):
        return False
    if not _DIGIT.search(line) or re.fullmatch(r"\s*\d+\s*[x×]\s*\d+\s*", line):
        return True
    if len(line) > _LONGEST_CAPTION or _wording(line) in ((), _wording(example)):
        return False
    numbers = sum(map(str.isdigit, _cells(line)))
    row_with_a_typo = numbers >= max(len(_cells(line)), len(_cells(example)), 2) - 1
    return ":" in line or not row_with_a_typo


def _wording(line: str) -> tuple[str, ...]:
    return tuple(sorted({word.lower() for word in _WORD.findall(line[:_LONGEST_CAPTION])}))


def _under_header(text: str) -> Numbers | None:
    """The columns that a header names, if there is one; other columns may hold anything."""
    for at, line in islice(_lines(text), _CAPTION_LINES):
        for delimiter in ",;\t|│ " if len(line) < _LONGEST_CAPTION else "":
            names = _split(line.replace("┃", "│"), delimiter)
            if columns := find_columns(names):
                body = _lines(text, at + len(line))
                rows = _named_cells(body, delimiter, names, columns)
                return Numbers(_rectangle(text, rows), columns)
    return None


def _named_cells(
    lines: Iterable[Row], delimiter: str, names: list[str], columns: TourColumns
) -> Iterator[tuple[int, list[str]]]:
    places = [names.index(name) for name in columns.names]
    for at, line in lines:
        cells = _split(line, delimiter)
        if delimiter == " ":  # pandas prints an index that has no name
            cells = cells[-len(names) :]
        wanted = [cells[place] for place in places if place < len(cells)]
        # Rulers, repeated headers and footers have no number where a square would be.
        if any(cell[-1:].isdigit() for cell in wanted):
            yield at, wanted


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def _chess(text: str) -> Chess:
    squares = array("i")
    for square in _CHESS.finditer(text):
        squares.extend((int(square[2]) - 1, _FILE_NUMBERS[square[1].lower()]))
    return Chess(np.frombuffer(squares, np.int32).reshape(-1, 2))


def _from_json(text: str) -> Numbers | Chess:
    """Objects and numbered boxes. Plainer JSON reads like any other text with brackets."""
    if len(text) > MOST_JSON_CHARACTERS:
        raise BadInput(f"JSON objects are read up to {MOST_JSON_CHARACTERS >> 20} MB; use CSV")
    try:
        return _from_document(_load_json(text))
    except BadInput:
        raise
    except (ValueError, RecursionError) as error:
        raise BadInput(f"its JSON {error}") from None


def _load_json(text: str) -> Any:
    if re.search(r"\}\s*+\{", text):  # JSON Lines
        text = "[" + re.sub(r"\}(?=\s*+\{)", "},", text) + "]"
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"is malformed at line {error.lineno}: {error.msg}") from None


def _from_document(document: Any) -> Numbers | Chess:
    match document:
        case [dict(first), *_] if columns := find_columns(list(first)):
            records = (record if isinstance(record, dict) else {} for record in document)
            rows = [[record.get(name) for name in columns.names] for record in records]
            return Numbers(_nested(rows), columns)
        case dict() if columns := find_columns([k for k in document if type(document[k]) is list]):
            return Numbers(_nested([document[name] for name in columns.names]).T, columns)
        case dict() if held := [v for v in document.values() if isinstance(v, list | dict)]:
            return _from_document(max(held, key=lambda value: len(str(value))))
        case [[list(), *_], *_]:
            return Numbers(_nested(document))
        case [str() | list(), *_]:
            return parse(json.dumps(document, ensure_ascii=False))
    raise ValueError("holds no list of rows or of squares")


def _nested(lists: list[Any]) -> NDArray[np.int32]:
    cells = np.array(lists, dtype=object)
    if cells.size == 0 or any(isinstance(cell, list) for cell in cells.flat):
        raise ValueError("has lists that are empty or differ in length")
    numbers = [whole_number(str(cell)) for cell in cells.flat]
    return np.array(numbers, np.int32).reshape(cells.shape)
