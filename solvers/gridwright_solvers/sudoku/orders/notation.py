"""The conditions of an order as people write them. Each reader raises BadInput with the fix."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from numbers import Real
from typing import Any, TypeVar

from gridwright_solvers.errors import BadInput
from gridwright_solvers.numerals import whole_number
from gridwright_solvers.sudoku.limits import GENERATED_SIZES
from gridwright_solvers.sudoku.orders.order import SYMMETRIES, TOP_RATING, Order
from gridwright_solvers.sudoku.rating.techniques import LEVELS, technique_named

Number = TypeVar("Number", int, float)

_MOST_CLUES = max(GENERATED_SIZES) ** 2


def as_order(
    clues: Any = None,
    symmetry: Any = None,
    level: Any = None,
    rating: Any = None,
    technique: Any = None,
    size: int = 9,
) -> Order:
    return Order(
        None if clues is None else clues_of_size(clue_range(clues), size),
        None if symmetry is None else symmetry_name(symmetry),
        None if level is None else level_name(level),
        None if rating is None else rating_range(rating),
        None if technique is None else technique_named(str(technique)),
        size=size,
    )


def clue_range(value: Any) -> tuple[int, int]:
    """An open range ends at the cells of the largest size, until `clues_of_size` knows better."""
    return _range(value, whole_number, 0, _MOST_CLUES, "a range of clues, such as 24, 22:26 or :21")


def clues_of_size(clues: tuple[int, int], size: int) -> tuple[int, int]:
    fewest, most = clues[0], size**2 if clues[1] == _MOST_CLUES else clues[1]
    if max(fewest, most) > size**2:
        raise BadInput(
            f"A {size}×{size} puzzle has at most {size**2} clues, not {max(fewest, most)}. "
            "Lower `clues`, or choose another `size`."
        )
    return fewest, most


def rating_range(value: Any) -> tuple[float, float]:
    wanted = "a range of ratings from 0 to 12 in tenths, such as 3.2, 2.6:4.0 or 7:"
    return _range(value, _tenths, 0.0, TOP_RATING, wanted)


def one_rating(value: Any) -> float:
    with suppress(ValueError, OverflowError):
        if 1 <= (rating := _tenths(value)) <= TOP_RATING:
            return rating
    raise BadInput(f"{value!r:.40} is not a rating from 1 to 12 in tenths, such as 4.5 or 9.")


def level_name(value: Any) -> str:
    return _one_of(LEVELS, value, "level")


def symmetry_name(value: Any) -> str:
    return _one_of(SYMMETRIES, value, "symmetry")


def _one_of(names: Collection[str], value: Any, noun: str) -> str:
    name = str(value).strip().lower().replace("_", "-").replace(" ", "-")
    if name not in names:
        raise BadInput(f"There is no {noun} {value!r:.40}. Choose one of: {', '.join(names)}.")
    return name


def _range(
    value: Any, read: Callable[[Any], Number], least: Number, most: Number, wanted: str
) -> tuple[Number, Number]:
    """Both ends of `A:B`, `A:`, `:B`, `A` or a pair."""
    ends = value.split(":") if isinstance(value, str) else value
    ends = list(ends) if isinstance(ends, list | tuple) else [ends]
    refusal = BadInput(f"{value!r:.40} is not {wanted}.")
    if len(ends) not in (1, 2) or all(end in ("", None) for end in ends):
        raise refusal
    try:
        low = least if ends[0] in ("", None) else read(ends[0])
        high = most if ends[-1] in ("", None) else read(ends[-1])
    except ValueError:
        raise refusal from None
    if not (least <= low <= most and least <= high <= most):
        raise refusal
    if low > high:
        raise BadInput(f"The range {low}:{high} is empty. Put the smaller number first.")
    return low, high


def _tenths(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, str | Real):
        raise ValueError(value)
    rating = round(float(value), 1)
    if not math.isclose(rating, float(value), abs_tol=1e-6):
        raise ValueError(value)
    return rating
