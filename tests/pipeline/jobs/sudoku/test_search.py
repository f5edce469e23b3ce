"""`sudoku search` as a job."""

import pyarrow.parquet as pq

from tests.oracles.census import unique_puzzles_4x4
from tests.pipeline.jobs.census import FOUR_CLUES, GRID_4X4, GRID_6X6
from tests.pipeline.jobs.running import select


def test_a_search_writes_the_puzzles_that_brute_force_finds(run_job, tmp_path):
    run_job(FOUR_CLUES | {"clues": 6}, tmp_path)
    expected = unique_puzzles_4x4(tuple(map(int, GRID_4X4)), 6)
    written = pq.read_table(tmp_path / "data")["puzzle"].to_pylist()
    assert sorted(written) == sorted("".join(map(str, p)).replace("0", ".") for p in expected)


def test_a_search_finds_the_same_however_it_is_divided(run_job, client, tmp_path, monkeypatch):
    settings = {"kind": "sudoku.search", "grid": GRID_6X6, "clues": 10}
    run_job(settings, tmp_path / "whole", client)
    monkeypatch.setattr("gridwright.jobs.sudoku.search.stages.NODES_PER_BRANCH", 2000)
    assert run_job(settings | {"part_rows": 7}, tmp_path / "cut").parts > 3
    whole, cut = (pq.read_table(tmp_path / name / "data") for name in ("whole", "cut"))
    assert whole.num_rows
    assert whole.sort_by("puzzle") == cut.sort_by("puzzle")


def test_puzzles_of_many_clues_are_spread_over_the_parts(run_job, tmp_path, monkeypatch):
    monkeypatch.setattr("gridwright.jobs.sudoku.search.stages.PUZZLES_PER_BRANCH", 50)
    result = run_job({"kind": "sudoku.search", "grid": GRID_6X6, "clues": 33}, tmp_path)
    assert select("count(*), count(DISTINCT puzzle)", tmp_path) == (7140, 7140)  # 36 choose 3
    sizes = [pq.read_metadata(part).num_rows for part in (tmp_path / "data").glob("*.parquet")]
    assert max(sizes) < result.rows / 4
