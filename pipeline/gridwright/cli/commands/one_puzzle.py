"""`gridwright sudoku solve`"""

from typing import Annotated

import typer
from typer import Option

from gridwright.cli.app import Json, sudoku
from gridwright.cli.options import DASHES_ARE_BLANKS, Box, Limit, Puzzle
from gridwright.cli.output import show, tell
from gridwright_solvers.errors import BadInput

_EXIT_CODES = {"none": 3, "undecided": 4}
_HEADLINES = {"none": "No solution", "undecided": "Undecided", "multiple": "Not unique"}


@sudoku.command(context_settings=DASHES_ARE_BLANKS)
def solve(
    puzzle: Puzzle,
    explain: Annotated[
        bool, Option("--explain", help="Give each step in words, and the rating.")
    ] = False,
    limit: Limit = None,
    box: Box = None,
    latin: Annotated[
        bool, Option("--latin", help="Complete a Latin square of order 9 or less.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Solve one puzzle, or say why it is unsound."""
    from gridwright.api.one_puzzle import answer, answer_latin, read_limit

    if latin and (explain or box):
        raise BadInput("A Latin square has no boxes and no rating. Leave out --box and --explain.")
    most = read_limit(limit)
    fields, grids, steps = (
        answer_latin(puzzle, most) if latin else answer(puzzle, box, most, explain)
    )
    status = fields["status"]
    blocks = ["\n".join(steps), *grids]
    if "solutions" in fields:
        more = " or more" * (fields["solutions"] == most and status != "unique")
        blocks.append(f"Solutions: {fields['solutions']:,}{more}")
    text = "\n\n".join(filter(None, blocks))
    show(as_json, fields, [text] if text else [])
    if status != "unique":
        cells = f" ({' '.join(fields['cells'])})" if status == "multiple" and not latin else ""
        tell(f"{_HEADLINES[status]}: {fields['error']}{cells}.")
        if explain:
            tell("Only a puzzle with one solution has steps to explain.")
    raise typer.Exit(_EXIT_CODES.get(status, 0))
