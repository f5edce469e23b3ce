"""The levels from 9.0: their trails, their proofs, and their agreement with Sudoku Explainer."""

import csv
import hashlib
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.accelerate.bitsets import fill, members_of
from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.rating.board import NOTHING, new_boards
from gridwright_solvers.sudoku.rating.explain import explain
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.nested import records
from gridwright_solvers.sudoku.rating.nested.levels import PASSES
from gridwright_solvers.sudoku.rating.nested.search import Space, lay_wanted
from gridwright_solvers.sudoku.rating.techniques import FIRST_TOP, Technique
from gridwright_solvers.sudoku.rating.words import Candidate
from tests.oracles import nested as oracle
from tests.oracles import rating
from tests.solvers.sudoku.rating.examples import MONSTER, PUZZLES, grids

HARD_FILES = ["hard/random-9", "hard/clue18", "hard/eleven", "hard/depth-3", "rated/hardest"]


def reference(folder, name, every):
    """Some of a file's puzzles from 9.0, and Sudoku Explainer's columns for them."""
    with (folder / "sudoku" / f"{name}.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if float(row["er"]) >= 9][every // 2 :: every]
    known = {
        x: np.array([float(row[x]) for row in rows]) for x in ("er", "ep", "ed") if x in rows[0]
    }
    return grids(*(row["puzzle"] for row in rows)), known


def replay(puzzle, **options):
    """Check that each step is true, and that each proof from 9.0 holds. Returns the steps."""
    _, (steps,) = explain(puzzle[None], **options)
    marks, solution = rating.pencil_marks(puzzle), solve(puzzle[None]).first[0]
    for step in steps:
        if step.technique in PASSES:
            (conclusion,) = step.removed or [step.placed]
            assert oracle.proven(marks, step.reason) == (*conclusion, bool(step.placed))
            assert step.technique.ratings[0] <= step.rating <= step.technique.ratings[1]
            assert all(f"r{cell // 9 + 1}c{cell % 9 + 1}" in step.reason for cell in step.cells)
        for cell, digit in step.removed:
            assert solution[cell] != digit
            marks[cell].remove(digit)
        if step.placed:
            assert solution[step.placed.cell] == step.placed.digit
            rating.place(marks, *step.placed)
    return steps


def survivors(number, on, rules, *, sketch):
    """What the kernel's trail leaves of the monster's candidates, and the assumption as a fact."""
    space = Space.new()
    records.set_up(*space, new_boards(MONSTER), 0)
    search, candidates = space.searches[0], space.tables[0]["candidate"].tolist()
    fill(search["wanted"][on], [number])
    fill(search["wanted"][1 - on], [])
    lay_wanted(space, rules, sketch=sketch)
    trail = search["trails"][2 * number + on]
    left = set(members_of(search["alive"])) - set(members_of(trail["sets"][0]))
    named = {Candidate.numbered(candidates[each]) for each in left}
    return named if trail["clash"] == NOTHING else None, (
        *Candidate.numbered(candidates[number]),
        on,
    )


def assert_trail_is_the_oracles(number, on, rules):
    left, fact = survivors(number, on, rules, sketch=False)
    assert left == oracle.settled(rating.pencil_marks(MONSTER[0]), fact, oracle.RULES[rules])
    assert left == survivors(number, on, rules, sketch=rules < records.DYNAMIC)[0]


NUMBERS = range(len(oracle.candidates(rating.pencil_marks(MONSTER[0]))))


@settings(max_examples=15)
@given(st.sampled_from(NUMBERS), st.integers(0, 1), st.integers(0, records.MULTIPLES))
def test_a_trail_has_all_that_follows_and_no_more(number, on, rules):
    assert_trail_is_the_oracles(number, on, rules)


@pytest.mark.long
@pytest.mark.parametrize("rules", range(records.DYNAMIC + 1))
def test_so_does_a_sweep_of_trails(rules):
    for number in NUMBERS[:: 20 if rules == records.DYNAMIC else 2]:
        assert_trail_is_the_oracles(number, 1, rules)


def test_the_easter_monster_has_its_published_rating():
    ratings = rate(MONSTER)
    assert (ratings.rating[0], ratings.technique[0]) == (11.6, Technique.NESTED_MULTIPLE_CHAIN)
    assert not ratings.lower_bound[0]


def test_proofs_hold_and_never_change():
    """Datasets store the steps, and `verify` compares them."""
    steps = replay(MONSTER[0])
    assert {*list(PASSES)[:3]} <= {step.technique for step in steps}
    assert hashlib.sha256(repr(steps).encode()).hexdigest()[:16] == "9e4a692c6298f3af"


@pytest.mark.parametrize(
    "inner",
    [
        records.SINGLES,
        pytest.param(records.PATTERNS, marks=pytest.mark.slow),
        pytest.param(records.CHAINS, marks=pytest.mark.long),
    ],
)
def test_so_do_those_of_each_pass_of_the_last_level(monkeypatch, inner):
    for technique in PASSES:
        monkeypatch.setitem(PASSES, technique, [])
    monkeypatch.setitem(PASSES, Technique.NESTED_DYNAMIC_CHAIN, [records.DYNAMIC + inner])
    (step,) = replay(MONSTER[0], most_steps=1)
    assert step.technique == Technique.NESTED_DYNAMIC_CHAIN
    assert "[" in step.reason


@pytest.mark.parametrize(
    ("ceiling", "bound"), [(8.9, 9.0), (9.0, 9.5), (9.4, 9.5), (9.9, 10.8), (11.2, 11.3)]
)
def test_a_ceiling_gives_a_marked_bound_above_it(ceiling, bound):
    ratings = rate(MONSTER, ceiling)
    assert (ratings.lower_bound[0], ratings.technique[0]) == (True, Technique.BEYOND)
    assert ratings.rating[0] == bound


def test_a_position_with_too_many_candidates_is_only_known_to_be_beyond_dynamic_chains():
    ratings = rate(np.zeros((1, 81), np.uint8))
    assert (ratings.rating[0], ratings.lower_bound[0]) == (9.0, True)


def test_a_checkpoint_can_end_a_search_in_its_midst(monkeypatch):
    for technique in PASSES:
        monkeypatch.setitem(PASSES, technique, [records.DYNAMIC + records.CHAINS])
    calls = count(-40)  # more than there are rungs
    with pytest.raises(ZeroDivisionError):
        rate(MONSTER, most_steps=1, checkpoint=lambda: 1 / next(calls))


def test_what_dynamic_chains_can_rate_needs_no_nested_search(monkeypatch):
    monkeypatch.delattr(Space, "new")
    for ours, released in zip(rate(PUZZLES), rate(PUZZLES, top=FIRST_TOP), strict=True):
        np.testing.assert_array_equal(ours, released)


@pytest.mark.parametrize(
    ("name", "every"),
    [
        ("hard/clue18", 12),
        *(pytest.param(name, 100, marks=pytest.mark.slow) for name in HARD_FILES[2:4]),
        *(pytest.param(name, 1, marks=pytest.mark.long) for name in HARD_FILES),
    ],
)
def test_ratings_are_sudoku_explainers(reference_data, name, every):
    puzzles, known = reference(reference_data, name, every)
    ours = rate(puzzles)
    assert not ours.lower_bound.any()
    for column, theirs in known.items():
        tenths = np.rint(10 * abs(getattr(ours, "rating" if column == "er" else column) - theirs))
        allowed = known["er"] > 10.3
        assert (tenths <= allowed).mean() >= 0.97
        assert (tenths == 0).mean() >= 0.8


@pytest.mark.long
@pytest.mark.parametrize("name", HARD_FILES)
def test_a_sweep_of_proofs_holds(reference_data, name):
    for puzzle in reference(reference_data, name, 50)[0]:
        assert len(replay(puzzle)) >= np.count_nonzero(puzzle == 0)
