"""Settings, from wherever they came, sorted into what to compute, where to put it, where to run."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from gridwright.jobs.base import Job
from gridwright.jobs.registry import parse_job
from gridwright.runtime.folder.prepare import prepare
from gridwright.runtime.run import stored_job
from gridwright.runtime.settings import START_UP_SECONDS, Backend, Output
from gridwright.storage import Store
from gridwright_solvers.errors import BadSetting, JobFailed

log = logging.getLogger("gridwright")


class JobRequest(NamedTuple):
    job: Job
    store: Store | None
    backend: Backend

    def folder(self) -> Store:
        if self.store is None:
            raise BadSetting(
                "The job needs a folder to write to. Add `out`, which a job file may give too.",
                "out",
            )
        return self.store


def parse_request(settings: Mapping[str, Any], client: Any = None, **overrides: Any) -> JobRequest:
    """`overrides` win over `settings`. A value of None counts as not given."""
    fields = dict(settings)
    overrides = {key: value for key, value in overrides.items() if value is not None}
    if client is not None or overrides.keys() & {"workers", "scheduler"}:
        fields |= {"workers": None, "scheduler": None}
    fields |= overrides
    out = Output.parse({"out": fields.pop("out", None)}).out
    backend = parse_backend(client, **{key: fields.pop(key, None) for key in Backend.declared()})
    job = parse_job(fields, other_keys=[*Output.declared(), *Backend.declared()])
    return JobRequest(job, None if out is None else Store.at(out), backend)


def stored_request(folder: str | os.PathLike[str], backend: Backend) -> JobRequest:
    """The job that a folder holds. A folder is data, and so never chooses the scheduler."""
    store = Store.at(folder)
    return JobRequest(stored_job(store), store, backend)


def parse_backend(client: Any = None, **settings: Any) -> Backend:
    return Backend.parse(settings | {"client": client})


@dataclass(frozen=True)
class Forecast:
    """What a whole job would write, and about how long that takes on `workers`."""

    rows: int
    parts: int
    bytes: int
    cpu_seconds: float
    workers: int
    seconds: float


def forecast(request: JobRequest) -> Forecast:
    prepared, backend = prepare(request.job, request.store), request.backend
    if cluster := backend.existing():
        workers, start_up = _threads_of(cluster) or backend.embedded_workers(), START_UP_SECONDS
    elif backend.is_needless(prepared.cpu_seconds):
        workers, start_up = 1, 0
    else:
        workers, start_up = backend.embedded_workers(), START_UP_SECONDS
    return Forecast(*prepared.estimate, workers, start_up + prepared.cpu_seconds / workers)


def _threads_of(cluster: Any) -> int:
    """0, with a message, if the cluster's size cannot be told."""
    from gridwright.runtime.dask.cluster import count_threads

    try:
        threads, reason = count_threads(cluster), "The cluster has no workers just now."
    except JobFailed as error:
        threads, reason = 0, str(error)
    if not threads:
        log.warning(f"{reason} The time given is that for this machine's cores.")
    return threads
