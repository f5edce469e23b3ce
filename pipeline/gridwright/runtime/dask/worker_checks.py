"""Which of a cluster's workers may take parts. Dask's own check leaves out what matters here."""

import asyncio
import logging
import math
import pickle
import platform
import time
import uuid
from collections.abc import Callable
from typing import Any

from distributed import Client

from gridwright.runtime.dask.on_worker import Needs, other_version, sealed
from gridwright.runtime.errors import ClusterLost
from gridwright_solvers.errors import JobFailed

log = logging.getLogger("gridwright")

POLL_SECONDS = 0.25
ANSWER_SECONDS = 30
SILENT_SECONDS = 15
"""A worker is silent when the scheduler last heard from it this long before another."""

_NO_ANSWER = "does not answer. Check that it runs, and that the scheduler can reach its port."


def ask_scheduler(client: Client, question: str, **arguments: Any) -> Any:
    """The client's own methods would wait for ever for a scheduler that is frozen or cut off."""
    try:
        handler = getattr(client.scheduler, question)
        return client.sync(handler, callback_timeout=2 * ANSWER_SECONDS, **arguments)
    except Exception as error:
        raise ClusterLost from error


class WorkerChecks:
    """The workers that are present, and what is known against any of them.

    They are examined before a job, and those that joined later when a part has failed. Each task
    checks its worker too, so an unfit one computes nothing in between.
    """

    def __init__(self, client: Client, wait: float, needs: Needs) -> None:
        self.client, self.wait, self.needs = client, wait, needs
        self.threads: dict[str, int] = {}
        """The threads of each worker that is present, by its address."""
        self.unfit: dict[str, str] = {}
        self.silent: set[str] = set()
        self._examined: set[str] = set()
        self._deserted_since: float | None = None

    @property
    def avoided(self) -> set[str]:
        return self.silent | self.unfit.keys()

    @property
    def usable(self) -> set[str]:
        return self.threads.keys() - self.avoided

    def admit_all(self) -> None:
        """Before any work: there must be a worker, and none may be unfit."""
        found = ask_scheduler(self.client, "versions", packages=[])["host"]["python"]
        if complaint := self._other_python(found):
            raise JobFailed(f"The scheduler {complaint}")
        self.refresh()
        # An adaptive cluster starts a worker only for a task, and keeps one that holds a result.
        call = None if self.threads else self.client.submit(int, key=f"wake-{uuid.uuid4().hex}")
        try:
            while not self.threads:
                self.require_workers()
                time.sleep(POLL_SECONDS)
                self.refresh()
            self._examine()
        finally:
            if call:
                call.release()
        if self.unfit:
            raise JobFailed("\n".join(list(self.unfit.values())[:10]))

    def refresh(self) -> None:
        workers = ask_scheduler(self.client, "identity", n_workers=-1)["workers"]
        self.threads = {address: worker["nthreads"] for address, worker in workers.items()}
        heard = {address: worker["last_seen"] for address, worker in workers.items()}
        latest = max(heard.values(), default=-math.inf)
        self.silent = {address for address in heard if heard[address] < latest - SILENT_SECONDS}
        self.unfit = {address: why for address, why in self.unfit.items() if address in workers}
        self._examined &= workers.keys()

    def require_workers(self) -> None:
        """Raise JobFailed once the cluster has been without a fit worker for `wait` seconds."""
        if self.threads.keys() - self.unfit.keys():
            self._deserted_since = None
        elif self._deserted_since is None:
            self._deserted_since = time.monotonic()
            log.warning(f"The cluster has no workers. Waiting up to {self.wait:g} s for one.")
        elif time.monotonic() - self._deserted_since > self.wait:
            address = self.client.scheduler.address
            absent = (
                f"No worker joined within {self.wait:g} s. Start one with `dask worker {address}`"
                ", or raise `wait`; then run the same command again."
            )
            raise JobFailed("\n".join([absent, *self.unfit.values()]))

    def examine_newcomers(self) -> None:
        for complaint in self._examine():
            log.warning(f"{complaint} The job goes on without it.")

    def _examine(self) -> list[str]:
        """Ask the workers that have not been asked yet, and return the new complaints."""
        self.refresh()
        if not (new := sorted(self.usable - self._examined)):
            return []

        async def ask_all() -> list[str | None]:
            return await asyncio.gather(*map(self._ask, new))

        answers = dict(zip(new, self.client.sync(ask_all), strict=True))
        self.refresh()  # a worker that has left or frozen meanwhile is not to blame
        answers = {worker: why for worker, why in answers.items() if worker in self.usable}
        complaints = {worker: f"Worker {worker} {why}" for worker, why in answers.items() if why}
        self._examined |= answers.keys()
        self.unfit |= complaints
        return list(complaints.values())

    async def _ask(self, worker: str) -> str | None:
        async def run(function: Callable[..., Any], *arguments: Any) -> Any:
            answers = self.client.run(function, *arguments, workers=[worker])
            return (await asyncio.wait_for(answers, ANSWER_SECONDS))[worker]

        try:
            python = await run(platform.python_version)
        except OSError:
            return _NO_ANSWER
        except Exception:
            return None  # the cluster blocks `run`, which leaves the check to the tasks
        try:
            question = sealed(Needs.complaint, self.needs)
            return self._other_python(python) or await run(pickle.loads, question)
        except TimeoutError:
            return _NO_ANSWER
        except ImportError as error:
            return (
                f"cannot load this Gridwright ({error}). Install it there and restart the worker."
            )
        except Exception as error:
            return f"cannot take part ({error}). Check its installation and its credentials."

    def _other_python(self, version: str) -> str | None:
        found, wanted = ".".join(version.split(".")[:2]), self.needs.software["Python"]
        return None if found == wanted else other_version("Python", found, wanted)
