import csv
import gzip
import io
import os
import sys

import fsspec
import pyarrow as pa
import pytest

from gridwright.dataset.folder import Dataset
from gridwright.jobs.registry import parse_job
from gridwright.jobs.sudoku.check.verify import verdict_faults
from gridwright.jobs.sudoku.inputs import files as input_files
from gridwright.jobs.sudoku.inputs import spool as input_spool
from gridwright.jobs.sudoku.inputs import stages as input_stages
from gridwright.runtime.run import run
from gridwright.runtime.verify import verify
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import from_text, parse_shape, shape_of_cells
from tests.oracles.any_size import solves
from tests.oracles.puzzle_files import made_up, parquet_bytes, rows_of
from tests.pipeline.jobs.running import HERE, run_here

UNIQUE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
SOLUTION = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"
RECTANGLE = "53467891267219534819834256785976.42.42685.79.713924856961537284287419635345286179"
OTHER = "534678912672195348198342567859763421426851793713924856961537284287419635345286179"
CLASH = "535" + UNIQUE[3:]
SMALL = "12...4.........3"
PUBLISHED = {"1": "unique", "2+": "multiple", "unknown(>=0)": "unique"}
"""The status for each published count. Those that their source left open have one solution each."""
MIXED = [UNIQUE, SMALL, RECTANGLE, "oops", CLASH, made_up(1, 16, blanks=0.1)[0]]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    if isinstance(content, list):
        content = "".join(f"{line}\n" for line in content)
    with fsspec.open(str(name), "wb", auto_mkdir=True) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return str(name)


def job(*inputs, **settings):
    return parse_job({"kind": "sudoku.check", "inputs": list(inputs), **settings})


def check(*inputs, **settings):
    with run_here(job(*inputs, **settings)) as dataset:
        return dataset.read().to_pylist()


def check_into(out, *inputs, **settings):
    return run(job(*inputs, **settings), Store.at(out), HERE)


def column(rows, *names):
    return [row[names[0]] if len(names) == 1 else tuple(map(row.get, names)) for row in rows]


def test_one_verdict_for_each_puzzle_in_input_order():
    result = check_into("out", write("mine.txt", ["# mine", *MIXED]), part_rows=4)
    rows = Dataset.at(Store.at("out")).read().to_pylist()
    assert column(rows, "id", "source", "line") == [(n, "mine.txt", n + 2) for n in range(6)]
    assert column(rows, "status") == [
        "unique",
        "multiple",
        "multiple",
        "malformed",
        "none",
        "unique",
    ]
    assert column(rows, "minimal") == [False, None, None, None, None, False]
    assert column(rows[:1], "solution", "clues", "error") == [(SOLUTION, 30, None)]
    assert {rows[2]["solution"], rows[2]["other_solution"]} == {SOLUTION, OTHER}
    assert column(rows, "cells")[2:5] == ["r4c6 r4c9 r5c6 r5c9", None, "r1c1 r1c3"]
    assert (result.parts, result.totals["multiple"], result.totals["undecided"]) == (2, 2, 0)
    assert verify(Store.at("out"), HERE).ok


def test_a_given_solution_is_checked():
    pairs = [(UNIQUE, SOLUTION), (UNIQUE, OTHER), (UNIQUE, "5.3E+80"), (UNIQUE, "")]
    pairs += [(RECTANGLE, SOLUTION), (RECTANGLE, OTHER), (CLASH, SOLUTION)]
    rows = check(write("a.csv", ["quiz,answer", *map(",".join, pairs)]))
    assert column(rows, "solution_agrees") == [True, False, False, None, True, True, False]
    assert "r4c6" in rows[1]["error"]
    assert "spreadsheet" in rows[2]["error"]


@pytest.mark.parametrize(
    ("line", "passes"), [(UNIQUE, True), (RECTANGLE, False), (f"{UNIQUE},{OTHER}", False)]
)
def test_strict_passes_only_what_is_wholly_sound(line, passes):
    totals = check_into("out", write("a", [UNIQUE, line])).totals
    assert job("a").passed(totals)
    assert job("a", strict=True).passed(totals) == passes


def test_counting_minimising_rating_and_canonical_forms():
    name = write("a", [UNIQUE, RECTANGLE, "." * 16, "." * 81, "oops"])
    check_into("out", name, limit=1000, minimise=True, explain=True, canonical=True)
    rows = Dataset.at(Store.at("out")).read().to_pylist()
    assert column(rows, "solutions") == [1, 2, 288, 1000, None]
    assert column(rows, "level") == ["easy", None, None, None, None]
    assert len(rows[0]["steps"]) == 51
    assert column(rows, "canonical")[2:] == [None, "." * 81, None]
    assert verify(Store.at("out"), HERE).ok
    (stripped,) = check(write("b", [rows[0]["minimised"]]))
    assert (stripped["solution"], stripped["minimal"]) == (SOLUTION, True)


def test_a_limit_of_one_still_tells_unique_from_multiple():
    assert column(check(write("a", [RECTANGLE]), limit=1), "status", "solutions") == [
        ("multiple", 1)
    ]


def test_a_box_gives_the_size_and_the_shape():
    tall = "".join(map("".join, zip(*rows_of(made_up(1, 6)[1]), strict=True)))
    assert column(check(write("a", [tall])), "status") == ["none"]
    assert column(check("a", box="3x2"), "status") == ["unique"]
    assert column(check(write("b", [made_up(1, 12)[1]]), box="3x4"), "status") == ["unique"]


def test_carried_columns_keep_their_types_and_give_way_to_ours():
    write("a.parquet", parquet_bytes({"puzzle": [UNIQUE], "id": [7], "Made By": [1.5]}))
    write("b.csv", ["puzzle,made by", f"{UNIQUE},Ann"])
    rows = check("a.parquet", "b.csv", keep="all")
    assert column(rows, "id", "input_id", "made_by") == [(0, 7, "1.5"), (1, None, "Ann")]


def test_a_rated_dataset_is_read_back_with_its_columns():
    check_into("out", write("a", [UNIQUE]), explain=True)
    (before,), (after,) = Dataset.at(Store.at("out")).read().to_pylist(), check("out", keep="all")
    assert after["solution_agrees"]
    for name in ("puzzle", "rating", "technique_counts"):
        assert after[name] == before[name]


def test_folders_globs_urls_and_datasets():
    for number in (10, 2):
        write(f"in [1]/deep/{number}.sdk", rows_of(UNIQUE))
    write("in [1]/README.md", "Mine.")
    write("in [1]/.hidden", [CLASH])
    write("in [1]/photo.png", bytes(range(256)))
    rows = check("in [1]")
    assert column(rows, "source") == ["in [1]/deep/2.sdk", "in [1]/deep/10.sdk", "in [1]/photo.png"]
    assert column(rows, "status") == ["unique", "unique", "malformed"]
    assert column(check("**/1*.sdk"), "source") == ["in [1]/deep/10.sdk"]
    url = write("memory://check/a.txt", MIXED)
    assert column(check("memory://check/*.txt"), "source") == [url] * 6
    check_into("out", url, part_rows=2)
    assert column(check("out"), "puzzle", "status") == column(check(url), "puzzle", "status")


def test_a_glob_works_below_a_folder_with_brackets_in_its_name(monkeypatch):
    write("in [1]/a.txt", [UNIQUE])
    monkeypatch.chdir("in [1]")
    assert column(check("./*.txt"), "source") == ["./a.txt"]


def test_the_output_may_lie_inside_the_input_folder():
    write("a.txt", [UNIQUE])
    assert check_into("out", ".").rows == 1
    assert check_into("out", ".").parts_computed == 0


@pytest.mark.parametrize(
    "save", [str.encode, lambda t: gzip.compress(t.encode()), lambda t: t.encode("utf-16")]
)
def test_large_files_are_shared_out_and_keep_their_line_numbers(save, monkeypatch):
    monkeypatch.setattr(input_stages, "SHARE_BYTES", 1000)
    monkeypatch.setattr(input_spool, "SPOOL_BYTES", 700)
    lines = ["" if number % 7 == 0 else made_up(number)[0] for number in range(60)]
    text = "\r\n".join(lines)
    rows = check(write("a", save(text)), write("b", [UNIQUE]), write("c", text), part_rows=17)
    expected = [(number, line) for number, line in enumerate(lines, 1) if line]
    assert column(rows, "line", "puzzle") == [*expected, (1, UNIQUE), *expected]
    assert column(rows, "id") == list(range(len(rows)))


def test_standard_input(monkeypatch):
    def pipe(content):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))

    pipe(gzip.compress(UNIQUE.encode()))
    assert check_into("out", "-").totals["unique"] == 1
    pipe(gzip.compress(UNIQUE.encode())[:4] + b"\0" * 4 + gzip.compress(CLASH.encode())[8:])
    with pytest.raises(BadInput, match="changed"):
        check_into("out", "-")


def test_it_resumes_from_anywhere_but_not_after_a_change(tmp_path, monkeypatch):
    check_into("out", write("a.txt", [UNIQUE] * 3), part_rows=1)
    part = tmp_path / "out/data/part-00000001.parquet"
    before, stamp = part.read_bytes(), (tmp_path / "a.txt").stat()
    part.unlink()
    monkeypatch.chdir("/")
    store = Store.at(tmp_path / "out")
    stored = parse_job(Dataset.at(store).manifest().job)
    assert run(stored, store, HERE).parts_computed == 1
    assert part.read_bytes() == before
    write(tmp_path / "a.txt", [UNIQUE, UNIQUE, CLASH])
    os.utime(tmp_path / "a.txt", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    for again in (stored, job(str(tmp_path / "a.txt"))):
        with pytest.raises(BadInput, match="input has changed"):
            run(again, store, HERE)


def test_large_input_is_compared_by_size_and_time(monkeypatch):
    monkeypatch.setattr(input_files, "COMPARED_BY_CONTENT", 0)
    check_into("out", write("a.txt", [UNIQUE]))
    assert check_into("out", "a.txt").parts_computed == 0
    os.utime("a.txt", (1, 1))
    with pytest.raises(BadInput, match="input has changed"):
        check_into("out", "a.txt")


@pytest.mark.parametrize(
    ("content", "name", "settings", "message"),
    [
        ([UNIQUE], "missing.txt", {}, "no file or folder missing.txt"),
        ([UNIQUE], "*.sdk", {}, "no files in"),
        ([UNIQUE], "s3://key:secret@bucket/a", {}, "credentials"),
        ("", "a", {}, "no puzzles in a"),
        (["x,y", f"{UNIQUE},{CLASH}"], ".", {}, "`column`"),
        (["puzzle,by", f"{UNIQUE},me"], "a", {"keep": "who"}, "no column 'who'.*by"),
        ([SMALL], "a", {"rate": True}, "for 9×9"),
        ([UNIQUE], "a", {"box": "3"}, "box shape"),
        (gzip.compress(UNIQUE.encode())[:-9], "a", {}, "cannot be unpacked"),
    ],
    ids=range(9),
)
def test_bad_input_is_refused_before_anything_is_written(
    content, name, settings, message, tmp_path
):
    write("a", content)
    with pytest.raises(BadInput, match=message):
        check_into("out", name, **settings)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("row", "change"),
    [
        (0, {"status": "multiple"}),
        (0, {"solution": OTHER}),
        (0, {"minimal": True}),
        (0, {"clues": 29}),
        (0, {"puzzle": UNIQUE.replace(".", "0")}),
        (0, {"solution_agrees": True}),
        (2, {"status": "unique", "other_solution": None, "cells": None, "error": None}),
        (2, {"solution": SOLUTION, "other_solution": SOLUTION}),
        (2, {"other_solution": "nonsense"}),
        (2, {"cells": "r1c1"}),
        (3, {"error": None}),
        (4, {"status": "undecided"}),
    ],
)
def test_verification_finds_a_false_verdict(row, change):
    checking = job(write("a", MIXED))
    rows = check("a")
    rows[row] |= change
    stored = pa.Table.from_pylist(rows, checking.table.schema)
    assert {at for at, _ in verdict_faults(stored, checking)} == {row}


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("top1465.txt", "unique"),
        ("hardest.txt", "unique"),
        ("17-clue.txt", "unique"),
        ("39-clue.txt", "unique"),
        ("typical.txt", "unique"),
        ("easy.txt", "unique"),
        ("grid-with-29.csv", "unique"),
        ("ambiguous.txt", "multiple"),
    ],
)
def test_published_sets(name, status, reference_data):
    path = reference_data / "sudoku/solve" / name
    totals = check_into("out", str(path)).totals
    assert totals[status] == len(path.read_text().split()) - name.endswith(".csv")
    assert totals["wrong_solutions"] == 0
    if name in ("17-clue.txt", "39-clue.txt", "typical.txt"):
        assert totals["minimal"] == totals["puzzles"]


@pytest.mark.parametrize("name", ["counted.txt", "troublemakers.txt"])
def test_published_counts(name, reference_data):
    path = reference_data / "sudoku/solve" / name
    rows = check(str(path), limit=1000)
    counts = [int(line.split(":")[1].rstrip("+")) for line in path.read_text().split()]
    assert column(rows, "solutions") == counts
    assert False not in column(rows, "solution_agrees")


@pytest.mark.parametrize(
    "name",
    [
        "6x6",
        "16x16_letters",
        "16x16_lloyd",
        "16x16_gecode",
        pytest.param("25x25_lloyd", marks=pytest.mark.long),
        pytest.param("25x25_gecode", marks=pytest.mark.long),
    ],
)
def test_published_answers_of_other_sizes(name, reference_data):
    path = reference_data / f"sudoku/sizes/{name}.csv"
    published = list(csv.DictReader(path.read_text().splitlines()))
    for box in {known.get("box_rows_x_cols") for known in published}:
        for known, row in zip(published, check(str(path), box=box, minimal=False), strict=True):
            if known.get("box_rows_x_cols") == box:
                assert row["status"] == PUBLISHED[known.get("solutions", "1")]
                grids = (from_text(row[column]) for column in ("solution", "puzzle"))
                shape = parse_shape(box) if box else shape_of_cells(len(row["puzzle"]))
                assert solves(*grids, *shape)
                assert row["solution_agrees"] is not False
