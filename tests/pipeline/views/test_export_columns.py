"""Splits, ratings and solutions keep their meaning in every export, or the export says so."""

import csv
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gridwright
from gridwright.jobs.sudoku.inputs import survey
from gridwright.views.export.formats import FORMATS
from gridwright.views.query import sql
from gridwright.views.reader import DatasetReader
from gridwright.views.report import corpora
from tests.pipeline.views.conftest import MULTIPLE, UNIQUE

CHECK = {"kind": "sudoku.check", "minimal": False}
DEDUPE = {"kind": "sudoku.dedupe"}


def stored(folder):
    return gridwright.open_dataset(folder).query("FROM data").to_pydict()


def ratings(file):
    return [int(row["rating"]) for row in csv.DictReader(Path(file).read_text().splitlines())]


def charts(folder):
    reader = DatasetReader(folder)
    with sql.connect(reader) as connection:
        figures = corpora.sections(reader, connection)[0].figures
    found = (figure for figure in figures if hasattr(figure, "bars"))
    return {chart.title: {bar.label: bar.value for bar in chart.bars} for chart in found}


@pytest.fixture(scope="module")
def merged(made, run_job, tmp_path_factory):
    """`merged(is_first_release)`: a rated, split corpus deduped with an outsider's puzzle."""
    home = tmp_path_factory.mktemp("merged")
    (home / "theirs.csv").write_text(f"question,rating,level,split\n{UNIQUE},9,easy,test\n")

    @cache
    def make(is_first_release=False):
        job = DEDUPE | {"inputs": [str(made("deduped")), str(home / "theirs.csv")]}
        with pytest.MonkeyPatch.context() as patch:
            if is_first_release:
                as_the_first_release(patch)
            run_job(job, home / str(is_first_release))
        return home / str(is_first_release)

    return make


def as_the_first_release(patch):
    """Its survey did not tell our columns from other people's."""
    columns = survey._columns
    patch.setattr(survey, "own_columns", lambda stream: set())
    patch.setattr(survey, "_columns", lambda headers: (columns(headers)[0], None))


@pytest.mark.parametrize(
    "form",
    [name for name, form in FORMATS.items() if not (form.for_tours or name in ("hive", "hrm"))],
)
def test_split_and_origin_are_kept_or_missed_aloud(cli, made, run_job, form):
    out = "out" if FORMATS[form].is_folder else f"out.{form}"
    ended = cli("export", made("augmented"), out, "--format", form, "--limit", 4)
    lost = {"all": "", "split": "origin", "none": "split or origin"}[FORMATS[form].travelling]
    assert ended.code == 0
    assert f"no place for {lost}." in ended.err if lost else "no place" not in ended.err
    if not lost:
        files = [str(file) for file in Path(out).glob("*.parquet")] or [out]
        run_job(CHECK | {"inputs": files}, "back")
        found, rows = stored("back"), stored(made("augmented"))
        pairs = sorted(zip(found["split"], map(int, found["origin"]), strict=True))
        assert pairs == sorted(zip(rows["split"][:4], rows["origin"][:4], strict=True))


def test_npz_keeps_namesakes_apart_and_needs_no_pickle(cli, merged):
    assert not cli("export", merged(), "a.npz").err
    arrays, rows = np.load("a.npz", allow_pickle=False), stored(merged())
    assert arrays["split"].tolist() == [*rows["split"][:40], ""]
    assert arrays["input_split"].tolist() == [""] * 40 + ["test"]
    np.testing.assert_array_equal(arrays["rating"], [*rows["rating"][:40], np.nan])
    np.testing.assert_array_equal(arrays["input_rating"], [np.nan] * 40 + [9])
    cli("export", merged(), "none.npz", "--where", "false")
    assert np.load("none.npz").files == arrays.files


@pytest.mark.parametrize("form", ["extreme", "huggingface"])
def test_rows_without_a_split_are_not_trained_on(cli, merged, form):
    ended = cli("export", merged(), "out", "--format", form, "--json")
    assert ended.json["splits"]["unsplit"] == 1
    assert "split unsplit: 1." in ended.err


def test_a_split_that_the_first_release_dropped_is_missed(cli, made, run_job, monkeypatch):
    as_the_first_release(monkeypatch)
    run_job(CHECK | {"inputs": [str(made("deduped"))]}, "old")
    assert "split" not in stored("old")
    for form in "extreme", "huggingface":
        assert "The input had splits" in cli("export", "old", form, "--format", form).err


def test_ours_are_in_tenths_and_an_outsiders_as_they_are(cli, made, run_job):
    Path("theirs.csv").write_text(f"question,rating\n{UNIQUE},9\n")
    run_job(DEDUPE | {"inputs": [str(made("corpus")), "theirs.csv"]}, "both")
    ours = stored(made("corpus"))["rating"]
    assert {rating.is_integer() for rating in ours} == {True, False}
    ended = cli("export", "both", "out", "--format", "extreme")
    assert ratings("out/train.csv") == [*(round(10 * rating) for rating in ours), 9]
    assert "train.csv mixes two scales of rating: 40 in tenths, and 1 as" in ended.err
    assert "mixes" not in cli("export", "both", "ours", "--format", "extreme", "--limit", 40).err


@pytest.mark.parametrize(
    ("rating", "written", "words"),
    [
        (17, 17, ""),
        ("17", 17, ""),
        ("", 0, ""),
        (9.0, 90, "written in tenths"),
        ("1.2", 12, "written in tenths"),
        ("tough", 0, "is no number: 1."),
    ],
)
def test_an_outside_rating_with_no_namesake(cli, run_job, rating, written, words):
    pq.write_table(pa.table({"puzzle": [UNIQUE], "rating": [rating], "level": ["easy"]}), "in.pq")
    run_job(DEDUPE | {"inputs": ["in.pq"]}, "theirs")
    ended = cli("export", "theirs", "out", "--format", "extreme")
    assert ratings("out/train.csv") == [written]
    assert words in ended.err if words else "rating" not in ended.err
    found = charts("theirs")
    assert not {"Ratings", "Levels"} & {*found}
    assert found["The input's level"] == {"easy": 1}


def test_ratings_that_the_first_release_merged_are_doubted(cli, merged):
    assert "9" in stored(merged(True))["rating"]
    for arguments in ["out", "--format", "extreme"], ["a.npz"]:
        assert "cannot be told from" in cli("export", merged(True), *arguments).err
    assert "The input's rating, in which scales may be mixed" in charts(merged(True))


def test_ratings_that_the_first_release_carried_are_ours(cli, made, run_job, monkeypatch):
    as_the_first_release(monkeypatch)
    run_job(DEDUPE | {"inputs": [str(made("corpus"))]}, "old")
    assert "Sudoku Explainer's" in cli("export", "old", "out", "--format", "extreme").err
    ours = charts(made("corpus"))
    del ours["Trial-and-error depth"]  # which that release did not carry
    assert charts("old") == ours


def test_the_report_charts_an_outsiders_columns_apart(made, merged):
    found, ours = charts(merged()), charts(made("corpus"))
    assert (found["Ratings"], found["Levels"]) == (ours["Ratings"], ours["Levels"])
    assert (found["The input's rating"], found["The input's level"]) == ({"9": 1}, {"easy": 1})


@pytest.mark.parametrize("job", [DEDUPE, {"kind": "sudoku.augment", "copies": 1}])
def test_missing_solutions_are_filled_in_or_counted(cli, made, run_job, job):
    Path("bare.txt").write_text(f"{UNIQUE}\n{MULTIPLE}\n")
    run_job(job | {"inputs": ["bare.txt", str(made("mixed"))]}, "bare")
    for extension in "csv", "json", "jsonl", "parquet":
        assert "without a solution: 2." in cli("export", "bare", f"a.{extension}").err
    for out in "hub", "a.npz":
        assert "exactly one" in (err := cli("export", "bare", out).err)
        assert ": 1." in err
    filled = pq.read_table("hub/train.parquet")["solution"].to_pylist()
    assert filled[1:] == stored("bare")["solution"][1:]
    run_job(CHECK | {"inputs": ["hub/train.parquet"]}, "back")
    assert stored("back")["solution_agrees"] == [True, None, True, True]
    assert np.load("a.npz")["solutions"].all(axis=1).tolist() == [True, False, True, True]


@pytest.mark.parametrize("out", ["a.csv", "hub"])
def test_the_unsolvable_rows_of_a_check_are_counted(cli, made, out):
    err = cli("export", made("checked"), out).err
    assert "without a solution" in err
    assert ": 2." in err
