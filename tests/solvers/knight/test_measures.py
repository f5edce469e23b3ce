import json
from itertools import combinations, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.knight.board import Board, minus, plus
from gridwright_solvers.knight.construct.choose import find_tour
from gridwright_solvers.knight.measures import measure
from gridwright_solvers.knight.request import Request
from tests.oracles import measures as oracle


@given(st.sampled_from([(1, 2), (1, 4), (2, 3), (3, 4)]), st.randoms(use_true_random=True))
def test_a_walk_of_any_leaper_agrees_with_the_definitions(leaper, random):
    board = Board((9, 11), leaper=leaper)
    path = [(random.randrange(9), random.randrange(11))]
    while onward := [square for square in board.neighbours(path[-1]) if square not in path]:
        path.append(random.choice(onward))
    assert measure(board, path) == (oracle.turns(path, False), oracle.crossings(path, False))


def test_the_closing_move_counts_in_a_closed_tour():
    tour = find_tour(Request(Board((6, 8)), closed=True))
    path = list(tour)
    expected = oracle.turns(path, True), oracle.crossings(path, True)
    assert measure(tour.board, path, closed=True) == expected != measure(tour.board, path)


def test_moves_go_straight_over_the_seams_of_a_torus():
    tour = find_tour(Request(Board((7, 7), "torus"), closed=True))
    path = list(tour)
    leaps = [tour.board.leap(minus(b, a)) for a, b in zip(path, path[1:] + path[:1], strict=True)]
    moves = [(square, plus(square, leap)) for square, leap in zip(path, leaps, strict=True)]
    crossings = sum(
        oracle.cross(one, [plus(end, shift) for end in other])
        for one, other in combinations(moves, 2)
        for shift in product((-7, 0, 7), repeat=2)
    )
    turns = sum(leaps[at - 1] != leaps[at] for at in range(len(leaps)))
    assert measure(tour.board, path, closed=True) == (turns, crossings)


def test_a_stretch_of_a_giant_board():
    tour = find_tour(Request(Board((10**9, 10**9))))
    squares = tour.squares(len(tour) // 2, len(tour) // 2 + 200)
    path = squares.tolist()
    assert measure(tour.board, squares) == (
        oracle.turns(path, False),
        oracle.crossings(path, False),
    )


def test_a_box_has_turns_only_and_one_square_has_nothing():
    assert measure(Board((5, 5, 5)), [(0, 0, 0), (0, 1, 2), (0, 2, 4), (2, 3, 4)]) == (1, None)
    assert measure(Board((1, 1)), [(0, 0)]) == (0, 0)


def test_the_published_tour_with_few_turns(reference_data):
    tour = json.loads((reference_data / "knight/formats/mamano_tour_n24.json").read_text())
    assert measure(Board((24, 24)), np.array(tour["order"]), closed=True).turns == 173
