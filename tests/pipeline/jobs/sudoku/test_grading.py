"""Grading a model's answers, with `sudoku check --answer` and with `sudoku.grade`."""

import json

import numpy as np
import pandas as pd
import pytest

from gridwright import sudoku
from gridwright_solvers.errors import BadInput
from tests.pipeline.formats.puzzles.test_answers import PUZZLE, RIGHT, WRONG, drawn
from tests.pipeline.jobs.sudoku.test_derived import parts, rows, tamper

BLANKS = PUZZLE.count(".")
FRAME = pd.DataFrame(
    [
        ("Sorry, no.", "hard", "test"),
        (RIGHT, "easy", "train"),
        (f'It is, "I think":\n{drawn(RIGHT)}', "easy", "test"),
        (WRONG, "hard", "test"),
        (PUZZLE, "hard", "test"),
        (None, "hard", None),
    ],
    columns=["Prediction", "level", "split"],
).assign(puzzle=PUZZLE, solution=RIGHT)
CORRECT = [False, True, True, False, False, False]
RIGHT_CELLS = [0, 81, 81, 80, 81 - BLANKS, 0]
RIGHT_BLANKS = [0, BLANKS, BLANKS, BLANKS - 1, 0, 0]

WRITERS = {
    "csv": lambda frame, file: frame.to_csv(file, index=False),
    "jsonl": lambda frame, file: frame.to_json(file, orient="records", lines=True),
    "json": lambda frame, file: frame.to_json(file, orient="records"),
    "parquet": lambda frame, file: frame.to_parquet(file),
    "xlsx": lambda frame, file: frame.to_excel(file, index=False),
}


@pytest.fixture
def grading(tmp_path):
    FRAME.to_csv(file := tmp_path / "answers.csv", index=False)
    return {"kind": "sudoku.check", "inputs": str(file), "answer": "prediction", "part_rows": 3}


def assert_accuracies(found):
    assert (found["graded"], found["exact_accuracy"]) == (6, 2 / 6)
    assert found["cell_accuracy"] == sum(RIGHT_CELLS) / (6 * 81)
    assert found["blank_accuracy"] == sum(RIGHT_BLANKS) / (6 * BLANKS)
    assert {k: v["exact_accuracy"] for k, v in found["by_level"].items()} == {"easy": 1, "hard": 0}
    assert {k: v["graded"] for k, v in found["by_split"].items()} == {
        "none": 1,
        "test": 4,
        "train": 1,
    }


@pytest.mark.parametrize("name", ["Prediction", "answer"])
@pytest.mark.parametrize("form", WRITERS)
def test_every_table_is_graded_alike(tmp_path, cli, form, name):
    WRITERS[form](FRAME.rename(columns={"Prediction": name}), file := tmp_path / f"answers.{form}")
    ended = cli("sudoku", "check", file, "--answer", name, "--no-minimal", "--json")
    assert (ended.code, ended.json["wrong_solutions"]) == (0, 0)
    assert_accuracies(ended.json)
    grades = [(r["correct"], r["right_cells"], r["right_blanks"]) for r in ended.json["verdicts"]]
    assert grades == list(zip(CORRECT, RIGHT_CELLS, RIGHT_BLANKS, strict=True))


def test_strict_fails_on_a_wrong_answer_and_an_ungraded_column_is_named(grading, cli):
    check = ("sudoku", "check", grading["inputs"], "--strict")
    assert "prediction was not graded" in cli(*check).err
    ended = cli(*check, "--answer", "prediction")
    assert (ended.code, "Level easy: 100.0% of 2 exact" in ended.err) == (1, True)
    assert "Sorry" not in ended.out
    assert cli(*check, "--answer", "solution").code == 0
    ended = cli(*check, "--answer", "guess")
    assert (ended.code, "prediction, level, split" in ended.err) == (2, True)


def test_csv_holds_answers_of_any_length_and_shape(tmp_path, cli):
    musing = f"{WRONG}, is that it?\n" + "Hmm; let me see, again.\n\n" * 6000
    answers = [musing + drawn(RIGHT), "", musing]
    frame = pd.DataFrame({"prompt": drawn(PUZZLE), "puzzle": PUZZLE, "output": answers})
    frame.to_csv(file := tmp_path / "answers.csv")
    found = cli("sudoku", "check", file, "--answer", "output", "--json").json
    assert [row["right_cells"] for row in found["verdicts"]] == [81, 0, 80]
    for unsound in '"It is', f"Well, {RIGHT}":
        file.write_text(f"puzzle,output\n{PUZZLE},{RIGHT}\n{PUZZLE},{unsound}\n{PUZZLE},{RIGHT}\n")
        ended = cli("sudoku", "check", file, "--answer", "output")
        assert (ended.code, "line 3 is not sound CSV" in ended.err) == (2, True)


def test_any_solution_is_right_and_a_puzzle_without_one_is_not_graded(tmp_path, cli):
    pairs = [("." * 81, RIGHT), ("1..4..1..1..4..1", "1324241331424231"), ("55" + "." * 79, RIGHT)]
    lines = (json.dumps({"puzzle": p, "output": a}) for p, a in [*pairs, ("123", RIGHT)])
    (file := tmp_path / "answers.jsonl").write_text("\n".join(lines))
    found = cli("sudoku", "check", file, "--answer", "output", "--json").json
    assert [row["correct"] for row in found["verdicts"]] == [True, True, None, None]
    assert (found["graded"], found["cell_accuracy"]) == (2, 1)


def test_a_graded_dataset_is_verified_repaired_and_reported(
    grading, tmp_path, run_job, verify_dataset, cli
):
    assert_accuracies(run_job(grading, out := tmp_path / "out").totals)
    assert [row["correct"] for row in rows(out)] == CORRECT
    assert verify_dataset(out).faults == []
    whole = parts(out)
    tamper(out, "data", lambda changed: changed[0].update(correct=True))
    assert "id 3: correct is not that of the answer" in " ".join(verify_dataset(out).faults)
    assert verify_dataset(out, repair=True).ok
    assert parts(out) == whole
    cli("report", out, "--out", page := tmp_path / "report.html")
    assert "Accuracy of the answers" in page.read_text()


def test_python_grades_as_the_command_does():
    grades = sudoku.grade(FRAME, FRAME["Prediction"])
    assert_accuracies(vars(grades))
    assert (grades.rows["correct"].to_pylist(), grades.without_grid) == (CORRECT, 2)


def test_answers_that_were_stored_as_floats_are_read_or_refused():
    small = ["1..4..1..1..4..1"] * 2
    assert sudoku.grade(small, pd.Series([1324241331424231, None])).exact_accuracy == 0.5
    for puzzles, answers in (small, ["1.32424E+15", ""]), ([PUZZLE], pd.Series([float(RIGHT)])):
        with pytest.raises(BadInput, match="its digits are lost"):
            sudoku.grade(puzzles, answers)


def test_python_grades_boxes_that_lie_the_other_way():
    puzzles, solutions = (
        grids.reshape(-1, 6, 6).swapaxes(1, 2) for grids in sudoku.generate(3, seed=1, size=6)
    )
    assert sudoku.grade(puzzles, solutions, box="3x2").exact_accuracy == 1


def test_python_grades_arrays():
    puzzles, solutions = sudoku.generate(4, seed=1)
    answers = np.array(solutions, np.int64)
    answers[0, 0], answers[1] = answers[0, 0] % 9 + 1, 0
    grades = sudoku.grade(puzzles, answers.reshape(4, 9, 9), rate=True)
    assert grades.rows["right_cells"].to_pylist() == [80, 0, 81, 81]
    assert grades.rows["level"] == sudoku.rating_table(puzzles)["level"]
    assert sum(level["graded"] for level in grades.by_level.values()) == 4
    assert sudoku.grade([], []).exact_accuracy is None
    with pytest.raises(BadInput, match="number 4, and the answers 3"):
        sudoku.grade(puzzles, answers[:3])
    with pytest.raises(BadInput, match="Puzzle 1 has no solution"):
        sudoku.grade([PUZZLE, "55" + "." * 79], [RIGHT, RIGHT])
