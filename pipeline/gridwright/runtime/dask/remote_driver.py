"""A driver that lives in the cluster, as a task that nobody waits for.

Dask starts a task again when its worker dies, but only three times. So a driver that finds itself
restarted hands the job over to a new task, which has three lives of its own.

Dask takes minutes to give up a worker that is frozen. So a driver keeps a standby on another
worker, which submits a new driver when the heartbeat stops.
"""

import logging
import pickle
import random
import time
import uuid
from concurrent import futures
from contextlib import suppress
from typing import Any, NamedTuple

import dask
from distributed import Client, Future, Reschedule, fire_and_forget, get_worker, worker_client

from gridwright.dataset.runs import CANCEL, RunRecord, latest_run, run_name, this_process
from gridwright.runtime.dask.cluster import DaskCluster
from gridwright.runtime.dask.graph import task_name
from gridwright.runtime.dask.on_worker import Needs, sealed
from gridwright.runtime.dask.stragglers import DRIVER
from gridwright.runtime.dask.worker_checks import WorkerChecks
from gridwright.runtime.driver import Drive
from gridwright.runtime.errors import ClusterLost
from gridwright.runtime.folder.ownership import next_run
from gridwright.runtime.software import software
from gridwright.storage import Store
from gridwright_solvers.errors import GridwrightError, JobFailed

log = logging.getLogger("gridwright")

MOST_FRUITLESS_RESTARTS = 20
DRIVER_PRIORITY = 10**9
"""Above that of any job's parts."""
LOOK_SECONDS, STANDBY_SECONDS = 2, 18
START_POLLS, POLL_SECONDS, RETRY_SECONDS = 40, 0.25, 3

_INHERITED = {"owner", "scheduler", "priority", "until", "submission", "notes"}


class RemoteDriver(NamedTuple):
    drive: Drive
    folder: Store
    wait: float

    def start(self, client: Client, record: RunRecord) -> None:
        """Submit the driver that follows the run `record`, and see it start if it does so soon."""
        if _allows_no_failures(client):
            note = (
                "This scheduler's allowed-failures is 0, so it does not restart a driver whose "
                "worker dies. If `gridwright status` says interrupted, resume the job."
            )
            log.warning(note)
            record.model_copy(update={"notes": (note,)}).save(self.folder)
        self._submit(client, record)
        for _ in range(START_POLLS):
            if not (latest := latest_run(self.folder)) or latest.number > record.number:
                return
            time.sleep(POLL_SECONDS)
        log.warning(note := "The workers are busy. The job starts when one of them is free.")
        record.model_copy(update={"is_queued": True, "notes": (note,)}).save(self.folder)

    def _submit(self, client: Client, after: RunRecord) -> None:
        workers = WorkerChecks(
            client, self.wait, Needs(software(), self.folder, run_name(after.number))
        )
        workers.examine_newcomers()
        # Only where it must be: a task that prefers dead workers is not woken by a new one.
        preferred = sorted(workers.usable) if workers.avoided else []
        options = {"workers": preferred or None, "allow_other_workers": bool(preferred)}
        call = sealed(self._run, after, workers.needs)
        fire_and_forget(self._task(client, call, retries=MOST_FRUITLESS_RESTARTS, **options))
        workers.refresh()  # a round trip, by which the task has left this process

    def _task(self, client: Client, call: bytes, **options: Any) -> Future:
        key = f"{task_name(self.folder, DRIVER)}-{uuid.uuid4().hex}"
        return client.submit(pickle.loads, call, key=key, priority=DRIVER_PRIORITY, **options)

    def _run(self, after: RunRecord, needs: Needs) -> None:
        if complaint := needs.complaint():
            time.sleep(RETRY_SECONDS)
            raise JobFailed(f"This worker {complaint}")
        latest = latest_run(self.folder)
        if latest is None or latest.submission != after.submission or latest.state != "running":
            return
        if self.folder.exists(CANCEL):
            latest.model_copy(update={"state": "cancelled"}).save(self.folder)
            return
        # What a task's own thread submits runs before all else of its priority, and out of order.
        with worker_client() as client, futures.ThreadPoolExecutor(1) as other_thread:
            step = self._follow if latest.number == after.number else self._submit
            driving, standby = other_thread.submit(step, client, latest), None
            while futures.wait([driving], LOOK_SECONDS).not_done:
                with suppress(ClusterLost):  # which the driver notices too
                    standby = self._keep_standby(client, standby, latest, needs)
            driving.result()

    def _keep_standby(
        self, client: Client, standby: tuple[Future, str] | None, after: RunRecord, needs: Needs
    ) -> tuple[Future, str] | None:
        """The standby's task and its worker, if there is another worker."""
        workers = WorkerChecks(client, self.wait, needs)
        workers.refresh()
        others = workers.usable - {get_worker().address}
        if standby and standby[1] in others and not standby[0].done():
            return standby
        if not others:
            return None
        worker, call = random.choice(sorted(others)), sealed(self._stand_by, after.number + 1)
        return self._task(client, call, workers=[worker]), worker

    def _stand_by(self, number: int) -> None:
        heartbeat, silences = None, 0
        with worker_client() as client:
            while (run := latest_run(self.folder)) and (run.number, run.state) == (
                number,
                "running",
            ):
                heartbeat, silences = run.heartbeat, (silences + 1) * (run.heartbeat == heartbeat)
                if silences * LOOK_SECONDS >= STANDBY_SECONDS:
                    self._submit(client, run)
                    return
                time.sleep(LOOK_SECONDS)

    def _follow(self, client: Client, latest: RunRecord) -> None:
        fruitless = 0 if latest.parts_computed else latest.fruitless_restarts + 1
        if fruitless > MOST_FRUITLESS_RESTARTS:
            error = (
                f"The driver's worker died {MOST_FRUITLESS_RESTARTS} times with no part finished."
            )
            latest.model_copy(update={"state": "failed", "error": error}).save(self.folder)
            return
        fields = latest.model_dump(include=_INHERITED) | {"fruitless_restarts": fruitless}
        cluster = DaskCluster(lambda: client, self.wait, latest.scheduler, remote=True)
        try:
            record = next_run(self.folder, latest, process=this_process(), **fields)
            self.drive(self.folder, record, cluster, None)
        except ClusterLost:
            raise Reschedule from None  # this worker is closing, perhaps only to retire
        except GridwrightError as error:
            log.warning(f"{self.folder.root}: {error}")


def _allows_no_failures(client: Client) -> bool:
    with suppress(Exception):  # a scheduler may block `run_function`
        setting = "distributed.scheduler.allowed-failures"
        return not client.run_on_scheduler(dask.config.get, setting)
    return False
