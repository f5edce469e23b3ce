"""However puzzles are written, wrapped or damaged, no other puzzles are read."""

import gzip
import io
import json
import re
import zipfile

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput
from tests.oracles.puzzle_files import (
    made_up,
    parquet_bytes,
    puzzles_in,
    read,
    rows_of,
    workbook_bytes,
)
from tests.pipeline.formats.puzzles.forms import FORMS
from tests.pipeline.formats.puzzles.samples import PUZZLES, SOLUTIONS, A, B, C, each, nested, zeros

TITLES = [
    "",
    "Sudoku\n",
    "Board:\n",
    "Puzzle 12 (hard)\n",
    "#1: Müller's\n",
    "2024\n\n",
    "// 9x9\n",
]
WRAPPERS = ["%", "%\n\n", "```\n%\n```", "Here it is:\n\n%\n\nGood luck!"]
SAVINGS = [
    str.encode,
    lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    lambda text: text.encode("utf-16"),
    lambda text: gzip.compress(text.encode("utf-8-sig"), mtime=0),
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("puzzles", [[A], PUZZLES], ids=["one", "three"])
def test_every_form_is_read(form, puzzles):
    assert puzzles_in(each(FORMS[form], puzzles, "\n\n")) == puzzles


CELL, LINE, REST = r"(?<![\w-])[1-9]\b[, ]+(?=[1-9]\b)", r"(?m)^.*[1-9].*\n", r"(?s)(?=\s).*"


@st.composite
def damaged(draw, text, slips):
    """One slip that leaves a trace: a cell or a line is lost or doubled, or the rest is lost."""
    slip = draw(st.sampled_from(slips))
    found = re.compile(slip).search(text, draw(st.integers(0, len(text))))
    if not found:
        return text
    times = 0 if slip == REST else draw(st.sampled_from([0, 2]))
    return text[: found.start()] + found[0] * times + text[found.end() :]


def same_or_refused(data):
    form = data.draw(st.sampled_from(sorted(FORMS)))
    seeds = data.draw(st.lists(st.integers(0, 10**6), min_size=1, max_size=3, unique=True))
    puzzles = [made_up(seed)[0] for seed in seeds]
    title, wrapper = (data.draw(st.sampled_from(choices)) for choices in (TITLES, WRAPPERS))
    sound = each(lambda puzzle: title + FORMS[form](puzzle), puzzles, "\n\n")
    assume(form != "Markdown" or all(p[:9].strip(".") for p in puzzles))  # else an empty header
    text = data.draw(st.just(sound) | damaged(sound, [CELL, LINE, REST]))
    try:
        rows = read(data.draw(st.sampled_from(SAVINGS))(wrapper.replace("%", text)))
    except BadInput:
        assert text != sound
        return
    found = [row["puzzle"] for row in rows if row["puzzle"]]
    assert set(found) <= set(puzzles)
    assert found == puzzles or text != sound


@settings(max_examples=250)
@given(st.data())
def test_a_file_gives_the_same_puzzles_or_a_refusal(data):
    same_or_refused(data)


@pytest.mark.long
@settings(max_examples=20_000)
@given(st.data())
def test_a_file_gives_the_same_puzzles_or_a_refusal_at_length(data):
    same_or_refused(data)


def refusal(file, **options):
    """The one reason for which all of a file is refused."""
    try:
        rows = read(file, **options)
    except BadInput as error:
        return str(error)
    assert [row["puzzle"] for row in rows] == [None] * len(rows)
    return rows[0]["error"]


REGIONS = "111122333111222333112222333444555666444555666444555666778888999777888999777788999"
ROWS, MAP = "\n".join(rows_of(A)), "\n".join(rows_of(REGIONS))
LISTED = ",\n".join(", ".join(row) for row in rows_of(zeros(A)))
RAGGED = [nested(A)[0][:8], [0, *nested(A)[1]], *nested(A)[2:]]
SAMURAI = [row + "   " + row for row in rows_of(A)[:6]] + [
    row + "..." + row for row in rows_of(B)[:3]
]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (f"{ROWS}\n\n{MAP}\n", "jigsaw"),
        (f"{MAP.translate(str.maketrans('123456789', 'abcdefghi'))}\n\n{ROWS}\n", "jigsaw"),
        (f"{A} {REGIONS}\n", "jigsaw"),
        (f"{A}\n{REGIONS}\n", "jigsaw"),
        (f"puzzle,layout\n{A},{REGIONS}\n", "jigsaw"),
        (json.dumps({"puzzle": A, "regions": nested(REGIONS)}), "jigsaw"),
        (
            json.dumps({"grid": nested(A), "cages": [{"sum": 3, "cells": [[0, 0], [0, 1]]}]}),
            "cages",
        ),
        (json.dumps({"puzzles": PUZZLES, "variant": "anti-knight"}), "extra constraints"),
        (json.dumps({"puzzle": A, "meta": {"type": "Sudoku X"}}), "diagonals"),
        (json.dumps({"puzzle": A, "diagonal": True}), "diagonals"),
        (json.dumps({"top_left": nested(A), "center": nested(B)}), "overlapping"),
        (str({"puzzle": nested(A), "variant": "diagonal"}), "diagonals"),
        (parquet_bytes({"puzzle": [A], "type": ["killer"]}), "cages"),
        (f"Killer Sudoku 7\n{ROWS}\n", "cages"),
        (f"# Diagonal Sudoku\n{A}\n", "diagonals"),
        (ROWS + "".join(f"\n12 = r{n}c1 r{n}c2" for n in range(1, 10)), "cages"),
        ("\n".join(SAMURAI + rows_of(C)[:3] + SAMURAI[::-1]), "overlapping"),
        (json.dumps([[[n] if n else [1, 2] for n in row] for row in nested(A)]), "pencil marks"),
        (" ".join(cell if cell != "." else "129" for cell in A), "pencil marks"),
        ("\n".join(rows_of(A.translate(str.maketrans("123456789", "PLANETOID")))), "of a word"),
        (json.dumps([{"name": "Killer Sudoku 12", "puzzle": A}]), "cages"),
        (json.dumps({"title": "Diagonal Sudoku", "puzzles": PUZZLES}), "diagonals"),
        (f"name,puzzle\nSudoku X #1,{A}\n", "diagonals"),
        (workbook_bytes([[A, "windoku"], [B, "windoku"]]), "extra constraints"),
        (f"{A},diagonal\n{B},diagonal\n", "diagonals"),
        (f"{A} # anti-knight\n", "extra constraints"),
        (f"Puzzle 4 (jigsaw)\n{ROWS}\n", "jigsaw"),
        (f"m <- matrix(c({LISTED}), nrow = 9)", "column by column"),
        (f"g = reshape([{LISTED}], [9, 9])", "column by column"),
        (FORMS["Markdown, empty header"](A).rpartition("\n")[0], "a row is missing"),
        (FORMS["Markdown, numbered"]("." * 80 + "1").rpartition("\n")[0], "a row is missing"),
        (json.dumps(RAGGED), "row 1 has 8 cells"),
        (f"b = {RAGGED}", "8 cells"),
        (parquet_bytes({"puzzle": [RAGGED]}), "row 1 has 8 cells"),
        ("/".join([A[:8], A[8:18], *rows_of(A)[2:]]), "row 1 has 8 cells"),
        ("\n".join(rows_of(A)[1:] + rows_of(B)), "17 rows"),
        (f"prompt,output\nSolve {zeros(A)} now,{SOLUTIONS[0]}\n", "within other text"),
        (json.dumps({"input": f"Solve:\n{ROWS}", "target": SOLUTIONS[0]}), "within other text"),
        (
            json.dumps([{"task": {"text": f"Do {A}"}, "result": {"grid": SOLUTIONS[0]}}]),
            "only full",
        ),
        (f"# {A}\n{SOLUTIONS[0]}\n", "only full grids"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_what_is_not_judged_is_named(file, cause):
    assert cause in refusal(file)


@pytest.mark.parametrize(
    "file",
    [
        json.dumps({"puzzle": A, "variant": "classic", "cages": [], "diagonal": False}),
        f"puzzle,symmetry,difficulty,type\n{A},diagonal,killer,easy\n",
        f"name,puzzle\nThe killer,{A}\n",
        f"# puzzle, symmetry\n{A},diagonal\n",
        f"# made with diagonal symmetry\n#TODO!\n#2024: 12 puzzles\n{A}\n",
    ],
)
def test_a_classic_puzzle_is_not_taken_for_a_variant(file):
    assert puzzles_in(file) == [A]


@pytest.mark.parametrize(
    "file",
    [
        f"m <- matrix(c({LISTED}), nrow = 9,\n  byrow = TRUE)",
        f"b = np.reshape([{LISTED}], (9, 9))",
        f"<?php\n$b = array({LISTED});",
        f"b = [{LISTED.replace('0', 'missing')}]",
    ],
    ids=["R", "NumPy", "PHP", "Julia"],
)
def test_a_list_that_is_filled_row_by_row_is_read(file):
    assert puzzles_in(file) == [A]


def test_a_variant_among_classic_puzzles_costs_its_own_row():
    file = f"variant,puzzle\nclassic,{A}\nx-sudoku,{B}\n,{C}\n"
    assert [row["puzzle"] for row in read(file)] == [A, None, C]


def test_full_grids_are_judged_if_asked_for():
    table = f"prompt,output\nSolve {A},{SOLUTIONS[0]}\n"
    assert puzzles_in(table, column="output") == SOLUTIONS[:1]
    assert puzzles_in(f"# {A}\n{SOLUTIONS[0]}\n", format="lines") == SOLUTIONS[:1]


def test_a_format_overrules_the_guess():
    small = [made_up(seed, 4)[0] for seed in range(2)]
    assert puzzles_in(f"Killer Sudoku\n{ROWS}", format="grid") == [A]
    assert puzzles_in(each(str, small), format="csv") == small
    assert "no puzzles as parquet" in refusal(A, format="parquet")


def test_a_strict_workbook_is_named():
    book, stream = zipfile.ZipFile(io.BytesIO(workbook_bytes([[A]]))), io.BytesIO()
    usual, strict = (
        b"schemas.openxmlformats.org/spreadsheetml/2006",
        b"purl.oclc.org/ooxml/spreadsheetml",
    )
    with zipfile.ZipFile(stream, "w") as archive:
        for name in book.namelist():
            archive.writestr(name, book.read(name).replace(usual, strict))
    assert "Strict Open XML" in refusal(stream.getvalue())


def test_a_large_document_is_read_as_it_comes():
    records = [{"id": n, "puzzle": nested(PUZZLES[n % 3])} for n in range(600)]
    rows = read(json.dumps({"name": "mine", "items": records}, indent=0))
    assert [row["puzzle"] for row in rows] == PUZZLES * 200
    assert [row["line"] for row in rows] == list(range(4, 4 + 104 * 600, 104))
    assert "diagonals" in refusal(json.dumps({"items": records, "variant": "diagonal"}))
