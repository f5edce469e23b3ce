"""Running a verification, and repairing what it finds."""

import logging
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from gridwright.dataset.folder import VERIFYING, Dataset
from gridwright.dataset.manifest import MANIFEST, digest, read_manifest_or_spare
from gridwright.dataset.parts import part_name
from gridwright.dataset.runs import VERIFIED, Verification
from gridwright.dataset.scratch import Scratch
from gridwright.jobs.base import Fault, Job
from gridwright.jobs.registry import parse_job
from gridwright.jobs.verify import verify_stages
from gridwright.runtime.driver import Cluster, Driver
from gridwright.runtime.errors import storage_errors
from gridwright.runtime.folder.ownership import refuse_if_running
from gridwright.runtime.folder.prepare import prepare
from gridwright.runtime.progress import OnProgress, Watcher
from gridwright.runtime.run import run, stored_job
from gridwright.runtime.settings import Backend
from gridwright.storage import DRAFTS, Store
from gridwright_solvers.errors import JobFailed

log = logging.getLogger("gridwright")

_RECORDED_FAULTS = 100
_WITNESS = "witness"


@dataclass(frozen=True)
class VerifyResult:
    """What a verification found. After a repair, `faults` are those that are left."""

    ok: bool
    faults: list[str]
    repaired: list[str]
    seconds: float


def verify(
    store: Store, backend: Backend, repair: bool = False, on_progress: OnProgress | None = None
) -> VerifyResult:
    started = time.perf_counter()
    job = stored_job(store)
    if repair:
        refuse_if_running(store)
    repaired: set[str] = set()
    with backend.connect() as cluster, storage_errors(store):
        faults = _find_faults(store, cluster, on_progress)
        for everything in (False, True) if repair else ():
            mendable = [fault for fault in faults if fault.can_be_repaired]
            # A fault that is no one part's and outlasts the first round may lie in any.
            if not mendable or (everything and all(fault.table for fault in mendable)):
                break
            repaired |= _repair(job, store, mendable, everything, cluster, on_progress)
            faults = _find_faults(store, cluster, on_progress)
    messages = [fault.message for fault in faults]
    return VerifyResult(not faults, messages, sorted(repaired), time.perf_counter() - started)


def _repair(
    job: Job,
    store: Store,
    faults: list[Fault],
    everything: bool,
    cluster: Cluster,
    on_progress: OnProgress | None,
) -> set[str]:
    """Compute the totals again, and the parts that are to blame, or all. Name what changed."""
    dataset, (before, damage) = Dataset.at(store), read_manifest_or_spare(store)
    for fault in faults:
        log.info(f"Repairing: {fault.message}")
    if [fault.message for fault in faults] == [damage]:
        before.save(store)
        return {MANIFEST}
    prepare(job, store)  # delete nothing that could not be computed again
    job.require_inputs(dataset)
    names = {part_name(f.table, f.part) for f in faults if f.table and f.part is not None}
    if everything:
        names = {part_name(table, n) for table in before.tables for n in dataset.parts(table)}
    before.model_copy(update={"state": "unfinished"}).save(store)
    for name in names:
        store.delete(name)
    totals = run(job, store, Backend(cluster=cluster), on_progress).totals
    return names | {MANIFEST} if damage or (before.complete and totals != before.totals) else names


def _find_faults(store: Store, cluster: Cluster, on_progress: OnProgress | None) -> list[Fault]:
    manifest, damage = read_manifest_or_spare(store)
    faults = [Fault(damage)] if damage else []
    with _scratch(store) as scratch:
        dataset = Dataset(store, Scratch(scratch))
        driver = Driver(dataset, cluster.executor(scratch, _WITNESS), [Watcher(on_progress)], None)
        faults += driver.drive(verify_stages(parse_job(manifest.job), manifest, dataset))
    record = Verification(
        time=time.time(),
        manifest=digest(manifest.model_dump(mode="json")),
        ok=not faults,
        faults=tuple(fault.message for fault in faults[:_RECORDED_FAULTS]),
    )
    with suppress(OSError):  # a dataset that is read-only can still be verified
        store.publish(VERIFIED, record.model_dump_json(indent=2).encode())
    store.tidy()
    return faults


@contextmanager
def _scratch(store: Store) -> Iterator[Store]:
    """A space inside the dataset; if that is read-only, one on this machine alone."""
    scratch = store.within(f"{DRAFTS}/{VERIFYING}{uuid.uuid4().hex}")
    with ExitStack() as stack:
        try:
            scratch.publish(_WITNESS, b"")
            stack.callback(scratch.delete, "")
        except OSError:
            log.info(f"Cannot write to {store.root}, so only workers on this machine can help.")
            scratch = Store.at(stack.enter_context(TemporaryDirectory(prefix="gridwright-")))
            scratch.publish(_WITNESS, b"")
        yield scratch
        if not scratch.exists(_WITNESS):
            raise JobFailed(f"{scratch.location()} was deleted while in use. Verify again.")
