"""Deadlines, closing a corpus off, and waiting."""

import datetime as dt
import time

import pyarrow.parquet as pq
import pytest

import gridwright
from gridwright import BadInput, JobFailed
from gridwright.dataset.runs import RunRecord, this_process
from gridwright.runtime.deadline import Deadline
from gridwright.runtime.request import parse_request
from gridwright.storage import Store
from tests.clusters import contents

CORPUS = {"kind": "sudoku.generate", "seed": 1, "part_rows": 10}


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("8h", 28800), ("90s", 90), ("1h30m", 5400), ("1.5 min", 90), ("2d", 172800)],
)
def test_durations(text, seconds):
    assert Deadline.read(text) == (seconds, True)


@pytest.mark.parametrize("given", ["07:00", "7:00", dt.time(7)])
def test_a_time_of_day_is_the_next_such(given):
    moment = Deadline.read(given).from_now()
    assert 0 < moment - time.time() <= 25 * 3600
    assert dt.datetime.fromtimestamp(moment).time() == dt.time(7)


def test_a_date_may_name_its_zone():
    assert Deadline.read("1970-01-01T02:00+01:00") == (3600, False)


@pytest.mark.parametrize("text", ["7", "25:00", "soon", "8 hours", "-1h", "2001-01-01T07:00"])
def test_a_bad_or_past_deadline_is_refused_at_once(cli, out, text):
    refused = cli("sudoku", "generate", 5, "--out", out, f"--until={text}")
    assert (refused.code, "--until" in refused.err, out.exists()) == (2, True, False)


def test_a_corpus_closes_off_and_extends(client, run_job, verify_dataset, out, tmp_path):
    huge = CORPUS | {"count": 10**12, "part_rows": 20_000}
    assert gridwright.estimate(huge, out=out, until="1h", workers=1).rows < 10**9
    rows = gridwright.run(huge, out=out, client=client, until="2s").rows
    assert pq.read_table(out / "data", columns=["id"])["id"].to_pylist() == list(range(rows))
    assert gridwright.wait(out).state == "complete"
    assert gridwright.run(huge, count=rows + 5, out=out, client=client).parts_computed == 1
    assert gridwright.verify(out, client=client).ok


def test_no_part_lands_past_the_end(client, tmp_path):
    """Parts of milliseconds start faster than they are withdrawn."""
    job = CORPUS | {"count": 10**5}
    results = [
        gridwright.run(job, out=tmp_path / str(n), client=client, until=f"{n / 10}s")
        for n in range(6)
    ]
    time.sleep(0.5)
    for number, result in enumerate(results):
        written = len(list((tmp_path / str(number) / "data").iterdir()))
        assert written == result.parts == result.parts_computed


def test_another_job_stops_and_resumes(cli, tour_file, undisturbed, out):
    stopped = cli("run", tour_file, "--out", out, "--until", "0s")
    assert (stopped.code, "deadline has passed" in stopped.err) == (130, True)
    assert cli("wait", out).code == 130
    assert "Only a corpus" in cli("finish", out).err
    assert (cli("resume", out).code, cli("wait", out).code) == (0, 0)
    assert contents(out) == undisturbed


def stop_extension(run_job, out, count):
    run_job(CORPUS | {"count": count}, out)

    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        parse_request(CORPUS | {"count": 1000, "out": out}).run(stop)


@pytest.mark.parametrize("count", [50, 45])
def test_finish_keeps_every_row_and_fills_gaps(cli, run_job, out, tmp_path, count):
    stop_extension(run_job, out, count)
    (out / "data/part-00000001.parquet").unlink()
    (out / "data/part-00000007.parquet").write_bytes(b"damaged")
    assert "gridwright finish" in cli("sudoku", "generate", 9, "--out", out).err
    assert cli("finish", out, "--json").json["rows"] == gridwright.finish(out).rows == count
    run_job(CORPUS | {"count": count}, tmp_path / "asked")
    assert contents(out) == contents(tmp_path / "asked")


def test_a_running_input_is_not_to_be_resumed(cli, run_job, out):
    stop_extension(run_job, out, 10)
    assert "gridwright resume" in cli("sudoku", "dedupe", out).err
    RunRecord(number=9, process=this_process()).save(Store.at(out))
    for said in cli("sudoku", "dedupe", out).err, cli("query", out).err, cli("finish", out).err:
        assert ("still running" in said, "resume" in said) == (True, False)


def test_wait_tells_failed_from_stopped(cli, run_job, tmp_path):
    for state in "failed", "cancelled":
        stop_extension(run_job, tmp_path / state, 10)
        RunRecord(number=9, state=state).save(Store.at(tmp_path / state))
        with pytest.raises(JobFailed, match=state):
            gridwright.wait(tmp_path / state)
    run_job(CORPUS | {"count": 1}, tmp_path / "complete")
    codes = {"complete": 0, "complete cancelled": 130, "cancelled failed": 1, "complete none": 2}
    for names, code in codes.items():
        assert cli("wait", *(tmp_path / name for name in names.split())).code == code
    with pytest.raises(BadInput):
        gridwright.wait(tmp_path / "none")
