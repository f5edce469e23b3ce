"""One name for all the disguises of a 9×9 puzzle.

Two puzzles are equivalent if one turns into the other by relabelling digits, transposing, and
permuting bands, stacks, the rows of a band or the columns of a stack. The canonical form is the
equivalent that is least when read row by row with blanks as 0: the "minlex" form.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.equivalence.minlex.search import MinlexScratch, least_forms
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, as_batch


class Canonical(NamedTuple):
    forms: Grids  # (n, 81)
    automorphisms: NDArray[np.int64]  # (n,): the moves of the cells that a relabelling undoes


def canonical(grids: Grids) -> Canonical:
    """The canonical forms of puzzles or full grids (n, 81). Their clues may even clash."""
    grids = as_batch(grids, CLASSIC)
    forms, automorphisms = np.empty_like(grids), np.empty(len(grids), np.int64)
    scratch, done = MinlexScratch.new(), 0
    while done < len(grids):
        done += least_forms(grids[done:], forms[done:], automorphisms[done:], scratch)
    return Canonical(forms, automorphisms)
