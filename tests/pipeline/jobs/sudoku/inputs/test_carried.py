"""A column keeps its meaning from job to job."""

import re
from pathlib import Path

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright import BadInput, sudoku
from gridwright.jobs.sudoku.augment import moving
from gridwright.jobs.sudoku.columns import STEPS
from gridwright_solvers.sudoku.shapes import to_text

RECTANGLE = "53467891267219534819834256785976.42.42685.79.713924856961537284287419635345286179"


@pytest.fixture
def made(tmp_path, monkeypatch, run_job, verify_dataset):
    """`made(name, kind, **settings)` runs a job, verifies it, and gives its rows."""
    monkeypatch.chdir(tmp_path)

    def make(name, kind, **settings):
        run_job({"kind": f"sudoku.{kind}", **settings}, name)
        assert verify_dataset(name).faults == []
        return pq.read_table(f"{name}/data")

    return make


def outside_file(name, **columns):
    puzzles = [to_text(puzzle) for puzzle in sudoku.generate(2, seed=99)[0]]
    lines = zip(
        ["question", *puzzles], *([key, *values] for key, values in columns.items()), strict=True
    )
    with fsspec.open(name, "w") as file:
        file.write("\n".join(map(",".join, lines)))
    return name


def digit_at(grid, cell):
    return grid[9 * int(cell[1]) + int(cell[3]) - 10]


def test_steps_follow_each_disguise_and_stay_typed(made):
    corpus = made("corpus", "generate", count=6, seed=1, explain=True)
    assert made("clean", "dedupe", inputs="corpus", keep="steps")["steps"] == corpus["steps"]
    made("once", "augment", inputs="clean", copies=2, seed=1, keep="steps")
    twice = made("twice", "augment", inputs="once", copies=2, seed=2, keep="all")
    assert twice.schema.field("steps").type == STEPS.type
    for row in twice.to_pylist():
        original = corpus["steps"][row["input_origin"]].as_py()
        assert [s["technique"] for s in row["steps"]] == [s["technique"] for s in original]
        placed = [step["placed"] for step in row["steps"] if step["placed"]]
        assert len(placed) == row["puzzle"].count(".")
        for one in placed:
            assert digit_at(row["puzzle"], one["cell"]) == "."
            assert digit_at(row["solution"], one["cell"]) == str(one["digit"])
        for step in (step for step in row["steps"] if step["technique"] == "hidden-single"):
            assert step["reason"].startswith(
                "{cell} is the only place for {digit} ".format(**step["placed"])
            )


def test_steps_that_were_not_moved_are_found_without_the_input(
    made, run_job, verify_dataset, monkeypatch, tmp_path
):
    made("corpus", "generate", count=3, seed=1, explain=True)
    monkeypatch.setattr(moving, "_moved_steps", lambda renaming, steps: steps)
    run_job({"kind": "sudoku.augment", "inputs": "corpus", "copies": 1, "keep": "steps"}, "out")
    (tmp_path / "corpus").rename("gone")
    assert ["a step contradicts" in fault for fault in verify_dataset("out").faults] == [True] * 3
    run_job({"kind": "sudoku.check", "inputs": "out", "keep": "steps"}, "checked")
    assert "a step contradicts" in verify_dataset("checked").faults[0]


def test_a_checks_evidence_follows_a_disguise_or_loses_its_name(made, tmp_path):
    (tmp_path / "two.txt").write_text(RECTANGLE)
    made("checked", "check", inputs="two.txt")
    for row in made("out", "augment", inputs="checked", copies=5, keep="all").to_pylist():
        differing = {cell for cell in row["cells"].split() if digit_at(row["puzzle"], cell) == "."}
        assert len(differing) == 4
        assert re.fullmatch(row["puzzle"], row["other_solution"])
        assert ("error" in row, "input_error" in row) == (False, True)


def test_steps_from_outside_do_not_pass_for_a_disguises(made):
    rows = made("out", "augment", inputs=outside_file("in.csv", steps="ab"), copies=1, keep="steps")
    assert ("steps" in rows.column_names, rows["input_steps"].to_pylist()) == (False, ["a", "b"])


def test_split_and_origin_travel_unasked_through_every_job(made):
    made("corpus", "generate", count=20, seed=1)
    split = made("split", "dedupe", inputs="corpus", split="train=0.5,test=0.5")["split"]
    made("disguised", "augment", inputs="split", copies=1)
    made("checked", "check", inputs="disguised")
    last = made("last", "dedupe", inputs="checked")
    assert last["split"] == split
    assert last["origin"].to_pylist() == list(range(20))


def test_a_column_is_seen_behind_a_hundred_parts(made, monkeypatch):
    monkeypatch.setattr("gridwright.jobs.sudoku.inputs.survey.FEW_PUZZLES", 1)
    monkeypatch.setattr("gridwright.jobs.sudoku.inputs.survey._SURVEYED_FILES", 2)
    made("corpus", "generate", count=4, seed=1, part_rows=1)
    made("split", "dedupe", inputs="corpus", split="test=1")
    rows = made("both", "check", inputs=["corpus", "split"])
    assert rows["split"].to_pylist() == [None] * 4 + ["test"] * 4


@pytest.mark.parametrize("outside_first", [False, True])
@pytest.mark.parametrize("through_a_job", [False, True])
def test_an_outside_column_never_merges_with_ours(made, outside_first, through_a_job):
    ours = made("corpus", "generate", count=3, seed=1, rate=True)["rating"].to_pylist()
    outside = outside_file("in.csv", rating=["7", "31"], level=["easy", "evil"])
    if through_a_job:
        assert made("first", "dedupe", inputs=outside)["rating"].to_pylist() == ["7", "31"]
    inputs = ["corpus", "first" if through_a_job else outside][:: -1 if outside_first else 1]
    for name in "both", "again":
        rows = made(name, "dedupe", inputs=inputs)
        assert rows.schema.field("rating").type == pa.float64()
        assert rows["rating"].drop_null().to_pylist() == ours
        assert rows["input_rating"].drop_null().to_pylist() == ["7", "31"]
        assert rows["input_level"].drop_null().to_pylist() == ["easy", "evil"]
        assert rows["level"].null_count == 2
        inputs = name


def test_a_kept_column_is_printed_once(made, cli):
    made("corpus", "generate", count=1, seed=1, explain=True)
    first, *steps = cli("sudoku", "check", "corpus", "--keep", "all").out.splitlines()
    assert [first.count(f" {name}=") for name in ("rating", "level", "steps")] == [1, 1, 0]
    assert len(steps) > 40


def test_our_rating_stays_ours_without_its_bound(made):
    corpus = made("corpus", "generate", count=3, seed=1, rate=True)
    made("checked", "check", inputs="corpus", keep=["rating"])
    both = made("both", "dedupe", inputs=["checked", outside_file("x.csv", rating=["12", "0"])])
    assert both["rating"].to_pylist() == [*corpus["rating"].to_pylist(), None, None]
    assert both["input_rating"].to_pylist() == [None, None, None, "12", "0"]


def test_our_rating_stays_ours_through_a_parquet_export(made, cli):
    corpus = made("corpus", "generate", count=3, seed=1, rate=True)
    cli("export", "corpus", "corpus.parquet")
    both = made(
        "both", "dedupe", inputs=["corpus.parquet", outside_file("x.csv", rating=["1", "0"])]
    )
    assert both["rating"].to_pylist() == [*corpus["rating"].to_pylist(), None, None]


def test_every_earlier_origin_travels(made):
    made("0", "generate", count=2, seed=1)
    for number in range(3):
        rows = made(str(number + 1), "augment", inputs=str(number), copies=2, seed=1)
    names = ["origin", "input_origin", "input_input_origin"]
    assert rows["input_input_origin"].to_pylist() == [0] * 8 + [1] * 8
    assert (
        made("checked", "check", inputs="3").select(names).to_pydict()
        == rows.select(names).to_pydict()
    )


def test_rows_of_a_test_file_do_not_become_train_in_silence(made, cli):
    made("checked", "check", inputs=[outside_file("train.csv"), outside_file("test.csv")])
    assert "written as train because they have no split: 2." in cli("export", "checked", "hf").err


def test_a_folder_never_holds_files_of_two_exports(made, cli, monkeypatch, tmp_path):
    made("corpus", "generate", count=20, seed=1)
    made("clean", "dedupe", inputs="corpus", split="train=0.5,test=0.5")
    cli("export", "clean", "hf")
    replace = Path.replace

    def interrupted(draft, path):
        if Path(path).name == "test.parquet":
            raise KeyboardInterrupt
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", interrupted)
    assert "now lacks some of its files" in cli("export", "clean", "hf", "--force").err
    assert [path.name for path in (tmp_path / "hf").iterdir()] == ["train.parquet"]


def test_a_split_that_comes_late_is_not_lost_in_silence(made, monkeypatch):
    puzzle = to_text(sudoku.generate(1, seed=1)[0][0])
    lines = [f'{{"puzzle": "{puzzle}"}}'] * 500 + [f'{{"puzzle": "{puzzle}", "split": "test"}}']
    Path("late.jsonl").write_text("\n".join(lines))
    monkeypatch.setattr("gridwright.jobs.sudoku.inputs.survey._SURVEYED_FILES", 1)
    monkeypatch.setattr("gridwright.jobs.sudoku.inputs.survey.FEW_BYTES", 200)
    files = [outside_file("0.csv", tag=["a", "b"]), outside_file("1.csv", split=["test", "test"])]
    for inputs in ["late.jsonl"], files:
        with pytest.raises(BadInput, match="Put a puzzle that has a split first"):
            made("lost", "check", inputs=inputs)
    assert (
        made("kept", "check", inputs=files[::-1])["split"].to_pylist() == ["test"] * 2 + [None] * 2
    )
    assert len(made("anew", "dedupe", inputs=files, split="all=1")) == 2
