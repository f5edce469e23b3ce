import subprocess
import sys
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from gridwright.api import knight
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.plan import as_json
from gridwright_solvers.knight.plan.nodes import Box
from tests.oracles.plans import is_move, is_tour

GIANT = 100_000_000, 123_456_789

REQUESTS = [
    {"board": (19, 21), "start": (9, 9), "end": (10, 10)},
    {"board": "12x20", "end": (3, 4)},
    {"board": "6x30", "end": (3, 14), "closed": True},
    {"board": "8x8", "start": (0, 0), "end": (2, 1), "closed": True},
    {"board": "3x30", "end": (1, 7), "closed": True},
    {"board": "3x10", "start": (0, 0), "end": (2, 1), "closed": True},
    {"board": "5x9", "end": (2, 4)},
    {"board": "4x5x6", "start": (1, 2, 3), "closed": True},
    {"board": "6x1x7x1", "start": (1, 0, 3, 0)},
    {"board": "23x23", "method": "l-strips", "end": (0, 22)},
    {"board": "10x10", "symmetry": "quarter-turn", "end": (4, 4)},
    {"board": "9x8", "method": "warnsdorff", "start": (2, 2)},
]


@pytest.mark.parametrize("options", REQUESTS, ids=lambda options: str(options["board"]))
def test_every_kind_of_tour_answers_alike(options):
    tour = knight.tour(**options)
    array, squares = tour.squares(), list(tour)
    assert (array.dtype, array.shape) == (np.int64, (len(tour), tour.board.axes))
    assert array.flags.c_contiguous
    assert is_tour(array.tolist(), tour.board.sides)
    assert (tour.start, tour.end) == (squares[0], squares[-1])
    assert (tour.start, tour.end) == (
        options.get("start", tour.start),
        options.get("end", tour.end),
    )
    assert tour.closed == is_move(tour.start, tour.end) >= options.get("closed", False)
    for step in range(0, len(tour), 5):
        assert tour.square_at(step) == squares[step]
        assert tour.step_at(array[step]) == step
    assert {type(at) for at in (*tour.square_at(np.int64(3)), tour.step_at(array[3]))} == {int}
    assert tour.squares(7, 20).tolist() == array[7:20].tolist()
    assert tour.squares(7, 7).shape == (0, tour.board.axes)
    assert tour.move_counts() == Counter(tuple(b - a) for a, b in pairwise(array))


@pytest.mark.parametrize("sides", [GIANT, (7, 2**63 // 7), (3_037_000_499, 3_037_000_499)])
def test_lookups_on_giant_boards(sides):
    tour = knight.tour(sides, start=(4, 1_000_000))
    assert len(tour) == sides[0] * sides[1]
    for step in 0, len(tour) // 3, len(tour) - 200:
        squares = tour.squares(step, step + 200).tolist()
        assert all(is_move(*pair) for pair in pairwise(squares))
        assert [tour.step_at(square) for square in squares] == list(range(step, step + 200))
    with pytest.raises(BadInput, match="a stretch at a time"):
        tour.squares()


@pytest.mark.parametrize("length", range(2**63 - 4, 2**63))
def test_the_longest_rings_do_not_overflow(length):
    ends = [
        {"end": (0, 0), "closed": True},
        {"start": (0, length - 2), "end": (0, 3_524_644_829_973_369_385 - length % 2)},
        {"start": (0, length // 3), "closed": True},
    ]
    for options in ends:
        tour = knight.tour((1, length), topology="torus", **options)
        assert as_json.loads(as_json.dumps(tour.plan)) == tour.plan
        for start in 0, length // 2, length - 50:
            steps = range(start, start + 50)
            assert [*map(tuple, tour.squares(start, steps.stop))] == [*map(tour.square_at, steps)]


def test_a_lookup_loads_neither_numba_nor_numpy(tmp_path, monkeypatch):
    monkeypatch.setenv("GRIDWRIGHT_CACHE", str(tmp_path))
    program = (
        "import sys; from gridwright.api import knight;"
        f"print(knight.tour({GIANT}).square_at(10**15), {{'numba', 'numpy'}} & set(sys.modules))"
    )
    for _ in "cold", "warm":
        output = subprocess.check_output([sys.executable, "-c", program], text=True)
        assert output.strip() == f"{knight.tour(GIANT).square_at(10**15)} set()"


def test_visits_follow_the_king():
    tour = knight.tour("16x24", closed=True)
    visits = tour.visits(Box((0, 0), (15, 23)))
    assert [step for steps, _ in visits for step in steps] == list(range(len(tour)))
    assert all(box.holds(tour.square_at(step)) for steps, box in visits for step in steps)
    assert len(visits) - 1 == len({box for _, box in visits}) == 6


@pytest.mark.parametrize("board", ["8x10", "8X10", "8×10", " 8 x 1e1 ", [8, 10], np.array([8, 10])])
@pytest.mark.parametrize("start", ["6,2", "c2", "C2", "(6, 2)", [6, 2]])
def test_ways_to_write_a_request(board, start):
    tour = knight.tour(board, start)
    assert (tour.board.sides, tour.start) == ((8, 10), (6, 2))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"board": "8x8", "start": "a1", "end": "h8"}, "same colour"),
        ({"board": "7x7", "start": (0, 1)}, "corners' colour"),
        ({"board": "7x7", "end": (0, 1), "method": "pruned"}, "corners' colour"),
        ({"board": "1001x1001", "closed": True}, "no closed tour"),
        ({"board": "7x7", "start": "a1", "end": "a1"}, "both its ends"),
        ({"board": "8x8", "start": "a1", "end": "a1", "closed": True}, "ends one move from"),
        (
            {"board": "1x1", "start": "a1", "end": "a1", "closed": True, "topology": "torus"},
            "no move",
        ),
        ({"board": "8x8", "start": "a1", "end": "a2", "closed": True}, "not a move"),
        ({"board": "4x1x4"}, "is the 4x4 board"),
        ({"board": "4x100", "closed": True, "method": "backtrack"}, "Schwenk"),
    ],
)
def test_no_tour_gives_the_reason(options, reason):
    with pytest.raises(knight.NoTour, match=reason):
        knight.tour(**options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"board": "8"}, "not a board"),
        ({"board": 8}, "not a board"),
        ({"board": "8x8.5"}, "not a board"),
        ({"board": (0, 8)}, "at least 1"),
        ({"board": (2**32, 2**31)}, "limit"),
        ({"board": (4,) * 9}, "2 to 8 sides"),
        ({"board": "8x8", "start": (8, 0)}, "not on the 8x8 board"),
        ({"board": "8x8", "end": (-1, 0)}, "not on the 8x8 board"),
        ({"board": "8x8", "start": "i1"}, "not on the 8x8 board"),
        ({"board": "8x8", "start": "1,2,3"}, "not a square"),
        ({"board": "8x8", "start": ""}, "not a square"),
        ({"board": "8x8", "closed": "no"}, "True or False"),
        ({"board": "8x8", "method": "magic"}, "`method` cannot be 'magic'"),
        ({"board": "8x8", "topology": "sphere"}, "topology"),
        ({"board": "8x8", "seed": 1, "method": "warnsdorff"}, "Set `ties` to random"),
        ({"board": "8x8", "seed": 1, "method": "pruned"}, "Leave out `seed`"),
        ({"board": "8x8", "seed": 1, "symmetry": "half-turn"}, "Leave out `seed`"),
        ({"board": "8x8", "seed": 1, "method": "l-strips"}, "Leave out `seed`"),
        ({"board": "7x7", "seed": 1, "topology": "torus"}, "Leave out `seed`"),
        ({"board": "3x1e9", "seed": 1}, "Leave out `seed`"),
        ({"board": "8x8", "budget": 9}, "for the methods that search"),
        ({"board": "5x8", "method": "king"}, "at least 6"),
        ({"board": "4x5x6", "start": (0, 0, 0), "end": (0, 0, 1)}, "Both ends"),
    ],
)
def test_bad_requests_name_their_cause(options, cause):
    with pytest.raises(BadInput, match=cause):
        knight.tour(**options)


def test_bad_lookups():
    tour = knight.tour("8x8")
    for ask in (
        lambda: tour.square_at(64),
        lambda: tour.square_at(-1),
        lambda: tour.square_at(1.5),
        lambda: tour.step_at((8, 0)),
        lambda: tour.squares(5, 4),
        lambda: tour.squares(0, 65),
    ):
        with pytest.raises(BadInput):
            ask()
