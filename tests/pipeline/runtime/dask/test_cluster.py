"""Clusters as people really have them: adaptive, queued, restricted, or not needed at all."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from dask_jobqueue.local import LocalCluster as QueueCluster
from distributed import Client, LocalCluster

import gridwright
from gridwright.dataset.runs import timings
from gridwright.runtime.dask.cluster import embedded
from gridwright.runtime.settings import SCHEDULER_VARIABLE, Backend
from gridwright.storage import Store
from tests.clusters import LOOPBACK, SABOTAGE, add_workers, contents, ended, free_port, until

PRIVATE = {"host": LOOPBACK, "dashboard_address": f"{LOOPBACK}:0"}


def local_cluster():
    return LocalCluster(n_workers=0, threads_per_worker=1, preload=[str(SABOTAGE)], **PRIVATE)


def queue_cluster():
    flags = ["--host", LOOPBACK, "--dashboard-address", f"{LOOPBACK}:0", "--preload", str(SABOTAGE)]
    size = {"cores": 1, "memory": "2GB", "nanny": False}
    return QueueCluster(scheduler_options=PRIVATE, worker_extra_args=flags, **size)


def workers_of(out):
    return {line["worker"] for line in timings(Store.at(out))}


@pytest.mark.slow
@pytest.mark.parametrize("make", [local_cluster, queue_cluster])
def test_an_adaptive_cluster_grows_from_nothing(make, tour, undisturbed, tmp_path, monkeypatch):
    monkeypatch.setenv("SABOTAGE", "slow")
    with make() as cluster, Client(cluster, set_as_default=False) as client:
        cluster.adapt(minimum=0, maximum=2, interval="200ms", target_duration="1s")
        for start in gridwright.run, gridwright.submit:
            start(tour, out=(out := tmp_path / start.__name__), client=client)
            assert ended(out).state == "complete"
            until(lambda: not client.nthreads(), "the cluster to shrink")
            assert contents(out) == undisturbed
            assert len(workers_of(out)) >= 2


@pytest.mark.slow
def test_a_cluster_that_blocks_calls_and_allows_no_failures(processes, cli, tour_file, tmp_path):
    blocked = {
        "SCHEDULER__BLOCKED_HANDLERS": "['run_function']",
        "WORKER__BLOCKED_HANDLERS": "['run']",
    }
    for number, settings in enumerate([blocked, {"SCHEDULER__ALLOWED_FAILURES": "0"}]):
        processes.env = {f"DASK_DISTRIBUTED__{key}": value for key, value in settings.items()}
        scheduler, out = processes.scheduler(), tmp_path / str(number)
        processes.worker(scheduler)
        said = cli("submit", tour_file, "--out", out, "--scheduler", scheduler.address).err
        assert ("does not restart a driver" in said) == (settings is not blocked)
        assert ended(out).state == "complete"


@pytest.mark.slow
def test_the_variable_and_the_size_of_a_cluster(processes, cli, tour_file, out, monkeypatch):
    scheduler = processes.scheduler()
    monkeypatch.setenv(SCHEDULER_VARIABLE, scheduler.address)
    assert "no workers just now" in cli("run", tour_file, "--dry-run").err
    processes.worker(scheduler, "--nthreads", 5)
    assert cli("run", tour_file, "--dry-run", "--json").json["workers"] == 5
    assert "is not used" in cli("run", tour_file, "--dry-run", "--workers", 3).err
    corpus = ("sudoku", "generate", 20_000, "--part-rows", 1000, "--out", out)
    assert f"Using the scheduler in {SCHEDULER_VARIABLE}" in cli(*corpus).err
    assert gridwright.status(out).scheduler == scheduler.address
    # Five threads share the process, and none may count the time of another.
    assert all(line["cpu_seconds"] <= line["seconds"] + 0.01 for line in timings(Store.at(out)))


def test_an_estimate_does_without_a_scheduler_that_is_away(cli, tour_file, monkeypatch):
    monkeypatch.setattr("gridwright.runtime.dask.cluster.CONNECT_SECONDS", 0.3)
    said = cli("run", tour_file, "--dry-run", "--scheduler", f"tcp://{LOOPBACK}:{free_port()}")
    assert (said.code, "for this machine's cores" in said.err) == (0, True)


def test_the_embedded_cluster_keeps_to_a_cpu_quota(monkeypatch):
    monkeypatch.setattr("dask.system._try_extract_cgroup_cpu_quota", lambda: (50_000, 100_000))
    assert (Backend().embedded_workers(), Backend(workers=3).embedded_workers()) == (1, 3)


def test_a_small_job_starts_no_cluster(processes, client, tmp_path):
    job = {"kind": "sudoku.generate", "count": 100, "seed": 1}
    script = (
        f"import sys, gridwright; gridwright.run({job}, out=sys.argv[1]); "
        "assert gridwright.verify(sys.argv[1]).ok; assert 'dask' not in sys.modules"
    )
    assert processes.start(sys.executable, "-c", script, tmp_path / "here").wait() == 0
    gridwright.run(job, out=tmp_path / "asked", client=client)
    assert contents(tmp_path / "here") == contents(tmp_path / "asked")
    assert workers_of(tmp_path / "here") == {"local"} != workers_of(tmp_path / "asked")


@pytest.fixture
def other_python():
    python = os.environ.get("GRIDWRIGHT_OTHER_PYTHON")
    if not python or not Path(python).exists():
        pytest.skip("GRIDWRIGHT_OTHER_PYTHON does not name another Python that has Dask")
    return python


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::distributed.versions.VersionMismatchWarning")
def test_another_python_gets_a_message(processes, other_python, cli, tour_file, undisturbed, out):
    mine = "the job needs {}.{}.".format(*sys.version_info)
    scheduler = processes.scheduler(python=other_python)
    refused = cli("run", tour_file, "--out", out, "--scheduler", scheduler.address)
    assert refused.code == 1
    assert "The scheduler runs Python 3." in refused.err
    assert mine in refused.err

    scheduler = processes.scheduler()
    add_workers(processes, scheduler, 1)
    command = ("run", tour_file, "--out", out, "--scheduler", scheduler.address)
    job = processes.gridwright(*command)
    until(out.exists, "the job to begin")
    stranger = processes.worker(scheduler, python=other_python)
    assert job.wait() == 0
    assert f"{mine} Install the same version there and restart it. The job goes on" in job.said()
    assert contents(out) == undisturbed
    assert mine in cli(*command, "--out", out.with_name("next")).err
    assert stranger.poll() is None


def test_steps_that_begin_at_once_share_one_embedded_cluster():
    with embedded(workers=1, wait=60) as cluster, ThreadPoolExecutor(3) as steps:
        asked = [steps.submit(cluster.client) for _ in range(3)]
        assert len({each.result().scheduler.address for each in asked}) == 1
