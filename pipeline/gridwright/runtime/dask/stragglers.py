"""Finding the workers that hold tasks and do not get on with them."""

import math
import time
from collections.abc import Hashable

from gridwright.runtime.dask.worker_checks import WorkerChecks, ask_scheduler

DRIVER = "driver"
"""Names the tasks that last as long as a submitted job, and take no thread of their worker."""
LEAST_PATIENCE_SECONDS = 20
PATIENCE_IN_PARTS = 4
"""A worker has stalled when it has finished nothing for this many times the longest part."""


class Stragglers:
    def __init__(self, workers: WorkerChecks) -> None:
        self._workers, self._longest = workers, 0.0
        self._held: dict[str, tuple[set[Hashable], float]] = {}
        """The keys of each worker's tasks, and since when they have been the same."""

    def note_part(self, seconds: float) -> None:
        self._longest = max(self._longest, seconds)

    def look(self) -> dict[str, set[Hashable]]:
        """Each worker that is silent or has stalled, with the keys of its tasks."""
        now, before, self._held = time.monotonic(), self._held, {}
        for worker, found in ask_scheduler(self._workers.client, "processing").items():
            keys = {key for key in found if not (isinstance(key, str) and f"/{DRIVER}-" in key)}
            held, since = before.get(worker, (None, now))
            self._held[worker] = keys, since if held == keys else now
        patience = max(LEAST_PATIENCE_SECONDS, PATIENCE_IN_PARTS * self._longest or math.inf)
        return {
            worker: keys
            for worker, (keys, since) in self._held.items()
            if keys and (worker in self._workers.silent or now - since > patience)
        }
