"""What a workflow's file holds, besides where it writes and runs."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from gridwright.settings import Settings, switch


class WorkflowSettings(Settings):
    steps: dict[str, Any] | None = Field(None, description="A table of settings for each step.")
    redo: bool = switch("Replace the results of the workflow's stale steps.")


def has_steps(settings: Mapping[str, Any]) -> bool:
    """Whether a job file is a workflow. A tour has `steps` too, but also a `kind`."""
    return "kind" not in settings and "steps" in settings
