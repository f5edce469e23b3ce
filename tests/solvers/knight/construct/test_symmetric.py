import csv
from itertools import product

import pytest

from gridwright_solvers.errors import BadInput, Impossible
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check.plans import faults, keeps_symmetry
from gridwright_solvers.knight.construct.choose import make_plan
from gridwright_solvers.knight.request import Request
from tests.oracles.plans import is_move, is_tour, symmetries, unrolled

SYMMETRIES = "half-turn", "quarter-turn", "mirror"


def exists(sides, symmetry):
    short, long = sorted(sides)
    if short * long % 2 or short in (1, 2, 4) or (short == 3 and long < 10):
        return False
    return {
        "half-turn": (short, long) not in ((5, 6), (3, 12)),
        "quarter-turn": short == long and short % 4 == 2,
        "mirror": short * long % 4 == 2,
    }[symmetry]


def check(sides, symmetry):
    request = Request(Board(sides), symmetry=symmetry)
    if not exists(sides, symmetry):
        with pytest.raises(Impossible):
            make_plan(request)
        return
    squares = unrolled(make_plan(request))
    assert is_tour(squares, sides)
    assert is_move(squares[-1], squares[0])
    assert symmetry in symmetries(squares, sides)


@pytest.mark.parametrize("symmetry", SYMMETRIES)
def test_small_boards(symmetry):
    for sides in [*product(range(1, 13), repeat=2), (18, 18), (22, 22), (27, 30), (3, 38), (40, 5)]:
        check(sides, symmetry)


@pytest.mark.long
@pytest.mark.parametrize("symmetry", SYMMETRIES)
def test_every_board_to_48(symmetry):
    for sides in product(range(1, 49), repeat=2):
        check(sides, symmetry)


@pytest.mark.parametrize(
    ("sides", "symmetry"),
    [
        ((10**9 + 2, 10**9 + 2), "quarter-turn"),
        ((10**8, 123_456_789), "half-turn"),
        ((10**8, 10**8), "half-turn"),
        ((3, 10**12), "half-turn"),
        ((10**12 + 2, 5), "mirror"),
        ((10**12 + 1, 6), "mirror"),
        ((10**8 + 1, 10**8 + 2), "mirror"),
    ],
    ids=str,
)
def test_giant_boards_are_proven(sides, symmetry):
    board = Board(sides)
    plan = make_plan(Request(board, start=(2, 3), symmetry=symmetry))
    assert plan.first == (2, 3)
    assert faults(plan, board, closed=True) == []
    assert keeps_symmetry(plan, board, symmetry)


@pytest.mark.parametrize("sides", [(6, 6), (10, 7), (7, 10), (22, 22), (42, 37)], ids=str)
def test_the_proof_of_symmetry_agrees_with_a_plain_check(sides):
    board = Board(sides)
    for made in None, *(symmetry for symmetry in SYMMETRIES if exists(sides, symmetry)):
        plan = make_plan(Request(board, closed=True, symmetry=made))
        proven = {one for one in SYMMETRIES if keeps_symmetry(plan, board, one)}
        assert proven == symmetries(unrolled(plan), sides)


def test_agrees_with_the_reference(reference_data):
    names = {"rot180": "half-turn", "rot90": "quarter-turn", "mirror": "mirror"}
    with (reference_data / "knight" / "existence.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["family"] in names]
    assert {row["family"] for row in rows} == set(names)
    for row in rows:
        sides, symmetry = tuple(map(int, row["dims"].split("x"))), names[row["family"]]
        assert exists(sides, symmetry) == (row["closed_tour"] == "yes")
        check(sides, symmetry)


@pytest.mark.parametrize(
    "options",
    [
        {"board": Board((6, 6), "torus")},
        {"board": Board((6, 6, 6))},
        {"board": Board((6, 6)), "method": "warnsdorff"},
        {"board": Board((6, 6)), "start": (0, 0), "end": (1, 2)},
    ],
)
def test_what_is_not_supported_is_not_called_impossible(options):
    with pytest.raises(BadInput):
        make_plan(Request(**options, symmetry="half-turn"))
