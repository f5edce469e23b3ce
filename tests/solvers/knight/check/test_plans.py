from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.knight.board import Board, minus
from gridwright_solvers.knight.check.plans import faults
from gridwright_solvers.knight.construct.choose import make_plan
from gridwright_solvers.knight.plan.moves import differences
from gridwright_solvers.knight.plan.nodes import Loop, Piece, chain, nodes, piece, repeat, run
from gridwright_solvers.knight.request import Request
from tests.oracles.plans import is_tour, unrolled

REQUESTS = [
    Request(Board((45, 50)), start=(20, 20)),
    Request(Board((6, 70)), closed=True),
    Request(Board((37, 37)), method="l-strips"),
]


def replaced(plan, old, new):
    if plan == old:
        return new
    if isinstance(plan, Piece):
        return plan
    return Loop(tuple(r._replace(plan=replaced(r.plan, old, new)) for r in plan.runs), plan.turns)


@given(st.sampled_from(REQUESTS), st.data())
def test_the_proof_agrees_with_a_plain_check_of_altered_plans(request, data):
    plan = make_plan(request)
    node = data.draw(st.sampled_from(nodes(plan)))
    if isinstance(node, Piece):
        squares = list(node.squares)
        one, other = (data.draw(st.integers(0, len(squares) - 1)) for _ in range(2))
        squares[one] = squares[other]
        altered = piece(squares)
    else:
        runs = list(node.runs)
        index = data.draw(st.integers(0, len(runs) - 1))
        field = data.draw(st.sampled_from(["offset", "stride", "drift"]))
        runs[index] = runs[index]._replace(**{field: minus(getattr(runs[index], field), (0, 1))})
        altered = Loop(tuple(runs), node.turns)
    plan = replaced(plan, node, altered)
    assert (not faults(plan, request.board)) == is_tour(unrolled(plan), request.board.sides)


@pytest.mark.parametrize("request_", REQUESTS)
def test_differences_are_counted_exactly(request_):
    plan = make_plan(request_)
    assert differences(plan) == Counter(minus(b, a) for a, b in pairwise(unrolled(plan)))


def test_a_repeated_square_is_named_though_every_step_is_a_move():
    board = Board((10**9, 10**9))
    plan = make_plan(Request(board))
    last = [node for node in nodes(plan) if isinstance(node, Piece)][-1]
    doubled_back = piece([*last.squares[:-1], last.squares[-3]])
    found = faults(replaced(plan, last, doubled_back), board)
    assert len(found) == 2
    assert "is visited 2 times" in "".join(found)
    assert f"The square {plan.last[0]},{plan.last[1]} is never visited." in found


def test_a_wrong_move_is_named_with_its_step():
    plan = chain(repeat(piece([(0, 0)]), 3, (1, 2)), piece([(2, 5)]))
    assert "Step 2 to 3, from 2,4 to 2,5, is not a knight's move." in faults(plan, Board((8, 8)))


def test_wrong_boards_and_open_ends_are_faults():
    plan = make_plan(Request(Board((8, 8))))
    assert "off the 8x7 board" in faults(plan, Board((8, 7)))[0]
    assert "axes" in faults(plan, Board((8, 8, 1)))[0]
    assert "not a move from the start" in faults(plan, Board((8, 8)), closed=True)[0]


def test_a_plan_too_intricate_for_whole_numbers_is_still_decided(monkeypatch):
    monkeypatch.setattr("gridwright_solvers.knight.check.series.MOST_TERMS", 2000)
    board = Board((1001, 1001))
    assert faults(make_plan(Request(board, start=(500, 500))), board) == []
    plan = piece([(0, 0)])
    for level in range(35):
        plan = Loop((run(plan, count=2, stride=(0, 3**level)),))
    assert "too intricate to say which" in faults(plan, Board((1, 3**36)))[-1]
