import tomllib
from pathlib import Path

import pytest

from gridwright import sudoku
from gridwright.runtime.request import forecast, parse_request
from gridwright_solvers.sudoku.shapes import to_text

JOB_FILES = {
    path.name: settings
    for path in sorted(Path(__file__).parents[3].glob("configs/*.toml"))
    if (settings := tomllib.loads(path.read_text())).get("kind") == "sudoku.generate"
}


def test_a_small_request_prints_a_puzzle_file_and_tells_the_fresh_seed(cli):
    ended = cli("sudoku", "generate", 3)
    seed = int(ended.err.split("Seed ")[1].split(".")[0])
    assert ended.out.splitlines() == [to_text(p) for p in sudoku.generate(3, seed)[0]]


def test_what_is_known_of_a_puzzle_follows_it_as_comments(cli):
    first, *steps = cli("sudoku", "generate", 1, "--rating", 2.3, "--explain").out.splitlines()
    assert first[81:] == "  # 2.3 medium naked-single"
    assert len(steps) == first[:81].count(".") + 1
    assert all(step.startswith("# ") for step in steps)


def test_json_holds_every_column(cli):
    found = cli("sudoku", "generate", 2, "--seed", 7, "--level", "easy", "--json").json
    assert (found["rows"], found["seed"], found["levels"]) == (2, 7, {"easy": 2})
    assert [row["id"] for row in found["puzzles"]] == [0, 1]
    assert "hidden-single" in found["puzzles"][0]["technique_counts"]


def test_a_cluster_writes_what_one_process_prints(cli, tmp_path):
    order = ("sudoku", "generate", 40, "--seed", 3, "--clues", "20:21", "--json")
    written = cli(*order, "--part-rows", 7, "--out", tmp_path).json
    printed = cli(*order).json
    assert (written["rows"], written["parts"], written["equivalent"]) == (40, 6, 0)
    assert written["clues"] == printed["clues"]
    assert cli("verify", tmp_path).code == 0


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("1M", 2, "--out"),
        ("ten", 2, "whole number"),
        ("5 --seed -1", 2, "seed"),
        ("5 --rating 10:11", 2, "sudoku hunt"),
        ("5 --clues 16", 3, "takes 17"),
        ("5 --clues 30:20", 2, "smaller number first"),
        ("5 --symmetry round", 2, "half-turn"),
        ("5 --size 16 --canonical", 2, "9×9"),
    ],
)
def test_refusals(cli, arguments, code, words):
    ended = cli("sudoku", "generate", *arguments.split())
    assert (ended.code, ended.out) == (code, "")
    assert words in ended.err


@pytest.mark.parametrize("name", JOB_FILES)
def test_the_example_job_files_are_sound(name, tmp_path):
    assert forecast(parse_request(JOB_FILES[name], out=tmp_path / "out")).rows >= 200
