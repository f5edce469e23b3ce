"""Grading a model's answers: a grade for each row, counts that add up, and accuracies from them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.formats.puzzles.answers import find_answer
from gridwright.formats.puzzles.columns import as_text
from gridwright.formats.puzzles.rows import strings, to_grids, to_mask
from gridwright.jobs.base import Summary
from gridwright.jobs.sudoku.columns import LEVEL, SPLIT, numbers_of, optional
from gridwright.jobs.sudoku.settings import shape_of
from gridwright_solvers.sudoku.rating.techniques import LEVELS
from gridwright_solvers.sudoku.reasons import solves
from gridwright_solvers.sudoku.shapes import Shape

GRID = optional("graded_grid", pa.string(), "The grid that was found in the answer")
CORRECT = optional("correct", pa.bool_(), "Whether the answer solves the puzzle")
RIGHT_CELLS = optional("right_cells", pa.int64(), "How many of all the cells the answer has right")
RIGHT_BLANKS = optional("right_blanks", pa.int64(), "How many of the blanks it has right")
GRADE_COLUMNS = (GRID, CORRECT, RIGHT_CELLS, RIGHT_BLANKS)
"""All are null for a puzzle without a solution, which cannot be graded."""

COUNTS = "answers"
"""The key of `grade_counts` in a job's totals."""

_GROUPS = (LEVEL.name, SPLIT.name)
_SHARES = {
    "exact_accuracy": ("correct", "graded"),
    "cell_accuracy": ("right_cells", "cells"),
    "blank_accuracy": ("right_blanks", "blanks"),
}
_MOST_SHOWN = 20


def grade_arrays(rows: pa.Table, answers: Any, box: str | None = None) -> dict[str, pa.Array]:
    """The `GRADE_COLUMNS` of rows that have a `puzzle` and a `solution`, of any sizes."""
    texts = _texts(answers)
    sizes, grids = np.sqrt(_cells(rows)).astype(np.int64), np.full(len(rows), None)
    marks = np.zeros((3, len(rows)), np.int64)
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = sizes == size
        puzzles, solutions = (rows[name].filter(alike) for name in ("puzzle", "solution"))
        pairs = zip(texts.filter(alike).to_pylist(), puzzles.to_pylist(), strict=True)
        grids[alike] = [find_answer(text, puzzle, size) for text, puzzle in pairs]
        shape = shape_of(size, box)
        marks[:, alike] = _marks(strings(grids[alike]), puzzles, solutions, shape)
    columns = zip(GRADE_COLUMNS[1:], marks, strict=True)
    arrays = {c.name: pa.array(values, mask=sizes == 0).cast(c.type) for c, values in columns}
    return {GRID.name: strings(grids)} | arrays


def _marks(found: pa.Array, puzzles: Any, solutions: Any, shape: Shape) -> list[NDArray[Any]]:
    """Where a puzzle has several solutions, any of them is right in every cell."""
    clues, right = to_grids(puzzles, shape.size), to_grids(solutions, shape.size)
    answers = np.zeros_like(clues)
    answers[to_mask(found.is_valid())] = to_grids(found.drop_null(), shape.size)
    is_correct = solves(answers, clues, shape)
    is_right = is_correct[:, None] | (answers == right)
    return [is_correct, is_right.sum(axis=1), (is_right & (clues == 0)).sum(axis=1)]


def _texts(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    whole = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    return as_text(whole).fill_null("")


def _cells(rows: pa.Table | pa.RecordBatch) -> NDArray[np.int64]:
    """Of each solution, or 0. Above 35×35 the cells have spaces between."""
    texts = rows["solution"].fill_null("")
    spaces = np.asarray(pc.count_substring(texts, " "), np.int64)
    return np.where(spaces, spaces + 1, np.asarray(pc.binary_length(texts)))


def grade_counts(rows: pa.Table | pa.RecordBatch) -> Summary:
    """What the graded rows add up to: in `all`, and for each `level` and `split`."""
    rows = rows.filter(rows[CORRECT.name].is_valid())
    counts = {
        "graded": np.ones(len(rows), np.int64),
        "correct": to_mask(rows[CORRECT.name]),
        "without_grid": to_mask(rows[GRID.name].is_null()),
        "cells": _cells(rows),
        "right_cells": numbers_of(rows, RIGHT_CELLS.name),
        "blanks": np.asarray(pc.count_substring(rows["puzzle"], ".")),
        "right_blanks": numbers_of(rows, RIGHT_BLANKS.name),
    }
    totals: Summary = {"all": {key: int(values.sum()) for key, values in counts.items()}}
    for group in (name for name in _GROUPS if name in rows.column_names):
        names = _texts(rows[group])
        table = pa.table(counts | {group: pc.if_else(pc.equal(names, ""), "none", names)})
        sums = table.group_by(group, use_threads=False).aggregate([(key, "sum") for key in counts])
        totals[group] = {r[group]: {k: r[f"{k}_sum"] for k in counts} for r in sums.to_pylist()}
    return totals


def accuracies(counts: Summary) -> Summary:
    """The shares that are right, from `grade_counts`: in all, `by_level` and `by_split`."""

    def shares(of: Summary) -> Summary:
        found = {key: of[a] / of[b] if of.get(b) else None for key, (a, b) in _SHARES.items()}
        return {"graded": of.get("graded", 0)} | found

    def by(group: str) -> Summary:
        return {name: shares(counts[group][name]) for name in _in_order(counts.get(group, {}))}

    return shares(counts.get("all", {})) | {f"by_{group}": by(group) for group in _GROUPS}


def accuracy_rows(counts: Summary) -> Iterator[tuple[str, str, str, str, str]]:
    """For people: which answers, how many, and their exact, cell and blank accuracy."""
    found = accuracies(counts)
    named = [
        (f"{group.capitalize()} {name:.40}", shares)
        for group in _GROUPS
        for name, shares in list(found[f"by_{group}"].items())[:_MOST_SHOWN]
    ]
    for name, shares in [("All", found), *named]:
        exact, cells, blanks = (_percent(shares[key]) for key in _SHARES)
        yield name, f"{shares['graded']:,}", exact, cells, blanks


def _in_order(names: Summary) -> list[str]:
    """Our levels from the easiest, and then any other names."""
    return [level for level in LEVELS if level in names] + sorted(names.keys() - LEVELS.keys())


def _percent(share: float | None) -> str:
    """Only a perfect score is shown as 100%."""
    return "-" if share is None else f"{share if share == 1 else min(share, 0.999):.1%}"
