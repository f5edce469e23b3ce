"""A puzzle in the files that SAT solvers, graph colourers and exact-cover solvers read.

Each writer yields lines, since the largest sizes run to gigabytes. All numbering starts at 1.
"""

from collections.abc import Callable, Iterator

import numpy as np

from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.any_size import encodings
from gridwright_solvers.sudoku.shapes import Grids, Shape

LARGEST_IN_MEMORY = 36


def dimacs_cnf(puzzle: Grids, shape: Shape) -> Iterator[str]:
    formula = encodings.cnf(puzzle, shape)
    yield f"c {_title(shape)}"
    yield f"c variable {_option_number(shape)}"
    yield f"p cnf {formula.variables} {formula.length}"
    for clause in formula.clauses:
        yield " ".join(map(str, [*clause, 0]))


def dimacs_graph(puzzle: Grids, shape: Shape) -> Iterator[str]:
    edges = encodings.edges(shape) + 1
    yield f"c {_title(shape)}, to be coloured with {shape.size} colours"
    yield f"c vertex {shape.size}*(r-1) + c is row r, column c; 'n V D' gives vertex V the colour D"
    yield f"p edge {shape.cells} {len(edges)}"
    yield from (f"n {cell + 1} {puzzle[cell]}" for cell in np.flatnonzero(puzzle))
    yield from (f"e {one} {other}" for one, other in edges)


def matrix_market(puzzle: Grids, shape: Shape) -> Iterator[str]:
    matrix, cells = encodings.cover_matrix(shape) + 1, shape.cells
    yield "%%MatrixMarket matrix coordinate pattern general"
    yield f"% {_title(shape)}: take the given rows and more, so as to have one 1 in each column"
    yield f"% row {_option_number(shape)}"
    yield f"% columns, {cells} of each: cell; digit in row; digit in column; digit in box"
    yield from (f"% given {option + 1}" for option in encodings.clue_options(puzzle, shape))
    yield f"{len(matrix)} {4 * cells} {matrix.size}"
    for option, items in enumerate(matrix, start=1):
        yield from (f"{option} {item}" for item in items)


WRITERS: dict[str, Callable[[Grids, Shape], Iterator[str]]] = {
    "cnf": dimacs_cnf,
    "graph": dimacs_graph,
    "cover": matrix_market,
}


def as_one_text(lines: Iterator[str], shape: Shape) -> str:
    if shape.size > LARGEST_IN_MEMORY:
        most = LARGEST_IN_MEMORY
        raise BadInput(f"Past {most}×{most} the text is too long for JSON. Leave out --json.")
    return "".join(f"{line}\n" for line in lines)


def _title(shape: Shape) -> str:
    return f"Sudoku {shape}".replace("×", "x")  # these formats are ASCII


def _option_number(shape: Shape) -> str:
    return f"{shape.cells}*(r-1) + {shape.size}*(c-1) + d puts digit d in row r, column c"
