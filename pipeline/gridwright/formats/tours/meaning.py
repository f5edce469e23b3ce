"""What the numbers in a file mean: a numbered board, or squares in the order of their visit.

Where they can be read in several ways, the reading with the fewest wrong moves is taken. No
misreading makes a knight's moves by chance, so a valid tour is never called invalid for its form.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, product
from math import isqrt
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.formats.tours.columns import SEVERAL, Numbers
from gridwright.formats.tours.text import FILES, MOVE_TABLE, Chess
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import MOST_AXES, Board, Square, Topology, minus, name
from gridwright_solvers.knight.check.foreign import Claim

Form = Literal["board", "coordinates"]
Cells = NDArray[np.int32]

_SHORTEST_TOUR, _TRIED_MOVES = 12, 100


class Hints(NamedTuple):
    """What the user knows of a file. What is None is worked out from the file."""

    topology: Topology = "plane"
    sides: tuple[int, ...] | None = None
    form: Form | None = None
    encoding: str | None = None


class ReadTour(NamedTuple):
    claim: Claim
    form: str  # how the file was understood, in words
    encoding: str | None = None


def interpret(written: Numbers | Chess, hints: Hints) -> ReadTour:
    if isinstance(written, Chess):
        found = _chess(_chained(written.squares), hints)
    else:
        found = min(_readings(written, hints), key=_share_of_wrong_moves)
    board, steps, squares, _ = found.claim
    heading = () if isinstance(written, Chess) else written.heading
    if not {*heading} <= {*board.sides, board.square_count, len(steps), 1}:
        raise BadInput(
            f"its first line has {len(heading)} entries, and is not the size of its {board} board"
        )
    first = squares[: board.square_count]
    if len(squares) >= len(first) * 1.5 >= _SHORTEST_TOUR * 1.5 and len(
        np.unique(first, axis=0)
    ) > 0.9 * len(first):
        raise BadInput(SEVERAL)
    return found


def _readings(written: Numbers, hints: Hints) -> Iterator[ReadTour]:
    """The likeliest first."""
    cells, columns, heading, layers = written
    if columns is not None:
        steps, squares = (cells[:, 0], cells[:, 1:]) if columns.step else (None, cells)
        yield _coordinates(steps, squares, hints)
    elif cells.size == max(cells.shape) > 8 and hints.topology == "plane":
        sides = hints.sides or (heading if len(heading) == 2 else None)
        yield _from_run(cells, hints._replace(sides=sides))
    elif cells.ndim > 2 or (hints.form or _likely_form(cells)) == "board":
        if cells.shape[1:] == (4,) and not hints.form and (path := _along_moves(cells)) is not None:
            yield _coordinates(None, path, hints)
            return
        board = _without_labels(cells)
        if not hints.form:
            _require_steps(board)
        is_box = len(hints.sides or "box") == 3 > board.ndim and hints.topology == "plane"
        if not (is_box and hints.sides and layers > 1 and len(board) % layers == 0):
            yield _numbered_board(board, hints)
        if layers > 1 and is_box and len(board) % layers == 0:
            yield _numbered_board(np.stack(np.split(board, layers), axis=-1), hints)
    else:
        yield from _lists_of_squares(cells, hints)


def _lists_of_squares(cells: Cells, hints: Hints) -> Iterator[ReadTour]:
    width = cells.shape[1]
    if width > 2 and not hints.form and _starts_with_a_board(cells):
        raise BadInput(SEVERAL)
    if width > 2 and _mostly_distinct(cells[:, 0]):
        yield _coordinates(cells[:, 0], cells[:, 1:], hints)
    elif width > 2 and _mostly_distinct(cells[:, -1]):
        yield _coordinates(cells[:, -1], cells[:, :-1], hints)
    elif width == 4 and len(hints.sides or "xy") == 2 and (path := _along_moves(cells)) is not None:
        yield _coordinates(None, path, hints)
    elif _counts(cells[:, 0]) and hints[:3] == Hints()[:3]:
        raise BadInput("it has steps and one coordinate, and a square needs two")
    else:
        yield (found := _coordinates(None, _chained(cells), hints))
        if width > 3 and found.claim.board.square_count > 4 * len(cells) and not hints.form:
            raise BadInput(
                "its rows are neither a numbered board nor squares; say which with `form`"
            )
        if len(cells) > 2:  # the first line may be the size
            rest = _coordinates(None, _chained(cells[1:]), hints)
            if sorted(rest.claim.board.sides) == sorted(cells[0].tolist()):
                yield rest


def _share_of_wrong_moves(found: ReadTour) -> float:
    board, steps, squares, _ = found.claim
    first = np.flatnonzero(steps <= _TRIED_MOVES)[: 2 * _TRIED_MOVES]
    path = squares[first[np.argsort(steps[first], kind="stable")]].tolist()
    wrong = sum(board.leap(minus(there, here)) is None for here, there in pairwise(path))
    return wrong / max(len(path) - 1, 1)


def _from_run(cells: Cells, hints: Hints) -> ReadTour:
    """One run of numbers: the squares visited, or else their steps, counted row by row."""
    run, first = cells.ravel(), int(cells.min() > 0)
    if not hints.form:
        _require_steps(run[:-1] if run[0] == run[-1] else run)
    count = len(run) - int(run[0] == run[-1])

    def readings() -> Iterator[ReadTour]:
        factors = [side for side in range(isqrt(count), 1, -1) if count % side == 0]
        shapes = [
            pair for side in factors for pair in ((side, count // side), (count // side, side))
        ]
        for sides in [hints.sides] if hints.sides else shapes:
            if hints.form != "board" and len(sides) == 2:
                squares = np.column_stack(np.divmod(run - first, sides[1]))
                claim = _claim(
                    None, squares, hints._replace(sides=sides), partial(_as_number, sides[1], first)
                )
                yield ReadTour(claim, f"square numbers from {first}")
            if hints.form != "coordinates" and np.prod(sides) == len(run):
                yield _numbered_board(run.reshape(sides), hints)
        if hints.form == "board" and not hints.sides:
            yield _numbered_board(cells, hints)

    best = min(readings(), key=_share_of_wrong_moves, default=None)
    if best is None or (_share_of_wrong_moves(best) > 0.5 and not (hints.sides or hints.form)):
        raise BadInput(
            "it is a single run of numbers that fits no board; name the board with `board`"
        )
    return best


def _along_moves(cells: Cells) -> Cells | None:
    """The path, if each row is a move from one square to another. They may come in any order."""
    moves = {(a, b): (c, d) for a, b, c, d in cells[:1_000_000].tolist()}
    starts = moves.keys() - set(moves.values())
    if len(starts) * 4 > len(cells) or len(moves) * 4 < len(cells) * 3 or len(cells) < 4:
        return None
    path = [min(starts) if starts else next(iter(moves))]
    while path[-1] in moves:
        path.append(moves.pop(path[-1]))
    if len(path) <= len(cells):
        raise BadInput(f"its moves do not join into one path: it ends at {name(path[-1])}")
    return np.array(path, np.int32)


def _starts_with_a_board(cells: Cells) -> bool:
    """Whether the rows above some point, or the columns before it, hold each number once."""
    count = int(cells.max()) + (int(cells.min()) == 0)
    firsts = [cells.ravel()[:count]] + [cells.T.ravel()[:count]] * (count > 2 * len(cells))
    return _SHORTEST_TOUR <= count <= cells.size / 1.5 and any(
        len(np.unique(first)) == count for first in firsts
    )


def _require_steps(cells: Cells) -> None:
    """A board whose numbers recur is not a faulty tour, but something else."""
    numbers = cells[cells > 0]
    if (
        cells.size > 100
        and cells.max() == 99
        and len(np.unique(cells)) == 100
        and not _starts_with_a_board(cells)
    ):
        raise BadInput("its steps have their hundreds left off; write them in full")
    if len(numbers) > 8 and not _mostly_distinct(numbers):
        raise BadInput(MOVE_TABLE if numbers.max() <= 8 else SEVERAL)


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
    """Drop rows and columns at the edges that merely count, if the numbers fit what is left."""
    if cells.ndim == 2:
        edges = cells[0], cells[-1], cells[:, 0], cells[:, -1]
        counts = (
            (1, 0) if _counts(edge) or (_counts(edge[1:-1]) and len(edge) > 5) else (0,)
            for edge in edges
        )
        for top, bottom, left, right in product(*counts):
            rest = cells[top : len(cells) - bottom, left : cells.shape[1] - right]
            if rest.size and rest.max() <= rest.size:
                return rest
    return cells


def _counts(line: Cells) -> bool:
    return len(line) > 2 and line.min() in (0, 1, 2) and {*np.diff(line).tolist()} in ({1}, {-1})


def _numbered_board(cells: Cells, hints: Hints) -> ReadTour:
    board = Board(cells.shape, hints.topology)
    if hints.sides not in (None, board.sides):
        raise BadInput(f"it is a numbered {board} board, not {'x'.join(map(str, hints.sides))}")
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


def _as_number(cols: int, first: int, square: Square) -> str:
    return str(square[0] * cols + square[1] + first)


def _in_chess(top: int, square: Square) -> str:
    row, col = square
    return f"{FILES[col]}{top - row + 1}" if col < len(FILES) else name(square)
