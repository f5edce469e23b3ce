import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.any_size.generate import generate_any_size
from gridwright_solvers.sudoku.any_size.random_grids import draw_grids
from gridwright_solvers.sudoku.any_size.singles import BEYOND, EASY, MEDIUM, by_singles
from gridwright_solvers.sudoku.counting.distinct import distinct_grids
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.nine.generate import generate
from gridwright_solvers.sudoku.orders.check import levels_by_singles
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.techniques import LEVELS
from gridwright_solvers.sudoku.shapes import CLASSIC, Shape
from tests.oracles.any_size import level_by_singles

NAMES = np.array(["easy", "medium", None])


def agreed_levels(puzzles, solutions, shape):
    levels = NAMES[by_singles(puzzles, shape).levels].tolist()
    assert levels == [level_by_singles(puzzle, *shape) for puzzle in puzzles]
    assert levels == levels_by_singles(puzzles, solutions, shape).tolist()
    return set(levels)


@settings(max_examples=25)
@given(
    st.sampled_from([Shape(2, 2), Shape(2, 3), Shape(3, 2), Shape(3, 4)]),
    st.integers(0, 2**62),
    st.floats(0.2, 1),
)
def test_kernel_checker_and_oracle_agree_on_any_share_of_a_grid(shape, seed, share):
    grids, orders = draw_grids(shape, seed, [0])
    agreed_levels(grids * (orders < share * shape.cells), grids, shape)


def test_they_agree_on_minimal_puzzles_of_every_level():
    puzzles, solutions, _ = generate_any_size(Shape(2, 3), 1, range(200))
    assert agreed_levels(puzzles, solutions, Shape(2, 3)) == set(NAMES)


def test_the_levels_are_those_of_the_rating_at_9x9():
    puzzles = generate(1, 0, 1000).puzzles
    levels, ratings = by_singles(puzzles, CLASSIC).levels, rate(puzzles, ceiling=2.5).rating
    assert np.array_equal(levels == EASY, ratings <= LEVELS["easy"][1])
    lowest, highest = LEVELS["medium"]
    assert lowest <= ratings[levels == MEDIUM].min() <= ratings[levels == MEDIUM].max() <= highest


def test_every_4x4_puzzle_is_easy():
    shape, given = Shape(2, 2), np.arange(2**16)[:, None] >> np.arange(16) & 1
    puzzles = (distinct_grids(shape)[:, None] * given).reshape(-1, 16).astype(np.uint8)
    unique = solving.solve(puzzles).counts == 1
    assert np.array_equal(by_singles(puzzles, shape).levels, np.where(unique, EASY, BEYOND))


@pytest.mark.parametrize("shape", [Shape(2, 2), Shape(2, 3)])
def test_a_disguise_changes_no_measure(shape):
    puzzles = generate_any_size(shape, 1, range(50)).puzzles
    disguised = disguise(puzzles, 2, range(50))
    assert np.array_equal(by_singles(puzzles, shape), by_singles(disguised, shape))
