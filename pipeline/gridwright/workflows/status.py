"""The state of a workflow and of its steps, through its folder alone."""

from contextlib import suppress
from dataclasses import replace

from gridwright.dataset.columns import DATA
from gridwright.dataset.workflow import Workflow
from gridwright.runtime import status as jobs
from gridwright.runtime.status import Status, StepStatus
from gridwright.storage import Store
from gridwright.workflows.steps import StoredStep, stored_steps
from gridwright_solvers.errors import BadInput

KIND = "workflow"


def workflow_status(store: Store) -> Status:
    """Its `parts` are its steps, with each member of a sweep counted."""
    run, workflow = jobs.last_run(store), Workflow.read(store)
    steps = tuple(map(step_status, stored_steps(store, workflow)))
    done = sum(step.is_done for step in steps)
    return jobs.run_status(store, run, KIND, (done, len(steps)), workflow.digest, steps=steps)


def step_status(stored: StoredStep) -> StepStatus:
    step, record = stored.step, stored.record()
    found = StepStatus(step.path, step.kind, "pending")
    if record.outcome in ("impossible", "failed"):
        return replace(found, state=record.outcome, reason=record.reason)
    if not step.is_job:
        is_there = record.outcome == "complete" and stored.results() is not None
        return replace(found, state="complete", rows=record.rows) if is_there else found
    with suppress(BadInput):
        job, manifest = jobs.status(stored.store), stored.manifest()
        rows = manifest.tables[DATA].rows if manifest and job.state == "complete" else None
        progress = None if rows is not None else job.progress
        found = replace(found, state=job.state, rows=rows, reason=job.error)
        return replace(found, progress=progress, fraction_done=job.fraction_done)
    return found
