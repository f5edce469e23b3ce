"""A driver that lives in the cluster, as a task that nobody waits for.

Dask starts a task again when its worker dies, but only three times. So a driver that finds itself
restarted hands the job over to a new task, which has three lives of its own.
"""

import logging
import time
import uuid

from distributed import Client, Reschedule, fire_and_forget, worker_client

from gridwright.dataset.manifest import MANIFEST
from gridwright.dataset.runs import CANCEL, RunRecord, latest_run, this_process
from gridwright.runtime.dask.cluster import DaskCluster
from gridwright.runtime.dask.worker_checks import WorkerChecks, portable, software, unfitness
from gridwright.runtime.driver import drive_job
from gridwright.runtime.errors import ClusterLost
from gridwright.runtime.folder.ownership import next_run
from gridwright.storage import Store
from gridwright_solvers.errors import GridwrightError, JobFailed

log = logging.getLogger("gridwright")

MOST_FRUITLESS_RESTARTS = 20
START_POLLS, POLL_SECONDS, RETRY_SECONDS = 40, 0.25, 3


def start_remote_driver(client: Client, store: Store, record: RunRecord, wait: float) -> None:
    """Submit the driver that follows the run `record`, and see it start if it does so soon."""
    _submit_driver(client, store, record, wait)
    for _ in range(START_POLLS):
        if (latest := latest_run(store)) and latest.number > record.number:
            return
        time.sleep(POLL_SECONDS)
    log.warning("The workers are busy. The job starts when one of them is free.")


def _submit_driver(client: Client, store: Store, after: RunRecord, wait: float) -> None:
    checks = WorkerChecks(client, wait, store, MANIFEST)
    checks.refresh(patient=True)
    # Only where it must be: a task that prefers dead workers is not woken by a new one.
    preferred = list(checks.threads) if checks.unfit else []
    future = client.submit(
        portable(_drive, store, after, software(), wait),
        key=f"driver-{uuid.uuid4().hex}",
        priority=100,
        workers=preferred or None,
        allow_other_workers=bool(preferred),
        retries=MOST_FRUITLESS_RESTARTS,
    )
    fire_and_forget(future)
    checks.refresh()  # a round trip, by which the task has left this process


def _drive(store: Store, after: RunRecord, wanted: dict[str, str], wait: float) -> None:
    if complaint := unfitness(wanted, store, MANIFEST):
        time.sleep(RETRY_SECONDS)
        raise JobFailed(f"This worker {complaint}")
    latest = latest_run(store)
    if latest is None or latest.submission != after.submission or latest.state != "running":
        return
    if store.exists(CANCEL):
        latest.model_copy(update={"state": "cancelled"}).save(store)
        return
    with worker_client() as client:
        if latest.number != after.number:
            _submit_driver(client, store, latest, wait)
        else:
            _follow(store, latest, DaskCluster(lambda: client, wait, remote=True))


def _follow(store: Store, latest: RunRecord, cluster: DaskCluster) -> None:
    fruitless = 0 if latest.parts_computed else latest.fruitless_restarts + 1
    if fruitless > MOST_FRUITLESS_RESTARTS:
        error = f"The driver's worker died {MOST_FRUITLESS_RESTARTS} times with no part finished."
        latest.model_copy(update={"state": "failed", "error": error}).save(store)
        return
    try:
        record = next_run(
            store,
            latest,
            process=this_process(),
            submission=latest.submission,
            fruitless_restarts=fruitless,
            notes=latest.notes,
        )
        drive_job(store, record, cluster)
    except ClusterLost:
        raise Reschedule from None  # this worker is closing, perhaps only to retire
    except GridwrightError as error:
        log.warning(f"{store.root}: {error}")
