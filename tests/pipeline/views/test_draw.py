import pickle
import re
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gridwright import knight, sudoku
from gridwright.views.draw.puzzle_picture import DrawnPuzzle
from gridwright.views.draw.step_maps import BLANK, coloured, step_map
from gridwright.views.draw.stored_puzzles import solved
from gridwright.views.draw.windows import parse_window, sides_of, spanning, visited
from gridwright_solvers.knight.board import plus
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.sudoku.shapes import CLASSIC, from_text

TWO_WAYS = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6.....8....419..5....8...9"
TOURS = [
    {"board": "100000000x123456789"},
    {"board": "3000000000x3000000000", "closed": True},
    {"board": "20x20", "method": "warnsdorff"},
    {"board": "7x9", "topology": "torus", "closed": True},
    {"board": "4x5x6"},
    {"board": "1000000x1000001", "seed": 1},
    {"board": "10x11", "leaper": (1, 4)},
]


@pytest.fixture(scope="module", params=TOURS, ids=lambda request: request["board"])
def tour(request):
    return knight.tour(**request.param)


@given(st.data())
def test_a_window_agrees_with_the_lookups(tour, data):
    sides = tour.board.sides
    low = tuple(data.draw(st.integers(0, side - 1)) for side in sides)
    high = tuple(min(at + 2, side - 1) for at, side in zip(low, sides, strict=True))
    seen = visited(tour, Box(low, high))
    squares = product(*(range(a, b + 1) for a, b in zip(low, high, strict=True)))
    assert seen.steps.tolist() == sorted(map(tour.step_at, squares))
    for step, square, arrival, departure in zip(*(a.tolist() for a in seen), strict=True):
        for way, move in (-1, arrival), (1, departure):
            goes_on = 0 <= step + way < len(tour) or tour.request.closed
            other = tour.square_at((step + way * goes_on) % len(tour))
            assert tour.board.wrapped(plus(square, move, way)) == other


def test_windows_as_users_write_them():
    tour = knight.tour("100x200")
    assert parse_window("10:20,190:", tour) == Box((10, 190), (19, 199))
    assert parse_window(":1k,:5", tour) == Box((0, 0), (99, 4))
    assert parse_window("99,100", tour) == Box((60, 80), (99, 119))
    assert parse_window("end", tour).holds(tour.end)


def test_a_tour_displays_itself(tour):
    picture, size = tour._repr_png_()
    assert picture.startswith(b"\x89PNG")
    assert 200 < size["width"] < 1000


def test_puzzles_display_themselves_and_are_otherwise_plain_arrays():
    puzzles, _ = sudoku.generate(8, seed=1)
    assert puzzles._repr_png_()[1]["width"] == 3 * puzzles[0]._repr_png_()[1]["width"]
    assert puzzles[:, :16]._repr_png_() is None
    assert type(puzzles > 0) is type(pickle.loads(pickle.dumps(puzzles))) is np.ndarray
    assert np.isscalar(puzzles.sum())
    assert sudoku.count_solutions(puzzles).tolist() == [1] * 8


def test_a_dataset_and_its_board_give_the_same_picture(cli, made):
    flags = ["--borders", "--kings-path", "--window", "2:20,3:25"]
    for subject in ["24x30", "--closed"], [made("tour")], [made("blocks")]:
        cli("draw", *subject, *flags, "--out", f"{Path(subject[0]).name}.svg")
    pictures = [file.read_bytes() for file in Path().iterdir()]
    assert (len(pictures), len(set(pictures))) == (3, 1)


@pytest.mark.parametrize(
    "name", ["plan", "stretch", "box", "searched", "listed", "sixes", "fewest"]
)
def test_datasets_are_drawn(cli, made, name):
    assert cli("draw", made(name), "--out", "picture.png").code == 0
    assert np.asarray(Image.open("picture.png").convert("L")).std() > 10


def test_long_numbers_are_wrapped_to_keep_the_picture_small(cli):
    window = "99999990:100000000,123456779:123456789"
    cli("draw", "100000000x123456789", "--window", window, "--numbers", "--out", "corner.svg")
    picture = Path("corner.svg").read_text()
    assert float(ElementTree.fromstring(picture).get("width").removesuffix("pt")) < 800
    last = knight.tour((100_000_000, 123_456_789)).step_at((99_999_999, 123_456_788)) + 1
    assert str(last) in "".join(re.findall(r"<!-- (\d+) -->", picture))


def test_numbers_count_from_one(cli):
    cli("draw", "6x6", "--numbers", "--out", "board.svg")
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    comments = ElementTree.parse("board.svg", parser).iter(ElementTree.Comment)
    assert [comment.text.strip() for comment in comments][:36] == [str(n) for n in range(1, 37)]


def test_what_is_wrong_with_a_puzzle_is_marked(cli):
    two = solved(DrawnPuzzle(from_text(TWO_WAYS), CLASSIC), False, True)
    differs = two.solution != two.other_solution
    assert (differs.sum(), two.clues[differs].any()) == (6, False)
    none = solved(DrawnPuzzle(from_text("55" + "." * 79), CLASSIC), True, False)
    assert np.flatnonzero(none.clashes).tolist() == [0, 1]
    for flags, is_red in ([], False), (["--unavoidable"], True):
        cli("draw", TWO_WAYS, *flags, "--out", "puzzle.png", "--force")
        pixels = np.asarray(Image.open("puzzle.png"), int)
        assert (pixels[..., 0] - pixels[..., 2] > 80).any() == is_red


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["4x4"], 3, "impossible"),
        (["nowhere"], 2, "not a dataset's folder"),
        (["8x8", "--window", "9:12,0:4"], 2, "holds no square"),
        (["8x8", "--window", "1:2"], 2, "not a window"),
        (["8x8", "--steps", "60:70"], 2, "not a stretch"),
        (["80x80", "--steps", ":9", "--window", "70:,70:"], 2, "None of the steps"),
        (["8x8", "--solution"], 2, "does not apply"),
        (["100x100", "--numbers"], 2, "--window"),
        (["3x20", "--kings-path"], 2, "method king"),
        (["100x100x100"], 2, "--window"),
        ([TWO_WAYS, "--closed"], 2, "does not apply"),
    ],
)
def test_refusals(cli, arguments, code, words):
    ended = cli("draw", *arguments, "--out", "picture.png")
    assert (ended.code, words in ended.err) == (code, True), ended.err
    assert not list(Path().iterdir())


def test_a_stretch_shows_its_own_moves_and_no_others(tour):
    steps = range(len(tour) // 2, len(tour) // 2 + 20)
    seen = visited(tour, spanning(tour, steps), steps)
    assert seen.steps.tolist() == list(steps)
    assert np.array_equal(seen.squares, tour.squares(steps.start, steps.stop))
    assert np.array_equal(seen.arrivals[1:], seen.departures[:-1])
    assert not np.any([seen.arrivals[0], seen.departures[-1]])


@pytest.mark.parametrize(
    ("asked", "window", "steps"),
    [
        ({"board": "100x120", "seed": 1}, ":,:", range(500, 9000)),
        ({"board": "1Mx1M", "seed": 1}, "5000:5300,70:90", range(10**12)),
        ({"board": "1Mx1M"}, "0:100M,0:100M", range(10**11, 10**12)),
    ],
)
def test_a_map_agrees_with_the_lookups(asked, window, steps):
    tour = knight.tour(**asked)
    window = parse_window(window, tour)
    found = step_map(tour, window, steps, 3200)
    strides = np.array(sides_of(window)) // found.shape
    for place in list(np.ndindex(found.shape))[::37]:
        step = tour.step_at((window.low + place * strides).tolist())
        assert found[place] == step or step not in steps
    assert all(step in steps for step in found[found != BLANK].tolist())


@pytest.mark.parametrize("asked", [{"seed": 1}, {"method": "l-strips"}])
def test_a_long_stretch_shows_on_a_giant_board(asked, monkeypatch):
    monkeypatch.setattr("gridwright.views.draw.step_maps._LOOKED_UP", 16)
    tour, steps = knight.tour("100000001x100000001", **asked), range(10**15, 10**15 + 10**9)
    around = spanning(tour, steps)
    assert all(around.holds(tour.square_at(step)) for step in steps[10**5 :: 10**7])
    window = parse_window(":,:", tour)
    assert around != window
    found = step_map(tour, window, steps, 3200)
    for step in steps[10**5 :: 10**8]:
        assert int(found[tuple(np.array(tour.square_at(step)) // 6_250_001)]) in steps


def test_a_board_that_fits_has_a_pixel_for_each_square(cli):
    cli("draw", "701x650", "--method", "warnsdorff", "--steps", "1000:", "--out", "map.png")
    tour = knight.tour("701x650", method="warnsdorff")
    steps = range(1000, len(tour))
    expected = coloured(step_map(tour, spanning(tour, steps), steps, 3200))
    expected[expected[..., 3] == 0] = 255
    rows, cols, _ = expected.shape
    pixels = np.asarray(Image.open("map.png"))[36 : 36 + rows, 36 : 36 + cols]
    differs = (pixels != expected).any(axis=2)[2:-2, 2:-2]  # within the frame
    assert differs.sum() < 2 * 36**2  # the marks of the two ends


@pytest.mark.parametrize("side", [12, 40])
def test_holes_are_left_blank(cli, side):
    holes = np.zeros((side, side), bool)
    holes[side // 2 - 3 : side // 2 + 3, side // 2 - 3 : side // 2 + 3] = True
    np.save("holes.npy", holes)
    asked = "draw", f"{side}x{side}", "--holes", "holes.npy", "--out", "shape.png"
    assert cli(*asked).code == 0
    pixels = np.asarray(Image.open("shape.png").convert("L"))
    middle = pixels.shape[1] // 2
    assert pixels[middle - 20 : middle + 20, middle - 20 : middle + 20].min() == 255
    assert pixels[150:200, 150:-150].max() < 255
    hole = f"{side // 2}:{side // 2 + 1}"
    assert "nothing but holes" in cli(*asked, "--force", "--window", f"{hole},{hole}").err
