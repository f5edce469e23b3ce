"""The puzzles that are one trade away: a clue is taken out, and another makes it unique again.

Trying each new clue in turn would take hundreds of searches. Instead, one search lists the
solutions of the puzzle that lacks a clue. The new clues are the candidates that occur in just one.
"""

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.sudoku.nine.boards import CELL_BIT, SINGLES, Boards, new_boards, packed
from gridwright_solvers.sudoku.nine.search import BUDGET, Searcher
from gridwright_solvers.sudoku.shapes import Grids

MANY_SOLUTIONS = 128
"""A puzzle with so many solutions seldom has a candidate that occurs in only one."""


def without_a_clue(puzzles: Grids) -> Grids:
    """Each of the puzzles (n, 81) once for each of its clues, which is left out."""
    rows, cells = np.nonzero(puzzles)
    reduced = puzzles[rows]
    reduced[np.arange(len(rows)), cells] = 0
    return reduced


def made_unique(puzzles: Grids) -> Grids:
    """Every way to give one solution, by one more clue, to those that have several but not many."""
    solutions, lone = new_boards(MANY_SOLUTIONS, len(puzzles)), new_boards(len(puzzles))
    counts = Searcher.new().search(packed(puzzles), MANY_SOLUTIONS, BUDGET, solutions, hasty=True)
    _find_lone_candidates(solutions, counts, lone)
    rows, words = np.nonzero(lone)
    found, cells = np.nonzero(lone[rows, words, None] & CELL_BIT[:27])
    made, words = puzzles[rows[found]], words[found]
    made[np.arange(len(made)), words // 9 * 27 + cells] = words % 9 + 1
    return made


@kernel
def _find_lone_candidates(solutions: Boards, counts: NDArray[np.int64], lone: Boards) -> None:
    for n in range(len(counts)):
        if 1 < counts[n] < len(solutions):
            for word in range(SINGLES):
                once = twice = 0
                for solution in range(counts[n]):
                    twice |= once & solutions[solution, n, word]
                    once |= solutions[solution, n, word]
                lone[n, word] = once & ~twice
