import hashlib
from collections import Counter
from itertools import chain, pairwise

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, minus
from gridwright_solvers.knight.check import plans, sub_boards
from gridwright_solvers.knight.construct.choose import find_tour
from gridwright_solvers.knight.plan import nodes
from gridwright_solvers.knight.plan.nodes import Box, Piece
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.seeded.graphs import SubBoardGraphs
from gridwright_solvers.knight.seeded.search import draw_paths
from tests.oracles import seeded as oracle
from tests.oracles.plans import colours_allow, is_move, is_tour

GIANT = (100_000_000, 123_456_789)
SEEDS = st.integers(0, 2**63 - 1)


def tour_of(sides, seed=1, **options):
    return find_tour(Request(Board(sides), seed=seed, **options))


def pieces_of(tour):
    return [node for node in nodes.nodes(tour.plan) if isinstance(node, Piece)]


def whole(tour):
    return Box((0, 0), minus(tour.board.sides, (1, 1)))


@pytest.mark.parametrize(
    ("sides", "options", "digest"),
    [
        ((8, 8), {}, "c9abb15005cdf7f5"),
        ((11, 11), {}, "268095497a2db550"),
        ((45, 51), {"start": (20, 20), "end": (2, 40)}, "501c9fd2208e36b2"),
        ((17, 90), {"closed": True}, "af929939c8b81413"),
        ((7, 75), {"start": (3, 33), "end": (4, 34)}, "1c95171b8f216cfb"),
        (GIANT, {"seed": 2**63 - 1}, "38626499b0293a40"),
    ],
)
def test_a_seed_means_the_same_tour_in_every_release(sides, options, digest):
    tour = tour_of(sides, **options)
    squares = tour.squares(max(len(tour) - 200_000, 0)).astype("<i8")
    assert hashlib.sha256(squares.tobytes()).hexdigest()[:16] == digest


@pytest.mark.parametrize(
    ("sides", "options"),
    [((16, 17), {}), ((11, 11), {}), ((6, 20), {"closed": True}), ((7, 23), {"start": (3, 11)})],
)
@settings(max_examples=3)
@given(seed=SEEDS)
def test_the_search_agrees_with_the_plain_one(sides, options, seed):
    tour, usual = tour_of(sides, seed, **options), tour_of(sides, None, **options)
    both = zip(tour.pieces_within(whole(tour)), usual.pieces_within(whole(tour)), strict=True)
    for (_, drawn, corner), (_, planned, _) in both:
        passes = oracle.drawn_passes(planned.sub_board, seed, corner)
        assert drawn.squares == passes[planned.sub_board.index(planned.squares)]


def test_a_sub_board_that_runs_out_of_tries_keeps_the_plans_path():
    passes = pieces_of(tour_of((8, 24), closed=True))[0].passes
    graphs = SubBoardGraphs.of([passes])
    paths = draw_paths(graphs, np.array([[0, 8 * row, 0] for row in range(40)]), 5, tries=2)
    drawn = [list(map(tuple, graphs.squares[0, path[:64]].tolist())) for path in paths]
    assert drawn == [[*chain(*oracle.drawn_passes(passes, 5, (8 * r, 0), 2))] for r in range(40)]
    assert 0 < drawn.count([*chain(*passes)]) < 40


@st.composite
def requests(draw):
    sides = draw(st.tuples(st.integers(6, 27), st.integers(6, 40)))
    start, end = (tuple(draw(st.integers(0, side - 1)) for side in sides) for _ in range(2))
    if draw(st.booleans()) and sides[0] * sides[1] % 2 == 0:
        return Request(Board(sides), start, closed=True, seed=draw(SEEDS))
    assume(colours_allow(sides, start, end))
    return Request(Board(sides), start, end, seed=draw(SEEDS))


def check_request(request, data):
    tour = find_tour(request)
    path = list(tour)
    assert is_tour(path, request.board.sides)
    assert path[0] == request.start
    assert is_move(path[-1], path[0]) if request.closed else path[-1] == request.end
    assert not list(sub_boards.faults(tour.plan, tour.board))
    start = data.draw(st.integers(0, len(path) - 1))
    stop = data.draw(st.integers(start, len(path)))
    assert list(map(tuple, tour.squares(start, stop, order="F").tolist())) == path[start:stop]
    moves = Counter(minus(other, one) for one, other in pairwise(path[start:stop]))
    assert tour.move_counts(start, stop) == moves
    for step in range(start % 7, len(path), 7):
        assert (tour.square_at(step), tour.step_at(path[step])) == (path[step], step)


@settings(max_examples=15)
@given(requests(), st.data())
def test_any_rectangle_with_any_ends(request, data):
    check_request(request, data)


@pytest.mark.long
@settings(max_examples=1500)
@given(requests(), st.data())
def test_many_rectangles(request, data):
    check_request(request, data)


@pytest.mark.parametrize(
    ("sides", "closed"), [((512, 512), False), ((9, 2000), False), ((8, 2000), True)]
)
def test_nearly_every_sub_board_has_a_path_of_its_own(sides, closed):
    tour = tour_of(sides, closed=closed)
    paths = {}
    for _, piece, corner in tour.pieces_within(whole(tour)):
        paths[corner] = paths.get(corner, ()) + piece.squares
    assert len(set(paths.values())) > 0.99 * len(paths)


def test_each_seed_gives_another_tour():
    assert len({tuple(tour_of((8, 8), seed)) for seed in range(50)}) == 50


def test_stretches_of_a_giant_tour_agree_wherever_they_are_cut(monkeypatch):
    tour, start = tour_of(GIANT, closed=True), 10**16 + 3
    squares = tour.squares(start, start + 5000)
    assert all(is_move(*pair) for pair in pairwise(squares.tolist()))
    assert tour.step_at(squares[4321].tolist()) == start + 4321
    moves = tour.move_counts(start, start + 5000)
    monkeypatch.setattr("gridwright_solvers.knight.seeded.tour.PIECES_AT_ONCE", 5)
    monkeypatch.setattr("gridwright_solvers.knight.tour.MOVES_AT_A_TIME", 777)
    assert (tour.squares(start, start + 5000) == squares).all()
    assert tour.move_counts(start, start + 5000) == moves
    with pytest.raises(BadInput, match=r"move_counts\(start, stop\)"):
        tour.move_counts()


def test_a_sound_plan_whose_passes_lie_apart_takes_no_seed():
    tour = tour_of((8, 8), None)
    one, other = tour.plan.runs[0].plan.squares[:20], tour.plan.runs[0].plan.squares[20:]
    shifted = tuple((row, col - 1) for row, col in other)
    together = nodes.chain(*(Piece(each, (one, other)) for each in (one, other)))
    apart = nodes.chain(Piece(one, (one, other)), nodes.moved(Piece(shifted), (0, 1)))
    overlapping = nodes.chain(Piece(one, (one, one)), Piece(other))
    for plan, fault in (together, None), (apart, "one place"), (overlapping, "not part of"):
        assert plans.faults(plan, tour.board) == []
        found = list(sub_boards.faults(plan, tour.board))
        assert fault in found[0] if fault else not found
    wide = tour_of((6, 12), None)
    assert "not part of" in next(sub_boards.faults(Piece(tuple(wide)), wide.board))
