import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.sudoku.any_size import cover_search
from gridwright_solvers.sudoku.nine.generate import generate
from gridwright_solvers.sudoku.nine.solve import UNDECIDED, count_solutions, solve
from gridwright_solvers.sudoku.shapes import CLASSIC
from tests.oracles import nine as oracle

EMPTY = np.zeros((1, 81), np.uint8)


@st.composite
def damaged_puzzles(draw):
    """A generated puzzle with a few clues taken away, and a few cells overwritten at random."""
    puzzle = generate(draw(st.integers(0, 1000)), 0, 1).puzzles[0]
    puzzle[draw(st.lists(st.sampled_from(np.flatnonzero(puzzle).tolist()), max_size=3))] = 0
    for cell in draw(st.lists(st.integers(0, 80), max_size=2)):
        puzzle[cell] = draw(st.integers(1, 9))
    return puzzle


def sparse_puzzles(count, seed):
    """Ten to twenty clues, one of them wrong: the kind that sends plain searches astray."""
    random = np.random.default_rng(seed)
    puzzles = generate(seed, 0, count).solutions
    puzzles[random.random(puzzles.shape) > random.uniform(0.12, 0.25, (count, 1))] = 0
    puzzles[np.arange(count), random.integers(0, 81, count)] = random.integers(1, 10, count)
    return puzzles


@given(damaged_puzzles(), st.integers(1, 12))
def test_counts_and_solutions_agree_with_the_oracle(puzzle, limit):
    (count,), (first,), (second,) = solve(puzzle[None], limit)
    assert count == oracle.count(puzzle, limit)
    assert oracle.solves(first, puzzle) if count > 0 else not first.any()
    assert oracle.solves(second, puzzle) if count > 1 else not second.any()
    assert count == 0 or (first != second).any()


def test_a_full_grid_counts_once_and_any_change_to_it_spoils_it():
    grid = generate(1, 0, 1).solutions[0]
    changed = np.tile(grid, (81, 1))
    np.fill_diagonal(changed, grid % 9 + 1)
    latin_square = (np.add.outer(range(9), range(9)) % 9 + 1).reshape(1, 81)
    rows_alike = np.tile(np.arange(1, 10), (1, 9))
    assert count_solutions(grid[None]).tolist() == [1]
    assert not count_solutions(np.vstack([changed, latin_square, rows_alike])).any()


def test_a_large_limit_is_reached_over_several_returns_to_python():
    assert count_solutions(EMPTY, limit=300_000).tolist() == [300_000]


def test_an_empty_batch():
    assert [len(column) for column in solve(EMPTY[:0])] == [0, 0, 0]


def test_a_spent_budget_is_undecided_and_never_a_wrong_count():
    counts = count_solutions(generate(2, 0, 500).puzzles, budget=1)
    assert set(counts.tolist()) == {UNDECIDED, 1}


def test_results_do_not_depend_on_the_rest_of_the_batch():
    puzzles = sparse_puzzles(3000, seed=3)
    together = solve(puzzles, 5, budget=25)
    assert {UNDECIDED, 0, 5} <= set(together.counts.tolist())
    for rows in (slice(None, None, -1), slice(7, 8), slice(5, None, 13)):
        for alone, column in zip(solve(puzzles[rows], 5, budget=25), together, strict=True):
            assert np.array_equal(alone, column[rows])


def test_ambiguous_puzzles_give_the_solutions_that_released_datasets_hold():
    _, first, second = solve(generate(7, 0, 1000).puzzles * (np.arange(81) >= 9))
    assert hashlib.sha256(first.tobytes() + second.tobytes()).hexdigest()[:16] == "63e84ffa2c55f207"


@pytest.mark.parametrize(("limit", "budget"), [(2, 10_000), (300, 10_000), (300, 150)])
def test_lanes_that_share_a_puzzle_count_each_solution_once(limit, budget):
    loosened = generate(3, 0, 60).puzzles * (np.arange(81) >= 4)
    puzzles = np.vstack([loosened, sparse_puzzles(30, seed=3)])
    expected = cover_search.count(puzzles, CLASSIC, limit, 10**9).counts
    for size in (1, 3, 90):
        batches = puzzles.reshape(-1, size, 81)
        counts = np.concatenate([count_solutions(batch, limit, budget) for batch in batches])
        decided = counts != UNDECIDED
        assert np.array_equal(counts[decided], expected[decided])
        assert decided.any()
        assert decided.all() == (budget > 150)


def test_sparse_puzzles_need_few_guesses():
    assert UNDECIDED not in count_solutions(sparse_puzzles(20_000, seed=4), budget=10_000)


@pytest.mark.long
def test_exact_cover_gives_the_same_counts():
    puzzles = generate(5, 0, 30_000).puzzles
    puzzles[np.random.default_rng(5).random(puzzles.shape) < 0.03] = 0
    puzzles = np.vstack([puzzles, sparse_puzzles(30_000, seed=5)])
    second_opinion = cover_search.count(puzzles, CLASSIC, 20, 10**9)
    assert np.array_equal(count_solutions(puzzles, 20), second_opinion.counts)


@pytest.mark.parametrize("name", ["counted", "troublemakers"])
def test_published_counts_within_a_small_budget(reference_data, name):
    lines = (reference_data / f"sudoku/solve/{name}.txt").read_text().splitlines()
    expected = [int(line.split(":")[1].rstrip("+")) for line in lines]
    assert count_solutions(oracle.parse(lines), 1000, budget=10_000).tolist() == expected


@pytest.mark.parametrize("name", ["typical", "17-clue", "top1465", "hardest", "ambiguous"])
def test_published_collections(reference_data, name):
    puzzles = oracle.parse((reference_data / f"sudoku/solve/{name}.txt").read_text().splitlines())
    solved = solve(puzzles)
    assert set(solved.counts.tolist()) == {2 if name == "ambiguous" else 1}
    assert all(map(oracle.solves, solved.first[:300].tolist(), puzzles[:300].tolist()))
