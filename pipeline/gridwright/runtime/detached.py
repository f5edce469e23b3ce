"""The process that `submit` leaves behind. Its arguments: the folder and the number of workers.

It reads its run's record from standard input. It logs to a file in `log/`.
"""

import logging
import signal
import sys
import time
from collections import deque
from contextlib import suppress

from gridwright.dataset.runs import RunRecord, run_name
from gridwright.runtime.driver import drive_job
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


def main(folder: str, workers: str) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    record = RunRecord.model_validate_json(sys.stdin.read())
    store, due = Store.at(folder), 0.0
    if is_url(store.root):
        log.addHandler(_Upload(store, run_name(record.number, "log")))

    def log_progress(now: Progress) -> None:
        nonlocal due
        if time.monotonic() >= due or now.parts_done == now.parts:
            due = time.monotonic() + LINE_SECONDS
            log.info(now)

    try:
        with Backend(workers=int(workers)).connect() as cluster:
            drive_job(store, record, cluster, log_progress)
    except (GridwrightError, KeyboardInterrupt) as error:
        log.error(str(error) or "Interrupted.")
        return 1
    log.info("Complete.")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
