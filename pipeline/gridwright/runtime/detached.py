"""The process that `submit` leaves behind. It reads its work from standard input."""

import logging
import pickle
import signal
import sys
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from gridwright.dataset.runs import LOG, RunRecord, run_name
from gridwright.runtime import own_process
from gridwright.runtime.driver import Drive
from gridwright.runtime.progress import Progress
from gridwright.runtime.settings import Backend
from gridwright.storage import Store, is_url
from gridwright_solvers.errors import GridwrightError

log = logging.getLogger("gridwright")

LINE_SECONDS, KEPT_LINES = 30, 2000


class _Upload(logging.Handler):
    """An object store cannot be appended to, so the latest lines are published again each time."""

    def __init__(self, store: Store, name: str) -> None:
        super().__init__()
        self._store, self._file, self._lines = store, name, deque[str](maxlen=KEPT_LINES)

    def emit(self, record: logging.LogRecord) -> None:
        self._lines.append(f"{time.strftime('%F %T')} {record.getMessage()}\n")
        with suppress(OSError):
            self._store.publish(self._file, "".join(self._lines).encode())


class Detached(NamedTuple):
    drive: Drive
    folder: Store
    record: RunRecord
    backend: Backend
    cpu_seconds: float

    @property
    def log_name(self) -> str:
        """A verification's own folder does not last, so its log too lies in the dataset's."""
        return f"{LOG}/verify.log" if self.folder.prefix else run_name(self.record.number, "log")

    def run(self) -> int:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        logging.basicConfig(format="%(asctime)s %(message)s")
        log.setLevel(logging.INFO)
        if is_url(self.folder.root):
            log.addHandler(_Upload(Store.at(self.folder.root), self.log_name))
        due = 0.0

        def log_progress(now: Progress) -> None:
            nonlocal due
            if time.monotonic() >= due or now.parts_done == now.parts:
                due = time.monotonic() + LINE_SECONDS
                log.info(now)

        try:
            with self.backend.connect(self.cpu_seconds) as cluster:
                self.drive(self.folder, self.record, cluster, log_progress)
        except (GridwrightError, KeyboardInterrupt) as error:
            log.error(str(error) or "Interrupted.")
            return 1
        log.info("Complete.")
        return 0


if __name__ == "__main__":
    own_process.tune()
    own_process.put_off_pandas()
    sys.exit(pickle.load(sys.stdin.buffer).run())
