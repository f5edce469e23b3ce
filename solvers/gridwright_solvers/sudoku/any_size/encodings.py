"""A Sudoku as an exact cover, as a formula and as a graph to colour.

Writing digit d in cell c is option `c * size + d - 1`, and in `cnf` variable option + 1.
"""

from collections.abc import Iterator
from functools import cache
from itertools import chain, combinations
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.shapes import Grids, Shape, units, units_of_cells

Clause = list[int]


class Formula(NamedTuple):
    variables: int
    length: int
    clauses: Iterator[Clause]  # made as they are read: 81×81 has 85 million


@cache
def cover_matrix(shape: Shape) -> NDArray[np.int32]:
    """(size³, 4): the items that each option covers.

    Item c is "cell c is filled", and item `cells + u * size + d - 1` is "unit u has digit d".
    """
    cell, digit = np.divmod(np.arange(shape.cells * shape.size, dtype=np.int32), shape.size)
    in_units = shape.cells + units_of_cells(shape)[cell] * shape.size + digit[:, None]
    matrix = np.column_stack([cell, in_units])
    matrix.flags.writeable = False
    return matrix


def clue_options(puzzle: Grids, shape: Shape) -> NDArray[np.int64]:
    """The options that the clues stand for."""
    cells = np.flatnonzero(puzzle)
    return cells * shape.size + puzzle[cells] - 1


def open_options(puzzle: Grids, shape: Shape) -> NDArray[np.bool_]:
    """(size³,): the clues' own options, and those that share no item with a clue."""
    matrix, clues = cover_matrix(shape), clue_options(puzzle, shape)
    covered = np.zeros(4 * shape.cells, np.bool_)
    covered[matrix[clues]] = True
    is_open: NDArray[np.bool_] = np.logical_not(covered[matrix].any(axis=1))
    is_open[clues] = True
    return is_open


def exact_cover_clauses(is_open: NDArray[np.bool_], shape: Shape) -> Iterator[Clause]:
    """For each item: one of its open options is taken, and no two are.

    The open options are numbered from 1 in their order, and these numbers are the variables.
    """
    options = np.argsort(cover_matrix(shape).ravel(), kind="stable").reshape(-1, shape.size) // 4
    for row in (np.cumsum(is_open) * is_open)[options]:
        variables = row[row > 0].tolist()
        yield variables
        yield from ([-a, -b] for a, b in combinations(variables, 2))


def cnf(puzzle: Grids, shape: Shape) -> Formula:
    """The rules, the same for every puzzle of a shape, then one unit clause for each clue."""
    options, clues = shape.size**3, clue_options(puzzle, shape) + 1
    rules = exact_cover_clauses(np.ones(options, np.bool_), shape)
    length = 4 * shape.cells * (1 + comb(shape.size, 2)) + len(clues)
    return Formula(options, length, chain(rules, clues[:, None].tolist()))


def edges(shape: Shape) -> NDArray[np.int32]:
    """(edges, 2): the pairs of cells that share a unit, each once, in order."""
    lower, upper = np.triu_indices(shape.size, 1)
    pairs = np.unique(units(shape)[:, lower] * shape.cells + units(shape)[:, upper])
    return np.column_stack(np.divmod(pairs, shape.cells))
