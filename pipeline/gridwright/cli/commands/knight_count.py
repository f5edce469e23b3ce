"""`gridwright knight count`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gridwright.cli.app import knight
from gridwright.cli.jobs import JobOptions, answers, launch, with_options
from gridwright.cli.output import show

if TYPE_CHECKING:
    from gridwright.jobs.knight.count.stages import CountJob


@knight.command()
@with_options
def count(
    board: Annotated[str, Argument(metavar="BOARD", help="Rows by columns, as in 6x6.")],
    closed: Annotated[
        bool, Option("--closed", help="Count closed tours. Default: open ones, closable or not.")
    ] = False,
    directed: Annotated[
        bool, Option("--directed", help="Count a tour and its reverse as two.")
    ] = False,
    start: Annotated[
        str | None, Option(metavar="SQ", help="Count the tours that begin here: ROW,COL or a1.")
    ] = None,
    listed: Annotated[
        bool, Option("--list", help="Write the tours themselves, up to ten million.")
    ] = False,
    *,
    options: JobOptions,
) -> None:
    """Count a board's tours exactly."""
    tours = {"board": board, "closed": closed, "directed": directed, "start": start}
    launch({"kind": "knight.count", "list": listed} | tours, options)


@answers("knight.count")
def _print_count(job: "CountJob", as_json: bool) -> None:
    totals = job.answer()
    tours = (" ".join(f"{row},{col}" for row, col in tour) for tour in totals.get("tours", []))
    show(as_json, totals, [*tours, *job.describe(totals)])
