"""The columns that `--rate` and `--explain` add to a table of puzzles, and their check.

Only a puzzle with exactly one solution has a rating. For any other, all of these are null.
"""

from collections.abc import Iterator
from functools import partial
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import Column
from gridwright.jobs.sudoku.columns import spread
from gridwright_solvers.sudoku.limits import require_classic
from gridwright_solvers.sudoku.nine.solve import count_solutions
from gridwright_solvers.sudoku.rating.explain import Deduction, explain
from gridwright_solvers.sudoku.rating.ladder import BATCH, Ratings, rate
from gridwright_solvers.sudoku.rating.techniques import LEVELS, Technique
from gridwright_solvers.sudoku.rating.words import CELL_NAMES, Candidate
from gridwright_solvers.sudoku.shapes import Grids

RATED_PART_ROWS = 5_000
EXPLAINED_PART_ROWS = 1_000
"""How many random puzzles take a few seconds."""

_CANDIDATE = pa.struct({"cell": pa.string(), "digit": pa.int64()})
_STEP = pa.struct(
    {
        "technique": pa.string(),
        "rating": pa.float64(),
        "cells": pa.list_(pa.string()),
        "placed": _CANDIDATE,
        "removed": pa.list_(_CANDIDATE),
        "reason": pa.string(),
    }
)

_column = partial(Column, nullable=True)
RATING = _column("rating", pa.float64(), "The hardest step, on Sudoku Explainer's scale")
LEVEL = _column("level", pa.string(), "easy, medium, hard, expert or extreme", repetitive=True)
TECHNIQUE = _column("technique", pa.string(), "The hardest step's technique", repetitive=True)
LOWER_BOUND = _column("rating_is_lower_bound", pa.bool_(), "Whether it needs a harder technique")
COUNTS = _column("technique_counts", pa.map_(pa.string(), pa.int64()), "Steps of each technique")
STEPS = _column("steps", pa.list_(_STEP), "The steps in order, each with its cells and reason")

_LABELS = [technique.label for technique in Technique]  # not `pa.array`, which would import pandas


class Explanation(NamedTuple):
    """One puzzle's steps and rating, for people and for programs."""

    lines: list[str]
    fields: dict[str, Any]
    """The columns of `rating_columns(steps=True)` as values that JSON can hold."""


def rating_columns(steps: bool = False) -> list[Column]:
    return [RATING, LEVEL, TECHNIQUE, LOWER_BOUND, COUNTS, *[STEPS] * steps]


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
    """The fields of `_STEP`, in its order."""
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
