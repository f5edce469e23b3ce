"""The hunt as a job. Easy ranges keep most of these quick; the search is the same for hard ones."""

import io
import re
import shutil
import sys
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gridwright
from gridwright import sudoku
from gridwright.dataset.parts import Label, PartWriter, read_label
from gridwright.jobs.registry import parse_job
from gridwright.jobs.sudoku.hunt.harvest import CLIMBS, HUNTED
from gridwright.runtime.run import run
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput, Undecided
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.equivalence.packed_forms import split_of_names
from gridwright_solvers.sudoku.shapes import from_text, to_text
from tests.clusters import contents
from tests.pipeline.jobs.running import HERE

HUNT = {
    "kind": "sudoku.hunt",
    "count": 22,
    "rating": "2.6:4.4",
    "per_family": 4,
    "seed": 1,
    "part_rows": 10,
}
SPLIT = {"kind": "sudoku.dedupe", "split": "a=0.5,b=0.5"}


def rows(out, table="data"):
    return pq.read_table(out / table).to_pylist()


def column(out, name):
    return [row[name] for row in rows(out)]


def splits_of_families(out):
    splits = defaultdict(set)
    for row in rows(out):
        splits[row["family"]].add(row["split"])
    return splits


def reseal(out, table, change):
    """Alter a part as a faulty writer would, so that only its rows give it away."""
    path = out / table.name / "part-00000001.parquet"
    label, changed = read_label(pq.read_metadata(path)), pq.read_table(path).to_pylist()
    change(changed)
    writer = PartWriter(table)
    writer.write(pa.Table.from_pylist(changed, table.schema))
    path.write_bytes(writer.finish(Label(*label)))


@pytest.fixture(scope="module")
def hunted(run_job, tmp_path_factory):
    run_job(HUNT, out := tmp_path_factory.mktemp("hunt") / "hunted")
    return out


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def given(tmp_path):
    puzzles, _ = sudoku.generate(2, seed=3, rating="2.6:4.4")
    both = [*puzzles, *disguise(puzzles, 1, np.arange(2))]
    lines = ["." * 81, "11" + "." * 79, "1234" * 20, *map(to_text, both)]
    (path := tmp_path / "given.txt").write_text("\n".join(lines))
    return path


def test_rows_are_in_range_distinct_and_in_bounded_families(hunted, verify_dataset):
    puzzles = np.array([from_text(text) for text in column(hunted, "puzzle")])
    ratings = column(hunted, "rating")
    assert column(hunted, "id") == list(range(22))
    assert sudoku.rate(puzzles).tolist() == ratings
    assert 2.6 <= min(ratings) <= max(ratings) <= 4.4
    assert len(np.unique(sudoku.canonical(puzzles), axis=0)) == 22
    assert list(Counter(column(hunted, "family")).values()) == [4, 4, 4, 4, 4, 2]
    assert gridwright.resume(hunted).totals["hardest"] == max(ratings)
    assert verify_dataset(hunted).ok


@pytest.mark.slow
def test_a_cluster_and_an_extension_give_the_same_bytes(hunted, run_job, client, out):
    run_job(HUNT | {"count": 7}, out, client=client)
    assert rows(out) == rows(hunted)[:7]
    run_job(HUNT, out, client=client)
    assert contents(out) == contents(hunted)
    with pytest.raises(BadInput, match="can be raised but not lowered"):
        run_job(HUNT | {"count": 7}, out)


def test_a_stopped_hunt_is_closed_off_at_all_that_its_climbs_found(hunted, cli, out):
    def stop(now):
        if now.parts_done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(parse_job(HUNT), Store.at(out), HERE, stop)
    assert "16/22 rows found" in cli("status", out).out
    (out / "climbs/part-00000001.parquet").unlink()
    assert cli("finish", out, "--json").json["rows"] == 12
    assert rows(out) == rows(hunted)[:12]
    assert cli("verify", out).code == 0


@pytest.mark.slow
def test_a_deadline_closes_a_hunt_off(hunted, client, verify_dataset, out):
    result = gridwright.run(HUNT, count=10**9, out=out, client=client, until="3s")
    assert rows(out)[:22] == rows(hunted)[: result.rows]
    assert verify_dataset(out).ok


def test_a_deadline_before_the_first_find_stops_the_hunt(cli, out):
    stopped = cli("sudoku", "hunt", 1, "--rating", 1.0, "--out", out, "--until", "0s")
    assert (stopped.code, "deadline has passed" in stopped.err) == (130, True)
    assert "has no rows yet" in cli("finish", out).err


def test_a_range_out_of_reach_is_undecided_and_an_empty_one_impossible(cli):
    ended = cli("sudoku", "hunt", 1, "--rating", 1.0, "--patience", 2, "--seed", 1)
    assert (ended.code, ended.out) == (4, "")
    assert "found 0 of 1 puzzle with rating 1.0, and then nothing new in 2 climbs" in ended.err
    assert cli("sudoku", "hunt", 1, "--rating", 2.1).code == 3


@pytest.mark.slow
def test_a_hunt_in_vain_tells_how_high_it_got(cli, out):
    flags = "--rating", "11.9:", "--patience", 1, "--seed", 1, "--out", out
    ended = cli("sudoku", "hunt", 1, *flags)
    assert ended.code == 4
    assert 9.3 <= float(re.search(r"The hardest that it rated was (\d+\.\d)", ended.err)[1]) < 11.9


def test_generate_tells_how_sampling_goes_and_points_to_the_hunt(cli, monkeypatch):
    monkeypatch.setattr("gridwright_solvers.sudoku.orders.fill.SAMPLE_EFFORT", 500)
    monkeypatch.setattr("gridwright_solvers.sudoku.orders.fill._QUIET_EFFORT", 1)
    refused = cli("sudoku", "generate", 1, "--rating", "5.4")
    assert refused.code == 2
    assert re.match(r"Sampling for rating 5.4: \d+% done, 0 in 32 attempts", refused.err)
    assert refused.err.endswith("gridwright sudoku hunt N --rating 5.4:5.4\n")


def test_a_hunt_that_gives_up_keeps_its_finds(hunted, run_job, cli, out, monkeypatch):
    from gridwright.jobs.sudoku.hunt import stages

    climb = stages.climb  # from the third on, every climb repeats the second
    monkeypatch.setattr(stages, "climb", lambda q, s, n, *rest: climb(q, s, min(n, 1), *rest))
    with pytest.raises(Undecided, match="found 8 of 22 puzzles"):
        run_job(HUNT | {"patience": 3}, out)
    assert rows(out) == rows(hunted)[:8]
    assert gridwright.finish(out).totals["climbs"] == 2
    assert gridwright.verify(out).ok
    flags = ["--rating", "2.6:4.4", "--per-family", 4, "--seed", 1, "--patience", 1]
    printed = cli("sudoku", "hunt", 22, *flags)
    assert printed.code == 4
    assert [line[:81] for line in printed.out.splitlines()] == column(out, "puzzle")


@pytest.mark.slow
def test_given_puzzles_are_started_from_and_never_given_back(given, run_job, cli, out):
    totals = run_job(HUNT | {"near": str(given), "count": 40}, out).totals
    assert (totals["starts"], totals["unusable"]) == (4, 3)
    assert totals["unusable_examples"][:2] == [
        f"{given}:1: it has more than one solution",
        f"{given}:2: it has no solution",
    ]
    starts = rows(out, "starts")
    assert len({*column(out, "canonical"), *(row["canonical"] for row in starts)}) == 42
    moved = from_text(rows(out)[0]["puzzle"]) != from_text(starts[0]["puzzle"])
    assert moved.sum() <= 6
    given.unlink()
    assert cli("verify", out).code == 0


@pytest.mark.slow
def test_a_piped_hunt_is_extended_without_the_pipe(given, cli, out, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.read_bytes())))
    assert cli("sudoku", "hunt", 2, "--rating", ":4", "--near", "-", "--out", out).code == 0
    (out / "climbs/part-00000000.parquet").unlink()
    assert cli("verify", out, "--repair").code == 0


def test_input_with_nothing_to_start_from_leaves_nothing_behind(cli, tmp_path, out):
    (path := tmp_path / "open.txt").write_text("1" + "." * 80)
    refused = cli("sudoku", "hunt", 1, "--rating", 3, "--near", path, "--out", out)
    assert (refused.code, out.exists()) == (2, False)
    assert "--near has no 9×9 puzzle with exactly one solution" in refused.err
    assert "--near" in cli("sudoku", "hunt", 1, "--rating", 3, "--column", "x").err


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        (CLIMBS, lambda r: r[0].update(rating=4.3), "rating is wrong"),
        (CLIMBS, lambda r: r[0].update(family="hunt-1-0"), "its family is wrong"),
        (CLIMBS, lambda r: r.append(r[0]), "a family may have 4"),
        (HUNTED, lambda r: r[0].update(rating=4.3), "does not hold what the climbs found"),
        (HUNTED, lambda r: r[0].update(rating=5.0), "not rated from 2.6 to 4.4"),
        (HUNTED, lambda r: r[0].update(puzzle=r[0]["solution"]), "a clue to spare"),
        (HUNTED, lambda r: r[0].update(puzzle="." * 81), "exactly one solution"),
        (HUNTED, lambda r: r[0].update(r[1]), "is that of 2 rows"),
    ],
)
def test_verify_finds_a_false_row(hunted, verify_dataset, out, table, change, message):
    reseal(shutil.copytree(hunted, out), table, change)
    assert message in " ".join(verify_dataset(out).faults)


def test_too_many_given_puzzles_are_refused(given, run_job, out, monkeypatch):
    monkeypatch.setattr("gridwright.jobs.sudoku.hunt.starts.MOST_STARTS", 6)
    with pytest.raises(BadInput, match="has 7 puzzles, and the limit is 6"):
        run_job(HUNT | {"near": str(given)}, out)
    assert not out.exists()


def test_a_damaged_climb_is_made_again(hunted, run_job, out):
    path = shutil.copytree(hunted, out) / "climbs/part-00000002.parquet"
    path.write_bytes(path.read_bytes()[:10] + b"damage" + path.read_bytes()[16:])
    shutil.rmtree(out / "data")
    run_job(HUNT, out)
    assert contents(out) == contents(hunted)


def test_a_family_stays_in_one_split_through_other_jobs(hunted, run_job, verify_dataset, tmp_path):
    other, checked, copied, out = (tmp_path / name for name in ("2", "checked", "copied", "out"))
    run_job(HUNT | {"seed": 2, "count": 8}, other)
    run_job({"kind": "sudoku.check", "inputs": str(hunted)}, checked)
    run_job({"kind": "sudoku.augment", "inputs": str(checked), "copies": 1, "seed": 1}, copied)
    plain = tmp_path / "plain.csv"
    lines = (f"{to_text(puzzle)},fish" for puzzle in sudoku.generate(20, seed=1)[0])
    plain.write_text("\n".join(["puzzle,family", *lines]))
    run_job(SPLIT | {"inputs": [str(copied), str(other), str(plain)]}, out)
    splits = splits_of_families(out)
    assert splits.pop(None) == {"a", "b"}
    assert (len(splits), set(map(frozenset, splits.values()))) == (8, {*map(frozenset, "ab")})
    assert verify_dataset(out).ok


@pytest.mark.slow
def test_a_family_survives_an_export(hunted, run_job, cli, tmp_path, caplog):
    for name, keep in (("rows.parquet", ()), ("rows.csv", "family")):
        assert cli("export", hunted, tmp_path / name).code == 0
        run_job(SPLIT | {"inputs": str(tmp_path / name), "keep": keep}, out := tmp_path / name[5:])
        assert list(map(len, splits_of_families(out).values())) == [1] * 6
    assert not caplog.messages
    run_job(SPLIT | {"inputs": str(tmp_path / "rows.csv")}, tmp_path / "lost")
    assert "name it in `keep`" in caplog.text
    assert "family" not in rows(tmp_path / "lost")[0]


def test_the_splits_of_families_never_change():
    names = [f"hunt-7-{number}" for number in range(12)]
    assert split_of_names(names, [0.5, 0.25, 0.25], 0).tolist() == [
        2,
        0,
        2,
        2,
        2,
        2,
        0,
        0,
        0,
        1,
        0,
        0,
    ]


@pytest.mark.slow
def test_a_workflow_hunts_near_an_earlier_step(out):
    steps = {
        "seeds": {"kind": "sudoku.generate", "count": 3, "seed": 1},
        "found": HUNT | {"near": "@seeds", "count": 5},
        "clean": SPLIT | {"inputs": "@found"},
    }
    assert gridwright.estimate({"steps": steps}, out=out).rows == 13
    gridwright.run({"steps": steps}, out=out)
    assert column(out / "clean", "family") == column(out / "found", "family")


@pytest.mark.slow
def test_the_report_gives_the_hardest(hunted, cli, out):
    assert cli("report", shutil.copytree(hunted, out)).code == 0
    hardest = max(column(out, "rating"))
    example = min(row["puzzle"] for row in rows(out) if row["rating"] == hardest)
    assert f"The hardest rates {hardest}: {example}" in (out / "report.html").read_text()


@pytest.mark.slow
def test_hard_puzzles_are_found_and_truly_rated(run_job, verify_dataset, out):
    run_job(HUNT | {"rating": "9.5:", "count": 8}, out)
    assert min(column(out, "rating")) >= 9.5
    assert not any(column(out, "rating_is_lower_bound"))
    assert verify_dataset(out).ok
