import csv
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.nine.generate import generate
from gridwright_solvers.sudoku.rating.explain import explain
from gridwright_solvers.sudoku.rating.ladder import BATCH, rate
from gridwright_solvers.sudoku.rating.techniques import FIRST_TOP, Technique, technique_named
from tests.solvers.sudoku.rating.examples import LABELS, MONSTER, PUZZLES, RATINGS, grids


def rated(reference_data, name, every, **options):
    with (reference_data / "sudoku" / "rated" / name).open() as file:
        texts, ratings, *_ = zip(*list(csv.reader(file))[1::every], strict=True)
    return rate(grids(*texts), **options), np.array(ratings, float)


@pytest.mark.parametrize("every", [7, pytest.param(1, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", ["typical.csv", "by-rating.csv"])
def test_ratings_are_sudoku_explainers(reference_data, name, every):
    ours, theirs = rated(reference_data, name, every)
    assert (ours.rating == theirs)[theirs < 6.2].mean() >= 0.995
    assert (ours.rating == theirs).mean() >= 0.99


@pytest.mark.parametrize("every", [20, pytest.param(1, marks=pytest.mark.long)])
def test_the_hardest_known_puzzles_get_a_true_lower_bound(reference_data, every):
    ours, theirs = rated(reference_data, "hardest.csv", every, top=FIRST_TOP)
    assert ours.lower_bound.all()
    assert ((ours.rating >= 9.0) & (ours.rating <= theirs)).all()


def test_each_example_needs_its_technique():
    ratings = rate(PUZZLES)
    assert tuple(Technique(technique).label for technique in ratings.technique) == LABELS
    assert ratings.rating.tolist() == RATINGS
    assert not ratings.lower_bound.any()


@pytest.mark.parametrize(("top", "bound"), [(Technique.X_WING, 3.4), (FIRST_TOP, 9.0)])
def test_beyond_the_top_is_the_next_rung_as_a_lower_bound(top, bound):
    ratings = rate(MONSTER, top=top)
    assert (ratings.rating[0], ratings.technique[0]) == (bound, Technique.BEYOND)
    assert ratings.lower_bound[0]


def test_rating_technique_and_counts_sum_up_the_steps():
    ratings, (_, explained) = rate(PUZZLES), explain(PUZZLES)
    for rating, technique, _, counts, *_, steps in zip(*ratings, explained, strict=True):
        hardest = max(steps, key=lambda step: step.rating)
        assert (rating, technique) == (hardest.rating, hardest.technique)
        assert Counter(dict(enumerate(counts))) == Counter(step.technique for step in steps)
        assert all(s.technique.ratings[0] <= s.rating <= s.technique.ratings[1] for s in steps)


@given(st.integers(0, 95))
def test_a_ceiling_changes_nothing_below_it_and_bounds_what_is_above(tenths):
    ceiling, exact = tenths / 10, np.array(RATINGS)
    capped = rate(PUZZLES, ceiling)
    below = exact <= ceiling
    assert (capped.rating[~capped.lower_bound] == exact[~capped.lower_bound]).all()
    assert not capped.lower_bound[below].any()
    assert ((capped.rating > ceiling) & (capped.rating <= exact))[~below].all()


def test_a_ceiling_stops_the_work():
    assert not rate(PUZZLES, ceiling=1.5).counts[:, Technique.DIRECT_POINTING :].any()


def test_a_rating_depends_on_neither_its_batch_nor_other_threads():
    puzzles = generate(3, 0, BATCH + 30).puzzles
    with ThreadPoolExecutor(2) as threads:
        forwards, backwards = threads.map(rate, [puzzles, puzzles[::-1]])
    for one, other in zip(forwards, backwards, strict=True):
        np.testing.assert_array_equal(one, other[::-1])


def test_a_full_grid_needs_no_technique_and_one_blank_needs_the_least():
    puzzles = generate(3, 0, 2).solutions
    puzzles[1, 40] = 0
    ratings = rate(puzzles)
    assert ratings.rating.tolist() == [0.0, 1.0]
    assert ratings.technique.tolist() == [-1, Technique.LAST_CELL]


def test_no_puzzles():
    assert [len(column) for column in rate(np.zeros((0, 81), np.uint8))] == [0] * 7


@given(st.integers(0, len(PUZZLES) - 1), st.dictionaries(st.integers(0, 80), st.integers(0, 9)))
def test_puzzles_without_one_solution_do_no_harm(example, changes):
    puzzles = PUZZLES[[example, -2]]
    puzzles[0, list(changes)] = list(changes.values())
    ratings = rate(puzzles, top=FIRST_TOP)
    assert 0 <= ratings.rating[0] <= 9.9
    assert ratings.rating[1] == RATINGS[-2]


def test_the_empty_grid_has_no_first_step():
    assert not rate(np.zeros((1, 81), np.uint8)).counts.any()


def test_techniques_are_found_by_name():
    assert technique_named("X Wing") is technique_named("x-wing") is Technique.X_WING
    with pytest.raises(BadInput, match="swordfish"):
        technique_named("sword")
