"""The rows of a corpus, of any size and to any order, each from the generator that suits it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import JobFailed
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.any_size.generate import generate_any_size
from gridwright_solvers.sudoku.nine.generate import Numbers, confirm, generate
from gridwright_solvers.sudoku.nine.minimal import is_minimal
from gridwright_solvers.sudoku.orders.fill import Sample, fill
from gridwright_solvers.sudoku.orders.order import Order
from gridwright_solvers.sudoku.orders.stripping import needs_every_orbit
from gridwright_solvers.sudoku.orders.symmetries import orbits_of
from gridwright_solvers.sudoku.shapes import Grids, shape_of_size


class CorpusRows(NamedTuple):
    puzzles: Grids  # (n, cells): each proven unique
    solutions: Grids
    minimal: NDArray[np.bool_]  # (n,): proven to need every clue
    minimal_under_symmetry: NDArray[np.bool_]  # (n,): needs every orbit of clues

    @classmethod
    def blank(cls, count: int, size: int) -> "CorpusRows":
        return cls(*np.zeros((2, count, size * size), np.uint8), *np.zeros((2, count), np.bool_))

    def put(self, places: NDArray[np.intp], rows: "CorpusRows") -> None:
        for column, values in zip(self, rows, strict=True):
            column[places] = values


def make(order: Order, seed: int, ids: Numbers, sampled: Sample | None = None) -> CorpusRows:
    """The rows with these ids, each solved once more from its clues alone."""
    if order.size != 9:
        return _make_other_size(order, seed, ids, sampled)
    if order.is_plain and (np.diff(ids) == 1).all():
        puzzles, solutions = generate(seed, int(ids[0]) if len(ids) else 0, len(ids))
    else:
        puzzles, solutions = fill(order, seed, ids, sampled)
        confirm(puzzles, solutions)
    orbits = orbits_of(order.symmetry)
    lean = is_minimal(puzzles, orbits) if order.tops_up else np.ones(len(ids), np.bool_)
    return CorpusRows(puzzles, solutions, is_minimal(puzzles) if order.symmetry else lean, lean)


def _make_other_size(order: Order, seed: int, ids: Numbers, sampled: Sample | None) -> CorpusRows:
    shape = shape_of_size(order.size)
    if order.is_plain:
        puzzles, solutions, minimal = generate_any_size(shape, seed, ids)
    else:
        puzzles, solutions = fill(order, seed, ids, sampled)
        minimal = needs_every_orbit(puzzles, solutions, shape)
    found = solving.solve(puzzles)
    wrong = found.decided & ((found.counts != 1) | (found.first != solutions).any(axis=1))
    if wrong.any():
        raise JobFailed(
            f"Row {ids[wrong.argmax()]} of seed {seed} does not have its grid as its only "
            "solution. This is a fault in Gridwright or in the machine; please report it."
        )
    lean = minimal
    if order.symmetry:
        lean = minimal | needs_every_orbit(puzzles, solutions, shape, order.symmetry)
    return CorpusRows(puzzles, solutions, minimal, lean)
