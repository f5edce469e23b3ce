"""What a workflow's folder holds now: a reader for each dataset, and how each step ended."""

import os
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from gridwright.dataset.workflow import StepRecord, Workflow, WorkflowStep, is_workflow, read_record
from gridwright.storage import Store
from gridwright.views.reader import DatasetReader, folder_name
from gridwright_solvers.errors import BadInput


class ReadStep(NamedTuple):
    step: WorkflowStep
    record: StepRecord
    reader: DatasetReader | None

    @property
    def state(self) -> str:
        if self.record.outcome:
            return self.record.outcome
        return "complete" if self.reader and not self.reader.caveat else "unfinished"

    def facts(self) -> dict[str, Any]:
        """How it ended, and those of its totals that are single values."""
        is_whole = self.reader and self.state == "complete"
        rows = self.reader.rows() if self.reader and is_whole else self.record.rows
        totals = self.reader.manifest.totals if self.reader and is_whole else {}
        plain = {key: value for key, value in totals.items() if not isinstance(value, dict | list)}
        own = {"state": self.state, "reason": self.record.reason, "rows": rows}
        return own | {key: value for key, value in plain.items() if key not in own}


class WorkflowReader:
    def __init__(self, location: str | os.PathLike[str], only: str | None = None) -> None:
        """`only` is the name of the one step to read."""
        self.store = Store.at(location)
        self.workflow, self.name = Workflow.read(self.store), folder_name(self.store)
        wanted = (step for step in self.workflow.steps if only in (None, step.name))
        self.steps: dict[str, list[ReadStep]] = {}
        """Under each step's name, itself or its members."""
        for found in self.store.each(self._read, wanted):
            self.steps.setdefault(found.step.name, []).append(found)

    @property
    def caveat(self) -> str | None:
        ended = ("complete", "impossible")
        names = [
            name
            for name, members in self.steps.items()
            if any(member.step.is_job and member.state not in ended for member in members)
        ]
        if not names:
            return None
        return (
            f"This workflow is unfinished. Of {', '.join(names)}, only the parts that are written "
            "are read. `gridwright status` tells why."
        )

    def _read(self, step: WorkflowStep) -> ReadStep:
        record, reader = read_record(self.store, step), None
        if step.is_job and record.outcome != "impossible":
            with suppress(BadInput):
                reader = DatasetReader(self.store.location(step.path))
        return ReadStep(step, record, reader)


Source: TypeAlias = DatasetReader | WorkflowReader


def read_source(location: str | os.PathLike[str]) -> Source:
    return (WorkflowReader if is_workflow(Store.at(location)) else DatasetReader)(location)
