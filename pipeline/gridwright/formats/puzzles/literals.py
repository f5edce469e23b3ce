"""Bracketed lists as programs write them, cut into the rows of their grids.

Python, NumPy, C, Java, Rust, MATLAB, Prolog and Mathematica differ only in what stands around the
innermost brackets. Inside them is a row, or a whole grid, or rows parted by lines or semicolons.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from gridwright.formats.puzzles.notation import is_cell, words_of

Line = tuple[int, str]
"""A line's number and its text, or some of it."""

ASIDE = re.compile(r"/\*.*?\*/|(//|%|#(?=[^#]*$|.*[a-z])).*|\\\\.*|(?<=[,;])\s*(\.\.\.|\\)\s*$")
"""A comment, or a mark that ends or continues a row. Several # may be blanks."""

_BRACKET = re.compile(r"([\[\](){}])")
_EMPTY = re.compile(r"""(?<!\w)(["']) ?\1(?=\s*[,\])}])""")
_WRAPPED_NUMBER = re.compile(r"\b[A-Za-z][\w.]*\((-?\d\d?(?:\.0*)?|nan)\)")  # np.int64(5), Some(5)
_PARTING = re.compile(r""";|(?<=["'])\s*,(?=\s*["'][^"']{4})""")
_CALL = re.compile(r"[\s,;&]*(new )?([A-Za-z][\w.:<>]*[! ]?)?\s*")  # as before `vec![` or `c(`
_BY_COLUMN = re.compile(  # R, Fortran and Julia
    r"(?<![\w.])(?<!\bt\()((?:matrix|array|structure|cbind)(?=\(\s*(?:data ?= ?)?c\()|reshape)"
    r"\([\s\w=]{,12}[(\[][\s/&]*(?:\w{1,3}[,\s]+){8}"
)
_BY_ROW = re.compile(r"byrow ?= ?T|order ?= ?\W+2|\b(transpose|permutedims)\(")
_MOST_HELD = 7000


def filled_by_column(text: str) -> str | None:
    """The call that turns the rows of a list into columns, which its writer may not have meant."""
    calls = _BY_COLUMN.findall(text) if "c(" in text or "reshape(" in text else []
    return calls[0] if len(calls) > len(calls and _BY_ROW.findall(text)) else None


def unbracketed(lines: Iterable[Line], is_row: Callable[[str], bool]) -> Iterator[Line]:
    """The lines, with each row of a list on one of its own, and an empty one around each grid."""
    held: list[Line] | None = None  # since the last bracket, if that was an opening one
    for number, line in lines:
        has_brackets = _BRACKET.search(line)
        if held is None and (not has_brackets or _is_title(line)):
            yield number, line
            continue
        line = _EMPTY.sub(".", _WRAPPED_NUMBER.sub(r"\1", ASIDE.sub("", line)))
        has_boxes = re.search(r"[\])}][ |]*[\[({]", line) and is_row(line)  # as in [1 2][3 4]
        pieces = [line] if has_boxes else _BRACKET.split(line)
        for text, bracket in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
            opens, closes = bracket in ("[", "(", "{"), bracket in ("]", ")", "}")
            is_code = has_brackets and _CALL.fullmatch(text) and not is_row(text)
            found = [] if is_code and not (closes and held) else [(number, text)]
            if held is not None:
                held += found
                if not bracket and len(held) < _MOST_HELD:
                    continue
                found = list(_rows(held)) if closes else [*held, (number, "")]
            elif closes:
                found.append((number, ""))
            yield from found
            held = [] if opens else None
    yield from held or ()


def _is_title(line: str) -> bool:
    """Such as `Puzzle 12 (hard)`, whose brackets are closed and hold no list."""
    is_closed = sum(map(line.count, "[({")) == sum(map(line.count, "])}"))
    return is_closed and len(line) < 81 and sum(map(is_cell, words_of(line)), line.count(",")) < 4


def _rows(held: list[Line]) -> Iterator[Line]:
    """What one pair of brackets holds. Lines that are not rows were wrapped to fit a page."""
    parts = [(at, part) for at, text in held for part in _PARTING.split(text) if part.strip(" ,|")]
    cells = [word for _, part in parts for word in words_of(part)]
    has_rows = len(parts) > 3 and len(parts) == round(len(cells) ** 0.5)
    if has_rows or not all(map(is_cell, cells)):
        yield from parts
    elif len(cells) > 3:  # fewer are an index or a size
        yield parts[0][0], " ".join(cells)
