"""The steps of solutions as text, for the exports that have no place for their structure."""

import logging

import pyarrow as pa

from gridwright.formats.puzzles.rows import strings, to_grids, to_mask
from gridwright.jobs.sudoku.columns import PUZZLE, STEPS, spread
from gridwright.jobs.sudoku.settings import WHOLE_SCALE
from gridwright.views.export.selection import Selection
from gridwright_solvers.sudoku.shapes import CLASSIC

log = logging.getLogger("gridwright")


def has_steps(selection: Selection) -> bool:
    return selection.has_puzzles and selection.types.get(STEPS.name) == "list"


def steps_in_words(rows: pa.RecordBatch) -> pa.Array:
    """A numbered line for each step. Steps of another puzzle than the row's give no text."""
    from gridwright.jobs.sudoku.ratings import explained_lines, step_faults  # loads Numba

    is_explained = to_mask(rows[STEPS.name].is_valid()) & to_mask(rows[PUZZLE.name].is_valid())
    rows = rows.filter(is_explained)
    is_stale = step_faults(rows[STEPS.name], to_grids(rows[PUZZLE.name], CLASSIC.size))
    if is_stale.any():
        log.warning(f"Written without steps, which do not fit their puzzles: {is_stale.sum():,}.")
    steps = (
        [] if stale else explained_lines({STEPS.name: steps.as_py()}, WHOLE_SCALE)
        for steps, stale in zip(rows[STEPS.name], is_stale, strict=True)
    )
    texts = strings("\n".join(map(str.strip, lines)) for lines in steps)
    return spread(texts, is_explained).fill_null("")
