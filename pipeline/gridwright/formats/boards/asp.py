"""The facts of the answer set programming competitions, whose squares count from 1.

size(8). forbidden(1,1). givenmove(7,5,8,7).
"""

import re
from typing import NamedTuple

from gridwright.formats.boards.sources import check_size
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Move, Square

_COMMENT = re.compile(r"%\*.*?\*%|%[^\n]*", re.DOTALL)
_ANY_FACT = re.compile(r"\b(size|forbidden|hole|givenmove|move)\s*\(")
_FACT = re.compile(r"\s*(\w+)\s*\((\s*\d{1,9}\s*(?:,\s*\d{1,9}\s*)*)\)\s*\.?")


class Facts(NamedTuple):
    sides: tuple[int, ...] | None
    holes: list[Square]
    moves: list[Move]


def read_facts(text: str, sides: tuple[int, ...] | None) -> Facts | None:
    """None if the text is something else. Its size must be `sides`, if those are known."""
    if not _ANY_FACT.search(text):
        return None
    text, at = _COMMENT.sub("", text).rstrip(), 0
    sizes, holes, moves = set[tuple[int, ...]](), list[Square](), list[Move]()
    while at < len(text):
        fact = _FACT.match(text, at)
        match fact and (fact[1], *map(int, fact[2].split(","))):
            case "size", int(side):
                sizes.add((side, side))
            case "size", int(rows), int(cols):
                sizes.add((rows, cols))
            case "forbidden" | "hole", int(row), int(col):
                holes.append((row - 1, col - 1))
            case "givenmove" | "move", int(row), int(col), int(next_row), int(next_col):
                moves.append(((row - 1, col - 1), (next_row - 1, next_col - 1)))
            case _:
                raise BadInput(
                    f"It has {text[at:].split(maxsplit=1)[0]!r:.40} where a fact should be: "
                    "size(N), forbidden(ROW,COL) or givenmove(ROW,COL,ROW,COL)."
                )
        assert fact
        at = fact.end()
    if len(sizes) > 1:
        raise BadInput("It states more than one size. Give each board a file of its own.")
    stated = sizes.pop() if sizes else None
    if stated:
        check_size("It is for a board", stated, sides)
    if bounds := stated or sides:
        for square in [*holes, *(square for move in moves for square in move)]:
            if not all(0 <= at < side for at, side in zip(square, bounds, strict=False)):
                raise BadInput(
                    f"Its square ({square[0] + 1},{square[1] + 1}) is off the board. "
                    f"In ASP, squares run from (1,1) to ({bounds[0]},{bounds[1]})."
                )
    return Facts(stated, holes, moves)
