"""Jobs from Python.

A job is the path of a job file, or a mapping with the same keys. Keyword arguments overrule it:
`out`, `workers`, `scheduler`, `wait`, or any of the job's own settings. `client` is a
`distributed.Client` that stays the caller's; without one or a scheduler, an embedded cluster lasts
for the call. Messages go to the logger `gridwright`.
"""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gridwright.jobs.registry import read_job_file
from gridwright.runtime import run as launch
from gridwright.runtime import status as folders
from gridwright.runtime import submit as submission
from gridwright.runtime import verify as verification
from gridwright.runtime.request import (
    Forecast,
    Request,
    forecast,
    parse_place,
    parse_request,
    stored_request,
)
from gridwright.runtime.run import Result
from gridwright.runtime.status import Status
from gridwright.runtime.verify import Verdict
from gridwright.storage import Store

if TYPE_CHECKING:
    from distributed import Client

Location = str | os.PathLike[str]
Settings = Location | Mapping[str, Any]


def run(job: Settings, *, client: "Client | None" = None, **settings: Any) -> Result:
    """Run a job, or what is left of it, and wait for the end."""
    request = _request(job, client, settings)
    return launch.run(request.job, request.folder(), request.place)


def submit(job: Settings, *, client: "Client | None" = None, **settings: Any) -> Status:
    """Start a job that goes on after this process has ended."""
    request = _request(job, client, settings)
    return submission.submit(request.job, request.folder(), request.place)


def estimate(job: Settings, **settings: Any) -> Forecast:
    """A job's rows, parts, bytes and seconds, as `--dry-run` gives them."""
    return forecast(_request(job, None, settings))


def resume(folder: Location, *, client: "Client | None" = None, **cluster: Any) -> Result:
    """Finish the job that a folder holds."""
    request = stored_request(folder, client, **cluster)
    return launch.run(request.job, request.folder(), request.place)


def verify(
    folder: Location, *, repair: bool = False, client: "Client | None" = None, **cluster: Any
) -> Verdict:
    """Check every row of a dataset. With `repair`, recompute the bad parts."""
    return verification.verify(Store.at(folder), parse_place(client, **cluster), repair)


def status(folder: Location) -> Status:
    """A job's state and progress, from its folder alone."""
    return folders.status(Store.at(folder))


def cancel(folder: Location) -> Status:
    """Stop a running job, keeping its finished parts."""
    return folders.cancel(Store.at(folder))


def _request(job: Settings, client: "Client | None", settings: Mapping[str, Any]) -> Request:
    given = job if isinstance(job, Mapping) else read_job_file(os.fspath(job))
    return parse_request(given, client, **settings)
