"""How much a job puts up with before it gives up, and that it can be resumed when it has."""

from pathlib import Path

import pytest

from gridwright.dataset.runs import latest_run
from gridwright.formats.puzzles.workbook import LARGEST_SHARED, LARGEST_UNPACKED
from gridwright.jobs.sudoku.inputs.opening import LARGEST_SWELLING
from gridwright.runtime.dask import tries
from gridwright.runtime.dask.on_worker import MOST_CRASHES
from gridwright.runtime.dask.remote_driver import MOST_FRUITLESS_RESTARTS
from gridwright.runtime.dask.tries import MOST_FAILED_PARTS, MOST_LOSSES, MOST_TRIES
from gridwright.storage import RETRY_PAUSES, Store
from tests.clusters import add_workers, contents, driver_pid, ended, until

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture
def all_but_part_7(run_job, tour, out):
    """With one part left to do, no other is lost beside it."""
    run_job(tour, out)
    (out / "data/part-00000007.parquet").unlink()


@pytest.mark.parametrize(
    "promise",
    [
        f"up to {MOST_LOSSES} times",
        f"{MOST_FRUITLESS_RESTARTS} restarts in a row",
        f"tried {len(RETRY_PAUSES) + 1} times over {sum(RETRY_PAUSES):.0f} s",
        f"tried {MOST_TRIES} times in all",
        f"kills {MOST_CRASHES} workers",
        f"After {MOST_FAILED_PARTS} such parts",
        f"1 GB or {LARGEST_SWELLING:,} times its size",
        f"{LARGEST_UNPACKED / 2**30:g} GB unpacked, {LARGEST_SHARED / 2**20:g} MB of it text",
    ],
)
def test_the_manual_gives_the_limits_that_the_code_has(promise):
    pages = [" ".join(page.read_text("utf-8").split()) for page in DOCS.rglob("*.md")]
    assert any(f" {promise}" in page for page in pages)


@pytest.mark.slow
@pytest.mark.usefixtures("all_but_part_7")
def test_a_part_that_is_lost_too_often_fails(processes, cli, undisturbed, out, monkeypatch):
    monkeypatch.setattr(tries, "MOST_LOSSES", 2)
    # Otherwise Dask itself moves the part three times for each loss that it reports.
    processes.env = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    scheduler = processes.scheduler()
    (worker,) = add_workers(processes, scheduler, 1, "crash:7", nanny=True)
    assert cli("resume", out, "--scheduler", scheduler.address).code == 1
    status = ended(out)
    assert (status.state, status.parts_done) == ("failed", 119)
    assert "Part 7 " in status.error
    assert "lost with its worker again and again" in status.error
    assert worker.said().count("Sabotage crash:7.") == 1 + 2
    assert cli("resume", out, "--json").json["parts_computed"] == 1
    assert contents(out) == undisturbed


@pytest.mark.slow
@pytest.mark.parametrize("bad", [MOST_FAILED_PARTS - 1, MOST_FAILED_PARTS])
def test_a_job_goes_on_until_too_many_parts_have_failed(
    processes, cli, tour_file, undisturbed, out, bad
):
    scheduler = processes.scheduler()
    (worker,) = add_workers(processes, scheduler, 1, " ".join(f"raise:{n}" for n in range(bad)))
    assert cli("run", tour_file, "--out", out, "--scheduler", scheduler.address).code == 1
    worker.kill()
    worker.wait()
    status = ended(out)
    assert status.state == "failed"
    assert (status.parts_done == 120 - bad) == (bad < MOST_FAILED_PARTS)
    assert status.error.count("a bad part") == 10
    assert f"... and {bad - 10} more\nFinished parts are kept" in status.error
    assert {worker.said().count(f"Sabotage raise:{n}.") for n in range(bad)} == {4}
    assert cli("resume", out, "--json").json["parts_computed"] == 120 - status.parts_done
    assert contents(out) == undisturbed


@pytest.mark.slow
@pytest.mark.usefixtures("all_but_part_7")
def test_a_cluster_gives_up_on_drivers_that_finish_no_part(processes, cli, undisturbed, out):
    scheduler = processes.scheduler()
    (worker,) = add_workers(processes, scheduler, 1, "crash:7 restarts:2", nanny=True)
    assert cli("resume", out, "--detach", "--scheduler", scheduler.address).code == 0
    until(lambda: latest_run(Store.at(out)).state != "running", "the cluster to give up")
    status = ended(out)
    assert (status.state, status.parts_done) == ("failed", 119)
    assert status.error == "The driver's worker died 2 times with no part finished."
    assert worker.said().count("Sabotage crash:7.") == 2
    assert cli("resume", out, "--json").json["parts_computed"] == 1
    assert contents(out) == undisturbed


@pytest.mark.slow
def test_drivers_that_finish_parts_do_not_count_as_fruitless(
    processes, cli, tour_file, undisturbed, out
):
    scheduler, store = processes.scheduler(), Store.at(out)
    add_workers(processes, scheduler, 1, "slow restarts:1", nanny=True)
    assert cli("submit", tour_file, "--out", out, "--scheduler", scheduler.address).code == 0
    for _ in range(2):
        until(lambda: latest_run(store).parts_computed, "a part on the driver's record")
        number = latest_run(store).number
        processes.kill(driver_pid(out))
        until(lambda n=number: latest_run(store).number > n or latest_run(store).error, "a driver")
        assert latest_run(store).error is None
    assert ended(out).state == "complete"
    until(lambda: not (out / "stages").exists(), "the sweep that follows")
    assert contents(out) == undisturbed
