"""From what the user names, be it a dataset, a board or a puzzle, to its picture in a file."""

import logging
from pathlib import Path

from gridwright.formats.puzzles.notation import NoPuzzle
from gridwright.jobs.contents import ListedTours, OneTour, PuzzleRows, TourRows
from gridwright.jobs.knight.tour.settings import TourChoice
from gridwright.jobs.sudoku.inputs.argument import read_puzzle
from gridwright.storage import is_url
from gridwright.views.destination import Destination
from gridwright.views.draw.corpus_tours import corpus_tour, first_tours, tour_sheet
from gridwright.views.draw.puzzle_picture import DrawnPuzzle, puzzle_picture
from gridwright.views.draw.settings import DrawSettings
from gridwright.views.draw.sheet import FORMATS, Sheet
from gridwright.views.draw.stored_puzzles import solved, stored_puzzles
from gridwright.views.draw.tour_picture import TourStyle, tour_picture
from gridwright.views.draw.windows import around, parse_window, spanning
from gridwright.views.reader import DatasetReader
from gridwright.views.stored_tours import require_tour
from gridwright_solvers.errors import BadInput, BadSetting
from gridwright_solvers.knight.construct.choose import find_tour
from gridwright_solvers.knight.notation import as_steps
from gridwright_solvers.knight.plan.nodes import Box
from gridwright_solvers.knight.tour import Tour
from gridwright_solvers.sudoku.shapes import from_text

_OF_ALL = ("subject", "board", "out", "force")
_OF_TOURS = ("window", "steps", "numbers", "borders", "kings_path")
_OF_PUZZLES = ("solution", "unavoidable")


def is_folder(subject: str) -> bool:
    try:
        return is_url(subject) or Path(subject).expanduser().is_dir()
    except (OSError, RuntimeError):  # a large puzzle is too long for a file's name
        return False


def draw(asked: DrawSettings, reader: DatasetReader | None) -> Destination:
    """Write the picture. `reader` is the subject, if that is a dataset."""
    destination = Destination.at(asked.out, asked.force, reader)
    if destination.extension not in FORMATS:
        raise BadSetting(f"End the picture's name with one of .{', .'.join(FORMATS)}.", "out")
    destination.require_free()
    sheet = _of_dataset(reader, asked) if reader else _of_text(asked)
    destination.write(sheet.render(destination.extension))
    return destination


def _of_dataset(reader: DatasetReader, asked: DrawSettings) -> Sheet:
    match reader.contents:
        case PuzzleRows():
            _allow(asked, "a dataset of puzzles", "id", *_OF_PUZZLES)
            if puzzle := next(stored_puzzles(reader, asked.id, 1), None):
                return _of_puzzle(puzzle, asked)
            which = "" if asked.id is None else f" with id {asked.id}"
            raise BadInput(f"{reader.store.root} has no puzzle{which}.")
        case TourRows():
            _allow(asked, "a stored tour", "id", *_OF_TOURS)
            if asked.changed().keys() <= {*_OF_ALL}:
                return tour_sheet(first_tours(reader))
            return _of_tour(corpus_tour(reader, asked.id), asked)
        case ListedTours():
            _allow(asked, "a stored tour", "id", *_OF_TOURS)
            return _of_tour(require_tour(reader, asked.id), asked)
        case OneTour(steps=steps):
            _allow(asked, "a stored tour", *_OF_TOURS)
            return _of_tour(require_tour(reader), asked, steps[0] if steps else None)
    raise BadInput(f"A {reader.kind} dataset has no tour or puzzle to draw. Try `report`.")


def _of_text(asked: DrawSettings) -> Sheet:
    if asked.board:
        _allow(asked, "a board", *_OF_TOURS, *TourChoice.declared())
        if (request := asked.request).seed is not None:
            logging.getLogger("gridwright").info(f"Seed: {request.seed}")
        return _of_tour(find_tour(request), asked)
    try:
        puzzle, shape = read_puzzle(asked.subject, asked.box)
    except NoPuzzle:
        raise BadInput(
            f"{asked.subject!r:.80} is not a dataset's folder, a board such as 8x8, or a puzzle."
        ) from None
    _allow(asked, "a puzzle", "box", *_OF_PUZZLES)
    return _of_puzzle(DrawnPuzzle(from_text(puzzle.text), shape), asked)


def _allow(asked: DrawSettings, subject: str, *names: str) -> None:
    """Refuse the settings that mean nothing for the subject."""
    for name in reversed(asked.changed()):
        if name not in (*_OF_ALL, *names):
            raise BadSetting(f"`{name}` does not apply to {subject}.", name)


def _of_tour(tour: Tour, asked: DrawSettings, first_step: int | None = None) -> Sheet:
    """Without a window, all that is asked for, or the squares around a stored stretch's first."""
    steps = None if asked.steps is None else range(*as_steps(asked.steps, len(tour)))
    window: Box | None
    if asked.window is not None:
        window = parse_window(asked.window, tour)
    elif steps:
        window = spanning(tour, steps)
    else:
        window = None if first_step is None else around(tour.board, tour.square_at(first_step))
    style = TourStyle(asked.numbers, asked.borders, asked.kings_path)
    return tour_picture(tour, window, style, steps)


def _of_puzzle(puzzle: DrawnPuzzle, asked: DrawSettings) -> Sheet:
    if asked.solution or asked.unavoidable:
        puzzle = solved(puzzle, asked.solution, asked.unavoidable)
    return puzzle_picture([puzzle])
