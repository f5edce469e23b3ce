"""`gridwright knight at` and `check`: questions about one tour, which need no job."""

import sys

from gridwright.api.settings import TourHints
from gridwright.cli.command import command
from gridwright.cli.output import show, tell
from gridwright.jobs.knight.tour.settings import TourChoice
from gridwright.settings import Whole, argument, option
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import name


class LookupSettings(TourChoice):
    step: Whole | None = option("K", "Print the square of this step, counted from 0.")
    square: str | None = option("SQ", "Print the step that lands on this square.")


@command
def at(asked: LookupSettings, as_json: bool) -> None:
    from gridwright_solvers.knight.construct.choose import find_tour

    if (asked.step is None) == (asked.square is None):
        raise BadInput("Give either `step` or `square`.")
    tour = find_tour(asked.request)
    step = tour.step_at(asked.square or "") if asked.step is None else asked.step
    square, seed = tour.square_at(step), tour.request.seed
    content = {"step": step, "square": square}
    if seed is not None:
        tell(f"Seed: {seed}")
        content["seed"] = seed
    show(as_json, content, [str(step) if asked.square else name(square)])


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
    show(as_json, {"ok": verdict.ok, **verdict._asdict(), **details}, [str(verdict)])
    return 0 if verdict.ok else 1
