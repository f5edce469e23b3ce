from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from gridwright.formats.boards.given import read_given
from gridwright.formats.boards.packed import moves_as_text
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board

SIDES = (8, 8)
MOVES = [((0, 0), (1, 2)), ((1, 2), (2, 4)), ((5, 5), (7, 6))]


@pytest.mark.parametrize(
    "source",
    [
        "0,0 1,2 2,4; 5,5 7,6",
        "a8-c7-e6; f3-g1",
        "0,0-1,2-2,4;5,5 -> 7,6",
        "a8-c7 c7-e6 f3-g1",
        "(0, 0) -> (1, 2) -> (2, 4), (5, 5) -> (7, 6)",
        "0,0-1,2-2,4, 5,5-7,6",
        "givenmove(1,1,2,3). givenmove(2,3,3,5). givenmove(6,6,8,7).",
        ["a8 c7 e6", "5,5 7,6"],
        np.array(MOVES, float),
        MOVES,
        str(MOVES),
        str(MOVES)[1:-1],
        pd.DataFrame({"step": [0, 1, 2, 8, 9], "col": [0, 2, 4, 5, 6], "row": [0, 1, 2, 5, 7]}),
        np.array(MOVES),
        [["a8", "c7", "e6"], [(5, 5), [7, 6]]],
    ],
    ids=lambda source: " ".join(str(source).split())[:40],
)
def test_moves_are_typed_or_given_in_python(source):
    assert read_given(source, SIDES) == MOVES


@pytest.mark.parametrize(
    "text",
    [
        "(0, 0) (1, 2) (2, 4)\n(5, 5) (7, 6)\n",
        "# two stretches; by hand\n0,0\n1,2\n# on\n2,4\n\n5,5\n7,6\n",
        "0,0,1,2\n1,2,2,4\n5,5,7,6\n",
        "0;0;1;2\r\n1;2;2;4\r\n5;5;7;6\r\n",
        "step,row,col\n0,0,0\n,,\n1,1,2\n2,2,4\n20,5,5\n21,7,6\n",
        "[[[0, 0], [1, 2], [2, 4]], [[5, 5], [7, 6]]]",
        "size(8). givenmove(1,1,2,3). givenmove(2,3,3,5).\nforbidden(4,4). givenmove(6,6,8,7).",
    ],
)
def test_moves_are_read_from_files(tmp_path, text):
    (path := tmp_path / "given").write_text(text)
    assert read_given(path, SIDES) == MOVES


def test_a_list_of_squares_is_one_stretch():
    assert read_given([(0, 0), (1, 2), (2, 4)], SIDES) == MOVES[:2]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "names no move"),
        ("0,0", "has no move"),
        ("0,0 1,2; 3,3", "has no move"),
        ("0,0 1,8", "1,8 is not on the 8x8 board"),
        ("size(9). givenmove(1,1,2,3).\n", "board of 9x9, not 8x8"),
        ("size(8). forbidden(1,1).\n", "names no move"),
        ("stretch,row,col\n0,0,0\n0,1,2\n1,2,4\n1,3,6", "column 'stretch' would be ignored"),
        ({(0, 0), (1, 2), (2, 4)}, "has no order"),
        ([1, 2], "is not a move"),
        (5, "is not a list of moves"),
        ("moves.txt", "There is no file moves.txt"),
    ],
)
def test_what_is_wrong_is_refused(source, message):
    with pytest.raises(BadInput, match=message):
        read_given(source, SIDES)


@pytest.mark.parametrize("count", [1, 32, 33, 5000])
def test_stored_text_gives_the_moves_back(count):
    board = Board((3, 10_002))
    moves = list(pairwise((step % 2, 2 * step) for step in range(count + 1)))
    assert len(text := moves_as_text(moves, board)) < 400
    assert read_given(text, board.sides) == moves


def test_the_moves_of_the_asp_competition_are_read(reference_data):
    moves = read_given(reference_data / "knight/formats/aspcomp2011_givenmove.asp", SIDES)
    assert moves == [((6, 4), (7, 6)), ((0, 6), (2, 5))]
