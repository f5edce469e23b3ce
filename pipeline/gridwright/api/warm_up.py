"""Compiling every kernel ahead, by running and verifying a tiny job of each kind."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gridwright.jobs.registry import parse_job
from gridwright.runtime.driver import InProcess
from gridwright.runtime.run import run
from gridwright.runtime.settings import Backend
from gridwright.runtime.verify import verify
from gridwright.storage import Store
from gridwright_solvers.accelerate.folders import cache_folder
from gridwright_solvers.errors import BadInput, Impossible, JobFailed
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.join.joiner import Joiner
from gridwright_solvers.knight.small_paths import hamilton
from gridwright_solvers.sudoku.rating.explain import explain
from gridwright_solvers.sudoku.rating.techniques import LEVELS
from gridwright_solvers.sudoku.shapes import from_text

_NEEDS_NESTED_CHAINS = (
    "1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1"
)


def compile_kernels() -> Path:
    """Fill the kernels' cache, and tell where it is."""
    if (cache := cache_folder("kernels")) is None:
        raise BadInput("The cache folder cannot be made. Name another in GRIDWRIGHT_CACHE.")
    here = Backend(cluster=InProcess())
    with TemporaryDirectory(prefix="gridwright-") as folder:
        for number, settings in enumerate(_tiny_jobs(f"{folder}/0")):
            run(parse_job(settings), store := Store.at(f"{folder}/{number}"), here)
            if faults := verify(store, here).faults:
                raise JobFailed(f"A trial of {settings['kind']} came out wrong: {faults[0]}")
    for cols in 6, 8:  # the first has too few moves, and the second is shaken and then searched
        with suppress(Impossible):
            Joiner(Board((3, cols)), closed=True).tour()
    hamilton.compiled_search()
    hamilton.find_path({0: [1], 1: [0]}, 0, 1)
    for level in "easy", "extreme":  # the first has a kernel of its own
        explain(from_text(_NEEDS_NESTED_CHAINS)[None], LEVELS[level][1], most_steps=1)
    return cache


def _tiny_jobs(first: str) -> Iterator[dict[str, Any]]:
    corpus = {"kind": "sudoku.generate", "count": 2, "seed": 1}
    yield corpus | {"count": 100, "rate": True, "canonical": True}
    yield corpus | {"explain": True, "symmetry": "half-turn"}
    yield corpus | {"clues": ":21"}
    yield from (corpus | {"size": size} for size in (4, 6, 16))
    yield corpus | {"size": 4, "level": "easy", "canonical": True}
    yield {"kind": "sudoku.hunt", "count": 1, "rating": "9:", "per_family": 1, "seed": 1}
    yield {"kind": "sudoku.check", "inputs": first, "minimise": True}
    yield {"kind": "sudoku.dedupe", "inputs": first}
    yield {"kind": "sudoku.augment", "inputs": first, "copies": 1, "seed": 1}
    yield {"kind": "sudoku.count", "size": 4, "distinct": True}
    yield {"kind": "sudoku.search", "size": 4, "clues": 4}
    yield from (
        {"kind": "knight.tour", "board": "20x20", "layout": each} for each in ("squares", "blocks")
    )
    yield {"kind": "knight.tour", "board": "8x8", "seed": 1}
    yield {"kind": "knight.tour", "board": "8x8", "holes": "0,0", "given": "3,3 4,5"}
    yield {"kind": "knight.tour", "board": "8x8", "method": "warnsdorff"}
    tours = {"kind": "knight.generate", "count": 2, "seed": 1, "canonical": True}
    yield from (tours | {"board": board} for board in ("3x4", "6x6", "16x17"))
    yield {"kind": "knight.count", "board": "5x6", "closed": True, "part_rows": 60}
    yield {"kind": "knight.count", "board": "3x4", "list": True}
