"""What makes each method: the order in which it tries moves, and the branches that it gives up."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Square
from gridwright_solvers.knight.searches import squirrel
from gridwright_solvers.knight.searches.graph import move_order
from gridwright_solvers.knight.searches.walk import NOWHERE, Guide, Pruning, Tie

_REGION_SIDE = 4

Ranks = NDArray[np.int64]


class Strategy(NamedTuple):
    method: str  # backtrack, warnsdorff, pruned, distance or regions
    ties: str | None = None  # for warnsdorff: order, lookahead, random, squirrel or outward
    seed: int = 0


def guide_for(strategy: Strategy, board: Board, start: Square, goal: Square | None) -> Guide:
    plain = Guide(
        fewest_first=False,
        tie=Tie.NONE.value,
        pruning=Pruning.NONE.value,
        seed=strategy.seed,
        rank=np.empty(0, np.int64),
        orders=np.arange(len(board.leaps), dtype=np.uint8).reshape(1, -1),
        switches=np.array([NOWHERE], np.int32),
    )
    pruned = plain._replace(pruning=Pruning.FULL.value)
    warnsdorff = plain._replace(fewest_first=True, pruning=Pruning.STRANDED.value)
    match strategy.method, strategy.ties:
        case "backtrack", None:
            return plain
        case "warnsdorff", "order":
            return warnsdorff
        case "warnsdorff", "lookahead":
            return warnsdorff._replace(tie=Tie.LOOKAHEAD.value)
        case "warnsdorff", "random":
            return warnsdorff._replace(tie=Tie.RANDOM.value)
        case "warnsdorff", "squirrel":
            return _with_squirrel(warnsdorff, board, start)
        case "warnsdorff", "outward":
            return _ranked(warnsdorff, _outward(board, goal))
        case "pruned", None:
            return _ranked(pruned._replace(fewest_first=True), _outward(board, goal))
        case "distance", None:
            return _ranked(pruned, _from_edge(board) if goal is None else _outward(board, goal))
        case "regions", None:
            return _ranked(pruned, _regions(board, start))
    raise ValueError(f"no such search: {strategy}")


def squirrel_applies(board: Board) -> bool:
    return board == Board((board.sides[0],) * 2)


def check_squirrel(board: Board) -> None:
    if not squirrel_applies(board):
        raise BadInput(
            f"Squirrel and Cull's rule is for square, plane boards, and {board} is not one. "
            "Choose other `ties`, such as outward."
        )


def _with_squirrel(guide: Guide, board: Board, start: Square) -> Guide:
    """The rule is made for a start at the top left; for others it is reflected to face them."""
    check_squirrel(board)
    flipped = _far_half(board, start)
    order = move_order(board)
    moves = order.tolist()
    reflected = [moves.index(move) for move in np.where(flipped, -order, moves).tolist()]
    cells = np.flip(np.arange(board.cells, dtype=np.int32).reshape(board.sides), _axes(flipped))
    phases = squirrel.phases(board.sides[0])
    orders = [[reflected[int(digit) - 1] for digit in phase.order] for phase in phases]
    squares = [tuple(at - 1 for at in phase.until or ()) for phase in phases]
    switches = [cells[square] if square in board else NOWHERE for square in squares]
    return guide._replace(orders=np.array(orders, np.uint8), switches=np.array(switches, np.int32))


def _ranked(guide: Guide, rank: Ranks) -> Guide:
    return guide._replace(tie=Tie.RANK.value, rank=rank.ravel())


def _outward(board: Board, goal: Square | None) -> Ranks:
    """Farthest from the goal first, or from the centre: the tour then winds in towards it."""
    if goal is None:
        offsets = [2 * np.arange(side) - (side - 1) for side in board.sides]
    else:
        offsets = [
            (np.arange(side) - at + side // 2) % side - side // 2 if wraps else np.arange(side) - at
            for side, at, wraps in zip(board.sides, goal, board.wraps, strict=True)
        ]
    return _outer(np.add, ((offset**2).max() - offset**2 for offset in offsets))


def _from_edge(board: Board) -> Ranks:
    places = map(np.arange, board.sides)
    return _outer(np.minimum, (np.minimum(place, place[::-1]) for place in places))


def _regions(board: Board, start: Square) -> Ranks:
    """Blocks of side 4 to 7, taken back and forth from the corner nearest to the start."""
    rank = np.zeros((), np.int64)
    for side in board.sides:
        blocks = max(side // _REGION_SIDE, 1)
        block, before = np.arange(side) * blocks // side, rank[..., None]
        rank = before * blocks + np.where(before % 2, blocks - 1 - block, block)
    return np.flip(rank, _axes(_far_half(board, start)))


def _outer(combine: np.ufunc, along_axes: Iterable[Ranks]) -> Ranks:
    return reduce(combine.outer, along_axes)


def _far_half(board: Board, square: Square) -> list[bool]:
    return [2 * at >= side for at, side in zip(square, board.sides, strict=True)]


def _axes(chosen: list[bool]) -> tuple[int, ...]:
    return tuple(axis for axis, is_chosen in enumerate(chosen) if is_chosen)
