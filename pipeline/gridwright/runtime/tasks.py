"""What a worker does with one part."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import Label, PartWriter, part_name
from gridwright.jobs.base import Part, Stage
from gridwright.runtime.folder.finished import FinishedParts
from gridwright.runtime.progress import Done
from gridwright.storage import DRAFTS, Store
from gridwright_solvers.errors import JobFailed

MOST_CRASHES = 5


class Crashes(JobFailed):
    """A part under which worker after worker has died."""


class Task(NamedTuple):
    dataset: Dataset
    stage: Stage
    number: int
    finished: FinishedParts | None
    """None where nothing is to be remembered: a verification trusts no earlier one."""


def perform(task: Task, worker: str, checkpoint: Callable[[], None]) -> Done:
    dataset, stage, number, finished = task
    started, cpu_started = time.perf_counter(), time.process_time()
    writer = PartWriter(stage.table) if stage.table else None
    part = Part(dataset, number, checkpoint, stage.span(number) or range(0), writer)
    summary = dict(stage.run(part) or {})
    checkpoint()
    if finished and writer and stage.table:
        summary["rows"] = writer.rows
        if (span := stage.span(number)) is not None and len(span) != writer.rows:
            raise JobFailed(f"{writer.rows:,} rows were computed where {len(span):,} belong")
        name = part_name(stage.table.name, number)
        dataset.store.publish(name, writer.finish(Label(finished.fingerprint, name, summary)))
    elif finished:
        finished.note_part(stage, number, summary)
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    return Done(number, summary, seconds, cpu_seconds, worker)


@contextmanager
def crash_counted(store: Store, name: str) -> Iterator[None]:
    """Leave a mark while the block runs, and refuse to run it once too many were left behind.

    Only a dying process leaves its mark. Dask counts deaths too, but blames parts that were merely
    queued on the worker, and forgets its count when the driver dies with them.
    """
    for attempt in range(MOST_CRASHES):
        mark = f"{DRAFTS}/{name}.{attempt}.running"
        if not store.exists(mark):
            break
    else:
        raise Crashes(f"its worker died {MOST_CRASHES} times while computing it")
    store.publish(mark, b"")
    try:
        yield
    finally:
        with suppress(OSError):
            store.delete(mark)
