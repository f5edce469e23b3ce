import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.positions import judge_position
from gridwright_solvers.sudoku.rating.explain import explain
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.techniques import Technique
from gridwright_solvers.sudoku.rating.trials import te_depth
from gridwright_solvers.sudoku.verdicts import MULTIPLE, NONE, UNIQUE
from tests.solvers.sudoku.rating.examples import LABELS, PUZZLES

UNIQUENESS = [Technique.UNIQUE_RECTANGLE, Technique.UNIQUE_LOOP, Technique.BUG]
NO_CLUES = np.zeros(81, np.uint8)


def marks_of(puzzle):
    return np.where(puzzle > 0, 1 << puzzle.astype(np.int16) >> 1, 511).astype(np.int16)


def test_the_marks_of_a_plain_puzzle_are_judged_as_it_is():
    puzzles = PUZZLES[:12]
    blank, marks = np.zeros_like(puzzles), marks_of(puzzles)
    assert (solve(blank, marks=marks).first == solve(puzzles).first).all()
    assert (te_depth(blank, marks=marks) == te_depth(puzzles)).all()


def test_marks_that_leave_out_the_solution_are_named():
    marks = marks_of(PUZZLES[0])
    digit = solve(PUZZLES[:1]).first[0, 1]
    marks[1] ^= 1 << int(digit) - 1
    (status,), _, (reason,), (cells,) = judge_position(PUZZLES[0], marks)
    assert (status, cells.nonzero()[0].tolist()) == (NONE, [1])
    assert reason.endswith(f"which has {digit} in r1c2")


def test_marks_may_leave_several_solutions_or_none():
    marks = marks_of(NO_CLUES)
    assert judge_position(NO_CLUES, marks, limit=7).found.counts[0] == 7
    assert judge_position(NO_CLUES, marks).statuses[0] == MULTIPLE
    marks[:3] = 0b11
    assert judge_position(NO_CLUES, marks).reasons[0].endswith("leave out all of them")
    marks[4] = 0
    assert judge_position(NO_CLUES, marks).reasons[0] == "r1c5 has no pencil mark"


def ambiguous_but_for_its_marks(example, seed):
    """A clue goes, and then a mark of each other solution."""
    random, puzzle = np.random.default_rng(seed), PUZZLES[example].copy()
    solution = solve(puzzle[None]).first[0]
    puzzle[random.choice(puzzle.nonzero()[0])] = 0
    marks = marks_of(puzzle)
    while (verdict := judge_position(puzzle, marks)).statuses[0] != UNIQUE:
        other = next(grid[0] for grid in verdict.found[1:3] if (grid[0] != solution).any())
        cell = random.choice((other != solution).nonzero()[0])
        marks[cell] ^= 1 << int(other[cell]) - 1
    return puzzle, marks, solution


@settings(max_examples=15)
@given(st.integers(0, LABELS.index("bug")), st.integers(0, 1000))
def test_steps_are_sound_where_only_the_marks_make_the_solution_unique(example, seed):
    puzzle, marks, solution = ambiguous_but_for_its_marks(example, seed)
    for step in explain(puzzle[None], 6.2, marks=marks[None])[1][0]:
        assert all(solution[cell] != digit for cell, digit in step.removed)
        assert not step.placed or solution[step.placed.cell] == step.placed.digit


@pytest.mark.slow
def test_that_holds_for_the_techniques_that_rely_on_uniqueness():
    cases = [ambiguous_but_for_its_marks(17 + seed % 6, seed) for seed in range(300)]
    puzzles, marks, solutions = map(np.array, zip(*cases, strict=True))

    def watch(row, board):
        assert not (board["step"]["removed"] & marks_of(solutions[row])).any()

    assert rate(puzzles, 7.9, watch, marks=marks).counts[:, UNIQUENESS].any(axis=0).all()
