"""Boxes: boards of three or more axes, with no side of 1.

A box with an even number of squares is cut, one axis at a time, into equal slabs and a last one,
until what is left is a block small enough to search. The slabs' closed tours are then spliced.

An odd box has a small odd core around the start, whose path is found by search. The rest falls
into even boxes, and the path makes a detour over the closed tour of each.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from gridwright_solvers.errors import BadInput, Impossible, Undecided
from gridwright_solvers.knight.board import Board, Square, minus, name
from gridwright_solvers.knight.construct.shapes.splice import joined, stacked
from gridwright_solvers.knight.construct.sub_board import knight_graph
from gridwright_solvers.knight.plan.nodes import Box, Plan, moved, piece
from gridwright_solvers.knight.plan.reshape import starting_at
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.small_paths import hamilton

Value = TypeVar("Value")
Sides = tuple[int, ...]
Region = tuple[range, ...]
"""The coordinates that a part of a box takes up along each axis."""

ATTEMPTS = 500
NODES_PER_ATTEMPT = 2_000


def plan_box(request: Request) -> Plan:
    """A tour of a box. The request must have passed `rules`."""
    board, start = request.board, request.start
    _check_connected(board)
    if request.end is not None:
        raise BadInput(
            f"Both ends cannot be chosen on a box such as {board}. Give the start or the end, "
            "or use the `method` join."
        )
    if board.square_count % 2:
        return _odd_tour(board, start or (0,) * board.axes)
    cycle = _closed_tour(board.sides)
    return starting_at(cycle, start) if start else cycle


def _check_connected(board: Board) -> None:
    *_, second, longest = sorted(board.sides)
    if longest <= 3:
        centre = name(tuple(side // 2 for side in board.sides))
        raise Impossible(f"No move reaches the square {centre} of the {board} board.")
    if second == 2:
        raise Impossible(
            f"Every move on the {board} board goes two layers along its longest side, "
            "so a knight never gets from the even layers to the odd ones."
        )


def _first_success(attempt: Callable[[int], Plan | None]) -> Plan:
    """Try seed after seed, since a tour found by search may lack a joint where one is needed."""
    for seed in range(ATTEMPTS):
        if plan := attempt(seed):
            return plan
    raise Undecided(f"In {ATTEMPTS} attempts the tours of the box's blocks could not be joined.")


def _search(sides: Sides, start: Square, ends: list[Square], seed: int) -> Plan | None:
    graph, end = knight_graph(sides), ends[seed % len(ends)]
    with suppress(Undecided):
        if path := hamilton.find_path(graph, start, end, seed=seed, budget=NODES_PER_ATTEMPT):
            return piece(path)
    return None


# Even boxes


class Slabs(NamedTuple):
    """`count` slabs of one `thickness` along an axis, then one that is `last` thick unless 0."""

    axis: int
    thickness: int
    count: int  # type: ignore[assignment]  # hides tuple.count
    last: int


@lru_cache(maxsize=64)
def _closed_tour(sides: Sides) -> Plan:
    return _first_success(partial(_cycle, sides))


@lru_cache(maxsize=256)
def _cycle(sides: Sides, seed: int) -> Plan | None:
    board, corner = Board(sides), (0,) * len(sides)
    cut = next(_cuts(sides), None)
    if cut is None:
        return _search(sides, corner, board.neighbours(corner), seed)
    slab = _cycle(_with(sides, cut.axis, cut.thickness), seed)
    stack = slab and stacked(board, slab, cut.count, _with(corner, cut.axis, cut.thickness))
    if not stack or not cut.last:
        return stack
    last = _closed_tour(_with(sides, cut.axis, cut.last))
    return joined(board, stack, moved(last, _with(corner, cut.axis, cut.count * cut.thickness)))


def _cuts(sides: Sides) -> Iterator[Slabs]:
    """Ways to cut a box into slabs with closed tours. Only blocks of three short sides have none.

    Short axes come first, so that all but three of them are cut into single layers.
    """
    for axis in _shortest_first(sides):
        for thickness in range(1, min(sides[axis] // 2, 4) + 1):
            count, spare = divmod(sides[axis], thickness)
            if all(_has_cycle(_with(sides, axis, thickness + more)) for more in (0, spare)):
                yield Slabs(axis, thickness, count - (spare > 0), spare and thickness + spare)


def _has_cycle(sides: Sides) -> bool:
    *_, third, second, longest = sorted(sides)
    return prod(sides) % 2 == 0 and longest >= 4 and second >= 3 and third >= 2


# Odd boxes


def _odd_tour(board: Board, start: Square) -> Plan:
    core, rest = _peel(board.sides, start)
    cycles = [moved(_closed_tour(_sides(part)), _corner(part)) for part in rest]
    sides, origin = _sides(core), _corner(core)
    inner_start = minus(start, origin)
    corners = product(*(sorted({0, side - 1}) for side in sides))
    ends = [corner for corner in corners if corner != inner_start]

    def attempt(seed: int) -> Plan | None:
        path = _search(sides, inner_start, ends, seed)
        path = path and moved(path, origin)
        for cycle in cycles:
            path = path and joined(board, path, cycle, Box(origin, _far_corner(core)))
        return path

    return _first_success(attempt)


def _peel(sides: Sides, start: Square) -> tuple[Region, list[Region]]:
    """The core, and the even boxes around it. Each of them shares a face with the core."""
    longest, *others = _shortest_first(sides)[::-1]
    odd = [axis for axis in others[2:] if start[axis] % 2]
    pairs = list(zip(odd[::2], odd[1::2], strict=False))
    core, rest = tuple(map(range, sides)), []
    for pair in pairs:
        core, sails = _pinwheel(core, pair, start)
        rest += sails
    for axis in [*others[::-1], longest]:
        if len(core[axis]) > 1:
            length = 5 if axis == longest else 3 if axis in others[:2] + odd else 1
            kept = _window(sides[axis], start[axis], length)
            trimmed = range(kept.start), range(kept.stop, sides[axis])
            rest += [_with(core, axis, span) for span in trimmed if span]
            core = _with(core, axis, kept)
    return core, rest


def _window(side: int, at: int, length: int) -> range:
    """An odd span around a coordinate, with an even number of layers left on either side."""
    low = min(at - at % 2, side - length)
    high = low + length
    if length == 5:  # a slab of two layers across the longest axis, 2x3x3, would have no tour
        low, high = (0 if low == 2 else low), (side if side - high == 2 else high)
    return range(low, high)


def _pinwheel(region: Region, axes: tuple[int, int], start: Square) -> tuple[Region, list[Region]]:
    """Where the start has two odd coordinates, four even sails leave it a single layer.

    a a b
    d . b
    d c c
    """

    def part(rows: range, cols: range) -> Region:
        return _with(_with(region, axes[0], rows), axes[1], cols)

    (row, col), (rows, cols) = [start[a] for a in axes], [len(region[a]) for a in axes]
    return part(range(row, row + 1), range(col, col + 1)), [
        part(range(row), range(col + 1)),
        part(range(row + 1), range(col + 1, cols)),
        part(range(row + 1, rows), range(col, cols)),
        part(range(row, rows), range(col)),
    ]


def _shortest_first(sides: Sides) -> list[int]:
    """The axes. Long ones keep their order, so that the parts of a box are all cut alike."""
    return sorted(range(len(sides)), key=lambda axis: min(sides[axis], 8))


def _with(values: tuple[Value, ...], axis: int, value: Value) -> tuple[Value, ...]:
    return (*values[:axis], value, *values[axis + 1 :])


def _sides(region: Region) -> Sides:
    return tuple(map(len, region))


def _corner(region: Region) -> Square:
    return tuple(span[0] for span in region)


def _far_corner(region: Region) -> Square:
    return tuple(span[-1] for span in region)
