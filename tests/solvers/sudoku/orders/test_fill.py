import hashlib

import numpy as np
import pytest

from gridwright_solvers.errors import BadInput, Impossible, Undecided
from gridwright_solvers.sudoku.nine.generate import generate
from gridwright_solvers.sudoku.nine.minimal import is_minimal
from gridwright_solvers.sudoku.orders import fill as filling
from gridwright_solvers.sudoku.orders.fill import fill, sample
from gridwright_solvers.sudoku.orders.order import Order
from gridwright_solvers.sudoku.orders.symmetries import orbits_of
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.techniques import Technique
from tests.oracles import nine as oracle

IMAGES = {
    "half-turn": lambda row, col: (8 - row, 8 - col),
    "quarter-turn": lambda row, col: (col, 8 - row),
    "mirror": lambda row, col: (row, 8 - col),
    "diagonal": lambda row, col: (col, row),
}


def filled(count=30, **wishes):
    puzzles, solutions = fill(Order(**wishes), 5, np.arange(count))
    assert all(map(oracle.solves, solutions.tolist(), puzzles.tolist()))
    assert oracle.count(puzzles[0]) == 1
    return puzzles


def clue_counts(puzzles):
    return set(np.count_nonzero(puzzles, axis=1).tolist())


def test_an_order_without_conditions_is_the_plain_corpus():
    assert np.array_equal(filled(), generate(5, 0, 30).puzzles)


@pytest.mark.parametrize("symmetry", IMAGES)
def test_clues_lie_symmetrically_and_no_orbit_is_spare(symmetry):
    puzzles = filled(symmetry=symmetry)
    for puzzle in puzzles:
        clues = {divmod(cell, 9) for cell in np.flatnonzero(puzzle).tolist()}
        assert {IMAGES[symmetry](*clue) for clue in clues} == clues
    assert is_minimal(puzzles, orbits_of(symmetry)).all()


@pytest.mark.parametrize("clues", [20, 21, 23, 26])
def test_few_clues_are_met_exactly_by_minimal_puzzles(clues):
    puzzles = filled(clues=(clues, clues))
    assert clue_counts(puzzles) == {clues}
    assert is_minimal(puzzles).all()


def test_the_local_search_keeps_a_symmetry():
    puzzles = filled(3, clues=(20, 21), symmetry="half-turn")
    assert clue_counts(puzzles) <= {20, 21}
    assert np.array_equal(puzzles > 0, puzzles[:, ::-1] > 0)
    assert is_minimal(puzzles, orbits_of("half-turn")).all()


def test_many_clues_spread_over_their_range():
    assert clue_counts(filled(200, clues=(30, 36))) == set(range(30, 37))
    assert clue_counts(filled(clues=(81, 81))) == {81}


def test_conditions_combine():
    puzzles = filled(clues=(30, 31), symmetry="half-turn", level="hard", rating=(2.0, 3.4))
    assert clue_counts(puzzles) == {30, 31}
    assert np.array_equal(puzzles > 0, puzzles[:, ::-1] > 0)
    assert all(2.6 <= rating <= 3.4 for rating in rate(puzzles).rating)


@pytest.mark.parametrize("technique", [Technique.HIDDEN_SINGLE, Technique.XY_WING])
def test_the_technique_is_that_of_the_hardest_step(technique):
    assert set(rate(filled(technique=technique)).technique.tolist()) == {technique}


@pytest.mark.parametrize(
    ("order", "golden"),
    [
        (Order(clues=(17, 20)), "6bf95f8b186745c8"),
        (Order(clues=(22, 22)), "b4d399f2c863c382"),
        (Order(clues=(32, 40), symmetry="quarter-turn"), "2c1b00b0857db412"),
    ],
)
def test_a_row_depends_on_the_order_the_seed_and_its_id_alone(order, golden):
    whole = fill(order, 6, np.arange(20)).puzzles
    assert hashlib.sha256(whole.tobytes()).hexdigest()[:16] == golden
    for ids in ([13], [19, 2, 7]):
        assert np.array_equal(fill(order, 6, np.array(ids)).puzzles, whole[ids])


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        (Order(clues=(0, 16)), "takes 17"),
        (Order(clues=(26, 27), symmetry="quarter-turn"), "in fours"),
        (Order(level="easy", technique=Technique.X_WING), "level easy .* and hardest step x-wing"),
        (Order(level="hard", rating=(7.0, 8.0)), "at once"),
        (Order(rating=(2.1, 2.2)), "No step is rated 2.1 to 2.2"),
        (Order(rating=(1.3, 1.4)), "No step is rated 1.3 to 1.4"),
        (Order(technique=Technique.DIRECT_CLAIMING), "No step is rated 1.9"),
    ],
)
def test_an_impossible_order_gives_its_reason(order, reason):
    with pytest.raises(Impossible, match=reason):
        sample(order)


def test_a_hopeless_order_is_refused_with_the_estimate(monkeypatch):
    monkeypatch.setattr(filling, "SAMPLE_EFFORT", 10_000)
    with pytest.raises(BadInput, match=r"too rare to order: 0 of [\d,]+ .* 1 in [\d,]+"):
        sample(Order(clues=(70, 75), level="hard"))


def test_a_row_that_runs_out_of_attempts_is_undecided(monkeypatch):
    monkeypatch.setattr(filling, "ROW_EFFORT", 10)
    with pytest.raises(Undecided, match="22 clues"):
        fill(Order(clues=(22, 22)), 0, np.arange(50))
