"""A command takes a folder for the file that made it, and the other way round."""

import os
from pathlib import Path
from typing import Any

from gridwright.jobs.job_file import read_job_file
from gridwright_solvers.errors import BadInput


def folder_of(location: str) -> str:
    """The folder itself, or the `out` of a job file."""
    path = Path(os.path.expanduser(location))  # noqa: PTH111 - raises no error
    if path.suffix.lower() != ".toml" or not path.is_file():
        return location
    if not isinstance(out := read_job_file(location).get("out"), str):
        raise BadInput(f"{location} names no folder with the key out. Give the folder instead.")
    return out


def settings_of(location: str) -> dict[str, Any]:
    """The settings in a job file. A workflow's folder stands for the workflow that it holds."""
    if "://" in location and location.lower().endswith(".toml"):
        raise BadInput("A job file must be on this machine. Download it, and give its path.")
    if not location.lower().endswith(".toml"):
        from gridwright.dataset.workflow import is_workflow
        from gridwright.storage import Store

        if is_workflow(Store.at(location)):
            return {"out": location, "steps": None}
    return read_job_file(location)
