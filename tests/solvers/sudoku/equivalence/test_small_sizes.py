from math import factorial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.any_size.random_grids import draw_grids
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.equivalence.renaming import renamings
from gridwright_solvers.sudoku.shapes import Shape, shifted_grid, unit_name, units
from tests.oracles.any_size import solutions, solves
from tests.oracles.minlex import minlex

FOUR, SIX = Shape(2, 2), Shape(2, 3)
SHAPES, SEEDS = st.sampled_from([FOUR, SIX, Shape(3, 2)]), st.integers(0, 2**62)


@given(SHAPES, SEEDS, st.floats(0, 1), st.booleans())
def test_the_form_is_the_oracles_in_any_disguise(shape, seed, share, clashing):
    grids, orders = draw_grids(shape, seed, [0])
    puzzles = (np.sort(grids) if clashing else grids) * (orders < share * shape.cells)
    form, automorphisms = minlex(puzzles[0], *shape)
    for seen in puzzles, disguise(puzzles, seed, [1], shape=shape):
        found = canonical(seen, shape)
        assert (found.forms[0].tolist(), found.automorphisms[0]) == (form.tolist(), automorphisms)


@pytest.mark.parametrize(
    ("shape", "moves", "kinds", "grids"), [(FOUR, 128, 2, 288), (SIX, 3456, 49, 28_200_960)]
)
def test_the_published_counts_of_grids(shape, moves, kinds, grids):
    forms = np.unique(canonical(draw_grids(shape, 1, range(6000))[0]).forms, axis=0)
    assert len(forms) == kinds
    assert sum(moves * factorial(shape.size) // canonical(forms).automorphisms) == grids


def test_the_published_counts_of_minimal_4x4_puzzles():
    grids = np.unique(canonical(np.array(list(solutions([0] * 16, *FOUR)))).forms, axis=0)
    subsets = np.arange(2**16)[:, None] >> np.arange(16) & 1
    puzzles = (grids[:, None] * subsets[subsets.sum(axis=1) <= 7]).reshape(-1, 16)
    found = solving.solve(puzzles)
    puzzles, grids = puzzles[found.counts == 1], found.first[found.counts == 1]
    minimal = puzzles[solving.minimality(puzzles, grids).minimal]
    forms = np.unique(canonical(minimal).forms, axis=0)
    assert np.bincount(np.count_nonzero(forms, axis=1)).tolist() == [0, 0, 0, 0, 13, 22, 1]
    assert sum(128 * 24 // canonical(forms).automorphisms) == 85_632


@given(SHAPES, SEEDS)
def test_a_disguise_keeps_the_boxes_and_can_be_undone_and_named(shape, seed):
    grids = draw_grids(shape, seed, [0])[0]
    moved = disguise(grids, seed, [7], shape=shape)
    assert solves(moved[0], moved[0], *shape)
    assert np.array_equal(disguise(moved, seed, [7], True, shape), grids)
    (renaming,) = renamings(seed, np.array([7]), shape=shape)
    assert moved[0, renaming.cells].tolist() == [renaming.digits[digit] for digit in grids[0]]
    members = {unit_name(unit, shape): set(cells) for unit, cells in enumerate(units(shape))}
    for name, cells in members.items():
        assert members[renaming.words(name)] == {renaming.cells[cell] for cell in cells}


def test_every_disguise_of_a_4x4_puzzle_comes_up():
    puzzle = shifted_grid(FOUR) * np.isin(np.arange(16), [0, 1, 2, 6, 11])
    forms = disguise(np.tile(puzzle, (60_000, 1)), 1, range(60_000))
    assert len(set(map(bytes, forms))) * canonical(puzzle[None]).automorphisms[0] == 128 * 24


def test_a_larger_size_is_refused():
    with pytest.raises(BadInput, match="for 4×4, 6×6 and 9×9 puzzles only, not 16×16"):
        canonical(np.zeros((1, 256), np.uint8))
