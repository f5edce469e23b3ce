"""A column's values under the symmetry of each row, in the way that the column declares."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.formats.puzzles.rows import only, to_grids, to_texts
from gridwright.jobs.sudoku.columns import is_grid_text, spread
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.equivalence.renaming import Renaming, renamings
from gridwright_solvers.sudoku.shapes import Shape


def moved(
    values: Any,
    way: str,
    shape: Shape,
    seed: int,
    ids: NDArray[np.int64],
    stays: NDArray[np.bool_],
    undo: bool,
) -> Any:
    """The rows of `stays` are not moved. A text that should be a grid and is none is null."""
    if way == "same":
        return values
    if way == "grid":
        is_grid = is_grid_text(values, shape.size)
        grids = to_grids(only(values, is_grid), shape.size)
        grids = np.where(
            stays[is_grid, None], grids, disguise(grids, seed, ids[is_grid], undo, shape)
        )
        return spread(to_texts(grids), is_grid)
    move = {"cells": Renaming.words, "steps": _moved_steps}[way]
    rows = zip(renamings(seed, ids, undo, shape), values.to_pylist(), stays, strict=True)
    renamed = [move(how, value) if value and not stay else value for how, value, stay in rows]
    return pa.array(renamed, values.type)


def _moved_steps(renaming: Renaming, steps: Any) -> Any:
    def candidate(one: dict[str, Any]) -> dict[str, Any]:
        return {"cell": renaming.words(one["cell"]), "digit": renaming.digits[one["digit"]]}

    return [
        step
        | {
            "cells": list(map(renaming.words, step["cells"])),
            "placed": step["placed"] and candidate(step["placed"]),
            "removed": list(map(candidate, step["removed"])),
            "reason": renaming.words(step["reason"]),
        }
        for step in steps
    ]
