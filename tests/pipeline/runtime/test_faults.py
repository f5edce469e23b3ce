"""After any fault: an undisturbed run's dataset, or a clear error and a folder that resumes."""

import os
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest
from distributed import Client

from gridwright import JobFailed
from gridwright.dataset.runs import latest_run
from gridwright.jobs.registry import parse_job
from gridwright.runtime.run import run
from gridwright.runtime.settings import Backend
from gridwright.storage import Store
from tests.clusters import add_workers, contents, driver_pid, ended, more_parts, parts_in, until


def stamps(out):
    return {path.name: path.stat().st_mtime_ns for path in (out / "data").iterdir()}


@pytest.mark.slow
def test_ctrl_c_sigterm_and_kill_lose_nothing(processes, cli, tour_file, undisturbed, out):
    for blow in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        command = processes.gridwright("run", tour_file, "--out", out, "--workers", 1)
        more_parts(out)
        family = psutil.Process(command.pid).children(recursive=True)
        (os.kill if blow == signal.SIGKILL else os.killpg)(command.pid, blow)
        assert command.wait() == (-blow if blow == signal.SIGKILL else 130)
        assert "Traceback" not in command.said()
        assert cli("status", out, "--json").json["state"] == "interrupted"
    until(lambda: not any(p.is_running() and p.status() != "zombie" for p in family), "no orphans")
    before = stamps(out)
    assert cli("resume", out, "--json").json["parts_computed"] == 120 - len(before)
    assert stamps(out).items() >= before.items()
    assert contents(out) == undisturbed


@pytest.mark.slow
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_sigterm_while_the_workers_start_ends_quietly(processes, tour_file, out, send):
    command = processes.gridwright("run", tour_file, "--out", out, "--workers", 2)
    client = psutil.Process(command.pid)
    until(lambda: any(each.children() for each in client.children()), "a worker's process")
    send(command.pid, signal.SIGTERM)
    assert command.wait() == 130
    assert "Traceback" not in command.said()


@pytest.mark.slow
def test_workers_die_join_and_retire_then_the_client_dies(
    processes, cli, tour_file, undisturbed, out
):
    scheduler = processes.scheduler()
    (first,) = add_workers(processes, scheduler, 1)
    where = ("--out", out, "--scheduler", scheduler.address)
    command = processes.gridwright("run", tour_file, *where)
    more_parts(out)
    twin = cli("run", tour_file, *where)
    assert twin.code == 2
    assert "already running" in twin.err
    first.kill()
    until(lambda: "no workers" in command.said(), "the message")
    add_workers(processes, scheduler, 2)
    more_parts(out)
    with Client(scheduler.address, set_as_default=False) as client:
        client.retire_workers([min(client.nthreads())])
    more_parts(out)
    command.kill()
    command.wait()
    assert cli("run", tour_file, *where).code == 0
    assert contents(out) == undisturbed


@pytest.mark.slow
def test_a_submitted_job_outlives_five_of_its_drivers(processes, cli, tour_file, undisturbed, out):
    scheduler = processes.scheduler()
    add_workers(processes, scheduler, 1, nanny=True)
    command = processes.gridwright(
        "submit", tour_file, "--out", out, "--scheduler", scheduler.address
    )
    assert command.wait() == 0
    for _ in range(5):
        more_parts(out)
        number = latest_run(Store.at(out)).number
        processes.kill(driver_pid(out))
        assert cli("status", out, "--json").json["state"] == "running"
        until(lambda old=number: latest_run(Store.at(out)).number > old, "the next driver")
    more_parts(out)
    assert cli("cancel", out, "--json").json["state"] == "cancelled"
    assert 0 < parts_in(out) < 120
    assert cli("resume", out).code == 0
    assert contents(out) == undisturbed


@pytest.mark.slow
def test_the_scheduler_dies(processes, cli, tour_file, undisturbed, out):
    scheduler = processes.scheduler()
    add_workers(processes, scheduler, 1)
    command = processes.gridwright("run", tour_file, "--out", out, "--scheduler", scheduler.address)
    more_parts(out)
    scheduler.kill()
    assert command.wait() == 1
    assert "scheduler was lost" in command.said()
    assert "Traceback" not in command.said()
    assert "scheduler was lost" in cli("status", out).out
    assert cli("resume", out).code == 0
    assert contents(out) == undisturbed


@pytest.mark.slow
def test_bad_parts_are_named_and_the_others_finish(processes, cli, tour_file, undisturbed, out):
    scheduler = processes.scheduler()
    add_workers(processes, scheduler, 1, "raise:3 crash:7", nanny=True)
    assert cli("submit", tour_file, "--out", out, "--scheduler", scheduler.address).code == 0
    status = ended(out)
    assert (status.state, status.parts_done) == ("failed", 118)
    assert "Part 3 " in status.error
    assert "a bad part" in status.error
    assert "Part 7 " in status.error
    assert "worker died" in status.error
    assert cli("resume", out, "--json").json["parts_computed"] == 2
    assert contents(out) == undisturbed


@pytest.mark.slow
def test_a_detached_job_finishes_alone(processes, cli, tour_file, undisturbed, out):
    assert processes.gridwright("submit", tour_file, "--out", out, "--workers", 1).wait() == 0
    watched = cli("status", out, "--watch").out.splitlines()
    assert "running" in watched[0]
    assert "complete, knight.tour, 120/120 parts" in watched[-1]
    until(lambda: "Complete" in (out / "log/run-000001.log").read_text(), "the log's last line")
    assert contents(out) == undisturbed


def test_a_full_disk(client, cli, tour, undisturbed, tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    out, ballast = tmp_path / "out", tmp_path / "ballast"

    def fill(progress):
        if progress.parts == 120 and progress.parts_done >= 5:
            with suppress(OSError), ballast.open("ab", buffering=0) as file:
                file.write(bytes(5 << 20))

    try:
        with pytest.raises(JobFailed, match="is full"):
            run(parse_job(tour), Store.at(out), Backend(client=client), fill)
        ballast.unlink()
        assert cli("resume", out).code == 0
        assert contents(out) == undisturbed
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)
