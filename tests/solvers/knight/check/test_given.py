from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check.given import GivenCheck
from gridwright_solvers.knight.construct.choose import find_tour
from gridwright_solvers.knight.request import Request

BOARD = Board((6, 6))


def is_refuted(path, stored, closed, move):
    """Whether one of the move's squares is stored, with no room beside it for the other."""
    beside = {step: {step - 1, step + 1} for step in stored}
    for step, others in beside.items():
        if path[step] in move:
            others = {at % 36 if closed else at for at in others} & set(range(36))
            if all(at in stored and path[at] not in move for at in others):
                return True
    return False


@settings(max_examples=25)
@given(st.data(), st.booleans())
def test_a_stretch_refutes_just_the_moves_that_it_leaves_no_room_for(data, closed):
    tour = find_tour(Request(BOARD, closed=True))
    path = list(tour)
    start = data.draw(st.sampled_from([0, 0, 1, 17, 35]))
    stored = range(start, data.draw(st.sampled_from([36, start + 1, min(start + 9, 36)])))
    for one in path:
        for other in BOARD.neighbours(one):
            check = GivenCheck(Request(BOARD, closed=closed, given=((one, other),)))
            visits = check.visits(start, tour.squares(start, stored.stop).T)
            found = list(check.faults(stored, visits))
            assert bool(found) == is_refuted(path, stored, closed, (one, other))


def test_a_whole_tour_may_be_given():
    tour = find_tour(Request(BOARD))
    check = GivenCheck(Request(BOARD, given=tuple(pairwise(tour))))
    halves = [check.visits(at, tour.squares(at, at + 18).T) for at in (18, 0)]
    assert list(check.faults(range(36), np.concatenate(halves))) == []
