import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.nine.boards import CELL_BIT, packed
from gridwright_solvers.sudoku.nine.generate import generate
from gridwright_solvers.sudoku.rating.trials import TrialAndError, te_depth
from tests.oracles import trials as oracle
from tests.solvers.sudoku.rating.examples import MONSTER, PUZZLES, grids


def published(reference_data, name):
    with (reference_data / "sudoku" / "hard" / name).open() as file:
        rows = list(csv.DictReader(file))
    return grids(*(row["puzzle"] for row in rows)), rows


def test_depths_are_berthiers(reference_data):
    puzzles, rows = published(reference_data, "te-depth.csv")
    assert te_depth(puzzles).tolist() == [int(row["te_depth"]) for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "depth"), [("depth-3.csv", 3), ("eleven.csv", 2)])
def test_the_depth_of_a_published_list(reference_data, name, depth):
    assert {*te_depth(published(reference_data, name)[0]).tolist()} == {depth}


def test_depths_are_the_oracles():
    puzzles = generate(5, 0, 6).puzzles
    assert te_depth(puzzles).tolist() == [oracle.te_depth(puzzle) for puzzle in puzzles]


@settings(max_examples=8)
@given(
    st.integers(10, len(PUZZLES) - 1),
    st.dictionaries(st.integers(0, 80), st.integers(1, 9), max_size=2),
)
def test_depth_one_leaves_what_the_oracle_leaves_even_with_false_clues(example, changes):
    puzzle = PUZZLES[example].copy()
    puzzle[list(changes)] = list(changes.values())
    board, trials = packed(puzzle[None]), TrialAndError()
    survives = trials.survives(board, 1, trials.nothing)
    left = {(c, d) for c, d in oracle.RIVALS if board[0, c // 27 * 9 + d - 1] & CELL_BIT[c]}
    assert (left if survives else None) == oracle.remaining(oracle.candidates_of(puzzle), 1)


def test_equivalent_puzzles_have_one_depth():
    assert {*te_depth(disguise(MONSTER.repeat(20, axis=0), 1, np.arange(20))).tolist()} == {2}


def test_a_full_grid_has_depth_0_and_a_puzzle_without_one_solution_has_none():
    full = generate(1, 0, 1).solutions[0]
    assert te_depth(np.stack([full, full * 0, full * 0 + 1])).tolist() == [0, -1, -1]


def test_a_checkpoint_can_end_the_work():
    with pytest.raises(ZeroDivisionError):
        te_depth(MONSTER, lambda: 1 / 0)
