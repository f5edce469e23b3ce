"""Sudoku in this process, with no cluster.

A batch of puzzles is a uint8 array (n, cells), row by row, with 0 for a blank. The functions also
take integer arrays (n, size, size), nested lists, lines of text, or a single puzzle.
"""

import secrets
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.api.arguments import guessable, wrong_type
from gridwright.api.grading import grade
from gridwright.api.puzzles import as_puzzles
from gridwright.api.shown_grids import shown
from gridwright.jobs.sudoku.generate.settings import PuzzleChoice
from gridwright.jobs.sudoku.settings import CeilingSettings
from gridwright.settings import keywords_of
from gridwright_solvers.errors import BadInput, Undecided
from gridwright_solvers.numerals import whole_number
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.corpus import make
from gridwright_solvers.sudoku.equivalence import canonical as minlex
from gridwright_solvers.sudoku.limits import LARGEST_LIMIT, MAX_ID, require_classic
from gridwright_solvers.sudoku.nine import solve as nine
from gridwright_solvers.sudoku.orders.notation import as_order
from gridwright_solvers.sudoku.rating import ladder, techniques
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, shape_of_cells

__all__ = ["canonical", "count_solutions", "generate", "grade", "rate", "rating_table"]

LEVELS = tuple(techniques.LEVELS)
"""From easy to extreme."""

_MOST_CELLS = 2**31


@keywords_of(PuzzleChoice)
def generate(
    n: int, seed: int | None = None, first: int = 0, **settings: Any
) -> tuple[Grids, Grids]:
    """`n` puzzles and their solutions: the rows from id `first` on of `sudoku generate`.

    Without a seed, a fresh one is drawn. Raises `Impossible` for conditions that no puzzle can
    meet, and `BadInput` for ones that are malformed or hopelessly rare.
    """
    asked = PuzzleChoice.parse(settings | {"seed": seed})
    n = _within("n", n, 0, _MOST_CELLS // asked.size**2, " Larger corpora are made by a job.")
    first = _within("first", first, 0, MAX_ID - n)
    seed = secrets.randbits(63) if asked.seed is None else asked.seed
    made = make(asked.size, as_order(**asked.given()), seed, first + np.arange(n))
    return shown(made.puzzles), shown(made.solutions)


@guessable
def count_solutions(puzzles: Any, limit: int = 2) -> NDArray[np.int64]:
    """How many solutions each puzzle has, counted up to `limit`. Clues that clash give 0.

    Raises `Undecided` if a search runs out of budget, as a hard 25×25 puzzle or a huge limit may.
    """
    batch, limit = as_puzzles(puzzles), _within("limit", limit, 1, LARGEST_LIMIT)
    counts = np.full(len(batch), nine.UNDECIDED)
    if batch.shape[1] == CLASSIC.cells:
        counts = nine.count_solutions(batch, limit)  # quicker, for keeping no solutions
    if len(left := np.flatnonzero(counts == nine.UNDECIDED)):
        found = solving.solve(batch[left], limit=limit)
        if not found.decided.all():
            raise Undecided(
                f"The search of puzzle {left[found.decided.argmin()]} ran out of budget. "
                "`gridwright sudoku check` marks such a puzzle and goes on."
            )
        counts[left] = found.counts
    return counts


@guessable
def canonical(puzzles: Any) -> Grids:
    """The minlex form of each 9×9 puzzle or grid. Equivalent ones, and only those, share a form."""
    return minlex.canonical(_as_classic(puzzles, "The canonical form")).forms


@guessable
def rate(puzzles: Any, rate_to: float | None = None) -> NDArray[np.float64]:
    """Each 9×9 puzzle's rating on Sudoku Explainer's scale; NaN unless it has one solution.

    With `rate_to`, work on a harder puzzle stops early, and a value above it is a lower bound.
    `rating_table` marks the bounds.
    """
    batch, scale = _as_classic(puzzles, "Rating"), CeilingSettings.parse({"rate_to": rate_to}).scale
    unique, ratings = count_solutions(batch) == 1, np.full(len(batch), np.nan)
    ratings[unique] = ladder.rate(batch[unique], scale.ceiling).rating
    return ratings


@guessable
def rating_table(puzzles: Any, rate_to: float | None = None) -> pa.Table:
    """The columns that `--rate` adds, such as `rating_is_lower_bound`, with a row for each puzzle.

    They are null unless the puzzle has one solution.
    """
    from gridwright.jobs.sudoku.ratings import rating_arrays

    batch, scale = _as_classic(puzzles, "Rating"), CeilingSettings.parse({"rate_to": rate_to}).scale
    return pa.table(rating_arrays(batch, count_solutions(batch) == 1, scale=scale))


def _within(name: str, value: Any, least: int, most: int, advice: str = "") -> int:
    try:
        number = whole_number(value)
    except BadInput:
        raise wrong_type(name, value, "a whole number") from None
    if not least <= number <= most:
        raise BadInput(f"{name} must be from {least} to {most:,}, not {number:,}.{advice}")
    return number


def _as_classic(puzzles: Any, what: str) -> Grids:
    batch = as_puzzles(puzzles)
    require_classic(shape_of_cells(batch.shape[1]).size, what)
    return batch
