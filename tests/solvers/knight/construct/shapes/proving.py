"""Plans for the tests of every shape. None is handed out without being proven."""

import csv
from itertools import product

from gridwright_solvers.errors import Impossible
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check.plans import faults
from gridwright_solvers.knight.construct.choose import make_plan
from gridwright_solvers.knight.plan.expand import expand
from gridwright_solvers.knight.plan.nodes import Piece, nodes
from gridwright_solvers.knight.request import Request
from tests.oracles.shapes import is_tour

MOST_WALKED = 3000


def proven(sides, start=None, end=None, closed=False, topology="plane"):
    board = Board(sides, topology)
    plan = make_plan(Request(board, start, end, closed))
    assert faults(plan, board, closed) == []
    assert start in (None, plan.first)
    assert end in (None, plan.last)
    if board.square_count <= MOST_WALKED:
        assert is_tour(expand(plan).tolist(), sides, topology, closed)
    return plan


def exists(*arguments, **options):
    try:
        proven(*arguments, **options)
    except Impossible:
        return False
    return True


def squares(sides):
    return list(product(*map(range, sides)))


def entries(plan):
    """The squares and runs that a plan stores."""
    return sum(len(node.squares if isinstance(node, Piece) else node.runs) for node in nodes(plan))


def closed_tours_in(reference_data, family):
    """The published answer to whether each board of a family has a closed tour."""
    with (reference_data / "knight" / "existence.csv").open() as lines:
        rows = [row for row in csv.DictReader(lines) if row["family"] == family]
    assert rows
    return {tuple(map(int, row["dims"].split("x"))): row["closed_tour"] == "yes" for row in rows}
