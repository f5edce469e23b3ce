"""Lists of squares, in text or in Python. Coordinates count from 0, as everywhere else."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import dropwhile, groupby
from typing import Any

from gridwright.formats.square_columns import TourColumns, find_columns, number_in_cell
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Square

Written = Square | str
"""A square, or its name in chess, whose meaning depends on the height of the board."""

_REMARK = r"(#(?!N/A|[A-Z/0]+[!?])|%|//)"  # but not a spreadsheet's error
_COMMENT = re.compile(rf"{_REMARK}.*[^\W\d]{{2}}.*")
_WHOLE_SQUARE = re.compile(r"\d, ?\d|[a-zA-Z]\d")
_CHESS = re.compile(r"[a-zA-Z]{1,2}\d+")
_BRACKETED = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_BETWEEN_SQUARES = re.compile(r"->|→|(?<=[\d\s])-(?=[\sa-zA-Z])|(?<=\d)-|[\[\](){}\"']")
_SQUARE = rf"(?:\([\d\s,]+\)|{_CHESS.pattern}+|(?<!\d)\d++(?:,\d++)++)"
_LINKED = re.compile(rf"{_SQUARE} *(?:->?|→) *{_SQUARE}")
_UNLINKED = re.compile(rf"({_SQUARE})[, \t]+(?={_SQUARE})")


def lines_of_squares(text: str, axes: int, in_a_row: int = 1) -> Iterator[list[Written]]:
    """The squares in each line; none for an empty line, or where a column of steps has a gap.

    Numbers that no commas or brackets group must be one square, or else `in_a_row` squares.
    """
    lines = [
        (at, _COMMENT.sub("", line))
        for at, line in enumerate(text.splitlines(), 1)
        if not re.match(_REMARK, line.lstrip())
    ]
    lines = list(dropwhile(lambda line: not line[1].strip(), lines))
    if lines and find_columns(names := _fields(lines[0][1])):
        yield from _under_header(names, lines[1:])
        return
    for at, line in lines:
        try:
            # Between whole squares a semicolon ends a line. Between numbers it is a table's.
            for part in line.rstrip("; ").split(";") if _WHOLE_SQUARE.search(line) else [line]:
                yield _squares_in(part, axes, in_a_row)
        except ValueError:
            where = f"Line {at}, {line.strip()!r:.40}," if len(lines) > 1 else f"{line!r:.40}"
            example = "0,0 3,4 or a8 e5" if axes == 2 else ",".join("0" * axes)
            raise BadInput(f"{where} is not a list of squares, such as {example}.") from None


def _squares_in(line: str, axes: int, in_a_row: int) -> list[Written]:
    line = _BRACKETED.sub(lambda group: f" {_with_commas(group[1])} ", line)
    line = _BETWEEN_SQUARES.sub(" ", line).replace(";", " ")
    words = [word for word in (word.strip(",") for word in line.split()) if word]
    parts = [part for word in words for part in word.split(",")]
    if all(_CHESS.fullmatch(part) for part in parts):
        return list(parts)
    numbers = [number_in_cell(part) for part in parts]
    lengths = {word.count(",") + 1 for word in words}
    is_ungrouped = lengths == {1} or len(words) == 1
    if lengths != {axes} and not (is_ungrouped and len(numbers) in (axes, axes * in_a_row)):
        raise ValueError(line)
    return [tuple(numbers[at : at + axes]) for at in range(0, len(numbers), axes)]


def _with_commas(inner: str) -> str:
    """`3, 4` and `3 4` in brackets are one square. Anything else is left as it is."""
    return ",".join(_fields(inner)) if re.fullmatch(r"[\d\s,.+-]+", inner) else inner


def _fields(line: str) -> list[str]:
    return [field.strip(" \"'") for field in re.split(r" *[,;\t] *| +", line.strip(" "))]


def _plain_columns(names: list[str]) -> TourColumns:
    """A further column might say which rows count, or which belong together."""
    columns = find_columns(names)
    assert columns
    if columns.axes[0].lower() == "x":
        raise BadInput("Its columns x and y could be either way round. Name them row and col.")
    for name in names:
        if name and name not in columns.names:
            raise BadInput(
                f"Its column {name!r:.40} would be ignored. Keep only the rows that are meant, "
                "and the columns row, col and perhaps step."
            )
    return columns


def table_as_text(value: Any) -> Any:
    """A data frame with named coordinates as CSV, so that the names count; else the value."""
    names = [*map(str, getattr(value, "column_names", getattr(value, "columns", ())))]
    if not find_columns(names):
        return value
    import numpy as np

    return "".join(",".join(map(str, row)) + "\n" for row in [names, *np.asarray(value).tolist()])


def _under_header(names: list[str], lines: list[tuple[int, str]]) -> Iterator[list[Written]]:
    columns, before = _plain_columns(names), None
    for at, line in lines:
        if not any(fields := _fields(line)):
            if not columns.step:
                yield []
            continue
        try:
            record = dict(zip(names, fields, strict=True))
            step = number_in_cell(record[columns.step]) if columns.step else None
            square = tuple(number_in_cell(record[axis]) for axis in columns.axes)
        except ValueError:
            raise BadInput(f"Line {at}, {line.strip()!r:.40}, does not fit the header.") from None
        if step is not None and before != step - 1:
            yield []
        before = step
        yield [square]


def stretches_in(text: str, axes: int) -> list[list[Written]]:
    """Lines or semicolons part the stretches; but if each line has one square, empty lines do.

    Where dashes or arrows link squares, as in `a1-b3 c5-d7`, a stretch also ends with its links.
    """
    text = "\n".join(
        _UNLINKED.sub(r"\1; ", line) if _LINKED.search(line) else line for line in text.splitlines()
    )
    lines = list(lines_of_squares(text, axes, in_a_row=2))
    if all(len(line) < 2 for line in lines):
        return [[line[0] for line in run] for is_full, run in groupby(lines, bool) if is_full]
    return list(filter(None, lines))


def as_written(square: Any) -> Written | None:
    """A square from Python, or None if it is not one."""
    if isinstance(square, str):
        try:
            (found,) = _squares_in(square, square.count(",") + 1, 1)
        except ValueError:
            return None
        return found if isinstance(found, str) or len(found) > 1 else None
    if not is_list(square):
        return None
    places = [at.item() if hasattr(at, "item") and not at.shape else at for at in square]
    are_whole = all(type(at) is int or (type(at) is float and at.is_integer()) for at in places)
    return tuple(map(int, places)) if places and are_whole else None


def is_list(value: Any) -> bool:
    is_scalar = getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not (
        isinstance(value, str | bytes | Mapping) or is_scalar
    )


def listed_squares(items: Iterable[Any]) -> list[Written]:
    squares = []
    for item in items:
        if (square := as_written(item)) is None:
            raise BadInput(f"{item!r:.40} is not a square, such as (3, 4) or 'e5'.")
        squares.append(square)
    return squares
