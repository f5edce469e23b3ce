"""Verifying disguises by undoing them: the forms of one original must give one and the same row."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Fault, Part, Stage, Stages, Summary, VerifyStages
from gridwright.jobs.sudoku.augment.stages import ID, UNDISGUISED, AugmentJob
from gridwright.jobs.sudoku.columns import (
    IS_ORIGINAL,
    ORIGIN,
    OURS,
    PUZZLE,
    differs,
    is_grid_text,
    numbers_of,
)
from gridwright.jobs.sudoku.derived.faults import (
    form_faults,
    id_faults,
    stored_columns,
)
from gridwright.jobs.sudoku.derived.job import (
    DROPPED,
    UNUSABLE,
)
from gridwright.jobs.sudoku.inputs.compare import faults_where

_TELL_OF_CELLS = {name for name, c in OURS.items() if c.under_symmetry in ("grid", "steps")}


def verify_part(
    job: AugmentJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterator[str]:
    if table == DROPPED:
        if any(is_grid_text(batch[PUZZLE.name], job.shape.size).any() for batch in rows):
            yield "a usable puzzle was dropped"
        return
    stored = pa.Table.from_batches(rows, job.table.schema.remove_metadata())
    eldest = _eldest(stored)
    expected = np.where(job.is_chosen(stored, "")[eldest], job.forms, 1)
    if (np.diff(eldest, append=len(stored)) != expected).any():
        yield f"its {len(stored):,} rows are not {job.forms:,} for each original"
        return
    for start, stop in pairwise([*eldest[:: job.originals_a_batch], len(stored)]):
        part.checkpoint()
        batch = stored[start:stop]
        if faults := list(form_faults(job, batch)):
            yield from faults
        else:
            yield from _sibling_faults(job, batch)


def verify_whole(job: AugmentJob, dataset: Dataset) -> VerifyStages:
    originals, step = dataset.manifest().totals["puzzles"], job.originals_a_part
    found = yield Stage.of_rows("verify-ids", None, originals, step, _check_origins)
    faults = id_faults(found["incomplete"]) + (yield from job.comparison.faults(dataset))
    return faults + [
        Fault(
            f"The column {column.name} tells of the originals, not of their disguises, as in the "
            "first release. Leave it unread, or run the job again into another folder.",
            can_be_repaired=False,
        )
        for column in job.carried.values()
        if job.inputs.ours is None and column.name in _TELL_OF_CELLS
    ]


def row_totals(job: AugmentJob, table: str, rows: pa.RecordBatch) -> Summary:
    totals = {UNUSABLE: len(rows) * (table == DROPPED)}
    if job.split is not None:
        totals[UNDISGUISED] = int((~job.is_chosen(rows, "")).sum()) if table == DATA else 0
    return totals


def other_totals(job: AugmentJob, dataset: Dataset) -> Stages:
    yield from ()
    return {"seed": job.seed}


def _eldest(rows: pa.Table) -> NDArray[np.int64]:
    """Where the forms of each original begin."""
    return np.flatnonzero(np.diff(numbers_of(rows, ORIGIN.name), prepend=-2))


def _sibling_faults(job: AugmentJob, rows: pa.Table) -> Iterator[str]:
    """With their symmetries undone, the forms of an original are one and the same row."""
    ids, eldest, chosen = numbers_of(rows, ID.name), _eldest(rows), job.is_chosen(rows, "")
    which, expected = job.forms_of(numbers_of(rows, ORIGIN.name)[eldest], chosen[eldest])
    yield from faults_where(rows, ids != expected, "it is out of place")
    columns = {name: rows[name] for name in rows.column_names if name != ID.name}
    if job.has_originals:
        is_wrong = differs(columns.pop(IS_ORIGINAL.name), pa.array(job.is_original(ids, chosen)))
        yield from faults_where(rows, is_wrong, f"`{IS_ORIGINAL.name}` is wrong")
    for name, values in job.disguised(columns, ids, chosen, undo=True).items():
        is_wrong = differs(values, values.take(eldest[which]))
        yield from faults_where(rows, is_wrong, f"`{name}` is not that of its original")


def _check_origins(part: Part) -> Summary:
    made, dropped = (stored_columns(part, t, [ORIGIN]) for t in (DATA, DROPPED))
    if made is None or dropped is None:
        return {"incomplete": []}  # reported already
    origins = [numbers_of(made, ORIGIN.name)[_eldest(made)], numbers_of(dropped, ORIGIN.name)]
    is_whole = np.array_equal(np.sort(np.concatenate(origins)), part.span)
    return {"incomplete": [] if is_whole else [part.number]}
