"""Running a verification, and repairing what it finds."""

import json
import logging
import math
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from gridwright.dataset.folder import STAGES, Dataset
from gridwright.dataset.manifest import MANIFEST, Manifest, digest, read_manifest_or_spare
from gridwright.dataset.parts import part_name
from gridwright.dataset.runs import VERIFIED, RunRecord, Verification, last_verification
from gridwright.dataset.scratch import DamagedScratch, Scratch
from gridwright.jobs.base import Fault
from gridwright.jobs.registry import parse_job, verifier
from gridwright.jobs.verify import verify_stages
from gridwright.runtime.driver import Cluster, Driver
from gridwright.runtime.errors import require_folder, storage_errors
from gridwright.runtime.folder.finished import FinishedParts
from gridwright.runtime.folder.heartbeat import Heartbeat
from gridwright.runtime.folder.ownership import begin_run, refuse_if_running
from gridwright.runtime.folder.prepare import Prepared, prepare
from gridwright.runtime.folder.verifications import (
    VerifyOrder,
    new_verification,
    stopped_verification,
    sweep_verifications,
)
from gridwright.runtime.progress import OnProgress, Watcher
from gridwright.runtime.run import run, stored_job
from gridwright.runtime.settings import Backend
from gridwright.runtime.software import software
from gridwright.storage import Store, filesystem, require_writable, temporary_store
from gridwright_solvers.errors import BadInput, GridwrightError

log = logging.getLogger("gridwright")

_RECORDED_FAULTS = 100


@dataclass(frozen=True)
class VerifyResult:
    """What a verification found. After a repair, `faults` are those that are left."""

    ok: bool
    faults: list[str]
    repaired: list[str]
    seconds: float
    can_be_repaired: bool = False
    """Whether a repair would mend any of the faults."""


class FaultsFound(NamedTuple):
    faults: list[Fault]
    repaired: set[str]


def verify(
    store: Store, backend: Backend, repair: bool = False, on_progress: OnProgress | None = None
) -> VerifyResult:
    return Verifying(store, repair).run(backend, on_progress)


@dataclass(frozen=True)
class Verifying:
    store: Store
    repair: bool

    def run(self, backend: Backend, on_progress: OnProgress | None = None) -> VerifyResult:
        """Verify, or go on with a verification that was stopped, and wait for the end."""
        backend.require_time()
        with backend.connect(self.prepare()) as cluster, ExitStack() as stack:
            fields, begun = backend.recorded(cluster), None
            with suppress(OSError):
                begun = self.begin(**fields) if self.store.can_list else None
            if begun is None:
                root = self.store.root
                log.info(f"Cannot write to {root}, so only workers on this machine can help.")
                begun = self.begin(stack.enter_context(temporary_store()), **fields)
            return self.drive(*begun, cluster, on_progress)

    def prepare(self) -> float:
        """Refuse what cannot be done, and tell about how many CPU seconds it takes."""
        job = stored_job(self.store)
        verifier(job.kind)  # imported now, so that the embedded workers inherit it
        if self.repair:
            require_writable(self.store.root)
            refuse_if_running(self.store)
        with suppress(GridwrightError):
            return Prepared(job, job.estimate(), None).cpu_seconds
        return math.inf

    def begin(self, folder: Store | None = None, **fields: Any) -> tuple[Store, RunRecord]:
        """Start a run in a verification's folder: `folder`, a stopped one's, or a new one."""
        folder = folder or stopped_verification(self.store) or new_verification(self.store)
        record = begin_run(folder, **fields)
        VerifyOrder(repair=self.repair, stamp=VerifyOrder.read(folder).stamp).save(folder)
        return folder, record

    def drive(
        self, folder: Store, record: RunRecord, cluster: Cluster, on_progress: OnProgress | None
    ) -> VerifyResult:
        started = time.perf_counter()
        try:
            with Heartbeat(folder, record) as heartbeat, storage_errors(self.store):
                faults, repaired = self.find(folder, record, cluster, heartbeat, on_progress)
        except BadInput as refusal:  # going on would be refused as well
            if (last := last_verification(self.store)) and last.time > record.started:
                faults = list(map(Fault, [f"The repair was refused. {refusal}", *last.faults]))
                self.record_outcome(last.manifest, faults)
            self._sweep()
            raise
        self._sweep()
        messages, seconds = [fault.message for fault in faults], time.perf_counter() - started
        can_be_repaired = any(fault.can_be_repaired for fault in faults)
        return VerifyResult(not faults, messages, sorted(repaired), seconds, can_be_repaired)

    def find(
        self,
        folder: Store,
        record: RunRecord,
        cluster: Cluster,
        heartbeat: Heartbeat,
        on_progress: OnProgress | None,
    ) -> FaultsFound:
        finished = FinishedParts(Dataset(self.store, Scratch(folder.within(STAGES))), "", folder)
        observers = [heartbeat, Watcher(on_progress)]
        driver = Driver(finished, cluster.executor(folder, record), observers)
        faults, repaired = self._find_faults(driver), set[str]()
        for everything in (False, True) if self.repair else ():
            mendable = [fault for fault in faults if fault.can_be_repaired]
            # A fault that is no one part's and outlasts the first round may lie in any.
            if not mendable or (everything and all(fault.table for fault in mendable)):
                break
            backend = Backend(cluster=cluster, priority=record.priority)
            repaired |= _repair(self.store, mendable, everything, backend, on_progress)
            folder.delete(STAGES)
            faults = self._find_faults(driver)
        return FaultsFound(faults, repaired)

    def record_outcome(self, verified: str, faults: list[Fault]) -> None:
        """`verified` is a digest of the manifest."""
        messages = tuple(fault.message for fault in faults[:_RECORDED_FAULTS])
        record = Verification(time=time.time(), manifest=verified, ok=not faults, faults=messages)
        with suppress(OSError):  # a dataset that is read-only can still be verified
            self.store.publish(VERIFIED, record.model_dump_json(indent=2).encode())

    def _find_faults(self, driver: Driver) -> list[Fault]:
        store, dataset = self.store, driver.finished.dataset
        manifest, damage = read_manifest_or_spare(store)
        VerifyOrder(repair=self.repair, stamp=_stamp(store, manifest)).save(driver.finished.folder)
        job, faults = parse_job(manifest.job), [Fault(damage)] if damage else []
        try:
            faults += driver.drive(verify_stages(job, manifest, dataset))
        except DamagedScratch as lost:
            require_folder(driver.finished.folder)
            log.warning(f"{lost} The verification begins again.")
            dataset.scratch.store.delete("")
            faults += driver.drive(verify_stages(job, manifest, dataset))
        self.record_outcome(manifest.digest, faults)
        return faults

    def _sweep(self) -> None:
        with suppress(OSError):
            sweep_verifications(self.store)


def _stamp(store: Store, manifest: Manifest) -> str:
    """Changes with the dataset's files, and with the code that verifies them."""
    listings = []
    for table in manifest.tables if store.can_list else ():
        files, path = filesystem(store.location(table))
        with suppress(FileNotFoundError):
            entries = (json.dumps(entry, default=str) for entry in files.ls(path, detail=True))
            listings.append(digest(sorted(entries)))
    return digest([software(), manifest.digest, listings])


def _repair(
    store: Store,
    faults: list[Fault],
    everything: bool,
    backend: Backend,
    on_progress: OnProgress | None,
) -> set[str]:
    """Compute the totals again, and the parts that are to blame, or all. Name what changed."""
    dataset, (before, damage) = Dataset.at(store), read_manifest_or_spare(store)
    for fault in faults:
        log.info(f"Repairing: {fault.message}")
    if [fault.message for fault in faults] == [damage]:
        before.save(store)
        return {MANIFEST}
    job = parse_job(before.job)
    prepare(job, store)  # delete nothing that could not be computed again
    job.require_inputs(dataset)
    names = {part_name(f.table, f.part) for f in faults if f.table and f.part is not None}
    if everything:
        names = {part_name(table, n) for table in before.tables for n in dataset.parts(table)}
    before.model_copy(update={"state": "unfinished"}).save(store)
    for name in names:
        store.delete(name)
    totals = run(job, store, backend, on_progress).totals
    return names | {MANIFEST} if damage or (before.complete and totals != before.totals) else names
