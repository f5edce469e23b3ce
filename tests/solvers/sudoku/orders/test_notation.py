import pytest

from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.orders.notation import as_order, rating_range
from gridwright_solvers.sudoku.orders.order import Order
from gridwright_solvers.sudoku.rating.techniques import Technique


@pytest.mark.parametrize(
    ("written", "ends"),
    [("22:26", (22, 26)), (":21", (0, 21)), ("30:", (30, 81)), (24, (24, 24)), ([1, 2], (1, 2))],
)
def test_clue_ranges(written, ends):
    assert as_order(clues=written).clues == ends


@pytest.mark.parametrize("written", ["", ":", "a:b", "1:2:3", "22-26", 82, -1, "26:22", 2.5, True])
def test_malformed_clue_ranges(written):
    with pytest.raises(BadInput):
        as_order(clues=written)


def test_rating_ranges():
    assert rating_range("2.6:4") == (2.6, 4.0)
    assert rating_range(3.2) == (3.2, 3.2)


@pytest.mark.parametrize("written", ["nan", "inf", "3.25", "hard", 13, True, {}])
def test_malformed_rating_ranges(written):
    with pytest.raises(BadInput):
        rating_range(written)


def test_names_are_read_in_any_case_and_a_wrong_one_gets_the_list():
    order = as_order(symmetry="Half turn", level="HARD", technique="X_wing")
    assert order == Order(symmetry="half-turn", level="hard", technique=Technique.X_WING)
    with pytest.raises(BadInput, match="easy, medium, hard, expert, extreme"):
        as_order(level="evil")
