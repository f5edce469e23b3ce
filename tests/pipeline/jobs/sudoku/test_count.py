"""`sudoku count` as a job."""

from tests.pipeline.jobs.running import select


def test_the_classes_of_bands_add_up_to_all_9x9_grids(run_job, client, tmp_path):
    count = 6_670_903_752_021_072_936_960
    assert run_job({"kind": "sudoku.count", "size": 9}, tmp_path, client).totals["count"] == count
    assert select("count(*), sum(bands), sum(count::HUGEINT)", tmp_path) == (44, 2_612_736, count)


def test_the_conjugacy_classes_average_to_the_distinct_grids(run_job, tmp_path):
    run_job({"kind": "sudoku.count", "size": 6, "distinct": True, "part_rows": 25}, tmp_path)
    assert select("sum(symmetries * fixed) // sum(symmetries)", tmp_path) == (49,)
