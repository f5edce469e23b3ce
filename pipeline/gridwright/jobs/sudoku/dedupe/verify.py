"""Verifying a dedupe: its rows one by one, then all of its forms against each other."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import only, to_mask
from gridwright.jobs.base import Fault, Part, Stage, Summary, VerifyStages, count_parts
from gridwright.jobs.exchange import Exchange
from gridwright.jobs.sudoku.columns import (
    CANONICAL,
    ID,
    PUZZLE,
    SPLIT,
    is_grid_text,
    numbers_of,
    tally,
)
from gridwright.jobs.sudoku.dedupe.first_seen import AGAINST, NOWHERE, FormSource
from gridwright.jobs.sudoku.dedupe.stages import (
    AGAINST_PART_ROWS,
    DUPLICATE,
    EQUIVALENT_ID,
    OVERLAP,
    DedupeJob,
)
from gridwright.jobs.sudoku.derived.faults import (
    form_faults,
    id_faults,
    stored_columns,
)
from gridwright.jobs.sudoku.derived.job import (
    DROPPED,
    REASON,
    UNUSABLE,
    puzzles_of,
)
from gridwright.jobs.sudoku.forms import form_exchange, receive_forms, send_forms
from gridwright.jobs.sudoku.inputs.compare import faults_where
from gridwright.jobs.sudoku.inputs.stages import input_stages
from gridwright.jobs.sudoku.inputs.survey import can_be_read_again
from gridwright_solvers.sudoku.equivalence.packed_forms import (
    PLACED_FORM,
    PlacedForms,
    first_places,
    placed_forms,
)

log = logging.getLogger("gridwright")

_FAULTS_A_BUCKET = 3


def verify_part(
    job: DedupeJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterator[str]:
    return _kept_faults(job, part, rows) if table == DATA else _dropped_faults(job, part, rows)


def verify_whole(job: DedupeJob, dataset: Dataset) -> VerifyStages:
    faults = yield from _equivalence_faults(job, dataset)
    return faults + (yield from job.comparison.faults(dataset))


def row_totals(job: DedupeJob, table: str, rows: pa.RecordBatch) -> Summary:
    if table == DATA:
        splits = {"splits": tally(rows[SPLIT.name])} if job.split else {}
        return {"puzzles": len(rows), "kept": len(rows)} | splits
    reasons = tally(rows[REASON.name])
    return {"puzzles": len(rows)} | {why: reasons[why] for why in (DUPLICATE, OVERLAP, UNUSABLE)}


def _kept_faults(job: DedupeJob, part: Part, rows: Iterable[pa.RecordBatch]) -> Iterator[str]:
    for batch in rows:
        part.checkpoint()
        yield from form_faults(job, batch)
        if job.split:
            batch = only(batch, is_grid_text(batch[CANONICAL.name], job.shape.size))
            columns = dict(zip(batch.column_names, batch.columns, strict=True))
            splits = job.splits_of(puzzles_of(batch, job.shape.size, CANONICAL), columns)
            is_right = to_mask(pc.equal(batch[SPLIT.name], splits))
            yield from faults_where(batch, ~is_right, "it is in the wrong split")


def _dropped_faults(job: DedupeJob, part: Part, rows: Iterable[pa.RecordBatch]) -> Iterator[str]:
    for batch in rows:
        part.checkpoint()
        duplicate, overlap, unusable = (_is(batch, r) for r in (DUPLICATE, OVERLAP, UNUSABLE))
        first, own = numbers_of(batch, EQUIVALENT_ID.name), numbers_of(batch, "id")
        is_just = (first >= 0) & (overlap | duplicate & (first < own))
        is_just |= unusable & ~is_grid_text(batch["puzzle"], job.shape.size)
        yield from faults_where(batch, ~is_just, "it was dropped for no good reason")
        yield from form_faults(job, batch.filter(duplicate | overlap))


def _equivalence_faults(job: DedupeJob, dataset: Dataset) -> VerifyStages:
    totals, part_rows, against = dataset.manifest().totals, job.part_rows, job.against
    parts, forms = (
        count_parts(totals["puzzles"], part_rows),
        totals["puzzles"] + totals.get("against", 0),
    )
    kept, claims = (
        form_exchange(f"verify-ids/{name}", parts, forms) for name in ("kept", "claims")
    )
    send = partial(_send_stored, job, kept, claims)
    sent = yield Stage.of_rows("verify-ids", None, totals["puzzles"], part_rows, send)
    if sent.get("unreadable"):
        return []  # those parts are reported already, and without them any claim would seem false
    others, faults = None, []
    if against and not can_be_read_again(against):
        log.info("Without the files of `against`, the overlap is not checked.")
    elif against:
        parsed, _ = yield from input_stages(against, "against", job.against_options)
        source = FormSource.of(parsed, AGAINST, AGAINST_PART_ROWS, forms, job)
        right = {"against": parsed.count, "against_unusable": (yield source.stage())["unusable"]}
        wrong = (key for key in right if totals.get(key) != right[key])
        faults = [Fault.of_total(key, totals.get(key), right[key]) for key in wrong]
        others = source.forms
    compared = yield Stage("verify-forms", kept.buckets, partial(_compare, others, kept, claims))
    return [*faults, *id_faults(sent["incomplete"]), *map(Fault, compared["faults"])]


def _send_stored(job: DedupeJob, kept: Exchange, claims: Exchange, part: Part) -> Summary:
    """Send each kept form with its id, and each dropped one with where it claims to be first."""
    form, size = PUZZLE if job.exact else CANONICAL, job.shape.size
    rows = stored_columns(part, DATA, [ID, form])
    dropped = stored_columns(part, DROPPED, [ID, form, REASON, EQUIVALENT_ID])
    if rows is None or dropped is None:
        return {"unreadable": 1}
    ids = numbers_of(rows, "id")
    send_forms(kept, part, _placed(rows, form, size, ids))
    places = numbers_of(dropped, EQUIVALENT_ID.name) + AGAINST * _is(dropped, OVERLAP)
    send_forms(
        claims, part, np.unique(_placed(dropped, form, size, places).view("V49")).view(PLACED_FORM)
    )
    every_id = np.sort(np.concatenate([ids, numbers_of(dropped, "id")]))
    is_whole = np.array_equal(every_id, np.arange(part.span.start, part.span.stop))
    return {"incomplete": [] if is_whole and (np.diff(ids) > 0).all() else [part.number]}


def _compare(others: Exchange | None, kept: Exchange, claims: Exchange, part: Part) -> Summary:
    known = [receive_forms(exchange, part) for exchange in (others, kept) if exchange]
    claimed = receive_forms(claims, part)
    unplaced = claimed.copy()
    unplaced["place"] = NOWHERE
    *_, of_kept, of_claims = np.split(
        first_places(np.concatenate([*known, unplaced])), np.cumsum([len(each) for each in known])
    )
    ids, places = known[-1]["place"], claimed["place"]
    expected = places if others else np.maximum(places, NOWHERE)
    repeats = np.flatnonzero(of_kept != ids)[:_FAULTS_A_BUCKET]
    false = places[of_claims != expected][:_FAULTS_A_BUCKET]
    faults = [f"id {ids[k]} was kept, but is equivalent to {_row(of_kept[k])}." for k in repeats]
    faults += [f"A row was dropped for {_row(place)}, which is not its first." for place in false]
    return {"faults": faults}


def _placed(rows: pa.Table, form: Column, size: int, places: NDArray[np.int64]) -> PlacedForms:
    has_form = is_grid_text(rows[form.name], size)
    return placed_forms(puzzles_of(only(rows, has_form), size, form), places[has_form])


def _is(rows: pa.Table | pa.RecordBatch, reason: str) -> NDArray[np.bool_]:
    return to_mask(pc.equal(rows[REASON.name], reason))


def _row(place: int) -> str:
    return f"id {place}" if place >= NOWHERE else f"row {place - AGAINST} of `against`"
