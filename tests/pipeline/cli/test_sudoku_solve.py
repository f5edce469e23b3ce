"""`sudoku solve` from a position, a step at a time, and up to a ceiling."""

import pytest

from gridwright_solvers.sudoku.shapes import to_text
from tests.pipeline.formats.puzzles.test_marks import (
    CASES,
    CLUES,
    DOTTED,
    LINE,
    PLAIN,
    POSITION,
    WRAPPED,
    line_of,
)
from tests.solvers.sudoku.rating.examples import LABELS, PUZZLES

X_WING = to_text(PUZZLES[LABELS.index("x-wing")])
FIRST_STEP = "hidden-single (1.2): r1c2 is the only place for 3 in box 1. Place 3 in r1c2.\n"


@pytest.mark.parametrize("given", [CLUES, LINE, DOTTED, CASES / "forum_post.txt"], ids=range(4))
def test_a_hint_is_the_next_step_and_no_more(cli, given):
    assert cli("sudoku", "solve", given, "--hint")[:2] == (0, FIRST_STEP)
    fields = cli("sudoku", "solve", given, "--hint", "--json").json
    assert fields["hint"]["placed"] == {"cell": "r1c2", "digit": 3}
    assert not {"solution", "steps"} & {*fields}


def test_a_position_is_explained_as_its_puzzle_is(cli):
    plain, marked = (cli("sudoku", "solve", x, "--explain", "--json").json for x in (CLUES, LINE))
    assert marked == plain | {"marks": list(POSITION)}


def test_a_step_that_has_been_taken_is_not_offered_again(cli):
    steps = cli("sudoku", "solve", X_WING, "--explain", "--json").json["steps"]
    cells = list(X_WING)
    while (step := steps.pop(0))["technique"] != "x-wing":
        if placed := step["placed"]:
            cells[9 * int(placed["cell"][1]) + int(placed["cell"][3]) - 10] = str(placed["digit"])
    deleted = " ".join(f"{c['digit']}{c['cell'][1::2]}" for c in step["removed"])
    before, after = (f":0300:3:{''.join(cells)}:{gone}::" for gone in ("", deleted))
    hints = [
        cli("sudoku", "solve", line, "--hint", "--json").json["hint"] for line in (before, after)
    ]
    assert hints == [step, steps[0]]


@pytest.mark.parametrize(
    ("given", "code", "words"),
    [
        (PLAIN.replace("34679", "4679"), 3, "leave out the only solution, which has 3 in r1c2"),
        (
            PLAIN.replace("34679", "5"),
            3,
            "a filled cell, which is one with a single mark, is wrong",
        ),
        (line_of(["123456789"] * 81), 0, "Not unique: two solutions fit the pencil marks"),
        (LINE[:-1], 2, "729 places, and this has 728"),
    ],
    ids=range(4),
)
def test_unsound_marks_get_a_reason_and_no_hint(cli, given, code, words):
    ended = cli("sudoku", "solve", given, "--hint")
    assert (ended.code, ended.out) == (code, "")
    assert words in " ".join(ended.err.split())


def test_a_ceiling_stops_an_explanation_and_alone_gives_the_rating(cli):
    bound = "Rating at least 3.2 (hard): the rating was to stop above 3.0."
    assert cli("sudoku", "solve", X_WING, "--rate-to", 3).out.startswith(bound)
    fields = cli("sudoku", "solve", X_WING, "--rate-to", 3, "--explain", "--json").json
    assert fields["rating_is_lower_bound"]
    assert max(step["rating"] for step in fields["steps"]) <= 3


def test_a_full_grid_has_no_hint(cli):
    full = cli("sudoku", "solve", CLUES, "--json").json["solution"]
    assert cli("sudoku", "solve", full, "--hint").out.startswith("The grid is full")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["solve", CLUES, "--hint", "--explain"], "Choose one"),
        (["solve", "1.....2........3", "--hint"], "9×9"),
        (["solve", "1...", "--latin", "--hint"], "Leave out --hint"),
        (["solve", CLUES, "--rate-to", "9.05"], "in tenths"),
        (["encode", LINE, "--as", "cnf"], "pencil marks"),
        (["solve", f"My position\n{WRAPPED}"], "in a form that is not read"),
    ],
)
def test_refusals(cli, arguments, words):
    ended = cli("sudoku", *arguments)
    assert ended.code == 2
    assert words in " ".join(ended.err.split())


@pytest.mark.parametrize("command", ["solve", "check"])
@pytest.mark.parametrize("blank", [".", " "])
def test_pencil_marks_in_mini_grids_are_named(cli, tmp_path, command, blank):
    cells = [{1 + cell % 9, 1 + cell // 2 % 9, 1 + cell * 4 // 3 % 9} for cell in range(81)]
    lines = (
        " | ".join(
            "".join(str(digit) if digit in marks else blank for digit in range(first, first + 3))
            for marks in cells[9 * row : 9 * row + 9]
        )
        for row in range(9)
        for first in (1, 4, 7)
    )
    (file := tmp_path / "marks.txt").write_text("\n".join(lines))
    ended = cli("sudoku", command, file)
    assert (ended.code, "pencil marks as a 3×3 grid" in ended.err) == (2, True)
