"""The columns that `--rate` and `--explain` add to a table of puzzles, and their check.

Only a puzzle with exactly one solution has a rating. For any other, all of these are null.
"""

from collections.abc import Iterator
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.formats.puzzles.rows import to_mask
from gridwright.jobs.sudoku.columns import (
    COUNTS,
    LEVEL,
    LOWER_BOUND,
    RATING,
    STEPS,
    TECHNIQUE,
    spread,
)
from gridwright_solvers.sudoku.limits import require_classic
from gridwright_solvers.sudoku.nine.solve import count_solutions, solve
from gridwright_solvers.sudoku.rating.explain import Deduction, explain
from gridwright_solvers.sudoku.rating.ladder import BATCH, Ratings, rate
from gridwright_solvers.sudoku.rating.techniques import LEVELS, Technique
from gridwright_solvers.sudoku.rating.words import CELL_NAMES, Candidate
from gridwright_solvers.sudoku.shapes import Grids

RATED_PART_ROWS = 5_000
EXPLAINED_PART_ROWS = 1_000
"""How many random puzzles take a few seconds."""

_LABELS = [technique.label for technique in Technique]  # not `pa.array`, which would import pandas


class Explanation(NamedTuple):
    """One puzzle's steps and rating, for people and for programs."""

    lines: list[str]
    fields: dict[str, Any]
    """The columns of `rating_columns(steps=True)` as values that JSON can hold."""


def rating_arrays(
    puzzles: Grids, unique: NDArray[np.bool_] | bool | None = None, steps: bool = False
) -> dict[str, pa.Array]:
    """The rating columns of puzzles (n, 81), by name.

    `unique` says which of them have exactly one solution; left out, that is found by search.
    """
    rows = _ratable(puzzles, unique)
    if steps:
        # A batch at a time, since steps take far more room as Python objects than in Arrow.
        pieces = np.array_split(puzzles[rows], rows.sum() // BATCH + 1)
        batches = [_explained_arrays(*explain(piece)) for piece in pieces]
        arrays = {name: pa.concat_arrays([b[name] for b in batches]) for name in batches[0]}
    else:
        arrays = _rated_arrays(rate(puzzles[rows]))
    return {name: spread(array, rows) for name, array in arrays.items()}


def levels_of(ratings: NDArray[np.float64]) -> pa.Array:
    ends = [highest for _, highest in LEVELS.values()]
    return pa.array(LEVELS).take(np.searchsorted(ends, ratings))


def _rated_arrays(ratings: Ratings) -> dict[str, pa.Array]:
    """The columns but for `steps`."""
    rows, used = ratings.counts.nonzero()
    labels = pa.array(_LABELS)
    return {
        RATING.name: pa.array(ratings.rating),
        LEVEL.name: levels_of(ratings.rating),
        TECHNIQUE.name: labels.take(pa.array(ratings.technique, mask=ratings.technique < 0)),
        LOWER_BOUND.name: pa.array(ratings.lower_bound),
        COUNTS.name: pa.MapArray.from_arrays(
            np.searchsorted(rows, np.arange(len(ratings.rating) + 1)).astype(np.int32),
            labels.take(used),
            pa.array(ratings.counts[rows, used], pa.int64()),
        ),
    }


def rating_faults(
    table: pa.Table, puzzles: Grids, unique: NDArray[np.bool_] | bool | None = None
) -> Iterator[tuple[int, str]]:
    """Rate the puzzles again, and yield the row and the fault wherever the table differs."""
    for name, expected in rating_arrays(puzzles, unique, STEPS.name in table.column_names).items():
        stored = table[name].combine_chunks()
        if stored.equals(expected):
            continue
        for row, (found, right) in enumerate(zip(stored, expected, strict=True)):
            if found.as_py() != right.as_py():
                detail = "" if name == STEPS.name else f": {found.as_py()}, not {right.as_py()}"
                yield row, f"{name} is wrong{detail}"


def step_faults(steps: pa.Array | pa.ChunkedArray, puzzles: Grids) -> NDArray[np.bool_]:
    """Which puzzles have a step that fills a clue's cell or contradicts their solution.

    It needs no rater, so it serves for steps that were copied or moved, too.
    """
    steps = steps.combine_chunks() if isinstance(steps, pa.ChunkedArray) else steps
    solutions, is_wrong = solve(puzzles).first, np.zeros(len(puzzles), np.bool_)
    rows, each = np.asarray(steps.value_parent_indices()), steps.flatten()
    placed, removed = each.field("placed"), each.field("removed")
    for candidates, row, is_true in (
        (placed.drop_null(), rows[to_mask(placed.is_valid())], True),
        (removed.flatten(), rows[np.asarray(removed.value_parent_indices())], False),
    ):
        cell = np.asarray(pc.index_in(candidates.field("cell"), pa.array(CELL_NAMES)).fill_null(-1))
        holds = solutions[row, cell] == np.asarray(candidates.field("digit").fill_null(0))
        is_wrong[row[(cell < 0) | (puzzles[row, cell] > 0) | (holds != is_true)]] = True
    return is_wrong


def explanation(puzzle: Grids) -> Explanation:
    """How a person would solve one flat puzzle, which has exactly one solution."""
    require_classic(isqrt(len(puzzle)), "`explain`")
    ratings, (steps,) = explain(puzzle[None])
    arrays = _explained_arrays(ratings, [steps])
    fields = {name: array[0].as_py() for name, array in arrays.items()}
    fields[COUNTS.name] = dict(fields[COUNTS.name])
    lines = [f"{number:>3}. {step}" for number, step in enumerate(steps, 1)]
    return Explanation([*lines, _verdict(fields)], fields)


def _ratable(puzzles: Grids, unique: NDArray[np.bool_] | bool | None) -> NDArray[np.bool_]:
    require_classic(isqrt(puzzles.shape[1]), "Rating")
    known = count_solutions(puzzles) == 1 if unique is None else unique
    return np.broadcast_to(known, len(puzzles))


def _explained_arrays(ratings: Ratings, explained: list[list[Deduction]]) -> dict[str, pa.Array]:
    records = [[_record(step) for step in steps] for steps in explained]
    return _rated_arrays(ratings) | {STEPS.name: pa.array(records, STEPS.type)}


def _record(step: Deduction) -> tuple[Any, ...]:
    """The fields of a step of the column `steps`, in their order."""
    return (
        step.technique.label,
        step.rating,
        [CELL_NAMES[cell] for cell in step.cells],
        _named(step.placed) if step.placed else None,
        [_named(candidate) for candidate in step.removed],
        step.reason,
    )


def _named(candidate: Candidate) -> tuple[str, int]:
    return CELL_NAMES[candidate.cell], candidate.digit


def _verdict(fields: dict[str, Any]) -> str:
    rating, level, technique = (fields[column.name] for column in (RATING, LEVEL, TECHNIQUE))
    if fields[LOWER_BOUND.name]:
        return (
            f"Rating at least {rating} ({level}): the steps stop here, "
            "because the next one needs more than a dynamic chain."
        )
    if technique is None:
        return "The grid is full, so there are no steps."
    return f"Rating {rating} ({level}); the hardest technique is {technique}."
