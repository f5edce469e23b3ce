"""`knight count` as a job."""

import pyarrow.parquet as pq
import pytest

import gridwright
from gridwright.jobs.registry import parse_job
from gridwright.runtime.driver import InProcess
from gridwright.runtime.run import run
from gridwright.runtime.settings import Backend
from gridwright.storage import Store
from tests.oracles.census import directed_tours
from tests.pipeline.jobs.census import CLOSED_6X6, LISTED_3X4
from tests.pipeline.jobs.running import select


def tours_in(out):
    tours = {}
    for row in pq.read_table(out / "data").to_pylist():
        tours.setdefault(row["tour"], []).append((row["row"], row["col"]))
    return list(map(tuple, tours.values()))


def test_a_dry_run_shows_that_8x8_is_a_large_job(cli):
    ended = cli("knight", "count", "8x8", "--closed", "--dry-run", "--json")
    assert ended.json["cpu_seconds"] > 10
    assert ended.json["bytes"] > 10**9


def test_states_shared_over_a_cluster_give_the_count(run_job, client, tmp_path):
    settings = CLOSED_6X6 | {"board": "6x7", "part_rows": 6000}
    assert run_job(settings, tmp_path, client).totals["count"] == 1_067_638
    assert select("sum(count::BIGNUM)", tmp_path) == ("1067638",)
    assert not (tmp_path / "stages").exists()


def test_buckets_too_large_for_a_part_are_split(run_job, tmp_path):
    settings = {"kind": "knight.count", "board": "5x5", "directed": True, "part_rows": 25}
    assert run_job(settings, tmp_path).totals["count"] == 1728


def test_parts_too_small_to_be_of_use_are_enlarged():
    job = parse_job(CLOSED_6X6 | {"board": "8x8", "part_rows": 1})
    assert job.resolved(None).part_rows > 100_000


def test_a_stored_count_is_not_told_of_another_part_size(caplog):
    stored = parse_job(CLOSED_6X6 | {"board": "8x8", "part_rows": 1})
    with caplog.at_level("INFO", "gridwright"):
        assert stored.resolved(stored) == stored
    assert not caplog.messages


def test_parts_too_large_for_memory_are_made_smaller(cli):
    ended = cli("knight", "count", "8x8", "--closed", "--part-rows", "100M", "--dry-run")
    assert ended.code == 0
    assert "Using parts of" in ended.err


def test_sql_adds_up_a_count_of_45_digits(run_job, tmp_path):
    count = 772_473_271_844_923_268_504_474_277_422_663_237_674_924_998
    assert run_job({"kind": "knight.count", "board": "5x40", "closed": True}, tmp_path).rows
    assert int(select("sum(count::BIGNUM)", tmp_path)[0]) == count


def test_a_count_that_is_interrupted_again_and_again_comes_to_the_same(run_job, tmp_path):
    def interrupt(progress):
        computed.append(progress.stage)
        if progress.rate is not None and len(computed) > 4:
            raise KeyboardInterrupt

    for interruptions in range(100):  # noqa: B007
        computed = []
        try:
            place = Backend(cluster=InProcess())
            run(parse_job(CLOSED_6X6), Store.at(tmp_path / "broken"), place, interrupt)
            break
        except KeyboardInterrupt:
            assert len(list((tmp_path / "broken/stages").glob("states-*"))) <= 2
    assert 3 < interruptions < 99
    assert run_job(CLOSED_6X6, tmp_path / "whole").totals["count"] == 9862
    assert pq.read_table(tmp_path / "broken/data") == pq.read_table(tmp_path / "whole/data")


def test_progress_is_the_whole_counts_even_after_a_resume(cli, tmp_path):
    def note(progress):
        fractions.append(progress.fraction_done)
        if progress.stage == "step-15-of-30" and progress.parts_done == 1:
            raise KeyboardInterrupt

    job, fractions = parse_job(CLOSED_6X6 | {"board": "5x10", "part_rows": 3000}), []
    with pytest.raises(KeyboardInterrupt):
        run(job, Store.at(tmp_path), Backend(cluster=InProcess()), note)
    stopped = gridwright.status(tmp_path).fraction_done
    assert 0.3 < stopped == fractions[-1] < 0.6
    assert cli("status", tmp_path, "--json").json["fraction_done"] == stopped
    assert f"{int(1000 * stopped) / 10}% of the job" in cli("status", tmp_path).out

    resumed = []
    run(job, Store.at(tmp_path), Backend(cluster=InProcess()), resumed.append)
    fractions += [progress.fraction_done for progress in resumed]
    assert resumed[0].fraction_done == stopped
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1], resumed[-1].seconds_left) == (0, 1, 0)


def test_listed_tours_are_all_that_backtracking_finds(run_job, tmp_path):
    run_job(LISTED_3X4 | {"directed": True, "part_rows": 40}, tmp_path)
    assert sorted(tours_in(tmp_path)) == sorted(directed_tours(3, 4))


def test_closed_tours_from_a_square_begin_there(run_job, verify_dataset, tmp_path):
    run_job(LISTED_3X4 | {"board": "5x6", "closed": True, "start": "2,3"}, tmp_path)
    assert {tour[0] for tour in tours_in(tmp_path)} == {(2, 3)}
    assert len(set(tours_in(tmp_path))) == 16
    assert verify_dataset(tmp_path).ok
