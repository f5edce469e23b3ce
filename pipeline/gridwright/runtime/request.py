"""Settings, from wherever they came, sorted into what to compute, where to put it, where to run."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from gridwright.jobs.base import Job
from gridwright.jobs.registry import parse_job, validate
from gridwright.runtime.settings import Place
from gridwright.runtime.folder.prepare import prepare
from gridwright.runtime.run import stored_job
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput

START_UP_SECONDS = 3
PART_OVERHEAD_SECONDS = 0.01

_PLACE_KEYS = ("workers", "scheduler", "wait")


class Request(NamedTuple):
    job: Job
    store: Store | None
    place: Place

    def folder(self) -> Store:
        if self.store is None:
            raise BadInput("The job needs a folder to write to. Add --out DIR, or the key `out`.")
        return self.store


def parse_request(settings: Mapping[str, Any], client: Any = None, **overrides: Any) -> Request:
    """`overrides` win over `settings`. A value of None counts as not given."""
    overrides = {key: value for key, value in overrides.items() if value is not None}
    fields = {key: value for key, value in settings.items() if value is not None}
    if client is not None or overrides.keys() & {"workers", "scheduler"}:
        fields = {
            key: value for key, value in fields.items() if key not in ("workers", "scheduler")
        }
    fields |= overrides
    out = fields.pop("out", None)
    if not isinstance(out, str | os.PathLike | None):
        raise BadInput(f"`out` cannot be {out!r}. Give a path or a URL, in quotes.")
    place = parse_place(client, **{key: fields.pop(key, None) for key in _PLACE_KEYS})
    job = parse_job(fields, other_keys=("out", *_PLACE_KEYS))
    return Request(job, None if out is None else Store.at(out), place)


def stored_request(folder: str | os.PathLike[str], client: Any = None, **place: Any) -> Request:
    """The job that a folder holds. A folder is data, and so never chooses the scheduler."""
    store = Store.at(folder)
    return Request(stored_job(store), store, parse_place(client, **place))


def parse_place(client: Any = None, **settings: Any) -> Place:
    given = {key: value for key, value in settings.items() if value is not None}
    return validate(Place, given | {"client": client})


@dataclass(frozen=True)
class Forecast:
    """What a whole job would write, and about how long that takes on `workers`."""

    rows: int
    parts: int
    bytes: int
    cpu_seconds: float
    workers: int
    seconds: float


def forecast(request: Request) -> Forecast:
    rows, parts, size, cpu_seconds = prepare(request.job, request.store).estimate
    workers = request.place.embedded_workers()
    seconds = START_UP_SECONDS + (cpu_seconds + parts * PART_OVERHEAD_SECONDS) / workers
    return Forecast(rows, parts, size, cpu_seconds, workers, seconds)
