"""Where a job runs, and where it writes. Dask takes a second to import, so that is done late."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from gridwright.settings import Positive, Settings, option

if TYPE_CHECKING:
    from gridwright.runtime.driver import Cluster

MOST_WORKERS = 1024


def _location(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"`out` cannot be {value!r:.80}. Give a path or a URL, in quotes.")
    return os.fspath(value)


class Output(Settings):
    out: Annotated[str, BeforeValidator(_location)] | None = option(
        "DIR", "The dataset's folder: a path or a URL. Without it, a small job prints its answer."
    )


class Backend(Settings):
    """An embedded cluster of `workers`, unless a scheduler, a client or a cluster is given."""

    workers: Annotated[Positive, Field(le=MOST_WORKERS)] | None = option(
        "N", "Workers of the embedded cluster. Default: all cores."
    )
    scheduler: Annotated[str, Field(min_length=1)] | None = option(
        "ADDRESS", "Use the cluster of this Dask scheduler instead."
    )
    wait: Annotated[float, Field(ge=0, le=1e7)] = option(
        "SECONDS", "How long a cluster may be without workers, at the start or later.", default=60
    )
    client: Any = None
    """A `distributed.Client` that stays the caller's."""
    cluster: Any = None
    """A `Cluster` that has been reached already."""

    @model_validator(mode="after")
    def _one_cluster(self) -> Self:
        if sum(choice is not None for choice in (self.workers, self.scheduler, self.client)) > 1:
            raise ValueError(
                "`workers` sizes the embedded cluster, and `scheduler` or a client names an "
                "existing one. Give only one of them."
            )
        return self

    def embedded_workers(self) -> int:
        if hasattr(os, "sched_getaffinity"):
            return self.workers or len(os.sched_getaffinity(0))
        return self.workers or os.cpu_count() or 1

    def connect(self) -> "AbstractContextManager[Cluster]":
        if self.cluster:
            return nullcontext(self.cluster)
        from gridwright.runtime.dask.cluster import embedded, existing

        if self.client or self.scheduler:
            return existing(self.client or self.scheduler, self.wait)
        return embedded(self.embedded_workers(), self.wait)
