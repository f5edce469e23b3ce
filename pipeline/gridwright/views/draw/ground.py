"""The board beneath a tour. A plain one has a frame; one with holes is filled and outlined."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from numpy.typing import NDArray

from gridwright.views.draw.panels import Panel
from gridwright.views.draw.sheet import RULE, SHADE
from gridwright.views.draw.windows import holes_within, sides_of
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.plan.expand import Squares

_CHEQUERED, _CHEQUERED_SHAPE = 14, 22
"""From what size of square the two colours are shown."""
_SHAPE, _OUTLINE = to_rgba_array(["#f7f4ec", "#ece7da"]), "#b3ad9c"
_WASH_REACH, _WASH_STRENGTH = 6, 0.26


def draw_board(panel: Panel, board: Board, squares: Squares, colours: Any) -> None:
    """`squares` are those that the tour is seen to visit, in these colours."""
    sheet, cell, sides = panel.sheet, panel.cell, sides_of(panel.window)[:2]
    is_dark = (np.indices(sides).sum(axis=0) + sum(panel.window.low) % 2) % 2
    if not board.holes:
        if cell >= _CHEQUERED:
            sheet.boxes(np.argwhere(is_dark)[:, ::-1] * cell + panel.corner, (cell, cell), SHADE)
        sheet.boxes(panel.corner, panel.size, "none", edgecolors=RULE, linewidths=0.8)
        return
    is_square = ~holes_within(board, panel.window).reshape(sides)
    fill = _SHAPE[is_dark * (cell >= _CHEQUERED_SHAPE)] * is_square[..., None]
    if cell < _CHEQUERED_SHAPE:
        places = tuple((squares[:, :2] - panel.window.low[:2]).T)
        fill[places] = 1 - _WASH_STRENGTH * (1 - _blurred(sides, places, colours))
    sheet.pixels(panel.corner, panel.size, fill)
    edges = _edges(is_square) * cell + panel.corner
    sheet.lines(edges, _OUTLINE, float(np.clip(cell / 16, 0.4, 1.2)), capstyle="projecting")


def _blurred(sides: tuple[int, ...], places: Any, colours: Any) -> NDArray[np.float64]:
    """For each place, the mean of the colours around it. As a tint, it holds a shape together."""
    sums = np.zeros((*sides, 4))
    sums[places] = colours
    for _ in range(2 * _WASH_REACH):
        padded = np.pad(sums, [(1, 1), (0, 0), (0, 0)])
        sums = (padded[:-2] + padded[1:-1] + padded[2:]).swapaxes(0, 1)
    return np.asarray(sums[places] / sums[places][:, 3:])


def _edges(is_square: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The straight lines that have a square on one side only, as the (x, y) of their ends."""

    def level(is_square: NDArray[np.bool_]) -> NDArray[np.intp]:
        is_edge = np.diff(is_square, axis=0, prepend=False, append=False)
        return np.argwhere(np.diff(is_edge, prepend=False, append=False)).reshape(-1, 2, 2)

    return np.concatenate([level(is_square)[..., ::-1], level(is_square.T)])
