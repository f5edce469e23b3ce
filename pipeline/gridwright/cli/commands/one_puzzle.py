"""`gridwright sudoku solve` and `encode`: questions about one puzzle, which need no job."""

from typing import Literal

from gridwright.cli.command import command
from gridwright.cli.output import say, say_json, show, tell
from gridwright.formats.puzzles.names import FormatName
from gridwright.formats.text import EncodingName
from gridwright.jobs.sudoku.inputs.summary import reading_lines
from gridwright.jobs.sudoku.settings import BoxSettings, CeilingSettings, SolverSettings
from gridwright.settings import argument, option, switch
from gridwright_solvers.errors import BadInput

_EXIT_CODES = {"none": 3, "undecided": 4}
_HEADLINES = {"none": "No solution", "undecided": "Undecided", "multiple": "Not unique"}


class OnePuzzle(BoxSettings):
    puzzle: str = argument(
        "PUZZLE",
        "Its cells row by row, a file that holds one puzzle, or - for a pipe.",
        takes_dashes=True,
    )
    column: str | None = option("NAME", "The file's column that holds the puzzle.")
    format: FormatName | None = option("F", "What the file is. Default: told from its content.")
    encoding: EncodingName | None = option(
        "E", "The encoding of its text, such as cp1250. Default: told from its content."
    )

    @property
    def reading(self) -> dict[str, str | None]:
        return self.model_dump(include={"column", "format", "encoding"})


class SolveSettings(CeilingSettings, OnePuzzle, SolverSettings):
    puzzle: str = argument(
        "PUZZLE",
        "Its cells row by row or its pencil marks, a file that holds either, or - for a pipe.",
        takes_dashes=True,
    )
    explain: bool = switch("Give each step of a 9×9 solution in words, and the rating.")
    hint: bool = switch("Give only the next step of a 9×9 solution.")
    latin: bool = switch("Complete a partial Latin square of order 9 or less.")


@command
def solve(asked: SolveSettings, as_json: bool) -> int:
    from gridwright.api.one_puzzle import Telling, answer, answer_latin
    from gridwright.jobs.sudoku.inputs.argument import find_given

    tellings: list[Telling] = ["explain", "hint", "rate_to"]
    telling = next((name for name in tellings if getattr(asked, name)), None)
    if asked.explain and asked.hint:
        raise BadInput("`explain` gives every step, and `hint` only the next. Choose one.")
    if asked.latin and (telling or asked.box):
        raise BadInput(
            f"A Latin square has no boxes and no rating. Leave out `{telling or 'box'}`."
        )
    if asked.latin and (asked.format or asked.column):
        raise BadInput("A Latin square is read as plain text. Leave out `format` and `column`.")
    if asked.latin:
        fields, grids, steps = answer_latin(asked.puzzle, asked.limit, asked.encoding)
    else:
        given = find_given(asked.puzzle, asked.box, takes_marks=True, **asked.reading)
        fields, grids, steps = answer(given, asked.limit, telling, asked.scale)
    for line in reading_lines(fields):
        tell(line)
    status = fields["status"]
    blocks = ["\n".join(steps), *grids]
    if "solutions" in fields:
        more = " or more" * (fields["solutions"] == asked.limit and status != "unique")
        blocks.append(f"Solutions: {fields['solutions']:,}{more}")
    text = "\n\n".join(filter(None, blocks))
    show(as_json, fields, [text] if text else [])
    if status != "unique":
        cells = (
            f" ({' '.join(fields['cells'])})" if status == "multiple" and not asked.latin else ""
        )
        tell(f"{_HEADLINES[status]}: {fields['error']}{cells}.")
        if telling:
            tell("Only a puzzle with one solution has steps and a rating.")
    return _EXIT_CODES.get(status, 0)


class EncodeSettings(OnePuzzle):
    as_: Literal["cnf", "graph", "cover"] = option(
        "F", "DIMACS CNF, a DIMACS graph, or an exact cover in Matrix Market's format.", default=...
    )


@command
def encode(asked: EncodeSettings, as_json: bool) -> None:
    from gridwright.formats.encodings import WRITERS, as_one_text
    from gridwright.jobs.sudoku.inputs.argument import find_given
    from gridwright_solvers.sudoku.shapes import from_text

    found, shape, *_ = find_given(asked.puzzle, asked.box, takes_marks=False, **asked.reading)
    lines = WRITERS[asked.as_](from_text(found.text), shape)
    if as_json:
        say_json({"as": asked.as_, "size": shape.size, "text": as_one_text(lines, shape)})
    else:
        for line in lines:
            say(line)
