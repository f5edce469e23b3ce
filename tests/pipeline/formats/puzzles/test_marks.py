import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright import sudoku
from gridwright.formats.puzzles.marks import DIGITS, find_position
from gridwright.formats.puzzles.notation import Malformed
from gridwright.formats.puzzles.recognise import recognise
from gridwright.formats.puzzles.rows import ReadOptions, Share, tabulate
from gridwright_solvers.errors import BadInput

CASES = Path(__file__).parents[1] / "cases"
GRID, PLAIN = ((CASES / name).read_text() for name in ("pm_grid.txt", "cands.sdx"))
POSITION = tuple(PLAIN.split())
ROWS = PLAIN.splitlines()
CLUES = "".join(cell if len(cell) == 1 else "." for cell in POSITION)


def line_of(position):
    return "".join(digit if digit in cell else "." for cell in position for digit in DIGITS)


LINE = line_of(POSITION)
WRAPPED = re.sub("(.{81})", r"\1\n", LINE)
DOTTED = re.sub(r"(?m)^\|(-.*)\|$", r":\1:", GRID).replace("*", ".", 2).replace("*", "'")

FORMS = {
    "stars": GRID,
    "dots and colons": DOTTED,
    "pluses": GRID.replace("*", "+"),
    "box drawing": GRID.replace("|", "│").replace("-", "─").replace("+", "┼"),
    "no borders": PLAIN,
    "gaps between bands": "\n\n".join("\n".join(ROWS[at : at + 3]) for at in (0, 3, 6)),
    "no line ends": " ".join(GRID.split()),
    "quoted": "Jo wrote on 3 May 2021:\n" + re.sub(r"(?m)^", "> ", GRID) + "\nr1c2 = 3, I think",
    "in tags": f"[code]{PLAIN.strip()}[/code]",
    "Windows, with hard spaces": GRID.replace("\n", "\r\n").replace(" ", "\xa0"),
    "labelled cells": GRID.replace(" 67 ", "*67 ").replace(" 59 ", "a59 ").replace("345 ", "34-5"),
    "numbered": "c1 c2 c3 c4 c5 c6 c7 c8 c9\n"
    + "".join(f"r{n} {r}\n" for n, r in enumerate(ROWS, 1)),
    "lettered": "  1 2 3 4 5 6 7 8 9\n" + "".join(map("{} | {}\n".format, "ABCDEFGHJ", ROWS)),
    "a spreadsheet's": PLAIN.replace(" ", ";"),
    "after the puzzle": f"{CLUES}\n\n{GRID}",
    "a post": (CASES / "forum_post.txt").read_text(),
    "line": LINE,
    "line with zeros": LINE.replace(".", "0"),
    "line with a rating": f"# mine\n{LINE} ED=1.2/1.2/1.2\n",
    "line and grid": f"{LINE}\n{GRID}",
    "wrapped line": WRAPPED,
    "wrapped line with comments": f"# mine\n{WRAPPED}# 1.2",
    "wrapped line, quoted": re.sub(r"(?m)^", "> ", WRAPPED),
    "spaced line": re.sub("(.{9})", r"\1 ", LINE),
    "line from a word processor": LINE.replace("...", "…"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_position(form):
    assert find_position(FORMS[form]) == POSITION


@settings(max_examples=20)
@given(st.integers(0, 2**729 - 1))
def test_any_position_survives_as_a_line(bits):
    position = tuple(
        "".join(d for d in DIGITS if bits >> 9 * c + int(d) - 1 & 1) for c in range(81)
    )
    assert find_position(line_of(position)) == position


def test_a_cell_without_marks_may_hold_any_digit():
    assert find_position(PLAIN.replace("34679", ".")) == ("1", DIGITS, *POSITION[2:])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (LINE[1:], "729 places, and this has 728"),
        (LINE[1:] + ".", "places of r1c2, that of 2 holds 3"),
        (GRID.replace("34679", ""), "line 2 has 8 cells"),
        (GRID.replace("34679", "34 679"), "line 2 has 10 cells"),
        (GRID.replace("34679", "34479"), "'34479' at r1c2 is not a set"),
        ("\n".join(ROWS[1:]), "8 rows"),
        (f"{GRID}and then\n{GRID.replace('34679', '3')}", "more than one position"),
        (f"2{CLUES[1:]}\n{GRID}", "line 1 holds a puzzle that does not fit"),
        (f"Killer Sudoku\n{GRID}", "cages"),
    ],
    ids=lambda value: value[:30],
)
def test_a_damaged_position_is_refused(text, reason):
    with pytest.raises(Malformed, match=reason):
        find_position(text)


@pytest.mark.parametrize("first", [0, 13])
def test_cells_that_may_hold_any_digit(first):
    position = tuple(DIGITS if 0 <= at - first < 9 else cell for at, cell in enumerate(CLUES))
    position = tuple(cell.replace(".", DIGITS) for cell in position)
    spaced = re.sub("(.{9})", r"\1 ", line_of(position))
    for text in line_of(position), spaced, " ".join(position), str(list(position)):
        assert find_position(text) == position


def test_a_plain_puzzle_with_a_slip_is_no_position():
    rows = "\n".join(" ".join(CLUES[at : at + 9]) for at in range(0, 81, 9))
    assert find_position(rows) is find_position(rows.replace("5", "56", 2)) is None


@pytest.mark.parametrize("blank", ".0")
@pytest.mark.parametrize(
    "around", ["{}", "{} 9.1", "7 {}\n" * 60, "id,puzzle\n1,{}", json.dumps(["{}"]), '{"q": "{}"}']
)
def test_the_readers_of_files_name_a_line_of_marks(around, blank):
    content = around.replace("{}", LINE.replace(".", blank)).encode()
    try:
        rows = recognise(io.BytesIO(content), ReadOptions()).read(Share()).rows
        errors = [e for table in tabulate(rows, ReadOptions()) for e in table["error"].to_pylist()]
    except BadInput as refusal:
        errors = [str(refusal)]
    assert "pencil marks" in errors[-1]
    assert all(errors)


@pytest.mark.parametrize(
    "text",
    [
        WRAPPED,
        WRAPPED.replace(".", "0"),
        WRAPPED.replace("...", "…"),
        f"Position 12\n\n{WRAPPED}\n{WRAPPED}",
        re.sub(r"(?m)^", "> ", WRAPPED),
        re.sub("(.{9})", r"\1\n", LINE),
    ],
    ids=["dots", "zeros", "ellipses", "title", "quoted", "a cell a line"],
)
def test_a_wrapped_line_of_marks_is_not_nine_puzzles(text):
    with pytest.raises(BadInput, match="729 places of a position"):
        recognise(io.BytesIO(text.encode()), ReadOptions())


def test_nine_empty_puzzles_are_no_position():
    reader = recognise(io.BytesIO((b"." * 81 + b"\n") * 9), ReadOptions())
    assert [entry.puzzle for entry in reader.sample] == ["." * 81] * 9


def test_python_names_a_line_of_marks():
    with pytest.raises(BadInput, match="pencil marks"):
        sudoku.rate(LINE)
