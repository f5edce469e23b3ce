import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright.api import sudoku
from gridwright.dataset.folder import Dataset
from gridwright.jobs.registry import parse_job
from gridwright.jobs.sudoku.generate import stages as generate
from gridwright.jobs.sudoku.generate.verify import row_faults
from gridwright.runtime.run import run
from gridwright.runtime.verify import verify
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput, Impossible
from gridwright_solvers.sudoku.shapes import to_text
from tests.pipeline.jobs.running import HERE, run_here

MIX = [{"level": "easy", "count": 20}, {"clues": "30:34", "symmetry": "mirror", "count": 10}]
RATED = "rating level technique rating_is_lower_bound technique_counts ep ed te_depth effort"


def job(**settings):
    return parse_job({"kind": "sudoku.generate", "seed": 7} | settings)


def write(folder, **settings):
    return run(job(**settings), Store.at(str(folder)), HERE)


def read(folder):
    return Dataset.at(Store.at(str(folder))).read()


def faults(folder):
    return verify(Store.at(str(folder)), HERE).faults


def test_rows_are_those_of_the_python_function_whatever_the_part_size(tmp_path):
    write(tmp_path / "a", count=250, part_rows=100)
    write(tmp_path / "b", count=250)
    puzzles, solutions = sudoku.generate(250, seed=7)
    assert read(tmp_path / "a") == read(tmp_path / "b")
    assert duckdb.sql(f"from '{tmp_path}/a/data/*.parquet' order by id").fetchall() == [
        (id, to_text(puzzle), to_text(solution), np.count_nonzero(puzzle))
        for id, (puzzle, solution) in enumerate(zip(puzzles, solutions, strict=True))
    ]
    assert faults(tmp_path / "a") == []


def test_a_larger_count_extends_a_corpus_and_a_smaller_one_is_refused(tmp_path):
    first = write(tmp_path / "grown", count=250, part_rows=100, seed=None)
    grown = write(tmp_path / "grown", count=420, seed=None)
    assert (grown.rows, grown.parts, grown.parts_computed) == (420, 5, 3)
    whole = write(tmp_path / "whole", count=420, seed=first.job["seed"])
    assert read(tmp_path / "grown") == read(tmp_path / "whole")
    assert grown.totals == whole.totals
    with pytest.raises(BadInput, match="raised but not lowered"):
        write(tmp_path / "grown", count=10, seed=None)


@pytest.mark.parametrize(
    ("settings", "added"),
    [
        ({"size": 4}, "minimal"),
        ({"size": 6}, "minimal"),
        ({"size": 16, "count": 2}, "minimal"),
        ({"canonical": True}, "canonical"),
        ({"clues": "30:40"}, "minimal"),
        ({"clues": ":21"}, "minimal canonical"),
        ({"symmetry": "half-turn"}, "minimal minimal_under_symmetry"),
        ({"technique": "pointing"}, RATED),
        ({"explain": True}, f"{RATED} steps"),
    ],
)
def test_each_setting_adds_its_columns_and_verifies(tmp_path, settings, added):
    write(tmp_path, **{"count": 12, "part_rows": 5} | settings)
    assert read(tmp_path).column_names == ["id", "puzzle", "solution", "clues", *added.split()]
    assert faults(tmp_path) == []


def test_rating_a_corpus_changes_none_of_its_puzzles(tmp_path):
    write(tmp_path / "plain", count=20)
    write(tmp_path / "rated", count=20, rate=True)
    assert read(tmp_path / "rated").select(range(4)) == read(tmp_path / "plain")


def test_a_mix_is_interleaved_and_extends_when_every_count_doubles(tmp_path):
    assert write(tmp_path, mix=MIX, part_rows=10).rows == 30
    doubled = [share | {"count": 2 * share["count"]} for share in MIX]
    assert write(tmp_path, mix=doubled).parts_computed == 3
    rows = read(tmp_path).to_pylist()
    assert all(row["level"] == "easy" and row["minimal"] for row in rows if row["id"] % 3 < 2)
    assert all(30 <= row["clues"] <= 34 for row in rows[2::3])
    assert not all(row["minimal_under_symmetry"] for row in rows[2::3])
    assert faults(tmp_path) == []


def test_equivalent_rows_are_counted_across_parts_and_buckets(tmp_path, monkeypatch):
    make = generate.corpus.make
    monkeypatch.setattr(generate.corpus, "make", lambda *given: make(*given[:2], given[2] % 7))
    monkeypatch.setattr("gridwright.jobs.sudoku.forms.BUCKET_ROWS", 8)
    result = write(tmp_path, count=20, clues="20:21", part_rows=6)
    assert result.totals["equivalent"] == 13
    assert "13 equivalent to an earlier row." in job(count=20).describe(result.totals)


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"clues": 16}, Impossible, "takes 17"),
        ({"mix": [{"level": "easy"}], "technique": "x-wing"}, Impossible, "at once"),
        ({"count": 0}, BadInput, "count"),
        ({"level": "evil"}, BadInput, "easy, medium"),
        ({"size": 5}, BadInput, "sizes 4, 6, 9, 16, 25"),
        ({"size": 16, "rate": True}, BadInput, "9×9 puzzles only"),
        ({"size": 6, "rating": 2.3}, BadInput, "9×9 puzzles only"),
        ({"size": 6, "mix": [{"technique": "x-wing"}]}, BadInput, "9×9 puzzles only"),
        ({"size": 6, "level": "hard"}, BadInput, "singles define: easy and medium"),
        ({"size": 6, "clues": "30:40"}, BadInput, "at most 36 clues, not 40"),
        ({"mix": [{"clues": "82:"}]}, BadInput, "at most 81 clues, not 82"),
        ({"size": 25, "clues": ":200"}, BadInput, "too rare"),
        ({"mix": [{"levle": "easy"}]}, BadInput, "levle"),
        ({"mix": "easy"}, BadInput, "mix"),
    ],
)
def test_a_refused_job_writes_nothing(tmp_path, settings, error, message):
    with pytest.raises(error, match=message):
        write(tmp_path / "out", **{"count": 5} | settings)
    assert not (tmp_path / "out").exists()


def test_verify_goes_past_the_seal_to_name_the_puzzle(tmp_path):
    write(tmp_path, count=30, part_rows=10)
    path = tmp_path / "data/part-00000001.parquet"
    table = pq.read_table(path)
    pq.write_table(altered(table, {"puzzle": "." * 81, "clues": 0}), path)
    assert any("row 13" in fault and "more than one" in fault for fault in faults(tmp_path))


def altered(table, changes):
    rows = table.to_pylist()
    rows[3] |= changes
    return pa.Table.from_pylist(rows, table.schema)


def with_spare_clue(row):
    cell = row["puzzle"].index(".")
    puzzle = row["puzzle"][:cell] + row["solution"][cell] + row["puzzle"][cell + 1 :]
    return {"puzzle": puzzle, "clues": row["clues"] + 1}


def relabelled(row):
    swap = str.maketrans("12", "21")
    return {name: row[name].translate(swap) for name in ("puzzle", "solution")}


@pytest.mark.parametrize(
    ("settings", "change", "message"),
    [
        ({}, lambda row: {"id": 4}, "its id"),
        ({}, lambda row: {"clues": 17}, "number of clues"),
        ({}, lambda row: {"puzzle": row["puzzle"][1:]}, "not a 9×9 grid"),
        ({}, lambda row: {"puzzle": row["puzzle"].replace(".", "?")}, "not a 9×9 grid"),
        ({}, lambda row: {"solution": "Z" * 81}, "not a 9×9 grid"),
        ({}, lambda row: {"solution": row["solution"][::-1]}, "does not solve"),
        ({}, lambda row: {"puzzle": "11" + row["puzzle"][2:]}, "no solution"),
        ({}, with_spare_clue, "clue to spare"),
        ({}, relabelled, "not the one that seed 7 gives"),
        ({"size": 4}, with_spare_clue, "clue to spare"),
        ({"clues": 35}, lambda row: {"minimal": True}, "minimal is wrong"),
        ({"clues": 35}, with_spare_clue, "order for 35 clues"),
        ({"symmetry": "half-turn"}, with_spare_clue, "order for half-turn"),
        ({"level": "easy"}, lambda row: {"rating": 1.0}, "rating is wrong"),
        ({"canonical": True}, lambda row: {"canonical": row["puzzle"]}, "canonical form"),
    ],
)
def test_a_broken_promise_is_named_with_its_row(settings, change, message):
    recipe = job(count=6, **settings).resolved(None)
    with run_here(recipe) as dataset:
        table = dataset.read()
    found = list(row_faults(recipe, altered(table, change(table.to_pylist()[3])), 0))
    assert any(message in fault for fault in found)
    assert all(fault.startswith("row 3,") for fault in found)


def test_rows_of_another_order_and_rows_of_nulls_are_faults():
    with run_here(job(count=6, level="medium", canonical=True)) as dataset:
        table = dataset.read()
    recipe = job(count=6, technique="x-wing", canonical=True).resolved(None)
    assert len(list(row_faults(recipe, table, 0))) == 6
    nulls = pa.table({field.name: pa.nulls(2, field.type) for field in table.schema})
    assert len(list(row_faults(recipe, nulls, 0))) == 4
