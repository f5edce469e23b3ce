"""Once a second, a run saves its record and its timings, and looks for a reason to stop."""

import json
import logging
import threading
import time
from contextlib import suppress
from types import TracebackType
from typing import Any, Self

from gridwright.dataset.runs import CANCEL, RunRecord, run_name, timings_name
from gridwright.jobs.base import Stage
from gridwright.runtime.errors import Cancelled, FolderGone, OutOfTime, Superseded, require_folder
from gridwright.runtime.folder.ownership import ended
from gridwright.runtime.progress import Done, Observer, Progress
from gridwright.storage import Store
from gridwright_solvers.errors import JobFailed

log = logging.getLogger("gridwright")

HEARTBEAT_SECONDS = 1.0
_SEGMENT_LINES, _KEPT_NOTES = 1000, 10


class Heartbeat(Observer, logging.Handler):
    """Beats in a thread of its own while its block runs, then records how the run ended."""

    def __init__(self, store: Store, record: RunRecord) -> None:
        logging.Handler.__init__(self)
        self._store, self._record, self.until = store, record, record.until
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
        self._record = ended(self._record, error)
        try:
            self._save()
        except FolderGone:
            pass  # no record is written where it was
        except OSError:
            with suppress(OSError):  # on a full disk, the old record makes room for the last
                self._store.delete(run_name(self._record.number))
                self._record.save(self._store)

    def checkpoint(self) -> None:
        if self._stop:
            raise self._stop
        if self.until is not None and time.time() >= self.until:
            raise OutOfTime

    def count_part(self) -> None:
        self._update(parts_computed=self._record.parts_computed + 1)

    def part_done(self, stage: Stage, done: Done) -> None:
        self.count_part()
        timing = {
            "run": self._record.number,
            "time": round(time.time(), 3),
            "stage": stage.name,
            "table": stage.table.name if stage.table else None,
            "part": done.number,
            "rows": done.summary.get("rows"),
            "seconds": round(done.seconds, 4),
            "cpu_seconds": round(done.cpu_seconds, 4),
            "worker": done.worker,
        }
        self._timings.append(json.dumps(timing) + "\n")

    def progressed(self, progress: Progress) -> None:
        self._update(progress=progress._asdict())

    def emit(self, record: logging.LogRecord) -> None:
        """Keep the driver's latest warnings, for those who do not see its terminal."""
        if record.thread == self._driver_thread and record.levelno >= logging.WARNING:
            self._update(notes=(*self._record.notes, record.getMessage())[-_KEPT_NOTES:])

    def _update(self, **fields: Any) -> None:
        self._record = self._record.model_copy(update=fields)

    def _beat_until_over(self) -> None:
        while not self._over.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):  # storage may come back, and the parts will tell if not
                if self._store.exists(CANCEL):
                    self._stop = Cancelled("The job was cancelled. Its finished parts are kept.")
                elif self._store.exists(run_name(self._record.number + 1)):
                    self._stop = Superseded(f"A later run has taken over {self._store.root}.")
                try:
                    self._save()
                except FolderGone as gone:
                    self._stop = gone

    def _save(self) -> None:
        require_folder(self._store)
        self._record.model_copy(update={"heartbeat": time.time()}).save(self._store)
        lines = self._timings[:]
        if len(lines) > self._saved_timings:
            name = timings_name(self._record.number, self._segment)
            self._store.publish(name, "".join(lines).encode())
            self._saved_timings = len(lines)
        if len(lines) >= _SEGMENT_LINES:
            del self._timings[: len(lines)]
            self._segment, self._saved_timings = self._segment + 1, 0
