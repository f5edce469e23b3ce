"""`gridwright sudoku check`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gridwright.cli.app import sudoku
from gridwright.cli.jobs import JobOptions, answers, launch, run_small, with_options
from gridwright.cli.options import Box, Keep, Limit, PuzzleColumn
from gridwright.cli.output import say, say_json, tell

if TYPE_CHECKING:
    from gridwright.jobs.sudoku.check.stages import CheckJob

_SHOWN_BY_NAME = ("solutions", "minimised", "rating", "level", "technique", "canonical")


@sudoku.command()
@with_options
def check(
    inputs: Annotated[
        list[str],
        Argument(metavar="FILE", help="Files, folders, globs, URLs, datasets, or - for a pipe."),
    ],
    *,
    strict: Annotated[
        bool, Option("--strict", help="Exit 1 unless all are unique, with any solutions right.")
    ] = False,
    minimal: Annotated[bool, Option(help="Test whether unique puzzles need every clue.")] = True,
    limit: Limit = None,
    minimise: Annotated[
        bool, Option("--minimise", help="Strip unique puzzles down to minimal ones.")
    ] = False,
    rate: Annotated[bool, Option("--rate", help="Rate unique 9×9 puzzles.")] = False,
    explain: Annotated[bool, Option("--explain", help="Rate them, and give every step.")] = False,
    canonical: Annotated[bool, Option("--canonical", help="Add each minlex form.")] = False,
    keep: Keep = None,
    column: PuzzleColumn = None,
    box: Box = None,
    options: JobOptions,
) -> None:
    """Give a verdict on every puzzle in files, folders or datasets."""
    reading = {"inputs": inputs, "column": column, "keep": keep, "box": box}
    verdicts = {"strict": strict, "minimal": minimal, "limit": limit, "minimise": minimise}
    extras = {"rate": rate, "explain": explain, "canonical": canonical}
    launch({"kind": "sudoku.check"} | reading | verdicts | extras, options)


@answers("sudoku.check")
def _print_verdicts(job: "CheckJob", as_json: bool) -> None:
    totals, tables = run_small(job)
    rows = tables["data"]
    if as_json:
        say_json(totals | {"rows": len(rows), "totals": totals, "verdicts": rows})
    else:
        named = [*_SHOWN_BY_NAME, *(column.name for column in job.carried.values())]
        say(*(line for row in rows for line in _lines(row, named)))
        tell("\n".join(job.describe(totals)))
    if not job.passed(totals):
        raise typer.Exit(1)


def _lines(row: dict[str, Any], named: list[str]) -> Iterator[str]:
    from gridwright.jobs.sudoku.ratings import explanation
    from gridwright_solvers.sudoku.shapes import from_text

    words = [f"{row['source']}:{row['line']}", row["status"]]
    if row["status"] == "unique":
        words += [row["solution"], {True: "minimal", False: "not minimal"}.get(row["minimal"])]
    signs = {"rating": ">="} if row.get("rating_is_lower_bound") else {}
    known = [name for name in named if row.get(name) is not None]
    words += [f"{name}{signs.get(name, '=')}{row[name]}" for name in known]
    words += [row["error"], row["status"] == "multiple" and f"({row['cells']})"]
    yield "  ".join(filter(None, words))
    if row.get("steps"):
        yield from explanation(from_text(row["puzzle"])).lines
