"""What is done to a folder alike, whether it holds a job or a workflow."""

import time

from gridwright.dataset.manifest import read_manifest_or_spare
from gridwright.dataset.workflow import is_workflow
from gridwright.runtime import status as jobs
from gridwright.runtime.errors import Stopped
from gridwright.runtime.status import Status
from gridwright.storage import Store, require_writable
from gridwright_solvers.errors import JobFailed

CANCEL_POLLS, POLL_SECONDS = 120, 0.25
WAIT_SECONDS = 1
MOST_FAILED_LOOKS = 10
"""How often in a row storage may fail while a job is waited for."""


def status(store: Store, despite_damage: bool = False) -> Status:
    if not is_workflow(store):
        return jobs.status(store, despite_damage)
    from gridwright.workflows.status import workflow_status

    return workflow_status(store)


def ask_to_stop(store: Store) -> Store:
    if not is_workflow(store):
        read_manifest_or_spare(store)  # write into no other folder than a job's
    require_writable(store.root)
    jobs.ask_to_stop(store)
    return store


def await_stop(store: Store) -> Status:
    for _ in range(CANCEL_POLLS):
        if not (found := status(store, despite_damage=True)).is_busy:
            break
        time.sleep(POLL_SECONDS)
    return found


def wait(store: Store) -> tuple[Status, JobFailed | None]:
    """The status once nothing runs any more, and why it is no success if it is none."""
    found, failures = status(store), 0
    was_verifying = bool(found.verification and found.verification.state == "running")
    while found.is_busy:
        time.sleep(WAIT_SECONDS)
        try:
            found, failures = status(store), 0
        except OSError:
            if (failures := failures + 1) == MOST_FAILED_LOOKS:
                raise
    state, verification = found.state, found.verification
    if state == "complete" and verification and was_verifying and verification.state != state:
        state = verification.state
    elif state == "complete" and verification and verification.ok is False:
        state = "failed"
    if state == "complete":
        return found, None
    return found, (JobFailed if state == "failed" else Stopped)("\n".join(found.lines()))
