"""Many jobs at once: listing, stopping and resuming them."""

import getpass
import shutil

import pytest

import gridwright
from gridwright.jobs.base import Goal, Portion, Stage
from gridwright.runtime import progress
from tests.clusters import ended, until

CORPUS = {"kind": "sudoku.generate", "count": 6, "seed": 1, "part_rows": 2}


@pytest.fixture
def jobs(run_job, tmp_path):
    folders = [tmp_path / "a", tmp_path / "night [1]/deep/b"]
    for folder in folders:
        run_job(CORPUS, folder)
    return folders


def test_a_parent_lists_every_job_below_it(cli, jobs, tmp_path):
    (tmp_path / "site/log").mkdir(parents=True)
    (tmp_path / "site/manifest.json").write_text('{"name": "not ours"}')
    (tmp_path / "site/loop").symlink_to(tmp_path)
    listed = cli("status", tmp_path, "--json").json["jobs"]
    assert [job["out"] for job in listed] == list(map(str, jobs))
    assert all(job["owner"] == getpass.getuser() for job in listed)
    assert all("20" < job["started"] <= job["ended"] for job in listed)
    assert f"  owner {getpass.getuser()}, started 20" in cli("status", tmp_path).out
    assert gridwright.status(tmp_path) == list(map(gridwright.status, jobs))
    shutil.rmtree(jobs[1])
    assert "not a Gridwright dataset" in cli("status", jobs[1].parent).err


def test_resume_and_cancel_go_on_past_a_folder_that_is_refused(cli, jobs, tmp_path):
    for folder in jobs:
        (folder / "data/part-00000001.parquet").unlink()
    resumed = cli("resume", jobs[0], tmp_path / "none", jobs[1], "--json")
    assert resumed.code == 2
    assert [job.get("parts_computed") for job in resumed.json["jobs"]] == [1, None, 1]
    cancelled = cli("cancel", tmp_path / "none", *jobs)
    assert (cancelled.code, cancelled.out.count(": complete")) == (2, 2)


def test_any_job_can_be_detached(cli, out):
    assert "Add --out" in cli("knight", "tour", "8x8", "--detach").err
    assert cli("knight", "tour", "8x8", "--detach", "--out", out).code == 0
    assert ended(out).state == "complete"
    until(lambda: "Complete" in (out / "log/run-000001.log").read_text(), "the log's last line")


def test_with_a_goal_the_time_left_goes_by_rows(monkeypatch):
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    pace = progress.StagePace(Stage("climb", 4, print, goal=Goal(100, repeats=2)), 1, 12)
    now = 1
    pace.count(progress.Done(1, {"rows": 0}, 1, 1, "local"))
    assert str(pace.progress) == "climb: 2/4 parts, 10/100 rows found"
    now = 2
    pace.count(progress.Done(2, {"rows": 10}, 1, 1, "local"))
    assert str(pace.progress) == "climb: 3/4 parts, 20/100 rows found, 5 rows/s, 16 s left"


def test_with_portions_the_time_left_is_the_whole_jobs(monkeypatch):
    now, job = 0, progress.JobPace()
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    pace = progress.StagePace(Stage("one", 4, print, portion=Portion(0, 0.2)), 2, job=job)
    assert str(pace.progress) == "one: 2/4 parts, 10.0% of the job"
    for now in (5, 10):  # noqa: B007
        pace.count(progress.Done(0, {}, 5, 5, "local"))
    assert pace.progress.seconds_left == pytest.approx(80)
    pace = progress.StagePace(Stage("two", 2, print, portion=Portion(0.2, 1)), 0, job=job)
    assert str(pace.progress) == "two: 0/2 parts, 20.0% of the job, 80 s left"
    now = 30
    pace.count(progress.Done(0, {}, 20, 20, "local"))
    assert str(pace.progress) == "two: 1/2 parts, 60.0% of the job, 20 s left"


def test_the_pace_ages_while_nothing_moves(monkeypatch):
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    pace = progress.StagePace(Stage("count", 3, print), 0)
    now = 2
    pace.count(progress.Done(0, {}, 2, 2, "local"))
    now = 5
    assert not pace.age()
    assert (pace.progress.rate, pace.progress.seconds_left) == (0.5, 4)
    now = 602
    assert pace.age()
    assert pace.progress.rate < 0.01
    assert pace.progress.seconds_left >= 600
