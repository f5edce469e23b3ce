"""From whatever names the moves that a tour must use, to those moves."""

import json
import os
from collections.abc import Set
from contextlib import suppress
from itertools import pairwise
from typing import Any

from gridwright.formats.boards import packed
from gridwright.formats.boards.asp import read_facts
from gridwright.formats.boards.sources import as_text, blaming, names_file, read_file
from gridwright.formats.boards.squares import (
    Written,
    as_written,
    is_list,
    listed_squares,
    stretches_in,
    table_as_text,
)
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Move
from gridwright_solvers.knight.notation import as_square
from gridwright_solvers.knight.request import check_square

_AS_JSON = str.maketrans("()'", '[]"')


def read_given(source: Any, sides: tuple[int, ...]) -> list[Move]:
    """`source` is typed text, a file, a stretch of squares, or a list of stretches."""
    source = table_as_text(source)
    if isinstance(source, str) and packed.is_packed(source):
        return packed.unpack_moves(source, sides)
    if names_file(source):
        content = read_file(location := os.fsdecode(source))
        with blaming(location):
            return _moves(_from_text(as_text(content), sides), sides)
    read = _from_text if isinstance(source, str) else _from
    return _moves(read(source, sides), sides)


def _from_text(text: str, sides: tuple[int, ...]) -> list[list[Written]]:
    document = None
    with suppress(ValueError, RecursionError):
        # With brackets of either kind, and with or without the outermost.
        document = json.loads(f"[{text.translate(_AS_JSON)}]")
    if document and all(isinstance(item, list) for item in document):
        return _from(document[0] if len(document) == 1 else document, sides)
    if facts := read_facts(text, sides):
        stretches: list[list[Written]] = [list(move) for move in facts.moves]
    else:
        stretches = stretches_in(text, len(sides))
    if not stretches:
        raise BadInput("It names no move. For a tour without any, leave out `given`.")
    return stretches


def _from(value: Any, sides: tuple[int, ...]) -> list[list[Written]]:
    if not is_list(value):
        raise BadInput(f"{value!r:.40} is not a list of moves, a stretch of squares or a file.")
    items = list(value)
    if items and as_written(items[0]):
        if isinstance(value, Set):
            raise BadInput("A set of squares has no order. Give a stretch as a list.")
        return [listed_squares(items)]
    if all(isinstance(item, str) for item in items):
        return [stretch for item in items for stretch in stretches_in(item, len(sides))]
    for item in items:
        if not is_list(item):
            raise BadInput(f"{item!r:.40} is not a move, such as ((0, 0), (1, 2)).")
    return [listed_squares(item) for item in items]


def _moves(stretches: list[list[Written]], sides: tuple[int, ...]) -> list[Move]:
    board, moves = Board(sides), list[Move]()
    for stretch in stretches:
        squares = [as_square(square, sides) for square in stretch]
        for square in squares:
            check_square(board, square)
        if len(squares) < 2:
            raise BadInput(
                f"The stretch {squares!r:.40} has no move. Write a stretch's squares on one line."
            )
        moves += pairwise(squares)
    return moves
