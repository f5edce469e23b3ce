"""`gridwright sudoku search`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gridwright.cli.app import sudoku
from gridwright.cli.jobs import JobOptions, answers, launch, with_options
from gridwright.cli.output import show

if TYPE_CHECKING:
    from gridwright.jobs.sudoku.search.stages import SearchJob


@sudoku.command()
@with_options
def search(
    grid: Annotated[
        str | None,
        Argument(metavar="GRID", help="A full grid's digits row by row, a file, or - for a pipe."),
    ] = None,
    *,
    clues: Annotated[str, Option(metavar="K", help="How many clues the puzzles have.")],
    size: Annotated[
        str | None,
        Option(metavar="4|6", help="In place of GRID: every essentially different grid."),
    ] = None,
    options: JobOptions,
) -> None:
    """List every unique puzzle of K clues in a grid, or prove that there is none."""
    from gridwright.api.one_puzzle import read_puzzle

    text = None if grid is None else read_puzzle(grid)[0].text
    launch({"kind": "sudoku.search", "grid": text, "clues": clues, "size": size}, options)


@answers("sudoku.search")
def _print_puzzles(job: "SearchJob", as_json: bool) -> None:
    from gridwright.runtime.run import run_here

    with run_here(job) as dataset:
        totals, puzzles = dataset.manifest().totals, dataset.read()["puzzle"].to_pylist()
    show(as_json, totals | {"puzzles": puzzles}, [*puzzles, *job.describe(totals)])
