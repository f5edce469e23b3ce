"""The hunt's kernels against their oracles."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.sudoku.hunting.guides import crowded_pairs
from gridwright_solvers.sudoku.hunting.matchings import MatchingScratch, drop_unmatched
from gridwright_solvers.sudoku.hunting.neighbours import (
    MANY_SOLUTIONS,
    made_unique,
    without_a_clue,
)
from gridwright_solvers.sudoku.hunting.resistance import ROUNDS, WEAK, resistance
from gridwright_solvers.sudoku.nine.boards import CELL_BIT, new_boards
from gridwright_solvers.sudoku.nine.generate import generate
from gridwright_solvers.sudoku.nine.solve import count_solutions, solve
from gridwright_solvers.sudoku.shapes import from_text
from tests.oracles import hunting as oracle

SEEDS = st.integers(0, 10**6)
FEW = settings(max_examples=5, derandomize=True, deadline=None)
GRADED = {
    ".8.4.....9....7..5....9..3..2.........156..4..9....6...4.9....6....852....2..6.7.": 9.0,
    ".5.6..1..9....7..4....9..3..6...5..8..4.3....5..7.....4..9....6.1....2....2..8.7.": 9.4,
    ".9...2..47.....2....2.3..6...6.5..8...........2.1.94...4.6...2...5.2...8.....71..": 9.9,
    "..14.....6....7.9.....8....7.9.1.5.........3..2...4..7..53...7..4..7.8..3....6..2": 10.7,
}
"""Puzzles that hunts have found, and their ratings."""


@FEW
@given(SEEDS)
def test_one_search_finds_every_clue_that_makes_a_puzzle_unique(seed):
    (puzzle,), _ = generate(seed, 0, 1)
    reduced = without_a_clue(puzzle[None])
    assert sorted(np.argwhere(reduced != puzzle)[:, 1]) == np.flatnonzero(puzzle).tolist()
    few = reduced[count_solutions(reduced, MANY_SOLUTIONS) < MANY_SOLUTIONS]
    tried = np.array([more for each in few for more in oracle.with_one_more_clue(each)])
    expected = tried[count_solutions(tried) == 1]
    assert sorted(made_unique(reduced).tolist()) == sorted(expected.tolist())


@FEW
@given(SEEDS, st.floats(0.05, 0.3))
def test_cycles_of_swaps_stand_for_every_subset_and_fish(seed, density):
    _, (solution,) = generate(seed, 0, 1)
    held = np.random.default_rng(seed).random((81, 9)) < density
    held[np.arange(81), solution - 1] = True
    board = new_boards()
    for cell, digit in np.argwhere(held):
        board[cell // 27 * 9 + digit] |= CELL_BIT[cell]
    expected = oracle.subsets_and_fish([set(np.flatnonzero(row) + 1) for row in held])
    assert drop_unmatched(board, solution, MatchingScratch.new()) == bool(expected)
    gone = [(c, d + 1) for c, d in np.argwhere(held) if not board[c // 27 * 9 + d] & CELL_BIT[c]]
    assert set(gone) == expected


def test_pairs_of_clues_in_a_box_and_a_line():
    puzzles, _ = generate(1, 0, 5)
    triads = [set(a) & set(b) for a in oracle.BOXES for b in oracle.ROWS + oracle.COLUMNS]
    sizes = np.array([np.count_nonzero(puzzles[:, list(triad)], axis=1) for triad in triads])
    assert crowded_pairs(puzzles).tolist() == (sizes * (sizes - 1) // 2).sum(axis=0).tolist()


@pytest.mark.slow
def test_resistance_counts_what_trials_leave():
    """A lane stops at the first sweep that finds no single, so it may miss a failure or two."""
    puzzles = np.array([from_text(text) for text in list(GRADED)[:2]])
    for puzzle, solution, found in zip(
        puzzles, solve(puzzles).first, resistance(puzzles), strict=True
    ):
        expected = sum(oracle.left_after_rounds(puzzle, solution, ROUNDS))
        assert 0 < expected <= found <= 1.2 * expected


@pytest.mark.slow
def test_resistance_rises_with_the_rating_and_a_bar_changes_no_score():
    puzzles = np.array([from_text(text) for text in GRADED])
    assert (np.diff(resistance(puzzles)) > 0).all()
    near = made_unique(without_a_clue(puzzles[:1]))
    scores = resistance(near)
    assert 0 < (scores >= 60).sum() < len(scores)
    assert resistance(near, 60).tolist() == np.where(scores >= 60, scores, WEAK).tolist()
