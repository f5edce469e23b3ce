"""Real schedulers, workers and commands, as processes on loopback that a test may kill."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from gridwright.dataset.runs import latest_run
from gridwright.runtime.dask.graph import task_name
from gridwright.runtime.status import status
from gridwright.storage import Store

LOOPBACK = "127.0.0.1"
SABOTAGE = Path(__file__).parent / "pipeline/runtime/sabotage.py"


def free_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def until(condition, what, polls=6000):
    for _ in range(polls):
        if found := condition():
            return found
        time.sleep(0.02)
    raise AssertionError(f"Waited in vain for {what}")


def until_forgotten(client, out):
    """Wait until the scheduler holds no task of this job, whatever other jobs it has."""
    tasks, name = client.cluster.scheduler.tasks, task_name(Store.at(out), "")
    until(lambda: not any(name in str(key) for key in list(tasks)), "the job to be forgotten")


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def parts_in(out):
    return len(Store.at(out).list("data"))


def more_parts(out, count=2):
    wanted = parts_in(out) + count
    until(lambda: parts_in(out) >= wanted, f"{wanted} parts")


def ended(out):
    until(lambda: status(Store.at(out)).state != "running", "the job to end")
    return status(Store.at(out))


def driver_pid(out):
    return latest_run(Store.at(out)).process.pid


def contents(out, left_out=("log", "partial")):
    """Every byte of a dataset but its log."""
    tops = [path for path in Path(out).iterdir() if path.name not in left_out]
    files = (path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
    return {str(path.relative_to(out)): path.read_bytes() for path in files}


def job_file(folder, settings):
    path = folder / "job.toml"
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    return path


class Processes:
    """Starts processes, each in a group of its own, and leaves none behind."""

    def __init__(self, folder):
        self.folder, self.started, self.env = folder, [], {}

    def start(self, *command, env=None, **options):
        log = self.folder / f"process-{len(self.started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=os.environ | self.env | (env or {}),
                start_new_session=True,
                **options,
            )
        process.said = log.read_text
        self.started.append(process)
        return process

    def gridwright(self, *arguments, **options):
        return self.start(sys.executable, "-m", "gridwright", *arguments, **options)

    def scheduler(self, protocol="tcp", python=sys.executable):
        port = free_port()
        process = self._dask(python, "scheduler", "--port", port, "--protocol", protocol)
        until(lambda: listening(port), "the scheduler")
        process.address = f"{protocol}://{LOOPBACK}:{port}"
        return process

    def worker(self, scheduler, *options, nanny=False, env=None, joined=True, python=None):
        options = ("--nanny" if nanny else "--no-nanny", "--nthreads", 1, *options)
        process = self._dask(
            python or sys.executable, "worker", scheduler.address, *options, env=env
        )
        if joined:
            until(lambda: "Registered to" in process.said(), "the worker")
        return process

    def _dask(self, python, *arguments, env=None):
        private = ("--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0")
        return self.start(python, "-m", "dask", *arguments, *private, env=env)

    def kill(self, pid):
        """Kill one of our processes, or a child of one."""
        with suppress(psutil.NoSuchProcess):
            assert os.getsid(pid) in {process.pid for process in self.started}
            psutil.Process(pid).kill()

    def close(self):
        for process in self.started:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def add_workers(processes, scheduler, count, sabotage="slow", **options):
    env = {"SABOTAGE": sabotage}
    workers = [
        processes.worker(scheduler, "--preload", SABOTAGE, env=env, joined=False, **options)
        for _ in range(count)
    ]
    until(lambda: all("Registered to" in worker.said() for worker in workers), "the workers")
    return workers
