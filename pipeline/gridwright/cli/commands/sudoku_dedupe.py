"""`gridwright sudoku dedupe` and `augment`"""

import re
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from gridwright.cli.app import sudoku
from gridwright.cli.jobs import JobOptions, answers, launch, run_small, with_options
from gridwright.cli.options import FreshSeed, Keep, PuzzleColumn, Text, option
from gridwright.cli.output import say, say_json, tell
from gridwright_solvers.errors import BadInput

if TYPE_CHECKING:
    from gridwright.jobs.base import Job

Inputs = Annotated[list[str], Argument(metavar="INPUT", help="Anything that `sudoku check` reads.")]


class _OneNameAgainst(TyperCommand):
    """The shell spreads `--against train/*.txt`, and all but the first would pass for inputs."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [word for arg in args for word in re.split("(?<=^--against)=", arg)]
        strays = [
            after
            for flag, after in zip(words, words[2:], strict=False)
            if flag == "--against" and not after.startswith("-")
        ]
        rest = super().parse_args(ctx, args)
        if strays and len(ctx.params["inputs"]) > 1:
            raise BadInput(
                f"--against takes one name, so it is unclear where {strays[0]} belongs. Put the "
                "inputs first. Then repeat --against, or give it a folder or a pattern in quotes."
            )
        return rest


@sudoku.command(cls=_OneNameAgainst)
@with_options
def dedupe(
    inputs: Inputs,
    *,
    against: Annotated[
        list[str] | None,
        option("INPUT", "Also drop what is equivalent to a puzzle here. Repeatable."),
    ] = None,
    split: Annotated[Text, option("SHARES", "Assign splits, such as train=0.9,test=0.1.")] = None,
    seed: Annotated[Text, option("S", "Decides the splits. Default: 0.")] = None,
    keep: Keep = None,
    column: PuzzleColumn = None,
    against_column: Annotated[Text, option("NAME", "The same for the files of --against.")] = None,
    options: JobOptions,
) -> None:
    """Keep the first of each set of equivalent 9×9 puzzles."""
    reading = {"inputs": inputs, "column": column, "keep": keep}
    others = {"against": against, "against_column": against_column}
    launch({"kind": "sudoku.dedupe", "split": split, "seed": seed} | reading | others, options)


@sudoku.command()
@with_options
def augment(
    inputs: Inputs,
    *,
    copies: Annotated[str, Option("--copies", "-k", metavar="K", help="Forms of each puzzle.")],
    seed: FreshSeed = None,
    keep: Keep = None,
    column: PuzzleColumn = None,
    options: JobOptions,
) -> None:
    """Write K random equivalents of each 9×9 puzzle, in its split."""
    reading = {"inputs": inputs, "column": column, "keep": keep}
    launch({"kind": "sudoku.augment", "copies": copies, "seed": seed} | reading, options)


@answers("sudoku.dedupe")
@answers("sudoku.augment")
def _print_puzzles(job: "Job", as_json: bool) -> None:
    totals, tables = run_small(job)
    rows, dropped = tables["data"], tables["dropped"]
    if as_json:
        say_json(totals | {"rows": len(rows), "data": rows, "dropped": dropped})
    else:
        say(*(f"{row['puzzle']} {row.get('split') or ''}".rstrip() for row in rows))
        errors = [f"{r['source']}:{r['line']}: {r['error']}" for r in dropped if r["error"]]
        tell("\n".join([*errors, *job.describe(totals)]))
