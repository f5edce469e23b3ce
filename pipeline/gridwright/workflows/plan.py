"""Matching a workflow to its folder: what is finished, what is stale, and what the rest costs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import REPORT, STAGES
from gridwright.dataset.manifest import MANIFEST, WORKFLOW
from gridwright.dataset.runs import LOG
from gridwright.dataset.workflow import StepRecord, Workflow, WorkflowStep, save_record
from gridwright.jobs.base import Expected, InputChanged
from gridwright.jobs.registry import parse_job
from gridwright.runtime.folder.closing import can_be_closed, drop_parts_past_the_end
from gridwright.runtime.folder.ownership import refuse_if_running
from gridwright.runtime.folder.prepare import Prepared, differences, prepare, reopen, require_free
from gridwright.runtime.folder.readme import README
from gridwright.storage import DRAFTS, Store, require_writable
from gridwright.units import first_few
from gridwright.workflows.definition import named_errors
from gridwright.workflows.status import step_status
from gridwright.workflows.steps import StoredStep, stored_steps
from gridwright.workflows.view_steps import check_view
from gridwright_solvers.errors import BadInput, GridwrightError, Impossible


class PlannedStep(NamedTuple):
    stored: StoredStep
    state: str
    """complete, impossible, stale or pending."""
    reason: str | None = None
    prepared: Prepared | None = None


@dataclass
class WorkflowPlan:
    """Made by reading alone."""

    store: Store
    workflow: Workflow
    has_deadline: bool = False
    shorten: Callable[[WorkflowStep, Prepared], Prepared] = lambda step, prepared: prepared
    """For an estimate: what a deadline would leave of a job."""
    steps: list[PlannedStep] = field(default_factory=list)
    _expected: dict[str, Expected] = field(default_factory=dict)
    _stale: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        require_writable(self.store.root)
        require_free(self.store, WORKFLOW)
        self._refuse_changed_shapes()
        for stored in stored_steps(self.store, self.workflow):
            with named_errors(stored.step.path):
                self.steps.append(planned := self._plan(stored))
            if planned.state == "stale":
                self._stale.add(stored.step.name)
            if prepared := planned.prepared:
                self._expected[stored.store.root] = Expected(prepared.job.table, _rows(prepared))

    @property
    def cpu_seconds(self) -> float:
        return sum(job.cpu_seconds for job in self._jobs_left())

    def seconds_on(self, workers: int) -> float:
        slowest = max((job.seconds_on(workers) for job in self._jobs_left()), default=0)
        return max(self.cpu_seconds / workers, slowest)

    def _jobs_left(self) -> list[Prepared]:
        return [s.prepared for s in self.steps if s.prepared and s.state in ("stale", "pending")]

    def refuse_if_stale(self) -> None:
        if stale := [f"{s.stored.step.path}: {s.reason}" for s in self.steps if s.state == "stale"]:
            lines = (f"  {line}" for line in first_few(stale))
            advice = "Nothing was changed. Run it with `redo` to replace their results."
            raise BadInput("\n".join(["These steps are stale:", *lines, advice]))

    def clear_stale(self) -> None:
        """Delete the results of the stale steps, but keep those that the new job can build on."""
        stale = [step.stored for step in reversed(self.steps) if step.state == "stale"]
        for stored in stale:
            refuse_if_running(stored.store)
        for stored in stale:
            record = StepRecord()
            if prepared := _same_rows(stored):
                reopen(prepared, stored.store)
                if can_be_closed(prepared.job):
                    drop_parts_past_the_end(stored.store, prepared.estimate.parts)
                record = StepRecord(settings=stored.claim)
            else:
                _delete_results(stored)
            save_record(self.store, stored.step, record)

    def _refuse_changed_shapes(self) -> None:
        """A sweep's members would lie inside the step's dataset, or the other way round."""
        earlier: dict[str, bool] = {}
        with suppress(BadInput, FileNotFoundError):
            earlier = _which_are_sweeps(Workflow.read(self.store))
        for name, is_sweep in _which_are_sweeps(self.workflow).items():
            if earlier.get(name, is_sweep) != is_sweep and self.store.list(name):
                raise BadInput(
                    f"The step {name} has results from when it was {'no' if is_sweep else 'a'} "
                    "sweep. Give it another name, or move its folder away."
                )

    def _plan(self, stored: StoredStep) -> PlannedStep:
        has_results = stored.results() is not None
        reason = self._staleness(stored) if has_results else None
        state = "stale" if reason else "pending"
        if not reason and stored.is_impossible() and stored.step.member:
            return PlannedStep(stored, "impossible", stored.record().reason)
        if has_results and not reason and step_status(stored).state == "complete":
            state = "complete"
        if not stored.step.is_job:
            if state != "complete":
                read = [self._expected.get(each.store.root) for each in stored.needed()]
                check_view(stored.step, self.workflow, read[0].table if read and read[0] else None)
            return PlannedStep(stored, state, reason)
        if has_results and not reason and (manifest := stored.manifest()):
            job = parse_job(manifest.job)
            return PlannedStep(stored, state, None, Prepared(job, job.estimate(), manifest))
        try:
            return PlannedStep(stored, state, reason, self._prepared(stored, is_new=not reason))
        except Impossible as proof:
            if not stored.step.member:
                raise
            return PlannedStep(stored, "stale" if reason else "impossible", reason or str(proof))

    def _prepared(self, stored: StoredStep, is_new: bool) -> Prepared:
        if not stored.step.needs:
            has_deadline = self.has_deadline or stored.step.until is not None
            prepared = prepare(stored.job(), stored.store if is_new else None, has_deadline)
            return self.shorten(stored.step, prepared)
        job = stored.job().expecting(self._expected)
        job = job.model_copy(update={"part_rows": job.part_rows or job.default_part_rows()})
        return Prepared(job, job.estimate(), None)

    def _staleness(self, stored: StoredStep) -> str | None:
        if (then := stored.record().settings or {}) != stored.claim:
            return differences(then, stored.claim, "{key} was {then} and is now {now}")
        if stale := self._stale.intersection(stored.step.needs):
            return f"it reads {min(stale)}, which is stale"
        if change := stored.change_of_sources():
            return change
        if stored.has_moved() and step_status(stored).state != "complete":
            return "it is unfinished, and the workflow's folder has been moved since it began"
        if stored.step.locations and (manifest := stored.manifest()):
            try:
                (job := parse_job(manifest.job)).resolved(job)
            except GridwrightError as error:  # a finished step does not need its files any more
                return "its input files have changed" if isinstance(error, InputChanged) else None
        return None


def _which_are_sweeps(workflow: Workflow) -> dict[str, bool]:
    return {step.name: bool(step.member) for step in workflow.steps}


def _same_rows(stored: StoredStep) -> Prepared | None:
    """The new job, if the folder's parts are its parts too, as with a corpus of another count."""
    if stored.step.is_job and not stored.step.needs and (manifest := stored.manifest()):
        held, job = parse_job(manifest.job), stored.job()
        with suppress(GridwrightError):
            if job.kind == held.kind:
                job = job.resolved(held.cut_to(1) or held)
                job = job.model_copy(update={"part_rows": held.part_rows})
                if job.identity() == held.identity():
                    return Prepared(job, job.estimate(), manifest)
    return None


def _delete_results(stored: StoredStep) -> None:
    """Only what the step wrote. Its manifest goes last, so that a second try finds the rest."""
    names = [stored.results()]
    if "" in names:
        tables = manifest.tables if (manifest := stored.manifest()) else {DATA: None}
        names = [*tables, README, REPORT, STAGES, DRAFTS, LOG, MANIFEST]
    for name in filter(None, names):
        stored.root.delete(f"{stored.step.path}/{name}")


def _rows(prepared: Prepared) -> int:
    known = prepared.stored.tables[DATA].rows if prepared.stored else None
    return prepared.estimate.rows if known is None else known
