"""What a job says of how it read its files, and what it does when it cannot."""

import gzip
import json

import pytest

import gridwright
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles import lines
from gridwright.jobs.sudoku.inputs import stages
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput
from tests.oracles.puzzle_files import parquet_bytes, rows_of
from tests.pipeline.formats.puzzles.samples import PUZZLES, A, B, C, each


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", [["check"], ["dedupe"], ["augment", "-k", 1]], ids=str)
def test_each_files_format_encoding_and_column_are_named(cli, tmp_path, command):
    (tmp_path / "a").write_text(f"é;quiz\nx;{A}\n", "cp1252")
    (tmp_path / "b").write_text("\n".join(rows_of(B)), "utf-16")
    (tmp_path / "c").write_bytes(parquet_bytes({"grid": [C]}))
    ended = cli("sudoku", *command, "a", "b", "c", "--json")
    keys = ("source", "format", "encoding", "column")
    assert [tuple(map(file.get, keys)) for file in ended.json["files"]] == [
        ("a", "csv", "cp1252", "quiz"),
        ("b", "grid", "utf-16", None),
        ("c", "parquet", None, "grid"),
    ]
    assert "Read a as csv, cp1252, column quiz.\nRead b as grid, utf-16.\n" in ended.err


def test_the_guesses_can_be_overruled(cli, tmp_path):
    (tmp_path / "a").write_text(f"by,puzzle\nŁukasz,{A}\n", "cp1250")
    found = cli("sudoku", "check", "a", "--encoding", "cp1250", "--keep", "by", "--json").json
    assert found["verdicts"][0]["by"] == "Łukasz"
    assert "as lines" in cli("sudoku", "check", "a", "--format", "lines").err
    assert (
        "as lines"
        in cli("sudoku", "dedupe", "a", "--against", "a", "--against-format", "lines").err
    )
    assert "as csv, cp1250" in cli("sudoku", "solve", "a", "--encoding", "cp1250").err
    for flag, value in ("--encoding", "klingon"), ("--encoding", "utf-16"), ("--format", "npy"):
        ended = cli("sudoku", "check", "a", flag, value)
        assert (ended.code, flag in ended.err) == (2, True)


def test_a_stray_byte_costs_one_character_and_is_reported(cli, tmp_path):
    text = f"by,puzzle\nMüller,{A.replace('...', '…')}\n".encode() + b"\xff," + B.encode()
    (tmp_path / "a").write_bytes(text)
    ended = cli("sudoku", "check", "a", "--keep", "by", "--json")
    rows = [(row["by"], row["puzzle"]) for row in ended.json["verdicts"]]
    assert rows == [("Müller", A), ("\ufffd", B)]
    assert "Some bytes of a are not in the file's encoding" in ended.err


def test_small_files_are_read_together_and_keep_their_names(run_job, tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "MOST_RECORDED", 5)
    (tmp_path / "in").mkdir()
    for number in range(30):
        text = "#\n" * number + (each(str, rows_of(A)) if number % 2 else A)
        (tmp_path / f"in/{number}").write_bytes(gzip.compress(text.encode()))
    totals = run_job({"kind": "sudoku.check", "inputs": ["in"]}, "out").totals
    counts = [(file["source"], file["format"], file["count"]) for file in totals["files"]]
    assert counts == [("in/0", "lines", 15), ("in/1", "grid", 15)]
    rows = gridwright.open_dataset("out").arrow().to_table().to_pylist()
    assert [(r["source"], r["line"], r["puzzle"]) for r in rows] == [
        (f"in/{number}", number + 1, A) for number in range(30)
    ]


def test_a_file_that_is_bad_half_way_leaves_nothing_behind(cli, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(f"{A}\n".encode() * 300_000, 1)[:-50])
    ended = cli("sudoku", "check", "a.gz", "--out", "out")
    assert (ended.code, "a.gz cannot be unpacked" in ended.err) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "settings",
    [{"kind": "sudoku.check"}, {"kind": "sudoku.dedupe"}, {"kind": "sudoku.augment", "copies": 1}],
    ids=lambda settings: settings["kind"],
)
def test_what_the_first_release_misread_is_neither_verified_nor_resumed(
    run_job, verify_dataset, tmp_path, settings
):
    """A job of that release has no `ours`. Here its misreading is that of another column."""
    (tmp_path / "a").write_text(each(lambda p: json.dumps({"puzzle": p, "grid": p[::-1]}), PUZZLES))
    run_job(settings | {"inputs": ["a"], "column": "grid", "part_rows": 1}, "out")
    store = Store.at("out")
    manifest = Dataset.at(store).manifest()
    del manifest.job["column"], manifest.job["inputs"]["ours"]
    manifest.save(store)
    (fault,) = verify_dataset("out").faults
    assert "did not read its input as it is read now" in fault
    (tmp_path / "out/data/part-00000002.parquet").unlink()
    with pytest.raises(BadInput, match="did not read its input as it is read now"):
        run_job(manifest.job, "out")
    assert Dataset.at(store).parts() == [0, 1]


@pytest.mark.parametrize(
    "settings",
    [{"kind": "sudoku.check"}, {"kind": "sudoku.dedupe"}, {"kind": "sudoku.augment", "copies": 1}],
    ids=lambda settings: settings["kind"],
)
def test_a_title_that_the_first_release_took_for_a_malformed_row_is_no_fault(
    run_job, verify_dataset, tmp_path, monkeypatch, settings
):
    (tmp_path / "a").write_text(f"Mine\n{A}\n{B[1:]}\n{B}\n{C}\n")
    with monkeypatch.context() as release:
        release.setattr(lines, "_count_titles", lambda *_: 0)
        assert run_job(settings | {"inputs": ["a"], "part_rows": 2}, "out").totals["puzzles"] == 5
    store = Store.at("out")
    manifest = Dataset.at(store).manifest()
    del manifest.job["inputs"]["ours"]
    manifest.save(store)
    assert not verify_dataset("out").faults
