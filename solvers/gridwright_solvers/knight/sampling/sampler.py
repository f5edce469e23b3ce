"""Which method draws the tours of a board, and what that costs.

Stored corpora depend on where one method ends and the next begins: change no bound. Their parts
depend on `work_per_tour`.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import numpy as np

from gridwright_solvers.errors import Undecided
from gridwright_solvers.knight.board import KNIGHT, Board
from gridwright_solvers.knight.construct.choose import check_exists, find_tour
from gridwright_solvers.knight.counting.sweep import Tours
from gridwright_solvers.knight.join.joiner import Joiner
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.sampling.backbite import ROUND, Chain, make_chain, run_chains
from gridwright_solvers.knight.sampling.census import draw_from_census
from gridwright_solvers.knight.sampling.paths import Ids, Paths, arranged

SamplingMethod = Literal["census", "backbite", "join"]

_LONGEST_OPEN = {3: 1000, 4: 128, 5: 12}
_LONGEST_CLOSED = {3: 1000, 5: 100}
"""By the width of a board, up to which length its census takes a few seconds and 200 MB."""
_BITTEN_SIDES = range(6, 33)

_WORK_AT_A_TIME = {"census": 7e6, "backbite": 1e10, "join": 7e5}
"""So little that Ctrl-C is heard."""
_BITE_SET_UP, _JOIN_SET_UP = 70, 400 / 3
_MOST_TRIED_CELLS = 10_000


def sampling_method(request: Request) -> SamplingMethod:
    board, (width, length) = request.board, sorted(request.board.sides)
    if not _is_plain(board):
        return "join"
    if length <= (_LONGEST_CLOSED if request.closed else _LONGEST_OPEN).get(width, 0):
        return "census"
    return "backbite" if width in _BITTEN_SIDES and length in _BITTEN_SIDES else "join"


@lru_cache(maxsize=8)
def require_tours(request: Request) -> None:
    """Raise Impossible if it is quick to see that there is no tour to draw."""
    board = request.board
    if _is_plain(board):
        check_exists(request)
    else:
        with suppress(Undecided):  # another seed may fare better
            _join(request, 0, np.arange(int(board.cells <= _MOST_TRIED_CELLS)))


def work_per_tour(request: Request) -> float:
    """Squares that are laid, or by backbite turned round. Setting up counts as so many more."""
    squares = request.board.square_count
    match sampling_method(request):
        case "census":
            return squares
        case "backbite":
            bites = ROUND * squares * squares.bit_length() / 5 * (1.5 if request.start else 1)
            return bites * (_BITE_SET_UP + squares * (1 if squares <= 256 else 3))
        case "join":
            return _JOIN_SET_UP + squares


def draw_tours(request: Request, seed: int, ids: Ids) -> Paths:
    """The tour of each id: closed or open, and from the start, as the request asks."""
    board, method = request.board, sampling_method(request)
    if _is_plain(board):
        require_tours(request)
    paths = np.empty((len(ids), board.square_count), np.int32)
    at_once = max(1, int(_WORK_AT_A_TIME[method] / work_per_tour(request)))
    for first in range(0, len(ids), at_once):
        some = np.array(ids[first : first + at_once], np.int64)
        paths[first : first + at_once] = arranged(
            board,
            _METHODS[method](request, seed, some),
            request.closed,
            _start(request),
            seed,
            some,
        )
    return paths


def _is_plain(board: Board) -> bool:
    return not board.holes and board.leaper == KNIGHT


def _start(request: Request) -> int | None:
    return None if request.start is None else request.board.index(request.start)


def _from_census(request: Request, seed: int, ids: Ids) -> Paths:
    start = None if request.closed else request.start
    return draw_from_census(Tours(request.board, request.closed, start), seed, ids)


def _by_backbite(request: Request, seed: int, ids: Ids) -> Paths:
    return run_chains(_chain(request), seed, ids)


@lru_cache(maxsize=1)
def _chain(request: Request) -> Chain:
    board = request.board
    first = np.array([board.index(square) for square in find_tour(request)])
    return make_chain(board, first, request.closed, _start(request))


def _join(request: Request, seed: int, ids: Ids) -> Paths:
    joiner = Joiner(request.board, request.start, closed=request.closed)
    paths = np.empty((len(ids), request.board.square_count), np.int32)
    for row, id in enumerate(ids.tolist()):
        try:
            paths[row] = joiner.tour(seed, id).cells
        except Undecided:  # whose advice is to raise a budget, which a corpus does not have
            raise Undecided(
                f"Tour {id} of {request.board.title} was neither found nor ruled out within "
                f"{joiner.budget:,} steps. Try another `seed`, or `knight tour`, whose budget "
                "can be raised."
            ) from None
    return paths


_METHODS: dict[SamplingMethod, Callable[[Request, int, Ids], Paths]] = {
    "census": _from_census,
    "backbite": _by_backbite,
    "join": _join,
}
