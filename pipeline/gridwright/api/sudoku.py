"""Sudoku in this process, with no cluster.

A batch of puzzles is a uint8 array (n, cells), row by row, with 0 for a blank. The functions also
take integer arrays (n, size, size), nested lists, lines of text, the columns and frames of pandas,
Polars and Arrow, or a single puzzle. Except in `check`, a bad row raises `BadInput` with its
number.
"""

import secrets
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.api.arguments import as_switch, guessable, require_keywords, wrong_type
from gridwright.api.grading import grade
from gridwright.api.one_puzzle import Telling, WorkedSolution, answer
from gridwright.api.puzzles import as_puzzles, shape_of_box, shaped_like
from gridwright.api.shown_grids import shown
from gridwright.formats.puzzles.notation import parse_puzzle
from gridwright.jobs.sudoku.augment.settings import MOST_COPIES
from gridwright.jobs.sudoku.check.settings import CheckSettings
from gridwright.jobs.sudoku.generate.settings import PuzzleChoice
from gridwright.jobs.sudoku.inputs.argument import GivenPuzzle, find_given, is_file
from gridwright.jobs.sudoku.settings import CeilingSettings
from gridwright.settings import keywords_of
from gridwright_solvers.accelerate.streams import MAX_SEED
from gridwright_solvers.errors import BadInput, Impossible, Undecided
from gridwright_solvers.numerals import whole_number
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.corpus import make
from gridwright_solvers.sudoku.equivalence import canonical as minlex
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.limits import (
    LARGEST_LIMIT,
    MAX_ID,
    require_canonical,
    require_classic,
)
from gridwright_solvers.sudoku.nine import solve as nine
from gridwright_solvers.sudoku.rating import ladder, techniques
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, Shape, shape_of_cells, to_text

__all__ = [
    "augment",
    "canonical",
    "check",
    "count_solutions",
    "explain",
    "generate",
    "grade",
    "rate",
    "rating_table",
    "solve",
]

LEVELS = tuple(techniques.LEVELS)
"""From easy to extreme."""

_MOST_CELLS, _SAMPLED = 2**31, 100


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
    made = make(asked.order, seed, first + np.arange(n))
    return shown(made.puzzles), shown(made.solutions)


@guessable
def solve(puzzles: Any, *, box: str | None = None) -> tuple[Grids, NDArray[np.int64]]:
    """A solution of each puzzle, and how many it has: 0, 1, or 2 for several.

    The solutions are uint8 with zeros where there is none, shaped like an array of `puzzles` and
    otherwise (n, cells). `box` is the shape of the boxes, such as "3x2". Raises `Undecided` if a
    search runs out of budget.
    """
    found = solving.solve(as_puzzles(puzzles, shape := shape_of_box(box)), shape)
    _require_decided(np.flatnonzero(~found.decided & (found.counts < 2)))
    found.first[found.counts == 0] = 0
    return shaped_like(found.first if box else shown(found.first), puzzles), found.counts


@guessable
@keywords_of(CheckSettings, without=("inputs", "format", "encoding", "strict", "part_rows"))
def check(puzzles: Any, **options: Any) -> pa.Table:
    """The table that `sudoku check` writes, with a row for each row of `puzzles`, in their order.

    Sizes may be mixed, and a row that cannot be read has the status `malformed`. Of a frame, the
    given solutions are checked too.
    """
    from gridwright.api.in_process import verdicts_on

    require_keywords(check, options)
    return verdicts_on(puzzles, options)


def explain(puzzle: Any, rate_to: float | None = None, *, hint: bool = False) -> WorkedSolution:
    """How a person would solve one 9×9 puzzle: a dict with its `steps`, `rating` and `solution`.

    A text may be pencil marks. With `hint`, the dict has only the next step, as `hint`. Raises
    `Impossible` if the puzzle has no solution, and `BadInput` if it has several.
    """
    scale = CeilingSettings.parse({"rate_to": rate_to}).scale
    telling: Telling = "hint" if as_switch("hint", hint) else "explain"
    fields, _, lines = answer(_one_puzzle(puzzle), None, telling, scale)
    if (status := fields["status"]) != "unique":
        refusal = {"none": Impossible, "undecided": Undecided}.get(status, BadInput)
        raise refusal(f"Only a puzzle with one solution has steps to explain: {fields['error']}.")
    return WorkedSolution(fields, lines)


@guessable
def augment(
    puzzles: Any,
    seed: int | None = None,
    copies: int = 1,
    *,
    keep_originals: bool = False,
    box: str | None = None,
) -> Grids:
    """`copies` random disguises of each puzzle in turn: the column `puzzle` of `sudoku augment`.

    A disguise depends on the seed and the row alone, so solutions that are augmented with the same
    seed fit their puzzles. Without a seed, a fresh one is drawn. With `keep_originals`, each puzzle
    comes before its disguises.
    """
    batch, shape = _with_shape(puzzles, box, "Disguising")
    keep = as_switch("keep_originals", keep_originals)
    most = min(MOST_COPIES, max(1, _MOST_CELLS // max(batch.size, 1)))
    forms = _within("copies", copies, 1, most, " More are made by a job.") + keep
    seed = secrets.randbits(63) if seed is None else _within("seed", seed, 0, MAX_SEED)
    grids = disguise(batch.repeat(forms, axis=0), seed, np.arange(len(batch) * forms), shape=shape)
    if keep:
        grids[::forms] = batch
    return shaped_like(grids if box else shown(grids), puzzles)


@guessable
def count_solutions(puzzles: Any, limit: int = 2, *, box: str | None = None) -> NDArray[np.int64]:
    """How many solutions each puzzle has, counted up to `limit`. Clues that clash give 0.

    Raises `Undecided` if a search runs out of budget, as a hard 25×25 puzzle or a huge limit may.
    """
    shape = shape_of_box(box)
    batch, limit = as_puzzles(puzzles, shape), _within("limit", limit, 1, LARGEST_LIMIT)
    counts = np.full(len(batch), nine.UNDECIDED)
    if batch.shape[1] == CLASSIC.cells:
        counts = nine.count_solutions(batch, limit)  # quicker, for keeping no solutions
    if len(left := np.flatnonzero(counts == nine.UNDECIDED)):
        found = solving.solve(batch[left], shape, limit)
        _require_decided(left[~found.decided])
        counts[left] = found.counts
    return counts


@guessable
def canonical(puzzles: Any, *, box: str | None = None) -> Grids:
    """The minlex form of each 4×4, 6×6 or 9×9 puzzle or grid. Only equivalent ones share a form."""
    return minlex.canonical(*_with_shape(puzzles, box, "The canonical form")).forms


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


def _require_decided(undecided: NDArray[np.int64]) -> None:
    if len(undecided):
        raise Undecided(
            f"The search of puzzle {undecided[0]} ran out of budget. "
            "`sudoku.check` marks such a puzzle and goes on."
        )


def _with_shape(puzzles: Any, box: str | None, what: str) -> tuple[Grids, Shape]:
    """For work with symmetries, which takes the sizes and the care that `sudoku dedupe` does."""
    batch = as_puzzles(puzzles, given := shape_of_box(box))
    shape = given or shape_of_cells(batch.shape[1])
    require_canonical(shape.size, what)
    if shape.box_rows != shape.box_cols and not given:
        from gridwright.jobs.sudoku.derived.job import refuse_turned_boxes

        refuse_turned_boxes("`puzzles`", batch[:_SAMPLED], shape)
    return batch, shape


def _one_puzzle(puzzle: Any) -> GivenPuzzle:
    """Unlike the command's argument, a text is never the name of a file."""
    if isinstance(puzzle, str) and not is_file(puzzle):
        return find_given(puzzle, None, takes_marks=True)
    if len(batch := as_puzzles(puzzle, name="puzzle")) != 1:
        raise BadInput(
            f"`puzzle` holds {len(batch):,} puzzles. Give one, or use check(puzzles, explain=True)."
        )
    require_classic(shape_of_cells(batch.shape[1]).size, "`explain`")
    return GivenPuzzle(parse_puzzle(to_text(batch[0])), CLASSIC)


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
