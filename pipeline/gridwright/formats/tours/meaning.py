"""What the numbers in a file mean: a numbered board, or squares in the order of their visit.

Where they can be read in several ways, the reading with the fewest wrong moves is taken. No
misreading makes a knight's moves by chance, so a valid tour is never called invalid for its form.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from math import isqrt, prod
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.formats.boards.holes import Holes
from gridwright.formats.tours.numbers import SEVERAL, SHORTEST, Numbers
from gridwright.formats.tours.text import FILES, MOVE_TABLE
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import KNIGHT, MOST_AXES, Board, Square, Topology, minus, name
from gridwright_solvers.knight.check.foreign import Claim, on_board

Form = Literal["board", "coordinates"]
Cells = NDArray[np.int32]
NUMBERED = "numbered board"
_TRIED_MOVES = 100


class Hints(NamedTuple):
    """What the user knows of a file. What is None is worked out from the file."""

    topology: Topology = "plane"
    sides: tuple[int, ...] | None = None
    form: Form | None = None
    encoding: str | None = None
    leaper: tuple[int, int] = KNIGHT
    holes: Holes | None = None
    first: int | None = None  # whether coordinates count from 0 or from 1


class ReadTour(NamedTuple):
    claim: Claim
    form: str  # how the file was understood, in words
    encoding: str | None = None


def interpret(written: Numbers, hints: Hints) -> ReadTour:
    if hints.holes:
        found = _around_holes(written, hints, hints.holes)
    else:
        found = min(_readings(written, hints), key=_wrong_moves)
    board, _, squares, _ = found.claim
    if not {*written.heading} <= {*board.sides, board.square_count, len(squares), 1}:
        raise BadInput(f"its first line is short, and is not the size of its {board} board")
    goes_on = len(squares) - SHORTEST >= (count := board.square_count) >= SHORTEST
    if goes_on and (written.layers > 1 or len(np.unique(squares[:count], axis=0)) >= count - 2):
        raise BadInput(SEVERAL)
    return found


def _around_holes(written: Numbers, hints: Hints, holes: Holes) -> ReadTour:
    """A shape need not reach its first row, so the holes tell what its coordinates count from."""
    found = [
        _with_holes(reading, holes, may_grow=hints.sides is None)
        for first in ([None, 0, 1] if hints.first is None else [hints.first])
        for reading in _readings(written, hints._replace(first=first))
    ]
    return min(found, key=lambda each: (_wrong_moves(each), np.mean(~on_board(each.claim))))


def _with_holes(found: ReadTour, holes: Holes, may_grow: bool) -> ReadTour:
    board, steps, squares, spell = found.claim
    sides = holes.least_sides(board.sides) if may_grow else board.sides
    claim = Claim(replace(board, sides=sides, holes=holes.on(sides).holes), steps, squares, spell)
    if found.form == NUMBERED:  # a hole has 0 or less, and a tour from 0 has one more such square
        kept = on_board(claim) | (steps > 0)
        claim = claim._replace(steps=steps[kept], squares=squares[kept])
    return found._replace(claim=claim)


def _readings(written: Numbers, hints: Hints) -> list[ReadTour]:
    """The likeliest first."""
    cells, columns, heading, layers, is_chess = written
    if is_chess:
        return [_chess(_chained(cells), hints)]
    if columns is not None:
        steps, squares = (cells[:, 0], cells[:, 1:]) if columns.step else (None, cells)
        return [_coordinates(steps, squares, hints)]
    if cells.size == max(cells.shape) > 8 and hints.topology == "plane":
        return [_from_run(cells.ravel(), hints.sides or heading, hints)]
    if cells.shape[1:] == (4,) and hints.form != "board" and (path := _along_moves(cells)):
        return [_coordinates(None, np.array(path, np.int32), hints)]
    if cells.ndim == 2 and (hints.form or _likely_form(cells)) == "coordinates":
        return _lists_of_squares(cells, hints)
    boards = [board := _without_labels(cells)]
    _require_steps(board, hints)
    if layers > 1 and len(board) % layers == 0 and hints.topology == "plane":
        boards.append(np.stack(np.split(board, layers), axis=-1))
    fitting = [board for board in boards if hints.sides in (None, board.shape)] or boards
    found = [_numbered_board(board, hints) for board in fitting]
    with suppress(BadInput):  # it may be one run, wrapped to fit a page
        if _wrong_moves(found[0]) > 0.5 and hints.topology == "plane" and hints.form is None:
            found += [run] if not _wrong_moves(run := _from_run(cells.ravel(), (), hints)) else []
    return found


def _lists_of_squares(cells: Cells, hints: Hints) -> list[ReadTour]:
    is_wide = cells.shape[1] > 2
    if is_wide and _mostly_distinct(cells[:, 0]):
        found = _coordinates(cells[:, 0], cells[:, 1:], hints)
    elif is_wide and _mostly_distinct(cells[:, -1]):
        found = _coordinates(cells[:, -1], cells[:, :-1], hints)
    elif _counts(cells[:, 0]) and hints[:3] == Hints()[:3]:
        raise BadInput("it has steps and one coordinate, and a square needs two")
    else:
        found = _coordinates(None, _chained(cells), hints)
    if is_wide and found.claim.board.square_count > 4 * len(cells) and _wrong_moves(found) > 0.5:
        _require_steps(cells, hints)
    rest = _coordinates(None, _chained(cells[1:]), hints) if len(cells) > 2 else found
    has_size = sorted(rest.claim.board.sides) == sorted(cells[0].tolist())  # on its first line
    return [found, rest] if has_size else [found]


def _from_run(run: Cells, sides: tuple[int, ...], hints: Hints) -> ReadTour:
    """One run of numbers: the squares visited, or else their steps, counted row by row."""
    first = int(run.min() > 0) if hints.first is None else hints.first
    count = len(run) - int(run[0] == run[-1])
    _require_steps(run[:count], hints)
    lows = [side for side in range(isqrt(count), 0, -1) if count % side == 0]
    shapes = [(rows, count // rows) for low in lows for rows in (low, count // low)]

    def readings() -> Iterator[ReadTour]:
        for shape in [sides] if len(sides) > 1 else shapes:
            if hints.form != "coordinates" and prod(shape) == len(run):
                yield _numbered_board(run.reshape(shape), hints)
            if len(shape) == 2 and (hints.form != "board" or prod(shape) != len(run)):
                squares = np.column_stack(np.divmod(run - first, shape[1]))
                spell = partial(lambda cols, at: str(at[0] * cols + at[1] + first), shape[1])
                claim = _claim(None, squares, hints._replace(sides=shape), spell)
                yield ReadTour(claim, f"square numbers from {first}")

    best = min(readings(), key=_wrong_moves, default=None)
    if best is None or (_wrong_moves(best) > 0.5 and not (hints.sides or hints.form)):
        raise BadInput("it is a single run of numbers that fits no board; name one with `board`")
    return best


def _wrong_moves(found: ReadTour) -> float:
    """Their share among the first moves."""
    board, steps, squares, _ = found.claim
    first = np.flatnonzero(steps <= _TRIED_MOVES)[: 2 * _TRIED_MOVES]
    path = squares[first[np.argsort(steps[first], kind="stable")]].tolist()
    return sum(board.leap(minus(*move)) is None for move in pairwise(path)) / max(len(path) - 1, 1)


def _along_moves(cells: Cells) -> list[Square]:
    """The path, if each row is a move from one square to another. They may come in any order."""
    moves: dict[Square, Square] = {(a, b): (c, d) for a, b, c, d in cells[:1_000_000].tolist()}
    starts = sorted(moves.keys() - moves.values())
    if len(starts) * 4 > len(cells) or len(moves) * 4 < max(len(cells), 4) * 3:
        return []
    path = starts[:1] or [next(iter(moves))]
    while path[-1] in moves:
        path.append(moves.pop(path[-1]))
    if len(path) <= len(cells):
        raise BadInput(f"its moves do not join into one path, which ends at {name(path[-1])}")
    return path


def _require_steps(cells: Cells, hints: Hints) -> None:
    """A board most of whose numbers recur is not a faulty tour, but something else."""
    numbers, is_cut = cells[cells > 0], len(np.unique(cells.flat[:100])) < 100 < cells.size
    if hints.form is None and is_cut and (cells.min(), cells.max()) == (0, 99):
        raise BadInput("its steps have their hundreds left off; write them in full")
    if hints.form is None and len(numbers) > 8 and not _mostly_distinct(numbers):
        raise BadInput(MOVE_TABLE if numbers.max() <= 8 else SEVERAL)


def _likely_form(cells: Cells) -> Form:
    """A board's numbers differ, but for the 0 or -1 of squares never reached; coordinates recur."""
    rows, width = cells.shape
    is_no_box = width == 1 or width > MOST_AXES + 1 or (width > 3 and rows < 24)
    return "board" if is_no_box or _mostly_distinct(cells[cells > 0]) else "coordinates"


def _mostly_distinct(numbers: Cells) -> bool:
    ordered = np.sort(numbers)
    return bool(np.count_nonzero(ordered[1:] != ordered[:-1]) + 1 > 0.75 * len(ordered))


def _without_labels(cells: Cells) -> Cells:
    """Drop rows and columns at the edges that merely count, if the numbers fit what is left."""
    edges = (cells[0], cells[-1], cells[:, 0], cells[:, -1]) if cells.ndim == 2 else ()
    choices = ((1, 0) if _counts(e[1:-1] if len(e) > 5 else e) else (0,) for e in edges)
    for top, bottom, left, right in product(*choices) if edges else ():
        rest = cells[top : len(cells) - bottom, left : cells.shape[1] - right]
        if rest.size and rest.max() <= rest.size:
            return rest
    return cells


def _counts(line: Cells) -> bool:
    rises = np.diff(line)
    return len(line) > 2 and line.min() in (0, 1, 2) and rises.min() == rises.max() in (1, -1)


def _numbered_board(cells: Cells, hints: Hints) -> ReadTour:
    board = Board(cells.shape, hints.topology, hints.leaper)
    if hints.sides not in (None, board.sides):
        raise BadInput(f"it is a numbered {board} board, not {'x'.join(map(str, hints.sides))}")
    squares = np.indices(cells.shape, np.int32).reshape(cells.ndim, -1).T
    return ReadTour(Claim(board, cells.ravel(), squares), NUMBERED)


def _coordinates(steps: Cells | None, squares: Cells, hints: Hints) -> ReadTour:
    # Whichever of 0 and 1 the file counts from, a tour has many squares on its first rows.
    first = int(np.count_nonzero(squares == 0) < squares.shape[1] and (squares == 1).any())
    first = first if hints.first is None else hints.first
    squares = squares - np.int32(first) if first else squares
    claim = _claim(steps, squares, hints, lambda square: name(tuple(at + first for at in square)))
    return ReadTour(claim, f"coordinates from {first}")


def _chess(squares: Cells, hints: Hints) -> ReadTour:
    top = (hints.sides[0] if hints.sides else int(squares[:, 0].max()) + 1) - 1
    squares = np.column_stack([top - squares[:, 0], squares[:, 1]])
    return ReadTour(_claim(None, squares, hints, partial(_in_chess, top)), "chess notation")


def _claim(steps: Cells | None, squares: Cells, hints: Hints, spell: Callable[..., str]) -> Claim:
    sides = hints.sides or tuple(max(int(places.max()) + 1, 1) for places in squares.T)
    if len(sides) != squares.shape[1]:
        raise BadInput(f"its squares have {squares.shape[1]} axes, and the board {len(sides)}")
    steps = np.arange(len(squares), dtype=np.int32) if steps is None else steps
    return Claim(Board(sides, hints.topology, hints.leaper), steps, squares, spell)


def _chained(squares: Cells) -> Cells:
    """A list of moves, as in `a1-b3 b3-c5`, names each inner square twice."""
    again = np.zeros(len(squares), np.bool_)
    again[2::2] = (squares[2::2] == squares[1:-1:2]).all(axis=1)
    return squares[~again] if np.count_nonzero(again) > len(squares) / 4 else squares


def _in_chess(top: int, square: Square) -> str:
    return f"{FILES[square[1]]}{top - square[0] + 1}" if square[1] < len(FILES) else name(square)
