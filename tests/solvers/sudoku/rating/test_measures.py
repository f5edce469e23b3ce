"""What a rating tells beside the hardest step, and where it may start and stop."""

import csv
import math

import numpy as np
import pytest

from gridwright_solvers.sudoku.nine.generate import generate
from gridwright_solvers.sudoku.rating.explain import explain
from gridwright_solvers.sudoku.rating.geometry import CELL_AT, SEES
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.techniques import FIRST_TOP, Technique
from tests.solvers.sudoku.rating.examples import MONSTER, PUZZLES, grids


@pytest.mark.parametrize("ceiling", [1.0, 1.2, 1.5, 4.0, math.inf])
def test_explanations_change_no_measure(ceiling):
    puzzles = np.vstack([PUZZLES[:14], generate(3, 0, 10).puzzles])
    for quick, watched in zip(rate(puzzles, ceiling), explain(puzzles, ceiling)[0], strict=True):
        np.testing.assert_array_equal(quick, watched)


def test_ep_and_ed_are_sudoku_explainers(reference_data):
    with (reference_data / "sudoku" / "hard" / "clue18.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if float(row["ep"]) < 6]
    ours = rate(grids(*(row["puzzle"] for row in rows)), ceiling=6)
    assert ours.ep.tolist() == [float(row["ep"]) for row in rows] != []
    assert ours.ed.tolist() == [float(row["ed"]) for row in rows]


def test_ep_and_ed_are_unknown_until_their_step_is_found():
    ratings = rate(MONSTER, top=FIRST_TOP)
    assert (ratings.rating[0], ratings.lower_bound[0]) == (9.0, True)
    assert np.isnan([ratings.ep, ratings.ed]).all()


def test_effort_is_the_looks_of_every_step_weighted_by_its_rating():
    ratings, explained = explain(PUZZLES[:5])  # these only place digits
    for puzzle, effort, steps in zip(PUZZLES[:5].copy(), ratings.effort, explained, strict=True):
        work = 0.0
        for step in steps:
            blanks = np.count_nonzero(puzzle == 0)
            fits = [(puzzle == 0) & ~SEES[puzzle == digit].any(axis=0) for digit in range(1, 10)]
            singles = np.array(fits)[:, CELL_AT].sum(axis=2) == 1
            chances = {1.0: blanks, 1.2: singles[:, :9].sum(), 1.5: singles.sum()}
            work += 2 ** (step.rating - 1) * (blanks + 1) / (chances.get(step.rating, 1) + 1)
            puzzle[step.placed.cell] = step.placed.digit
        assert effort == pytest.approx(work, rel=1e-3)


def test_effort_tells_the_easiest_puzzles_apart():
    ratings = rate(generate(1, 0, 4000).puzzles, ceiling=1.2)
    assert len({*ratings.effort[ratings.rating == 1.2][:50]}) >= 47


def test_a_step_from_pencil_marks_is_the_next_step_of_the_whole_solution():
    puzzle, marks = PUZZLES[[12]], np.full((1, 81), 511, np.int16)
    for step in explain(puzzle)[1][0]:
        ratings, (steps,) = explain(puzzle, marks=marks, most_steps=1)
        assert (steps, ratings.rating[0]) == ([step], step.rating)
        for cell, digit in step.removed:
            marks[0, cell] &= ~(1 << digit - 1)
        if step.placed:
            puzzle[0, step.placed.cell] = step.placed.digit
    assert not ratings.lower_bound[0]


def test_no_rung_above_the_top_is_used():
    assert not rate(PUZZLES, top=Technique.X_WING).counts[:, Technique.HIDDEN_PAIR :].any()


def test_a_checkpoint_can_end_the_work():
    with pytest.raises(ZeroDivisionError):
        rate(PUZZLES, checkpoint=lambda: 1 / 0)


def test_efforts_never_change_because_datasets_hold_them():
    assert rate(PUZZLES[::5]).effort.tolist() == [
        536.2,
        756.8,
        1002.9,
        648.4,
        1094.5,
        977.3,
        829.1,
        1548.0,
        4753.2,
    ]
