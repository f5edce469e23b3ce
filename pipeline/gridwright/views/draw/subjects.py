"""`draw`: from what the user names, a dataset, a board or a puzzle, to its picture."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gridwright.storage import is_url
from gridwright.views.draw.puzzle_picture import Puzzle, puzzle_picture
from gridwright.views.draw.sheet import Sheet
from gridwright.views.draw.stored_puzzles import solved, stored_puzzles
from gridwright.views.draw.tour_picture import Options, tour_picture
from gridwright.views.draw.windows import around, parse_window
from gridwright.views.reader import Results
from gridwright.views.stored_tours import require_tour
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.construct.choose import find_tour
from gridwright_solvers.knight.notation import as_request
from gridwright_solvers.knight.tour import Tour
from gridwright_solvers.sudoku.shapes import from_text

_BOARD = re.compile(r"[1-9][0-9_.eEkKMGB]{0,26}(\s*[xX×]\s*[0-9][0-9_.eEkKMGB]{0,26}){1,7}")


class Wishes(NamedTuple):
    """The command's flags. Those that mean nothing for the subject are refused."""

    window: str | None = None
    numbers: bool = False
    borders: bool = False
    kings_path: bool = False
    id: int | None = None
    solution: bool = False
    unavoidable: bool = False
    box: str | None = None
    request: Mapping[str, Any] = {}
    """The options of `knight tour` that were given."""

    def allow(self, subject: str, *names: str) -> None:
        given = self._asdict() | dict(self.request)
        for flag, value in given.items():
            allowed = flag in names or (flag in self.request and "request" in names)
            if not allowed and flag != "request" and value is not None and value is not False:
                raise BadInput(f"--{flag.replace('_', '-')} does not apply to {subject}.")


_OF_TOURS = ("window", "numbers", "borders", "kings_path")
_OF_PUZZLES = ("solution", "unavoidable")


def is_folder(subject: str) -> bool:
    try:
        return is_url(subject) or Path(subject).expanduser().is_dir()
    except (OSError, RuntimeError):  # a large puzzle is too long for a file's name
        return False


def draw_dataset(results: Results, wishes: Wishes) -> Sheet:
    if results.holds_puzzles:
        wishes.allow("a dataset of puzzles", "id", *_OF_PUZZLES)
        puzzle = next(stored_puzzles(results, wishes.id, 1), None)
        if puzzle is None:
            which = "" if wishes.id is None else f" with id {wishes.id}"
            raise BadInput(f"{results.store.root} has no puzzle{which}.")
        return _draw_puzzle(puzzle, wishes)
    is_list = "tour" in results.columns()
    if not (is_list or results.kind == "knight.tour"):
        raise BadInput(f"A {results.kind} dataset has no tour or puzzle to draw. Try `report`.")
    wishes.allow("a stored tour", *_OF_TOURS, *["id"] * is_list)
    tour = require_tour(results, wishes.id)
    if (steps := results.manifest.job.get("steps")) and not wishes.window:
        window = around(tour.board, tour.square_at(steps[0]))
        return tour_picture(tour, window, _options(wishes))
    return _draw_tour(tour, wishes)


def draw_text(subject: str, wishes: Wishes) -> Sheet:
    """A board such as 8x8, or a puzzle as `sudoku solve` takes it."""
    if _BOARD.fullmatch(subject.strip()):
        wishes.allow("a board", *_OF_TOURS, "request")
        options = dict(wishes.request)
        ends = options.pop("start", None), options.pop("end", None)
        request = as_request(subject, *ends, options.pop("topology", "plane"), **options)
        if request.seed is not None:
            logging.getLogger("gridwright").info(f"Seed: {request.seed}")
        return _draw_tour(find_tour(request), wishes)
    from gridwright.api.one_puzzle import read_puzzle

    try:
        puzzle, shape = read_puzzle(subject, wishes.box)
    except BadInput as error:
        if "nor a file" not in str(error):
            raise
        raise BadInput(
            f"{subject!r:.80} is not a dataset's folder, a board such as 8x8, or a puzzle."
        ) from None
    wishes.allow("a puzzle", "box", *_OF_PUZZLES)
    return _draw_puzzle(Puzzle(from_text(puzzle.text), shape), wishes)


def _options(wishes: Wishes) -> Options:
    return Options(wishes.numbers, wishes.borders, wishes.kings_path)


def _draw_tour(tour: Tour, wishes: Wishes) -> Sheet:
    window = None if wishes.window is None else parse_window(wishes.window, tour)
    return tour_picture(tour, window, _options(wishes))


def _draw_puzzle(puzzle: Puzzle, wishes: Wishes) -> Sheet:
    if wishes.solution or wishes.unavoidable:
        puzzle = solved(puzzle, wishes.solution, wishes.unavoidable)
    return puzzle_picture([puzzle])
