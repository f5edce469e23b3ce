import hashlib
from itertools import islice

import numpy as np
import pytest

from gridwright_solvers.sudoku.any_size.generate import generate_any_size
from gridwright_solvers.sudoku.any_size.random_grids import draw_grids
from gridwright_solvers.sudoku.shapes import Shape, shape_of_size
from gridwright_solvers.sudoku.solving import Budget, minimality, solve
from tests.oracles.any_size import solutions, solves

SAT_ALONE = Budget(steps=0, propagations=10**9)


@pytest.mark.parametrize("shape", [Shape(2, 2), Shape(2, 3)])
def test_small_puzzles_are_unique_and_minimal(shape):
    for puzzle, solution, minimal in zip(*generate_any_size(shape, 7, range(15)), strict=True):
        assert minimal
        assert list(solutions(puzzle, *shape)) == [tuple(solution)]
        for cell in np.flatnonzero(puzzle):
            without = puzzle * (np.arange(shape.cells) != cell)
            assert len(list(islice(solutions(without, *shape), 2))) == 2


@pytest.mark.slow
def test_the_sat_solver_confirms_a_16x16():
    puzzles, grids, minimal = generate_any_size(Shape(4, 4), 7, range(1))
    found = solve(puzzles, budget=SAT_ALONE)
    assert (found.counts[0], minimal[0]) == (1, True)
    assert np.array_equal(found.first, grids)
    assert minimality(puzzles, grids, budget=SAT_ALONE).minimal[0]


def test_a_clue_kept_for_want_of_budget_is_owned_up_to(monkeypatch):
    monkeypatch.setattr("gridwright_solvers.sudoku.any_size.generate.STEPS_PER_CLUE", (10_000,))
    puzzles, _, minimal = generate_any_size(Shape(5, 5), 7, range(1))
    assert not minimal[0]
    assert solve(puzzles, budget=SAT_ALONE).counts[0] == 1


@pytest.mark.parametrize(("size", "count"), [(4, 1100), (6, 20), (16, 3)])
def test_a_row_is_a_function_of_seed_and_id(size, count):
    shape = shape_of_size(size)
    whole, last = (
        generate_any_size(shape, 7, range(count)),
        generate_any_size(shape, 7, [count - 1]),
    )
    assert all(np.array_equal(a[-1:], b) for a, b in zip(whole, last, strict=True))
    assert (generate_any_size(shape, 8, range(2)).puzzles != whole.puzzles[:2]).any(axis=1).all()


@pytest.mark.parametrize(
    ("size", "digest"),
    [
        (4, "d5e7d601b053"),
        (6, "447a4c0e7b4e"),
        (16, "bd172ca6f4fb"),
        pytest.param(25, "3cf0bcb54a0d", marks=pytest.mark.long),
    ],
)
def test_stored_corpora_can_be_made_again(size, digest):
    puzzles, grids, _ = generate_any_size(shape_of_size(size), 7, range(1))
    assert hashlib.sha256(puzzles.tobytes()).hexdigest()[:12] == digest
    assert np.array_equal(solve(puzzles).first, grids)


@pytest.mark.parametrize("shape", [Shape(3, 2), Shape(3, 3), Shape(3, 4), Shape(5, 5)])
def test_drawn_grids_obey_the_rules(shape):
    for grid, order in zip(*draw_grids(shape, 1, range(3)), strict=True):
        assert solves(grid, grid, *shape)
        assert sorted(order) == list(range(shape.cells))


def test_all_4x4_grids_are_about_as_likely():
    _, counts = np.unique(
        draw_grids(Shape(2, 2), 1, range(288 * 30))[0], axis=0, return_counts=True
    )
    assert len(counts) == 288
    assert ((counts - 30) ** 2 / 30).sum() < 380  # chi-squared: 287 on average, 24 either way
