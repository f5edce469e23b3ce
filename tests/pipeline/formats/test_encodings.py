"""Each file is read back knowing nothing of Sudoku, and must have the puzzle's solutions."""

import numpy as np
import pytest
from pysat.formula import CNF
from pysat.solvers import Minisat22

from gridwright.formats.encodings import WRITERS
from gridwright_solvers.sudoku.any_size.random_grids import draw_grids
from gridwright_solvers.sudoku.shapes import CLASSIC, Shape
from tests.oracles.any_size import peers, solutions


@pytest.fixture(params=[Shape(2, 2), Shape(3, 2), CLASSIC], ids=str)
def case(request):
    (grid,), (order,) = draw_grids(request.param, 1, range(1))
    return grid * (order < 0.42 * len(grid)), request.param


def fields(lines, tag):
    return [tuple(map(int, line.split()[1:])) for line in lines if line.startswith(tag + " ")]


def test_the_formula_has_one_model_for_each_solution(case):
    puzzle, shape = case
    lines = list(WRITERS["cnf"](puzzle, shape))
    formula = CNF(from_string="\n".join(lines))
    assert f"p cnf {formula.nv} {len(formula.clauses)}" in lines
    with Minisat22(bootstrap_with=formula) as solver:
        models = [[(v - 1) % shape.size + 1 for v in m if v > 0] for m in solver.enum_models()]
    assert sorted(map(tuple, models)) == sorted(solutions(puzzle, *shape))


def test_the_graph_joins_peers_and_colours_clues(case):
    puzzle, shape = case
    lines = list(WRITERS["graph"](puzzle, shape))
    edges = [(a + 1, b + 1) for a, seen in enumerate(peers(*shape)) for b in seen if a < b]
    assert fields(lines, "e") == edges
    assert fields(lines, "n") == [(cell + 1, digit) for cell, digit in enumerate(puzzle) if digit]
    assert f"p edge {shape.cells} {len(edges)}" in lines


def test_solutions_cover_the_matrix_exactly(case):
    puzzle, shape = case
    lines = list(WRITERS["cover"](puzzle, shape))
    header, *ones = (tuple(map(int, line.split())) for line in lines if line[0] != "%")
    matrix = np.zeros(header[:2], int)
    matrix[tuple(np.array(ones).T - 1)] = 1
    assert matrix.sum() == header[2]
    given = {int(line.split()[2]) - 1 for line in lines if line.startswith("% given")}
    assert len(given) == np.count_nonzero(puzzle)
    rows = np.arange(shape.cells) * shape.size + next(solutions(puzzle, *shape)) - 1
    assert given <= set(rows)
    assert (matrix[rows].sum(axis=0) == 1).all()
    rows[0] ^= 1
    assert not (matrix[rows].sum(axis=0) == 1).all()


def test_the_classic_dimensions():
    empty = np.zeros(81, np.uint8)
    headers = {"cnf": "p cnf 729 11988", "graph": "p edge 81 810", "cover": "729 324 2916"}
    for name, header in headers.items():
        lines = list(WRITERS[name](empty, CLASSIC))
        assert header in lines
        assert all(line.isascii() for line in lines)
