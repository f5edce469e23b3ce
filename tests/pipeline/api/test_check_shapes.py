"""`knight check` with holes and other leapers."""

import io

import numpy as np
import pytest

from gridwright.api.tour_check import check
from gridwright.formats.tours.writers import board_lines, chess_lines
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.join.joiner import Joiner

SIDES = (8, 7)
HOLES = [(0, col) for col in range(7)] + [(row, 0) for row in range(1, 8)] + [(3, 3), (4, 3)]
BOARD = Board(SIDES).without(HOLES)
RING = [(0, 0), (1, 2), (2, 0), (0, 1), (2, 2), (1, 0), (0, 2), (2, 1)]


@pytest.fixture(scope="module")
def path():
    return list(map(tuple, Joiner(BOARD, closed=True).tour().squares().tolist()))


def text(lines):
    return io.BytesIO("\n".join(lines).encode())


def numbered(path, first, hole):
    numbers = np.full(SIDES, hole)
    numbers[tuple(np.transpose(path))] = np.arange(len(path)) + first
    return numbers


FORMS = {
    "from 0": lambda path: path,
    "from 1": lambda path: np.array(path) + 1,
    "numbers from 1, 0 for a hole": lambda path: numbered(path, 1, 0),
    "numbers from 0, -1 for a hole": lambda path: numbered(path, 0, -1),
    "as printed": lambda path: text(board_lines(path, SIDES)),
    "dots": lambda path: text(line.replace("#", ".") for line in board_lines(path, SIDES)),
    "blanks": lambda path: text(line.replace("#", " ") for line in board_lines(path, SIDES)),
    "chess": lambda path: text(chess_lines(path, SIDES)),
    "indices": lambda path: [7 * row + col for row, col in path],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("hints", [{"holes": BOARD.hole_mask()}, {"holes": HOLES, "board": SIDES}])
def test_a_tour_of_a_shape_is_valid_in_any_form(path, form, hints):
    verdict = check(FORMS[form](path), **hints)
    assert str(verdict) == "Valid closed tour of the 8x7 board with 16 holes, with no symmetry."


@pytest.mark.parametrize("form", ["from 0", "from 1", "as printed"])
def test_a_list_of_holes_needs_no_board(path, form):
    assert check(FORMS[form](path), holes=HOLES).board == SIDES
    assert check(FORMS[form](path), holes=HOLES).ok


def test_holes_are_never_assumed(path):
    assert "never visited" in str(check(path, board=SIDES))
    with pytest.raises(BadInput):
        check(FORMS["as printed"](path))


def test_marks_for_holes_are_not_taken_for_comments():
    with pytest.raises(BadInput, match="marks holes with #, so `holes` must name"):
        check(text(["# 1 4 7", "# 6 # 2", "# 3 8 5"]))
    remarked = [f"{row} {col} # {step}" for step, (row, col) in enumerate(RING)]
    assert check(text(["# 3 x 3", *remarked]), holes="1,1").ok


@pytest.mark.parametrize("form", ["from 0", "as printed"])
def test_a_step_in_a_hole_and_a_square_left_out_are_faults(path, form):
    verdict = check(FORMS[form](path), holes=[*HOLES[:-1], (5, 5)], board=SIDES)
    assert "on 5,5, is in a hole." in str(verdict)
    assert (form == "from 0") == ("4,3 of the 8x7 board is never visited." in str(verdict))
    assert not verdict.ok


def test_a_symmetry_must_keep_the_holes():
    verdict = check(RING, holes="1,1")
    assert (verdict.symmetries, verdict.turns) == (("quarter-turn", "half-turn", "mirror"), 8)
    lopsided = check(RING, holes="1,1 0,3 1,3 2,3")
    assert (lopsided.board, lopsided.symmetries) == ((3, 4), ("mirror",))


def test_a_leaper_is_judged_by_its_own_move():
    squares = Joiner(Board((10, 10), leaper=(1, 4)), closed=True).tour().squares()
    assert "Valid closed tour of the 10x10 board for the 1,4 leaper" in str(
        check(squares, leaper="4,1")
    )
    assert "not a knight's move" in str(check(squares))
    assert "not a 2,3 leaper's move" in str(check(squares, leaper=(2, 3)))


def test_a_box_with_holes_is_read_as_it_is_printed():
    box = Board((3, 4, 3)).without([(0, 0, 0), (2, 1, 0)])
    path = list(map(tuple, Joiner(box).tour().squares().tolist()))
    verdict = check(text(board_lines(path, box.sides)), holes=box.hole_mask())
    assert (verdict.ok, verdict.crossings) == (True, None)


def test_published_tours(reference_data):
    folder, holes = reference_data / "knight/formats", [(row, 3) for row in range(2, 8)]
    assert check(folder / "oeis_A383664_ragged.txt", holes=holes).closed
    assert "Step 15 appears twice" in str(
        check(folder / "oeis_A383664_ragged_misprint.txt", holes=holes)
    )
    assert check(folder / "mamano_tour_n24.json").turns == 173
