"""One step in its workflow's folder: its job, what it has stored, and what it was made from."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gridwright.dataset.folder import REPORT
from gridwright.dataset.manifest import Manifest, digest, find_manifest
from gridwright.dataset.runs import LOG
from gridwright.dataset.workflow import (
    REFERENCE,
    StepRecord,
    Workflow,
    WorkflowStep,
    read_record,
    save_record,
    step_store,
)
from gridwright.jobs.base import Job
from gridwright.jobs.registry import parse_job
from gridwright.jobs.sudoku.inputs.memory import IN_MEMORY, HeldFile, held_files, hold
from gridwright.storage import Store
from gridwright.workflows.definition import file_settings
from gridwright_solvers.errors import BadInput


@dataclass(frozen=True)
class StoredStep:
    root: Store
    workflow: Workflow
    step: WorkflowStep
    _held: list[HeldFile] = field(default_factory=list, compare=False, repr=False)

    @cached_property
    def store(self) -> Store:
        return step_store(self.root, self.step)

    @property
    def claim(self) -> dict[str, Any]:
        """All that decides the step's results, apart from the steps that it reads."""
        settings = {key: value for key, value in self.step.settings.items() if key != "part_rows"}
        return settings | ({"locations": self.step.locations} if self.step.locations else {})

    def record(self) -> StepRecord:
        return read_record(self.root, self.step)

    def update(self, **fields: Any) -> None:
        save_record(self.root, self.step, self.record().model_copy(update=fields))

    def manifest(self) -> Manifest | None:
        return find_manifest(self.store)

    def results(self) -> str | None:
        """The name, within the step's folder, of what the workflow has stored there."""
        if (settings := self.record().settings) is None:
            return None
        if "dataset" not in settings:
            return "" if self.store.list() else None
        file = settings.get("file", REPORT)
        return file if self.store.exists(file) else None

    def is_impossible(self) -> bool:
        record = self.record()
        return record.outcome == "impossible" and record.settings == self.claim

    def needed(self, names: tuple[str, ...] | None = None) -> list["StoredStep"]:
        """The steps and members that it reads, without those that are proven impossible."""
        steps = self.workflow.named(self.step.needs if names is None else names)
        stored = (StoredStep(self.root, self.workflow, step) for step in steps)
        return [each for each in stored if not each.is_impossible()]

    def sources(self) -> dict[str, str]:
        """A digest of the job of each dataset that it reads. A job stamps outside inputs itself."""
        manifests = {each.step.path: each.manifest() for each in self.needed()}
        for name, location in {} if self.step.is_job else self.step.locations.items():
            if found := find_manifest(Store.at(location)):
                manifests[name] = found
        return {path: digest(found.job) if found else "" for path, found in manifests.items()}

    def change_of_sources(self) -> str | None:
        then, now = self.record().sources, self.sources()
        # A finished export does not need a dataset from outside any more.
        if now == then or not (now or self.step.needs):
            return None
        return f"what it read of {', '.join(self.step.needs or now)} has changed since"

    def has_moved(self) -> bool:
        """Whether its job looks for the steps that it reads where they no longer are."""
        job = manifest.job if self.step.is_job and (manifest := self.manifest()) else {}
        stored = [job[key] for key in file_settings(job["kind"]) if key in job] if job else []
        locations = {location for found in stored for location in found["locations"]}
        return bool(job) and any(each.store.root not in locations for each in self.needed())

    def save_inputs(self) -> None:
        """Keep what the step reads from this process's memory, since another may run it."""
        for name, path in self._inputs_in_memory().items():
            if file := held_files.get(name):
                self.root.publish(path, file.content)

    def _inputs_in_memory(self) -> dict[str, str]:
        """Where in the workflow's folder each is kept."""
        names = (name for name in self.step.locations if name.startswith(IN_MEMORY))
        return {name: f"{LOG}/inputs/{name.removeprefix(IN_MEMORY)}.parquet" for name in names}

    def job(self) -> Job:
        """As the file asks for it. A step is read under its name within the workflow's folder."""
        for name, path in self._inputs_in_memory().items():
            with suppress(FileNotFoundError):  # the job itself tells of what is lost or damaged
                self._held.append(held_files.get(name) or hold(self.root.read(path)))
        settings = dict(self.step.settings)
        for key in settings.keys() & {*file_settings(self.step.kind)}:
            found: list[tuple[str, str]] = []
            for name in settings[key]["names"]:
                if name.startswith(REFERENCE):
                    needed = self.needed((name.removeprefix(REFERENCE),))
                    found += [(each.step.path, each.store.root) for each in needed]
                else:
                    found.append((name, self.step.locations[name]))
            if not found:
                raise BadInput(f"Every member of what `{key}` names is impossible.")
            settings[key] = dict(zip(("names", "locations"), zip(*found, strict=True), strict=True))
        return parse_job(settings)


def stored_steps(root: Store, workflow: Workflow) -> list[StoredStep]:
    return [StoredStep(root, workflow, step) for step in workflow.steps]
