import csv
import io
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import gridwright
from gridwright.formats.records import write_csv
from gridwright_solvers.sudoku.shapes import to_text

ANY_SIZE = ["csv", "jsonl", "json", "parquet", "txt", "npy", "npz"]


def stored(folder, query="FROM data"):
    return gridwright.open_dataset(folder).query(query).to_pydict()


@pytest.mark.parametrize(
    ("name", "extension"),
    [(name, e) for name in ("corpus", "checked") for e in [*ANY_SIZE, "sdm", "opensudoku"]]
    + [(name, e) for name in ("sixes", "deduped") for e in ANY_SIZE],
)
def test_puzzles_read_back_unchanged(cli, made, run_job, name, extension):
    assert cli("export", made(name), f"out.{extension}").code == 0
    run_job({"kind": "sudoku.check", "inputs": [f"out.{extension}"], "minimal": False}, "back")
    query = "SELECT puzzle FROM data WHERE puzzle IS NOT NULL"
    assert stored("back", query) == stored(made(name), query)
    if name != "checked":
        assert False not in stored("back")["solution_agrees"]


def test_any_dataset_exports_its_rows(cli, any_dataset):
    rows = gridwright.open_dataset(any_dataset).arrow().count_rows()
    for file in "all.csv", "all.jsonl", "all.npz", "folder":
        ended = cli("export", any_dataset, file, "--json")
        assert ended.json["rows"] == rows - (file == "all.npz" and any_dataset.name == "checked")


def test_where_and_limit_choose_rows(cli, made):
    cli("export", made("corpus"), "some.npz", "--where", "id % 2 = 1 OR id = 0", "--limit", 3)
    arrays, rows = np.load("some.npz"), stored(made("corpus"), "FROM data WHERE id IN (0, 1, 3)")
    assert [to_text(grid) for grid in arrays["solutions"]] == rows["solution"]
    assert arrays["rating"].tolist() == rows["rating"]
    cli("export", made("corpus"), "none.npy", "--where", "false")
    assert np.load("none.npy").shape == (0, 81)


@given(st.lists(st.text("=+-@\t\r\n ,;\"'a1"), min_size=1))
def test_a_csv_cell_is_never_a_formula_and_is_otherwise_kept(texts):
    file = io.BytesIO()
    write_csv(pa.table({"=name": texts}).to_reader(), file)
    cells = [cell for (cell,) in csv.reader(io.StringIO(file.getvalue().decode(), newline=""))]
    for cell, text in zip(cells, ["=name", *texts], strict=True):
        is_risky = text.lstrip().startswith(tuple("=+-@")) or text.startswith(tuple("\t\r\n"))
        assert cell == "'" * is_risky + text


@pytest.mark.parametrize("name", ["deduped", "augmented"])
def test_extreme_has_four_columns_and_a_file_for_each_split(cli, made, name):
    cli("export", made(name), "out", "--format", "extreme")
    for split, file in ("train", "train.csv"), ("held-out", "held_out.csv"):
        head, *rows = csv.reader(Path("out", file).read_text().splitlines())
        kept = stored(made(name), f"FROM data WHERE split = '{split}'")
        assert head == ["source", "question", "answer", "rating"]
        assert [row[1:3] for row in rows] == list(
            map(list, zip(kept["puzzle"], kept["solution"], strict=True))
        )
        assert [int(row[3]) for row in rows] == [round(10 * rating) for rating in kept["rating"]]


def test_only_proper_puzzles_are_for_training(cli, made):
    ended = cli("export", made("checked"), "out", "--format", "extreme", "--json")
    assert ended.json["splits"] == {"train": 1}
    assert "exactly one solution: 2" in ended.err


def test_the_dataset_card_names_each_split(cli, made):
    cli("export", made("deduped"), "hub")
    card = yaml.safe_load(Path("hub/README.md").read_text().split("---\n")[1])
    tables = {
        f["split"]: pq.read_table(f"hub/{f['path']}") for f in card["configs"][0]["data_files"]
    }
    assert sorted(tables) == ["held_out", "train"]
    assert sum(map(len, tables.values())) == 40
    assert not any(map(pa.types.is_map, tables["train"].schema.types))


@pytest.mark.parametrize("file", ["tour.txt", "tour.chess", "tour.csv"])
def test_a_tour_passes_knight_check(cli, made, file):
    cli("export", made("tour"), file)
    assert cli("knight", "check", file, "--json").json["ok"]


def test_tours_in_any_layout_export_alike(cli, made):
    for name in "tour", "blocks":
        cli("export", made(name), f"{name}.npy")
        assert (np.load(f"{name}.npy") == gridwright.open_dataset(made(name)).tour.squares()).all()
    cli("export", made("box"), "box.txt")
    assert sorted(map(int, Path("box.txt").read_text().split())) == list(range(1, 49))


@pytest.mark.parametrize("arguments", [["kept/README.md", "--format", "csv"], ["kept"]])
def test_nothing_is_overwritten_without_force(cli, made, arguments):
    Path("kept").mkdir()
    Path("kept/README.md").write_text("mine")
    assert "--force" in cli("export", made("corpus"), *arguments).err
    assert [file.read_text() for file in Path("kept").iterdir()] == ["mine"]
    assert cli("export", made("corpus"), *arguments, "--force").code == 0
    assert Path("kept/README.md").read_text() != "mine"


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("corpus", ["a.doc"], "No format ends in .doc"),
        ("corpus", ["a.csv", "--where", "nope > 1"], "nope"),
        ("corpus", ["a.csv", "--where", "true; SELECT 1"], "xpression"),
        ("corpus", ["a.csv", "--table", "nope"], "The views are"),
        ("corpus", ["a.csv", "--paper", "a4"], "--paper is for the format pdf"),
        ("corpus", ["a.pdf", "--per-page", 3], "1, 2, 4 or 6"),
        ("corpus", ["a.chess"], "no whole tour"),
        ("sixes", ["a.sdm"], "9×9"),
        ("tour", ["a.pdf"], "for puzzles"),
        ("tour", ["a.txt", "--limit", 3], "whole tour"),
        ("listed", ["a.chess", "--where", "step < 3"], "whole tour"),
        ("corpus", ["a.csv", "--where", ""], "one condition"),
        ("plan", ["a.txt"], "up to 1,000,000"),
    ],
)
def test_refusals_leave_nothing(cli, made, name, arguments, words):
    ended = cli("export", made(name), *arguments)
    assert ended.code == 2
    assert words in ended.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("listed", ["a.chess", "--where", "tour > 1"], "only tour 2"),
        ("stretch", ["a.csv"], ""),
        ("blocks", ["a.csv"], "--table squares"),
        ("blocks", ["a.csv", "--table", "squares"], ""),
        ("plan", ["a.csv"], "only a plan"),
    ],
)
def test_a_surprising_export_is_explained(cli, made, name, arguments, words):
    ended = cli("export", made(name), *arguments)
    assert ended.code == 0
    assert words in ended.err if words else not ended.err


def test_a_board_says_that_it_has_more_than_the_stored_steps(cli, run_job):
    run_job({"kind": "knight.tour", "board": "8x8", "steps": "3:9"}, "some")
    assert "whole tour" in cli("export", "some", "a.txt").err


def test_a_split_left_by_an_earlier_export_is_named(cli, made):
    assert "Also" not in cli("export", made("deduped"), "out", "--format", "extreme").err
    assert "held_out.csv" in cli("export", made("corpus"), "out", "--format=extreme", "--force").err


def test_an_empty_selection_keeps_the_size_of_its_puzzles(cli, made):
    cli("export", made("sixes"), "none.npy", "--where", "false")
    assert np.load("none.npy").shape == (0, 36)


def test_an_export_cannot_spoil_its_dataset(cli, made):
    for name in "data/more.parquet", "manifest.json":
        assert "itself" in cli("export", made("corpus"), made("corpus") / name, "--force").err


@pytest.mark.parametrize("name", ["data/more.parquet", "data", "manifest.json"])
def test_an_export_cannot_spoil_another_dataset(cli, made, name):
    Path("link").symlink_to(made("sixes") / name)
    for target in made("sixes") / name, "link":
        assert "another dataset" in cli("export", made("corpus"), target, "--force").err


@pytest.mark.parametrize(
    "words",
    [
        ("export", "-"),
        ("export", "-", "--format", "csv"),
        ("draw", "--out", "-"),
        ("report", "--out", "-"),
        ("query", "FROM data", "--format", "csv", "--out", "-"),
    ],
)
def test_a_dash_is_not_taken_for_the_name_of_a_file(cli, made, words):
    ended = cli(words[0], made("sixes"), *words[1:])
    assert (ended.code, "Give a file's name, not -." in ended.err) == (2, True)
    assert not Path("-").exists()


@pytest.mark.parametrize("form", ["lines", "npz", "chat", "extreme"])
def test_malformed_rows_are_not_left_out_in_silence(cli, made, form):
    assert "Left out as malformed: 1." in cli("export", made("checked"), "x", "--format", form).err


def test_the_export_of_a_torus_tells_how_to_check_it(cli, run_job):
    run_job({"kind": "knight.tour", "board": "5x5", "topology": "torus"}, "torus")
    assert "`knight check` needs --topology torus." in cli("export", "torus", "t.txt").err
    assert cli("knight", "check", "t.txt", "--topology", "torus").code == 0
