"""The steps that are no jobs: `export` and `report`."""

from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator

from gridwright.dataset.columns import Table
from gridwright.dataset.folder import REPORT
from gridwright.dataset.workflow import REFERENCE, Workflow, WorkflowStep, step_store
from gridwright.settings import Settings, argument
from gridwright.storage import Store
from gridwright.views.export.settings import ExportSettings
from gridwright.views.reader import DatasetReader
from gridwright.views.workflow_reader import WorkflowReader
from gridwright_solvers.errors import BadInput


def _within_the_step(file: str) -> str:
    path = PurePosixPath(file)
    if not path.parts or path.is_absolute() or ".." in path.parts or "://" in file or "\\" in file:
        raise BadInput(f"{file!r:.60} is not a name within the step's folder, such as puzzles.csv.")
    return str(path)


FileName = Annotated[str, AfterValidator(_within_the_step)]


class ReportStep(Settings):
    dataset: str = argument("DIR", "What is read: @NAME for a step, or a dataset's folder.")
    file: FileName = argument("FILE", "The page, within the step's folder.", REPORT)


class ExportStep(ExportSettings):
    dataset: str = argument("DIR", "What is read: @NAME for a step, or a dataset's folder.")
    file: FileName = argument("FILE", "The file or folder to write, within the step's folder.")


VIEW_SETTINGS: dict[str, type[ReportStep | ExportStep]] = {
    "export": ExportStep,
    "report": ReportStep,
}


def view_settings(step: WorkflowStep) -> ReportStep | ExportStep:
    given: dict[str, Any] = {key: value for key, value in step.settings.items() if key != "kind"}
    return VIEW_SETTINGS[step.kind].parse(given)


def check_view(step: WorkflowStep, workflow: Workflow, table: Table | None) -> None:
    """Refuse what can be seen to be wrong before there are any rows in `table`."""
    from gridwright.views.export.export import check_export

    settings = view_settings(step)
    if not step.needs:
        DatasetReader(step.locations[settings.dataset])
    if isinstance(settings, ExportStep):
        is_sweep = any(each.member for each in workflow.named(step.needs))
        check_export(settings, is_sweep, table.schema if table and not is_sweep else None)


def write_view(store: Store, step: WorkflowStep, workflow: Workflow) -> int | None:
    """Write the step's file over any that it wrote before. An export tells its rows."""
    from gridwright.views.export.export import export, export_sweep
    from gridwright.views.report.page import write_report

    settings, reader = view_settings(step), _reader(store, step, workflow)
    file = step_store(store, step).location(settings.file)
    if isinstance(settings, ReportStep):
        write_report(reader, file, force=True)
        return None
    asked = settings.model_copy(update={"file": file, "force": True})
    if isinstance(reader, WorkflowReader):
        return export_sweep(reader, asked)
    return export(reader, asked).rows


def _reader(store: Store, step: WorkflowStep, workflow: Workflow) -> DatasetReader | WorkflowReader:
    dataset = step.settings["dataset"]
    if not dataset.startswith(REFERENCE):
        return DatasetReader(step.locations[dataset])
    first = workflow.named(step.needs)[0]
    if first.member:
        return WorkflowReader(store.root, first.name)
    return DatasetReader(store.location(first.path))
