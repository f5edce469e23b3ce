"""The driver takes a job through its stages, on any executor."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol, TypeVar

from gridwright.dataset.folder import Dataset
from gridwright.dataset.runs import RunRecord, run_name
from gridwright.dataset.scratch import DamagedScratch
from gridwright.jobs.base import Job, Stage, Summary
from gridwright.jobs.registry import parse_job
from gridwright.jobs.totals import Totals
from gridwright.runtime.errors import require_folder, storage_errors
from gridwright.runtime.folder.finished import FinishedParts, sweep
from gridwright.runtime.folder.heartbeat import Heartbeat
from gridwright.runtime.folder.manifest_writer import ManifestWriter
from gridwright.runtime.folder.ownership import failure_recorded
from gridwright.runtime.progress import Done, Observer, OnProgress, StagePace, Watcher
from gridwright.runtime.tasks import Task, perform
from gridwright.storage import Store
from gridwright_solvers.errors import JobFailed

log = logging.getLogger("gridwright")

Outcome = TypeVar("Outcome")

MOST_HEALINGS = 10
"""How often one run computes the same stage or part again because its files were lost."""


class Executor(Protocol):
    def map(
        self, tasks: Iterable[Task], checkpoint: Callable[[], None]
    ) -> Generator[Done, None, None]:
        """Perform the tasks of one stage, in any order. Call `checkpoint` often."""


class Cluster(Protocol):
    """Workers that have been reached."""

    def executor(self, store: Store, witness: str, submission: str | None = None) -> Executor:
        """An executor whose workers can all see the file `witness` in `store`."""


class InProcess:
    """This process as a cluster and its executor, for jobs that are too small for a real one."""

    def executor(self, store: Store, witness: str, submission: str | None = None) -> Executor:
        return self

    def map(
        self, tasks: Iterable[Task], checkpoint: Callable[[], None]
    ) -> Generator[Done, None, None]:
        return (perform(task, "local", checkpoint) for task in tasks)


def drive_job(
    store: Store, record: RunRecord, cluster: Cluster, on_progress: OnProgress | None = None
) -> ManifestWriter:
    """Drive the job in a folder that the run `record` owns to its end."""
    dataset = Dataset.at(store)
    with failure_recorded(store, record), storage_errors(store):
        writer = ManifestWriter(store, dataset.manifest())
        job = parse_job(writer.manifest.job)
    with Heartbeat(store, record) as heartbeat, storage_errors(store):
        executor = cluster.executor(store, run_name(record.number), record.submission)
        finished = FinishedParts(dataset, writer.manifest.fingerprint)
        driver = Driver(dataset, executor, [writer, heartbeat, Watcher(on_progress)], finished)
        totals = _heal_until_whole(job, driver, finished, writer)
        heartbeat.checkpoint()
        writer.complete(totals or {})
    sweep(store)
    return writer


def _heal_until_whole(
    job: Job, driver: "Driver", finished: FinishedParts, writer: ManifestWriter
) -> Summary:
    """Drive a job, and again from the top whenever something that it had stored is lost.

    Damaged scratch sends the job back to the stage that wrote it. If that stage's own input has
    been dropped since, it finds it missing in turn, and so the job goes back as far as it must.
    """
    dataset, losses = driver.dataset, Counter[str]()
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


@dataclass(frozen=True)
class Driver:
    dataset: Dataset
    executor: Executor
    observers: Sequence[Observer]
    finished: FinishedParts | None

    def drive(self, stages: Generator[Stage, Summary, Outcome]) -> Outcome:
        try:
            stage = next(stages)
            while True:
                stage = stages.send(self._finish(stage))
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome

    def _finish(self, stage: Stage) -> Summary:
        """Compute what is missing of a stage, and return the totals of all its parts."""
        if self.finished and (committed := self.finished.committed(stage)) is not None:
            self.finished.drop_inputs(stage)
            return committed
        for observer in self.observers:
            observer.stage_began(stage)
        totals, is_done = Totals(), bytearray(stage.parts)
        for number, summary in self.finished.parts_of(stage) if self.finished else ():
            self._checkpoint()
            totals.add(number, summary)
            is_done[number] = True
        for done in self._compute(stage, is_done):
            totals.add(done.number, done.summary)
        result = totals.result()
        if self.finished:
            self.finished.commit(stage, result)
        for observer in self.observers:
            observer.stage_ended(stage, result)
        return result

    def _compute(self, stage: Stage, is_done: bytearray) -> Iterator[Done]:
        if all(is_done):
            return
        pace = StagePace(stage, sum(is_done))
        for observer in self.observers:
            observer.progressed(pace.progress)
        missing = (number for number in range(stage.parts) if not is_done[number])
        tasks = (Task(self.dataset, stage, number, self.finished) for number in missing)
        with closing(self.executor.map(tasks, self._checkpoint)) as results:
            for done in results:
                pace.count(done)
                for observer in self.observers:
                    observer.part_done(stage, done)
                    observer.progressed(pace.progress)
                yield done

    def _checkpoint(self) -> None:
        for observer in self.observers:
            observer.checkpoint()
