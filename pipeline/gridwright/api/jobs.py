"""Jobs from Python.

A job is the path of a job file, or a mapping with the same keys. Keyword arguments overrule it:
`out`, `workers`, `scheduler`, `wait`, or any of the job's own settings. `client` is a
`distributed.Client` that stays the caller's; without one or a scheduler, an embedded cluster lasts
for the call. Messages go to the logger `gridwright`.
"""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gridwright.jobs.job_file import read_job_file
from gridwright.runtime import run as running
from gridwright.runtime import status as folders
from gridwright.runtime import submit as submission
from gridwright.runtime import verify as verification
from gridwright.runtime.request import (
    Forecast,
    JobRequest,
    forecast,
    parse_backend,
    parse_request,
    stored_request,
)
from gridwright.runtime.run import Result
from gridwright.runtime.status import Status
from gridwright.runtime.verify import VerifyResult
from gridwright.storage import Store

if TYPE_CHECKING:
    from distributed import Client

Location = str | os.PathLike[str]
GivenJob = Location | Mapping[str, Any]


def run(job: GivenJob, *, client: "Client | None" = None, **settings: Any) -> Result:
    """Run a job, or what is left of it, and wait for the end."""
    request = _request(job, client, settings)
    return running.run(request.job, request.folder(), request.backend)


def submit(job: GivenJob, *, client: "Client | None" = None, **settings: Any) -> Status:
    """Start a job that goes on after this process has ended."""
    request = _request(job, client, settings)
    return submission.submit(request.job, request.folder(), request.backend)


def estimate(job: GivenJob, **settings: Any) -> Forecast:
    """A job's rows, parts, bytes and seconds, as `--dry-run` gives them."""
    return forecast(_request(job, None, settings))


def resume(folder: Location, *, client: "Client | None" = None, **cluster: Any) -> Result:
    """Finish the job that a folder holds."""
    request = stored_request(folder, parse_backend(client, **cluster))
    return running.run(request.job, request.folder(), request.backend)


def verify(
    folder: Location, *, repair: bool = False, client: "Client | None" = None, **cluster: Any
) -> VerifyResult:
    """Check every row of a dataset. With `repair`, recompute the bad parts."""
    return verification.verify(Store.at(folder), parse_backend(client, **cluster), repair)


def status(folder: Location) -> Status:
    """A job's state and progress, from its folder alone."""
    return folders.status(Store.at(folder))


def cancel(folder: Location) -> Status:
    """Stop a running job, keeping its finished parts."""
    return folders.cancel(Store.at(folder))


def _request(job: GivenJob, client: "Client | None", settings: Mapping[str, Any]) -> JobRequest:
    given = job if isinstance(job, Mapping) else read_job_file(os.fspath(job))
    return parse_request(given, client, **settings)
