"""The checks on a cluster, before any work starts and when workers join."""

import re
import shutil
import signal
from importlib import resources

import pytest

import gridwright
from gridwright.runtime.dask.on_worker import Needs
from gridwright.runtime.dask.worker_checks import WorkerChecks
from gridwright.runtime.software import software
from tests.clusters import LOOPBACK, add_workers, contents, free_port, more_parts, until


def test_a_scheduler_that_does_not_answer(cli, tour_file, out, monkeypatch):
    monkeypatch.setattr("gridwright.runtime.dask.cluster.CONNECT_SECONDS", 0.3)
    address = f"tcp://{LOOPBACK}:{free_port()}"
    refused = cli("run", tour_file, "--out", out, "--scheduler", address)
    assert refused.code == 1
    assert f"No scheduler answers at {address}" in refused.err
    assert not out.exists()


@pytest.mark.parametrize("address", ["carrier-pigeon://home:1", "tcp://me:secret@127.0.0.1:1"])
def test_an_address_that_is_none(cli, tour_file, out, address):
    refused = cli("run", tour_file, "--out", out, "--scheduler", address)
    assert refused.code == 2
    assert "secret" not in refused.err


@pytest.mark.slow
def test_missing_and_unfit_workers(processes, cli, tour_file, undisturbed, out, tmp_path):
    scheduler = processes.scheduler()
    command = ("run", tour_file, "--out", out, "--scheduler", scheduler.address)
    refused = cli(*command, "--wait", 0.5)
    assert refused.code == 1
    assert "Waiting up to 0.5 s" in refused.err
    assert "dask worker" in refused.err
    assert not out.exists()

    other = tmp_path / "other"
    for package in ("gridwright", "gridwright_solvers"):
        shutil.copytree(resources.files(package), other / package)
    (other / "gridwright/patch.py").write_text("A_LOCAL_CHANGE = 1\n")
    add_workers(processes, scheduler, 1)
    job = processes.gridwright(*command)
    more_parts(out)
    processes.worker(scheduler, env={"PYTHONPATH": str(other)})
    until(lambda: "goes on without it" in job.said(), "the warning")
    assert job.wait() == 0
    assert contents(out) == undisturbed

    refused = cli(*command, "--out", tmp_path / "next")
    assert refused.code == 1
    assert f"Worker tcp://{LOOPBACK}" in refused.err
    assert "Install the same version" in refused.err


def test_workers_that_do_not_see_the_folder(client, tour):
    with pytest.raises(gridwright.JobFailed, match=r"Worker tls://\S+ does not see memory://own"):
        gridwright.run(tour, out="memory://own", client=client)


def test_a_silent_worker_is_named(processes, cli, tour_file, out, monkeypatch):
    monkeypatch.setattr("gridwright.runtime.dask.worker_checks.ANSWER_SECONDS", 2)
    scheduler = processes.scheduler()
    processes.worker(scheduler).send_signal(signal.SIGSTOP)
    refused = cli("run", tour_file, "--out", out, "--scheduler", scheduler.address)
    assert re.search(r"Worker tcp://\S+ does not answer", refused.err)


def test_workers_with_another_library(client):
    checks = WorkerChecks(client, 0, Needs(software() | {"pyarrow": "1"}))
    with pytest.raises(gridwright.JobFailed, match=r"runs pyarrow \d+, and the job needs 1\."):
        checks.admit_all()
