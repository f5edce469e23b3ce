import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.equivalence.renaming import renamings
from gridwright_solvers.sudoku.rating.explain import explain
from gridwright_solvers.sudoku.shapes import CLASSIC, shifted_grid, unit_name, units
from tests.solvers.sudoku.rating.examples import PUZZLES

GRID = shifted_grid(CLASSIC)
IDS = st.integers(0, 2**62)


def one(seed, number, undo=False):
    return next(renamings(seed, np.array([number]), undo))


@given(IDS, IDS, st.booleans())
def test_cells_and_digits_go_where_the_disguise_takes_them(seed, number, undo):
    renaming = one(seed, number, undo)
    for cell in range(81):
        alone = GRID * (np.arange(81) == cell)
        moved = disguise(alone[None], seed, [number], undo)[0]
        assert moved.nonzero()[0].tolist() == [renaming.cells[cell]]
        assert moved.max() == renaming.digits[GRID[cell]]


@given(IDS, IDS)
def test_a_unit_is_named_for_where_its_cells_go(seed, number):
    renaming = one(seed, number)
    members = {
        unit_name(unit, CLASSIC): set(cells) for unit, cells in enumerate(units(CLASSIC).tolist())
    }
    for name, cells in members.items():
        assert members[renaming.words(name)] == {renaming.cells[cell] for cell in cells}
    kind, *numbers = re.findall(r"row|column|\d", renaming.words("rows 2, 4 and 9"))
    assert [f"{kind} {n}" for n in numbers] == [renaming.words(f"row {n}") for n in "249"]


def test_every_techniques_words_come_back_and_every_number_in_them_is_a_name():
    """A number that counted something would be taken for a digit, and is not a step's own."""
    steps = [step for solution in explain(PUZZLES)[1] for step in solution]
    there, back = one(1, 2), one(1, 2, undo=True)
    assert [back.words(there.words(step.reason)) for step in steps] == [s.reason for s in steps]
    for step in steps:
        assert not re.search(
            r"\d\d|0|\b\d (cells|digits|places|units|rows|columns|steps)", step.reason
        )
