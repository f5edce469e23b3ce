"""Judging a tour that was made elsewhere, and saying what is wrong in its author's own terms."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.knight.board import Board, Square, minus, name
from gridwright_solvers.knight.measures import measure

Integers = NDArray[np.signedinteger[Any]]

_CHUNK = 1 << 20


class Claim(NamedTuple):
    """What a file says: the knight stands on `squares[i]` at `steps[i]`, in any order."""

    board: Board
    steps: Integers  # (n,), counted from 0 or from 1
    squares: Integers  # (n, axes), counted from 0
    spell: Callable[[Square], str] = name  # a square as the file writes it


class TourFault(NamedTuple):
    step: int  # as the file counts
    squares: tuple[Square, ...]
    message: str


class Judgement(NamedTuple):
    faults: tuple[TourFault, ...]  # the first of each kind, the earliest first
    closed: bool = False
    symmetries: tuple[str, ...] = ()
    turns: int | None = None
    crossings: int | None = None


def judge(claim: Claim) -> Judgement:
    claim = _in_order(claim)
    jumps = list(_jumps(claim))
    claim = _without_return(claim)
    faults = [*_numbering(claim), *_strays(claim), *jumps, *_coverage(claim)]
    if faults:
        return Judgement(tuple(sorted(faults, key=lambda fault: fault.step)))
    closed = claim.board.leap(minus(_square(claim, 0), _square(claim, -1))) is not None
    return Judgement(
        (), closed, _symmetries(claim, closed), *measure(claim.board, claim.squares, closed)
    )


def _in_order(claim: Claim) -> Claim:
    if (claim.steps[:-1] <= claim.steps[1:]).all():
        return claim
    order = np.argsort(claim.steps, kind="stable")
    return claim._replace(steps=claim.steps[order], squares=claim.squares[order])


def _without_return(claim: Claim) -> Claim:
    """The claim without a last step back onto the first square, which many closed tours have."""
    whole = len(claim.steps) == claim.board.square_count + 1 == claim.steps[-1] - claim.steps[0] + 1
    if whole and _square(claim, 0) == _square(claim, -1):
        return claim._replace(steps=claim.steps[:-1], squares=claim.squares[:-1])
    return claim


def _numbering(claim: Claim) -> Iterator[TourFault]:
    steps = claim.steps
    if steps[0] < 0:
        where = _square(claim, 0)
        message = f"Square {claim.spell(where)} has step {steps[0]}, but steps count from 0 or 1."
        yield TourFault(int(steps[0]), (where,), message)
    if (at := _first((steps[:-1] == steps[1:]) & (steps[1:] >= 0))) is not None:
        times = np.count_nonzero(steps == steps[at])
        pair = _square(claim, at), _square(claim, at + 1)
        often = "twice," if times == 2 else f"{times:,} times, first"
        message = f"Step {steps[at]} appears {often} on {' and '.join(map(claim.spell, pair))}."
        yield TourFault(int(steps[at]), pair, message)
    counted = np.insert(steps[steps > 0], 0, 0)
    if (at := _first(np.diff(counted) > 1)) is not None:
        yield TourFault(int(counted[at]) + 1, (), f"There is no step {counted[at] + 1}.")


def _strays(claim: Claim) -> Iterator[TourFault]:
    if (at := _first(~on_board(claim))) is not None:
        step, where = int(claim.steps[at]), _square(claim, at)
        place = "in a hole" if claim.board.spans(where) else f"off the {claim.board} board"
        message = f"Step {step}, on {claim.spell(where)}, is {place}."
        yield TourFault(step, (where,), message)


def _jumps(claim: Claim) -> Iterator[TourFault]:
    steps = claim.steps
    repeats = steps[:-1] == steps[1:]
    certain = (steps >= 0) & ~np.append(repeats, False) & ~np.insert(repeats, 0, False)
    suspect = certain[:-1] & certain[1:] & (np.diff(steps) == 1)
    for low in range(0, len(suspect), _CHUNK):
        chunk = claim.squares[low : low + _CHUNK + 1].astype(np.int64)
        differences = chunk[1:] - chunk[:-1]
        suspect[low : low + _CHUNK] &= ~_are_moves(claim.board, differences)
    if (at := _first(suspect)) is not None:
        step, here, there = int(steps[at]), _square(claim, at), _square(claim, at + 1)
        message = (
            f"Step {step} to {step + 1}, from {claim.spell(here)} to {claim.spell(there)}, "
            f"is {_jump_in_words(here, there)}, not a {claim.board.piece}'s move."
        )
        yield TourFault(step, (here, there), message)


def _are_moves(board: Board, differences: Integers) -> NDArray[np.bool_]:
    if not any(board.wraps):
        lengths, (short, long) = np.abs(differences.T, order="C"), board.leaper
        has_both = (lengths == short).any(axis=0) & (lengths == long).any(axis=0)
        is_flat = np.count_nonzero(lengths, axis=0) <= 2
        return np.asarray(has_both & is_flat & (lengths.sum(axis=0) == short + long))
    legal = np.zeros(len(differences), np.bool_)
    for leap in board.leaps:
        miss = differences - leap
        legal |= ~np.where(board.wraps, miss % board.sides, miss).any(axis=1)
    return legal


def _jump_in_words(here: Square, there: Square) -> str:
    lengths = [abs(by) for by in minus(there, here) if by]
    match lengths:
        case []:
            return "a standstill"
        case [length]:
            return f"a straight jump of {length}"
        case [down, across] if down == across:
            return f"a diagonal jump of {down}"
    return f"a jump of {' by '.join(map(str, lengths))}"


def _coverage(claim: Claim) -> Iterator[TourFault]:
    """Squares visited twice or never, found by sorting: one wild number makes a board enormous."""
    board, inside = claim.board, on_board(claim)
    cells = _cells(board, claim.squares if inside.all() else claim.squares[inside])
    visited = np.sort(cells)
    if (repeats := visited[:-1] == visited[1:]).any():
        yield _second_visit(claim, claim.steps[inside], cells)
        visited = visited[np.append(~repeats, True)]
    if (left := board.square_count - len(visited)) > 0:
        if board.holes:
            visited = np.union1d(visited, np.flatnonzero(board.hole_mask()))
        gap = _first(visited != np.arange(len(visited), dtype=visited.dtype))
        where = board.square(len(visited) if gap is None else gap)
        others = f", one of {left:,} left out" if left > 1 else ""
        message = f"Square {claim.spell(where)} of the {board} board is never visited{others}."
        yield TourFault(int(claim.steps[-1]) + 1, (where,), message)


def _second_visit(claim: Claim, steps: Integers, cells: Integers) -> TourFault:
    order = np.argsort(cells, kind="stable")
    again = order[1:][np.diff(cells[order]) == 0].min()
    step, earlier = int(steps[again]), steps[np.argmax(cells == cells[again])]
    where = claim.board.square(int(cells[again]))
    message = f"Step {step} returns to {claim.spell(where)}, which step {earlier} visited."
    return TourFault(step, (where,), message)


def _symmetries(claim: Claim, closed: bool) -> tuple[str, ...]:
    """The turns and mirrors that reverse the tour's steps or, if it is closed, shift them."""
    size = claim.board.square_count
    numbers = np.full(claim.board.cells, -1, np.int32)
    numbers[_cells(claim.board, claim.squares)] = np.arange(size, dtype=np.int32)
    numbers = numbers.reshape(claim.board.sides)

    def keeps_tour(image: Integers) -> bool:
        steps = numbers
        if claim.board.holes:
            if ((image < 0) != (numbers < 0)).any():
                return False
            image, steps = image[numbers >= 0], numbers[numbers >= 0]
        if not closed:
            return bool((image + steps == size - 1).all())
        return any(np.ptp((image + sign * steps) % size) == 0 for sign in (1, -1))

    return tuple(dict.fromkeys(kind for kind, image in _images(numbers) if keeps_tour(image)))


def _images(numbers: Integers) -> Iterator[tuple[str, Integers]]:
    axes = [axis for axis, side in enumerate(numbers.shape) if side > 1]
    for plane in combinations(axes, 2):
        if numbers.shape[plane[0]] == numbers.shape[plane[1]]:
            yield "quarter-turn", np.rot90(numbers, 1, plane)
        yield "half-turn", np.flip(numbers, plane)
    for axis in axes:
        yield "mirror", np.flip(numbers, axis)


def on_board(claim: Claim) -> NDArray[np.bool_]:
    """Which of the squares are neither outside the board nor in a hole."""
    inside = np.ones(len(claim.squares), np.bool_)
    for places, side in zip(claim.squares.T, claim.board.sides, strict=True):
        inside &= (places >= 0) & (places < side)
    if claim.board.holes:
        inside[inside] = ~claim.board.hole_mask()[tuple(claim.squares[inside].T)]
    return inside


def _cells(board: Board, squares: Integers) -> Integers:
    narrowest: Any = np.int32 if board.cells < 2**31 else np.int64
    cells: Integers = np.zeros(len(squares), narrowest)
    for places, side in zip(squares.T, board.sides, strict=True):
        cells *= side
        cells += places
    return cells


def _square(claim: Claim, at: int) -> Square:
    return tuple(claim.squares[at].tolist())


def _first(flags: NDArray[np.bool_]) -> int | None:
    return int(flags.argmax()) if flags.any() else None
