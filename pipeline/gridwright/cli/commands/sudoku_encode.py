"""`gridwright sudoku encode`"""

from enum import StrEnum
from typing import Annotated

from typer import Option

from gridwright.cli.app import Json, sudoku
from gridwright.cli.options import DASHES_ARE_BLANKS, Box, Puzzle
from gridwright.cli.output import say, say_json


class Encoding(StrEnum):
    CNF = "cnf"
    GRAPH = "graph"
    COVER = "cover"


@sudoku.command(context_settings=DASHES_ARE_BLANKS)
def encode(
    puzzle: Puzzle,
    encoding: Annotated[
        Encoding, Option("--as", help="DIMACS CNF, a DIMACS graph, or a Matrix Market exact cover.")
    ],
    box: Box = None,
    as_json: Json = False,
) -> None:
    """Write a puzzle for a SAT, graph-colouring or exact-cover solver."""
    from gridwright.api.one_puzzle import read_puzzle
    from gridwright.formats.encodings import WRITERS, as_one_text
    from gridwright_solvers.sudoku.shapes import from_text

    found, shape = read_puzzle(puzzle, box)
    lines = WRITERS[encoding](from_text(found.text), shape)
    if as_json:
        say_json({"as": encoding, "size": shape.size, "text": as_one_text(lines, shape)})
    else:
        for line in lines:
            say(line)
