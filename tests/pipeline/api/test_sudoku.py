import numpy as np
import pytest

from gridwright.api import sudoku
from gridwright_solvers.errors import BadInput, Impossible
from gridwright_solvers.sudoku.shapes import to_text
from tests.oracles.puzzle_files import made_up, numbers_of


@pytest.fixture(scope="module")
def made():
    return sudoku.generate(50, seed=7)


def test_generate_gives_any_stretch_of_a_corpus(made):
    puzzles, solutions = sudoku.generate(10, seed=7, first=40)
    assert puzzles.dtype == solutions.dtype == np.uint8
    assert np.array_equal(puzzles, made[0][40:])
    assert np.array_equal(solutions, made[1][40:])
    assert sudoku.generate(0, seed=7)[0].shape == (0, 81)


def test_without_a_seed_each_call_differs():
    assert not np.array_equal(sudoku.generate(1)[0], sudoku.generate(1)[0])


def test_generate_takes_an_order_or_a_size():
    puzzles, _ = sudoku.generate(5, seed=1, level="Easy", clues="30:32", symmetry="mirror")
    assert (sudoku.rate(puzzles) <= 1.5).all()
    small, _ = sudoku.generate(5, seed=1, size=6)
    assert small.shape == (5, 36)
    assert sudoku.count_solutions(small).tolist() == [1] * 5
    with pytest.raises(Impossible):
        sudoku.generate(1, clues=16)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": -1}, "n must be"),
        ({"n": 10**12}, "made by a job"),
        ({"n": 1.5}, "whole number"),
        ({"n": 1, "seed": 2**63}, "`seed` cannot be"),
        ({"n": 2, "first": 2**63 - 1}, "first must be"),
        ({"n": 1, "size": 8}, "sizes 4, 6, 9, 16, 25"),
        ({"n": 1, "size": 16, "level": "hard"}, "9×9"),
    ],
)
def test_generate_refuses(arguments, message):
    with pytest.raises(BadInput, match=message):
        sudoku.generate(**arguments)


def test_puzzles_may_come_in_any_usual_form(made):
    puzzles = made[0][:3].copy()
    puzzles[1, puzzles[1].argmax()] = 0
    puzzles[2, :2] = 5
    lines = [to_text(puzzle) for puzzle in puzzles]
    forms = [
        puzzles.tolist(),
        puzzles.astype(np.int64).reshape(3, 9, 9),
        np.asfortranarray(puzzles),
        lines,
        np.array([line.replace(".", "0") for line in lines], object),
    ]
    for form in forms:
        assert sudoku.count_solutions(form).tolist() == [1, 2, 0]
    for single in (lines[0], puzzles[0], puzzles[0].reshape(9, 9)):
        assert sudoku.count_solutions(single).tolist() == [1]
    assert sudoku.count_solutions([]).tolist() == []
    assert sudoku.count_solutions("." * 16, limit=1000).tolist() == [288]


@pytest.mark.parametrize(
    ("puzzles", "message"),
    [
        (np.zeros((2, 80), int), "80 cells"),
        (np.full((1, 81), 10), "0 to 9"),
        (np.full((1, 81), 256), "0 to 9"),
        (np.full((1, 81), -1), "0 to 9"),
        (np.full((1, 81), 0.5), "not 0.5"),
        (np.full((1, 81), np.nan), "not nan"),
        (np.full((1, 81), np.inf), "not inf"),
        (np.full((1, 81), 10.0), "0 to 9"),
        (np.array([5.3e80, 1.2e80]), "not 5.3e"),
        (np.zeros((1, 81), bool), "not False"),
        (["." * 81, "." * 16], "same size"),
        (["." * 81, "123"], "Puzzle 1"),
        (None, "text or integers"),
    ],
)
def test_malformed_puzzles_are_refused(puzzles, message):
    with pytest.raises(BadInput, match=message):
        sudoku.count_solutions(puzzles)


@pytest.mark.filterwarnings("error")
def test_floats_that_are_whole_are_digits(made):
    puzzles, solutions = (grids[:2].reshape(2, 9, 9) for grids in made)
    assert np.array_equal(sudoku.solve(puzzles.astype(np.float16))[0], solutions)
    assert np.array_equal(sudoku.solve(puzzles[0].astype(float))[0], solutions[0])


def test_only_unique_puzzles_have_a_rating(made):
    puzzle = sudoku.generate(1, seed=2, rating=2.3)[0][0]
    assert np.array_equal(sudoku.rate([puzzle, 0 * puzzle]), [2.3, np.nan], equal_nan=True)


def test_a_transposed_puzzle_has_the_same_canonical_form(made):
    transposed = made[0].reshape(-1, 9, 9).transpose(0, 2, 1)
    assert np.array_equal(sudoku.canonical(transposed), sudoku.canonical(made[0]))
    with pytest.raises(BadInput, match="9×9 puzzles only"):
        sudoku.canonical("." * 256)


@pytest.mark.parametrize("size", [4, 9, 16])
def test_a_square_array_is_one_puzzle(size):
    grid = np.reshape(numbers_of(made_up(1, size, blanks=0.1)[0]), (size, size))
    assert sudoku.count_solutions(grid).tolist() == [1]
    assert sudoku.count_solutions(grid.astype(str)).tolist() == [1]


def test_sixteen_small_puzzles_are_a_batch():
    batch = [numbers_of(made_up(seed, 4, blanks=0)[0]) for seed in range(16)]
    assert sudoku.count_solutions(batch).tolist() == [1] * 16
