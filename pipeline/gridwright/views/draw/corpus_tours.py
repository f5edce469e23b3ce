"""Tours out of a corpus, and a sheet of several."""

from math import ceil, sqrt
from typing import cast

import numpy as np

from gridwright.formats.tours.paths import to_paths
from gridwright.jobs.contents import TourRows
from gridwright.views.draw.panels import FOOT, GAP, MARGIN, Panel, draw_foot
from gridwright.views.draw.sheet import GREY, JOURNEY, PIXELS_PER_POINT, Pen, Sheet
from gridwright.views.draw.step_maps import coloured, step_map
from gridwright.views.draw.tour_picture import TourStyle, draw_layer
from gridwright.views.draw.windows import visited, whole
from gridwright.views.query import sql
from gridwright.views.reader import DatasetReader
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.tour import HeldTour, Tour

_MOST_SHOWN, _MOST_SQUARES = 12, 4_000_000
_PANEL, _CAPTION, _SMALLEST_CELL, _LARGEST_CELL = 208, 14, 3, 26


def first_tours(reader: DatasetReader, most: int = _MOST_SHOWN) -> dict[int, Tour]:
    """The first few by their ids; of a large board, fewer."""
    most = min(most, max(1, _MOST_SQUARES // cast(TourRows, reader.contents).board.cells))
    if not (tours := _tours(reader, f"LIMIT {most}")):
        raise BadInput(f"{reader.store.root} has no tour yet.")
    return tours


def corpus_tour(reader: DatasetReader, number: int | None) -> Tour:
    """The tour with an id, or else the first."""
    tours = first_tours(reader, 1) if number is None else _tours(reader, f"WHERE id = {number}")
    if not tours:
        raise BadInput(f"{reader.store.root} has no tour with id {number}.")
    return tours[min(tours)]


def _tours(reader: DatasetReader, which: str) -> dict[int, Tour]:
    contents = cast(TourRows, reader.contents)
    board, request = contents.board, Request(contents.board, closed=contents.closed)
    with sql.connect(reader) as connection:
        rows = sql.stream(connection, f"SELECT id, path FROM data {which}").read_all()
    paths = to_paths(rows["path"].combine_chunks(), board.square_count)
    squares = (np.column_stack(np.unravel_index(path, board.sides)) for path in paths)
    tours = (HeldTour(request, "generate", path) for path in squares)
    return dict(zip(rows["id"].to_pylist(), tours, strict=True))


def tour_sheet(tours: dict[int, Tour]) -> Sheet:
    """Tours of one board side by side, each above its id."""
    board = tours[min(tours)].board
    window, (rows, cols) = whole(board), board.sides
    cell = min(_LARGEST_CELL, _PANEL / sqrt(rows * cols), 4 * _PANEL / max(rows, cols))
    size = np.maximum(np.array([cols, rows]) * cell, 4)
    width, height = size[0] + GAP, size[1] + GAP + _CAPTION
    across = int(np.clip(4 * (_PANEL + GAP) // width, 1, len(tours)))
    across = ceil(len(tours) / (down := ceil(len(tours) / across)))
    sheet = Sheet(
        max(across * width - GAP, 260) + 2 * MARGIN, down * height - GAP + 2 * MARGIN + FOOT
    )
    steps = range(board.square_count)
    for place, (number, tour) in enumerate(tours.items()):
        x, y = MARGIN + place % across * width, MARGIN + place // across * height
        if cell < _SMALLEST_CELL:
            found = step_map(tour, window, steps, int(size.max() * PIXELS_PER_POINT))
            sheet.pixels((x, y), size, coloured(found))
        else:
            colours = JOURNEY(np.linspace(0, 1, len(steps)))
            panel = Panel(sheet, window, (x, y), cell)
            draw_layer(panel, tour, steps, visited(tour, window), colours, TourStyle())
        sheet.text(x + size[0] / 2, y + size[1] + 12, f"id {number}", Pen(9, GREY))
    draw_foot(sheet, board, window, [0, steps[-1]])
    return sheet
