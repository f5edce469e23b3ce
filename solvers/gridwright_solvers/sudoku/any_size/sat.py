"""The puzzles on which exact cover stalls, handed to a solver that learns clauses.

The solver is Glucose. CaDiCaL is about a third faster here, but python-sat lets it hold the GIL
and answers Ctrl-C with a `longjmp`; Glucose, told to expect an interrupt, does neither.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pysat.solvers import Glucose4

from gridwright_solvers.sat import propagations, solve_within
from gridwright_solvers.sudoku.any_size.encodings import (
    cover_matrix,
    exact_cover_clauses,
    open_options,
)
from gridwright_solvers.sudoku.shapes import Grids, Shape

MOST_CLAUSES = 4_000_000
"""A formula beyond this would take too much memory, and its puzzle stays undecided."""


class Count(NamedTuple):
    solutions: int  # a lower bound unless decided
    examples: list[Grids]  # the first two
    decided: bool
    propagations: int


def count(puzzle: Grids, shape: Shape, limit: int, budget: int) -> Count:
    """Count up to `limit` solutions of one puzzle within `budget` propagations."""
    return _count_covers(open_options(puzzle, shape), shape, limit, budget)


def find_rival(puzzle: Grids, shape: Shape, cell: int, budget: int) -> Count:
    """Look for a solution that keeps every clue but has another digit in the clue's `cell`."""
    without = puzzle.copy()
    without[cell] = 0
    is_open = open_options(without, shape)
    is_open[cell * shape.size + int(puzzle[cell]) - 1] = False
    return _count_covers(is_open, shape, 1, budget)


def _count_covers(is_open: NDArray[np.bool_], shape: Shape, limit: int, budget: int) -> Count:
    options = np.flatnonzero(is_open)
    rivals = np.bincount(cover_matrix(shape)[options].ravel(), minlength=4 * shape.cells)
    if rivals.min() == 0:
        return Count(0, [], True, 0)
    if budget <= 0 or (rivals * (rivals - 1) // 2 + 1).sum() > MOST_CLAUSES:
        return Count(0, [], False, 0)
    solutions, answer = 0, None
    examples: list[Grids] = []
    with Glucose4(bootstrap_with=exact_cover_clauses(is_open, shape)) as solver:
        while solutions < limit and (answer := solve_within(solver, budget)):
            taken = np.flatnonzero(np.array(solver.get_model()) > 0)
            solutions += 1
            if solutions <= 2:
                examples.append((options[taken] % shape.size + 1).astype(np.uint8))
            solver.add_clause((-1 - taken).tolist())
        return Count(solutions, examples, answer is not None, propagations(solver))
