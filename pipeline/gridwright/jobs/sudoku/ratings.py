"""The columns that `--rate` and `--explain` add to a table of puzzles, and their check.

Only a puzzle with exactly one solution has a rating. For any other, all of these are null.
"""

from collections.abc import Callable, Iterator, Mapping
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.formats.puzzles.rows import to_mask
from gridwright.jobs.sudoku.columns import (
    COUNTS,
    ED,
    EFFORT,
    EP,
    LEVEL,
    LOWER_BOUND,
    RATING,
    STEPS,
    TE_DEPTH,
    TECHNIQUE,
    spread,
)
from gridwright.jobs.sudoku.settings import WHOLE_SCALE, Scale
from gridwright_solvers.sudoku.limits import require_classic
from gridwright_solvers.sudoku.nine.solve import count_solutions, solve
from gridwright_solvers.sudoku.rating.board import Marks
from gridwright_solvers.sudoku.rating.explain import Deduction, explain
from gridwright_solvers.sudoku.rating.ladder import BATCH, Ratings, rate
from gridwright_solvers.sudoku.rating.techniques import LEVELS, Technique, technique_named
from gridwright_solvers.sudoku.rating.trials import te_depth
from gridwright_solvers.sudoku.rating.words import CELL_NAMES, Candidate
from gridwright_solvers.sudoku.shapes import Grids

Checkpoint = Callable[[], object]

_LABELS = [technique.label for technique in Technique]  # not `pa.array`, which would import pandas
_FULL = "The grid is full, so there are no steps."


class Explanation(NamedTuple):
    """One puzzle's steps and rating, for people and for programs."""

    lines: list[str]
    fields: dict[str, Any]
    """The columns of `rating_columns(steps=True)` as values that JSON can hold."""


def rating_arrays(
    puzzles: Grids,
    unique: NDArray[np.bool_] | bool | None = None,
    steps: bool = False,
    scale: Scale = WHOLE_SCALE,
    checkpoint: Checkpoint = lambda: None,
) -> dict[str, pa.Array]:
    """The rating columns of puzzles (n, 81), by name.

    `unique` says which of them have exactly one solution; left out, that is found by search.
    """
    rows = _ratable(puzzles, unique)
    if steps:
        # A batch at a time, since steps take far more room as Python objects than in Arrow.
        pieces = np.array_split(puzzles[rows], rows.sum() // BATCH + 1)
        batches = [_explained_arrays(piece, scale, checkpoint) for piece in pieces]
        arrays = {name: pa.concat_arrays([b[name] for b in batches]) for name in batches[0]}
    else:
        ratings = rate(puzzles[rows], scale.ceiling, top=scale.top, checkpoint=checkpoint)
        arrays = arrays_of(ratings, puzzles[rows], scale, checkpoint)
    return {name: spread(array, rows) for name, array in arrays.items()}


def levels_of(ratings: NDArray[np.float64]) -> pa.Array:
    ends = [highest for _, highest in LEVELS.values()]
    return pa.array(LEVELS).take(np.searchsorted(ends, ratings))


def arrays_of(
    ratings: Ratings,
    puzzles: Grids,
    scale: Scale = WHOLE_SCALE,
    checkpoint: Checkpoint = lambda: None,
    marks: Marks | None = None,
) -> dict[str, pa.Array]:
    """The columns but for `steps`, of puzzles that have been rated."""
    if not scale.has_measures:
        return _hardest_arrays(ratings)
    depths = np.zeros(len(puzzles), np.int64)
    rows = ratings.lower_bound | (ratings.rating > LEVELS["easy"][1])  # singles solved the others
    depths[rows] = te_depth(puzzles[rows], checkpoint, None if marks is None else marks[rows])
    return _hardest_arrays(ratings) | {
        EP.name: pa.array(ratings.ep, mask=np.isnan(ratings.ep)),
        ED.name: pa.array(ratings.ed, mask=np.isnan(ratings.ed)),
        TE_DEPTH.name: pa.array(depths),
        EFFORT.name: pa.array(ratings.effort),
    }


def _hardest_arrays(ratings: Ratings) -> dict[str, pa.Array]:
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
    table: pa.Table,
    puzzles: Grids,
    unique: NDArray[np.bool_] | bool | None = None,
    scale: Scale = WHOLE_SCALE,
    checkpoint: Checkpoint = lambda: None,
) -> Iterator[tuple[int, str]]:
    """Rate the puzzles again, and yield the row and the fault wherever the table differs."""
    steps = STEPS.name in table.column_names
    for name, expected in rating_arrays(puzzles, unique, steps, scale, checkpoint).items():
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


def explanation(
    puzzle: Grids, scale: Scale = WHOLE_SCALE, marks: Marks | None = None
) -> Explanation:
    """How a person would solve one flat puzzle, which has exactly one solution within its marks."""
    require_classic(isqrt(len(puzzle)), "`explain`")
    arrays = _explained_arrays(puzzle[None], scale, marks=None if marks is None else marks[None])
    fields = {name: array[0].as_py() for name, array in arrays.items()}
    fields[COUNTS.name] = dict(fields[COUNTS.name])
    return Explanation(explained_lines(fields, scale), fields)


def hint(puzzle: Grids, scale: Scale = WHOLE_SCALE, marks: Marks | None = None) -> Explanation:
    """The first step of the `explanation`, as the field `hint`. It is None if there is no step."""
    require_classic(isqrt(len(puzzle)), "`hint`")
    marks = None if marks is None else marks[None]
    ratings, (steps,) = explain(puzzle[None], scale.ceiling, marks=marks, most_steps=1)
    if steps:
        return Explanation([str(steps[0])], {"hint": _record(steps[0])})
    (bound,) = ratings.rating
    least = f"The next step rates at least {bound}: {_why_stopped(bound, scale)}."
    return Explanation([least if ratings.lower_bound[0] else _FULL], {"hint": None})


def explained_lines(row: Mapping[str, Any], scale: Scale) -> list[str]:
    """A row's steps in words, and then its rating if it has one."""
    lines = [f"{n:>3}. {_deduction(step)}" for n, step in enumerate(row[STEPS.name], 1)]
    return [*lines, _verdict(row, scale)] if row.get(LOWER_BOUND.name) is not None else lines


def _ratable(puzzles: Grids, unique: NDArray[np.bool_] | bool | None) -> NDArray[np.bool_]:
    require_classic(isqrt(puzzles.shape[1]), "Rating")
    known = count_solutions(puzzles) == 1 if unique is None else unique
    return np.broadcast_to(known, len(puzzles))


def _explained_arrays(
    puzzles: Grids, scale: Scale, checkpoint: Checkpoint = lambda: None, marks: Marks | None = None
) -> dict[str, pa.Array]:
    ratings, explained = explain(
        puzzles, scale.ceiling, top=scale.top, marks=marks, checkpoint=checkpoint
    )
    records = [[_record(step) for step in steps] for steps in explained]
    arrays = arrays_of(ratings, puzzles, scale, checkpoint, marks)
    return arrays | {STEPS.name: pa.array(records, STEPS.type)}


def _record(step: Deduction) -> dict[str, Any]:
    """A step as the column `steps` holds it."""
    return {
        "technique": step.technique.label,
        "rating": step.rating,
        "cells": [CELL_NAMES[cell] for cell in step.cells],
        "placed": _named(step.placed) if step.placed else None,
        "removed": [_named(candidate) for candidate in step.removed],
        "reason": step.reason,
    }


def _deduction(record: Mapping[str, Any]) -> Deduction:
    """The reverse of `_record`."""

    def candidate(named: Mapping[str, Any]) -> Candidate:
        return Candidate(CELL_NAMES.index(named["cell"]), named["digit"])

    return Deduction(
        technique_named(record["technique"]),
        record["rating"],
        [CELL_NAMES.index(cell) for cell in record["cells"]],
        record["placed"] and candidate(record["placed"]),
        [candidate(named) for named in record["removed"]],
        record["reason"],
    )


def _named(candidate: Candidate) -> dict[str, Any]:
    return {"cell": CELL_NAMES[candidate.cell], "digit": candidate.digit}


def _verdict(row: Mapping[str, Any], scale: Scale) -> str:
    rating, level, technique = (row[column.name] for column in (RATING, LEVEL, TECHNIQUE))
    if row[LOWER_BOUND.name]:
        return f"Rating at least {rating} ({level}): {_why_stopped(rating, scale)}."
    if technique is None:
        return _FULL
    return f"Rating {rating} ({level}); the hardest technique is {technique}."


def _why_stopped(bound: float, scale: Scale) -> str:
    if bound > scale.ceiling:
        return f"the rating was to stop above {scale.ceiling}"
    return "none of the techniques gets any further"
