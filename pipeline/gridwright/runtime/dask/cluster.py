"""Reaching a Dask cluster: starting the embedded one, or connecting to one that exists."""

import logging
import signal
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from multiprocessing import resource_tracker

import dask
import psutil
from distributed import Client, LocalCluster, Security
from distributed.comm.addressing import get_address_host_port

from gridwright.dataset.runs import RunRecord, run_name
from gridwright.runtime import own_process
from gridwright.runtime.dask import dashboard, fork_server
from gridwright.runtime.dask.certificates import ROLES, make_credentials
from gridwright.runtime.dask.graph import DaskExecutor
from gridwright.runtime.dask.on_worker import COMPILE_TOPIC, Needs, RunTerms, log_compiling
from gridwright.runtime.dask.worker_checks import WorkerChecks, ask_scheduler
from gridwright.runtime.software import software
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput, JobFailed

log = logging.getLogger("gridwright")

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 10
OPEN_FILES, OPEN_FILES_A_WORKER = 24, 13
"""How many more files and sockets this process holds open for an embedded cluster."""

_EMBEDDED_SETTINGS = {
    # Dask's default makes malloc return every large array to the system, and fault it in again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 1 << 28,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 1 << 25,
    # So would Arrow's mimalloc, unless it waits so many milliseconds. Arrow must not use malloc
    # instead, because its aligned buffers fragment that heap, which then grows with every part.
    "distributed.nanny.pre-spawn-environ.MIMALLOC_PURGE_DELAY": 10_000,
    # Dask's watch on itself, which would cost each process a few hundredths of a core.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "2s",
    # Histories, which would otherwise grow with the number of parts.
    "distributed.admin.low-level-log-length": 100,
    "distributed.scheduler.dashboard.tasks.task-stream-length": 1000,
    # The dashboard is plain HTTP, so it gets no route to the workers or the scheduler's API.
    "distributed.scheduler.http.routes": ["distributed.http.health", "distributed.http.statics"],
}


@dataclass(frozen=True)
class DaskCluster:
    client: Callable[[], Client]
    wait: float
    scheduler: str | None = None
    remote: bool = False
    """Whether the driver is in the cluster, where workers may have joined since the first check."""

    def executor(self, folder: Store, record: RunRecord) -> DaskExecutor:
        needs = Needs(software(), folder, run_name(record.number))
        workers = WorkerChecks(self.client(), self.wait, needs)
        if self.remote:
            workers.examine_newcomers()
        else:
            workers.admit_all()
        self.client().subscribe_topic(COMPILE_TOPIC, log_compiling)
        terms = RunTerms(record.submission or uuid.uuid4().hex, record.until)
        return DaskExecutor(workers, record.priority, terms)


@contextmanager
def embedded(workers: int, wait: float) -> Iterator[DaskCluster]:
    """The cluster starts when it is first needed, so that a folder is refused before that."""
    with ExitStack() as stack:
        start = cache(lambda: stack.enter_context(embedded_cluster(workers)))
        starting = threading.Lock()  # a workflow's steps ask from several threads at once

        def client() -> Client:
            with starting:
                return start()

        yield DaskCluster(client, wait)


@contextmanager
def existing(cluster: Client | str, wait: float) -> Iterator[DaskCluster]:
    with _client_of(cluster) as client:
        WorkerChecks(client, wait, Needs(software())).admit_all()
        yield DaskCluster(lambda: client, wait, client.scheduler.address)


def count_threads(cluster: Client | str) -> int:
    """How many parts an existing cluster computes at once, as it now stands."""
    with _client_of(cluster) as client:
        return sum(ask_scheduler(client, "ncores").values())


def _client_of(cluster: Client | str) -> AbstractContextManager[Client]:
    if isinstance(cluster, str):
        return connect(cluster)
    if not isinstance(cluster, Client) or cluster.asynchronous or cluster.status != "running":
        raise BadInput("`client` must be a running, synchronous distributed.Client.")
    return nullcontext(cluster)


@contextmanager
def embedded_cluster(workers: int) -> Iterator[Client]:
    """Worker processes on this machine, on loopback only, behind throw-away TLS credentials."""
    _allow_open_files(workers)
    with dask.config.set(_EMBEDDED_SETTINGS), _main_hidden(), ExitStack() as stack:
        stack.enter_context(_dask_silenced())
        with _interrupts_held(), _termination_put_off():
            stack.enter_context(dask.config.set({fork_server.METHOD: fork_server.start_method()}))
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host=LOOPBACK,
                protocol="tls://",
                security=_throw_away_security(),
                dashboard_address=f"{LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                preload=[*dask.config.get("distributed.worker.preload"), own_process.__name__],
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            )
            stack.callback(_close, cluster)
            dashboard.serve_on_demand(cluster.scheduler)
            client = Client(cluster, set_as_default=False)
            stack.callback(_close, client)
        log.info(f"Dashboard: {cluster.dashboard_link}")
        yield client


@contextmanager
def connect(address: str) -> Iterator[Client]:
    """A client of an existing scheduler. TLS credentials come from Dask's own configuration."""
    try:
        if "@" in address:
            raise ValueError
        get_address_host_port(address, strict=False)
    except (ValueError, NotImplementedError):
        raise BadInput("`scheduler` takes an address such as tls://host:8786.") from None
    with _dask_silenced():
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, TypeError, RuntimeError) as error:
            reason = str(error.__cause__ or error).partition("\n")[0]
            raise JobFailed(
                f"No scheduler answers at {address} ({reason}). Check the address, that `dask "
                "scheduler` runs there, and for tls:// that DASK_CONFIG names your TLS settings."
            ) from None
        try:
            log.info(f"Dashboard: {client.dashboard_link}")
            yield client
        finally:
            _close(client)


def _throw_away_security() -> Security:
    """`Security.temporary` makes an RSA key, which is slow to find, to load and to sign with."""
    files = {name: content.decode() for name, content in make_credentials().items()}
    settings = {"tls_ca_file": files["authority.pem"]}
    for role in ROLES:
        settings[f"tls_{role}_cert"] = files[f"{role}.pem"]
        settings[f"tls_{role}_key"] = files[f"{role}.key"]
    return Security(require_encryption=True, **settings)


def _allow_open_files(workers: int) -> None:
    """Raise the limit on open files if need be, or refuse: short of them, Dask hangs."""
    if sys.platform == "win32":
        return
    import resource

    needed = psutil.Process().num_fds() + OPEN_FILES + OPEN_FILES_A_WORKER * workers
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY and hard < needed:
        raise BadInput(
            f"The cluster needs about {needed:,} open files, and this process may have {hard:,}. "
            "Raise the limit with `ulimit -n`, or lower `workers`."
        )
    if soft != resource.RLIM_INFINITY and soft < needed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))


def _close(closable: Client | LocalCluster) -> None:
    with suppress(Exception):  # closing can raise just after a worker or the scheduler has died
        closable.close(timeout=5)


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs a traceback for each fault that we recover from, or report in our own words."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Keep workers from running the user's script again, so that it needs no `__main__` guard.

    A spawned process imports its parent's main module, unless that module's spec says `__main__`.
    """
    main = sys.modules["__main__"]
    spec = getattr(main, "__spec__", None)
    main.__spec__ = ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C reaches the whole process group. Workers started under this mask never hear it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it later would clear the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def _termination_put_off() -> Iterator[None]:
    """Dask cannot close a cluster that is half started. A mask would pass on to the workers."""
    if not own_process.is_tuned or threading.current_thread() is not threading.main_thread():
        yield
        return
    heard: list[int] = []
    handler = signal.signal(signal.SIGTERM, lambda number, _: heard.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, handler)
        if heard:
            signal.raise_signal(signal.SIGTERM)
