"""Exact cover, the SAT solver, and the front door that chooses among the solvers."""

import csv
import os
import signal
import threading
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.any_size import cover_search, sat
from gridwright_solvers.sudoku.any_size.generate import generate_any_size
from gridwright_solvers.sudoku.any_size.random_grids import draw_grids
from gridwright_solvers.sudoku.shapes import CLASSIC, Shape, from_text, parse_shape, to_text
from gridwright_solvers.sudoku.solving import Budget, minimality, minimise, solve
from tests.oracles.any_size import solutions, solves

COVER_ALONE = Budget(steps=10**9, propagations=0)
SAT_ALONE = Budget(steps=0, propagations=10**9)
NOTHING = Budget(steps=0, propagations=0)
EITHER = pytest.mark.parametrize("budget", [COVER_ALONE, SAT_ALONE], ids=["cover", "sat"])


def thinned(shape, seed, share, count=1):
    """Full grids of which about a share of the cells is left."""
    grids, order = draw_grids(shape, seed, range(count))
    return grids * (order < share * shape.cells), grids


@st.composite
def small_puzzles(draw):
    """Mostly sound, sometimes spoilt by a changed cell."""
    shape = draw(st.sampled_from([Shape(2, 2), Shape(2, 3), Shape(3, 2), Shape(2, 4)]))
    (puzzle,), _ = thinned(shape, draw(st.integers(0, 999)), draw(st.floats(0.25, 0.7)))
    for cell in draw(st.lists(st.integers(0, shape.cells - 1), max_size=1)):
        puzzle[cell] = draw(st.integers(1, shape.size))
    return puzzle, shape


def known(reference_data, pattern):
    for path in sorted((reference_data / "sudoku/sizes").glob(pattern)):
        yield from csv.DictReader(path.read_text().splitlines())


@EITHER
@given(small_puzzles(), st.integers(1, 12))
def test_counts_and_solutions_match_the_oracle(budget, case, limit):
    puzzle, shape = case
    found = solve(puzzle[None], shape, limit, budget)
    expected = len(list(islice(solutions(puzzle, *shape), limit)))
    assert (found.counts[0], found.decided[0]) == (expected, True)
    for number, grid in enumerate((found.first[0], found.second[0])):
        assert solves(grid, puzzle, *shape) if number < expected else not grid.any()
    assert expected < 2 or (found.first != found.second).any()


@EITHER
def test_the_empty_4x4_has_288_solutions(budget):
    assert solve(np.zeros((1, 16), np.uint8), limit=1000, budget=budget).counts[0] == 288


def test_a_count_goes_on_across_pauses():
    puzzles = np.zeros((2, 36), np.uint8)
    puzzles[0, :4], puzzles[1, :6] = range(1, 5), range(1, 7)
    found = solve(puzzles, limit=10**9)
    assert found.counts.tolist() == [28_200_960 // 360, 28_200_960 // 720]
    assert solve(puzzles * 0, limit=400_000).counts.tolist() == [400_000] * 2


def test_exact_cover_is_a_second_opinion_on_the_lane_kernel():
    puzzles, _ = thinned(CLASSIC, 1, 0.38, count=1500)
    puzzles[::5, 40] = 5
    ours, theirs = cover_search.count(puzzles, CLASSIC, 200, 10**9), solve(puzzles, limit=200)
    assert {0, 1, 2, 200} <= set(ours.counts)
    assert np.array_equal(ours.counts, theirs.counts)
    assert np.array_equal(ours.first[ours.counts == 1], theirs.first[ours.counts == 1])


def test_exact_cover_strips_9x9_puzzles_as_the_lane_kernel_does():
    grids, _ = draw_grids(CLASSIC, 2, range(100))
    trials = cover_search.Trials.row_by_row(grids, grids, one_spare_is_enough=False)
    cover_search.try_clues(trials, CLASSIC, 10**8)
    assert np.array_equal(trials.puzzles, minimise(grids, grids).puzzles)
    assert minimality(trials.puzzles, grids).minimal.all()


def test_what_the_lane_kernel_leaves_is_handed_on(monkeypatch):
    monkeypatch.setattr(solving.nine, "BUDGET", -7)
    puzzles, _ = thinned(CLASSIC, 1, 0.1, count=3)
    assert (solving.nine.solve(puzzles, 2, 1).counts == solving.nine.UNDECIDED).all()
    assert solve(puzzles).counts.tolist() == [2, 2, 2]


def test_exact_cover_on_published_9x9_counts(reference_data):
    for name in ("counted.txt", "troublemakers.txt"):
        lines = (reference_data / "sudoku/solve" / name).read_text().splitlines()
        for text, count, *_ in (line.split(":") for line in lines):
            found = cover_search.count(from_text(text.replace("0", "."))[None], CLASSIC, 999, 10**8)
            assert (found.counts[0], found.decided[0]) == (min(int(count.strip("+")), 999), True)


@EITHER
@pytest.mark.parametrize("shape", [Shape(2, 2), Shape(3, 2)])
def test_stripping_matches_the_oracle(shape, budget):
    grids, _ = draw_grids(shape, 3, range(3))
    expected = grids.copy()
    for puzzle in expected:
        for cell, digit in enumerate(puzzle.copy()):
            puzzle[cell] = 0
            puzzle[cell] = digit * (len(list(islice(solutions(puzzle, *shape), 2))) - 1)
    stripped = minimise(grids, grids, shape, budget)
    assert stripped.proven.all()
    if budget == COVER_ALONE:  # otherwise the clues that are plainly spare go out of turn
        assert np.array_equal(stripped.puzzles, expected)
    assert solve(stripped.puzzles, shape).counts.tolist() == [1, 1, 1]
    assert minimality(stripped.puzzles, grids, shape).minimal.all()
    expected[0, 0] = grids[0, 0]
    verdict = minimality(expected, grids, shape, budget)
    assert (verdict.minimal.tolist(), verdict.decided.all()) == ([False, True, True], True)


def test_a_spent_budget_is_undecided_and_never_a_verdict():
    shape = Shape(4, 4)
    puzzles, grids, _ = generate_any_size(shape, 1, range(1))
    assert not solve(puzzles * 0, shape, budget=NOTHING).decided[0]
    verdict = minimality(puzzles, grids, shape, NOTHING)
    assert (verdict.minimal[0], verdict.decided[0]) == (False, False)
    stripped = minimise(grids, grids, shape, NOTHING)
    assert not stripped.proven[0]
    assert solve(stripped.puzzles).counts[0] == 1


def test_a_verdict_does_not_depend_on_the_batch():
    puzzles, _ = thinned(Shape(4, 4), 5, 0.35, count=12)
    budget = Budget(steps=60_000, propagations=0)
    together = solve(puzzles, budget=budget)
    assert 0 < together.decided.sum() < len(puzzles)
    for row in range(len(puzzles)):
        alone = solve(puzzles[row : row + 1], budget=budget)
        assert all(np.array_equal(a[0], b[row]) for a, b in zip(alone, together, strict=True))


def test_81x81():
    (puzzle,), _ = thinned(Shape(9, 9), 1, 0.75)
    assert solves(solve(puzzle[None]).first[0], puzzle, 9, 9)


def test_a_formula_too_large_for_memory_is_not_built():
    assert not sat.count(np.zeros(81 * 81, np.uint8), Shape(9, 9), 2, 10**9).decided


def test_ctrl_c_stops_the_sat_solver():
    """The signal comes from a thread, so this also needs the GIL to be let go."""
    (puzzle,), _ = thinned(Shape(6, 6), 1, 0.45)
    # A test run that a shell started in the background inherits SIGINT as ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            sat.count(puzzle, Shape(6, 6), 10**9, 10**15)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, inherited)


@pytest.mark.parametrize(
    ("puzzles", "options", "reason"),
    [
        (np.full((1, 16), 5), {}, "0 to 4"),
        (np.full((1, 16), -1), {}, "0 to 4"),
        (np.zeros((1, 15)), {}, "square grid"),
        (np.zeros(16), {}, r"\(n, 16\)"),
        (np.zeros((1, 16)), {"shape": CLASSIC}, r"\(n, 81\)"),
        (np.zeros((1, 16)), {"limit": 0}, "limit"),
    ],
)
def test_bad_batches_are_refused(puzzles, options, reason):
    with pytest.raises(BadInput, match=reason):
        solve(puzzles, **options)


def reproduce(row):
    puzzle = from_text(row["puzzle"])
    shape = parse_shape(row.get("box_rows_x_cols") or {256: "4x4", 625: "5x5"}[len(puzzle)])
    found = solve(puzzle[None], shape)
    assert found.decided[0]
    assert solves(found.first[0], puzzle, *shape)
    if row["solutions"] in ("1", "2+"):
        assert found.counts[0] == int(row["solutions"][0])
    if row["solutions"] == "1":
        assert to_text(found.first[0]) == row["a_solution"]


@pytest.mark.parametrize("pattern", ["6x6.csv", "16x16_gecode.csv", "*_lloyd.csv"])
def test_known_answers(reference_data, pattern):
    rows = list(known(reference_data, pattern))
    assert rows
    for row in rows:
        reproduce(row)


def test_known_puzzles_in_letters(reference_data):
    rows = known(reference_data, "16x16_letters.csv")
    puzzles = np.array([[max(0, ord(c) - ord("@")) for c in row["puzzle"]] for row in rows])
    assert solve(puzzles).counts.tolist() == [1, 1, 1]


@pytest.mark.long
def test_hard_25x25(reference_data):
    for row in known(reference_data, "25x25_gecode.csv"):
        reproduce(row)
