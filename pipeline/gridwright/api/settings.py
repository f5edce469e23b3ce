"""The settings of the public functions that are not jobs."""

from typing import Any, Literal

from gridwright.formats.text import EncodingName
from gridwright.jobs.knight.settings import BoardText, Leaper, holes_option
from gridwright.settings import Settings, option
from gridwright_solvers.knight.board import Topology


class TourHints(Settings):
    """What `knight.check` would otherwise work out from the tour."""

    board: BoardText | None = option(
        "RxC", "The board. Default: the smallest that holds the squares."
    )
    topology: Topology | None = option(
        "T", "Which edges are joined. Default: a dataset's own, or plane."
    )
    holes: Any = holes_option()  # read later, because it may be what tells the board's size
    leaper: Leaper | None = option(
        "A,B", "The two lengths of a move. Default: a dataset's own, or 1,2."
    )
    form: Literal["board", "coordinates"] | None = option(
        "F", "What a table of numbers is. Default: told from its content.", alias="--format"
    )
    encoding: EncodingName | None = option(
        "E", "The encoding of a file's text, such as cp1250. Default: told from its content."
    )
