"""The functions and methods that give what a command gives."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import gridwright
from gridwright import BadInput, Impossible, knight, sudoku
from gridwright.cli.main import execute
from gridwright_solvers.sudoku.reasons import solves
from gridwright_solvers.sudoku.shapes import Shape, shape_of_size, to_text
from tests.oracles.puzzle_files import made_up, numbers_of


@pytest.fixture(scope="module")
def made():
    return sudoku.generate(5, seed=7)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, run_job):
    job = {"kind": "sudoku.generate", "count": 5, "seed": 7}
    return gridwright.open_dataset(run_job(job, tmp_path_factory.mktemp("corpus")).out)


def printed(capsys, *words):
    assert execute(list(map(str, words))) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("size", [4, 6, 9, 16, 25])
def test_solve(size):
    puzzles = np.array([numbers_of(made_up(1, size, blanks=0.1)[0])] * 3)
    puzzles[1, :2] = 1
    full = sudoku.solve(puzzles[0])[0]
    puzzles[2] = np.where(full > 2, full, 0)
    solutions, counts = sudoku.solve(puzzles)
    assert counts.tolist() == [1, 0, 2]
    assert solutions.dtype == np.uint8
    assert solves(solutions[::2], puzzles[::2], shape_of_size(size)).all()
    assert not solutions[1].any()


def test_solutions_are_shaped_like_the_puzzles(made):
    puzzles, solutions = made
    for shape in (5, 81), (5, 9, 9):
        assert np.array_equal(sudoku.solve(puzzles.reshape(shape))[0], solutions.reshape(shape))
    assert sudoku.solve(puzzles[0].reshape(9, 9))[0].shape == (9, 9)
    assert np.array_equal(sudoku.solve(pd.Series(map(to_text, puzzles)))[0], solutions)
    assert sudoku.solve([])[0].shape == (0, 81)


@pytest.mark.parametrize("box", [Shape(3, 2), Shape(2, 4), Shape(3, 4)])
def test_other_boxes(box):
    blank, text = np.zeros((box.size, box.size), np.uint8), "{}x{}".format(*box)
    grid = sudoku.solve(blank, box=text)[0]
    assert solves(grid.reshape(1, -1), blank.reshape(1, -1), box).all()
    assert sudoku.count_solutions(to_text(grid.ravel()), box=text).tolist() == [1]
    assert sudoku.check(grid, box=text)["status"].to_pylist() == ["unique"]


def test_check_gives_the_jobs_table(made, tmp_path, run_job):
    texts = [to_text(made[0][0]), "1" * 80, "." * 16, "11" + "." * 79]
    (file := tmp_path / "puzzles.txt").write_text("\n".join(texts))
    options = {"rate": True, "limit": 300}
    out = run_job({"kind": "sudoku.check", "inputs": file, **options}, tmp_path / "out").out
    stored = gridwright.open_dataset(out).arrow().to_table()
    found = sudoku.check(texts, **options)
    assert found["status"].to_pylist() == ["unique", "malformed", "multiple", "none"]
    assert found.drop_columns("source").equals(stored.drop_columns("source"))
    assert sudoku.check([], **options).equals(found[:0])


def test_check_keeps_every_row(made):
    puzzles = made[0].astype(int)
    puzzles[1, 0], puzzles[3, 5] = 10, 1000
    assert sudoku.check(puzzles)["status"].to_pylist() == ["unique", "malformed"] * 2 + ["unique"]
    assert sudoku.check(["123456789" * 9])["status"].to_pylist() == ["none"]
    assert sudoku.check(pd.DataFrame()).num_rows == 0
    assert sudoku.check([None, "", "# no"])["status"].to_pylist() == ["malformed"] * 3


def test_check_reads_a_frame(made):
    frame = pd.DataFrame({"quiz": list(made[0]), "solution": list(made[1][[0, 1, 2, 4, 3]])})
    found = sudoku.check(frame.rename_axis("number"), keep="number")
    assert found["solution_agrees"].to_pylist() == [True, True, True, False, False]
    assert found["number"].to_pylist() == [0, 1, 2, 3, 4]
    with pytest.raises(BadInput, match="no setting `strict`"):
        sudoku.check(frame, strict=True)


@pytest.mark.parametrize("flag", ["explain", "hint"])
def test_explain(made, capsys, flag):
    command = "sudoku", "solve", to_text(made[0][0]), f"--{flag}"
    found = sudoku.explain(made[0][0], hint=flag == "hint")
    assert found == json.loads(printed(capsys, *command, "--json"))
    assert printed(capsys, *command).startswith(f"{found}\n")
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


def test_explain_takes_pencil_marks(made):
    pairs = zip(made[0][0], made[1][0], strict=True)
    marks = " ".join(str(clue) if clue else f"{min(digit, 8)}9" for clue, digit in pairs)
    assert sudoku.explain(marks)["solution"] == to_text(made[1][0])


@pytest.mark.parametrize(
    ("puzzle", "error", "message"),
    [
        ("11" + "." * 79, Impossible, "r1c2"),
        ("." * 81, BadInput, "one solution"),
        (["." * 81] * 2, BadInput, "holds 2 puzzles"),
        ("." * 16, BadInput, "9×9"),
        (__file__, BadInput, "cannot be read"),
    ],
)
def test_explain_refuses(puzzle, error, message):
    with pytest.raises(error, match=message):
        sudoku.explain(puzzle)


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("size", [4, 6, 9])
def test_augment_gives_the_jobs_puzzles(tmp_path, size, keep):
    puzzles, solutions = sudoku.generate(5, seed=7, size=size)
    options = {"seed": 3, "copies": 2, "keep_originals": keep}
    gridwright.run({"kind": "sudoku.augment", "inputs": puzzles, "out": tmp_path, **options})
    stored = gridwright.open_dataset(tmp_path).arrow().to_table()["puzzle"].to_pylist()
    assert list(map(to_text, sudoku.augment(puzzles, **options))) == stored
    assert np.array_equal(sudoku.augment(solutions, **options), sudoku.solve(stored)[0])
    assert sudoku.augment(puzzles.reshape(5, size, size), copies=3).shape == (15, size, size)


def test_boxes_that_lie_the_other_way_must_be_named():
    grids = sudoku.generate(5, seed=1, size=6)[1].reshape(5, 6, 6).transpose(0, 2, 1)
    for function in sudoku.augment, sudoku.canonical:
        with pytest.raises(BadInput, match="Say which boxes"):
            function(grids)
        assert sudoku.count_solutions(function(grids, box="3x2"), box="3x2").all()


def test_count():
    assert knight.count("5x6", closed=True) == 8
    assert knight.count((3, 4), directed=True) == 2 * knight.count("3x4") == 16
    assert knight.count("5x5", start="a1") == 304
    assert knight.count("4x4") == 0


def test_export_report_and_draw(corpus, tmp_path, capsys):
    folder, ours, theirs = corpus._reader.store.root, tmp_path / "a", tmp_path / "b"
    done = corpus.export(ours / "p.csv", where="id > 1")
    assert (done.out, done.format, done.rows) == (str(ours / "p.csv"), "csv", 3)
    printed(capsys, "export", folder, theirs / "p.csv", "--where", "id > 1")
    assert corpus.draw(ours / "p.png", id=2, solution=True) == str(ours / "p.png")
    printed(capsys, "draw", folder, "--out", theirs / "p.png", "--id", 2, "--solution")
    for name in "p.csv", "p.png":
        assert (ours / name).read_bytes() == (theirs / name).read_bytes()
    assert corpus.report() == f"{folder}/report.html"
    for write in corpus.export, corpus.report:
        with pytest.raises(BadInput, match="`force`"):
            write(ours / "p.csv")


def test_the_disguises_of_one_square_array_are_square():
    puzzle = sudoku.generate(1, seed=1)[0]
    disguises = sudoku.augment(puzzle.reshape(9, 9), seed=1, copies=3)
    assert np.array_equal(disguises, sudoku.augment(puzzle, seed=1, copies=3).reshape(3, 9, 9))
