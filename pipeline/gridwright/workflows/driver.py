"""Taking a workflow's steps to their ends, side by side on one cluster.

Each step is driven by a thread of its own, as the ordinary job that it is.
"""

import logging
import queue
import threading
import time
from collections import Counter, deque
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from gridwright.dataset.columns import DATA
from gridwright.dataset.runs import RunRecord, latest_run
from gridwright.dataset.workflow import Workflow
from gridwright.jobs.base import Stage
from gridwright.jobs.registry import parse_job
from gridwright.runtime.deadline import Deadline
from gridwright.runtime.driver import Cluster, InProcess, drive_job
from gridwright.runtime.errors import (
    Cancelled,
    ClusterLost,
    OutOfTime,
    Stopped,
    Superseded,
    storage_errors,
)
from gridwright.runtime.folder.closing import can_be_closed
from gridwright.runtime.folder.heartbeat import Heartbeat
from gridwright.runtime.folder.prepare import prepare
from gridwright.runtime.progress import Done, Observer, OnProgress, Progress
from gridwright.runtime.run import finished_manifest, take_folder
from gridwright.storage import Store
from gridwright.units import first_few
from gridwright.workflows.status import step_status
from gridwright.workflows.steps import StoredStep, stored_steps
from gridwright.workflows.view_steps import view_settings, write_view
from gridwright_solvers.errors import BadInput, GridwrightError, Impossible, JobFailed, Undecided

log = logging.getLogger("gridwright")

MEMBERS_AT_ONCE = 16
"""How many members of one sweep run side by side."""
TICK_SECONDS, STOP_SECONDS = 0.2, 10
_STOPS = (Stopped, Superseded, KeyboardInterrupt)


class Deadlines(NamedTuple):
    """The steps' own, read where the workflow was started, since a time of day needs a zone."""

    of_steps: Mapping[str, Deadline]
    read_at: float

    @classmethod
    def of(cls, workflow: Workflow) -> "Deadlines":
        found = {step.name: Deadline.read(step.until) for step in workflow.steps if step.until}
        return cls(found, time.time())

    def drive(
        self, store: Store, record: RunRecord, cluster: Cluster, on_progress: OnProgress | None
    ) -> int:
        """Drive the workflow in a folder that the run `record` owns. Tells the parts computed."""
        with Heartbeat(store, record) as heartbeat, storage_errors(store):
            heartbeat.until = None  # each step minds it for itself
            run = _WorkflowRun(record, cluster, heartbeat, self, on_progress or (lambda _: None))
            run.drive(stored_steps(store, Workflow.read(store)))
        store.tidy()
        return run.parts_computed


class _WorkflowRun(Observer):
    def __init__(
        self,
        record: RunRecord,
        cluster: Cluster,
        heartbeat: Heartbeat,
        deadlines: Deadlines,
        on_progress: OnProgress,
    ) -> None:
        self._record, self._cluster, self._heartbeat = record, cluster, heartbeat
        self._deadlines, self._on_progress = deadlines, on_progress
        self._ended = queue.SimpleQueue[tuple[StoredStep, BaseException | None]]()
        self._running = Counter[str]()
        self._stop: BaseException | None = None
        self._ends: dict[str, float] = {}
        """When each step's own duration runs out. The members of a sweep share it."""
        self._in_overtime: set[str] = set()
        """The corpora that the workflow's deadline closed off, and the steps after them."""
        self.parts_computed = 0

    def checkpoint(self) -> None:
        if self._stop:
            raise self._stop

    def part_done(self, stage: Stage, done: Done) -> None:
        self.parts_computed += bool(stage.table and stage.table.name == DATA)
        self._heartbeat.count_part()

    def drive(self, steps: list[StoredStep]) -> None:
        sizes = Counter(stored.step.name for stored in steps)
        waiting = {name: deque(s for s in steps if s.step.name == name) for name in sizes}
        errors: dict[str, BaseException] = {}
        try:
            while self._start_ready(waiting, {path.partition("/")[0] for path in errors}):
                self._heartbeat.checkpoint()
                with suppress(queue.Empty):
                    stored, error = self._ended.get(timeout=TICK_SECONDS)
                    self._running[name := stored.step.name] -= 1
                    if isinstance(error, ClusterLost):
                        raise error
                    errors |= {stored.step.path: error} if error else {}
                    if stored.step.member:
                        left = len(waiting[name]) + self._running[name]
                        self._on_progress(Progress(name, sizes[name] - left, sizes[name], 0))
        except BaseException as error:
            self._stop = error if isinstance(error, Cancelled) else KeyboardInterrupt()
            with suppress(queue.Empty):  # an export cannot be stopped, only left behind
                for _ in range(self._running.total()):
                    self._ended.get(timeout=STOP_SECONDS)
            raise
        if errors:
            raise _failure(errors, [name for name, left in waiting.items() if left])

    def _start_ready(self, waiting: Mapping[str, deque[StoredStep]], failed: set[str]) -> bool:
        """Start the steps whose inputs are finished. False once nothing runs."""
        is_alone = isinstance(self._cluster, InProcess)
        for name, members in waiting.items():
            while members and self._running[name] < MEMBERS_AT_ONCE:
                needs = members[0].step.needs
                is_held = any(n in failed or waiting[n] or self._running[n] for n in needs)
                if is_held or (is_alone and self._running.total()):
                    break
                if self._in_overtime.intersection(needs):
                    self._in_overtime.add(name)
                self._running[name] += 1
                threading.Thread(target=self._try, args=[members.popleft()], daemon=True).start()
        return bool(self._running.total())

    def _try(self, stored: StoredStep) -> None:
        error: BaseException | None = None
        try:
            try:
                self._do(stored)
            except Impossible as proof:
                stored.update(settings=stored.claim, outcome="impossible", reason=str(proof))
                error = None if stored.step.member else proof
        except BaseException as failure:
            error = failure
            if not isinstance(failure, (*_STOPS, ClusterLost)):
                with suppress(OSError):
                    stored.update(outcome="failed", reason=_reason(failure))
        self._ended.put((stored, error))

    def _do(self, stored: StoredStep) -> None:
        if stored.is_impossible():
            raise Impossible(stored.record().reason)
        if step_status(stored).state != "complete":
            (self._run_job if stored.step.is_job else self._write_view)(stored)
            self._heartbeat.count_part()
        manifest = stored.manifest() if stored.step.is_job else None
        if manifest and not (job := parse_job(manifest.job)).passed(manifest.totals):
            raise JobFailed(f"It did not pass: {' '.join(job.describe(manifest.totals))}")

    def _run_job(self, stored: StoredStep) -> None:
        """A step that was begun goes on as its folder has it: a corpus that was closed stays so."""
        store, until = stored.store, self._until(stored)
        manifest = stored.manifest() if stored.results() is not None else None
        job = parse_job(manifest.job) if manifest else stored.job()
        prepared = prepare(job, store, until is not None)
        stored.update(settings=stored.claim, sources=stored.sources(), outcome=None, reason=None)
        if finished_manifest(prepared, store):
            return
        if until is not None and until < time.time() and not can_be_closed(job):
            raise OutOfTime
        fields = self._record.model_dump(include={"scheduler", "priority"})
        record = take_folder(prepared, store, until=until, **fields)

        def show(now: Progress) -> None:
            if not stored.step.member:
                self._on_progress(now._replace(stage=f"{stored.step.name}: {now.stage}"))

        written = drive_job(store, record, self._cluster, show, self).manifest
        is_late = self._record.until is not None and self._record.until <= time.time()
        if is_late and can_be_closed(parse_job(written.job)):
            self._in_overtime.add(stored.step.name)

    def _write_view(self, stored: StoredStep) -> None:
        if (until := self._until(stored)) is not None and until < time.time():
            raise OutOfTime
        settings = view_settings(stored.step)
        is_free = stored.results() is not None or not stored.store.exists(settings.file)
        if not (is_free or getattr(settings, "force", False)):
            raise BadInput(f"{stored.store.location(settings.file)} is in the way. Move it.")
        stored.update(settings=stored.claim, sources=stored.sources(), outcome=None, reason=None)
        rows = write_view(stored.root, stored.step, stored.workflow)
        stored.update(outcome="complete", rows=rows)

    def _until(self, stored: StoredStep) -> float | None:
        name, ends = stored.step.name, [self._record.until]
        if name in self._in_overtime and stored.step.needs:
            ends = []
        if deadline := self._deadlines.of_steps.get(name):
            earlier = latest_run(stored.store)  # of a driver that the cluster has restarted
            kept = earlier.until if earlier and earlier.started > self._deadlines.read_at else None
            ends.append(self._ends.setdefault(name, kept or deadline.from_now()))
        return min((end for end in ends if end is not None), default=None)


def _reason(error: BaseException) -> str:
    is_plain = isinstance(error, GridwrightError | OSError)
    return str(error) if is_plain else f"{type(error).__name__}: {error}"


def _failure(errors: Mapping[str, BaseException], held: list[str]) -> BaseException:
    """One error for all the steps that did not finish, of their kind if they have the same."""
    reasons = [f"{path}: {_reason(error)}" for path, error in errors.items()]
    lines = [f"  {line}" for line in first_few(reasons)]
    lines += [f"These wait for them: {', '.join(held)}."] * bool(held)
    message = "\n".join(["These steps did not finish:", *lines, "All other steps are complete."])
    for kinds, kind in (_STOPS, Stopped), (Impossible, Impossible), (Undecided, Undecided):
        if all(isinstance(error, kinds) for error in errors.values()):
            return kind(message)
    return JobFailed(message)
