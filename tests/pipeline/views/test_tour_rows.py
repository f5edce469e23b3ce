"""A corpus of tours in pictures, reports and exports."""

import json
import re
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from gridwright import knight
from tests.oracles import measures as oracle


@pytest.fixture(scope="module")
def paths():
    return knight.generate(14, "6x7", seed=1, closed=True)


def labels(file):
    return re.findall(r"<!-- (.*?) -->", Path(file).read_text())


def test_a_sheet_shows_the_first_tours_and_an_id_shows_one(cli, made, paths):
    cli("draw", made("tours"), "--out", "sheet.svg")
    assert labels("sheet.svg")[:13] == [*(f"id {n}" for n in range(12)), "6 × 7"]
    cli(
        "draw", made("tours"), "--id", 13, "--window", "2:3,3:4", "--numbers", "--out", "square.svg"
    )
    assert labels("square.svg")[0] == str(paths[13].tolist().index(2 * 7 + 3) + 1)
    ended = cli("draw", made("tours"), "--id", 14, "--out", "none.svg")
    assert (ended.code, "no tour with id 14" in ended.err) == (2, True)


def test_a_lookup_needs_one_tour(cli, made):
    assert "many tours, not one" in cli("knight", "at", made("tours"), "--step", 3).err


def test_the_report_gives_the_turns_and_crossings(cli, made, paths):
    cli("report", made("tours"), "--out", "page.html")
    tours = [[divmod(cell, 7) for cell in path] for path in paths.tolist()]
    for count in oracle.turns, oracle.crossings:
        found = [count(tour, True) for tour in tours]
        words = f"from {min(found)} to {max(found)}; {np.mean(found):.1f} on average"
        assert words in Path("page.html").read_text()


def from_boards(file):
    boards = Path(file).read_text().split("\n\n")
    return [np.argsort(np.array(board.split(), int)) for board in boards]


def from_chess(file):
    tours = map(str.split, Path(file).read_text().splitlines())
    return [[(6 - int(rank)) * 7 + "abcdefg".index(file) for file, rank in tour] for tour in tours]


@pytest.mark.parametrize(
    ("arguments", "read"),
    [
        (["t.txt"], lambda file: np.loadtxt(file, int)),
        (["t.npy"], np.load),
        (["t.npz"], lambda file: np.load(file)["path"]),
        (["t.json"], lambda file: [row["path"] for row in json.loads(Path(file).read_text())]),
        (["t.parquet"], lambda file: pq.read_table(file)["path"].to_pylist()),
        (["t.txt", "--format", "board"], from_boards),
        (["t.chess"], from_chess),
    ],
)
def test_every_export_holds_the_selected_tours(cli, made, paths, arguments, read):
    ended = cli(
        "export", made("tours"), *arguments, "--where", "id % 2 = 1", "--limit", 5, "--json"
    )
    assert ended.json["rows"] == 5
    assert np.array_equal(read(arguments[0]), paths[1::2][:5])


def test_an_empty_selection_keeps_its_shape(cli, made):
    cli("export", made("tours"), "none.npz", "--limit", 0)
    shapes = {name: array.shape for name, array in np.load("none.npz").items()}
    assert shapes == {"id": (0,), "path": (0, 42), "canonical": (0, 42)}
