"""Running a job into a folder, from the first check to the tidying up."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import STAGES, Dataset
from gridwright.dataset.manifest import MANIFEST, Manifest, read_manifest_or_spare
from gridwright.dataset.runs import RunRecord
from gridwright.formats.text import Unreadable
from gridwright.jobs.base import Answer, Job
from gridwright.jobs.registry import parse_job
from gridwright.runtime.driver import InProcess, drive_job
from gridwright.runtime.errors import storage_errors
from gridwright.runtime.folder.closing import can_be_closed, closed_off
from gridwright.runtime.folder.finished import FinishedParts, remove_leftovers
from gridwright.runtime.folder.ownership import begin_run, failure_recorded, refuse_if_running
from gridwright.runtime.folder.prepare import Prepared, create_manifest, prepare, reopen
from gridwright.runtime.progress import OnProgress
from gridwright.runtime.settings import Backend
from gridwright.runtime.status import status
from gridwright.storage import DRAFTS, Store, require_writable, temporary_store
from gridwright_solvers.errors import BadInput, BadSetting, Undecided

log = logging.getLogger("gridwright")


@dataclass(frozen=True)
class Result:
    """A finished job. `rows` and `parts` count `data/`; `parts_computed`, this run's share."""

    out: str
    rows: int
    parts: int
    parts_computed: int
    seconds: float
    job: Mapping[str, Any]
    totals: Mapping[str, Any]


def run(job: Job, store: Store, backend: Backend, on_progress: OnProgress | None = None) -> Result:
    """Run a job, or what is left of it, and wait for the end."""
    started = time.perf_counter()
    prepared = prepare(job, store, backend.until is not None)
    if manifest := finished_manifest(prepared, store):
        return _result(store, manifest, 0, started)
    backend.require_time()
    return _drive(prepared, prepared.cpu_seconds, store, backend, on_progress, started)


def finish(store: Store, backend: Backend, on_progress: OnProgress | None = None) -> Result:
    """Close a stopped corpus off at the rows that it has."""
    started, job, state = time.perf_counter(), stored_job(store), status(store).state
    if state == "complete":
        return run(job, store, backend)
    require_writable(store.root)
    if not can_be_closed(job):
        raise BadInput(
            f"Only a corpus can be closed off, and {store.root} holds {job.kind}. "
            "`gridwright resume` finishes it."
        )
    if state == "running":
        raise BadInput(f"{store.root} is still running. Stop it first with `gridwright cancel`.")
    dataset = Dataset.at(store)
    stored, found = len(dataset.parts()), job.rows_at_hand(dataset)
    if not (stored if found is None else found):
        raise BadInput(f"{store.root} has no rows yet. `gridwright resume` goes on with it.")
    prepared = closed_off(job, store, dataset.manifest())
    gaps = 0 if found else prepared.cpu_seconds * max(0, 1 - stored / prepared.estimate.parts)
    return _drive(prepared, gaps, store, backend, on_progress, started)


def _drive(
    prepared: Prepared,
    cpu_seconds: float,
    store: Store,
    backend: Backend,
    on_progress: OnProgress | None,
    started: float,
) -> Result:
    with _undone_by_bad_files(prepared, store), backend.connect(cpu_seconds) as cluster:
        record = take_folder(prepared, store, **backend.recorded(cluster))
        written = drive_job(store, record, cluster, on_progress)
    return _result(store, written.manifest, written.data_parts_computed, started)


def _result(store: Store, manifest: Manifest, computed: int, started: float) -> Result:
    data, seconds = manifest.tables[DATA], time.perf_counter() - started
    return Result(
        store.root, data.rows or 0, data.parts, computed, seconds, manifest.job, manifest.totals
    )


@contextmanager
def _undone_by_bad_files(prepared: Prepared, store: Store) -> Iterator[None]:
    """Bad input leaves nothing behind. A job has read all its files before it writes a part."""
    was_there = store.exists("")
    try:
        yield
    except Unreadable:
        if not prepared.stored and not Dataset.at(store).parts():
            for name in (MANIFEST, "log", STAGES, DRAFTS):
                store.delete(name)
            if not was_there:
                with suppress(OSError):  # an object store has no folder to remove
                    Path(store.root).rmdir()
        raise


def answer(job: Job) -> tuple[Answer, bool]:
    """Run a small job in this process, into a temporary folder. Also tells whether it passed."""
    job = prepare(job, None).job
    if not job.is_small():
        raise BadSetting("This is too large to answer on the terminal. Add `out`, a folder.", "out")
    with temporary_store() as store:
        here, undecided = Backend(cluster=InProcess()), None
        try:
            totals = dict(run(job, store, here).totals)
        except Undecided as reason:
            if not job.rows_at_hand(Dataset.at(store)):
                raise
            totals, undecided = dict(finish(store, here).totals), str(reason)
        found = job.answer_from(Dataset.at(store), totals)
        return found._replace(undecided=undecided), job.passed(totals)


def stored_job(store: Store) -> Job:
    return parse_job(read_manifest_or_spare(store)[0].job)


def take_folder(prepared: Prepared, store: Store, **fields: Any) -> RunRecord:
    """Claim the folder, begin a run in it, and store what only this process can read."""
    if prepared.stored and read_manifest_or_spare(store)[0] != prepared.stored:
        prepared = prepare(prepared.job, store)  # another run came while we waited for workers
    prepared = create_manifest(prepared, store)
    with storage_errors(store):
        record = begin_run(store, **fields)
        with failure_recorded(store, record):
            reopen(prepared, store)
            prepared.job.store_inputs(Dataset.at(store))
    return record


def finished_manifest(prepared: Prepared, store: Store) -> Manifest | None:
    """The manifest, if there is nothing left to do and so no need of a cluster."""
    stored = prepared.stored
    if stored is None:
        return None
    if not stored.complete or stored.job != prepared.job.stored():
        refuse_if_running(store)
        return None
    finished = FinishedParts.of_job(store, stored)
    for name, table in stored.tables.items():
        rows = 0
        for number in range(table.parts):
            if (summary := finished.table_summary(name, number)) is None:
                return None
            rows += summary["rows"]
        if rows != table.rows:  # a late writer put back a corpus's old, short last part
            return None
    if damage := read_manifest_or_spare(store)[1]:
        log.warning(f"{damage} Restoring it from its copy.")
        stored.save(store)
    remove_leftovers(store)
    return stored
