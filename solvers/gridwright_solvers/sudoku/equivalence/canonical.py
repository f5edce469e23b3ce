"""One name for all the disguises of a 4×4, 6×6 or 9×9 puzzle.

Two puzzles are equivalent if one turns into the other by relabelling digits, permuting bands,
stacks, the rows of a band or the columns of a stack, and, if boxes are square, transposing. The
canonical form is the equivalent that is least when read row by row with blanks as 0: the "minlex"
form.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.equivalence.minlex.search import MinlexScratch, least_forms
from gridwright_solvers.sudoku.equivalence.minlex.small import (
    ROWS_PER_CALL,
    least_small_forms,
    moves_of,
)
from gridwright_solvers.sudoku.limits import require_canonical
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, Shape, as_batch, shape_of_cells


class Canonical(NamedTuple):
    forms: Grids  # (n, cells)
    automorphisms: NDArray[np.int64]  # (n,): the moves of the cells that a relabelling undoes


def canonical(grids: Grids, shape: Shape | None = None) -> Canonical:
    """The canonical forms of puzzles or full grids (n, cells). Their clues may even clash."""
    shape = shape or shape_of_cells(grids.shape[-1])
    require_canonical(shape.size, "The canonical form")
    grids = as_batch(grids, shape)
    forms, automorphisms = np.empty_like(grids), np.empty(len(grids), np.int64)
    if shape != CLASSIC:
        for at in range(0, len(grids), ROWS_PER_CALL):
            rows = slice(at, at + ROWS_PER_CALL)
            least_small_forms(grids[rows], forms[rows], automorphisms[rows], moves_of(shape))
        return Canonical(forms, automorphisms)
    scratch, done = MinlexScratch.new(), 0
    while done < len(grids):
        done += least_forms(grids[done:], forms[done:], automorphisms[done:], scratch)
    return Canonical(forms, automorphisms)
