"""Every step is true, is the easiest there is, and gives a reason that holds."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.sudoku.nine.generate import generate
from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.rating.explain import Deduction, explain
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.reach import BLOCK
from gridwright_solvers.sudoku.rating.techniques import FIRST_TOP, Technique, technique_named
from gridwright_solvers.sudoku.rating.words import Candidate
from tests.oracles import rating as oracle
from tests.solvers.sudoku.rating.examples import LABELS, MONSTER, PUZZLES

FACT = re.compile(r"r(\d)c(\d) is (not )?(\d)")
CYCLES = (Technique.X_CYCLE, Technique.Y_CYCLE, Technique.MIXED_CYCLE)


def assert_sound(puzzles):
    solutions = solve(puzzles).first

    def watch(row, board):
        step, truth = board["step"], solutions[row].astype(np.int64) - 1
        assert not (step["removed"] >> truth & 1).any()
        assert step["placed"] < 0 or truth[step["placed"] // 9] == step["placed"] % 9

    rate(puzzles, watch=watch)


@given(st.integers(0, 2**32))
def test_no_deduction_removes_the_true_digit(seed):
    assert_sound(generate(seed, 0, 10).puzzles)


@given(st.randoms(use_true_random=False), st.integers(0, 2))
def test_nor_does_a_rare_one_in_disguise_and_with_more_clues(random, extra_clues):
    def lines():
        return [3 * b + i for b in random.sample(range(3), 3) for i in random.sample(range(3), 3)]

    puzzles = PUZZLES[random.randrange(15, 19) :: 4].copy()
    cells = random.sample(range(81), extra_clues)
    puzzles[:, cells] = solve(puzzles).first[:, cells]
    squares = puzzles.reshape(-1, 9, 9)[:, lines()][:, :, lines()].swapaxes(1, 2)
    relabel = np.array([0, *random.sample(range(1, 10), 9)], np.uint8)
    assert_sound(relabel[squares.reshape(-1, 81)])


@pytest.mark.parametrize("puzzle", PUZZLES, ids=LABELS)
def test_steps_agree_with_the_oracle(puzzle):
    assert replay(puzzle) == {}


def test_a_unit_and_its_digits_never_run_together():
    for steps in explain(PUZZLES)[1]:
        for step in steps:
            assert not re.search(r"(box|row|column) \d, \d", step.reason), step.reason


def test_digits_that_leave_the_same_cells_are_named_together():
    removed = [Candidate(0, 2), Candidate(0, 5), Candidate(0, 7), Candidate(1, 7)]
    step = Deduction(Technique.HIDDEN_PAIR, 3.4, [0, 1], None, removed, "")
    assert step.outcome == "Remove 2 and 5 from r1c1; 7 from r1c1 and r1c2."


def test_steps_stop_short_beyond_the_top():
    assert replay(MONSTER[0], top=FIRST_TOP)


def test_chains_are_found_among_more_candidates_than_a_block_holds():
    random = np.random.default_rng(1)
    truth = generate(4, 0, 20).solutions.astype(np.int64) - 1
    crowded = random.random(truth.shape) < 0.55
    marks = np.where(crowded, 0b111_111_111, 0)
    marks |= 1 << truth | 1 << (truth + random.integers(1, 9, truth.shape)) % 9
    _, explained = explain(0 * truth, marks=marks.astype(np.int16), top=FIRST_TOP, most_steps=25)
    checked = set()
    for given_marks, steps in zip(marks.tolist(), explained, strict=True):
        left = {cell: {d + 1 for d in each_bit(digits)} for cell, digits in enumerate(given_marks)}
        for step in steps:
            is_chain = Technique.X_CYCLE <= step.technique != Technique.ALIGNED_TRIPLE
            if is_chain and step.technique not in checked and sum(map(len, left.values())) > BLOCK:
                assert_shortest(step, left)
                assert_proof_holds(step, left)
                checked.add(step.technique)
            for cell, digit in step.removed:
                left[cell].remove(digit)
            if step.placed:
                oracle.place(left, *step.placed)
    assert checked >= {Technique.X_CHAIN, Technique.FORCING_CHAIN, Technique.MULTIPLE_CHAIN}


@pytest.mark.long
def test_a_sweep_of_puzzles_is_sound():
    assert_sound(generate(1, 0, 30_000).puzzles)


@pytest.mark.long
def test_a_sweep_of_puzzles_agrees_with_the_oracle():
    for puzzle in generate(2, 0, 300).puzzles:
        assert replay(puzzle) == {}


def replay(puzzle, **options):
    """Check each step against the oracle's own pencil marks, and return what is left of them."""
    _, (steps,) = explain(puzzle[None], **options)
    marks, solution = oracle.pencil_marks(puzzle), solve(puzzle[None]).first[0]
    for step in steps:
        assert bool(step.placed) != bool(step.removed)
        assert set(step.cells) <= marks.keys()
        assert all(f"r{cell // 9 + 1}c{cell % 9 + 1}" in str(step) for cell in step.cells)
        assert_easiest(step, marks)
        if step.technique >= Technique.X_CYCLE:
            assert_shortest(step, marks)
        if step.technique >= Technique.X_CYCLE and step.technique != Technique.ALIGNED_TRIPLE:
            assert_proof_holds(step, marks)
        for cell, digit in step.removed:
            assert solution[cell] != digit
            marks[cell].remove(digit)
        if step.placed:
            assert solution[step.placed.cell] == step.placed.digit
            oracle.place(marks, *step.placed)
    return marks


def assert_easiest(step, marks):
    for label, find in oracle.LADDER.items():
        if technique_named(label) < step.technique:
            assert not any(find(marks)), f"{label} was overlooked for {step}"
        elif label == step.technique.label:
            assert set(step.removed or [step.placed]) <= set(find(marks))
    if step.technique == Technique.HIDDEN_SINGLE:
        assert step.rating == (1.2 if any(oracle.hidden_singles(marks, oracle.BOXES)) else 1.5)
    if step.rating > 4.5:
        assert not any(oracle.rectangles_with_one_guardian(marks))


def assert_shortest(step, marks):
    for technique, base in (Technique.X_CHAIN, 6.6), (Technique.FORCING_CHAIN, 7.0):
        lengths = oracle.forcing_chains(technique == Technique.FORCING_CHAIN, marks)
        if lengths:
            easiest = round(base + oracle.length_surcharge(min(lengths.values())), 1)
            assert step.technique <= Technique.FORCING_CHAIN
            assert step.rating == easiest if step.technique == technique else step.rating <= easiest


def assert_proof_holds(step, marks):
    """Read the proof back from its words, and check each link and the conclusion."""
    sentences = re.findall(r"If ([^.]*)\.", re.sub(r" \([^)]*\)", "", step.reason))
    branches = [
        [(9 * int(r) + int(c) - 10, int(digit), not off) for r, c, off, digit in FACT.findall(text)]
        for text in sentences
    ]
    remembers = step.technique in (Technique.NISHIO, Technique.DYNAMIC_CHAIN)
    for facts in branches:
        for index in range(1, len(facts)):
            assert oracle.follows(marks, facts[index], facts[0 if remembers else index - 1 : index])
    first = branches[0]
    proven = [(*step.placed, True)] if step.placed else [(*gone, False) for gone in step.removed]
    if step.technique in CYCLES:
        assert first[0] == first[-1]
        for fact in proven:
            assert oracle.follows(marks, fact, first)
            assert oracle.follows(marks, fact, [opposite(link) for link in first])
    elif len(branches) == 1:
        assert opposite(first[-1]) in first
        assert proven == [opposite(first[0])]
    else:
        cases = {facts[0] for facts in branches}
        constraints = oracle.constraints(marks, *first[0][:2])
        complete = [{(*member, True) for member in members} for members in constraints]
        assert cases in [*complete, {first[0], opposite(first[0])}]
        assert {facts[-1] for facts in branches} == set(proven)
        surcharge = oracle.length_surcharge(sum(map(len, branches)))
        assert step.rating == round(step.technique.ratings[0] + surcharge, 1)


def opposite(fact):
    return (*fact[:2], not fact[2])
