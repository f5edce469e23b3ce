"""Boards, squares and stretches of steps as users write them."""

import re
from collections.abc import Iterable
from typing import Any

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Square
from gridwright_solvers.numerals import whole_number

_CHESS = re.compile(r"([a-z]{1,13})([0-9]{1,19})")


def as_sides(board: Any) -> tuple[int, ...]:
    """From `8x8`, `8×8`, `4x5x6` or a sequence of numbers. Rows come first."""
    sides = _numbers(re.split("[xX×]", board) if isinstance(board, str) else board)
    if len(sides) < 2:
        raise BadInput(f"{board!r:.60} is not a board. Write ROWSxCOLS, as in 8x8 or 4x5x6.")
    return sides


def as_square(square: Any, sides: tuple[int, ...]) -> Square:
    """From `ROW,COL`, `a1` or a sequence of numbers. As in chess, a1 is at the bottom left."""
    text = square.strip().lower() if isinstance(square, str) else None
    if text and len(sides) == 2 and (match := _CHESS.fullmatch(text)):
        return _chess_square(match[1], int(match[2]), sides)
    coordinates = _numbers(text.strip("()[]").split(",") if text else square)
    if len(coordinates) != len(sides):
        form = "ROW,COL or a1" if len(sides) == 2 else f"{len(sides)} numbers with commas between"
        raise BadInput(f"{square!r:.60} is not a square of this board. Write {form}.")
    return coordinates


def as_steps(steps: Any, length: int) -> tuple[int, int]:
    """From `A:B`, `A:`, `:B` or a pair of numbers. B is left out."""
    if isinstance(steps, str) and steps.count(":") == 1:
        start, stop = map(str.strip, steps.split(":"))
        bounds = _numbers((start or 0, stop or length))
    else:
        bounds = _numbers(steps)
    if len(bounds) != 2:
        raise BadInput(f"{steps!r:.60} is not a stretch of steps. Write A:B, as in 0:1000.")
    if not 0 <= bounds[0] < bounds[1] <= length:
        raise BadInput(
            f"The steps {bounds[0]}:{bounds[1]} are not a stretch of this tour. "
            f"Choose A:B with 0 <= A < B <= {length}."
        )
    return bounds[0], bounds[1]


def _chess_square(letters: str, rank: int, sides: tuple[int, ...]) -> Square:
    file = 0
    for letter in letters:  # after z come aa, ab, ... as in a spreadsheet
        file = 26 * file + ord(letter) - ord("a") + 1
    if not (1 <= rank <= sides[0] and file <= sides[1]):
        raise BadInput(f"The square {letters}{rank} is not on the {sides[0]}x{sides[1]} board.")
    return sides[0] - rank, file - 1


def _numbers(values: Any) -> tuple[int, ...]:
    """The values as whole numbers, or nothing: the caller knows best what to say then."""
    if isinstance(values, str | bytes | dict | set) or not isinstance(values, Iterable):
        return ()
    try:
        return tuple(map(whole_number, values))
    except BadInput:
        return ()
