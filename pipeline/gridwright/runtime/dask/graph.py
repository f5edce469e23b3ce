"""Stages as a Dask task graph: a task for each missing part, then totals, then the next stage.

    sub-boards ──► totals ──► plan ──► parts ──► totals

A stage of many parts is submitted in slices, so that memory does not grow with it. A part that
fails, is lost or straggles gets a new task with no dependencies: storage holds all that it needs.
"""

import operator
import pickle
import queue
import re
import time
import uuid
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice, pairwise
from pathlib import PurePosixPath
from typing import Any

import dask
from dask.task_spec import Task
from distributed import Future

from gridwright.runtime.dask import on_worker
from gridwright.runtime.dask.stragglers import Stragglers
from gridwright.runtime.dask.tries import Tries
from gridwright.runtime.dask.worker_checks import WorkerChecks
from gridwright.runtime.errors import ClusterLost
from gridwright.runtime.progress import Done
from gridwright.runtime.tasks import Backlog
from gridwright.storage import Store

SLICE_PARTS = 1000
MOST_COPIES = 3
"""How many tasks a straggling part may have at once."""
CHECK_SECONDS, TICK_SECONDS, FETCH_SECONDS = 2, 0.2, 10
URGENT = 0.5

Leads = Mapping[tuple[Any, ...], float]
"""Keys, each with how far its task's priority lies above the job's, which is a whole number."""


@dataclass(frozen=True)
class DaskExecutor:
    workers: WorkerChecks
    priority: int
    terms: on_worker.RunTerms

    def map(
        self, backlogs: Sequence[Backlog], checkpoint: Callable[[], None]
    ) -> Generator[Done, None, None]:
        graphs = [_StageGraph(self, backlog) for backlog in backlogs]
        for graph, following in pairwise(graphs):
            graph.following = following
        try:
            for graph in graphs:
                yield from graph.results(checkpoint)
        finally:
            for graph in graphs:
                graph.withdraw()


class _StageGraph:
    """The tasks of one stage. The second item of a part's key is its number."""

    def __init__(self, executor: DaskExecutor, backlog: Backlog) -> None:
        self.following: _StageGraph | None = None
        self._executor, self._workers, self._backlog = executor, executor.workers, backlog
        self._upcoming: list[int] = []
        self._again: list[int] = []
        self._open: dict[int, dict[Future, Collection[str]]] = {}
        """Each unfinished part's tasks, with the workers to which each is confined, if any."""
        self._totals: dict[Future, list[int]] = {}
        """Each slice's totals. While they are wanted, the scheduler counts its finished parts."""
        self._failed: list[Future] = []
        self._landed: queue.SimpleQueue[Future] = queue.SimpleQueue()
        self._tries, self._stragglers = Tries(backlog.stage.name), Stragglers(self._workers)
        self._has_dependencies = self._is_disturbed = False
        """Once a task has come to nothing or was confined, no stage is made to depend on it."""
        # Dask answers a live key with its old result, so no two tasks may share one.
        self._run, self._serials, self._places = uuid.uuid4().hex, count(), count()

    def results(self, checkpoint: Callable[[], None]) -> Generator[Done, None, None]:
        due = time.monotonic() + CHECK_SECONDS
        while self._fill():
            checkpoint()
            if time.monotonic() >= due:
                self._check_workers()
                due = time.monotonic() + CHECK_SECONDS
            yield from self._collect()
        self._tries.raise_failures()

    def withdraw(self) -> None:
        """Take this stage's tasks off the cluster, and those that wait for them."""
        for future in chain(self._totals, self._failed, *self._open.values()):
            future.release()
        self._upcoming[:0] = sorted(self._open)
        self._open, self._totals, self._again, self._failed = {}, {}, [], []
        self._run, self._has_dependencies = uuid.uuid4().hex, False
        if self.following:
            self.following.withdraw()

    def _fill(self, after: Sequence[Future] = ()) -> bool:
        """Submit a slice before the last has drained, and then the next stage. False at the end."""
        workers, threads = self._workers, sum(self._workers.threads.values())
        self._is_disturbed |= bool(workers.avoided)
        # Confined tasks cannot go to a worker that joins later, so there are few at a time.
        size = 2 * threads if workers.avoided else max(SLICE_PARTS, 8 * threads)
        self._upcoming += islice(self._backlog.numbers, max(0, size + 1 - len(self._upcoming)))
        if workers.usable or not workers.avoided:
            self._repeat(self._again)
            self._again = []
            if self._upcoming and len(self._open) <= size // 2:
                self._submit_slice(self._upcoming[:size], after)
                del self._upcoming[:size]
        is_all_sent = self._open and not (self._upcoming or self._is_disturbed)
        if is_all_sent and self.following and not self.following._has_dependencies:
            self.following._has_dependencies = True
            self.following._fill(list(self._totals))
        return bool(self._open or self._upcoming)

    def _submit_slice(self, numbers: list[int], after: Sequence[Future]) -> None:
        for totals, parts in list(self._totals.items()):
            if self._open.keys().isdisjoint(parts):
                totals.release()
                del self._totals[totals]
        stage = self._backlog.stage.name
        keys = [(self._name(stage), number) for number in numbers]
        # A stage's first parts go before another job's later ones, so small jobs wait for no slice.
        leads = (max(0, 1 - next(self._places) / SLICE_PARTS) / 4 for _ in keys)
        futures = self._submit_parts(dict(zip(keys, leads, strict=True)), after)
        if len(futures) > 1:
            function = _opened(partial, on_worker.count_parts_and_rows)
            key = self._name(f"totals-{stage}"), next(self._serials)
            futures = self._map({key: URGENT}, [(function, *futures)])
        self._totals[futures[0]] = numbers

    def _repeat(self, numbers: list[int], shunned: Collection[str] = ()) -> None:
        """Give parts new tasks, ahead of the rest. The next stage waits for their old ones."""
        if numbers:
            self._is_disturbed = True
            if self.following:
                self.following.withdraw()
            name, serial = self._name(self._backlog.stage.name), next(self._serials)
            keys = [(name, number, serial) for number in numbers]
            self._submit_parts(dict.fromkeys(keys, URGENT), (), shunned)

    def _submit_parts(
        self, keys: Leads, after: Sequence[Future], shunned: Collection[str] = ()
    ) -> list[Future]:
        workers, (stage, finished, _) = self._workers, self._backlog
        work = pickle.dumps((stage, finished, bool(self.following) and not self._is_disturbed))
        function = _opened(on_worker.part_function, workers.needs, work, self._executor.terms)
        calls = [(function, key[1], *after) for key in keys]
        futures = self._map(keys, calls, shunned)
        allowed = self._allowed(shunned)
        for future in futures:
            self._open.setdefault(future.key[1], {})[future] = allowed
            future.add_done_callback(self._landed.put)
        return futures

    def _map(self, keys: Leads, calls: list[Any], shunned: Collection[str] = ()) -> list[Future]:
        """Unlike a graph's, the tasks of `Client.map` run in the order in which they are given."""
        priorities = {key: self._executor.priority + lead for key, lead in keys.items()}
        options = {"key": list(keys), "workers": self._allowed(shunned) or None, "fifo_timeout": 0}
        try:
            with dask.annotate(priority=priorities.get):
                arguments = zip(*calls, strict=True)
                return list(self._workers.client.map(operator.call, *arguments, **options))
        except Exception as error:
            raise ClusterLost from error

    def _allowed(self, shunned: Collection[str]) -> list[str]:
        workers = self._workers
        return sorted(workers.usable.difference(shunned)) if shunned or workers.avoided else []

    def _name(self, task: str) -> str:
        return f"{task_name(self._backlog.finished.folder, task)}-{self._run}"

    def _collect(self) -> list[Done]:
        """The parts that have finished. Any other whose last task has ended is tried again."""
        landed: list[Future] = []
        with suppress(queue.Empty):
            while True:
                landed.append(self._landed.get(timeout=0 if landed else TICK_SECONDS))
        landed = [future for future in landed if future in self._open.get(future.key[1], ())]
        client, fetched = self._workers.client, []
        if ready := [future for future in landed if future.status == "finished"]:
            with suppress(Exception):  # a result can go down with its worker
                fetched = client.sync(client.gather, ready, "skip", callback_timeout=FETCH_SECONDS)
        results = {done.number: done for done in on_worker.read_results(fetched)}
        for done in results.values():
            self._stragglers.note_part(done.seconds)
            for future in self._open.pop(done.number):
                future.release()
        if unfinished := [future for future in landed if future.key[1] not in results]:
            self._workers.examine_newcomers()
            for future in unfinished:
                self._recover(future, future.exception() if future.status == "error" else None)
        return list(results.values())

    def _recover(self, future: Future, error: Exception | None) -> None:
        number, tasks = future.key[1], self._open[future.key[1]]
        self._is_disturbed, is_excused = True, not tasks[future] and bool(self._workers.unfit)
        # An error that ends the stage is raised while its task is open, so that it is withdrawn.
        goes_on = len(tasks) > 1 or self._tries.allow_another(number, error, is_excused)
        del tasks[future]
        if goes_on:
            self._again += [] if tasks else [number]
            future.release()
        else:
            self._failed.append(future)  # the dashboard shows a failure while it is wanted
            del self._open[number]

    def _check_workers(self) -> None:
        """Take parts away from workers that are gone, and copy those that straggle."""
        workers = self._workers
        workers.refresh()
        workers.require_workers()
        if workers.silent and self._has_dependencies:
            self.withdraw()  # what they wait for may lie on the silent worker
        stuck, usable = self._stragglers.look(), workers.usable
        stuck_keys, late = set().union(*stuck.values()), []
        for number, tasks in list(self._open.items()):
            for future, allowed in list(tasks.items()):
                if allowed and usable.isdisjoint(allowed):
                    self._recover(future, None)
            if 0 < len(tasks) < MOST_COPIES and all(task.key in stuck_keys for task in tasks):
                late.append(number)
        free = sum(workers.threads[worker] for worker in usable - stuck.keys())
        # A worker that still answers may only have a long part: it is copied once a thread is idle.
        if free and (workers.silent or len(self._open) - len(late) < free):
            self._repeat(late, stuck.keys())


def task_name(folder: Store, task: str) -> str:
    """How a key begins. The dashboard shows it up to the first hyphen that no word follows."""
    return re.sub(r"[^\w.]+", "_", PurePosixPath(folder.root).name) + f"/{task}"


def _opened(function: Callable[..., Any], *arguments: Any) -> Task:
    """An argument of a task, which the worker replaces by the result of this call."""
    return Task(None, pickle.loads, on_worker.sealed(function, *arguments))
