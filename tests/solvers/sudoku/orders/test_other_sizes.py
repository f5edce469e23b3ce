import hashlib
from itertools import islice

import numpy as np
import pytest

from gridwright_solvers.errors import BadInput, Impossible
from gridwright_solvers.sudoku.corpus import make
from gridwright_solvers.sudoku.orders.fill import sample
from gridwright_solvers.sudoku.orders.notation import as_order
from gridwright_solvers.sudoku.orders.order import SYMMETRIES
from gridwright_solvers.sudoku.shapes import shape_of_size
from tests.oracles import any_size as oracle


def made(count, **wishes):
    return make(as_order(**wishes), 5, np.arange(count))


def orbit(cell, symmetry, size):
    cells, (row, col), last = set(), divmod(cell, size), size - 1
    for _ in range(4):
        cells.add(size * row + col)
        row, col = {
            None: (row, col),
            "half-turn": (last - row, last - col),
            "quarter-turn": (col, last - row),
            "mirror": (row, last - col),
            "diagonal": (col, row),
        }[symmetry]
    return list(cells)


def is_unique(puzzle, size):
    return len(list(islice(oracle.solutions(puzzle, *shape_of_size(size)), 2))) == 1


def needs_all(puzzle, symmetry, size):
    for cell in np.flatnonzero(puzzle).tolist():
        fewer = puzzle.copy()
        fewer[orbit(cell, symmetry, size)] = 0
        if is_unique(fewer, size):
            return False
    return True


@pytest.mark.parametrize("size", [4, 6])
@pytest.mark.parametrize("symmetry", SYMMETRIES)
@pytest.mark.parametrize("clues", [None, "4:12"])
def test_clues_lie_symmetrically_and_minimality_is_told_truly(size, symmetry, clues):
    for puzzle, _, minimal, lean in zip(
        *made(4, size=size, symmetry=symmetry, clues=clues), strict=True
    ):
        assert is_unique(puzzle, size)
        assert all(puzzle[orbit(cell, symmetry, size)].all() for cell in np.flatnonzero(puzzle))
        assert minimal == needs_all(puzzle, None, size)
        assert lean == needs_all(puzzle, symmetry, size)
        assert lean or clues


@pytest.mark.parametrize(
    ("wishes", "counts"),
    [
        ({"size": 4, "clues": 4}, {4}),
        ({"size": 4, "clues": "14:"}, {14, 15}),
        ({"size": 4, "clues": 16}, {16}),
        ({"size": 6, "clues": "12:16", "level": "easy"}, {12, 13, 14, 15, 16}),
        ({"size": 6, "clues": "13:19", "symmetry": "mirror"}, {14, 16, 18}),
    ],
)
def test_clues_fill_their_range(wishes, counts):
    assert set(np.count_nonzero(made(100, **wishes).puzzles, axis=1).tolist()) == counts


@pytest.mark.parametrize(
    "wishes",
    [
        {"size": 6, "level": "easy"},
        {"size": 6, "level": "medium", "clues": "11:13"},
        pytest.param({"size": 16, "level": "easy"}, marks=pytest.mark.slow),
        pytest.param({"size": 16, "level": "medium", "clues": 130}, marks=pytest.mark.slow),
    ],
)
def test_the_level_is_the_one_that_was_ordered(wishes):
    shape = shape_of_size(wishes["size"])
    for puzzle in made(3, **wishes).puzzles:
        assert oracle.level_by_singles(puzzle, *shape) == wishes["level"]


@pytest.mark.parametrize(
    ("wishes", "golden"),
    [
        ({"size": 4, "clues": "6:8", "level": "easy"}, "396cf560e3fc09fc"),
        ({"size": 6, "clues": ":10", "symmetry": "diagonal"}, "c9e76a8e155b3dda"),
        ({"size": 6, "clues": "11:13", "level": "medium"}, "3703e5488ec2e58f"),
    ],
)
def test_a_row_depends_on_the_order_the_seed_and_its_id_alone(wishes, golden):
    whole = made(10, **wishes).puzzles
    assert np.array_equal(make(as_order(**wishes), 5, np.array([9, 2])).puzzles, whole[[9, 2]])
    assert hashlib.sha256(whole.tobytes()).hexdigest()[:16] == golden


@pytest.mark.parametrize(
    ("wishes", "reason"),
    [
        ({"size": 4, "clues": 3}, "takes 4"),
        ({"size": 6, "clues": ":7"}, "takes 8"),
        ({"size": 16, "clues": 14}, "takes 15"),
        ({"size": 4, "level": "medium"}, "Every 4×4 puzzle is easy"),
        ({"size": 6, "clues": 13, "symmetry": "half-turn"}, "in pairs. That never makes 13"),
        ({"size": 16, "clues": 101, "symmetry": "mirror"}, "in pairs"),
        ({"size": 6, "clues": "13:15", "symmetry": "quarter-turn"}, "in fours. That"),
        ({"size": 25, "clues": "302:303", "symmetry": "quarter-turn"}, "if the centre is given"),
    ],
)
def test_an_impossible_order_gives_its_reason(wishes, reason):
    with pytest.raises(Impossible, match=reason):
        sample(as_order(**wishes))


@pytest.mark.parametrize("symmetry", ["half-turn", "mirror", "diagonal"])
def test_an_odd_size_allows_any_count_under_a_symmetry_of_pairs(symmetry):
    for clues in 300, 301:
        assert as_order(size=25, clues=clues, symmetry=symmetry).refuse_if_impossible() is None


@pytest.mark.parametrize(
    "wishes", [{"size": 6, "clues": 33, "level": "medium"}, {"size": 16, "clues": 55}]
)
def test_what_is_not_proven_impossible_is_only_called_rare(wishes, monkeypatch):
    monkeypatch.setattr("gridwright_solvers.sudoku.orders.fill.SAMPLE_EFFORT", 2000)
    with pytest.raises(BadInput, match="too rare"):
        sample(as_order(**wishes))
