"""The king's walk over the coarse board whose cells are sub-boards.

A walk is a few sweeps, each going back and forth over a rectangle from corner to corner. It is
written as king's moves with repeats, so that its size does not depend on the board's.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from gridwright_solvers.knight.board import Square, Vector, minus, plus
from gridwright_solvers.knight.plan.nodes import Box

Cell = Square

STRAIGHT = (-1, 0), (0, -1), (1, 0), (0, 1)
DEEPEST_CUTS = 4


class Repeat(NamedTuple):
    """Moves made `times` times. Together they advance along one axis, and never go back on it."""

    moves: "Walk"
    times: int


Walk = tuple[Vector | Repeat, ...]


def walk(area: Box, start: Cell, end: Cell) -> Walk | None:
    """A walk over every cell. None only on an area one or two cells wide that has none."""
    for depth in range(DEEPEST_CUTS + 1):
        if (found := _by_cuts(area, start, end, depth)) is not None:
            return found
    if min(minus(area.high, area.low)) < 2:
        return None
    return _by_tiles(start, end, _tiles(area, start, end))


def round_trip(area: Box, home: Cell, closings: Iterable[Vector] = STRAIGHT) -> Walk | None:
    """A walk over every cell that returns home by one of `closings`. A line of cells has none."""
    for move in closings:
        last = minus(home, move)
        found = walk(area, home, last) if area.holds(last) else None
        # On the rising diagonal a knight may have one square to leave from, and that an end.
        if found and sum(first_move(found)[0]) != 0:
            return (*found, move)
    return None


def first_move(moves: Walk) -> tuple[Vector, Walk]:
    """A walk's first move, and the rest."""
    head, *tail = moves
    if not isinstance(head, Repeat):
        return head, tuple(tail)
    unrolled = (*head.moves, Repeat(head.moves, head.times - 1)) if head.times else ()
    return first_move((*unrolled, *tail))


def sweep(area: Box, start: Cell, end: Cell) -> Walk | None:
    """From corner to corner, line by line. The first and the last move are straight."""
    if start == end:
        return () if area.low == area.high else None
    lengths = [high - low + 1 for low, high in zip(*area, strict=True)]
    inward = [_unit(axis, 1 if start[axis] == area.low[axis] else -1) for axis in (0, 1)]
    crosses = [start[axis] != end[axis] for axis in (0, 1)]
    for zigzag, axis in product((False, True), (0, 1)):
        # A zigzag covers the last two lines but, like a single line, changes sides once.
        lines, across = lengths[axis] - zigzag, 1 - axis
        ends_right = (lines % 2 == 1) == crosses[across] or lengths[across] == 1
        if ends_right and (crosses[axis] or lengths[axis] == 1) and lines > 0:
            return _lines(lines, lengths[across], inward[axis], inward[across], zigzag)
    return None


def _lines(lines: int, length: int, down: Vector, along: Vector, zigzag: bool) -> Walk:
    there, back = (Repeat((_times(along, sign),), length - 1) for sign in (1, -1))
    pairs, odd = divmod(lines - 1, 2)
    moves: Walk = (Repeat((there, down, back, down), pairs), *((there, down) if odd else ()))
    if not zigzag:
        return (*moves, back if odd else there)
    diagonal = minus(_times(along, -1 if odd else 1), down)
    return (*moves, Repeat((down, diagonal), length - 1), down)


@lru_cache(maxsize=4096)
def _by_cuts(area: Box, start: Cell, end: Cell, depth: int) -> Walk | None:
    """Cut between the ends and cross at one end of the cut, until all ends lie in corners."""
    if _is_corner(area, start) and _is_corner(area, end):
        return sweep(area, start, end)
    for near, far, leave, enter in _cuts(area, start, end) if depth else ():
        before = _by_cuts(near, start, leave, depth - 1)
        after = None if before is None else _by_cuts(far, enter, end, depth - 1)
        if before is not None and after is not None:
            return (*before, minus(enter, leave), *after)
    return None


def _cuts(area: Box, start: Cell, end: Cell) -> Iterator[tuple[Box, Box, Cell, Cell]]:
    """The start's side of a cut, the end's side, and the two cells by which to cross it."""
    for axis in 0, 1:
        sign = 1 if start[axis] < end[axis] else -1
        between = range(start[axis], end[axis], sign)
        for line in dict.fromkeys((*between[:2], *between[-2:])):
            near, far = _side(area, axis, line, -sign), _side(area, axis, line + sign, sign)
            low, high = area.low[1 - axis], area.high[1 - axis]
            diagonal = [(low, high), (high, low)] if high == low + 1 else []
            for one, other in (low, low), (high, high), *diagonal:
                leave, enter = _put((one, one), axis, line), _put((other, other), axis, line + sign)
                yield near, far, leave, enter


def _tiles(area: Box, start: Cell, end: Cell) -> list[Box]:
    """The other cells: one by one in the box around the two ends, and in rectangles beyond it."""
    core, tiles = Box.around((start, end)), []
    for axis in sorted((0, 1), key=lambda axis: core.low[axis] - core.high[axis]):
        low, high = core.low[axis], core.high[axis]
        tiles += [_side(area, axis, low - 1, -1), _side(area, axis, high + 1, 1)]
        area = _side(_side(area, axis, low, 1), axis, high, -1)
    cells = product(*(range(low, high + 1) for low, high in zip(*core, strict=True)))
    tiles += [Box(cell, cell) for cell in cells if cell not in (start, end)]
    return [tile for tile in tiles if tile.holds(tile.low)]


def _by_tiles(here: Cell, end: Cell, tiles: list[Box]) -> Walk | None:
    """Try the tiles in every order. This is for the few close pairs of ends that no cut serves."""
    if not tiles:
        return (minus(end, here),) if _touch(here, end) else None
    for tile in tiles:
        corners = sorted(set(product(*zip(*tile, strict=True))))
        for enter, leave in product(corners, corners):
            if _touch(here, enter) and (across := sweep(tile, enter, leave)) is not None:
                rest = _by_tiles(leave, end, [other for other in tiles if other != tile])
                if rest is not None:
                    return (minus(enter, here), *across, *rest)
    return None


def _touch(one: Cell, other: Cell) -> bool:
    return max(map(abs, minus(one, other))) == 1


def _side(area: Box, axis: int, line: int, sign: int) -> Box:
    """The part of an area from a line on, toward higher numbers or, with a sign of -1, lower."""
    if sign > 0:
        return Box(_put(area.low, axis, line), area.high)
    return Box(area.low, _put(area.high, axis, line))


def _is_corner(area: Box, cell: Cell) -> bool:
    return all(at in ends for at, *ends in zip(cell, *area, strict=True))


def _put(cell: Cell, axis: int, at: int) -> Cell:
    return (at, cell[1]) if axis == 0 else (cell[0], at)


def _unit(axis: int, sign: int) -> Vector:
    return _put((0, 0), axis, sign)


def _times(move: Vector, factor: int) -> Vector:
    return plus((0, 0), move, factor)
