"""What people call the columns of a table of squares, and what may stand in them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, takewhile
from typing import NamedTuple

LARGEST = 10**9

_STEP = ("step", "move", "movenumber", "order", "number", "no", "n", "t", "index")
_AXES = (
    (("row", "rowindex", "rank", "r", "i"), ("col", "column", "colindex", "file", "c", "j")),
    (("x",), ("y",)),
)
_THIRD_AXIS = ("axis2", "layer", "z")


class TourColumns(NamedTuple):
    step: str | None
    axes: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.axes if self.step is None else (self.step, *self.axes)


def find_columns(names: Sequence[str]) -> TourColumns | None:
    """Those of a header's names that hold the step and the coordinates, if it has any such."""
    plain = {re.sub(r"[\W_]", "", name).lower(): name for name in reversed(names)}
    if {"a", "b", "c"} <= plain.keys():  # the files of a chessboard, among them i, j, x and y
        return None

    def find(choices: Sequence[str]) -> str | None:
        return next((plain[choice] for choice in choices if choice in plain), None)

    for rows, cols in _AXES:
        if (row := find(rows)) and (col := find(cols)):
            third = filter(None, [find(_THIRD_AXIS)])
            further = takewhile(plain.__contains__, (f"axis{axis}" for axis in count(3)))
            return TourColumns(find(_STEP), (row, col, *third, *(plain[name] for name in further)))
    return None


def number_in_cell(cell: str) -> int:
    """Also `7.`, `7.0` and `7.000e+00`, which is how NumPy and spreadsheets save a 7."""
    if len(cell) < 10 and cell.isdecimal():
        return int(cell)
    with suppress(ValueError):
        if (number := float(cell)).is_integer() and abs(number) <= LARGEST:
            return int(number)
    raise ValueError(f"has {cell[:20]!r} where a whole number up to {LARGEST:,} should be")
