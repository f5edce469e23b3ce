import random
from functools import cache
from itertools import permutations, product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gridwright_solvers.knight.board import Board, plus
from gridwright_solvers.knight.check.plans import faults
from gridwright_solvers.knight.construct import sub_board
from gridwright_solvers.knight.construct.king.cuts import Grid, SideCut
from gridwright_solvers.knight.construct.king.follow import plan_rectangle, sub_boards
from gridwright_solvers.knight.construct.king.route import Repeat, round_trip, walk
from gridwright_solvers.knight.plan import as_json
from gridwright_solvers.knight.plan.blocks import Blocks
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.request import Request
from tests.oracles.plans import all_squares, colours_allow, is_move, is_tour, unrolled

solve = cache(sub_board.search)

SHAPES_OF_CASE = [
    *[(6, 6), (7, 7), (9, 10), (11, 11)],  # one sub-board
    *[(6, 19), (7, 21), (13, 9), (6, 26)],  # one sub-board wide
    *[(13, 13), (17, 17), (12, 20)],  # two wide
    *[(19, 21), (18, 18)],  # three wide
]


def check_ends(sides, pairs):
    for start, end in pairs:
        squares = unrolled(plan_rectangle(Request(Board(sides), start, end), solve))
        assert (squares[0], squares[-1]) == (start, end)
        assert is_tour(squares, sides), (start, end)


def allowed_pairs(sides):
    return [pair for pair in permutations(all_squares(sides), 2) if colours_allow(sides, *pair)]


@pytest.mark.parametrize("sides", [(6, 6), (7, 7)])
def test_every_pair_of_ends_on_the_smallest_boards(sides):
    check_ends(sides, [(start, end) for start, end in allowed_pairs(sides) if start < end])


@pytest.mark.parametrize("sides", SHAPES_OF_CASE, ids=str)
def test_some_pairs_of_ends_in_each_shape_of_case(sides):
    check_ends(sides, random.Random(0).sample(allowed_pairs(sides), 15))


@pytest.mark.long
@pytest.mark.parametrize("sides", SHAPES_OF_CASE, ids=str)
def test_every_pair_of_ends_in_each_shape_of_case(sides):
    check_ends(sides, allowed_pairs(sides))


@pytest.mark.long
@pytest.mark.parametrize("sides", [*product(range(6, 12), (17, 27)), (27, 27), (14, 22)], ids=str)
def test_every_pair_of_ends_that_share_a_sub_board_is_planned(sides):
    grid = Grid.of(sides)
    for start, end in allowed_pairs(sides):
        if grid.cell(start) == grid.cell(end):
            plan = plan_rectangle(Request(Board(sides), start, end), solve)
            assert (plan.first, plan.last, plan.length) == (start, end, sides[0] * sides[1])


@pytest.mark.parametrize(
    "sides",
    [(7, 21), (13, 9), (13, 13), (19, 21), pytest.param((35, 27), marks=pytest.mark.long)],
    ids=str,
)
def test_ends_that_cut_off_a_corner_of_their_sub_board(sides):
    grid = Grid.of(sides)
    diagonal = [(at, plus(at, (1, way))) for at in all_squares(sides) for way in (1, -1)]
    pairs = [p for p in diagonal if colours_allow(sides, *p) and grid.stranded_corner(*p)]
    assert pairs
    check_ends(sides, pairs + [pair[::-1] for pair in pairs])


@pytest.mark.parametrize(
    "lines", [(6, 7, 11), pytest.param((6, 7, 10, 11), marks=pytest.mark.long)], ids=str
)
def test_ends_in_the_corners_of_the_middle_of_nine_sub_boards(lines):
    corners = product(lines, repeat=2)
    check_ends((18, 18), [p for p in permutations(corners, 2) if colours_allow((18, 18), *p)])


@pytest.mark.parametrize("sides", [(6, 6), (6, 19), (12, 20), (18, 18), (40, 7)], ids=str)
def test_closed_tours_from_any_start(sides):
    for start in all_squares(sides)[::7]:
        squares = unrolled(plan_rectangle(Request(Board(sides), start, closed=True), solve))
        assert squares[0] == start
        assert is_tour(squares, sides)
        assert is_move(squares[-1], start)


@st.composite
def requests(draw, longest):
    sides = tuple(draw(st.integers(6, 24) | st.integers(6, longest)) for _ in range(2))

    def square():
        return tuple(
            draw(st.integers(0, side - 1) | st.integers(max(side - 30, 0), side - 1))
            for side in sides
        )

    start, end = square(), square()
    assume(colours_allow(sides, start, end))
    return Request(Board(sides), start, end)


@settings(max_examples=20)
@given(requests(3 * 10**9))
def test_giant_plans_are_small_and_proven(request):
    plan = plan_rectangle(request, solve)
    assert faults(plan, request.board) == []
    assert (plan.first, plan.last) == (request.start, request.end)
    assert len(as_json.dumps(plan)) < 40_000


@settings(max_examples=20)
@given(requests(70))
def test_blocks_are_the_sub_boards_in_order_of_first_visit(request):
    plan, grid = plan_rectangle(request, solve), Grid.of(request.board.sides)
    squares, blocks = unrolled(plan), Blocks(plan, whole_sub_boards=True)
    rows = [row for index in range(len(blocks)) for row in blocks.rows(index, index + 1).tolist()]
    assert rows == blocks.rows(0, len(blocks)).tolist()
    cells = dict.fromkeys(map(grid.cell, squares))
    assert [tuple(row[1:3]) for row in rows] == list(map(grid.origin, cells))
    patterns = list(blocks.patterns)
    for step, row, col, pattern, *detours in rows:
        for one, detour in zip(patterns[pattern], [*detours, 0], strict=False):
            assert squares[step : step + len(one)] == [plus(at, (row, col)) for at in one]
            step += len(one) + detour


def test_the_route_lists_just_the_sub_boards_that_the_plan_needs():
    for request in Request(Board((1001, 777)), (500, 2)), Request(Board((6, 10**6)), closed=True):
        asked = []
        plan_rectangle(request, lambda one, asked=asked: asked.append(one) or solve(one))
        assert sub_boards(request) == list(dict.fromkeys(asked))


def test_sides_are_cut_into_sixes_sevens_and_eights():
    for side in range(6, 100):
        cut = SideCut.of(side)
        lengths = [8] * cut.usual + list(cut.others)
        assert sum(lengths) == side
        assert set(lengths) <= {6, 7, 8} or side in (9, 10, 11, 17)
        assert all(length % 2 == 0 for length in lengths[:-1])
        assert [cut.cell(at) for at in range(side)] == [
            cell for cell, length in enumerate(lengths) for _ in range(length)
        ]


def cells_of(moves, cells):
    for move in moves:
        if isinstance(move, Repeat):
            for _ in range(move.times):
                cells_of(move.moves, cells)
        else:
            assert max(map(abs, move)) == 1
            cells.append(plus(cells[-1], move))
    return cells


@pytest.mark.parametrize(("rows", "cols"), [*product(range(1, 6), range(3, 6)), (6, 7), (4, 2)])
def test_the_king_walks_wherever_a_walk_exists(rows, cols):
    area, cells = Box((0, 0), (rows - 1, cols - 1)), all_squares((rows, cols))
    axis = int(rows < cols)
    length, width = max(rows, cols), min(rows, cols)
    for start, end in permutations(cells, 2):
        along = {start[axis], end[axis]}
        blocked = {1: along != {0, length - 1}, 2: len(along) == 1 and not along & {0, length - 1}}
        moves = walk(area, start, end)
        assert (moves is None) == blocked.get(width, False)
        if moves is not None:
            visited = cells_of(moves, [start])
            assert (sorted(visited), visited[-1]) == (cells, end)
    for home in cells if width > 1 else ():
        visited = cells_of(round_trip(area, home), [home])
        assert (sorted(visited[1:]), visited[-1]) == (cells, home)
