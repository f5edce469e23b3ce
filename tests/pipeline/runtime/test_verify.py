"""A verification is a job: it can be stopped, resumed and submitted, and leaves nothing behind."""

import pytest

import gridwright
from gridwright.runtime.verify import verify
from gridwright.storage import Store
from tests.clusters import add_workers, until
from tests.pipeline.jobs.running import HERE


@pytest.fixture
def stopped(run_job, tour, out):
    """A dataset whose verification was interrupted after 50 parts."""

    def stop(progress):
        if progress.parts_done == 50:
            raise KeyboardInterrupt

    run_job(tour, out)
    with pytest.raises(KeyboardInterrupt):
        verify(Store.at(out), HERE, on_progress=stop)
    return out


def finish(out):
    seen = []
    return verify(Store.at(out), HERE, on_progress=seen.append), seen[0].parts_done


def test_it_goes_on_where_it_was_stopped(cli, stopped):
    status = gridwright.status(stopped)
    assert (status.state, status.verification.state) == ("complete", "interrupted")
    assert "verification: interrupted, verify-data: 50/120 parts" in cli("status", stopped).out
    (stopped / "partial/verify-of-the-first-release").mkdir()
    result, began_at = finish(stopped)
    assert (result.ok, began_at) == (True, 50)
    assert not (stopped / "partial").exists()
    assert gridwright.status(stopped).verification.ok


def test_resume_finishes_it(cli, stopped):
    assert "verified, no faults" in cli("resume", stopped).out
    assert "already there" in cli("resume", stopped).out


def test_it_starts_afresh_if_a_part_has_changed(stopped):
    part = stopped / "data/part-00000003.parquet"
    part.write_bytes(part.read_bytes().replace(b"PAR1", b"PAR2", 1))
    result, began_at = finish(stopped)
    assert (began_at, result.faults[0][: len("data/part-00000003")]) == (0, "data/part-00000003")
    assert "1 fault" in str(gridwright.status(stopped).verification)


def test_damage_to_its_own_scratch_is_no_fault_of_the_dataset(stopped):
    for path in stopped.glob("partial/verify-*/stages/**/*"):
        if path.is_file() and "done" not in path.parts:
            path.write_bytes(b"noise")
    assert finish(stopped)[0].faults == []


@pytest.mark.slow
def test_a_detached_repair(cli, run_job, tour, out):
    run_job(tour, out)
    (out / "data/part-00000003.parquet").write_bytes(b"")
    assert gridwright.verify(out, repair=True, detach=True).verification.state == "running"
    assert cli("status", out, "--watch").out.endswith("verification: complete, no faults\n")
    until(lambda: "Complete" in (out / "log/verify.log").read_text(), "the log's last line")
    assert not (out / "partial").exists()


@pytest.mark.slow
def test_submitted_cancelled_and_resumed(processes, cli, run_job, tour, out):
    run_job(tour, out)
    scheduler = processes.scheduler()
    (worker,) = add_workers(processes, scheduler, 1, "hang-verifying:60")
    where = ("--detach", "--scheduler", scheduler.address)
    assert cli("verify", out, *where).code == 0
    until(lambda: "60/120" in str(gridwright.status(out).verification), "half of it")
    assert cli("cancel", out, "--json").json["verification"]["state"] == "cancelled"
    worker.kill()
    processes.worker(scheduler)
    assert cli("resume", out, *where).code == 0
    assert cli("status", out, "--watch", "--json").json["verification"]["ok"]
    until(lambda: not (out / "partial").exists(), "the sweep")


def test_python_s_resume_finishes_it_too(stopped):
    assert gridwright.resume(stopped).parts_computed == 0
    assert gridwright.status(stopped).verification.ok


def test_status_tells_why_a_repair_was_refused(run_job, tmp_path, out):
    run_job({"kind": "sudoku.generate", "count": 3}, tmp_path / "corpus")
    run_job({"kind": "sudoku.check", "inputs": tmp_path / "corpus"}, out)
    (tmp_path / "corpus").rename(tmp_path / "moved")
    (out / "data/part-00000000.parquet").write_bytes(b"")
    with pytest.raises(gridwright.BadInput):
        gridwright.verify(out, repair=True)
    assert "refused. There is no file or folder" in str(gridwright.status(out).verification)
    assert not (out / "partial").exists()
