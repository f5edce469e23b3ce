"""Columns that mean the same in every Sudoku dataset, and what any column may need.

`formats.puzzles.rows` turns arrays of grids into their text and back.
"""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.columns import Column
from gridwright.formats.puzzles.rows import grid_size, one_array, to_mask
from gridwright_solvers.sudoku.shapes import Grids

ID = Column("id", pa.int64(), "The row's number, from 0")
PUZZLE = Column("puzzle", pa.string(), "The cells row by row, with . for a blank")
SOLUTION = Column("solution", pa.string(), "The puzzle's solution")
CLUES = Column("clues", pa.int64(), "How many cells are given")
MINIMAL = Column("minimal", pa.bool_(), "Whether every clue is proven to be needed")
CANONICAL = Column("canonical", pa.string(), "The minlex form, shared by equivalent puzzles only")

optional = partial(Column, nullable=True)

SPLIT = Column(
    "split",
    pa.string(),
    "Its split, which all its equivalents share",
    repetitive=True,
    travels=True,
)
ORIGIN = Column("origin", pa.int64(), "The original's place in the input, from 0", travels=True)
FAMILY = Column(
    "family", pa.string(), "The climb of a hunt that found it", repetitive=True, travels=True
)
"""Other people's columns of this name mean other things, so only ours travels."""
FAMILY_NAME = r"^hunt-\d+-\d+$"
IS_ORIGINAL = Column(
    "is_original", pa.bool_(), "Whether it is the input's own puzzle", under_symmetry="stale"
)

OTHER_SOLUTION = optional("other_solution", pa.string(), "A second solution", under_symmetry="grid")
GIVEN_SOLUTION = optional(
    "given_solution", pa.string(), "The solution that the input gives", under_symmetry="grid"
)
MINIMISED = optional(
    "minimised",
    pa.string(),
    "The puzzle, still unique, without its spare clues",
    under_symmetry="grid",
)
CELLS = optional(
    "cells", pa.string(), "The unavoidable set, or the clues that clash", under_symmetry="cells"
)
ERROR = optional(
    "error",
    pa.string(),
    "What is wrong with the puzzle, or with its given solution",
    under_symmetry="stale",
)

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

RATING = optional("rating", pa.float64(), "The hardest step, on Sudoku Explainer's scale")
LEVEL = optional("level", pa.string(), "easy, medium, hard, expert or extreme", repetitive=True)
TECHNIQUE = optional("technique", pa.string(), "The hardest step's technique", repetitive=True)
LOWER_BOUND = optional("rating_is_lower_bound", pa.bool_(), "Whether it needs a harder technique")
COUNTS = optional("technique_counts", pa.map_(pa.string(), pa.int64()), "Steps of each technique")
EP = optional("ep", pa.float64(), "The hardest step up to the first that places a digit")
ED = optional("ed", pa.float64(), "The rating of the first step")
TE_DEPTH = optional("te_depth", pa.int64(), "How deeply trial and error must nest, from 0")
EFFORT = optional("effort", pa.float64(), "The work of finding all the steps")
MEASURES = (EP, ED, TE_DEPTH, EFFORT)
"""The first release rated without these. Like the rating, a disguise keeps its original's."""
STEPS = optional(
    "steps",
    pa.list_(_STEP),
    "The steps in order, each with its cells and reason",
    under_symmetry="steps",
)


def rating_columns(steps: bool = False, measures: bool = True) -> list[Column]:
    return [RATING, LEVEL, TECHNIQUE, LOWER_BOUND, COUNTS, *MEASURES * measures, *[STEPS] * steps]


OURS = {
    column.name: column
    for column in (
        SPLIT,
        ORIGIN,
        FAMILY,
        IS_ORIGINAL,
        *rating_columns(steps=True),
        OTHER_SOLUTION,
        GIVEN_SOLUTION,
        MINIMISED,
        CELLS,
        ERROR,
    )
}
"""The columns that keep their declaration when a job carries them on from one of our datasets."""


def family_name(seed: int, climb: int) -> str:
    """With the seed in it, a name stays apart from those of other hunts."""
    return f"hunt-{seed}-{climb}"


def tally(values: Any) -> Counter[str]:
    """How often each value occurs, by its text."""
    counts = pc.value_counts(values).to_pylist()
    return Counter({str(entry["values"]): entry["counts"] for entry in counts})


def count_clues(puzzles: Grids) -> NDArray[np.int64]:
    """Several times quicker than `count_nonzero` along an axis."""
    are_clues, total = (puzzles > 0).view(np.uint8), np.min_scalar_type(puzzles.shape[1])
    return np.asarray(np.einsum("ij->i", are_clues, dtype=total), np.int64)


def spread(values: pa.Array, rows: NDArray[np.bool_]) -> pa.Array:
    """`values` in the marked rows, and nulls in the others."""
    if not rows.any():
        return pa.nulls(len(rows), values.type)
    return values if rows.all() else values.take(pa.array(np.cumsum(rows) - 1, mask=~rows))


def differs(
    values: pa.Array | pa.ChunkedArray, expected: pa.Array | pa.ChunkedArray
) -> NDArray[np.bool_]:
    """Which values are not the expected ones. Null equals null, and NaN equals NaN."""
    if pa.table([values], ["x"]).equals(pa.table([expected], ["x"])):
        return np.zeros(len(values), np.bool_)
    pairs = zip(values.to_pylist(), expected.to_pylist(), strict=True)
    return np.array([repr(found) != repr(right) for found, right in pairs], np.bool_)


def numbers_of(rows: pa.Table | pa.RecordBatch, name: str) -> NDArray[np.int64]:
    """A stored column of whole numbers, with -1 for null."""
    return np.asarray(rows[name].fill_null(-1))


def is_grid_text(texts: pa.Array | pa.ChunkedArray, size: int = 9) -> NDArray[np.bool_]:
    """Which texts are grids in our notation, for a size up to 9."""
    if grid_size(one_array(texts)) == size:
        return np.ones(len(texts), np.bool_)
    return to_mask(pc.match_substring_regex(texts, f"^[.1-{size}]{{{size * size}}}$"))
