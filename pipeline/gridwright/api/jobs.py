"""Jobs from Python.

A job is the path of a job file, or a mapping with the same keys. Keyword arguments overrule it:
`out`, `workers`, `scheduler`, `wait`, `priority`, or any of the job's own settings. `client` is a
`distributed.Client` that stays the caller's; without one or a scheduler, an embedded cluster lasts
for the call. Messages go to the logger `gridwright`.
"""

import os
from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from gridwright.api.arguments import as_location, wrong_type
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


def estimate(job: GivenJob, *, client: "Client | None" = None, **settings: Any) -> Forecast:
    """A job's rows, parts, bytes and seconds, as `--dry-run` gives them."""
    return forecast(_request(job, client, settings))


def lazy(job: GivenJob, **settings: Any) -> Any:
    """A tour or a corpus as a Dask dataframe, indexed by step or id. Nothing is computed yet."""
    from gridwright.api.frames import lazy_frame

    return lazy_frame(_request(job, None, settings).job.resolved(None))


def resume(folder: Location, *, client: "Client | None" = None, **cluster: Any) -> Result:
    """Finish the job that a folder holds."""
    request = stored_request(
        as_location("folder", folder), parse_backend(_checked(client), **cluster)
    )
    return running.run(request.job, request.folder(), request.backend)


@overload
def verify(
    folder: Location, *, detach: Literal[False] = False, repair: bool = False, **cluster: Any
) -> VerifyResult: ...
@overload
def verify(
    folder: Location, *, detach: Literal[True], repair: bool = False, **cluster: Any
) -> Status: ...
def verify(
    folder: Location,
    *,
    repair: bool = False,
    detach: bool = False,
    client: "Client | None" = None,
    **cluster: Any,
) -> VerifyResult | Status:
    """Check every row of a dataset, going on from where a verification was stopped.

    With `repair`, recompute the bad parts. With `detach`, return at once as `submit` does.
    """
    for name, value in ("repair", repair), ("detach", detach):
        if not isinstance(value, Integral | np.bool_):  # the text "no" would count as true
            raise wrong_type(name, value, "True or False")
    start = submission.submit_verification if detach else verification.verify
    return start(_store(folder), parse_backend(_checked(client), **cluster), bool(repair))


def status(folder: Location) -> Status | list[Status]:
    """A job's state and progress, from its folder alone. For a parent, a list of all its jobs'."""
    store = _store(folder)
    return [folders.status(job) for job in folders.jobs_below(store)] or folders.status(store)


def cancel(folder: Location) -> Status:
    """Stop a running job or its verification, keeping the finished parts."""
    return folders.await_stop(folders.ask_to_stop(_store(folder)))


def _request(job: GivenJob, client: "Client | None", settings: Mapping[str, Any]) -> JobRequest:
    if not isinstance(job, Mapping):
        job = read_job_file(as_location("job", job, "a job file's path, or a mapping of settings"))
    elif not all(isinstance(key, str) for key in job):
        raise wrong_type("job", job, "a mapping whose keys are the names of settings")
    return parse_request(job, _checked(client), **settings)


def _checked(client: "Client | None") -> "Client | None":
    """A finished job never reaches for its cluster, so it would not notice."""
    if client is not None:
        from distributed import Client

        if not isinstance(client, Client | str):
            raise wrong_type("client", client, "a running, synchronous distributed.Client")
    return client


def _store(folder: Location) -> Store:
    return Store.at(as_location("folder", folder))
