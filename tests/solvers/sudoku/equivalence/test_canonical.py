import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.any_size.random_grids import draw_grids
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.equivalence.minlex.search import MinlexScratch, least_forms
from gridwright_solvers.sudoku.shapes import CLASSIC, from_text, shifted_grid, to_text
from tests.oracles.any_size import solves
from tests.oracles.minlex import minlex

GRIDS, ORDERS = draw_grids(CLASSIC, 1, range(200))
CELLS, IDS = np.arange(81), np.arange(200)
SHIFTED = shifted_grid(CLASSIC)
MOST_SYMMETRIC = from_text(
    "123456789456789123789123456231564897564897231897231564312645978645978312978312645"
)

CASES = {
    "a few clues": GRIDS[0] * (ORDERS[0] < 14),
    "a puzzle": GRIDS[1] * (ORDERS[1] < 25),
    "one blank": GRIDS[2] * (ORDERS[2] < 80),
    "a full grid": GRIDS[3],
    "a symmetric grid": SHIFTED,
    "a symmetric puzzle": SHIFTED * (CELLS % 2 == 0),
    "clashing clues": GRIDS[4] % 3,
    "full but wrong": np.roll(GRIDS[5], 1),
    "wrong in its boxes alone": np.roll(GRIDS[6], 9),
}


def agrees_with_the_oracle(puzzle):
    (form,), (automorphisms,) = canonical(puzzle[None])
    expected, symmetries = minlex(puzzle)
    return (to_text(form), automorphisms) == (to_text(expected), symmetries)


@pytest.mark.parametrize("name", CASES)
def test_against_trying_every_symmetry(name):
    assert agrees_with_the_oracle(CASES[name])


@pytest.mark.long
def test_many_against_trying_every_symmetry():
    for clues in range(2, 82):
        assert agrees_with_the_oracle(GRIDS[clues] * (ORDERS[clues] < clues))


def test_known_numbers_of_automorphisms():
    grids = np.stack([CELLS * 0, CELLS * 0 + 1, CELLS == 40, MOST_SYMMETRIC])
    assert canonical(grids).automorphisms.tolist() == [3_359_232, 3_359_232, 3_359_232 // 81, 648]


@given(st.integers(0, 199), st.integers(0, 81), st.integers(0, 2**63 - 1))
def test_no_disguise_changes_the_form(number, clues, seed):
    puzzle = GRIDS[number] * (ORDERS[number] < clues)
    disguised = disguise(np.tile(puzzle, (5, 1)), seed, range(5))
    forms, automorphisms = canonical(np.vstack([puzzle, disguised]))
    assert (forms == forms[0]).all()
    assert (automorphisms == automorphisms[0]).all()
    assert np.array_equal(canonical(forms).forms, forms)


def test_no_disguise_changes_the_form_of_a_full_grid():
    assert np.array_equal(canonical(disguise(GRIDS, 1, IDS)).forms, canonical(GRIDS).forms)


def test_the_kernel_returns_often_among_the_slowest_grids():
    grids = disguise(np.tile(MOST_SYMMETRIC, (10_001, 1)), 1, range(10_001))
    forms, automorphisms = np.zeros_like(grids), np.zeros(len(grids), np.int64)
    done = least_forms(grids, forms, automorphisms, MinlexScratch.new())
    assert 0 < done < len(grids)
    assert (forms[:done] == MOST_SYMMETRIC).all()
    assert (automorphisms[:done] == 648).all()


def test_a_disguised_solution_solves_the_disguised_puzzle():
    puzzles, grids = disguise(GRIDS * (ORDERS < 30), 5, IDS), disguise(GRIDS, 5, IDS)
    assert all(solves(grid, puzzle, 3, 3) for grid, puzzle in zip(grids, puzzles, strict=True))
    assert np.array_equal(disguise(GRIDS[7:8], 5, [7])[0], grids[7])
    assert np.array_equal(disguise(grids, 5, IDS, undo=True), GRIDS)


def test_disguises_reach_every_cell_digit_and_direction():
    pairs = disguise(np.tile(CELLS < 2, (20_000, 1)), 1, range(20_000))
    assert len({(cell, pairs[row, cell]) for row, cell in np.argwhere(pairs)}) == 81 * 9
    assert len(np.unique(pairs > 0, axis=0)) == 2 * 81


@pytest.mark.parametrize(("name", "column"), [("puzzles.csv", "puzzle"), ("grids.csv", "grid")])
def test_published_forms(reference_data, name, column):
    text = (reference_data / "sudoku/canonical" / name).read_text()
    rows = list(csv.DictReader(text.splitlines()))
    forms, automorphisms = canonical(np.array([from_text(row[column]) for row in rows]))
    assert list(map(to_text, forms)) == [row["minlex"] for row in rows]
    if "automorphisms" in rows[0]:
        assert automorphisms.tolist() == [int(row["automorphisms"]) for row in rows]


def test_edge_batches():
    assert canonical(np.zeros((0, 81), np.uint8)).forms.shape == (0, 81)
    for batch in (np.full((1, 81), 10), np.zeros((1, 256))):
        with pytest.raises(BadInput):
            canonical(batch)
