"""`ep`, `ed`, `te_depth`, `effort` and lower bounds, from job to job and out to the views."""

import numpy as np
import pyarrow as pa
import pytest

import gridwright
from gridwright import sudoku
from gridwright.jobs.registry import parse_job
from gridwright.jobs.sudoku.check.verdicts import verdict_table
from gridwright.jobs.sudoku.columns import MEASURES, rating_columns
from gridwright.runtime.folder.prepare import prepare
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import to_text
from tests.pipeline.views.test_export_columns import charts
from tests.solvers.sudoku.rating.examples import MONSTER, PUZZLES

NAMES = [column.name for column in MEASURES]
CORPUS = {"kind": "sudoku.generate", "count": 12, "seed": 3, "rate_to": 2.5}
EASY, HARD = to_text(PUZZLES[0]), to_text(MONSTER[0])


def table_of(folder):
    return gridwright.open_dataset(folder).arrow().to_table()


@pytest.fixture(scope="module")
def corpus(run_job, tmp_path_factory):
    return run_job(CORPUS, tmp_path_factory.mktemp("corpus")).out


@pytest.fixture
def theirs(tmp_path):
    (path := tmp_path / "theirs.csv").write_text(f"puzzle,ep,effort\n{EASY},7.7,much\n")
    return str(path)


def test_a_job_a_check_and_python_agree_on_the_bounds(corpus, run_job, verify_dataset, tmp_path):
    run_job({"kind": "sudoku.check", "inputs": corpus, "rate_to": "2.5", "part_rows": 5}, tmp_path)
    puzzles, names = sudoku.generate(12, 3)[0], [column.name for column in rating_columns()]
    expected = sudoku.rating_table(puzzles, rate_to=2.5).to_pydict()
    for folder in corpus, tmp_path:
        assert table_of(folder).select(names).to_pydict() == expected
        assert verify_dataset(folder).faults == []
    assert expected["rating_is_lower_bound"] == (sudoku.rate(puzzles) > 2.5).tolist()
    assert expected["rating"] == sudoku.rate(puzzles, rate_to=2.5).tolist()


def test_a_ceiling_must_reach_the_order():
    assert parse_job(CORPUS | {"level": "medium"}).rate_to == 2.5
    assert parse_job(CORPUS | {"level": "extreme", "rate_to": 8}).rate_to == 8
    with pytest.raises(BadInput, match=r"Raise `rate_to` to 6\.1"):
        parse_job(CORPUS | {"level": "hard"})


def test_an_outsiders_measures_never_merge_with_ours(corpus, theirs, run_job, tmp_path):
    gridwright_made = {name: [*table_of(corpus)[name].to_pylist(), None] for name in NAMES}
    run_job({"kind": "sudoku.dedupe", "inputs": [corpus, theirs]}, tmp_path / "both")
    both = table_of(tmp_path / "both")
    assert both.select(NAMES).to_pydict() == gridwright_made
    assert both["input_ep"].to_pylist() == [None] * 12 + ["7.7"]
    check = {"kind": "sudoku.check", "inputs": theirs, "rate": True, "keep": "all"}
    (row,) = table_of(run_job(check, tmp_path / "checked").out).to_pylist()
    assert (row["ep"], row["input_ep"], row["input_effort"]) == (1.2, "7.7", "much")


def test_an_outsiders_measures_do_not_travel_unasked(theirs, run_job, tmp_path):
    run_job({"kind": "sudoku.dedupe", "inputs": theirs}, tmp_path / "alone")
    assert not {*NAMES} & {*table_of(tmp_path / "alone").column_names}


def test_disguises_keep_the_measures_even_through_an_export(corpus, run_job, cli, tmp_path):
    file = tmp_path / "all.parquet"
    assert cli("export", corpus, file).code == 0
    job = {"kind": "sudoku.augment", "inputs": str(file), "copies": 1, "seed": 1}
    forms = table_of(run_job(job, tmp_path / "forms").out)
    assert forms.select(NAMES).to_pydict() == table_of(corpus).select(NAMES).to_pydict()


def test_the_views_show_the_measures_and_the_bounds(corpus, cli, tmp_path):
    rows = table_of(corpus).to_pydict()
    assert cli("export", corpus, tmp_path / "all.npz").code == 0
    with np.load(tmp_path / "all.npz") as arrays:
        for name in [*NAMES, "rating_is_lower_bound"]:
            np.testing.assert_array_equal(arrays[name], np.array(rows[name], float))
    assert "lower bounds" in cli("export", corpus, tmp_path / "x.csv", "--format", "extreme").err
    depths = {str(depth): rows["te_depth"].count(depth) for depth in (0, 1)}
    assert charts(corpus)["Trial-and-error depth"] == depths


def prepared(tmp_path, lines, **settings):
    (path := tmp_path / "puzzles.txt").write_text("\n".join(lines))
    return prepare(parse_job({"kind": "sudoku.check", "inputs": str(path)} | settings), None)


def test_parts_are_sized_for_hard_puzzles_wherever_they_lie(tmp_path):
    assert prepared(tmp_path, [EASY] * 20_000, rate=True).job.part_rows == 5000
    sorted_list = [EASY] * 15_000 + [HARD] * 5000
    whole, capped = (prepared(tmp_path, sorted_list, rate_to=to) for to in (12, 6))
    assert whole.job.part_rows < 100 < 1000 < capped.job.part_rows
    assert whole.cpu_seconds > 50 * capped.cpu_seconds


@pytest.mark.parametrize("explain", [False, True])
def test_a_cancel_reaches_into_the_rating_of_one_puzzle(tmp_path, explain):
    job = prepared(tmp_path, [HARD], rate=True, explain=explain).job
    rows = pa.table({"puzzle": [HARD], "size": [9], "given_solution": pa.nulls(1, pa.string())})
    with pytest.raises(ZeroDivisionError):
        verdict_table(rows, job, lambda: 1 / 0)
