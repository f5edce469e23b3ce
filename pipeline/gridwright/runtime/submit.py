"""Jobs that outlive the terminal: driven inside the cluster, or by a detached local process."""

import os
import subprocess
import sys
import uuid

from gridwright.dataset.runs import Process, RunRecord, run_name
from gridwright.jobs.base import Job
from gridwright.runtime.folder.ownership import failure_recorded
from gridwright.runtime.folder.prepare import prepare
from gridwright.runtime.run import finished_manifest, take_folder
from gridwright.runtime.settings import Backend
from gridwright.runtime.status import Status, status
from gridwright.storage import Store, is_url


def submit(job: Job, store: Store, backend: Backend) -> Status:
    """Check everything that can be checked now, hand the job over, and return."""
    prepared = prepare(job, store)
    if finished_manifest(prepared, store):
        return status(store)
    if backend.client or backend.scheduler:
        from gridwright.runtime.dask.cluster import existing
        from gridwright.runtime.dask.remote_driver import start_remote_driver

        with existing(backend.client or backend.scheduler, backend.wait) as cluster:
            record = take_folder(prepared, store, submission=uuid.uuid4().hex)
            with failure_recorded(store, record):
                cluster.executor(store, run_name(record.number))
                start_remote_driver(cluster.client(), store, record, backend.wait)
    else:
        record = take_folder(prepared, store)
        with failure_recorded(store, record):
            _detach(store, record, backend.embedded_workers())
    return status(store)


def _detach(store: Store, record: RunRecord, workers: int) -> None:
    """Start `detached` in a session of its own, and make the run its own."""
    log = os.devnull if is_url(store.root) else store.location(run_name(record.number, "log"))
    # -P, because a file in the current folder must not be taken for one of our modules.
    command = [sys.executable, "-P", "-m", "gridwright.runtime.detached", store.root, str(workers)]
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0)
    with os.fdopen(os.open(log, flags, 0o666), "ab") as output:
        child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True
        )
    record = record.model_copy(update={"process": Process.of(child.pid)})
    record.save(store)
    assert child.stdin is not None
    with child.stdin:
        child.stdin.write(record.model_dump_json().encode())
    child.returncode = 0  # it is not ours to wait for
