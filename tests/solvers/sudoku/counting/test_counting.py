from math import factorial

import numpy as np
import pytest

from gridwright_solvers.sudoku.counting.bands import band_classes, completions, count_grids
from gridwright_solvers.sudoku.counting.burnside import fixed_grids
from gridwright_solvers.sudoku.counting.distinct import distinct_grids
from gridwright_solvers.sudoku.counting.symmetries import conjugacy_classes, group_order
from gridwright_solvers.sudoku.shapes import CLASSIC, Shape
from gridwright_solvers.sudoku.solving import solve
from tests.oracles.census import full_grids

SMALL = [Shape(2, 2), Shape(2, 3)]


def burnside(shape):
    fixed = sum(each.size * fixed_grids(shape, each.symmetry) for each in conjugacy_classes(shape))
    return divmod(fixed, group_order(shape))


def renamed(grids, size):
    """With digits renamed so that the first row is in order."""
    names = grids[:, :size].argsort(axis=1).astype(np.uint8) + 1
    return np.take_along_axis(names, grids - 1, axis=1)


@pytest.mark.parametrize("shape", SMALL)
def test_small_grids_agree_with_listing_them(shape):
    listed = full_grids(shape.box_rows, shape.box_cols)
    assert count_grids(shape) == len(listed) * factorial(shape.size)


def test_published_numbers_of_grids():
    assert [count_grids(shape) for shape in SMALL] == [288, 28_200_960]
    assert count_grids(CLASSIC) == 6_670_903_752_021_072_936_960
    assert len(band_classes(CLASSIC)) == 44
    assert sum(each.bands for each in band_classes(CLASSIC)) == 2_612_736


@pytest.mark.parametrize("shape", SMALL)
def test_each_band_has_the_completions_that_the_solver_finds(shape):
    for each in band_classes(shape):
        puzzle = np.pad(
            np.array([each.band], np.uint8), ((0, 0), (0, shape.cells - len(each.band)))
        )
        assert solve(puzzle, shape, limit=10_000).counts[0] == completions(shape, each.band)


@pytest.mark.parametrize("shape", SMALL)
def test_each_class_fixes_the_grids_that_listing_finds(shape):
    grids = np.array(full_grids(shape.box_rows, shape.box_cols), np.uint8)
    for each in conjugacy_classes(shape):
        moved = renamed(grids[:, each.symmetry.cells()], shape.size)
        assert fixed_grids(shape, each.symmetry) == (moved == grids).all(axis=1).sum()


def test_classes_partition_the_group():
    for shape in (*SMALL, CLASSIC):
        assert sum(each.size for each in conjugacy_classes(shape)) == group_order(shape)
    assert (len(conjugacy_classes(CLASSIC)), group_order(CLASSIC)) == (275, 3_359_232)


@pytest.mark.parametrize(("shape", "expected"), [(SMALL[0], 2), (SMALL[1], 49)])
def test_burnside_agrees_with_the_orbits_themselves(shape, expected):
    assert burnside(shape) == (expected, 0)
    grids = set(map(tuple, distinct_grids(shape).tolist()))
    assert len(grids) == expected
    assert grids <= set(full_grids(shape.box_rows, shape.box_cols))


def test_the_symmetry_that_fixes_most_9x9_grids():
    sized = [each.symmetry for each in conjugacy_classes(CLASSIC) if each.size == 972]
    assert max(fixed_grids(CLASSIC, symmetry) for symmetry in sized) == 449_445_888


@pytest.mark.long
def test_essentially_different_9x9_grids():
    assert burnside(CLASSIC) == (5_472_730_538, 0)
