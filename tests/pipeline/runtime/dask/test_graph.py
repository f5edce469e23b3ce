"""What a Dask user sees of a job on the scheduler, and what becomes of parts that straggle."""

import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from dask.utils import key_split
from distributed import Client, SchedulerPlugin

import gridwright
from gridwright.dataset.runs import timings
from gridwright.runtime.dask import graph, stragglers, worker_checks
from gridwright.storage import Store
from tests.clusters import (
    add_workers,
    contents,
    driver_pid,
    ended,
    more_parts,
    parts_in,
    until,
    until_forgotten,
)


class Witness(SchedulerPlugin):
    """Notes the edges between kinds of task, and the most tasks that were known at once."""

    def __init__(self):
        self.edges, self.keys, self.most = set(), [], 0

    def update_graph(self, scheduler, *, keys, **rest):
        self.keys += keys
        self.most = max(self.most, len(scheduler.tasks))
        for task in map(scheduler.tasks.get, keys):
            self.edges |= {(other.prefix.name, task.prefix.name) for other in task.dependencies}


@pytest.fixture
def witness(client):
    scheduler, plugin = client.cluster.scheduler, Witness()
    scheduler.add_plugin(plugin, name="witness")
    yield plugin
    scheduler.remove_plugin("witness")


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(worker_checks, "SILENT_SECONDS", 2)
    monkeypatch.setattr(stragglers, "LEAST_PATIENCE_SECONDS", 2)


def test_a_tour_is_one_graph_with_keys_that_name_it(client, witness, tour, undisturbed, tmp_path):
    gridwright.run(tour, out=tmp_path / "<my> tour-2", client=client)
    assert contents(tmp_path / "<my> tour-2") == undisturbed
    edges = {tuple(name.removeprefix("my_tour_2/") for name in edge) for edge in witness.edges}
    assert edges == {
        ("solve", "totals-solve"),
        ("totals-solve", "plan"),
        ("plan", "expand"),
        ("expand", "totals-expand"),
    }
    parts = [key[1] for key in witness.keys if key_split(key) == "my_tour_2/expand"]
    assert sorted(parts) == list(range(120))
    until_forgotten(client, tmp_path / "<my> tour-2")


def test_a_huge_stage_goes_in_slices_and_in_order(
    client, witness, tour, undisturbed, out, monkeypatch
):
    monkeypatch.setattr(graph, "SLICE_PARTS", 16)
    gridwright.run(tour, out=out, client=client)
    assert contents(out) == undisturbed
    assert witness.most < 80
    assert max(Counter(witness.keys).values()) == 1
    order = [line["part"] for line in timings(Store.at(out)) if line["stage"] == "expand"]
    assert set(order[:60]) < set(range(100))


@pytest.mark.slow
def test_the_scheduler_counts_finished_and_failed_parts(processes, tour, out):
    scheduler = processes.scheduler()
    add_workers(processes, scheduler, 1, "raise:3 hang:100")

    def states(dask_scheduler):
        prefix = dask_scheduler.task_prefixes.get("out/expand")
        return prefix and prefix.states

    with Client(scheduler.address, set_as_default=False) as client, ThreadPoolExecutor() as pool:
        job = pool.submit(gridwright.run, tour, out=out, client=client)
        until(lambda: parts_in(out) == 99 and gridwright.status(out).warnings, "part 100")
        seen = client.run_on_scheduler(states)
        gridwright.cancel(out)
        assert "cancelled" in str(job.exception())
    assert seen["erred"] >= 1
    assert seen["memory"] + seen["released"] == 99
    assert seen["processing"] + seen["queued"] == 20


@pytest.mark.slow
def test_an_urgent_job_overtakes_two_large_ones(processes, cli, tour_file, tmp_path):
    scheduler = processes.scheduler()
    add_workers(processes, scheduler, 1)
    where = (tour_file, "--scheduler", scheduler.address, "--out")
    large = [tmp_path / "first", tmp_path / "second"]
    for out in large:
        assert cli("submit", *where, out).code == 0
    more_parts(large[1])  # which does not wait for the whole of the first
    cli("submit", *where, tmp_path / "urgent", "--steps", ":9000", "--priority", 5)
    urgent = ended(tmp_path / "urgent")
    assert (urgent.state, urgent.priority, urgent.scheduler) == ("complete", 5, scheduler.address)
    assert sum(map(parts_in, large)) < 120
    jobs = cli("cancel", *large, "--json").json["jobs"]
    assert [job["state"] for job in jobs] == ["cancelled"] * 2


@pytest.mark.slow
@pytest.mark.usefixtures("hasty")
def test_a_frozen_worker_s_parts_run_elsewhere(processes, tour, undisturbed, out):
    scheduler = processes.scheduler()
    frozen, _ = add_workers(processes, scheduler, 2)
    with ThreadPoolExecutor() as pool:
        job = pool.submit(gridwright.run, tour, out=out, scheduler=scheduler.address)
        more_parts(out)
        frozen.send_signal(signal.SIGSTOP)
        assert job.result().parts_computed == 120
    assert contents(out) == undisturbed
    assert gridwright.verify(out, scheduler=scheduler.address).ok


@pytest.mark.slow
@pytest.mark.usefixtures("hasty")
def test_a_part_that_hangs_on_one_worker_is_copied(processes, tour, undisturbed, out):
    scheduler = processes.scheduler()
    (hanging,) = add_workers(processes, scheduler, 1, "hang:5")
    with ThreadPoolExecutor() as pool:
        job = pool.submit(gridwright.run, tour, out=out, scheduler=scheduler.address)
        until(lambda: "Sabotage hang:5" in hanging.said(), "the part to hang")
        early = until(lambda: gridwright.status(out).seconds_left, "a time left")
        until(lambda: gridwright.status(out).seconds_left > 2 * early, "the time left to grow")
        processes.worker(scheduler)
        assert job.result().parts_computed == 120
    assert contents(out) == undisturbed


@pytest.mark.slow
def test_a_standby_replaces_a_frozen_driver(processes, tour, undisturbed, out):
    scheduler = processes.scheduler()
    workers = add_workers(processes, scheduler, 2, "slow hasty")
    gridwright.submit(tour, out=out, scheduler=scheduler.address)
    more_parts(out, 40)
    (frozen,) = (worker for worker in workers if worker.pid == driver_pid(out))
    frozen.send_signal(signal.SIGSTOP)
    assert gridwright.wait(out).state == "complete"
    assert contents(out) == undisturbed


@pytest.mark.slow
def test_the_driver_s_own_worker_takes_a_straggler(processes, tour, out):
    scheduler = processes.scheduler()
    add_workers(processes, scheduler, 1, "slow hasty")
    gridwright.submit(tour, out=out, scheduler=scheduler.address)
    (hanging,) = add_workers(processes, scheduler, 1, " ".join(f"hang:{n}" for n in range(120)))
    assert gridwright.wait(out).state == "complete"
    assert "Sabotage hang" in hanging.said()


@pytest.mark.slow
def test_a_job_that_waits_for_a_worker_is_running(processes, tour, out, monkeypatch):
    monkeypatch.setattr("gridwright.runtime.dask.remote_driver.START_POLLS", 1)
    monkeypatch.setattr("gridwright.dataset.runs.SILENCE_SECONDS", 0)
    scheduler = processes.scheduler()
    processes.worker(scheduler)
    with Client(scheduler.address, set_as_default=False) as client:
        busy = client.submit(time.sleep, 3600)
        until(lambda: any(client.processing().values()), "the worker to be busy")
        assert gridwright.submit(tour, out=out, client=client).state == "running"
        assert (gridwright.cancel(out).state, busy.done()) == ("cancelled", False)
