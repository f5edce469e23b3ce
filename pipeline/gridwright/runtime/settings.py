"""Where a job runs, and where it writes. Dask takes a second to import, so that is done late."""

import logging
import math
import os
import time
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from gridwright.runtime.deadline import moment
from gridwright.settings import Positive, Settings, option
from gridwright_solvers.errors import BadSetting

if TYPE_CHECKING:
    from gridwright.runtime.driver import Cluster

log = logging.getLogger("gridwright")

MOST_WORKERS = 1024
START_UP_SECONDS = 3
"""About how long the embedded cluster takes to start."""
PATIENCE_SECONDS = 60
"""A short duration may run out while a job is checked, and is no mistake."""
SCHEDULER_VARIABLE = "DASK_SCHEDULER_ADDRESS"


def _location(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"`out` cannot be {value!r:.80}. Give a path or a URL, in quotes.")
    return os.fspath(value)


class Output(Settings):
    out: Annotated[str, BeforeValidator(_location)] | None = option(
        "DIR", "The dataset's folder: a path or a URL. Without it, a small job prints its answer."
    )


class Backend(Settings):
    """An embedded cluster of `workers`, unless another is given or the work is too small."""

    workers: Annotated[Positive, Field(le=MOST_WORKERS)] | None = option(
        "N", "Workers of the embedded cluster. Default: all cores, and no cluster for a small job."
    )
    scheduler: Annotated[str, Field(min_length=1)] | None = option(
        "ADDRESS", f"Use the cluster of this Dask scheduler instead. Default: {SCHEDULER_VARIABLE}."
    )
    wait: Annotated[float, Field(ge=0, le=1e7)] = option(
        "SECONDS", "How long a cluster may be without workers, at the start or later.", default=60
    )
    priority: Annotated[int, Field(ge=-(10**6), le=10**6)] = option(
        "N", "On a shared cluster, the parts of a job with a higher number run first.", default=0
    )
    until: Annotated[float, BeforeValidator(moment)] | None = option(
        "WHEN",
        "A deadline: 07:00, 2026-12-26T07:00 or 8h. A corpus is then closed off at the rows that "
        "it has. Other work stops, and can be resumed.",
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

    def existing(self) -> Any:
        """The client or the scheduler's address that was asked for, if any."""
        if self.client or self.scheduler or not (address := os.environ.get(SCHEDULER_VARIABLE)):
            return self.client or self.scheduler
        if self.workers:
            log.info(
                f"`workers` asks for an embedded cluster, so {SCHEDULER_VARIABLE} is not used."
            )
            return None
        log.info(f"Using the scheduler in {SCHEDULER_VARIABLE}. `workers` would run the job here.")
        return address

    def embedded_workers(self) -> int:
        from dask.system import cpu_count  # it knows of affinity and of a container's quota

        return self.workers or int(cpu_count())

    def is_needless(self, cpu_seconds: float) -> bool:
        """Whether no cluster was asked for, and the work would be over before one had started."""
        return self.workers is None and cpu_seconds <= START_UP_SECONDS

    def connect(self, cpu_seconds: float = math.inf) -> "AbstractContextManager[Cluster]":
        """The workers for so much work."""
        from gridwright.runtime.driver import InProcess

        if self.cluster:
            return nullcontext(self.cluster)
        if not (cluster := self.existing()) and self.is_needless(cpu_seconds):
            return nullcontext(InProcess())
        from gridwright.runtime.dask.cluster import embedded, existing

        if cluster:
            return existing(cluster, self.wait)
        return embedded(self.embedded_workers(), self.wait)

    def recorded(self, cluster: "Cluster | None" = None) -> dict[str, Any]:
        """What a run's record says of where and how long it runs."""
        scheduler = cluster.scheduler if cluster else None
        return {"scheduler": scheduler, "priority": self.priority, "until": self.until}

    def require_time(self) -> None:
        if self.until is not None and self.until < time.time() - PATIENCE_SECONDS:
            raise BadSetting("The deadline `until` has passed. Give a later one, or none.", "until")
