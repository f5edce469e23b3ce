"""A workflow's folder.

workflow.json            its steps, with each sweep spelt out into members
<step>/                  an ordinary dataset, or the file of an export or a report
<step>/<member>/         the same, for a sweep
log/                     its runs, as for a job
log/steps/<step>.json    with which settings a step was begun, and how it ended
log/inputs/              the rows that steps were given in memory, as Parquet files
"""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from gridwright.dataset.manifest import WORKFLOW, Record, digest, read_checked, with_checksum
from gridwright.dataset.runs import LOG
from gridwright.storage import Store

STEP_NAME = r"[A-Za-z][A-Za-z0-9_-]{0,63}"
MEMBER_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,99}"
VIEW_KINDS = ("export", "report")
"""The kinds of step that are no jobs, and write a file."""
REFERENCE = "@"


class WorkflowStep(Record):
    """A step, or one member of a step that is a sweep."""

    name: Annotated[str, Field(pattern=f"^{STEP_NAME}$")]
    member: Annotated[str, Field(pattern=f"^{MEMBER_NAME}$")] | None = None
    settings: dict[str, Any]
    """Its `kind` and its settings, in one spelling and with the defaults left out."""
    each: dict[str, Any] = Field(default_factory=dict)
    """The settings that set this member apart, as they were written."""
    needs: tuple[str, ...] = ()
    """The names of the steps that it reads."""
    locations: dict[str, str] = Field(default_factory=dict)
    """Where the files lie that it reads from outside the workflow, by their names."""
    until: str | None = None

    @property
    def path(self) -> str:
        return f"{self.name}/{self.member}" if self.member else self.name

    @property
    def kind(self) -> str:
        return str(self.settings["kind"])

    @property
    def is_job(self) -> bool:
        return self.kind not in VIEW_KINDS


class StepRecord(Record):
    """A step's dataset tells its own state. This is the rest."""

    settings: dict[str, Any] | None = None
    """Those that its results were begun with. None while its folder holds nothing of ours."""
    sources: dict[str, str] = Field(default_factory=dict)
    """For each step that it read, a digest of that one's job."""
    outcome: Literal["complete", "impossible", "failed"] | None = None
    reason: str | None = None
    rows: int | None = None


class Workflow(Record):
    format: int = 1
    steps: tuple[WorkflowStep, ...]
    """Each comes after those that it needs."""

    @classmethod
    def read(cls, store: Store) -> Self:
        return read_checked(cls, store, WORKFLOW)

    def save(self, store: Store, exclusive: bool = False) -> None:
        store.publish(WORKFLOW, with_checksum(self), exclusive=exclusive)

    @property
    def digest(self) -> str:
        return digest(self.model_dump(mode="json"))

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(step.name for step in self.steps))

    def named(self, names: Iterable[str]) -> list[WorkflowStep]:
        return [step for name in names for step in self.steps if step.name == name]


def is_workflow(store: Store) -> bool:
    try:
        return store.exists(WORKFLOW)
    except PermissionError:  # as a web server may answer for any file that it lacks
        return False


def step_store(store: Store, step: WorkflowStep) -> Store:
    return Store.at(store.location(step.path))


def read_record(store: Store, step: WorkflowStep) -> StepRecord:
    try:
        return StepRecord.model_validate_json(store.read(_record_name(step)))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return StepRecord()


def save_record(store: Store, step: WorkflowStep, record: StepRecord) -> None:
    store.publish(_record_name(step), record.model_dump_json(indent=2).encode())


def _record_name(step: WorkflowStep) -> str:
    return f"{LOG}/steps/{step.path}.json"
