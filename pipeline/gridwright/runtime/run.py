"""Running a job into a folder, from the first check to the last sweep."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import STAGES, VERIFYING, Dataset
from gridwright.dataset.manifest import Manifest, read_manifest_or_spare
from gridwright.dataset.runs import RunRecord, run_name
from gridwright.jobs.base import Job
from gridwright.jobs.registry import parse_job
from gridwright.runtime.settings import Place, Site
from gridwright.runtime.driver import Driver, InProcess, Progress
from gridwright.runtime.folder.finished import Ledger
from gridwright.runtime.folder.heartbeat import (
    Journal,
    begin_run,
    failure_recorded,
    refuse_if_running,
)
from gridwright.runtime.folder.prepare import Prepared, claim, prepare, reopen
from gridwright.storage import DRAFTS, Store, is_full
from gridwright_solvers.errors import JobFailed

log = logging.getLogger("gridwright")

OnProgress = Callable[[Progress], None]


def unwatched(progress: Progress) -> None:
    """Progress that nobody watches."""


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


def run(job: Job, store: Store, place: Place, on_progress: OnProgress = unwatched) -> Result:
    """Run a job, or what is left of it, and wait for the end."""
    started = time.perf_counter()
    prepared = prepare(job, store)
    manifest, computed = finished_manifest(prepared, store), 0
    if manifest is None:
        with place.reach() as site:
            journal = carry_on(store, take_folder(prepared, store), site, on_progress)
        manifest, computed = journal.manifest, journal.data_parts_computed
    data, seconds = manifest.tables[DATA], time.perf_counter() - started
    return Result(
        store.root, data.rows or 0, data.parts, computed, seconds, manifest.job, manifest.totals
    )


@contextmanager
def run_here(job: Job) -> Iterator[Dataset]:
    """A small job's dataset, computed in this process into a folder that lasts for the block."""
    with tempfile.TemporaryDirectory(prefix="gridwright-") as folder:
        store = Store.at(folder)
        run(job, store, Place(executor=InProcess()))
        yield Dataset.at(store)


def stored_job(store: Store) -> Job:
    return parse_job(read_manifest_or_spare(store)[0].job)


def take_folder(prepared: Prepared, store: Store, **fields: Any) -> RunRecord:
    """Claim the folder, begin a run in it, and store what only this process can read."""
    if prepared.stored and read_manifest_or_spare(store)[0] != prepared.stored:
        prepared = prepare(prepared.job, store)  # another run came while we waited for workers
    prepared = claim(prepared, store)
    with storage_errors(store):
        record = begin_run(store, **fields)
        with failure_recorded(store, record):
            reopen(prepared, store)
            prepared.job.gather(Dataset.at(store))
    return record


def carry_on(
    store: Store, record: RunRecord, site: Site, on_progress: OnProgress = unwatched
) -> Journal:
    """Drive the job in a folder that `record` owns to its end."""
    dataset = Dataset.at(store)
    with failure_recorded(store, record), storage_errors(store):
        manifest = dataset.manifest()
        job = parse_job(manifest.job)
    with Journal(store, record, manifest, on_progress) as journal, storage_errors(store):
        executor = site.executor(store, run_name(record.number), record.submission)
        driver = Driver(dataset, executor, journal, Ledger(dataset, manifest.fingerprint))
        journal.completed(driver.drive(job.stages(dataset)) or {})
    sweep(store)
    return journal


def finished_manifest(prepared: Prepared, store: Store) -> Manifest | None:
    """The manifest, if there is nothing left to do and so no need of a cluster."""
    stored = prepared.stored
    if stored is None:
        return None
    if not stored.complete or stored.job != prepared.job.settings():
        refuse_if_running(store)
        return None
    ledger = Ledger(Dataset.at(store), stored.fingerprint)
    for name, table in stored.tables.items():
        rows = 0
        for number in range(table.parts):
            if (summary := ledger.table_summary(name, number)) is None:
                return None
            rows += summary["rows"]
        if rows != table.rows:  # a late writer put back a corpus's old, short last part
            return None
    if damage := read_manifest_or_spare(store)[1]:
        log.warning(f"{damage} Restoring it from its copy.")
        stored.save(store)
    sweep(store)
    return stored


def sweep(store: Store) -> None:
    """Remove what a complete dataset has no use for, drafts of dead writers included."""
    store.delete(STAGES)
    for name in store.list(DRAFTS):
        if not name.startswith(VERIFYING):
            store.delete(f"{DRAFTS}/{name}")
    store.tidy()


@contextmanager
def storage_errors(store: Store) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "is full" if is_full(error) else f"failed ({error})"
        fix = "Make room" if is_full(error) else "Mend it"
        raise JobFailed(
            f"The storage of {store.root} {cause}. {fix}, then resume: finished parts are kept."
        ) from error
