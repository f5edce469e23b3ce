"""The least form of a 4×4 or 6×6 puzzle. There are so few moves of its cells that all are tried."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.sudoku.shapes import Grids, Shape, line_orders

ROWS_PER_CALL = 4096


@cache
def moves_of(shape: Shape) -> NDArray[np.uint8]:
    """(moves, cells): where each cell comes from. Only square boxes survive transposing."""
    rows, cols = line_orders(shape.box_cols, shape.box_rows), line_orders(*shape)
    moves = rows[:, None, :, None] * shape.size + cols[None, :, None, :]
    if shape.box_rows == shape.box_cols:
        moves = np.stack([moves, moves.swapaxes(-1, -2)])
    return np.ascontiguousarray(moves.reshape(-1, shape.cells), np.uint8)


@kernel
def least_small_forms(
    grids: Grids, forms: Grids, automorphisms: NDArray[np.int64], moves: NDArray[np.uint8]
) -> None:
    """A move is given up at the first cell in which it exceeds the least form so far."""
    for row in range(len(grids)):
        grid, least = grids[row], forms[row]
        least.fill(255)
        for move in range(len(moves)):
            names, named, is_less, is_more = 0, 0, False, False  # four bits for each digit's name
            for cell in range(len(grid)):
                shift = 4 * grid[moves[move, cell]]
                if shift and not names >> shift & 15:
                    named += 1
                    names |= named << shift
                name = names >> shift & 15
                is_less |= name < least[cell]
                if is_less:
                    least[cell] = name
                elif name > least[cell]:
                    is_more = True
                    break
            if not is_more:
                automorphisms[row] = 1 if is_less else automorphisms[row] + 1
