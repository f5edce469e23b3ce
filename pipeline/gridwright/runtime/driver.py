"""The driver takes a job through its stages, on any executor."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Protocol, TypeVar

from gridwright.dataset.folder import Dataset
from gridwright.dataset.runs import RunRecord
from gridwright.dataset.scratch import DamagedScratch
from gridwright.jobs.base import Job, Stage, Summary, Yielded
from gridwright.jobs.registry import parse_job
from gridwright.jobs.totals import Totals
from gridwright.runtime.errors import OutOfTime, require_folder, storage_errors
from gridwright.runtime.folder.closing import (
    await_workers,
    can_be_closed,
    closed_off,
    drop_parts_past_the_end,
)
from gridwright.runtime.folder.finished import FinishedParts, remove_leftovers
from gridwright.runtime.folder.heartbeat import Heartbeat
from gridwright.runtime.folder.manifest_writer import ManifestWriter
from gridwright.runtime.folder.ownership import failure_recorded
from gridwright.runtime.folder.prepare import reopen
from gridwright.runtime.progress import Done, JobPace, Observer, OnProgress, StagePace, Watcher
from gridwright.runtime.tasks import Backlog, perform
from gridwright.storage import Store
from gridwright_solvers.errors import JobFailed

log = logging.getLogger("gridwright")

Outcome = TypeVar("Outcome")

MOST_HEALINGS = 10
"""How often one run computes the same stage or part again because its files were lost."""


class Executor(Protocol):
    def map(
        self, backlogs: Sequence[Backlog], checkpoint: Callable[[], None]
    ) -> Generator[Done, None, None]:
        """Compute stage after stage, the parts of each in any order. Call `checkpoint` often."""


class Cluster(Protocol):
    """Workers that have been reached."""

    @property
    def scheduler(self) -> str | None:
        """Its address, unless the workers last only as long as the run."""

    def executor(self, folder: Store, record: RunRecord) -> Executor:
        """An executor for a run, on workers that can all see its record in `folder`."""


Drive = Callable[[Store, RunRecord, Cluster, OnProgress | None], Any]
"""Takes the work that a run owns in a folder to its end. It can be pickled."""


class InProcess:
    """This process as a cluster and its executor, for jobs that are too small for a real one."""

    scheduler = None

    def executor(self, folder: Store, record: RunRecord) -> Executor:
        return self

    def map(
        self, backlogs: Sequence[Backlog], checkpoint: Callable[[], None]
    ) -> Generator[Done, None, None]:
        for stage, finished, numbers in backlogs:
            yield from (perform(stage, finished, n, "local", checkpoint) for n in numbers)


def drive_job(
    store: Store,
    record: RunRecord,
    cluster: Cluster,
    on_progress: OnProgress | None = None,
    *others: Observer,
) -> ManifestWriter:
    """Drive the job in a folder that the run `record` owns to its end, or to its deadline."""
    with failure_recorded(store, record), storage_errors(store):
        writer = ManifestWriter(store, Dataset.at(store).manifest())
        job = parse_job(writer.manifest.job)
    with Heartbeat(store, record) as heartbeat, storage_errors(store):
        finished = FinishedParts.of_job(store, writer.manifest)
        observers = [writer, heartbeat, Watcher(on_progress), *others]
        driver = Driver(finished, cluster.executor(store, record), observers)
        kept = 0 if record.until is None else len(finished.dataset.parts())
        try:
            totals = _heal_until_whole(job, driver, writer)
        except OutOfTime:
            if not can_be_closed(job) or job.rows_at_hand(finished.dataset) == 0:
                raise
            heartbeat.until = None
            totals = _close_off(job, driver, writer, cluster, record)
            added = len(finished.dataset.parts()) - kept  # some parts came in unreported
            writer.data_parts_computed = max(writer.data_parts_computed, added)
        heartbeat.until = None
        heartbeat.checkpoint()
        writer.complete(totals or {})
        remove_leftovers(store)
    store.tidy()  # the run's last record was a draft too
    return writer


def _close_off(
    job: Job, driver: "Driver", writer: ManifestWriter, cluster: Cluster, record: RunRecord
) -> Summary:
    """Finish a corpus, past its deadline, at the rows that it has."""
    await_workers(store := driver.finished.folder)
    shorter = closed_off(job, store, writer.manifest)
    writer.manifest = reopen(shorter, store)
    log.warning(
        f"The deadline has passed, so {store.root} is closed off at "
        f"{shorter.estimate.rows:,} of {job.estimate().rows:,} rows."
    )
    executor = cluster.executor(store, record.model_copy(update={"until": None}))
    totals = _heal_until_whole(shorter.job, replace(driver, executor=executor), writer)
    drop_parts_past_the_end(store, shorter.estimate.parts)  # a worker's clock may be behind
    return totals


def _heal_until_whole(job: Job, driver: "Driver", writer: ManifestWriter) -> Summary:
    """Drive a job, and again from the top whenever something that it had stored is lost.

    Damaged scratch sends the job back to the stage that wrote it. If that stage's own input has
    been dropped since, it finds it missing in turn, and so the job goes back as far as it must.
    """
    finished, dataset, losses = driver.finished, driver.finished.dataset, Counter[str]()
    while True:
        try:
            totals = driver.drive(job.stages(dataset))
            if not (lost := finished.missing_part(writer.manifest)):
                return totals
            message = f"{lost} has gone missing since it was written."
        except DamagedScratch as damage:
            require_folder(dataset.store)
            lost = damage.stage
            was_dropped = bool(losses) and not dataset.scratch.store.list(lost)
            message = "" if was_dropped else str(damage)
            finished.forget(lost)
        losses[lost] += 1
        if losses[lost] > MOST_HEALINGS:
            raise JobFailed(
                f"What the job stores is lost again and again, last in {lost}. Check the storage "
                f"of {dataset.store.root}, then resume: finished parts are kept."
            )
        if message:
            log.warning(f"{message} Computing it again.")


class _Tally:
    """What is finished of a stage, and what that adds up to."""

    def __init__(self, stage: Stage, committed: Summary | None) -> None:
        self.stage, self.committed = stage, committed
        self.totals, self.missing = Totals(), stage.parts if committed is None else 0
        self._is_done, self.rows = bytearray(self.missing), 0

    def add(self, number: int, summary: Summary) -> None:
        self.totals.add(number, summary)
        self._is_done[number] = True
        self.missing -= 1
        self.rows += summary.get("rows", 0)

    def missing_numbers(self) -> Iterator[int]:
        return (number for number, is_done in enumerate(self._is_done) if not is_done)


@dataclass(frozen=True)
class Driver:
    finished: FinishedParts
    executor: Executor
    observers: Sequence[Observer]

    def drive(self, stages: Generator[Yielded, Summary, Outcome]) -> Outcome:
        pace = JobPace()
        try:
            asked = next(stages)
            while True:
                if isinstance(asked, Stage):
                    asked = stages.send(self._finish([asked], pace)[asked.name])
                else:
                    asked = stages.send(self._finish(asked, pace))
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome

    def _finish(self, stages: Sequence[Stage], job_pace: JobPace) -> dict[str, Summary]:
        """Compute what is missing of some stages, and give the totals of each."""
        tallies = [self._look_up(stage) for stage in stages]
        unfinished = (tally for tally in tallies if tally.missing)
        backlogs = [Backlog(t.stage, self.finished, t.missing_numbers()) for t in unfinished]
        pace: StagePace | None = None

        def checkpoint() -> None:
            self._checkpoint()
            if pace and pace.age():
                self._tell(pace)

        totals = {}
        with closing(self.executor.map(backlogs, checkpoint)) as results:
            for tally in tallies:
                if tally.missing:
                    parts_done = tally.stage.parts - tally.missing
                    pace = StagePace(tally.stage, parts_done, tally.rows, job_pace)
                    self._tell(pace)
                    for done in islice(results, tally.missing):
                        tally.add(done.number, done.summary)
                        pace.count(done)
                        for observer in self.observers:
                            observer.part_done(tally.stage, done)
                        self._tell(pace)
                totals[tally.stage.name] = self._commit(tally)
        return totals

    def _look_up(self, stage: Stage) -> _Tally:
        tally = _Tally(stage, self.finished.committed(stage))
        if tally.committed is None:
            for observer in self.observers:
                observer.stage_began(stage)
            for number, summary in self.finished.parts_of(stage):
                self._checkpoint()
                tally.add(number, summary)
        return tally

    def _commit(self, tally: _Tally) -> Summary:
        if tally.committed is not None:
            self.finished.drop_inputs(tally.stage)
            return tally.committed
        totals = tally.totals.result()
        self.finished.commit(tally.stage, totals)
        for observer in self.observers:
            observer.stage_ended(tally.stage, totals)
        return totals

    def _tell(self, pace: StagePace) -> None:
        for observer in self.observers:
            observer.progressed(pace.progress)

    def _checkpoint(self) -> None:
        for observer in self.observers:
            observer.checkpoint()
