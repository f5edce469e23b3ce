"""The code that runs on Dask's workers, and the form in which it travels there."""

import json
import logging
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from distributed import get_worker

from gridwright.jobs.base import Stage
from gridwright.runtime.errors import OutOfTime
from gridwright.runtime.folder.closing import RUNNING
from gridwright.runtime.folder.finished import FinishedParts
from gridwright.runtime.progress import Done
from gridwright.runtime.software import software
from gridwright.runtime.tasks import perform
from gridwright.storage import DRAFTS, Store
from gridwright_solvers.errors import JobFailed

MOST_CRASHES = 5
COMPILE_TOPIC = "gridwright-compile"


class Crashes(JobFailed):
    """A part under which worker after worker has died."""


def sealed(function: Callable[..., Any], *arguments: Any) -> bytes:
    """Bytes for which `pickle.loads` makes this call.

    A scheduler passes them on unread, and so needs no Gridwright. They hold names and no bytecode,
    which would crash a worker that runs another version of Python.
    """
    return pickle.dumps(_Call(function, arguments))


@dataclass
class _Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


class Needs(NamedTuple):
    """What a job asks of a worker: this software, and sight of the file `witness` in `store`."""

    software: dict[str, str]
    store: Store | None = None
    witness: str = ""

    def complaint(self) -> str | None:
        """Why this machine cannot take part, and the fix."""
        for name, version in software().items():
            if self.software.get(name) != version:
                return other_version(name, version, self.software.get(name))
        if self.store is None or self.store.exists(self.witness):
            return None
        return (
            f"does not see {self.store.root}. Mount it there under the same path, or use a URL as "
            "`out` and give the worker the credentials for it."
        )


def other_version(name: str, found: str, wanted: str | None) -> str:
    return (
        f"runs {name} {found}, and the job needs {wanted}. "
        "Install the same version there and restart it."
    )


class RunTerms(NamedTuple):
    token: str
    """Names the job's crash marks. It outlives a driver that the cluster restarts."""
    until: float | None
    """A task may start before it hears that it was withdrawn, so it minds the deadline itself."""


def part_function(needs: Needs, work: bytes, terms: RunTerms) -> Callable[..., str | None]:
    """The function of a part's task. The pickled `work` is opened only on a worker that is fit."""
    if complaint := needs.complaint():
        raise JobFailed(f"Worker {get_worker().address} {complaint}")
    return partial(_compute, *pickle.loads(work), terms)


def _compute(
    stage: Stage,
    finished: FinishedParts,
    is_awaited: bool,
    terms: RunTerms,
    number: int,
    *after: Any,
) -> str | None:
    """A `Done`, as JSON: a worker that cannot unpickle what a task depends on shuts down.

    Dask runs a task again when its result is lost, so a part that is stored returns at once.
    """
    worker = get_worker()
    key = worker.get_current_task()
    if (summary := finished.summary(stage, number)) is not None:
        return json.dumps(Done(number, summary, 0, 0, worker.address))
    if is_awaited and finished.committed(stage) is not None:
        return None  # only the next stage still asks for it, and its input may be gone

    def checkpoint() -> None:
        state = worker.state.tasks.get(key)
        if state is None or state.state == "cancelled":
            raise JobFailed("its driver no longer wants it")
        if terms.until is not None and time.time() >= terms.until:
            raise OutOfTime

    mark = f"{terms.token}-{stage.name}-{number}"
    with _compiling_told(worker), _crash_counted(finished.folder, mark):
        return json.dumps(perform(stage, finished, number, worker.address, checkpoint))


def read_results(results: Iterable[str | None]) -> list[Done]:
    return [Done(*json.loads(result)) for result in results if result]


def count_parts_and_rows(*results: str | None) -> dict[str, int]:
    """The function of the task `totals`, which a slice of parts leads into."""
    rows = sum(done.summary.get("rows", 0) for done in read_results(results))
    return {"parts": len(results), "rows": rows}


@contextmanager
def _crash_counted(store: Store, name: str) -> Iterator[None]:
    """Leave a mark while the block runs, and refuse to run it once too many were left behind.

    Only a dying process leaves its mark. Dask counts deaths too, but blames parts that were merely
    queued on the worker, and forgets its count when the driver dies with them.
    """
    for attempt in range(MOST_CRASHES):
        mark = f"{DRAFTS}/{name}.{attempt}{RUNNING}"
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


class _Forward(logging.Handler):
    def __init__(self, worker: Any) -> None:
        super().__init__()
        self._worker = worker

    def emit(self, record: logging.LogRecord) -> None:
        if not hasattr(record, "forwarded"):  # a driver may share this process
            self._worker.log_event(COMPILE_TOPIC, record.getMessage())


@contextmanager
def _compiling_told(worker: Any) -> Iterator[None]:
    logger, forward = logging.getLogger("gridwright.compile"), _Forward(worker)
    logger.setLevel(logging.INFO)
    logger.addHandler(forward)
    try:
        yield
    finally:
        logger.removeHandler(forward)


def log_compiling(event: tuple[float, str]) -> None:
    """On the client: repeat what a worker has said under `COMPILE_TOPIC`."""
    logging.getLogger("gridwright.compile").info(event[1], extra={"forwarded": True})
