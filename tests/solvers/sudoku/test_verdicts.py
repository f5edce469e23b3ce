import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.sudoku.any_size.cover_search import Solutions
from gridwright_solvers.sudoku.reasons import solves, why_none
from gridwright_solvers.sudoku.shapes import CLASSIC, cell_name, from_text, shape_of_size, units
from gridwright_solvers.sudoku.verdicts import STATUSES, judge, statuses_of
from tests.oracles.puzzle_files import made_up

UNIQUE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
RECTANGLE = "53467891267219534819834256785976.42.42685.79.713924856961537284287419635345286179"


def verdict(text):
    statuses, _, reasons, cells = judge(from_text(text)[None], CLASSIC)
    return STATUSES[statuses[0]], reasons[0], [cell_name(c, CLASSIC) for c in cells[0].nonzero()[0]]


def test_a_unique_puzzle_needs_no_reason():
    assert verdict(UNIQUE) == ("unique", None, [])


def test_a_rectangle_is_named():
    status, reason, cells = verdict(RECTANGLE)
    assert (status, cells) == ("multiple", ["r4c6", "r4c9", "r5c6", "r5c9"])
    assert "rectangle" in reason


def test_too_few_digits_and_too_few_clues_are_named():
    assert "7 different digits" in verdict(UNIQUE.replace("8", ".").replace("9", "."))[1]
    assert "16 clues" in verdict("123456789456789.2".ljust(81, "."))[1]
    assert "spreadsheet" in verdict("123456789456789".ljust(81, "."))[1]


def test_clashing_clues_are_named():
    status, reason, cells = verdict("535" + UNIQUE[3:])
    assert (status, cells) == ("none", ["r1c1", "r1c3"])
    assert "row 1 has 5 at r1c1 and r1c3" in reason


def test_a_puzzle_can_have_no_solution_without_a_clash():
    status, reason, cells = verdict("531" + UNIQUE[3:])
    assert (status, cells) == ("none", [])
    assert "no two clues clash" in reason


def test_a_spent_budget_is_never_reported_as_no_solution():
    found = Solutions(np.array([0, 1, 2]), None, None, np.zeros(3, bool))
    assert [STATUSES[status] for status in statuses_of(found)] == ["undecided"] * 2 + ["multiple"]


@pytest.mark.parametrize("size", [4, 6, 9, 16])
@given(seed=st.integers(0, 99), cell=st.integers(0, 999), digit=st.integers(0, 99))
def test_clashes_are_those_that_comparing_every_pair_finds(size, seed, cell, digit):
    shape = shape_of_size(size)
    puzzle, solution = map(from_text, made_up(seed, size))
    changed = puzzle.copy()
    changed[cell % shape.cells] = digit % size + 1
    pairs = [(a, b) for unit in units(shape).tolist() for a in unit for b in unit if a != b]
    clashing = {a for a, b in pairs if changed[a] == changed[b] != 0}
    assert set(why_none(changed[None], shape).cells[0].nonzero()[0]) == clashing
    keeps = changed[cell % shape.cells] == solution[cell % shape.cells]
    assert solves(solution[None], changed[None], shape)[0] == keeps
    assert not solves(changed[None], changed[None], shape)[0]
