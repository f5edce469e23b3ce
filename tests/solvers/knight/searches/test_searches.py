import csv
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import BadInput, Impossible, Undecided
from gridwright_solvers.knight.board import Board, colour
from gridwright_solvers.knight.check.foreign import Claim, judge
from gridwright_solvers.knight.request import SEARCHES, Request
from gridwright_solvers.knight.searches import attempt as attempts
from gridwright_solvers.knight.searches.attempt import attempt
from gridwright_solvers.knight.searches.flood import new_flood, splits
from gridwright_solvers.knight.searches.graph import knight_graph
from gridwright_solvers.knight.searches.guides import Strategy
from gridwright_solvers.knight.searches.tour import search_tour
from tests.oracles import searches as oracle

STRATEGIES = [
    *(Strategy(method) for method in ("backtrack", "pruned", "distance", "regions")),
    *(Strategy("warnsdorff", ties) for ties in ("order", "lookahead", "random", "outward")),
]
PLENTY = 10**8

quick = settings(max_examples=60, deadline=None, derandomize=True)
sides = st.integers(1, 8)
boards = st.one_of(
    st.builds(Board, st.tuples(sides, sides), st.sampled_from(["plane", "cylinder", "torus"])),
    st.builds(Board, st.tuples(sides, st.integers(1, 3), sides)),
)


def path_of(board, result):
    return [tuple(map(int, np.unravel_index(cell, board.sides))) for cell in result.cells]


def solve(sides, method, topology="plane", **options):
    return search_tour(Request(Board(sides, topology), method=method, **options))


@quick
@given(boards)
def test_the_graph_holds_each_move_of_the_board_once(board):
    graph = knight_graph(board)
    squares = list(oracle.moves_of(board))
    for cell, square in enumerate(squares):
        reached = [squares[cell + jump] for jump in graph.jumps[graph.kind[cell]] if jump]
        assert sorted(reached) == sorted(board.neighbours(square))


@quick
@given(boards, st.integers(0, 2**32))
def test_floods_agree_with_a_search_of_the_whole_board(board, seed):
    graph, moves = knight_graph(board), oracle.moves_of(board)
    is_free, flood = np.random.default_rng(seed).random(board.cells) < 0.6, new_flood(graph)
    free = {square for square, flag in zip(moves, is_free, strict=True) if flag}
    for cell, square in list(enumerate(moves))[:12]:
        if square not in free:
            near = set(moves[square]) & free
            apart = bool(near) and not near <= oracle.reachable(moves, free, min(near))
            assert splits(graph, is_free, flood, cell) == apart


@pytest.mark.parametrize(
    "board",
    [
        *(Board(sides) for sides in [(1, 1), (1, 2), (2, 5), (3, 3), (3, 4), (4, 4)]),
        pytest.param(Board((5, 4)), marks=pytest.mark.long),
        *(Board(sides, "cylinder") for sides in [(1, 5), (2, 3), (2, 4), (3, 3), (4, 2), (2, 5)]),
        *(Board(sides, "torus") for sides in [(1, 1), (1, 2), (1, 5), (2, 2), (2, 4), (3, 3)]),
        *(Board(sides) for sides in [(2, 2, 3), (3, 1, 4), (2, 2, 4)]),
    ],
    ids=str,
)
def test_every_search_decides_every_pair_of_ends(board):
    squares = list(oracle.moves_of(board))
    for start in squares[: board.square_count // 2 + 1]:
        ends = oracle.last_squares(board, start)
        exists = {goal: goal in ends for goal in squares}
        exists |= {None: bool(ends), start: bool(ends & set(board.neighbours(start)))}
        for strategy, (goal, expected) in product(STRATEGIES, exists.items()):
            result = attempt(board, strategy, start, goal, PLENTY)
            assert result.outcome == ("found" if expected else "exhausted"), (strategy, start, goal)
            if expected:
                path = path_of(board, result)
                assert oracle.is_tour(board, path, closed=goal == start)
                assert path[0] == start
                assert goal in (None, start, path[-1])
                assert result.nodes - result.steps_back == board.square_count - 1
            else:
                assert result.nodes == result.steps_back


@pytest.mark.parametrize(("sides", "start"), [((3, 7), (0, 0)), ((4, 4), (1, 1)), ((5, 5), (2, 2))])
def test_backtracking_makes_the_moves_of_the_recursive_search(sides, start):
    path, nodes = oracle.backtrack(sides, start)
    result = attempt(Board(sides), Strategy("backtrack"), start, None, PLENTY)
    assert (path_of(Board(sides), result), result.nodes) == (path or [], nodes)


@quick
@given(st.data(), st.sampled_from(["order", "lookahead", "outward"]))
def test_the_first_try_is_warnsdorffs_rule(data, ties):
    board = Board(data.draw(st.tuples(st.integers(5, 16), st.integers(5, 16))))
    start = data.draw(st.sampled_from(list(oracle.moves_of(board))))
    path = oracle.warnsdorff(board.sides, start, ties)
    result = attempt(board, Strategy("warnsdorff", ties), start, None, board.square_count)
    if len(path) == board.square_count:
        assert (path_of(board, result), result.steps_back) == (path, 0)
    else:
        assert result.steps_back > 0
        assert result.first_try == len(path) - 1  # it sees the dead end a move ahead


def squirrel_failures(sizes):
    rule = Strategy("warnsdorff", "squirrel")
    results = {m: attempt(Board((m, m)), rule, (0, 0), None, m * m) for m in sizes}
    return [m for m, result in results.items() if result.steps_back]


def test_squirrel_and_culls_rule_fails_on_74_alone():
    assert squirrel_failures(range(5, 200)) == [74]


@pytest.mark.long
def test_squirrel_and_culls_rule_holds_on_large_boards():
    assert squirrel_failures([*range(200, 600), *range(2000, 2016)]) == []


@pytest.mark.parametrize("side", range(112, 120))
def test_squirrel_and_culls_rule_is_reflected_to_every_corner(side):
    usual = solve((side, side), "warnsdorff", ties="squirrel").squares
    for corner in product((0, side - 1), repeat=2):
        found = solve((side, side), "warnsdorff", ties="squirrel", start=corner)
        assert np.array_equal(found.squares, abs(usual - corner))


def test_warnsdorff_finishes_2000_by_2000():
    found = solve((2000, 2000), "warnsdorff")
    assert (found.nodes, found.steps_back) == (3_999_999, 0)
    assert not judge(Claim(Board((2000, 2000)), np.arange(4_000_000), found.squares)).faults


@pytest.mark.parametrize("method", ["warnsdorff", "pruned"])
def test_boards_on_which_others_hang(method):
    for side in 15, 26, 27, 35, 41, 59, 74, 76:
        assert oracle.is_tour(Board((side, side)), solve((side, side), method).squares)
    for board in Board((5, 5)), Board((6, 6)), Board((8, 8)):
        for start in oracle.moves_of(board):
            if board.square_count % 2 == 0 or colour(start) == 0:
                assert oracle.is_tour(board, solve(board.sides, method, start=start).squares)


@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize(
    "ends",
    [{"end": (0, 5)}, {"start": (0, 0), "end": (2, 9)}, {"start": (0, 0), "end": (1, 2)}, {}],
)
def test_ends_are_honoured(method, ends):
    closed = ends.get("end") != (2, 9)
    for close in {False, closed}:
        path = solve((3, 10), method, closed=close, **ends).squares
        assert oracle.is_tour(Board((3, 10)), path, close)
        assert ends.items() <= {"start": tuple(path[0]), "end": tuple(path[-1])}.items()


@pytest.mark.parametrize("method", ["warnsdorff", "pruned"])
@pytest.mark.parametrize(
    "board",
    [Board((9, 11), "torus"), Board((7, 9), "cylinder"), Board((4, 5, 6)), Board((4, 4, 4, 4))],
    ids=str,
)
def test_closed_tours_of_other_boards(method, board):
    found = search_tour(Request(board, method=method, closed=True))
    assert oracle.is_tour(board, found.squares, closed=True)


def test_a_seed_decides_the_random_ties():
    one, same, other = (solve((8, 8), "warnsdorff", ties="random", seed=s) for s in (1, 1, 2))
    assert np.array_equal(one.squares, same.squares)
    assert not np.array_equal(one.squares, other.squares)


@pytest.mark.parametrize("strategy", STRATEGIES, ids=str)
def test_pausing_changes_nothing(strategy, monkeypatch):
    whole = attempt(Board((3, 8)), strategy, (0, 0), (2, 7), PLENTY)
    monkeypatch.setattr(attempts, "_EFFORT", 7)
    paused = attempt(Board((3, 8)), strategy, (0, 0), (2, 7), PLENTY)
    assert whole[:-1] == paused[:-1]
    assert np.array_equal(whole.cells, paused.cells)


@pytest.mark.parametrize("ends", [{}, {"start": (0, 0), "end": (4, 4)}])
def test_the_budget_is_exact(ends):
    needed = solve((5, 5), "backtrack", **ends).nodes
    assert solve((5, 5), "backtrack", budget=needed, **ends).nodes == needed
    with pytest.raises(Undecided, match=f"budget of {needed - 1:,} nodes"):
        solve((5, 5), "backtrack", budget=needed - 1, **ends)


@pytest.mark.parametrize("method", SEARCHES)
def test_only_an_exhausted_search_is_impossible(method):
    with pytest.raises(Impossible, match="exhaustive search"):
        solve((4, 4), method)
    with pytest.raises(Undecided):
        solve((4, 4), method, budget=20)


def test_pruning_saves_nodes():
    plain, pruned = (
        attempt(Board((5, 5)), Strategy(method), (0, 1), None, PLENTY)
        for method in ("backtrack", "pruned")
    )
    assert plain.outcome == pruned.outcome == "exhausted"
    assert pruned.nodes * 50 < plain.nodes


@pytest.mark.parametrize(
    ("sides", "options", "complaint"),
    [
        ((3163, 3163), {}, "10,000,000 squares"),
        ((3,) * 7, {}, "6 axes"),
        ((8, 9), {"ties": "squirrel"}, "square, plane boards"),
    ],
)
def test_limits_are_stated(sides, options, complaint):
    with pytest.raises(BadInput, match=complaint):
        solve(sides, "warnsdorff", **options)


def test_pruned_search_agrees_with_the_reference(reference_data):
    with (reference_data / "knight" / "impossible.csv").open() as file:
        impossible = {tuple(map(int, row)) for row in list(csv.reader(file))[1:]}
    for board in map(Board, [(3, 7), (3, 8), (3, 9), (3, 10), (4, 6), (5, 5), (5, 6)]):
        for start, end in product(oracle.moves_of(board), repeat=2):
            colours = colour(start) + colour(end)
            if start < end and colours == (board.square_count + 1) % 2:
                outcome = attempt(board, Strategy("pruned"), start, end, PLENTY).outcome
                listed = (*board.sides, *start, *end) in impossible
                assert outcome == ("exhausted" if listed else "found")
