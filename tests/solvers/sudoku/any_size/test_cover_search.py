import numpy as np
import pytest

from gridwright_solvers.sudoku.any_size import cover_search, propagation
from gridwright_solvers.sudoku.any_size.random_grids import draw_grids
from gridwright_solvers.sudoku.shapes import Shape


@pytest.mark.parametrize("room", [propagation._ROOM_FOR_RIVALS, 200])
@pytest.mark.parametrize(
    ("shape", "budget", "steps", "clues", "doubtful"),
    [
        (Shape(2, 3), 500, 28_276, 21, 1),
        (Shape(4, 4), 100_000, 8_538_376, 189, 29),
        (Shape(5, 5), 50_000, 48_804_762, 563, 475),
    ],
)
def test_trials_take_the_steps_that_stored_corpora_depend_on(
    monkeypatch, room, shape, budget, steps, clues, doubtful
):
    monkeypatch.setattr(propagation, "_ROOM_FOR_RIVALS", room)
    grids, order = draw_grids(shape, 7, range(2))
    trials = cover_search.Trials(grids.copy(), grids, order, grids > 0, one_spare_is_enough=False)
    assert cover_search.try_clues(trials, shape, budget) == steps
    assert (np.count_nonzero(trials.puzzles), trials.doubtful.sum()) == (clues, doubtful)


@pytest.mark.parametrize("cell", [3, 6, 8, 30])
def test_clues_that_clash_have_no_solution_even_without_a_budget(cell):
    puzzle = np.zeros((1, 36), np.uint8)
    puzzle[0, [0, cell]] = 5
    found = cover_search.count(puzzle, Shape(2, 3), limit=2, budget=0)
    assert (found.counts[0], found.decided[0]) == (0, True)
