"""Work that outlives the terminal: driven inside the cluster, or by a detached local process."""

import os
import pickle
import subprocess
import sys
import uuid
from collections.abc import Callable
from typing import Any

from gridwright.dataset.runs import Process, RunRecord
from gridwright.jobs.base import Job
from gridwright.runtime.detached import Detached
from gridwright.runtime.driver import Drive, drive_job
from gridwright.runtime.errors import storage_errors
from gridwright.runtime.folder.ownership import failure_recorded
from gridwright.runtime.folder.prepare import prepare
from gridwright.runtime.run import finished_manifest, take_folder
from gridwright.runtime.settings import Backend
from gridwright.runtime.status import Status, status
from gridwright.runtime.verify import Verifying
from gridwright.storage import Store, is_url


def submit(job: Job, store: Store, backend: Backend) -> Status:
    """Check everything that can be checked now, hand the job over, and return."""
    prepared = prepare(job, store, backend.until is not None)

    def begin(**fields: Any) -> tuple[Store, RunRecord]:
        return store, take_folder(prepared, store, **fields)

    if not finished_manifest(prepared, store):
        hand_over(begin, drive_job, backend, prepared.cpu_seconds)
    return status(store, despite_damage=True)


def submit_verification(verifying: Verifying, backend: Backend) -> None:
    cpu_seconds = verifying.prepare()
    with storage_errors(verifying.store):
        hand_over(verifying.begin, verifying.drive, backend, cpu_seconds)


def hand_over(
    begin: Callable[..., tuple[Store, RunRecord]],
    drive: Drive,
    backend: Backend,
    cpu_seconds: float,
) -> None:
    """`begin` starts a run with some fields in its record, and tells in which folder."""
    backend.require_time()
    if address := backend.existing():
        from gridwright.runtime.dask.cluster import existing
        from gridwright.runtime.dask.remote_driver import RemoteDriver

        with existing(address, backend.wait) as cluster:
            folder, record = begin(submission=uuid.uuid4().hex, **backend.recorded(cluster))
            with failure_recorded(folder, record):
                cluster.executor(folder, record)
                RemoteDriver(drive, folder, backend.wait).start(cluster.client(), record)
    else:
        folder, record = begin(**backend.recorded())
        with failure_recorded(folder, record):
            _detach(Detached(drive, folder, record, backend, cpu_seconds))


def _detach(work: Detached) -> None:
    """Start `detached` in a session of its own, and make the run its own."""
    root = work.folder.root
    log = os.devnull if is_url(root) else Store.at(root).location(work.log_name)
    # -P, because a file in the current folder must not be taken for one of our modules.
    command = [sys.executable, "-P", "-m", Detached.__module__]
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0)
    with os.fdopen(os.open(log, flags, 0o666), "ab") as output:
        child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True
        )
    record = work.record.model_copy(update={"process": Process.of(child.pid)})
    record.save(work.folder)
    assert child.stdin is not None
    with child.stdin:
        pickle.dump(work._replace(record=record), child.stdin)
    child.returncode = 0  # it is not ours to wait for
