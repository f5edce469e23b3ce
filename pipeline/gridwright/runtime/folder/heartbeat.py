"""A run's hold on its folder: the heartbeat out, and the requests to stop in."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import Any, Self

from gridwright.dataset.columns import DATA
from gridwright.dataset.manifest import ColumnRecord, Manifest, TableRecord
from gridwright.dataset.runs import (
    CANCEL,
    RunRecord,
    State,
    latest_run,
    run_name,
    this_process,
    timings_name,
)
from gridwright.jobs.base import Stage, Summary
from gridwright.runtime.driver import Observer, Progress
from gridwright.runtime.tasks import Done
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput, JobFailed

log = logging.getLogger("gridwright")

HEARTBEAT_SECONDS = 1.0
_SEGMENT_LINES, _KEPT_NOTES = 1000, 10


class Cancelled(JobFailed):
    """Someone asked the job to stop. The same command, or `resume`, goes on with it."""

    exit_code = 130


class Superseded(JobFailed):
    """A later run has taken over the folder."""


class ClusterLost(JobFailed):
    """The driver can no longer reach the scheduler."""

    def __str__(self) -> str:
        return "The scheduler was lost. Start it again and resume: finished parts are kept."


def refuse_if_running(store: Store) -> RunRecord | None:
    """The latest run, unless it certainly still runs. One on another machine is taken over."""
    latest = latest_run(store)
    if latest and latest.process and latest.is_here():
        raise BadInput(
            f"This job is already running in {store.root}, in process {latest.process.pid}. "
            "Follow it with `gridwright status`, or stop it with `gridwright cancel`."
        )
    return latest


def enlist(store: Store, after: RunRecord | None, **fields: Any) -> RunRecord:
    """Take the folder over from the run `after`, by creating the next record."""
    record = RunRecord(number=after.number + 1 if after else 1, **fields)
    try:
        record.save(store, exclusive=True)
    except FileExistsError:
        raise BadInput(
            f"Another run has just started in {store.root}. Follow it with `gridwright status`."
        ) from None
    return record


def begin_run(store: Store, **fields: Any) -> RunRecord:
    """A run that a person asked for, which overrules any earlier request to stop."""
    latest = refuse_if_running(store)
    store.delete(CANCEL)
    return enlist(store, latest, **({"process": this_process()} | fields))


@contextmanager
def failure_recorded(store: Store, record: RunRecord) -> Iterator[None]:
    """For the steps of a run before its journal begins."""
    try:
        yield
    except BaseException as error:
        with suppress(OSError):
            _ended(record, error).save(store)
        raise


class Journal(Observer, logging.Handler):
    """Keeps the manifest and the run's record up to date while the driver works."""

    def __init__(
        self,
        store: Store,
        record: RunRecord,
        manifest: Manifest,
        on_progress: Callable[[Progress], None],
    ) -> None:
        logging.Handler.__init__(self)
        self.manifest, self.data_parts_computed = manifest, 0
        self._store, self._record, self._on_progress = store, record, on_progress
        self._timings: list[str] = []
        self._segment = self._saved_timings = 0
        self._stop: JobFailed | None = None
        self._driver_thread = threading.get_ident()
        self._over = threading.Event()
        self._heart = threading.Thread(target=self._beat_until_over, daemon=True)

    def __enter__(self) -> Self:
        log.addHandler(self)
        self._heart.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        log.removeHandler(self)
        self._over.set()
        self._heart.join(5 * HEARTBEAT_SECONDS)
        self._record = _ended(self._record, error)
        try:
            self._save()
        except OSError:
            with suppress(OSError):  # on a full disk, the old record makes room for the last
                self._store.delete(run_name(self._record.number))
                self._record.save(self._store)

    def checkpoint(self) -> None:
        if self._stop:
            raise self._stop

    def stage_began(self, stage: Stage) -> None:
        if stage.table:
            columns = tuple(
                ColumnRecord(name=column.name, type=str(column.type), meaning=column.meaning)
                for column in stage.table.columns
            )
            self._set_table(stage.table.name, TableRecord(parts=stage.parts, columns=columns))
            self.manifest.save(self._store)

    def part_done(self, stage: Stage, done: Done) -> None:
        table = stage.table.name if stage.table else None
        self.data_parts_computed += table == DATA
        self._update(parts_computed=self._record.parts_computed + 1)
        timing = {
            "run": self._record.number,
            "time": round(time.time(), 3),
            "stage": stage.name,
            "table": table,
            "part": done.number,
            "rows": done.summary.get("rows"),
            "seconds": round(done.seconds, 4),
            "cpu_seconds": round(done.cpu_seconds, 4),
            "worker": done.worker,
        }
        self._timings.append(json.dumps(timing) + "\n")

    def progressed(self, progress: Progress) -> None:
        self._update(progress=progress._asdict())
        self._on_progress(progress)

    def stage_ended(self, stage: Stage, totals: Summary) -> None:
        if stage.table:
            record = self.manifest.tables[stage.table.name]
            rows = totals.get("rows", 0)
            self._set_table(stage.table.name, record.model_copy(update={"rows": rows}))
            self.manifest.save(self._store)

    def completed(self, totals: Summary) -> None:
        self.checkpoint()
        self.manifest = self.manifest.model_copy(update={"state": "complete", "totals": totals})
        self.manifest.save(self._store)

    def emit(self, record: logging.LogRecord) -> None:
        """Keep the driver's latest warnings, for those who do not see its terminal."""
        if record.thread == self._driver_thread and record.levelno >= logging.WARNING:
            self._update(notes=(*self._record.notes, record.getMessage())[-_KEPT_NOTES:])

    def _set_table(self, name: str, record: TableRecord) -> None:
        tables = self.manifest.tables | {name: record}
        self.manifest = self.manifest.model_copy(update={"tables": tables})

    def _update(self, **fields: Any) -> None:
        self._record = self._record.model_copy(update=fields)

    def _beat_until_over(self) -> None:
        while not self._over.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):  # storage may come back, and the parts will tell if not
                if self._store.exists(CANCEL):
                    self._stop = Cancelled("The job was cancelled. Its finished parts are kept.")
                elif self._store.exists(run_name(self._record.number + 1)):
                    self._stop = Superseded(f"A later run has taken over {self._store.root}.")
                self._save()

    def _save(self) -> None:
        self._record.model_copy(update={"heartbeat": time.time()}).save(self._store)
        lines = self._timings[:]
        if len(lines) > self._saved_timings:
            name = timings_name(self._record.number, self._segment)
            self._store.publish(name, "".join(lines).encode())
            self._saved_timings = len(lines)
        if len(lines) >= _SEGMENT_LINES:
            del self._timings[: len(lines)]
            self._segment, self._saved_timings = self._segment + 1, 0


def _ended(record: RunRecord, error: BaseException | None) -> RunRecord:
    state: State
    match error:
        case None:
            state = "complete"
        case ClusterLost() if record.submission:
            state = "running"  # the cluster restarts this driver if it can; if not, silence tells
        case Cancelled():
            state = "cancelled"
        case Superseded() | KeyboardInterrupt() | SystemExit():
            state = "interrupted"
        case _:
            state = "failed"
    reason = str(error) or repr(error) if state == "failed" else None
    return record.model_copy(update={"state": state, "error": reason})
