"""A job's state, and the request to stop it, through its folder alone."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, islice

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.dataset.manifest import (
    MANIFEST,
    SPARE,
    WORKFLOW,
    read_manifest,
    read_manifest_or_spare,
)
from gridwright.dataset.parts import part_name
from gridwright.dataset.runs import (
    CANCEL,
    RunRecord,
    State,
    last_verification,
    latest_run,
    read_run,
)
from gridwright.dataset.workflow import Workflow, is_workflow
from gridwright.runtime.folder.verifications import verifications
from gridwright.runtime.progress import Progress
from gridwright.storage import Store, filesystem, joined
from gridwright.units import counted
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")

LISTED_MEMBERS = 12
MOST_LEVELS, MOST_FOLDERS = 8, 100_000
"""How far below a folder jobs are looked for, and in how many folders."""


@dataclass(frozen=True)
class VerifyStatus:
    """A dataset's verification: one that runs or was stopped, or else the last that ended."""

    state: State
    progress: str | None = None
    error: str | None = None
    ok: bool | None = None
    faults: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.state != "complete":
            return ", ".join(filter(None, (self.state, self.progress, self.error)))
        if self.ok:
            return "complete, no faults"
        return f"complete, {counted(len(self.faults), 'fault')}, first: {''.join(self.faults[:1])}"


@dataclass(frozen=True)
class StepStatus:
    """A workflow's step, or a member of one. It has a job's states, or pending or impossible."""

    name: str
    kind: str
    state: str
    rows: int | None = None
    progress: str | None = None
    reason: str | None = None
    fraction_done: float | None = None

    @property
    def is_done(self) -> bool:
        """That a member of a sweep is impossible is a result."""
        return self.state == "complete" or (self.state == "impossible" and "/" in self.name)

    def __str__(self) -> str:
        rows = None if self.rows is None else counted(self.rows, "row")
        facts = ", ".join(filter(None, (self.state, self.kind, rows, self.progress)))
        return f"{self.name}: {facts}" + (f": {self.reason}" if self.reason else "")


def step_lines(steps: Sequence[StepStatus]) -> Iterator[str]:
    """Of a large sweep, only a count and the first members that are not simply complete."""
    for name, group in groupby(steps, lambda step: step.name.partition("/")[0]):
        if len(members := list(group)) > LISTED_MEMBERS:
            states = Counter(member.state for member in members)
            yield f"  {name}: {', '.join(f'{n:,} {state}' for state, n in states.items())}"
            members = [m for m in members if m.state not in ("complete", "pending")]
        yield from (f"  {member}" for member in members[:LISTED_MEMBERS])


@dataclass(frozen=True)
class Status:
    """`parts` and `parts_done` count `data/`; the `stage` fields, the stage that ran last."""

    out: str
    kind: str
    state: State
    parts_done: int
    parts: int
    stage: str | None
    stage_parts_done: int | None
    stage_parts: int | None
    rate: float | None
    """So many `unit` a second, while the job runs."""
    unit: str | None
    seconds_left: float | None
    error: str | None
    warnings: tuple[str, ...]
    owner: str | None = None
    started: str | None = None
    """When the first run began, in ISO 8601. The other facts are those of the latest run."""
    ended: str | None = None
    scheduler: str | None = None
    priority: int = 0
    verification: VerifyStatus | None = None
    steps: tuple[StepStatus, ...] = ()
    found: int | None = None
    """So many of the `wanted` rows, while a hunt climbs."""
    wanted: int | None = None
    fraction_done: float | None = None
    """Of the work of an unfinished job that can tell. `seconds_left` is then the whole job's."""

    @property
    def is_busy(self) -> bool:
        """Whether the job or a verification of it is running."""
        return "running" in (self.state, self.verification and self.verification.state)

    @property
    def progress(self) -> str:
        facts = [f"{self.parts_done:,}/{self.parts:,} {'steps' if self.steps else 'parts'}"]
        is_one_of_many = self.fraction_done is not None or self.stage_parts != self.parts
        if self.stage and is_one_of_many:
            facts.append(f"stage {self.stage} at {self.stage_parts_done:,}/{self.stage_parts:,}")
        shared = {name: getattr(self, name) for name in Progress._fields}
        return ", ".join(filter(None, [*facts, Progress(**shared).pace]))

    def lines(self, in_full: bool = False) -> Iterator[str]:
        """The same for people."""
        yield f"{self.out}: {self.state}, {self.kind}, {self.progress}"
        names = ("owner", "started", "ended", "scheduler", "priority") if in_full else ()
        if known := [f"{name} {value}" for name in names if (value := getattr(self, name))]:
            yield f"  {', '.join(known)}"
        yield from step_lines(self.steps)
        if any(step.reason and not step.is_done for step in self.steps):
            pass  # they have said why
        elif self.error:
            yield f"  error: {self.error}"
        elif self.warnings and self.state != "complete":
            yield f"  last warning: {self.warnings[-1]}"
        if self.verification:
            yield f"  verification: {self.verification}"


def status(store: Store, despite_damage: bool = False) -> Status:
    # In this order, a run that ends between the readings is seen to be complete.
    run = last_run(store)
    manifest = read_manifest_or_spare(store)[0] if despite_damage else read_manifest(store)
    parts = manifest.tables[DATA].parts
    numbers = [number for number in Dataset.at(store).parts() if number < parts]
    done = len(numbers)
    if not store.can_list:  # then the numbers are only promised
        done = sum(store.each(store.exists, (part_name(DATA, number) for number in numbers)))
    kind = str(manifest.job.get("kind"))
    return run_status(store, run, kind, (done, parts), manifest.digest, manifest.complete)


def jobs_below(parent: Store) -> list[Store]:
    """The folders of the jobs below a folder. There are none below a job's own."""
    if not parent.can_list or any(map(parent.exists, (MANIFEST, SPARE, WORKFLOW))):
        return []
    (files, root), found = filesystem(parent.root), []
    walk = files.walk(root, maxdepth=MOST_LEVELS + 1)
    for path, folders, names in islice(walk, MOST_FOLDERS):
        if MANIFEST in names or WORKFLOW in names:
            store = Store.at(joined(parent.root, path.removeprefix(root).strip("/")))
            if _is_ours(store):
                found.append(store)
                folders.clear()
        folders[:] = sorted(name for name in folders if not name.startswith("."))
    if next(walk, None):
        log.warning(f"Only the first {MOST_FOLDERS:,} folders in {parent.root} were looked at.")
    return found


def ask_to_stop(store: Store) -> None:
    """Ask the run in a folder and its verifications to stop. What has ended is left as it is."""
    for folder, run in (store, last_run(store)), *verifications(store):
        if run.state == "running":  # a silent run too: its cluster may yet bring it back
            folder.publish(CANCEL, b"")


def run_status(
    store: Store,
    run: RunRecord,
    kind: str,
    counts: tuple[int, int],
    content: str,
    is_complete: bool = True,
    steps: tuple[StepStatus, ...] = (),
) -> Status:
    """`counts` are the parts that are done and all of them, and `content` a manifest's digest."""
    state, error, (done, parts) = _state(store, run), run.error, counts
    if is_complete and done == parts and state != "running":
        state, error = "complete", None
    elif state == "complete":
        state, error = "interrupted", "Parts have gone missing since the job was completed."
    progress = run.progress if state != "complete" else {}
    pace = progress if state == "running" else {}
    return Status(
        out=store.root,
        kind=kind,
        state=state,
        parts_done=done,
        parts=parts,
        stage=progress.get("stage"),
        stage_parts_done=progress.get("parts_done"),
        stage_parts=progress.get("parts"),
        rate=pace.get("rate"),
        unit=pace.get("unit"),
        seconds_left=pace.get("seconds_left"),
        error=error,
        warnings=run.notes,
        owner=run.owner,
        started=_moment(min(run.started, read_run(store, 1).started)) if run.number else None,
        ended=None if state == "running" else _moment(run.heartbeat),
        scheduler=run.scheduler,
        priority=run.priority,
        verification=_verification(store, content),
        steps=steps,
        found=progress.get("found"),
        wanted=progress.get("wanted"),
        fraction_done=progress.get("fraction_done"),
    )


def _verification(store: Store, content: str) -> VerifyStatus | None:
    for folder, run in reversed(verifications(store)):
        if (state := _state(folder, run)) != "complete":
            progress = run.progress.copy()
            progress |= {} if state == "running" else {"seconds_left": None}
            text = str(Progress(**progress)) if run.progress else None
            return VerifyStatus(state, text, run.error)
    last = last_verification(store)
    if last and last.manifest == content:
        return VerifyStatus("complete", ok=last.ok, faults=last.faults)
    return None


def _state(folder: Store, run: RunRecord) -> State:
    state = run.true_state()
    is_silent = run.state == "running" and (state == "interrupted" or run.is_queued)
    return "cancelled" if is_silent and folder.exists(CANCEL) else state


def _moment(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def _is_ours(store: Store) -> bool:
    with suppress(BadInput, OSError):
        return bool(Workflow.read(store) if is_workflow(store) else read_manifest_or_spare(store))
    return False


def last_run(store: Store) -> RunRecord:
    if not store.can_list:
        return RunRecord(number=0, state="complete")
    return latest_run(store) or RunRecord(number=0, state="interrupted")
