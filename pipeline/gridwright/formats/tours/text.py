"""The numbers or chess squares in a text, freed of the punctuation and captions around them.

Nothing here knows what the numbers mean; `meaning` decides whether they are a board or coordinates.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, product, takewhile
from statistics import mode
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from gridwright.formats.fields import Fields, each_record
from gridwright.formats.square_columns import TourColumns, find_columns, number_in_cell
from gridwright.formats.tours.json_ import from_json
from gridwright.formats.tours.numbers import Numbers
from gridwright_solvers.errors import BadInput

MOVE_TABLE = "it is a table of move directions; give each square its step, or list the squares"
FILES = [*ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]
"""The columns of a chessboard. After z come aa, ab and so on, as in a spreadsheet."""

_CAPTION_LINES, _LONGEST_CAPTION = 100, 1000  # a caption or a header lies so near to either end
_FILE_NUMBERS = {file: number for number, file in enumerate(FILES)}
_ASIDE = re.compile(r"^[ \t]*(//|```).*", re.MULTILINE)
_COMMENT = re.compile(r"(#(?!N/A|(VALUE|REF|NUM|DIV/0)!|NAME\?)|//).*")  # but not a spreadsheet's
_MARKUP = re.compile(r'(?m)\\(begin|end|[hc]line)\S*|^\[\w+ ".*"\]|(\[\d*\])+ ?=')  # LaTeX, PGN, C
_ROW_LABEL = re.compile(r"(?m)([Rr]ow ?\d+ ?[:=|]|^[| ]*[A-Za-z]\b)(?=([^\w\n]+\d+){3})")
_FEN = re.compile(r'\[FEN "([\w/]+)')
_TO_BE_TOURED = re.compile(r"(?i)\b(forbidden|givenmove|hole)\(")
_DIRECTIONS = re.compile(r"\s*([0-8]{4,}\s+){2,}[0-8]{4,}\s*")
_WORD = re.compile(r"\b[^\W\d]{2,}\b")
_DIGIT = re.compile(r"\d")
_CHESS = re.compile(r"(?<![A-Za-z])(?:[NSC]x?(?=[a-z])|(?<=\d)x)?([A-Za-z]{1,2})(\d{1,6})(?!\d)")
_BRACKETED = re.compile(r"[\[({]([^\[\](){}\d]*+\d[^\[\](){}]*+)[\])}]")
_BRACKET_OF_LIST = re.compile(r"[\[{(]\s*[\[{(]|\[\s*$|^\s*\]")
_OPEN_LIST = re.compile(r"[\[{][^\])}]*[,;]\s*")
_NUMBER = re.compile(r"\d{1,9}")
_SQUARE = re.compile(r"(?<!\d)(-?\d+(?:,-?\d+)+)")
_SQUARES_IN_A_LINE = re.compile(rf"\s*{_SQUARE.pattern}([\s;>→-]+{_SQUARE.pattern})+;?\s*")
_THOUSANDS = re.compile(r'"\d{1,3}(,\d{3})+"')
_DECIMAL_COMMA = re.compile(r",0+(?=;|$)", re.MULTILINE)
_SEPARATORS = str.maketrans(dict.fromkeys(",;|:&\\\"'│┃║→[](){}\u200b\ufeff", " ") | {"−": "-"})

Row = tuple[int, str]  # a line's number, and its text or some of it


def parse(text: str) -> Numbers:
    text = _ASIDE.sub("", text)
    if re.match(r"\s*(\[\s*)?\{\s*\"|\s*\[\s*\[\s*[\[{]", text):
        if isinstance(found := from_json(text), Numbers):
            return found
        text = found
    if _TO_BE_TOURED.search(text[:100_000]):
        raise BadInput("it describes a board that is to be toured, and holds no tour")
    start = _knight_in(_FEN.search(text[:10_000]))
    for markup in (markup for markup in (_MARKUP, _ROW_LABEL) if markup.search(text[:10_000])):
        text = markup.sub("", text)
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), _COMMENT.sub("", text))
    if ";" in text and text.strip().count("\n"):
        text = _DECIMAL_COMMA.sub("", text)
    if table := _under_header(text):
        return table
    text = _without_captions(text)
    if _most_digits_match(_CHESS, text):
        named = _CHESS.finditer(start + text)
        squares = ((int(square[2]) - 1, _FILE_NUMBERS[square[1].lower()]) for square in named)
        return Numbers(np.fromiter(squares, np.dtype((np.int32, 2))), is_chess=True)
    if _DIRECTIONS.fullmatch(text):
        raise BadInput(MOVE_TABLE)
    rows = ((at, cells_in(row)) for at, row in _rows(text))
    top = list(islice(rows, 5))
    has_heading = len(top) > 1 and len(top[-1][1]) != len(top[0][1]) <= 2
    heading = _rectangle(text, [top.pop(0)], 0)[0].tolist() if has_heading else []
    width = mode(len(cells) for _, cells in top) if top else 0
    labels = [[*map(str, range(n, n + width - cut))] for n, cut in product((0, 1), (1, 2))]
    body = (row for row in chain(top, rows) if len(row[1]) < 2 or row[1] not in labels)
    layers = len(re.findall(r"\n[ \t]*\n\s*", text.strip())) + 1
    return Numbers(_rectangle(text, body, width), None, tuple(heading), layers)


def _knight_in(position: re.Match[str] | None) -> str:
    """The square of the knight in a position that is written in FEN. Moves then leave it out."""
    squares = re.sub(r"\d", lambda gap: "." * int(gap[0]), position[1]) if position else ""
    ranks = enumerate(reversed(squares.upper().split("/")), 1)
    return "".join(f"{FILES[row.index('N')]}{rank} " for rank, row in ranks if "N" in row[:26])


def _lines(text: str) -> Iterator[Row]:
    return enumerate((line[0] for line in re.finditer(r"(?m)^.*$", text)), 1)


def cells_in(row: str) -> list[str]:
    return row.replace("->", " ").translate(_SEPARATORS).split()


def _rows(text: str) -> Iterator[Row]:
    """A row is what a pair of brackets holds, or one of several `3,4` in a line, or a line."""
    if _most_digits_match(_BRACKETED, text, share=0.3):  # the rest may be "Step 12:"
        number, at = 1, 0
        for row in _BRACKETED.finditer(text):
            number += text.count("\n", at, at := row.start())
            parts = row[1].strip("; \n").split(";")  # as MATLAB parts its rows
            is_matrix = len(parts) > 2 and len(cells_in(parts[0])) > 1
            yield from ((number, part) for part in (parts if is_matrix else [row[1]]))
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


def _rectangle(text: str, rows: Iterable[tuple[int, list[str]]], width: int) -> NDArray[np.int32]:
    numbers = array("i")
    for at, cells in rows:
        try:
            if len(cells) != (width := width or len(cells)):
                fields = re.split("[,;\t]", text.split("\n", at)[at - 1])
                uneven = f"{len(cells)} entries, and the rows around it have {width}"
                fault = "an empty square" if len(cells) < width == len(fields) else uneven
                raise ValueError(
                    f"has {fault}; one tour is judged at a time, and `holes` must name any holes"
                )
            numbers.extend(map(number_in_cell, cells))
        except ValueError as error:
            raise BadInput(f"line {at} {error}") from None
    if not numbers:
        raise BadInput("it holds no numbers and no squares")
    return np.frombuffer(numbers, np.int32).reshape(-1, width)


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
    body = text[start : max(len(text) - dropped, 0)]
    first, last = (
        _beside_words(ends[-1], example, body) if ends else "" for ends in (above, below)
    )
    return ("\n" * (len(above) - 1) + first + "\n") * bool(above) + body + (last and f"\n{last}")


def _beside_words(caption: str, example: str, body: str) -> str:
    """What a caption holds of the tour, as `Tour: a1 b3 c5 d3` and `board = [1, 4, 7;` do."""
    text = max(_WORD.split(caption), key=lambda text: len(_DIGIT.findall(text))).lstrip(" =:!")
    if _OPEN_LIST.fullmatch(text) and _DIGIT.search(text):
        return text
    item = next((kind for kind in (_CHESS, _BRACKETED) if len(kind.findall(text)) > 2), _NUMBER)
    items = item.findall(text)
    if not 2 < len(items) <= len(item.findall(example[:_LONGEST_CAPTION])) + 2:
        return ""
    # Unlike those of a date or a remark, a tour's squares and steps are not found again below.
    others = item.findall(body)
    if item is _BRACKETED:
        items, others = ([*map(tuple, map(_NUMBER.findall, found))] for found in (items, others))
    fits = item is not _NUMBER or all(int(number) <= len(items) + len(others) for number in items)
    return text if fits and len({*items} - {*others}) >= max(3, len(items) - 1) else ""


def _is_caption(line: str, example: str) -> bool:
    if _BRACKET_OF_LIST.search(line):
        return False
    if not _DIGIT.search(line) or re.fullmatch(r"\s*\d+\s*[x×]\s*\d+\s*", line):
        return True
    if len(line) > _LONGEST_CAPTION or _wording(line) in ((), _wording(example)):
        return False
    numbers = sum(map(str.isdigit, cells_in(line)))
    row_with_a_typo = numbers >= max(len(cells_in(line)), len(cells_in(example)), 2) - 1
    return ":" in line or not row_with_a_typo


def _wording(line: str) -> tuple[str, ...]:
    return tuple(sorted({word.lower() for word in _WORD.findall(line[:_LONGEST_CAPTION])}))


def _under_header(text: str) -> Numbers | None:
    """The columns that a header names, if there is one; other columns may hold anything."""
    for at, line in islice(_lines(text), _CAPTION_LINES):
        for delimiter in ",;\t|│ " if len(line) < _LONGEST_CAPTION else "":
            (header,) = each_record([line.replace("┃", "│")], delimiter)
            if columns := find_columns(names := [name.strip() for name in header.fields]):
                body = (line for _, line in islice(_lines(text), at, None))
                rows = _named_cells(each_record(body, delimiter, at + 1), delimiter, names, columns)
                return Numbers(_rectangle(text, rows, len(columns.names)), columns)
    return None


def _named_cells(
    records: Iterable[Fields], delimiter: str, names: list[str], columns: TourColumns
) -> Iterator[tuple[int, list[str]]]:
    places = [names.index(name) for name in columns.names]
    for at, cells in records:
        if delimiter == " ":  # pandas prints an index that has no name
            cells = cells[-len(names) :]
        wanted = [cells[place].strip() for place in places if place < len(cells)]
        # Rulers, repeated headers and footers have no number where a square would be.
        if any(cell[-1:].isdigit() for cell in wanted):
            yield at, wanted
