"""Gridwright's answers to the tasks of `peers.py`.

Run as a program, this file is a peer itself. It uses only what the first release offered, so
another Python's Gridwright can race this one:

    scripts/benchmark sudoku --peer "release=RELEASE/.venv/bin/python benchmarks/kernels.py"

Run that twice if the other Gridwright has not compiled its kernels yet.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright import sudoku
from gridwright_solvers.sudoku.nine.minimal import is_minimal
from gridwright_solvers.sudoku.shapes import Grids

SEED = 7
Work = int | Grids
"""How many puzzles to make, or the puzzles to work on."""


class Answers(NamedTuple):
    seconds: float
    numbers: NDArray[Any]
    """One for each puzzle, or just their sum."""


def clues(puzzles: Grids) -> NDArray[np.intp]:
    return np.count_nonzero(puzzles, axis=1)


def checksums(grids: Grids) -> NDArray[np.int64]:
    return grids @ np.arange(1, 82)


def from_lines(text: str) -> Grids:
    digits = np.frombuffer("".join(text.replace(".", "0").split()).encode(), np.uint8)
    return digits.reshape(-1, 81) - np.uint8(ord("0"))


TASKS: dict[str, Callable[[Any], Any]] = {
    "generate": lambda count: sudoku.generate(count, seed=SEED)[0],
    "generate-25": lambda count: sudoku.generate(count, seed=SEED, size=25)[0],
    "count": sudoku.count_solutions,
    "minimal": lambda puzzles: is_minimal(puzzles[sudoku.count_solutions(puzzles) == 1]),
    "minlex": sudoku.canonical,
    "rate": sudoku.rate,
}
AS_NUMBERS = {"generate": clues, "generate-25": clues, "minlex": checksums}


def in_process(task: str, work: Work) -> Answers:
    started = time.process_time()
    found = TASKS[task](work)
    seconds = time.process_time() - started
    return Answers(seconds, AS_NUMBERS.get(task, np.asarray)(found))


def main(task: str, argument: str) -> None:
    work = int(argument) if argument.isdigit() else from_lines(Path(argument).read_text())
    TASKS[task](1 if isinstance(work, int) else work[:100])  # loads the kernels
    seconds, numbers = in_process(task, work)
    print(seconds, *(numbers if task == "rate" else [numbers.sum()]))


if __name__ == "__main__":
    main(*sys.argv[1:])
