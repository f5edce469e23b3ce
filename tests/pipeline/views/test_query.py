import csv
import io
import json
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import fsspec
import pyarrow.parquet as pq
import pytest

import gridwright
from gridwright.dataset.folder import Dataset
from gridwright.storage import Store

COUNT = "SELECT count(*) AS n FROM data"


def test_every_table_is_described_and_has_a_view(cli, any_dataset):
    described, text = cli("query", any_dataset, "--json").json, cli("query", any_dataset).out
    for name, table in described["tables"].items():
        stored = Dataset.at(Store.at(any_dataset)).read(name)
        assert len(cli("query", any_dataset, f"FROM {name}", "--json").json["rows"]) == len(stored)
        assert table["rows"] == len(stored)
        assert all(field.metadata[b"description"].decode() in text for field in stored.schema)


def test_the_command_shown_is_the_same_job(cli, any_dataset):
    """A dry run into the dataset's own folder is refused for any other job."""
    command = cli("query", any_dataset, "--json").json["command"]
    *job_file, line = command.splitlines()
    Path("job.toml").write_text("\n".join(job_file[1:-1]))
    ended = cli(*shlex.split(line)[1:-1], any_dataset, "--dry-run")
    assert ended.code == 0, ended.err


def test_the_squares_of_blocks_are_the_tour(cli, made):
    squares = cli("query", made("blocks"), "FROM squares ORDER BY step", "--format", "csv")
    assert squares.out == cli("query", made("tour"), "FROM data", "--format", "csv").out


@pytest.mark.parametrize(
    "name", ["a b", 'it\'s "so"', "[x]*?", "n=8/in", "{a,b}", "memory://bucket/[x] n=8"]
)
def test_odd_places(cli, made, name):
    files = fsspec.filesystem("memory" if "://" in name else "file", auto_mkdir=True)
    for file in filter(Path.is_file, made("tour").rglob("*")):
        with files.open(f"{name}/{file.relative_to(made('tour'))}", "wb") as copy:
            copy.write(file.read_bytes())
    answer = cli("query", name, "FROM data", "--json").json
    assert (answer["columns"], len(answer["rows"])) == (["step", "row", "col"], 720)
    opened = gridwright.open_dataset(name)
    frame = opened.dask().compute(scheduler="sync")
    assert frame.to_dict("records") == opened.arrow().to_table().to_pylist() == answer["rows"]
    assert list(opened.tour) == [(row["row"], row["col"]) for row in answer["rows"]]
    exported = Path("all.csv" if "://" in name else f"{name}/all.csv")
    assert cli("export", name, exported).code == 0
    assert len(exported.read_bytes().splitlines()) == 721


def test_all_formats_give_the_same_values(cli, made):
    query = """SELECT 'a,"b"' AS text, -3 AS n, sum(step) AS total, NULL AS nothing FROM data"""
    row = {"text": 'a,"b"', "n": -3, "total": 258840, "nothing": None}
    printed = {
        f: cli("query", made("tour"), query, "--format", f).out for f in ("csv", "json", "jsonl")
    }
    assert json.loads(printed["json"]) == [json.loads(printed["jsonl"])] == [row]
    assert list(csv.reader(io.StringIO(printed["csv"])))[1] == ['a,"b"', "-3", "258840", ""]
    cli("query", made("tour"), query, "--out", "answer.parquet")
    assert pq.read_table("answer.parquet").to_pylist() == [row]
    assert cli("query", made("tour"), query).out.split()[-4:] == ['a,"b"', "-3", "258840", "NULL"]


def test_json_is_exact_and_strict(cli, made):
    query = "SELECT 2::HUGEINT << 100 AS big, 'nan'::DOUBLE AS nan, map {'a': [1]} AS nested"
    (row,) = cli("query", made("tour"), query, "--json").json["rows"]
    assert repr(row) == repr({"big": 2**101, "nan": None, "nested": {"a": [1]}})


def test_a_long_table_says_that_it_is_cut(cli, made):
    ended = cli("query", made("tour"), "FROM range(100000)")
    assert len(ended.out.splitlines()) == 1002
    assert "first 1,000 rows" in ended.err


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("SELEKT", "syntax error"),
        ("SELECT stepp FROM data", "stepp"),
        ("FROM squares", "The views are: data, plan"),
        ("", "no rows"),
        ("SELECT step, step FROM data", "Rename one"),
        ("SELECT if(range < 900000, '1', 'x')::INT FROM range(1000000)", "convert"),
    ],
)
def test_bad_sql_is_bad_input(cli, made, query, words):
    ended = cli("query", made("tour"), query, "--out", "answer.json", "--json")
    assert ended.code == 2
    assert words in ended.json["error"]
    assert not list(Path().iterdir())


@pytest.mark.parametrize("kept", [0, 2])
def test_an_unfinished_dataset_says_so(cli, unfinished, kept):
    folder = unfinished("corpus", kept)
    ended = cli("query", folder, COUNT, "--json")
    assert (ended.json["rows"], ended.json["complete"]) == ([{"n": 10 * kept}], False)
    for command in ["query"], ["report"], ["export", "all.csv"], ["draw", "--out", "one.svg"]:
        ended = cli(command[0], folder, *command[1:])
        assert f"unfinished: {kept} of 4 parts" in ended.err
        assert ended.code == (2 if command[0] == "draw" and not kept else 0)
    with pytest.warns(UserWarning, match="unfinished"):
        opened = gridwright.open_dataset(folder)
    assert len(opened.dask().compute(scheduler="sync")) == opened.arrow().count_rows() == 10 * kept


def test_damage_is_told(cli, made):
    folder = Path(shutil.copytree(made("tour"), "copy"))
    (folder / "data/part-00000001.parquet").write_bytes(b"nonsense" * 10)
    ended = cli("query", folder, COUNT)
    assert (ended.code, "--repair" in ended.err) == (1, True)
    (folder / "data/part-00000001.parquet").unlink()
    assert "data has 3 parts, not 4" in cli("query", folder, COUNT).err


def test_a_lookup_among_many_parts_leaves_most_unopened(cli, run_job, monkeypatch):
    monkeypatch.setattr("gridwright.views.query.views.MANY_PARTS", 10)
    run_job({"kind": "knight.tour", "board": "8x8", "part_rows": 4}, "many")
    steps = cli("query", "many", "SELECT step FROM data", "--json").json["rows"]
    assert [row["step"] for row in steps] == list(range(64))
    Path("many/data/part-00000003.parquet").write_bytes(b"unreadable")
    assert len(cli("query", "many", "FROM data WHERE step = 50", "--json").json["rows"]) == 1


def test_a_searched_tour_answers_from_its_rows(made):
    stored = gridwright.open_dataset(made("searched")).tour
    found = gridwright.knight.tour("12x12", method="warnsdorff")
    assert list(stored) == list(found)
    assert stored.step_at((5, 7)) == found.step_at((5, 7))
    assert stored.move_counts() == found.move_counts()
    assert gridwright.open_dataset(made("corpus")).tour is None


def test_dask_keeps_types_where_there_are_nulls(made):
    frame = gridwright.open_dataset(made("checked")).dask()
    assert frame[["clues"]].compute(scheduler="sync").clues.dtype == frame.clues.dtype == "Int64"


def test_one_row_is_singular(cli, made):
    assert "data: 1 row in 1 part\n" in cli("query", made("plan")).out


def test_intervals_and_blobs_are_spelled_as_in_sql(cli, made):
    ended = cli("query", made("plan"), "SELECT INTERVAL 1 DAY a, 'x'::BLOB b", "--format", "csv")
    assert ended.out == "a,b\n1 day,x\n"


def test_ctrl_c_stops_a_query_that_would_never_end(made):
    endless = "FROM range(100_000_000_000_000) WHERE range < 5_000_000 OR hash(range) = 1"
    entry = "from gridwright.cli.main import main; main()"
    command = [sys.executable, "-c", entry, "query", made("plan"), endless, "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout.readline() == b"range\n"
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
