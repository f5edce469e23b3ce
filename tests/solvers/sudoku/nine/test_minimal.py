import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import Undecided
from gridwright_solvers.sudoku.nine import minimal
from gridwright_solvers.sudoku.nine.generate import draw, generate
from gridwright_solvers.sudoku.nine.minimal import is_minimal, minimise
from tests.oracles import nine as oracle

HALF_TURN = np.minimum(np.arange(81), 80 - np.arange(81)).astype(np.uint8)


@settings(max_examples=3)
@given(st.integers(0, 1000), st.permutations(range(81)))
def test_stripping_agrees_with_the_oracle(seed, order):
    grids = generate(seed, 0, 1).solutions
    stripped = minimise(grids, np.array([order], np.uint8))
    assert stripped[0].tolist() == oracle.minimise(grids[0], [[cell] for cell in order])


def test_orbits_go_or_stay_whole():
    grids, orders, _ = draw(5, np.arange(200), np.zeros(200, np.int64), HALF_TURN)
    puzzles = minimise(grids, orders, HALF_TURN)
    for puzzle, grid, order in zip(puzzles[:2], grids, orders, strict=False):
        assert puzzle.tolist() == oracle.minimise(grid, [[cell, 80 - cell] for cell in order])
    assert is_minimal(puzzles, HALF_TURN).all()
    assert 0 < is_minimal(puzzles).sum() < 100


def test_one_clue_too_many_is_noticed_in_any_cell():
    (puzzle,), (solution,) = generate(6, 0, 1)
    padded = np.tile(puzzle, (81, 1))
    np.fill_diagonal(padded, solution)
    assert oracle.is_minimal(puzzle)
    assert is_minimal(padded).tolist() == (puzzle > 0).tolist()


def test_a_spent_budget_is_never_taken_for_an_answer(monkeypatch):
    grids = generate(7, 0, 50).solutions
    monkeypatch.setattr(minimal, "BUDGET", 1)
    with pytest.raises(Undecided, match="whether a clue is needed"):
        minimise(grids)


def test_a_puzzle_with_no_solution_is_refused():
    with pytest.raises(Undecided, match="No solution"):
        is_minimal(np.array([[1, 1] + [0] * 79], np.uint8))


def test_the_input_is_left_alone():
    grids = generate(7, 0, 20).solutions
    grids.flags.writeable = False
    assert is_minimal(minimise(grids)).all()
    assert grids.all()


def test_published_minimal_puzzles(reference_data):
    lines = (reference_data / "sudoku/solve/39-clue.txt").read_text().splitlines()
    assert is_minimal(oracle.parse(lines)).all()
