"""What an analyst does across datasets: joins, partitions, orders, and where rows came from."""

import re
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest

import gridwright
from gridwright import knight, sudoku


@pytest.fixture(scope="module")
def made(tmp_path_factory, run_job):
    folder = tmp_path_factory.mktemp("private-home")
    run_job({"kind": "sudoku.generate", "count": 90, "seed": 7, "rate": True}, folder / "corpus")
    split = {"train": 0.5, "test": 0.5}
    run_job(
        {"kind": "sudoku.dedupe", "inputs": folder / "corpus", "split": split}, folder / "clean"
    )
    return folder


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_with_joins_another_dataset(cli, made):
    sql = "SELECT count(*) AS n FROM data d JOIN c ON c.input_id = d.id AND c.puzzle = d.puzzle"
    asked = ("query", made / "corpus", sql, "--json", "--with")
    assert cli(*asked, f"c={made}/clean").json["rows"] == [{"n": 90}]
    assert "views are: data, x, x_dropped." in cli(*asked, f"x={made}/clean").err
    assert "Two views" in cli(*asked, f"data={made}/clean").err
    assert "--with takes a name" in cli(*asked, made).err


def test_levels_sort_from_easy_to_extreme(made):
    sql = "SELECT level FROM data GROUP BY level ORDER BY level_rank(level)"
    levels = gridwright.open_dataset(made / "corpus").query(sql)["level"].to_pylist()
    assert levels == [level for level in sudoku.LEVELS if level in levels] != sorted(levels)


def test_a_partitioned_export_prunes_and_opens_everywhere(cli, made):
    export = ("export", made / "clean", "hive", "--partition-by", "split,level")
    assert cli(*export, "--json").json["rows"] == 90
    easy = pd.read_parquet(made / "clean/data").query("level == 'easy'")["id"].tolist()
    assert sorted(pd.read_parquet("hive", filters=[("level", "=", "easy")])["id"]) == easy
    assert sorted(pl.scan_parquet("hive").filter(level="easy").collect()["id"]) == easy
    plan = str(duckdb.execute("EXPLAIN FROM 'hive/**/*.parquet' WHERE level = 'easy'").fetchall())
    assert re.search(r"Scanning Files: 2/\d", plan)
    assert "Add --force" in cli(*export).err
    assert cli(*export, "--where", "level = 'easy'", "--force").code == 0
    assert sorted(pd.read_parquet("hive")["id"]) == easy
    Path("hive/notes.txt").touch()
    assert "other files" in cli(*export, "--force").err


def test_any_text_and_null_name_a_partition(cli, run_job):
    puzzle = cli("sudoku", "generate", 1).out.strip()
    Path("in.jsonl").write_text(
        "".join(f'{{"puzzle": "{puzzle}", "tag": {tag}}}\n' for tag in ('"../a b=\'c"', "null"))
    )
    run_job({"kind": "sudoku.check", "inputs": "in.jsonl", "keep": "tag"}, "checked")
    assert cli("export", "checked", "hive", "--partition-by", "tag").code == 0
    assert pl.read_parquet("hive").sort("id")["tag"].to_list() == ["../a b='c", None]
    assert "Did you mean `tag`" in cli("export", "checked", "x", "--partition-by", "tga").err
    assert "for the format hive" in cli("export", "checked", "x.csv", "--partition-by", "tag").err


def test_a_report_and_a_card_show_every_job_and_no_path(cli, made):
    cli("report", made / "clean", "--out", "page.html")
    cli("export", made / "clean", "hub")
    page, card = Path("page.html").read_text(), Path("hub/README.md").read_text()
    for text in page, card:
        assert re.search(
            r"generate 90 --seed 7 .*--out corpus\n *gridwright sudoku dedupe corpus ", text
        )
        assert "private-home" not in text
    assert "Levels by split" in page
    assert re.findall(r'alt="id (\d+)', page) == ["0", "29", "59", "89"]
    ticks = re.findall(r"<span>([\d.]+) s</span>", page)
    assert ticks
    assert all(len(tick.strip("0.").replace(".", "")) <= 2 for tick in ticks)


def test_a_dataset_has_a_readme_that_is_never_overwritten(cli, made):
    assert "    input_id: " in (made / "clean/README.md").read_text()
    cli("sudoku", "generate", 2, "--out", "corpus")
    Path("corpus/README.md").write_text("Mine")
    cli("sudoku", "generate", 3, "--out", "corpus")
    assert Path("corpus/README.md").read_text() == "Mine"


@pytest.mark.parametrize("options", [{"start": "3,4"}, {"method": "warnsdorff"}])
def test_knight_at_takes_a_folder(cli, run_job, made, options):
    run_job({"kind": "knight.tour", "board": "9x8", **options}, "tour")
    square = "{},{}".format(*knight.tour("9x8", **options).square_at(17))
    assert cli("knight", "at", "tour", "--step", 17).out == f"{square}\n"
    assert cli("knight", "at", "tour", "--square", square).out == "17\n"
    assert "Leave out --closed" in cli("knight", "at", "tour", "--step", 1, "--closed").err
    assert "holds no whole tour" in cli("knight", "at", made / "corpus", "--step", 1).err
