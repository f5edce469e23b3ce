import csv
import hashlib
from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput, Impossible, Undecided
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.join import search
from gridwright_solvers.knight.join.joiner import Joiner
from tests.oracles.join import fault, has_tour
from tests.solvers.knight.join.shapes import only, path_of, random_walk

SMALL_BOARDS = [
    Board((5, 5)),
    Board((3, 7)),
    Board((4, 4), leaper=(0, 1)),
    Board((5, 6), leaper=(1, 1)),
    Board((7, 7), leaper=(1, 3)),
    Board((9, 9), leaper=(2, 4)),
    Board((3, 4), "cylinder"),
    Board((2, 6), "torus"),
    Board((2, 3, 4)),
]


def exists(board, **asked):
    try:
        path = path_of(Joiner(board, **asked).tour())
    except Impossible:
        return False
    assert fault(board, path, **asked) is None
    return True


def small_request(random):
    """A walk's squares, which have a tour, with a few changes that may take it away."""
    whole = random.choice(SMALL_BOARDS)
    squares = random_walk(whole, random.randint(1, 12), random)
    for _ in range(random.randint(0, 2)):
        squares += whole.neighbours(random.choice(squares))[:1]
    board = only(whole, squares)
    moves = [(square, other) for square in squares for other in board.neighbours(square)]
    return board, {
        "start": random.choice([None, None, squares[0], random.choice(squares)]),
        "end": random.choice([None, None, squares[-1], random.choice(squares)]),
        "closed": random.random() < 0.3,
        "given": random.sample(moves, min(len(moves), random.choice([0, 0, 1, 3]))),
    }


def agrees_with_the_oracle(seeds):
    outcomes = Counter()
    for seed in seeds:
        board, asked = small_request(Random(seed))
        outcomes[found := exists(board, **asked)] += 1
        assert found == has_tour(board, **asked), (seed, board, asked)
    assert min(outcomes[True], outcomes[False]) > len(seeds) / 5


def test_small_boards_agree_with_trying_every_path():
    agrees_with_the_oracle(range(400))


def test_the_exact_search_alone_agrees_with_trying_every_path(monkeypatch):
    monkeypatch.setattr(search.LoopSearch, "_switch", lambda self: 2)
    monkeypatch.setattr(
        search.LoopSearch, "_join", lambda self, *_, **__: self.loops.of_vertex.fill(0)
    )
    agrees_with_the_oracle(range(400, 700))


@pytest.mark.long
def test_many_small_boards_agree_with_trying_every_path():
    agrees_with_the_oracle(range(1000, 21_000))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from([(3, 60), (4, 40), (9, 9), (25, 25), (4, 5, 6)]),
    st.sampled_from([(1, 2), (0, 1), (2, 3), (1, 4)]),
    st.integers(2, 300),
    st.integers(0, 2**32),
)
def test_a_board_cut_from_a_walk_has_a_tour(sides, leaper, length, seed):
    random = Random(seed)
    walk = random_walk(Board(sides, leaper=leaper), length, random)
    board, some = only(Board(sides, leaper=leaper), walk), list(pairwise(walk))[::3]
    assert exists(board)
    assert exists(board, start=walk[0], end=walk[-1], given=some)


@pytest.mark.parametrize(
    "board",
    [
        Board((10, 10), leaper=(1, 4)),
        Board((10, 10), leaper=(2, 3)),
        Board((14, 14), leaper=(3, 4)),
        Board((3, 200)),
        Board((4, 6), "torus"),
        Board((5, 6), "cylinder"),
        Board((3, 4, 3, 2)),
    ],
    ids=lambda board: board.title,
)
def test_known_closed_tours_are_found(board):
    assert exists(board, closed=True)


def test_rectangles_have_closed_tours_as_schwenk_proved():
    for rows in range(1, 7):
        for cols in range(max(rows, 2), 13):
            barred = rows * cols % 2 or rows in (1, 2, 4) or (rows == 3 and cols in (4, 6, 8))
            assert exists(Board((rows, cols)), closed=True) == (not barred), (rows, cols)


def test_three_rows_less_a_square_agree_with_miller_and_farnsworth(reference_data):
    with (reference_data / "knight/deficient_3xn.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 189
    for row in rows:
        hole = int(row["hole_row_from_1"]) - 1, int(row["hole_col_from_1"]) - 1
        board = Board((3, int(row["cols"]))).without([hole])
        assert exists(board, closed=True) == (row["closed_tour_by_theorem"] == "1"), row


def test_a_long_thin_board_has_an_open_tour():
    assert exists(Board((3, 3000)))


def test_a_closed_tour_starts_on_the_first_square_unless_told():
    board = Board((7, 7)).without([(0, 0)])
    assert path_of(Joiner(board, closed=True).tour())[0] == (0, 1)
    assert exists(board, closed=True, end=(3, 3))
    assert exists(board, closed=True, start=(3, 3), end=(1, 2))


@pytest.mark.parametrize("closed", [False, True])
def test_the_first_given_move_goes_forwards(closed):
    joiner = Joiner(Board((6, 6)), closed=closed, given=[((3, 3), (1, 2)), ((4, 4), (2, 3))])
    for seed in range(10):
        assert ((3, 3), (1, 2)) in pairwise(path_of(joiner.tour(seed)))


def test_the_stretch_from_the_start_of_a_loop_goes_forwards_whatever_the_others_do():
    board = Board((6, 6))
    path = path_of(Joiner(board, closed=True).tour())
    given = [*pairwise(path[:3:-1]), *pairwise(path[:3])]
    assert path_of(Joiner(board, path[0], closed=True, given=given).tour())[:3] == path[:3]


@pytest.mark.parametrize("closed", [False, True])
def test_moves_taken_from_a_tour_are_made_as_written(closed):
    board = Board((8, 8))
    for seed in range(10):
        given = [*pairwise(path_of(Joiner(board, closed=closed).tour(seed)))][::11]
        path = path_of(Joiner(board, closed=closed, given=given).tour(seed + 1))
        assert set(given) <= set(pairwise(path + path[:closed]))


def test_a_whole_loop_is_no_open_tour():
    path = path_of(Joiner(board := Board((6, 6)), closed=True).tour())
    with pytest.raises(Impossible, match=r"35 moves, and 36 are given\. For a loop, add `closed`"):
        Joiner(board, given=pairwise(path + path[:1]))


def test_a_few_stretches_on_a_roomy_board_all_run_forwards():
    board, stretches = Board((30, 30)), [[(r, 3), (r + 1, 5), (r, 7)] for r in (2, 12, 22)]
    moves = [move for stretch in stretches for move in pairwise(stretch)]
    joiner = Joiner(board, closed=True, given=moves)
    paths = [path_of(joiner.tour(seed)) for seed in range(10)]
    assert not any(fault(board, path, closed=True, given=moves) for path in paths)
    assert all(set(moves) <= set(pairwise(path + path[:1])) for path in paths)


def test_a_whole_tour_may_be_given():
    board = Board((6, 6))
    path = path_of(Joiner(board).tour(5))
    assert path_of(Joiner(board, given=pairwise(path)).tour(6)) == path


def test_seeds_and_ids_give_other_tours_and_the_order_of_asking_does_not():
    joiner = Joiner(Board((8, 8)))
    tours = {(s, id): tuple(joiner.tour(s, id).cells) for s in range(5) for id in range(20)}
    assert len(set(tours.values())) == 100
    assert len({tour[0] for tour in tours.values()}) > 30
    assert tuple(Joiner(Board((8, 8))).tour(3, 7).cells) == tours[3, 7]
    assert tuple(joiner.tour().cells) == tours[0, 0]


def test_no_direction_is_favoured():
    moves = np.diff(Joiner(Board((200, 200)), closed=True).tour().squares(), axis=0)
    _, counts = np.unique(moves, axis=0, return_counts=True)
    assert abs(counts / len(moves) - 1 / 8).max() < 0.01


def test_a_budget_decides_whether_but_not_which():
    board = Board((3, 300))
    found = Joiner(board).tour()
    assert (Joiner(board, budget=found.steps).tour().cells == found.cells).all()
    with pytest.raises(Undecided, match="neither a tour of 3x300 nor a proof"):
        Joiner(board, budget=found.steps - 1).tour()


@pytest.mark.parametrize("budget", [1, 1000, 400_000])
def test_an_exact_search_that_is_cut_short_proves_nothing(budget):
    with pytest.raises(Undecided):
        Joiner(Board((3, 8)), closed=True, budget=budget).tour()


@pytest.mark.parametrize(
    ("board", "moves", "message"),
    [
        (Board((6000, 6000)), [], "up to 30,000,000 squares"),
        (Board((6, 7), "cylinder"), [], "must be even, unlike 7"),
        (Board((4, 4, 4), leaper=(1, 3)), [], "No colouring of a box"),
        (Board((8, 8)), [((0, 0), (1, 1))], "0,0 and 1,1 are not a knight's move apart"),
        (Board((8, 8)), [((7, 7), (8, 9))], "8,9 is off the 8x8 board"),
        (Board((8, 8)).without([(1, 2)]), [((0, 0), (1, 2))], "1,2 is a hole"),
    ],
)
def test_what_is_not_served_is_refused(board, moves, message):
    with pytest.raises(BadInput, match=message):
        Joiner(board, given=moves)


GOLDEN = {
    "closed": (Board((30, 30)), {"closed": True}, "bbc73d679e0c1a5d"),
    "open": (Board((41, 41)).without([(5, 5), (9, 8)]), {}, "74be0120cac4b2ab"),
    "given": (Board((8, 8)), {"start": (2, 2), "given": [((0, 1), (1, 3))]}, "043d16cccdd679af"),
    "shaken": (Board((14, 14), leaper=(3, 4)), {"closed": True}, "6ac681686cdf96e0"),
    "second turn": (Board((3, 3000)), {}, "2fa46445be95639c"),
}


@pytest.mark.parametrize("case", GOLDEN)
def test_stored_tours_never_change(case):
    board, asked, digest = GOLDEN[case]
    joiner = Joiner(board, **asked)
    tours = [joiner.tour(), joiner.tour(7), joiner.tour(2**63 - 1, 10**12)]
    cells = np.concatenate([found.cells for found in tours]).astype("<i4")
    assert hashlib.sha256(cells.tobytes()).hexdigest()[:16] == digest
