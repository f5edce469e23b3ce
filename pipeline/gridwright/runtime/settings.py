"""Where a job runs. Dask is imported only if it is needed, because that takes a second."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple, Protocol, Self

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, model_validator

from gridwright.jobs.base import Positive
from gridwright.runtime.driver import Executor
from gridwright.storage import Store

MOST_WORKERS = 1024


class Site(Protocol):
    """A place that has been reached."""

    def executor(self, store: Store, witness: str, submission: str | None = None) -> Executor:
        """An executor whose workers can all see the file `witness` in `store`."""


class Place(BaseModel):
    """An embedded cluster of `workers`, unless a scheduler, a client or an executor is given."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    workers: Positive | None = Field(None, le=MOST_WORKERS)
    scheduler: str | None = Field(None, min_length=1)
    wait: float = Field(60, ge=0, le=1e7)
    """How many seconds to wait for a cluster that has no workers."""
    client: SkipValidation[Any] = None
    executor: SkipValidation[Any] = None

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

    def reach(self) -> AbstractContextManager[Site]:
        if self.executor:
            return _at_hand(self.executor)
        from gridwright.runtime.dask.cluster import embedded_site, existing_site

        if self.client or self.scheduler:
            return existing_site(self.client or self.scheduler, self.wait)
        return embedded_site(self.embedded_workers(), self.wait)


class _AtHand(NamedTuple):
    own: Executor

    def executor(self, store: Store, witness: str, submission: str | None = None) -> Executor:
        return self.own


@contextmanager
def _at_hand(executor: Executor) -> Iterator[Site]:
    yield _AtHand(executor)
