import csv
import gzip
import json
import logging

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from gridwright.formats.boards.holes import read_holes
from gridwright.formats.boards.packed import holes_as_text
from gridwright_solvers.errors import BadInput, Impossible
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.join.joiner import Joiner
from tests.oracles.join import fault

SIDES = (3, 5)
BOARD = Board(SIDES).without([(0, 1), (2, 3)])
MASK = BOARD.hole_mask()


def read(source, sides=SIDES):
    return read_holes(source, sides).on(sides)


@pytest.fixture
def saved(tmp_path):
    def save(content, mark=""):
        path = tmp_path / "shape"
        if isinstance(content, Image.Image):
            content.save(path, "PNG")
        elif isinstance(content, np.ndarray):
            with path.open("wb") as file:
                np.save(file, content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return f"{path}{mark}"

    return save


@pytest.mark.parametrize(
    "source",
    [
        "0,1 2,3",
        "0,1; 2,3; 0,1",
        "(0, 1), (2, 3)",
        "[[0,1],[2,3]]",
        "b3 D1",
        "b3,d1",
        [(0, 1), (2, 3)],
        {(2, 3), (0, 1)},
        ["b3", "2,3"],
        [(np.int64(0), np.int8(1)), np.array([2, 3])],
        np.argwhere(MASK),
        np.argwhere(MASK).astype(float),
        "size(3,5). forbidden(1,2). forbidden(3,4).",
        pd.DataFrame({"col": [1, 3], "row": [0, 2]}),
        pa.table({"col": [1, 3], "row": [0, 2]}),
        MASK,
        MASK.tolist(),
        [".#...", ".....", "...#."],
        "\n  .#...\n  .....\n  ...#.\n",
        Image.fromarray(~MASK),
    ],
    ids=lambda source: " ".join(repr(source).split()).partition(" at ")[0][:30],
)
def test_holes_are_typed_or_given_in_python(source):
    assert read(source) == BOARD


@pytest.mark.parametrize(
    ("content", "mark"),
    [
        ("0 1\n2 3\n", ""),
        ("# made 2024-01-02\n,row,col\n0,0,1\n1,2,3\n", ""),
        ("# the holes\n0;1\n\n2;3  # the last one\n", ""),
        ('"col","row"\r\n1.0,0.0\r\n3,2\r\n', ""),
        ("size(3,5). % forbidden(1,1).\nforbidden(1,2). forbidden( 3, 4 ).", ""),
        (json.dumps(MASK.tolist()), ""),
        (".#...\n.....\n...#.", ""),
        (". X . . .\n. . . . .\n. . . X .\n\n", ""),
        (".\t#\t.\t.\t.\n.\t.\t.\t.\t.\n.\t.\t.\t#\t.\n", ""),
        ("o ooo\nooooo\nooo o", ""),
        ("0   0 0 0\n0 0 1 0 0\n0 0 0   0", ""),
        ("1,,1,1,1\n1,1,1,1,1\n1,1,1,,1\n", ""),
        (".#...\r\n.....\r\n...#.\r\n".encode("utf-16"), ""),
        (gzip.compress(b".#...\n.....\n...#.", mtime=0), ""),
        ("#.###\n#####\n###.#", ":."),
        ("# ###\n#####\n### #", ":blank"),
        (" #   \n     \n   # ", ":#"),
        ("10111\n11111\n11101", ":0"),
        ("0,1,0,0,0\n0,0,0,0,0\n0,0,0,1,0", ":1"),
        (MASK, ""),
        (~MASK, ":false"),
        (1 - MASK, ":0"),
        (Image.fromarray(~MASK), ""),
        (Image.fromarray(MASK), ":white"),
        (Image.fromarray(np.where(MASK, 300, 60_000).astype(np.uint16)), ""),
        (Image.fromarray(np.dstack([0 * MASK] * 3 + [255 * MASK]).astype(np.uint8)), ""),
        ("P1 5 3\n01000 00000 00010\n", ""),
    ],
    ids=lambda value: type(value).__name__,
)
def test_holes_are_read_from_files(saved, content, mark):
    assert read(saved(content, mark)) == BOARD


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "It is empty"),
        ("# nothing\n", "names no square"),
        ("0,1\n2,3,4\n", "Line 2, '2,3,4', is not a list of squares"),
        ("#VALUE!,1\n2,3\n", "Line 1, '#VALUE!,1', is not a list of squares"),
        ("0,1,2 3", "not a list of squares"),
        ("2 1 2 3 2 4", "not a list of squares"),
        ("3,5", "hole 3,5 is not on the 3x5 board, whose squares run from 0,0 to 2,4"),
        ("-1,2", "hole -1,2 is not on"),
        ("row,col,is_hole\n0,0,0\n0,1,1\n", "column 'is_hole' would be ignored"),
        ("a1-a3", "could mean a range"),
        ("0,0\n(1,0) - (1,4)", "could mean a range"),
        ("1,0,1,1,1\n1,1,,1,1\n1,1,1,1,1\n", "writing :0 or :1 or :blank after"),
        ("01000\n0000\n00010", "writing :0 or :1 or :blank after"),
        ("x,y\n1,0\n", "could be either way round"),
        ("size(8). forbidden(1,2).", "for a board of 8x8, not 3x5. Give 8x8 as the board"),
        ("forbidden(0,1).", r"\(0,1\) is off the board. In ASP, squares run from \(1,1\)"),
        ("forbidden(1..2,1).", "where a fact should be"),
        ("givenmove(1,1,2,3).", "Name it as `given`"),
        ("...\n...\n.#.\n...\n...", "picture of 5x3, not 3x5. Give 5x3 as the board. Rows come"),
        (".#...\n....\n...#.", "rows differ in length, from 4 to 5"),
        ("01000\n00000\n00010", "writing :0 or :1 after"),
        ("0 1 0 0\n0 0 0 0\n0 0 0 1", "writing :0 or :1 after"),
        ("# ###\n#####\n### #", "writing :# or :blank after"),
        ("o.ooo\nooooo\nooo.o", "writing :. or :o after"),
        ("#####\n#####\n#####", "writing :# after"),
        (MASK.astype(int), "must be boolean"),
        (np.array([{}]), "not a sound array"),
        (Image.new("1", (7, 4), 1), "picture of 4x7, not 3x5"),
        (Image.new("1", (5, 3), 0), "leave no square"),
        (Image.new("L", (5, 3), 120), "not clearly black and white"),
        (Image.fromarray((255 - 40 * MASK).astype(np.uint8)), "not clearly black and white"),
        (b"PK\x03\x04 a workbook", "It is not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_what_is_wrong_or_ambiguous_is_refused(saved, content, message):
    with pytest.raises(BadInput, match=f"Cannot use .*shape. .*{message}"):
        read(saved(content))


@pytest.mark.parametrize(
    "source",
    [
        7,
        b"0,1",
        {0: 1},
        [(0.5, 1)],
        [(0, 1, 2)],
        np.nonzero(MASK),
        MASK.astype(int).tolist(),
        "nix",
    ],
    ids=repr,
)
def test_other_values_are_refused(source):
    with pytest.raises(BadInput):
        read(source)


def test_the_reading_of_a_file_is_told(saved, caplog):
    with caplog.at_level(logging.INFO, "gridwright"):
        read(saved(Image.fromarray(~MASK)))
    assert "as an image, with black for a hole: 13 squares and 2 holes." in caplog.text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=3, max_side=12)), st.data())
def test_stored_text_gives_the_board_back_or_is_refused(mask, data):
    mask.flat[0] = False
    board = Board(mask.shape).with_holes(mask)
    if text := holes_as_text(board):
        assert read(text, board.sides) == board
    if text.startswith("packed:"):
        with pytest.raises(BadInput):
            read(text[: data.draw(st.integers(7, len(text) - 5))], board.sides)


def test_the_stored_text_of_a_large_shape_is_short_and_never_changes():
    rows, cols = np.indices((2000, 2000), sparse=True)
    disc = Board((2000, 2000)).with_holes(np.hypot(rows - 999.5, cols - 999.5) > 1000)
    assert len(holes_as_text(disc)) < 5000
    assert holes_as_text(BOARD) == "0,1 2,3"
    assert holes_as_text(Board((9, 9)).with_holes(np.tri(9, dtype=bool))) == (
        "packed:9x9:QlpoOTFBWSZTWc-KHokAAADgpaEAAAQAQIAAgIAgAEAAoAAiADahADAhpreQjxdyRThQkM-KHok="
    )


def test_published_boards_are_read(reference_data):
    folder = reference_data / "knight/formats"
    holy = read(folder / "rosetta_holy_board.txt", (8, 8))
    assert holy.square_count == 36
    assert Joiner(holy, start=(5, 0)).tour().cells[0] == 40
    example = read(folder / "aspcomp2013_example.asp", (9, 9))
    assert (example.hole_count, example.hole_mask()[:8, :8].any()) == (17, False)


def test_every_board_of_the_asp_competitions_is_decided(reference_data):
    folder, tours = reference_data / "knight/holes", 0
    for row in csv.DictReader((folder / "index.csv").read_text().splitlines()):
        board = read(folder / row["file"], (int(row["size"]),) * 2)
        assert board.hole_count == int(row["holes"])
        if row["even_minus_odd_squares"] == row["has_square_with_under_2_moves"] == "0":
            squares = list(map(tuple, Joiner(board, closed=True).tour().squares().tolist()))
            assert fault(board, squares, closed=True) is None
            tours += 1
        else:
            with pytest.raises(Impossible, match=r"changes colour|has one move|has no move"):
                Joiner(board, closed=True)
    assert tours == 20
