import gzip
import io
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from tests.oracles.puzzle_files import SYMBOLS, made_up, rows_of

UNIQUE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
SOLUTION = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"
RECTANGLE = "53467891267219534819834256785976.42.42685.79.713924856961537284287419635345286179"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pipe(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_a_small_check_is_answered_on_the_terminal(cli, tmp_path):
    (tmp_path / "a.txt").write_text(f"{UNIQUE}\n{RECTANGLE}\n\x1b[31m\n")
    ended = cli("sudoku", "check", "a.txt")
    first, second, third = ended.out.splitlines()
    assert first == f"a.txt:1  unique  {SOLUTION}  not minimal"
    assert "rectangle" in second
    assert third.startswith("a.txt:3  malformed")
    assert "\x1b" not in third
    assert (ended.code, "1 unique, 1 multiple, 0 none" in ended.err) == (0, True)
    strict = cli("sudoku", "check", "a.txt", "--strict", "--rate", "--json")
    assert (strict.code, strict.json["malformed"]) == (1, 1)
    assert strict.json["verdicts"][0]["level"] == "easy"
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_a_small_check_explains(cli, tmp_path):
    (tmp_path / "a.txt").write_text(UNIQUE)
    assert cli("sudoku", "check", "a.txt", "--explain").out.count("Place ") == 51


def test_a_large_check_needs_a_folder(cli, tmp_path):
    (tmp_path / "a.txt").write_text(f"{UNIQUE}\n" * 10_001)
    ended = cli("sudoku", "check", "a.txt")
    assert (ended.code, "--out" in ended.err) == (2, True)


def test_a_pipe_is_checked_on_a_cluster(cli, monkeypatch):
    pipe(monkeypatch, gzip.compress(f"{UNIQUE}\n{RECTANGLE}\n".encode() * 50))
    ended = cli("sudoku", "check", "-", "--out", "out", "--part-rows", 30, "--strict", "--json")
    assert (ended.code, ended.json["rows"], ended.json["parts"]) == (1, 100, 4)
    table = pq.read_table("out/data")
    assert table["line"].to_pylist() == list(range(1, 101))
    assert table["status"].to_pylist() == ["unique", "multiple"] * 50
    assert cli("verify", "out").code == 0


@pytest.mark.parametrize(
    ("puzzle", "code", "status", "solution"),
    [
        (UNIQUE, 0, "unique", SOLUTION),
        ("--" + SOLUTION[2:], 0, "unique", SOLUTION),
        ("\n".join(["Title", *rows_of(UNIQUE)]), 0, "unique", SOLUTION),
        ("535" + UNIQUE[3:], 3, "none", None),
    ],
)
def test_solve(cli, puzzle, code, status, solution):
    ended = cli("sudoku", "solve", puzzle, "--json")
    assert (ended.code, ended.json["status"], ended.json["solution"]) == (code, status, solution)


def test_solve_shows_two_solutions_and_where_they_differ(cli):
    ended = cli("sudoku", "solve", RECTANGLE, "--limit", "1e3")
    assert ended.out.count("5 3 4 | 6 7 8 | 9 1 2") == 2
    assert ended.out.endswith("Solutions: 2\n")
    assert "r4c6 r4c9 r5c6 r5c9" in ended.err


def test_solve_answers_in_the_puzzles_own_letters(cli):
    letters = str.maketrans(SYMBOLS[:16], "ABCDEFGHIJKLMNOP")
    puzzle, solution = (grid.translate(letters) for grid in made_up(1, 16, blanks=0.1))
    assert cli("sudoku", "solve", puzzle, "--json").json["solution"] == solution


def test_solve_reads_a_file_or_a_pipe(cli, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text(f"id,puzzle\n1,{UNIQUE}\n", "utf-16")
    assert cli("sudoku", "solve", "a.csv", "--json").json["solution"] == SOLUTION
    pipe(monkeypatch, "\n".join(rows_of(UNIQUE)).encode())
    assert cli("sudoku", "solve", "-", "--json").json["solution"] == SOLUTION
    (tmp_path / "b.txt").write_text(f"{UNIQUE}\n{UNIQUE}\n")
    assert "sudoku check" in cli("sudoku", "solve", "b.txt").err


def test_solve_explains(cli):
    ended = cli("sudoku", "solve", UNIQUE, "--explain")
    assert ended.out.count("Place ") == 51
    assert cli("sudoku", "solve", UNIQUE, "--explain", "--json").json["level"] == "easy"


def test_solve_completes_latin_squares(cli):
    assert (
        cli("sudoku", "solve", "--latin", "1.. ... ..2", "--json").json["solution"] == "123231312"
    )
    assert (
        cli("sudoku", "solve", "--latin", "." * 16, "--limit", 999, "--json").json["solutions"]
        == 576
    )
    assert cli("sudoku", "solve", "--latin", "1..2").code == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([UNIQUE[:80]], "80 cells"),
        (["nothing.sdk"], "no file nothing.sdk"),
        (["." * 16, "--explain"], "9×9"),
        ([UNIQUE, "--limit", "0"], "--limit"),
        (["123", "--latin"], "Latin square"),
    ],
)
def test_solve_refuses_bad_input(cli, arguments, message):
    ended = cli("sudoku", "solve", *arguments)
    assert (ended.code, ended.out) == (2, "")
    assert message in ended.err


def test_no_file_of_a_folder_goes_unmentioned(cli, tmp_path):
    for name, text in {"_mine.txt": UNIQUE, "empty.txt": "", "_SUCCESS": "done"}.items():
        (tmp_path / name).write_text(text)
    ended = cli("sudoku", "check", ".", "--json")
    assert [row["source"] for row in ended.json["verdicts"]] == ["./_mine.txt"]
    assert "no puzzles in ./empty.txt" in ended.err


def test_sixteen_small_puzzles_are_not_one_large_one(cli, tmp_path):
    (tmp_path / "a.txt").write_text("".join(made_up(seed, 4)[0] + "\n" for seed in range(16)))
    assert "more than one puzzle" in cli("sudoku", "solve", "a.txt").err


def test_one_solution_is_not_one_or_more(cli):
    assert cli("sudoku", "solve", UNIQUE, "--limit", 1).out.endswith("Solutions: 1\n")


def test_a_latin_square_may_have_empty_cells(cli):
    assert cli("sudoku", "solve", "--latin", "1,,\n,,\n,,2", "--json").json["status"] == "unique"


def test_what_was_piped_in_is_closed_at_exit():
    read = "from gridwright.jobs.sudoku.inputs.files import locate_input; locate_input('-')"
    command = [sys.executable, "-W", "always::ResourceWarning", "-c", read]
    assert subprocess.run(command, input=b"1", capture_output=True, check=True).stderr == b""
