"""Running a workflow, submitting it, and telling what it would cost."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from gridwright.dataset.runs import RunRecord
from gridwright.dataset.workflow import Workflow, WorkflowStep, is_workflow
from gridwright.runtime.deadline import Deadline
from gridwright.runtime.errors import storage_errors
from gridwright.runtime.folder.ownership import begin_run, failure_recorded, refuse_if_running
from gridwright.runtime.folder.prepare import Prepared
from gridwright.runtime.progress import OnProgress
from gridwright.runtime.request import PLACE_KEYS, by_deadline, sort_settings, workers_for
from gridwright.runtime.settings import Backend
from gridwright.runtime.status import Status, StepStatus
from gridwright.runtime.submit import hand_over
from gridwright.storage import Store
from gridwright.workflows.definition import parse_workflow
from gridwright.workflows.driver import Deadlines
from gridwright.workflows.plan import WorkflowPlan
from gridwright.workflows.settings import WorkflowSettings
from gridwright.workflows.status import workflow_status
from gridwright_solvers.errors import BadInput, BadSetting


@dataclass(frozen=True)
class WorkflowResult:
    out: str
    steps: tuple[StepStatus, ...]
    parts_computed: int
    seconds: float


@dataclass(frozen=True)
class StepForecast:
    """Exports and reports are not estimated, and have zeros."""

    name: str
    kind: str
    state: str
    reason: str | None
    rows: int = 0
    parts: int = 0
    bytes: int = 0
    cpu_seconds: float = 0


@dataclass(frozen=True)
class WorkflowForecast:
    """The times are those of the steps that are left."""

    steps: tuple[StepForecast, ...]
    rows: int
    parts: int
    bytes: int
    cpu_seconds: float
    workers: int
    seconds: float


class WorkflowRequest(NamedTuple):
    workflow: Workflow
    store: Store
    backend: Backend
    redo: bool = False

    @classmethod
    def parse(
        cls, settings: Mapping[str, Any], client: Any = None, **overrides: Any
    ) -> "WorkflowRequest":
        """Without `steps`, it is the workflow that the folder `out` holds."""
        fields, store, backend = sort_settings(settings, client, overrides)
        asked = WorkflowSettings.parse(fields, PLACE_KEYS)
        workflow = None if asked.steps is None else parse_workflow(asked.steps)
        if store is None:
            raise BadSetting("A workflow needs a folder to write to. Add `out`.", "out")
        return cls(workflow or Workflow.read(store), store, backend, asked.redo)

    def run(self, on_progress: OnProgress | None = None) -> WorkflowResult:
        """Run what is left of the workflow, and wait for the end."""
        started, computed = time.perf_counter(), 0
        if plan := self._plan():
            with self.backend.connect(plan.cpu_seconds) as cluster:
                record = self._begin(plan, **self.backend.recorded(cluster))[1]
                deadlines = Deadlines.of(self.workflow)
                computed = deadlines.drive(self.store, record, cluster, on_progress)
        steps = workflow_status(self.store).steps
        return WorkflowResult(self.store.root, steps, computed, time.perf_counter() - started)

    def submit(self) -> Status:
        if plan := self._plan():
            begin, drive = partial(self._begin, plan), Deadlines.of(self.workflow).drive
            hand_over(begin, drive, self.backend, plan.cpu_seconds)
        return workflow_status(self.store)

    def forecast(self) -> WorkflowForecast:
        plan = WorkflowPlan(self.store, self.workflow, self.backend.until is not None)
        workers, start_up = workers_for(self.backend, plan.cpu_seconds)
        if self.backend.until is not None or any(step.until for step in self.workflow.steps):
            plan = WorkflowPlan(self.store, self.workflow, True, partial(self._in_time, workers))
        steps = tuple(
            StepForecast(s.stored.step.path, s.stored.step.kind, s.state, s.reason, *estimate)
            for s in plan.steps
            for estimate in [s.prepared.estimate if s.prepared else ()]
        )
        rows, parts, size = (sum(getattr(s, n) for s in steps) for n in ("rows", "parts", "bytes"))
        seconds = start_up + plan.seconds_on(workers)
        return WorkflowForecast(steps, rows, parts, size, plan.cpu_seconds, workers, seconds)

    def _in_time(self, workers: int, step: WorkflowStep, prepared: Prepared) -> Prepared:
        ends = [self.backend.until, Deadline.read(step.until).from_now() if step.until else None]
        left = (end - time.time() for end in ends if end is not None)
        return by_deadline(prepared, workers, min(left, default=None))

    def _plan(self) -> WorkflowPlan | None:
        """None if the folder holds this very workflow, finished."""
        refuse_if_running(self.store)
        plan = WorkflowPlan(self.store, self.workflow, self.backend.until is not None)
        if not self.redo:
            plan.refuse_if_stale()
        is_done = all(step.state in ("complete", "impossible") for step in plan.steps)
        with suppress(BadInput, FileNotFoundError):
            is_same = is_done and Workflow.read(self.store) == self.workflow
            if is_same and workflow_status(self.store).state == "complete":
                return None
        self.backend.require_time()
        return plan

    def _begin(self, plan: WorkflowPlan, **fields: Any) -> tuple[Store, RunRecord]:
        store = self.store
        try:
            store.create()
            if not is_workflow(store):
                self.workflow.save(store, exclusive=True)
        except OSError as error:
            reason = error.strerror or error
            raise BadInput(
                f"Cannot write to {store.root}: {reason}. Choose another `out`."
            ) from None
        with storage_errors(store):
            record = begin_run(store, **fields)
            with failure_recorded(store, record):
                plan.clear_stale()
                for planned in plan.steps:
                    planned.stored.save_inputs()
                self.workflow.save(store)
        return store, record
