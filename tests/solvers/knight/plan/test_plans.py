"""Lookups, reshaping, expansion and storage, on arbitrary plans that need not be tours."""

import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.knight.check.plans import series
from gridwright_solvers.knight.check.series import Residue, Series
from gridwright_solvers.knight.plan import array_lookup, as_json
from gridwright_solvers.knight.plan.blocks import Blocks
from gridwright_solvers.knight.plan.expand import expand
from gridwright_solvers.knight.plan.lookup import square_at, step_at
from gridwright_solvers.knight.plan.nodes import Box, Loop, Run, piece, repeat
from gridwright_solvers.knight.plan.reshape import backwards, mirrored, stretch, transposed
from tests.oracles.plans import unrolled

vectors = st.tuples(st.integers(-6, 6), st.integers(-6, 6))


@st.composite
def loops(draw, children):
    turns = draw(st.integers(1, 3))
    runs = []
    for child in draw(st.lists(children, min_size=1, max_size=2)):
        growth = draw(st.integers(-1, 1))
        count = draw(st.integers(1, 3)) + (turns - 1) * (growth < 0)
        stride = draw(vectors.filter(any))
        runs.append(Run(child, draw(vectors), count, stride, draw(vectors), growth))
    return Loop(tuple(runs), turns)


pieces = st.lists(vectors, min_size=1, max_size=3, unique=True).map(piece)
plans = loops(pieces | loops(pieces))


@given(plans)
@settings(max_examples=40)
def test_array_lookups_agree_with_unrolling(plan):
    squares = np.array(unrolled(plan))
    steps = np.arange(plan.length)[::-1]
    assert np.array_equal(array_lookup.squares_at(plan, steps), squares[steps])
    assert np.array_equal(squares[array_lookup.steps_at(plan, squares)], squares)
    beside = squares + np.array([0, 1])
    is_visited = (beside[:, None] == squares).all(axis=2).any(axis=1)
    assert np.array_equal(array_lookup.steps_at(plan, beside) >= 0, is_visited)


@given(plans)
def test_lookups_agree_with_unrolling(plan):
    squares = unrolled(plan)
    assert (plan.length, plan.first, plan.last) == (len(squares), squares[0], squares[-1])
    assert plan.box == Box.around(squares)
    for step in range(0, len(squares), 7):
        assert square_at(plan, step) == squares[step]
        assert squares[step_at(plan, squares[step])] == squares[step]
    for square in (0, 0), (3, -2), (1000, 0):
        assert (step_at(plan, square) is not None) == (square in squares)


@given(plans, st.data())
def test_any_stretch_expands_to_the_same_squares(plan, data):
    squares = unrolled(plan)
    start, stop = sorted(data.draw(st.integers(0, len(squares))) for _ in range(2))
    part = stretch(plan, start, stop)
    assert (unrolled(part) if part else []) == squares[start:stop]
    for order in "CF":
        assert list(map(tuple, expand(plan, start, stop, order=order))) == squares[start:stop]


@pytest.mark.parametrize("length", [3, 8191, 8193, 20_000])
@pytest.mark.parametrize("order", "CF")
def test_long_runs_expand_across_blocks(length, order):
    line = repeat(piece([(0, 0)]), length, (0, 1))
    squares = expand(repeat(line, 70_000 // length, (5, -1)), order=order)
    assert squares.tolist() == [
        [5 * copy, at - copy] for copy in range(70_000 // length) for at in range(length)
    ]


@settings(max_examples=25)
@given(plans)
def test_reshaping(plan):
    squares = unrolled(plan)
    assert unrolled(backwards(plan)) == squares[::-1]
    assert unrolled(transposed(plan)) == [(col, row) for row, col in squares]
    assert unrolled(mirrored(plan, 1, 10)) == [(row, 9 - col) for row, col in squares]


@settings(max_examples=25)
@given(plans)
def test_the_series_counts_each_visit(plan):
    def number(square):
        return 1000 * square[0] + square[1]

    assert dict(series(plan, number, Series).terms()) == Counter(map(number, unrolled(plan)))
    assert series(plan, number, Residue) == Residue.of(map(number, unrolled(plan)))


@given(plans, st.data())
def test_blocks_spell_out_the_plan(plan, data):
    blocks = Blocks(plan, whole_sub_boards=False)
    cut = data.draw(st.integers(0, len(blocks)))
    rows = [row for a, b in ((0, cut), (cut, len(blocks))) if a < b for row in blocks.rows(a, b)]
    patterns = list(blocks.patterns)
    assert [
        (step + within, (row + down, col + across))
        for step, row, col, pattern, _, _ in rows
        for within, (down, across) in enumerate(patterns[pattern][0])
    ] == list(enumerate(unrolled(plan)))


@given(plans)
def test_storing_keeps_a_plan(plan):
    assert as_json.loads(as_json.dumps(plan)) == plan


def document(*nodes, **changes):
    head = {"format": "gridwright.plan", "version": 1, "axes": 2}
    return json.dumps({**head, "nodes": [{"squares": [0, 0]}, *nodes], **changes}).encode()


def loop(node=0, count=1, growth=0, stride=1, turns=1):
    return {"turns": turns, "runs": [[node, count, growth, 0, 0, 0, stride, 0, 0]]}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (b"\xff\x00", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "not a plan"),
        (document(version=2), "version is 2"),
        (document(axes=True), "axes"),
        (document(nodes=[]), "no nodes"),
        (document(7), "not an object"),
        (document({"squares": [1]}), "wrong length"),
        (document({"squares": [1.0, 2]}), "whole numbers"),
        (document({"squares": [1, 2], "passes": [[0, 0]]}), "among its passes"),
        (document({"turns": 1, "runs": []}), "no runs"),
        (document(loop(turns=0)), "no turns"),
        (document(loop(node=1)), "no earlier node"),
        (document(loop(node=-1)), "no earlier node"),
        (document(loop(count=0)), "no copies"),
        (document(loop(count=2, growth=-1, turns=3)), "no copies"),
        (document(loop(growth=1, stride=0)), "no stride"),
        (document(loop(count=2**62), loop(node=1, count=2)), "more steps"),
        (document(*(loop(node=n) for n in range(2000))), "too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_plan_is_named(text, complaint):
    with pytest.raises(as_json.DamagedPlan, match=complaint):
        as_json.loads(text)
