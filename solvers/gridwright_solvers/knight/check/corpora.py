"""Checking many whole tours of a flat board at once, by the rules alone."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.knight.board import Board, name
from gridwright_solvers.knight.request import Request

Cells = NDArray[np.signedinteger[Any]]
"""(tours, steps) squares, each row * cols + col. They may hold anything."""

Flags = NDArray[np.bool_]


def broken_rules(request: Request, paths: Cells) -> dict[str, Flags]:
    """For each way to fall short of the request, which tours do."""
    board = request.board
    squares = np.flatnonzero(~board.hole_mask())
    is_move = are_moves(board, paths[:, :-1], paths[:, 1:])
    broken = {
        "does not visit each square once": (np.sort(paths) != squares).any(axis=1),
        f"has a move that is not a {board.piece}'s": ~is_move.all(axis=1),
    }
    if request.closed:
        broken["is not closed"] = ~are_moves(board, paths[:, -1], paths[:, 0])
    if request.start:
        is_elsewhere = paths[:, 0] != board.index(request.start)
        broken[f"does not start on {name(request.start)}"] = is_elsewhere
    return broken


def are_moves(board: Board, origins: Cells, targets: Cells) -> Flags:
    cols, (near, far) = board.sides[1], board.leaper
    down = origins // cols - targets // cols
    down, across = abs(down), abs(origins - targets - down * cols)
    return np.asarray((np.minimum(down, across) == near) & (np.maximum(down, across) == far))


def least_forms(board: Board, paths: Cells, closed: bool) -> Cells:
    """The canonical form of each sound tour, found by writing out every tour equivalent to it."""
    least, tours = paths.copy(), np.arange(len(paths))
    for other in _equivalents(board, paths, closed):
        step = (other != least).argmax(axis=1)
        is_less = other[tours, step] < least[tours, step]
        least[is_less] = other[is_less]
    return least


def _equivalents(board: Board, paths: Cells, closed: bool) -> Iterator[Cells]:
    """Of a closed tour, only those that begin on the lowest square."""
    cols, steps = board.sides[1], np.arange(paths.shape[1])
    squares = np.flatnonzero(~board.hole_mask())
    places = np.array(np.divmod(squares, cols))
    corner, moved = places.min(axis=1, keepdims=True), np.zeros(board.cells, paths.dtype)
    for axes, signs in product((places, places[::-1]), product((1, -1), repeat=2)):
        turned = axes * np.reshape(signs, (2, 1))
        row, col = turned - turned.min(axis=1, keepdims=True) + corner
        if col.max() < cols and (np.sort(row * cols + col) == squares).all():
            moved[squares] = row * cols + col
            image = moved[paths]
            if closed:
                order = (image.argmin(axis=1, keepdims=True) + steps) % len(steps)
                image = np.take_along_axis(image, order, axis=1)
            yield image
            yield np.roll(image[:, ::-1], int(closed), axis=1)
