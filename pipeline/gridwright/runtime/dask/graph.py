"""Parts as Dask futures: a bounded window of them, with a bounded number of tries for each."""

import logging
import queue
import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from distributed import Client, Future, KilledWorker, get_worker
from distributed.worker import thread_state

from gridwright.dataset.scratch import DamagedScratch
from gridwright.runtime.dask.worker_checks import WorkerChecks, portable, unfitness
from gridwright.runtime.errors import ClusterLost
from gridwright.runtime.progress import Done
from gridwright.runtime.tasks import Crashes, Task, crash_counted, perform
from gridwright.storage import Store, is_full
from gridwright_solvers.errors import BadInput, Impossible, JobFailed, Undecided

log = logging.getLogger("gridwright")

ERROR_PAUSES = (0.5, 2, 5)
"""Seconds before each new try of a part that raised an error."""
MOST_LOSSES = 20
"""How often a part may be lost with its worker, through no fault of its own."""
MOST_FAILED_PARTS = 32
"""Past this many, the fault is not in the parts, and the job stops."""
CHECK_SECONDS, TICK_SECONDS, FETCH_SECONDS = 2, 0.2, 10
RESTING_KEYS, TRIM_EVERY = 500, 1000
COMPILE_TOPIC = "gridwright-compile"


@dataclass(frozen=True)
class DaskExecutor:
    client: Client
    checks: WorkerChecks
    store: Store
    token: str
    """Names this job's crash marks. It outlives a driver that the cluster restarts."""

    def map(
        self, tasks: Iterable[Task], checkpoint: Callable[[], None]
    ) -> Generator[Done, None, None]:
        window = _Window(self, iter(tasks))
        self.client.subscribe_topic(COMPILE_TOPIC, _log_compiling)
        try:
            while window.fill():
                checkpoint()
                window.watch_workers(checkpoint)
                if done := window.collect():
                    yield done
        finally:
            window.abandon()
        window.raise_failures()


@dataclass
class _Try:
    task: Task
    errors: int = 0
    losses: int = 0
    not_before: float = 0
    workers: frozenset[str] = frozenset()
    """Where it may run, while the cluster has workers that are unfit."""


@dataclass
class _Window:
    """The parts of one stage that are on the cluster, and those that wait for another try."""

    executor: DaskExecutor
    fresh: Iterator[Task]
    flying: dict[Future, _Try] = field(default_factory=dict)
    again: deque[_Try] = field(default_factory=deque)
    landed: queue.SimpleQueue[Future] = field(default_factory=queue.SimpleQueue)
    failures: dict[int, str] = field(default_factory=dict)
    spent_keys: deque[Any] = field(default_factory=deque)
    submitted: int = 0
    next_worker_check: float = 0
    # Dask answers a live key with its old result, so no two runs may share one.
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    def fill(self) -> bool:
        """Keep one part waiting behind each that runs. False when nothing is left to do."""
        while len(self.flying) < 2 * sum(self.executor.checks.threads.values()) + 2:
            if self.again and self.again[0].not_before <= time.monotonic():
                self._submit(self.again.popleft())
            elif len(self.again) < MOST_FAILED_PARTS and (task := next(self.fresh, None)):
                self._submit(_Try(task))
            else:
                break
        return bool(self.flying or self.again)

    def watch_workers(self, checkpoint: Callable[[], None]) -> None:
        if time.monotonic() < self.next_worker_check:
            return
        checks = self.executor.checks
        for complaint in checks.refresh():
            log.warning(f"{complaint} The job goes on without it.")
        checks.await_workers(checkpoint)
        for future, attempt in list(self.flying.items()):
            if attempt.workers and attempt.workers.isdisjoint(checks.threads):
                future.release()
                self.again.append(self.flying.pop(future))
        self.next_worker_check = time.monotonic() + CHECK_SECONDS

    def collect(self) -> Done | None:
        try:
            future = self.landed.get(timeout=TICK_SECONDS)
        except queue.Empty:
            return None
        if (attempt := self.flying.pop(future, None)) is None:
            return None
        try:
            outcome: Done | Exception = future.result(timeout=FETCH_SECONDS)
            if isinstance(outcome, Done) and outcome.number != attempt.task.number:
                outcome = _Lost("the scheduler answered with another part's result")
        except (KilledWorker, CancelledError, TimeoutError):
            outcome = _Lost("it was lost with its worker again and again")
        except Exception as error:
            outcome = error
        finally:
            future.release()
        if isinstance(outcome, Done):
            self.spent_keys.append(future.key)
            return outcome
        self._recover(attempt, outcome)
        return None

    def abandon(self) -> None:
        for future in self.flying:
            with suppress(Exception):
                future.release()

    def raise_failures(self) -> None:
        if self.failures:
            named = [self.failures[number] for number in sorted(self.failures)]
            more = [f"... and {len(named) - 10} more."] if len(named) > 10 else []
            raise JobFailed(
                "\n".join([*named[:10], *more, "Finished parts are kept for a resume."])
            )

    def _submit(self, attempt: _Try) -> None:
        executor, task = self.executor, attempt.task
        attempt.workers = frozenset(executor.checks.threads if executor.checks.unfit else ())
        call = portable(_on_worker, task, executor.token, executor.checks.demands)
        key = self._next_key(task)
        try:
            if self.submitted % TRIM_EVERY == 0:
                executor.client.run_on_scheduler(_history_trimmer())
            future = executor.client.submit(call, key=key, workers=list(attempt.workers) or None)
        except Exception as error:
            raise ClusterLost from error
        self.flying[future] = attempt
        future.add_done_callback(self.landed.put)

    def _next_key(self, task: Task) -> Any:
        """Dask caches every key that it sees, so those of long-finished parts are used again."""
        self.submitted += 1
        if len(self.spent_keys) > RESTING_KEYS:
            return self.spent_keys.popleft()
        return f"{task.stage.name}-{self.name}", self.submitted

    def _recover(self, attempt: _Try, error: Exception) -> None:
        final = BadInput | Impossible | Undecided | DamagedScratch | PermissionError
        if isinstance(error, final) or is_full(error):
            raise error
        self.next_worker_check = 0  # a worker that has just joined or left may be the cause
        if isinstance(error, _Lost) and attempt.losses < MOST_LOSSES:
            attempt.losses += 1
            self.again.append(attempt)
        elif not isinstance(error, Crashes | _Lost) and attempt.errors < len(ERROR_PAUSES):
            attempt.not_before = time.monotonic() + ERROR_PAUSES[attempt.errors]
            attempt.errors += 1
            self.again.append(attempt)
        else:
            task = attempt.task
            reason = error if isinstance(error, JobFailed) else f"{type(error).__name__}: {error}"
            message = f"Part {task.number} of the stage `{task.stage.name}` failed: {reason}"
            self.failures[task.number] = message
            log.warning(message)
            if len(self.failures) >= MOST_FAILED_PARTS:
                self.raise_failures()


def _history_trimmer() -> Callable[[Any], None]:
    """A scheduler keeps one and the same note about every future that was ever submitted."""

    def trim(dask_scheduler: Any) -> None:  # nested, to travel by value
        with suppress(AttributeError, KeyError, TypeError):
            for span in dask_scheduler.extensions["spans"].spans.values():
                if span.metadata:
                    notes = span.metadata["collections"]
                    notes[1:] = [note for note in notes[1:] if note != {"type": "Future"}]

    return trim


class _Lost(JobFailed):
    """A part or its result went down with a worker."""


def _on_worker(task: Task, token: str, demands: tuple[Any, ...]) -> Done | Exception:
    """An error is returned, not raised, to tell it from Dask's own and keep it off the logs."""
    worker, key = get_worker(), thread_state.key

    def checkpoint() -> None:
        state = worker.state.tasks.get(key)
        if state is None or state.state == "cancelled":
            raise JobFailed("its driver no longer wants it")

    try:
        if complaint := unfitness(*demands):
            raise JobFailed(f"Worker {worker.address} {complaint}")
        with _compiling_told(worker), _crashes_counted(task, token):
            return perform(task, worker.address, checkpoint)
    except Exception as error:
        return error


def _crashes_counted(task: Task, token: str) -> Any:
    # A verification's own scratch is the only place where it may write.
    store = task.dataset.store if task.finished else task.dataset.scratch.store
    return crash_counted(store, f"{token}-{task.stage.name}-{task.number}")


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


def _log_compiling(event: tuple[float, str]) -> None:
    logging.getLogger("gridwright.compile").info(event[1], extra={"forwarded": True})
