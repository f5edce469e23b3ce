"""Settings, from wherever they came, sorted into what to compute, where to put it, where to run."""

import logging
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from gridwright.jobs.base import Job
from gridwright.jobs.registry import parse_job
from gridwright.runtime.folder.prepare import Prepared, prepare
from gridwright.runtime.progress import OnProgress
from gridwright.runtime.run import Result, run, stored_job
from gridwright.runtime.settings import START_UP_SECONDS, Backend, Output
from gridwright.runtime.status import Status
from gridwright.runtime.submit import submit
from gridwright.storage import Store
from gridwright_solvers.errors import BadSetting, JobFailed

log = logging.getLogger("gridwright")

PLACE_KEYS = [*Output.declared(), *Backend.declared()]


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

    def run(self, on_progress: OnProgress | None = None) -> Result:
        return run(self.job, self.folder(), self.backend, on_progress)

    def submit(self) -> Status:
        return submit(self.job, self.folder(), self.backend)

    def forecast(self) -> "Forecast":
        return forecast(self)


def parse_request(settings: Mapping[str, Any], client: Any = None, **overrides: Any) -> JobRequest:
    """`overrides` win over `settings`. A value of None counts as not given."""
    fields, store, backend = sort_settings(settings, client, overrides)
    return JobRequest(parse_job(fields, other_keys=PLACE_KEYS), store, backend)


def sort_settings(
    settings: Mapping[str, Any], client: Any, overrides: Mapping[str, Any]
) -> tuple[dict[str, Any], Store | None, Backend]:
    """What to compute, where it goes, and where it runs."""
    fields = dict(settings)
    overrides = {key: value for key, value in overrides.items() if value is not None}
    if client is not None or overrides.keys() & {"workers", "scheduler"}:
        fields |= {"workers": None, "scheduler": None}
    fields |= overrides
    out = Output.parse({"out": fields.pop("out", None)}).out
    backend = parse_backend(client, **{key: fields.pop(key, None) for key in Backend.declared()})
    return fields, None if out is None else Store.at(out), backend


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
    backend = request.backend
    prepared = prepare(request.job, request.store, backend.until is not None)
    workers, start_up = workers_for(backend, prepared.cpu_seconds)
    seconds = None if backend.until is None else backend.until - time.time() - start_up
    prepared = by_deadline(prepared, workers, seconds)
    return Forecast(*prepared.estimate, workers, start_up + prepared.seconds_on(workers))


def by_deadline(prepared: Prepared, workers: int, seconds: float | None) -> Prepared:
    """The corpus that so many workers would close off after so long. Any other job is kept."""
    if seconds is None or seconds * workers >= prepared.cpu_seconds:
        return prepared
    rows = int(prepared.estimate.rows * seconds * workers / prepared.cpu_seconds)
    job = prepared.job.cut_to(max(rows, prepared.job.part_rows)) or prepared.job
    return Prepared(job, job.estimate(), prepared.stored)


def workers_for(backend: Backend, cpu_seconds: float) -> tuple[int, float]:
    """How many parts would be computed at once, and after how many seconds of starting up."""
    if cluster := backend.existing():
        return _threads_of(cluster) or backend.embedded_workers(), START_UP_SECONDS
    if backend.is_needless(cpu_seconds):
        return 1, 0
    return backend.embedded_workers(), START_UP_SECONDS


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
