from itertools import product

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright.api import knight
from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Part
from gridwright.jobs.knight.compare import verify
from gridwright.jobs.registry import parse_job
from gridwright.storage import Store
from tests.oracles import searches as oracle

KIND = {"kind": "knight.compare"}
MIXED = KIND | {"boards": ["4:6", "3x4:7"], "starts": 3, "budget": 500, "seed": 5}


def rows_of(out):
    return pq.read_table(out / "data").to_pylist()


def test_sql_finds_where_the_rule_fails(run_job, tmp_path):
    settings = {"boards": "5:8", "starts": "all", "methods": "warnsdorff", "ties": "order"}
    run_job(KIND | settings | {"budget": 100}, tmp_path / "out")
    failures = duckdb.execute(
        "SELECT rows, start_row, start_col FROM read_parquet(?) "
        "WHERE tour_exists AND steps_back > 0 ORDER BY id",
        [str(tmp_path / "out/data/*.parquet")],
    ).fetchall()
    assert failures
    assert failures == [
        (side, *start)
        for side in range(5, 9)
        for start in product(range(side), repeat=2)
        if side * sum(start) % 2 == 0
        and len(oracle.warnsdorff((side, side), start, "order")) < side * side
    ]


def test_rows_depend_on_neither_the_parts_nor_the_cluster(
    run_job, verify_dataset, client, tmp_path
):
    whole = run_job(MIXED, tmp_path / "whole")
    cut = run_job(MIXED | {"part_rows": 37}, tmp_path / "cut", client=client)
    rows = rows_of(tmp_path / "whole")
    assert rows == rows_of(tmp_path / "cut")
    assert whole.totals == cut.totals
    assert [row["id"] for row in rows] == list(range(3 * 3 * 9 + 4 * 3 * 8))
    assert {row["outcome"] for row in rows} == {"found", "exhausted", "undecided"}
    assert {row["tour_exists"] for row in rows if row["cols"] == 4 == row["rows"]} == {False}
    assert all(row["rows"] == row["cols"] for row in rows if row["ties"] == "squirrel")
    assert verify_dataset(tmp_path / "cut", client=client).ok


def test_a_row_can_be_repeated_as_a_tour(run_job, tmp_path):
    run_job(KIND | {"boards": 6, "starts": 5, "methods": "warnsdorff", "seed": 3}, tmp_path / "o")
    rows = rows_of(tmp_path / "o")
    assert len({(row["start_row"], row["start_col"]) for row in rows}) == 5
    for row in rows:
        start, seed = (row["start_row"], row["start_col"]), 3 if row["ties"] == "random" else None
        tour = knight.tour((6, 6), start, method="warnsdorff", ties=row["ties"], seed=seed)
        assert (tour.nodes, tour.steps_back) == (row["nodes"], row["steps_back"])


def test_closed_tours_of_cylinders(run_job, verify_dataset, tmp_path):
    settings = {"boards": "4x5:6", "closed": True, "topology": "cylinder", "methods": "pruned"}
    run_job(KIND | settings, tmp_path / "out")
    assert [row["tour_exists"] for row in rows_of(tmp_path / "out")] == [True, False]
    assert verify_dataset(tmp_path / "out").ok


def test_verification_repeats_the_searches_and_judges_their_tours(run_job, tmp_path, monkeypatch):
    job = parse_job(run_job(MIXED, tmp_path / "out").job)
    rows = rows_of(tmp_path / "out")[:40]
    part = Part(Dataset.at(Store.at(tmp_path / "out")), 0, span=range(40))

    def faults(rows):
        return list(
            verify.verify_part(job, "data", part, iter(pa.Table.from_pylist(rows).to_batches()))
        )

    assert faults(rows) == []
    assert "should hold 40" in faults(rows[:-1])[0]
    assert "Search 39 has nodes None" in faults([*rows[:-1], rows[-1] | {"nodes": None}])[0]
    squares_of = verify.squares_of
    monkeypatch.setattr(verify, "squares_of", lambda *tour: squares_of(*tour) // 2)
    assert "is wrong about its board" in faults(rows)[0]


def test_a_drawn_seed_is_kept_however_the_job_is_spelt(run_job, tmp_path):
    first = run_job(KIND | {"boards": "5:6", "ties": "random,order", "budget": 99}, tmp_path / "o")
    respelt = {"boards": [" 5:6e0"], "ties": ["order", "random"], "budget": "99"}
    again = run_job(KIND | respelt, tmp_path / "o")
    assert (again.parts_computed, again.job["seed"]) == (0, first.job["seed"])


def test_a_small_comparison_is_answered_on_the_terminal(cli):
    ended = cli("knight", "compare", "5", "--starts", "all", "--methods", "pruned", "--json")
    totals = ended.json["searches"]["pruned"]
    assert (totals["runs"], totals["possible"], totals["found"]) == (25, 13, 13)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("9:5", "not a board"),
        ("4x5x6", "not a board"),
        ("0:5", "not a board"),
        ("5:4000", "10,000,000 squares"),
        ("1:1000x1:1000", "100,000 boards"),
        ("8 --methods king", "warnsdorff"),
        ("8 --methods pruned --ties order", "--ties is for"),
        ("8 --ties order --seed 1", "--seed is for"),
        ("8x9 --methods warnsdorff --ties squirrel", "square, plane boards"),
        ("8 --starts 0", "starts"),
        ("5:100 --starts all", "--out"),
    ],
)
def test_bad_requests(cli, arguments, complaint):
    ended = cli("knight", "compare", *arguments.split())
    assert ended.code == 2
    assert complaint in ended.err
