"""The driver: takes a job through its stages, on any executor."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Stage, Summary
from gridwright.runtime.folder.finished import Ledger, Totals
from gridwright.runtime.tasks import Done, Task, perform
from gridwright.units import pace_text

Outcome = TypeVar("Outcome")


class Progress(NamedTuple):
    stage: str
    parts_done: int
    parts: int
    rate: float | None = None
    """So many `unit` a second."""
    unit: str = "parts"
    seconds_left: float | None = None

    def __str__(self) -> str:
        counted = f"{self.stage}: {self.parts_done:,}/{self.parts:,} parts"
        return ", ".join(
            filter(None, (counted, pace_text(self.rate, self.unit, self.seconds_left)))
        )


class Executor(Protocol):
    def map(
        self, tasks: Iterable[Task], checkpoint: Callable[[], None]
    ) -> Generator[Done, None, None]:
        """Perform the tasks of one stage, in any order. Call `checkpoint` often."""


class InProcess:
    """The executor for requests that are too small to be worth a cluster."""

    def map(
        self, tasks: Iterable[Task], checkpoint: Callable[[], None]
    ) -> Generator[Done, None, None]:
        return (perform(task, "local", checkpoint) for task in tasks)


class Observer:
    """Hears what the driver does. This one does nothing about it."""

    def checkpoint(self) -> None:
        """Raise to stop the job."""

    def stage_began(self, stage: Stage) -> None: ...

    def part_done(self, stage: Stage, done: Done) -> None: ...

    def progressed(self, progress: Progress) -> None: ...

    def stage_ended(self, stage: Stage, totals: Summary) -> None: ...


@dataclass(frozen=True)
class Driver:
    dataset: Dataset
    executor: Executor
    observer: Observer
    ledger: Ledger | None

    def drive(self, stages: Generator[Stage, Summary, Outcome]) -> Outcome:
        try:
            stage = next(stages)
            while True:
                stage = stages.send(self._finish(stage))
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome

    def _finish(self, stage: Stage) -> Summary:
        if self.ledger and (committed := self.ledger.committed(stage)) is not None:
            self.ledger.drop_inputs(stage)
            return committed
        self.observer.stage_began(stage)
        totals, finished = Totals(), bytearray(stage.parts)
        for number, summary in self.ledger.finished_parts(stage) if self.ledger else ():
            self.observer.checkpoint()
            totals.add(number, summary)
            finished[number] = True
        for done in self._compute(stage, finished):
            totals.add(done.number, done.summary)
        result = totals.result()
        if self.ledger:
            self.ledger.commit(stage, result)
        self.observer.stage_ended(stage, result)
        return result

    def _compute(self, stage: Stage, finished: bytearray) -> Iterator[Done]:
        pace = _Pace(stage, sum(finished))
        if all(finished):
            return
        self.observer.progressed(pace.progress)
        missing = (number for number in range(stage.parts) if not finished[number])
        tasks = (Task(self.dataset, stage, number, self.ledger) for number in missing)
        with closing(self.executor.map(tasks, self.observer.checkpoint)) as results:
            for done in results:
                pace.count(done)
                self.observer.part_done(stage, done)
                self.observer.progressed(pace.progress)
                yield done


class _Pace:
    """A stage's rate over the later half or more of this run, which leaves out the warming up."""

    def __init__(self, stage: Stage, parts_done: int) -> None:
        self.progress = Progress(stage.name, parts_done, stage.parts)
        self._stage, self._parts, self._rows = stage, 0, 0
        self._marks = deque([(time.monotonic(), 0, 0)], maxlen=2)

    def count(self, done: Done) -> None:
        now, stage = time.monotonic(), self._stage
        self._parts += 1
        self._rows += done.summary.get("rows", len(stage.span(done.number) or ()))
        if self._parts >= 4 and self._parts.bit_count() == 1:
            self._marks.append((now, self._parts, self._rows))
        then, parts_then, rows_then = self._marks[0]
        seconds, parts, rows = (
            max(now - then, 1e-6),
            self._parts - parts_then,
            self._rows - rows_then,
        )
        parts_done = self.progress.parts_done + 1
        rate, unit = (rows or parts) / seconds, "rows" if rows else "parts"
        left = (stage.parts - parts_done) * seconds / parts
        self.progress = Progress(stage.name, parts_done, stage.parts, rate, unit, left)
