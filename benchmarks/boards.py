"""The longest that planning takes, over many boards and ends. Any rectangle should be under 1 s."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.harness import Bench, benchmark
from gridwright_solvers.errors import Impossible
from gridwright_solvers.knight.board import Board, Square, colour
from gridwright_solvers.knight.construct import sub_board
from gridwright_solvers.knight.construct.choose import make_plan
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.small_paths import hamilton

LENGTHS = [*range(3, 28), 35, 41, 59, 74, 76, 10**9, 10**9 + 1, 10**9 + 2, 10**9 + 3]

FAMILIES: dict[str, Callable[[Random], Board]] = {
    "strips 1 to 4 wide": lambda r: Board((r.choice([1, 2, 3, 3, 3, 4, 4, 4]), r.choice(LENGTHS))),
    "strips 5 wide": lambda r: Board((r.choice(LENGTHS), 5)),
    "rectangles from 6x6": lambda r: Board(tuple(r.choices(LENGTHS[3:], k=2))),
    "cylinders": lambda r: Board(tuple(r.choices(LENGTHS, k=2)), "cylinder"),
    "tori": lambda r: Board(tuple(r.choices(LENGTHS, k=2)), "torus"),
    "boxes": lambda r: Board(tuple(r.choices([2, 3, 4, 5, 7, 11, 1000, 1001], k=r.randint(3, 4)))),
}


def some_square(board: Board, random: Random) -> Square:
    """Often near an edge, where the awkward cases are."""
    places = (random.randrange(random.choice([min(side, 4), side])) for side in board.sides)
    pairs = zip(places, board.sides, strict=True)
    return tuple(random.choice([at, side - 1 - at]) for at, side in pairs)


def requests(board: Board, random: Random) -> Iterator[Request]:
    yield Request(board, closed=True)
    squares = [some_square(board, random) for _ in range(12)]
    yield Request(board, squares[0])
    pairs = product(squares[:6], squares[6:]) if board.axes == 2 else ()
    allowed = [(a, b) for a, b in pairs if colour(a) + colour(b) == 1 - board.square_count % 2]
    for start, end in random.sample(allowed, min(len(allowed), 3)):
        yield Request(board, start, end)


def planning_seconds(request: Request) -> float:
    """CPU time for a plan or a refusal, with no sub-board solved beforehand."""
    sub_board.solve.cache_clear()
    with TemporaryDirectory() as empty, patch.dict(os.environ, GRIDWRIGHT_CACHE=empty):
        began = time.process_time()
        with suppress(Impossible):
            make_plan(request)
        return time.process_time() - began


def load_kernel() -> None:
    """A running process has the search compiled already."""
    hamilton.compiled_search()
    sub_board.search(sub_board.SubBoard((6, 6), (0, 0), (0, 1)))


def timings(family: str, boards: int) -> dict[Request, float]:
    random = Random(family)
    chosen = (FAMILIES[family](random) for _ in range(boards))
    return {case: planning_seconds(case) for board in chosen for case in requests(board, random)}


@benchmark("boards")
def planning_time(bench: Bench) -> None:
    """The longest that a plan or a refusal takes, over many boards and ends."""
    load_kernel()
    for family in FAMILIES:
        seconds = timings(family, 300 if bench.full else 40)
        worst = max(seconds, key=seconds.__getitem__)
        bench.report(f"{family}: median of {len(seconds)}", median(seconds.values()), "CPU s")
        bench.report(f"{family}: worst, on {worst.board}", seconds[worst], "CPU s")
