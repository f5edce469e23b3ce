"""`gridwright knight at` and `check`: questions about one tour, which need no job."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import model_validator

from gridwright.api.settings import TourHints
from gridwright.cli.command import command
from gridwright.cli.output import show, tell
from gridwright.jobs.knight.settings import BoardText
from gridwright.jobs.knight.tour.settings import TourChoice
from gridwright.settings import Whole, argument, option
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import name
from gridwright_solvers.knight.notation import as_sides

if TYPE_CHECKING:
    from gridwright_solvers.knight.tour import Tour


class LookupSettings(TourChoice):
    board: BoardText = argument("BOARD", "Such as 8x8 or 1Mx1M, or the folder of a stored tour.")
    folder: str | None = None
    step: Whole | None = option("K", "Print the square of this step, counted from 0.")
    square: str | None = option("SQ", "Print the step that lands on this square.")

    @model_validator(mode="before")
    @classmethod
    def _a_folder_for_a_board(cls, given: dict[str, Any]) -> dict[str, Any]:
        """What is a board is never taken for a folder."""
        text = given["board"]
        with suppress(BadInput):
            as_sides(text)
            return given
        if not ("/" in text or Path(text).exists()):
            return given
        if others := given.keys() - {"board", "step", "square"}:
            raise BadInput(f"A folder holds its tour already. Leave out `{min(others)}`.")
        return given | {"board": "1x1", "folder": text}

    def tour(self) -> "Tour":
        if self.folder is None:
            from gridwright_solvers.knight.construct.choose import find_tour

            return find_tour(self.request)
        from gridwright.cli.reading import open_reader
        from gridwright.views.stored_tours import require_tour

        return require_tour(open_reader(self.folder))


@command
def at(asked: LookupSettings, as_json: bool) -> None:
    if (asked.step is None) == (asked.square is None):
        raise BadInput("Give either `step` or `square`.")
    tour = asked.tour()
    step = tour.step_at(asked.square or "") if asked.step is None else asked.step
    square, seed = tour.square_at(step), tour.request.seed
    content = {"step": step, "square": square}
    if seed is not None:
        tell(f"Seed: {seed}")
        content["seed"] = seed
    show(as_json, content, [str(step) if asked.square else name(square)])


at.uses_arrow = False


class TourCheckSettings(TourHints):
    file: str = argument(
        "FILE",
        "A file, a tour's folder, or - for a pipe. It may hold a numbered board, coordinates, "
        "chess notation or Parquet.",
    )


@command
def check(asked: TourCheckSettings, as_json: bool) -> int:
    from gridwright.api.tour_check import read, verdict_on

    tour = sys.stdin.buffer if asked.file == "-" else asked.file
    reading = read(tour, asked)
    verdict = verdict_on(reading)
    tell(f"Read {asked.file} as {', '.join(filter(None, [reading.form, reading.encoding]))}.")
    details = {
        "encoding": reading.encoding,
        "faults": [fault.message for fault in verdict.faults],
        "first_fault": verdict.faults[0]._asdict() if verdict.faults else None,
    }
    lines = [str(verdict)]
    if verdict.ok:
        crossings = "" if verdict.crossings is None else f" Crossings: {verdict.crossings:,}."
        lines.append(f"Turns: {verdict.turns:,}.{crossings}")
    show(as_json, {"ok": verdict.ok, **verdict._asdict(), **details}, lines)
    return 0 if verdict.ok else 1
