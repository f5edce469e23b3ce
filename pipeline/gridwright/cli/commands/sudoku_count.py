"""`gridwright sudoku count`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from gridwright.cli.app import sudoku
from gridwright.cli.jobs import JobOptions, answers, launch, with_options
from gridwright.cli.output import show

if TYPE_CHECKING:
    from gridwright.jobs.sudoku.count.stages import CountJob


@sudoku.command()
@with_options
def count(
    size: Annotated[str | None, Option(metavar="4|6|9", help="Rows in a grid. Default: 9.")] = None,
    distinct: Annotated[
        bool, Option("--distinct", help="Count essentially different grids only.")
    ] = False,
    *,
    options: JobOptions,
) -> None:
    """Count the full grids of a size exactly."""
    launch({"kind": "sudoku.count", "size": size, "distinct": distinct}, options)


@answers("sudoku.count")
def _print_count(job: "CountJob", as_json: bool) -> None:
    totals = job.answer()
    show(as_json, totals, job.describe(totals))
