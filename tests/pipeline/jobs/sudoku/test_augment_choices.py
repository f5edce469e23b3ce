"""Augmenting one split only, and keeping the originals."""

from itertools import groupby

import pytest

from gridwright import sudoku
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import from_text, to_text
from tests.oracles.any_size import solves
from tests.pipeline.jobs.sudoku.test_derived import parts, rows, tamper

SPLITS = ["train", "test", "train", "", "test", "test", "train"]


@pytest.fixture
def augment(tmp_path):
    puzzles, solutions = (map(to_text, grids) for grids in sudoku.generate(len(SPLITS), seed=1))
    lines = [*map(",".join, zip(puzzles, solutions, SPLITS, strict=True)), "123,,train"]
    (tmp_path / "in.csv").write_text("\n".join(["puzzle,solution,split", *lines]))
    common = {"copies": 2, "seed": 5, "part_rows": 6}
    return {"kind": "sudoku.augment", "inputs": str(tmp_path / "in.csv")} | common


@pytest.mark.parametrize(
    ("choice", "of_train", "of_others"),
    [
        ({"split": "train"}, [False, False], [True]),
        ({"keep_originals": True}, [True, False, False], [True, False, False]),
        ({"split": "train", "keep_originals": True}, [True, False, False], [True]),
    ],
)
def test_which_rows_are_originals(
    augment, tmp_path, run_job, verify_dataset, choice, of_train, of_others
):
    out = tmp_path / "out"
    run_job(augment | choice, out)
    families = [list(forms) for _, forms in groupby(rows(out), lambda row: row["origin"])]
    puzzles, _ = sudoku.generate(len(SPLITS), seed=1)
    for forms, puzzle, split in zip(families, puzzles, SPLITS, strict=True):
        expected = of_train if split == "train" else of_others
        assert [row["is_original"] for row in forms] == expected
        assert [row["puzzle"] == to_text(puzzle) for row in forms] == expected
        assert all(solves(from_text(r["solution"]), from_text(r["puzzle"]), 3, 3) for r in forms)
    assert verify_dataset(out).faults == []
    whole = parts(out)
    (out / "data/part-00000001.parquet").unlink()
    assert verify_dataset(out, repair=True).ok
    assert parts(out) == whole


def test_an_original_keeps_its_steps(tmp_path, run_job, verify_dataset):
    corpus, forms, again = (tmp_path / name for name in ("corpus", "forms", "again"))
    run_job({"kind": "sudoku.generate", "count": 2, "seed": 1, "explain": True}, corpus)
    augment = {"kind": "sudoku.augment", "copies": 1, "keep": "all"}
    run_job(augment | {"inputs": str(corpus), "keep_originals": True}, forms)
    assert [row["steps"] for row in rows(forms)[::2]] == [row["steps"] for row in rows(corpus)]
    assert verify_dataset(forms).faults == []
    run_job(augment | {"inputs": str(forms)}, again)
    assert "is_original" not in rows(again)[0]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda r: r[0].update(is_original=False), "`is_original` is wrong"),
        (lambda r: r[0].update(puzzle=r[1]["puzzle"]), "is not that of its original"),
        (lambda r: r.append(r[-1]), "not 3 for each original"),
        (lambda r: r[-1].update(puzzle=r[-1]["canonical"]), "`puzzle` is not that of the input"),
    ],
)
def test_verify_finds_a_false_original(augment, tmp_path, run_job, verify_dataset, change, fault):
    run_job(augment | {"split": "train", "keep_originals": True}, tmp_path / "out")
    tamper(tmp_path / "out", "data", change)
    assert fault in " ".join(verify_dataset(tmp_path / "out").faults)


def test_a_split_that_is_not_there_is_refused(augment, tmp_path, cli, run_job):
    ended = cli("sudoku", "augment", augment["inputs"], "-k", 2, "--split", "Train")
    assert (ended.code, "test, train" in ended.err) == (2, True)
    (tmp_path / "in.csv").write_text("." * 81)
    with pytest.raises(BadInput, match="no splits"):
        run_job(augment | {"split": "train"}, tmp_path / "out")
    assert not (tmp_path / "out").exists()
