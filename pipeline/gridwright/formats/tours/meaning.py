"""What the numbers in a file mean: a numbered board, or squares in the order of their visit."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.formats.tours.text import FILES, Chess, Numbers
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import MOST_AXES, Board, Square, Topology, name
from gridwright_solvers.knight.check.foreign import Claim

Form = Literal["board", "coordinates"]
Cells = NDArray[np.int32]


class Hints(NamedTuple):
    """What the user knows of a file. What is None is worked out from the file."""

    topology: Topology = "plane"
    sides: tuple[int, ...] | None = None
    form: Form | None = None


class ReadTour(NamedTuple):
    claim: Claim
    form: str  # how the file was understood, in words


def interpret(written: Numbers | Chess, hints: Hints) -> ReadTour:
    if isinstance(written, Chess):
        return _chess(_chained(written.squares), hints)
    cells, columns = written
    if columns is not None:
        steps, squares = (cells[:, 0], cells[:, 1:]) if columns.step else (None, cells)
        return _coordinates(steps, squares, hints)
    if cells.ndim > 2 or (hints.form or _likely_form(cells)) == "board":
        return _numbered_board(_without_labels(cells), hints)
    if cells.shape[1] > 2 and _mostly_distinct(cells[:, 0]):
        return _coordinates(cells[:, 0], cells[:, 1:], hints)
    if cells.shape[1] > 2 and _mostly_distinct(cells[:, -1]):
        return _coordinates(cells[:, -1], cells[:, :-1], hints)
    if _counts(cells[:, 0]) and hints == Hints():
        raise BadInput("it has steps and one coordinate, and a square needs two")
    return _coordinates(None, _chained(cells), hints)


def _likely_form(cells: Cells) -> Form:
    """A board's numbers differ, but for the 0 or -1 of squares never reached; coordinates recur."""
    rows, width = cells.shape
    too_few_for_a_box = width > 3 and rows < 24
    if width == 1 or width > MOST_AXES + 1 or too_few_for_a_box:
        return "board"
    return "board" if _mostly_distinct(cells[cells > 0]) else "coordinates"


def _mostly_distinct(numbers: Cells) -> bool:
    ordered = np.sort(numbers)
    return bool(np.count_nonzero(ordered[1:] != ordered[:-1]) + 1 > 0.75 * len(ordered))


def _without_labels(cells: Cells) -> Cells:
    """Drop a first row or column that merely counts, if the board's numbers fit what is left."""
    if cells.ndim == 2:
        top, left = (int(_counts(line)) for line in (cells[0], cells[:, 0]))
        for rest in cells[top:, left:], cells[top:], cells[:, left:]:
            if rest.size and rest.max() <= rest.size:
                return rest
    return cells


def _counts(line: Cells) -> bool:
    ascending = line if line[0] < line[-1] else line[::-1]
    return len(line) > 2 and ascending[0] in (0, 1) and bool((np.diff(ascending) == 1).all())


def _numbered_board(cells: Cells, hints: Hints) -> ReadTour:
    board = Board(cells.shape, hints.topology)
    if hints.sides not in (None, board.sides):
        raise BadInput(f"it is a numbered {board} board, not {'x'.join(map(str, hints.sides))}")
    if board.square_count == max(board.sides) > 8 and not any(board.wraps) and hints.form is None:
        raise BadInput("it is a single run of numbers; give each row or square a line of its own")
    squares = np.indices(cells.shape, np.int32).reshape(cells.ndim, -1).T
    return ReadTour(Claim(board, cells.ravel(), squares), "numbered board")


def _coordinates(steps: Cells | None, squares: Cells, hints: Hints) -> ReadTour:
    # Whichever of 0 and 1 the file counts from, a tour has many squares on its first rows.
    first = int(np.count_nonzero(squares == 0) < squares.shape[1] and (squares == 1).any())
    squares = squares - np.int32(first) if first else squares
    spell = partial(_counted_from, first)
    return ReadTour(_claim(steps, squares, hints, spell), f"coordinates from {first}")


def _chess(squares: Cells, hints: Hints) -> ReadTour:
    top = (hints.sides[0] if hints.sides else int(squares[:, 0].max()) + 1) - 1
    squares = np.column_stack([top - squares[:, 0], squares[:, 1]])
    return ReadTour(_claim(None, squares, hints, partial(_in_chess, top)), "chess notation")


def _claim(
    steps: Cells | None, squares: Cells, hints: Hints, spell: Callable[[Square], str]
) -> Claim:
    sides = hints.sides or tuple(max(int(places.max()) + 1, 1) for places in squares.T)
    if len(sides) != squares.shape[1]:
        raise BadInput(f"its squares have {squares.shape[1]} axes, and the board {len(sides)}")
    steps = np.arange(len(squares), dtype=np.int32) if steps is None else steps
    return Claim(Board(sides, hints.topology), steps, squares, spell)


def _chained(squares: Cells) -> Cells:
    """A list of moves, as in `a1-b3 b3-c5`, names each inner square twice."""
    again = np.zeros(len(squares), np.bool_)
    again[2::2] = (squares[2::2] == squares[1:-1:2]).all(axis=1)
    return squares[~again] if np.count_nonzero(again) > len(squares) / 4 else squares


def _counted_from(first: int, square: Square) -> str:
    return name(tuple(at + first for at in square))


def _in_chess(top: int, square: Square) -> str:
    row, col = square
    return f"{FILES[col]}{top - row + 1}" if col < len(FILES) else name(square)
