"""Climbs: what they promise of their finds, and that they never change."""

import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.hunting.climb import Quarry, climb
from gridwright_solvers.sudoku.hunting.neighbours import made_unique, without_a_clue
from gridwright_solvers.sudoku.hunting.resistance import resistance
from gridwright_solvers.sudoku.nine.generate import generate
from gridwright_solvers.sudoku.nine.minimal import is_minimal
from gridwright_solvers.sudoku.nine.solve import count_solutions
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.shapes import from_text
from tests.processors import PLAIN, printed_on

HARD = from_text(
    "..14.....6....7.9.....8....7.9.1.5.........3..2...4..7..53...7..4..7.8..3....6..2"
)
EASY = Quarry(2.6, 4.4, 6)


def digest(array):
    return hashlib.sha256(array.tobytes()).hexdigest()[:16]


def fingerprint():
    near = made_unique(without_a_clue(HARD[None]))
    return digest(near) + digest(resistance(near, 200))


@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.integers(0, 2**63 - 1), st.sampled_from(["random", "puzzle", "grid"]), st.integers(0, 2))
def test_finds_are_unique_minimal_in_range_and_new(seed, origin, lap):
    puzzles, grids = generate(seed, 0, 1)
    found = climb(EASY, seed, 3, {"puzzle": puzzles[0], "grid": grids[0]}.get(origin), lap)
    assert count_solutions(found.puzzles).tolist() == [1] * EASY.most
    assert is_minimal(found.puzzles).all()
    ratings = rate(found.puzzles).rating
    assert ratings.tolist() == found.ratings.rating.tolist()
    assert EASY.lowest <= ratings.min() <= ratings.max() <= EASY.highest
    forms = canonical(np.concatenate([found.puzzles, puzzles])).forms
    assert len(np.unique(forms, axis=0)) == EASY.most + 1


def test_a_climb_can_be_cancelled():
    def cancel():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        climb(EASY, 1, 0, checkpoint=cancel)


def test_climbs_by_rating_never_change():
    assert digest(climb(EASY, 7, 2).puzzles) == "a11dbf9ec4bf4120"
    assert digest(climb(EASY, 7, 2, HARD, lap=2).puzzles) == "f3501d6ac562a6a2"


@pytest.mark.slow
def test_climbs_by_resistance_never_change():
    assert fingerprint() == "8d49942cfd79d725389d799254a692f7"
    assert digest(climb(Quarry(9.8, 12.0, 3), 1, 0).puzzles) == "34f1c8aacfce8712"
    assert digest(climb(Quarry(9.4, 9.6, 3), 1, 0, HARD, lap=1).puzzles) == "bcee84e0f980cd54"


@pytest.mark.long
@pytest.mark.parametrize(
    "processor",
    [
        PLAIN,
        {"GRIDWRIGHT_LANES": "8"},
    ],
    ids=["4 lanes, no AVX, bounds checked", "8 lanes"],
)
def test_every_processor_gives_the_same_scores(processor):
    assert printed_on(processor, fingerprint) == fingerprint()
