"""Verifying stored verdicts.

Two solutions are their own proof. A claim that there are no more has none, so it is searched
again, and for a sample by exact cover too, which shares nothing with the 9×9 kernel.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import normalise, one_array, only, to_grids, to_mask
from gridwright.jobs.base import Part, Stages, Summary, VerifyStages
from gridwright.jobs.sudoku.check import grades
from gridwright.jobs.sudoku.check.stages import CheckJob, verdict_totals
from gridwright.jobs.sudoku.check.verdicts import MALFORMED, cell_names, verdict_table
from gridwright.jobs.sudoku.columns import differs
from gridwright.jobs.sudoku.inputs.compare import carried_step_faults
from gridwright.jobs.sudoku.ratings import Checkpoint
from gridwright.jobs.sudoku.settings import shape_of
from gridwright_solvers.sudoku.any_size import cover_search
from gridwright_solvers.sudoku.reasons import solves
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, Shape
from gridwright_solvers.sudoku.verdicts import STATUSES

Faults = Iterator[tuple[int, str]]
"""A row's position, and what is wrong with it."""

SECOND_OPINIONS = 64
_SECOND_OPINION_STEPS = 1_000_000
_BY_CHOICE = ("solution", "other_solution", "cells", "error")
"""Where there are several solutions, these depend on which two a search happens to find."""


def verify_part(
    job: CheckJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterator[str]:
    step, next_id = job.batch_rows(), part.span.start
    for batch in rows:
        for start in range(0, len(batch), step):
            part.checkpoint()
            stored = pa.table(batch.slice(start, step))
            ids = np.arange(next_id, next_id := next_id + len(stored))
            if not stored["id"].equals(pa.chunked_array([ids])):
                yield f"the ids from {ids[0]} to {ids[-1]} are not in order"
            faults = list(verdict_faults(stored, job, part.checkpoint))
            for row, fault in faults or _grade_faults(stored, job):
                yield f"id {ids[row]}: {fault}"
            yield from carried_step_faults(job.carried, stored)


def verify_whole(job: CheckJob, dataset: Dataset) -> VerifyStages:
    return job.comparison.faults(dataset)


def row_totals(job: CheckJob, table: str, rows: pa.RecordBatch) -> Summary:
    return verdict_totals(job, rows) | {"puzzles": len(rows)}


def other_totals(job: CheckJob, dataset: Dataset) -> Stages:
    """The accuracies follow from the counts, which are compared with the rows."""
    yield from ()
    counts = dataset.manifest().totals.get(grades.COUNTS, {})
    return grades.accuracies(counts) if job.is_grading else {}


def _grade_faults(stored: pa.Table, job: CheckJob) -> Faults:
    """Of rows whose verdicts are sound."""
    if job.is_grading:
        for name, right in grades.grade_arrays(stored, stored[job.answer_column], job.box).items():
            yield from _where(differs(stored[name], right), f"{name} is not that of the answer")


def verdict_faults(
    stored: pa.Table, job: CheckJob, checkpoint: Checkpoint = lambda: None
) -> Faults:
    stored = stored.combine_chunks()
    puzzles, found_sizes, _ = normalise(stored["puzzle"].chunk(0), job.options.sizes)
    yield from _where(differs(puzzles, stored["puzzle"]), "the puzzle is not in our notation")
    is_placed = to_mask(pc.greater(stored["line"], 0)) & to_mask(stored["source"].is_valid())
    yield from _where(~is_placed, "it has no source or no line")
    is_malformed = to_mask(pc.equal(stored["status"], MALFORMED))
    yield from _where(is_malformed & to_mask(stored["error"].is_null()), "it has no reason")
    given = {name: stored[name] for name in ("id", "source", "line", "given_solution", "error")}
    parsed = pa.table(given | {"puzzle": puzzles, "size": found_sizes})
    again = verdict_table(parsed, job, checkpoint)
    several = to_mask(pc.equal(again["status"], "multiple"))
    for name in again.column_names:
        wrong = differs(again[name], stored[name]) & ~(several & (name in _BY_CHOICE))
        for row in np.flatnonzero(wrong).tolist():
            found, right = (repr(table[name][row].as_py()) for table in (stored, again))
            yield row, f"{name} is {found:.90}, and should be {right:.90}"
    for size in np.unique(found_sizes[found_sizes > 0]).tolist():
        rows = np.flatnonzero(is_alike := found_sizes == size)
        shape, grids = shape_of(size, job.box), to_grids(only(puzzles, is_alike), size)
        for row, fault in _evidence_faults(only(stored, is_alike), grids, shape):
            yield int(rows[row]), fault


def _evidence_faults(stored: pa.Table, puzzles: Grids, shape: Shape) -> Faults:
    several = to_mask(pc.equal(stored["status"], "multiple"))
    solved = several | to_mask(pc.equal(stored["status"], "unique"))
    first = _grids(stored["solution"], shape)
    yield from _where(solved & ~solves(first, puzzles, shape), "the solution does not solve it")
    if several.any():
        second = _grids(stored["other_solution"], shape)
        is_second = solves(second, puzzles, shape) & (first != second).any(axis=1)
        yield from _where(several & ~is_second, "other_solution is not a second solution")
        unavoidable = cell_names((first != second) & several[:, None], shape)
        is_wrong = several & differs(unavoidable, stored["cells"])
        yield from _where(is_wrong, "cells is not where the two solutions differ")
    if shape == CLASSIC:
        sample = np.arange(0, len(puzzles), -(-len(puzzles) // SECOND_OPINIONS))
        found = cover_search.count(puzzles[sample], shape, 2, _SECOND_OPINION_STEPS)
        for row, count in zip(sample[found.decided], found.counts[found.decided], strict=True):
            if stored["status"][row].as_py() != STATUSES[count]:
                yield int(row), f"exact cover finds its status to be {STATUSES[count]}"


def _grids(texts: pa.ChunkedArray, shape: Shape) -> Grids:
    """All blank where the text is not a grid."""
    sound, sizes, _ = normalise(one_array(texts), (shape.size,))
    grids = np.zeros((len(texts), shape.cells), np.uint8)
    grids[sizes > 0] = to_grids(sound.drop_null(), shape.size)
    return grids


def _where(rows: NDArray[np.bool_], fault: str) -> Faults:
    return ((row, fault) for row in np.flatnonzero(rows).tolist())
