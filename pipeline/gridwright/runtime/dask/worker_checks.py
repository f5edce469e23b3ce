"""Which of a cluster's workers may take parts. Dask's own check leaves out what matters here."""

import asyncio
import hashlib
import logging
import math
import pickle
import sys
import time
from collections.abc import Callable
from concurrent import futures
from functools import cache, partial
from importlib import metadata, resources
from pathlib import Path
from typing import Any

from distributed import Client

from gridwright.runtime.errors import ClusterLost
from gridwright.storage import Store
from gridwright_solvers.errors import JobFailed

log = logging.getLogger("gridwright")

POLL_SECONDS = 0.5
ANSWER_SECONDS = 30

_SILENT = "does not answer. Check that it runs, and that the scheduler can reach its port."

_MUST_AGREE = {
    "distributed": 2,
    "numba": 2,
    "numpy": 1,
    "pyarrow": 1,
    "pydantic": 1,
    "python-sat": 3,
}
"""For each library, how many leading numbers of its version."""


def portable(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """A call that travels as opaque bytes, so that a scheduler needs no Gridwright to route it."""
    payload = pickle.dumps(partial(function, *arguments))

    def call() -> Any:
        return pickle.loads(payload)()

    return call


@cache
def software() -> dict[str, str]:
    """What must be the same on every machine for parts to come out the same."""
    sources = hashlib.sha256()
    for package in ("gridwright", "gridwright_solvers"):
        for path in sorted(Path(str(resources.files(package))).rglob("*.py")):
            sources.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return {
        "Python": "{}.{}".format(*sys.version_info),
        "Gridwright": f"{metadata.version('gridwright')} (sources {sources.hexdigest()[:8]})",
    } | {name: ".".join(metadata.version(name).split(".")[:n]) for name, n in _MUST_AGREE.items()}


def unfitness(wanted: dict[str, str], store: Store | None, witness: str) -> str | None:
    """Runs on a worker: why it is unfit, and the fix."""
    for name, version in software().items():
        if wanted.get(name) != version:
            return (
                f"runs {name} {version}, and the job needs {wanted.get(name)}. "
                "Install the same version there and restart the worker."
            )
    if store is None or store.exists(witness):
        return None
    return (
        f"does not see {store.root}. Mount it there under the same path, or use a URL as `out` "
        "and give the worker the credentials for it."
    )


class WorkerChecks:
    """The workers, each examined once, when it is first seen."""

    def __init__(
        self, client: Client, wait: float, store: Store | None = None, witness: str = ""
    ) -> None:
        self.demands = (software(), store, witness)
        self.threads: dict[str, int] = {}
        """The threads of each fit worker, by its address."""
        self.unfit: dict[str, str] = {}
        self._client, self._wait = client, wait
        self._answers: dict[str, futures.Future[str | None]] = {}

    def admit_all(self) -> None:
        """Before any work: there must be workers, and every one must be fit."""
        self.refresh(patient=True)
        if not self.unfit:
            self.await_workers(lambda: None)
        if self.unfit:
            raise JobFailed("\n".join(list(self.unfit.values())[:10]))

    def await_workers(self, checkpoint: Callable[[], None]) -> None:
        if not self.threads:
            self.refresh(patient=not self.unfit)
        for poll in range(math.ceil(self._wait / POLL_SECONDS)):
            if self.threads:
                return
            if poll == 0:
                log.warning(f"The cluster has no workers. Waiting up to {self._wait:g} s for one.")
            time.sleep(POLL_SECONDS)
            checkpoint()
            self.refresh()
        if not self.threads:
            address = self._client.scheduler.address
            absent = (
                f"No worker joined within {self._wait:g} s. Start one with `dask worker {address}`"
                ", or raise `wait`; then run the same command again."
            )
            raise JobFailed("\n".join([absent, *self.unfit.values()]))

    def refresh(self, patient: bool = False) -> list[str]:
        """Look again, and return any new complaints. Only if `patient`, wait for the answers."""
        for worker in self._present().keys() - self._answers.keys():
            self._answers[worker] = self._ask(worker)
        if patient:
            futures.wait(self._answers.values())
        present, known = self._present(), self.unfit
        self._answers = {w: answer for w, answer in self._answers.items() if w in present}
        answered = {w: answer.result() for w, answer in self._answers.items() if answer.done()}
        self.threads = {w: present[w] for w, why in answered.items() if why is None}
        self.unfit = {w: why for w, why in known.items() if w in present and w not in answered}
        self.unfit |= {w: f"Worker {w} {why}" for w, why in answered.items() if why}
        for worker in [w for w, why in answered.items() if why == _SILENT]:
            self._answers[worker] = self._ask(worker)  # it may only have been busy
        return [why for worker, why in self.unfit.items() if worker not in known]

    def _present(self) -> dict[str, int]:
        try:
            ask = self._client.scheduler.ncores
            return dict(self._client.sync(ask, callback_timeout=2 * ANSWER_SECONDS))
        except Exception as error:
            raise ClusterLost from error

    def _ask(self, worker: str) -> futures.Future[str | None]:
        """Each worker is asked apart, in the background, so that a silent one holds up nobody."""
        question = portable(unfitness, *self.demands)

        def answer() -> Any:
            try:
                return question()
            except ImportError as error:
                return f"cannot load Gridwright ({error}). Install it there and restart the worker."
            except Exception as error:
                return f"cannot take part ({error}). Check its installation and its credentials."

        async def ask() -> str | None:
            try:
                answers = self._client.run(answer, workers=[worker])
                why: str | None = (await asyncio.wait_for(answers, ANSWER_SECONDS))[worker]
            except Exception:
                return _SILENT
            return why

        return asyncio.run_coroutine_threadsafe(ask(), self._client.loop.asyncio_loop)
