"""`gridwright knight compare`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gridwright.cli.app import knight
from gridwright.cli.jobs import JobOptions, answers, launch, with_options
from gridwright.cli.options import Text, option
from gridwright.cli.output import show
from gridwright_solvers.knight.board import Topology

if TYPE_CHECKING:
    from gridwright.jobs.knight.compare.stages import CompareJob


@knight.command()
@with_options
def compare(
    boards: Annotated[
        list[str],
        Argument(metavar="BOARDS", help="8x8; 5:40 for those square boards; or 3:5x10:20."),
    ],
    methods: Annotated[
        list[str] | None,
        Option(
            "--methods",
            "--method",
            metavar="A,B",
            help="Of warnsdorff, pruned, backtrack, distance and regions. Default: all.",
        ),
    ] = None,
    ties: Annotated[
        list[str] | None,
        option("A,B", "Of order, lookahead, random, squirrel and outward. Default: all."),
    ] = None,
    starts: Annotated[
        Text, option("N|all", "Starts on each board. Default: 1, the corner.")
    ] = None,
    closed: Annotated[bool, Option("--closed", help="Search for closed tours.")] = False,
    topology: Annotated[
        Topology | None, option("T", "plane, cylinder (columns wrap) or torus.")
    ] = None,
    budget: Annotated[
        str | None,
        option("NODES", "For each search. Default: one a square, plus 100,000."),
    ] = None,
    seed: Annotated[Text, option("S", "For random ties.")] = None,
    *,
    options: JobOptions,
) -> None:
    """Compare the searches over ranges of boards and starts."""
    searches = {"methods": methods, "ties": ties, "budget": budget, "seed": seed}
    tours = {"boards": boards, "starts": starts, "closed": closed, "topology": topology}
    launch({"kind": "knight.compare"} | tours | searches, options)


@answers("knight.compare")
def _print_totals(job: "CompareJob", as_json: bool) -> None:
    from gridwright.runtime.run import run_here

    with run_here(job) as dataset:
        totals = dataset.manifest().totals
    show(as_json, totals | {"seed": job.seed}, job.describe(totals))
