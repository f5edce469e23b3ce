"""`gridwright sudoku generate`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gridwright.cli.app import sudoku
from gridwright.cli.jobs import JobOptions, answers, launch, run_small, with_options
from gridwright.cli.options import FreshSeed, Text, option
from gridwright.cli.output import show, tell

if TYPE_CHECKING:
    from gridwright.jobs.sudoku.generate.stages import GenerateJob


@sudoku.command()
@with_options
def generate(
    count: Annotated[str, Argument(metavar="N", help="How many puzzles: 1000, 1e6 or 1M.")],
    seed: FreshSeed = None,
    size: Annotated[Text, option("N", "4, 6, 9, 16 or 25. Default: 9.")] = None,
    level: Annotated[Text, option("L", "easy, medium, hard, expert or extreme.")] = None,
    rating: Annotated[Text, option("A:B", "Ratings, such as 2.6:4.0.")] = None,
    technique: Annotated[Text, option("T", "The hardest step, such as x-wing.")] = None,
    clues: Annotated[Text, option("A:B", "Clues, such as 24, 28:32 or :20.")] = None,
    symmetry: Annotated[Text, option("S", "half-turn, quarter-turn, mirror or diagonal.")] = None,
    rate: Annotated[bool, Option("--rate", help="Add rating, level and technique.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add those and the steps.")] = False,
    canonical: Annotated[bool, Option("--canonical", help="Add the minlex form.")] = False,
    *,
    options: JobOptions,
) -> None:
    """Generate puzzles with one solution: minimal, or made to order."""
    corpus = {"kind": "sudoku.generate", "count": count, "seed": seed, "size": size}
    difficulty = {"level": level, "rating": rating, "technique": technique}
    look = {"clues": clues, "symmetry": symmetry}
    columns = {"rate": rate, "explain": explain, "canonical": canonical}
    launch(corpus | difficulty | look | columns, options)


@answers("sudoku.generate")
def _print_puzzles(job: "GenerateJob", as_json: bool) -> None:
    totals, tables = run_small(job)
    rows = tables["data"]
    lines = (line for row in rows for line in _lines(row))
    show(as_json, totals | {"puzzles": rows}, lines)
    tell(" ".join(job.describe(totals)))


def _lines(row: dict[str, Any]) -> Iterator[str]:
    """A puzzle, with all else as comments, so that the output is a puzzle file."""
    from gridwright.jobs.sudoku.ratings import explanation
    from gridwright_solvers.sudoku.shapes import from_text

    rated = (row.get(name) for name in ("rating", "level", "technique"))
    notes = ["at least"] if row.get("rating_is_lower_bound") else []
    notes += [str(value) for value in rated if value is not None]
    notes += [f"canonical={row['canonical']}"] if "canonical" in row else []
    yield row["puzzle"] + (f"  # {' '.join(notes)}" if notes else "")
    if "steps" in row:
        yield from (f"# {line}" for line in explanation(from_text(row["puzzle"])).lines)
