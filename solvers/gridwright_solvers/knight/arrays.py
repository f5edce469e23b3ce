"""Users' arrays of steps and of squares, checked and turned into int64."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import BadInput, NoSuchStep
from gridwright_solvers.knight.board import Board, axis_names
from gridwright_solvers.knight.notation import as_square
from gridwright_solvers.knight.request import check_square


def as_step_array(steps: Any, length: int, from_the_end: bool = False) -> NDArray[np.int64]:
    """Steps of a tour, in any shape. With `from_the_end`, -1 is the last step."""
    array = _as_array("steps", steps)
    if not _are_whole(array):
        raise BadInput(f"`steps` cannot be {steps!r:.80}. Give whole numbers.")
    least = -length * from_the_end
    if array.size and not least <= array.min() <= array.max() < length:
        row = int(np.argmax((array < least) | (array >= length)))
        raise NoSuchStep(
            f"There is no step {array.flat[row]}, which is in row {_row(row, array.shape)} of "
            f"`steps`: steps run from 0 to {length - 1}."
        )
    array = array.astype(np.int64, copy=False)
    return array % length if from_the_end else array


def as_square_array(squares: Any, board: Board) -> NDArray[np.int64]:
    """Squares, shaped (..., axes). A column may also hold each square as `step_at` takes it."""
    array = _as_array("squares", _by_axis(squares, board))
    if array.ndim == 1 and (array.dtype.kind in "OUT" or not array.size):
        each = [_square(square, row, board) for row, square in enumerate(array.tolist())]
        return np.array(each, np.int64).reshape(-1, board.axes)
    if not _are_whole(array) or array.shape[-1:] != (board.axes,):
        raise BadInput(
            f"`squares` cannot be {squares!r:.80}. Give whole numbers, shaped (n, {board.axes})."
        )
    given = array.reshape(-1, board.axes)
    is_bad = np.zeros(len(given), bool)
    for along, side in zip(given.T, board.sides, strict=True):
        is_bad |= (along < 0) | (along >= side)
    if board.holes and not is_bad.any():
        is_bad = board.hole_mask()[tuple(given.T.astype(np.int64))]
    for row in np.flatnonzero(is_bad)[:1]:
        _square(given[row].tolist(), _row(int(row), array.shape[:-1]), board)
    return array.astype(np.int64, copy=False)


def _by_axis(squares: Any, board: Board) -> Any:
    """A frame's columns in the order of the axes, if it has them under their names."""
    names = getattr(squares, "column_names", None) or getattr(squares, "columns", ())
    if not {*axis_names(board.axes)} <= {*map(str, names)}:
        return squares
    return np.column_stack([squares[name] for name in axis_names(board.axes)])


def _as_array(name: str, given: Any) -> NDArray[Any]:
    if np.ma.is_masked(given):
        raise BadInput(f"Some of `{name}` are masked. Leave them out.")
    try:
        return np.asarray(given)
    except ValueError:  # rows of several lengths
        return np.fromiter(given, object)


def _are_whole(array: NDArray[Any]) -> bool:
    if array.dtype == object:
        return all(isinstance(number, Integral) for number in array.flat)
    return array.dtype.kind in "iu" or not array.size


def _square(given: Any, row: int, board: Board) -> tuple[int, ...]:
    try:
        check_square(board, square := as_square(given, board.sides))
    except BadInput as reason:
        raise BadInput(f"Row {row} of `squares`: {reason}") from None
    return square


def _row(place: int, shape: tuple[int, ...]) -> int:
    return int(np.unravel_index(place, shape)[0]) if shape else 0
