"""`log/`: who ran the job and how it went, so that a folder alone tells its state.

    run-000001.json             one record for each run, rewritten at every heartbeat
    parts-000001-000000.jsonl   a line for each part that the run computed
    cancel                      asks the run to stop
    verified.json               the outcome of the last verification

A run owns the folder by creating the record with the next number. There is no lock that a dead
run could leave behind, and a run that sees a later record stands down.
"""

import json
import os
import re
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

import psutil
from pydantic import Field

from gridwright.dataset.manifest import Record
from gridwright.storage import Store

State = Literal["running", "interrupted", "cancelled", "failed", "complete"]

LOG, CANCEL, VERIFIED = "log", "log/cancel", "log/verified.json"
SILENCE_SECONDS = 20
"""A run is taken for dead after this long without a heartbeat."""
QUEUED_SECONDS = 3600
"""The same for one that waits for a worker, and so has no heartbeat yet."""

_RUN = re.compile(r"run-([0-9]{6,})\.json")


class Process(Record):
    """A process, told apart from a later one with the same id."""

    machine: str
    pid: int = Field(gt=0, lt=2**31)
    born: float

    @classmethod
    def of(cls, pid: int) -> Self:
        return cls(machine=_machine(), pid=pid, born=psutil.Process(pid).create_time())

    def is_alive(self) -> bool | None:
        """None where this machine cannot know."""
        if self.machine != _machine():
            return None
        try:
            process = psutil.Process(self.pid)
            return bool(abs(process.create_time() - self.born) < 2 and process.status() != "zombie")
        except psutil.NoSuchProcess:
            return False
        except psutil.AccessDenied:
            return None


def _machine() -> str:
    """Containers may share a host name, but then not their process ids."""
    with suppress(OSError):
        return f"{socket.gethostname()} {Path('/proc/self/ns/pid').readlink()}"
    return socket.gethostname()


class RunRecord(Record):
    number: int
    state: State = "running"
    error: str | None = None
    process: Process | None = None
    owner: str | None = None
    """The name of the user who started the run."""
    scheduler: str | None = None
    priority: int = 0
    until: float | None = None
    started: float = Field(default_factory=time.time)
    heartbeat: float | None = None
    """None while the run is being set up, which takes as long as its standard input does."""
    submission: str | None = None
    """Shared by the runs of a job that is driven inside a cluster, and restarted by it."""
    is_queued: bool = False
    """Whether its driver was last seen waiting for a free worker."""
    fruitless_restarts: int = 0
    parts_computed: int = 0
    progress: dict[str, Any] = Field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def is_here(self) -> bool:
        """Whether the run certainly goes on, in a process of this machine."""
        return self.true_state() == "running" and bool(self.process and self.process.is_alive())

    def true_state(self) -> State:
        """A run that was killed still says that it is running."""
        if self.state != "running":
            return self.state
        # A cluster restarts a driver whose process died, so there only silence means death.
        alive = self.process.is_alive() if self.process and not self.submission else None
        if alive is None or (alive and self.heartbeat):
            patience = QUEUED_SECONDS if self.is_queued else SILENCE_SECONDS
            alive = time.time() - (self.heartbeat or self.started) < patience
        return "running" if alive else "interrupted"

    def save(self, store: Store, *, exclusive: bool = False) -> None:
        content = self.model_dump_json(indent=2).encode()
        store.publish(run_name(self.number), content, exclusive=exclusive)


def run_name(number: int, suffix: str = "json") -> str:
    return f"{LOG}/run-{number:06d}.{suffix}"


def timings_name(run: int, segment: int) -> str:
    return f"{LOG}/parts-{run:06d}-{segment:06d}.jsonl"


def latest_run(store: Store) -> RunRecord | None:
    try:
        numbers = [int(match[1]) for match in map(_RUN.fullmatch, store.list(LOG)) if match]
    except NotADirectoryError:
        return None
    return read_run(store, max(numbers)) if numbers else None


def is_running(store: Store) -> bool:
    with suppress(PermissionError):  # `log/` may be kept private
        return store.can_list and bool((run := latest_run(store)) and run.true_state() == "running")
    return False


def read_run(store: Store, number: int) -> RunRecord:
    try:
        record = RunRecord.model_validate_json(store.read(run_name(number)))
    except (ValueError, FileNotFoundError):
        return RunRecord(number=number, state="interrupted", error="Its record is damaged.")
    return record.model_copy(update={"number": number})


def this_process() -> Process:
    return Process.of(os.getpid())


def timings(store: Store) -> Iterator[dict[str, Any]]:
    """For each computed part: run, time, stage, table, part, rows, seconds, cpu_seconds, worker."""
    for name in store.list(LOG) if store.can_list else ():
        if name.startswith("parts-"):
            for line in store.read(f"{LOG}/{name}").splitlines():
                with suppress(ValueError):
                    yield json.loads(line)


class Verification(Record):
    time: float
    manifest: str
    """A digest of the manifest that was verified. It differs once the job has been extended."""
    ok: bool
    faults: tuple[str, ...]


def last_verification(store: Store) -> Verification | None:
    try:
        return Verification.model_validate_json(store.read(VERIFIED))
    except (FileNotFoundError, PermissionError, ValueError):  # `log/` may be kept private
        return None
