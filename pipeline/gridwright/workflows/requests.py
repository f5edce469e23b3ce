"""From settings or a folder to the work that they stand for: a job's, or a workflow's."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from gridwright.dataset.workflow import Workflow, is_workflow
from gridwright.runtime.folder.verifications import VerifyOrder, stopped_verification
from gridwright.runtime.request import JobRequest, parse_request, stored_request
from gridwright.runtime.settings import Backend
from gridwright.runtime.verify import Verifying
from gridwright.storage import Store
from gridwright.workflows.folders import status
from gridwright.workflows.settings import has_steps
from gridwright_solvers.errors import BadInput

if TYPE_CHECKING:
    from gridwright.workflows.run import WorkflowRequest


def parse_work(
    settings: Mapping[str, Any], client: Any = None, **overrides: Any
) -> "JobRequest | WorkflowRequest":
    if not has_steps(settings) or overrides.get("kind"):
        return parse_request(settings, client, **overrides)
    from gridwright.workflows.run import WorkflowRequest

    return WorkflowRequest.parse(settings, client, **overrides)


def verifying(store: Store, repair: bool) -> Verifying:
    if not is_workflow(store):
        return Verifying(store, repair)
    from gridwright.workflows.verify import VerifyingWorkflow

    return VerifyingWorkflow(store, repair)


def stored_work(store: Store, backend: Backend) -> "JobRequest | WorkflowRequest":
    if not is_workflow(store):
        return stored_request(store.root, backend)
    from gridwright.workflows.run import WorkflowRequest

    return WorkflowRequest(Workflow.read(store), store, backend)


def stopped_verifying(store: Store) -> Verifying | None:
    """A verification that was stopped, if that is all that is left to resume."""
    if (folder := stopped_verification(store)) is None:
        return None
    repair = VerifyOrder.read(folder).repair
    with suppress(BadInput):
        if repair or status(store).state == "complete":
            return verifying(store, repair)
    return None
