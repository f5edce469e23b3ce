"""What is done with one part, on a worker or in the user's own process."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gridwright.dataset.parts import Label, PartWriter, part_name
from gridwright.jobs.base import Part, Stage
from gridwright.runtime.folder.finished import FinishedParts
from gridwright.runtime.progress import Done
from gridwright_solvers.errors import JobFailed


class Backlog(NamedTuple):
    """The parts of a stage that are still to be computed, and where they go."""

    stage: Stage
    finished: FinishedParts
    numbers: Iterator[int]


def perform(
    stage: Stage, finished: FinishedParts, number: int, worker: str, checkpoint: Callable[[], None]
) -> Done:
    started, cpu_started = time.perf_counter(), time.thread_time()
    dataset, span = finished.dataset, stage.span(number)
    writer = PartWriter(stage.table) if stage.table else None
    summary = dict(stage.run(Part(dataset, number, checkpoint, span or range(0), writer)) or {})
    checkpoint()
    if writer and stage.table:
        summary["rows"] = writer.rows
        if span is not None and len(span) != writer.rows:
            raise JobFailed(f"{writer.rows:,} rows were computed where {len(span):,} belong")
        name = part_name(stage.table.name, number)
        dataset.store.publish(name, writer.finish(Label(finished.fingerprint, name, summary)))
    else:
        finished.note_part(stage, number, summary)
    seconds, cpu_seconds = time.perf_counter() - started, time.thread_time() - cpu_started
    return Done(number, summary, seconds, cpu_seconds, worker)
