"""Jobs from Python.

A job is the path of a job file, or a mapping with the same keys. Keyword arguments overrule it:
`out`, `workers`, `scheduler`, `wait`, `priority`, `until`, or any of the job's own settings.
`client` is a `distributed.Client` that stays the caller's; without one or a scheduler, an embedded
cluster lasts for the call. `inputs` may be an array or a frame of puzzles. Messages go to the
logger `gridwright`.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, overload

from gridwright.api.arguments import as_location, as_switch, wrong_type
from gridwright.api.inputs import HeldInputs
from gridwright.runtime import run as running
from gridwright.runtime.request import Forecast, JobRequest, parse_backend
from gridwright.runtime.run import Result
from gridwright.runtime.status import Status, jobs_below
from gridwright.runtime.submit import submit_verification
from gridwright.runtime.verify import VerifyResult
from gridwright.storage import Store
from gridwright.workflows import folders
from gridwright.workflows.files import folder_of, settings_of
from gridwright.workflows.requests import parse_work, stopped_verifying, stored_work, verifying
from gridwright_solvers.errors import BadInput, JobFailed

if TYPE_CHECKING:
    from distributed import Client

    from gridwright.workflows.run import WorkflowForecast, WorkflowRequest, WorkflowResult

Location = str | os.PathLike[str]
GivenJob = Location | Mapping[str, Any]


def run(
    job: GivenJob, *, client: "Client | None" = None, **settings: Any
) -> "Result | WorkflowResult":
    """Run a job or a workflow, or what is left of it, and wait for the end."""
    with _request(job, client, settings) as request:
        return request.run()


def submit(job: GivenJob, *, client: "Client | None" = None, **settings: Any) -> Status:
    """Start a job or a workflow that goes on after this process has ended."""
    with _request(job, client, settings) as request:
        return request.submit()


def estimate(
    job: GivenJob, *, client: "Client | None" = None, **settings: Any
) -> "Forecast | WorkflowForecast":
    """A job's rows, parts, bytes and seconds, as `--dry-run` gives them."""
    with _request(job, client, settings) as request:
        return request.forecast()


def lazy(job: GivenJob, **settings: Any) -> Any:
    """A tour or a corpus as a Dask dataframe, indexed by step or id. Nothing is computed yet."""
    from gridwright.api.frames import lazy_frame

    with _request(job, None, settings) as request:
        if isinstance(request, JobRequest):
            return lazy_frame(request.job.resolved(None))
    raise BadInput("Only a tour or a corpus can be computed lazily, and this is a workflow.")


def resume(
    folder: Location, *, client: "Client | None" = None, **cluster: Any
) -> "Result | WorkflowResult":
    """Finish the job or the workflow that a folder holds, and a verification that was stopped."""
    store, backend = _store(folder), parse_backend(_checked(client), **cluster)
    if (verification := stopped_verifying(store)) and (faults := verification.run(backend).faults):
        raise JobFailed(f"The verification of {store.root} found faults. The first: {faults[0]}")
    return stored_work(store, backend).run()


def finish(folder: Location, *, client: "Client | None" = None, **cluster: Any) -> Result:
    """Close a stopped corpus off at the rows that it has."""
    return running.finish(_store(folder), parse_backend(_checked(client), **cluster))


def wait(folder: Location) -> Status:
    """Wait until nothing runs in a folder. Raises `JobFailed` unless its work is complete."""
    found, failure = folders.wait(_store(folder))
    if failure:
        raise failure
    return found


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
    repair, detach = as_switch("repair", repair), as_switch("detach", detach)
    work, backend = verifying(_store(folder), repair), parse_backend(_checked(client), **cluster)
    if not detach:
        return work.run(backend)
    submit_verification(work, backend)
    return folders.status(work.store, despite_damage=True)


def status(folder: Location) -> Status | list[Status]:
    """A job's state and progress, from its folder alone. For a parent, a list of all its jobs'."""
    store = _store(folder)
    return [folders.status(job, True) for job in jobs_below(store)] or folders.status(store)


def cancel(folder: Location) -> Status:
    """Stop a running job or its verification, keeping the finished parts."""
    return folders.await_stop(folders.ask_to_stop(_store(folder)))


@contextmanager
def _request(
    job: GivenJob, client: "Client | None", settings: Mapping[str, Any]
) -> "Iterator[JobRequest | WorkflowRequest]":
    """Inputs that lie in memory are held for as long as the request is in use."""
    if not isinstance(job, Mapping):
        job = settings_of(as_location("job", job, "a job file's path, or a mapping of settings"))
    elif not all(isinstance(key, str) for key in job):
        raise wrong_type("job", job, "a mapping whose keys are the names of settings")
    held, given = HeldInputs(), {key for key, value in settings.items() if value is not None}
    named = held.named({**job, **{key: settings[key] for key in given}})
    overrides = {key: named.pop(key) for key in settings if key in given}
    yield parse_work({**job, **named}, _checked(client), **overrides)


def _checked(client: "Client | None") -> "Client | None":
    """A finished job never reaches for its cluster, so it would not notice."""
    if client is not None:
        from distributed import Client

        if not isinstance(client, Client | str):
            raise wrong_type("client", client, "a running, synchronous distributed.Client")
    return client


def _store(folder: Location) -> Store:
    return Store.at(folder_of(as_location("folder", folder)))
