"""Tours as the rows of an array, and the other tours that each becomes by symmetry."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.streams import Stream, below, new_stream, start_stream
from gridwright_solvers.knight.board import Board

Paths = NDArray[np.int32]
"""(tours, steps) squares, each row * cols + col."""

Ids = NDArray[np.int64]

BITING, DESCENDING, ARRANGING = range(0x4B01, 0x4B04)
"""The purposes of a row's random streams."""

_ANYWHERE = -1


@lru_cache(maxsize=1)
def symmetries(board: Board) -> Paths:
    """For each turn or reflection that maps the squares onto themselves, where it takes every cell.

    Rows and columns at the edge that hold nothing but holes are no part of the shape.
    """
    is_square, cells = ~board.hole_mask(), np.arange(board.cells, dtype=np.int32)
    rows, cols = (np.flatnonzero(is_square.any(axis=axis)) for axis in (1, 0))
    grid = cells.reshape(board.sides)[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1]
    views = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
    if grid.shape[0] == grid.shape[1]:
        views += [view.T for view in views]
    views = [view for view in views if (is_square.ravel()[view] == is_square.ravel()[grid]).all()]
    images = np.tile(cells, (len(views), 1))
    for image, view in zip(images, views, strict=True):
        image[grid] = view
    return images


def arranged(
    board: Board, paths: Paths, closed: bool, start: int | None, seed: int, ids: Ids
) -> Paths:
    """Each tour under a random symmetry, in a random direction and, if closed, from a random step.

    With a `start`, the choice is among those that begin there. An open tour must then already
    begin on an image of that square.
    """
    result, start = np.empty_like(paths), _ANYWHERE if start is None else start
    _arrange(paths, symmetries(board), closed, start, seed, ids, new_stream(), result)
    return result


def canonical(board: Board, paths: Paths, closed: bool) -> Paths:
    """The least list of squares that each tour becomes by symmetry and reversal, and if `closed`,
    by beginning at another step."""
    forms = np.empty_like(paths)
    _find_least(paths, symmetries(board), closed, forms)
    return forms


@kernel
def _arrange(
    paths: Paths,
    images: Paths,
    closed: bool,
    start: int,
    seed: int,
    ids: Ids,
    stream: Stream,
    result: Paths,
) -> None:
    for row, path in enumerate(paths):
        start_stream(stream, seed, ids[row], ARRANGING)
        is_pinned = start != _ANYWHERE and not closed
        if is_pinned:
            image, way = images[_random_image(images[:, path[0]], start, stream)], 1
        else:
            image, way = images[below(stream, len(images))], 1 - 2 * below(stream, 2)
        if not closed:
            first = 0 if way > 0 else len(path) - 1
        elif start == _ANYWHERE:
            first = below(stream, len(path))
        else:
            first = _step_of(start, path, image)
        _lay(path, image, first, way, result[row])


@routine
def _random_image(places: Paths, wanted: int, stream: Stream) -> int:
    """One of the symmetries whose place is the wanted one, each as likely."""
    chosen = seen = 0
    for number, place in enumerate(places):
        if place == wanted:
            seen += 1
            chosen = number if below(stream, seen) == 0 else chosen
    return chosen


@kernel
def _find_least(paths: Paths, images: Paths, closed: bool, forms: Paths) -> None:
    for row, path in enumerate(paths):
        form, lowest = forms[row], path[0]
        for step, square in enumerate(path):
            form[step], lowest = square, min(lowest, square)
        for image in images:
            forwards = _step_of(lowest, path, image) if closed else 0
            backwards = forwards if closed else len(path) - 1
            for first, way in (forwards, 1), (backwards, -1):
                if _is_less(path, image, first, way, form):
                    _lay(path, image, first, way, form)


@routine
def _is_less(path: Paths, image: Paths, at: int, way: int, form: Paths) -> bool:
    for square in form:
        if image[path[at]] != square:
            return bool(image[path[at]] < square)
        at = _onward(at, way, len(path))
    return False


@routine
def _lay(path: Paths, image: Paths, at: int, way: int, result: Paths) -> None:
    """Write the image of a path, read from step `at` forwards (1) or backwards (-1)."""
    for step in range(len(path)):
        result[step] = image[path[at]]
        at = _onward(at, way, len(path))


@routine
def _step_of(square: int, path: Paths, image: Paths) -> int:
    step = 0
    while image[path[step]] != square:
        step += 1
    return step


@inline
def _onward(at: int, way: int, length: int) -> int:
    at += way
    return 0 if at == length else length - 1 if at < 0 else at
