"""From whatever says where the holes are, to a board."""

import json
import logging
import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from gridwright.formats.boards import packed
from gridwright.formats.boards.asp import read_facts
from gridwright.formats.boards.sources import as_text, blaming, check_size, names_file, read_file
from gridwright.formats.boards.squares import (
    Written,
    as_written,
    is_list,
    lines_of_squares,
    listed_squares,
    table_as_text,
)
from gridwright.formats.text import BINARY
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.notation import as_square

if TYPE_CHECKING:  # it needs NumPy, which a list of squares does not
    from gridwright.formats.boards.pictures import HolePicture

Sides = tuple[int, ...]

_MARKED = re.compile(r"(.+):(black|white|blank|true|false|[^/\\])")
_RANGE = re.compile(r"(?m)^[^#%/\n]*?[\d)](-| - )[\w(]")
_log = logging.getLogger("gridwright")


class Holes(NamedTuple):
    """A whole board, from a source that states its size; or else a list of squares."""

    board: Board | None = None
    squares: tuple[Written, ...] = ()
    form: str = "a list of squares"

    def least_sides(self, sides: Sides) -> Sides:
        """These sides, lengthened as far as the listed holes need."""
        listed = [each for each in self.squares if type(each) is tuple and len(each) == len(sides)]
        return tuple(
            max([side, *(at[axis] + 1 for at in listed)]) for axis, side in enumerate(sides)
        )

    def on(self, sides: Sides) -> Board:
        if self.board:
            check_size("The holes are for a board", self.board.sides, sides)
        return self.board or Board(sides).without(as_square(each, sides) for each in self.squares)


def read_holes(source: Any, sides: Sides | None) -> Holes:
    """`source` is typed text, a file, a list of squares or of rows, an array or an image."""
    source = table_as_text(source)
    if isinstance(source, str) and packed.is_packed(source):
        return Holes(packed.unpack_holes(source))
    if not names_file(source):
        return _from_text(source, None, sides) if isinstance(source, str) else _from(source, sides)
    location, mark = os.fsdecode(source), None
    if marked := _MARKED.fullmatch(location):
        location, mark = marked.groups()
    content = read_file(location)
    with blaming(location):
        holes = _from_file(content, mark, sides)
        board = holes.on(sides) if sides else holes.board
    tally = f": {board.square_count:,} squares and {board.hole_count:,} holes" if board else ""
    _log.info("Read %s as %s%s.", location, holes.form, tally)
    return holes._replace(board=board)


def _from_file(content: bytes, mark: str | None, sides: Sides | None) -> Holes:
    from gridwright.formats.boards import pictures

    if BINARY.get(content[:4]) == "npy":
        return _from_array(pictures.load_array(content), mark, sides)
    if image := pictures.open_image(content):
        return _drawn(pictures.from_image(image, mark), sides)
    return _from_text(as_text(content), mark, sides, may_be_drawn=True)


def _from_text(
    text: str, mark: str | None, sides: Sides | None, may_be_drawn: bool = False
) -> Holes:
    if not text.strip():
        raise BadInput("It is empty. For a board without holes, leave out `holes`.")
    if text.lstrip().startswith("["):
        document = None
        with suppress(ValueError, RecursionError):
            document = json.loads(text)
        if document is not None:
            return _from(document, sides, mark)
    if may_be_drawn or "\n" in text:
        from gridwright.formats.boards import pictures

        if mark or pictures.is_picture(text):
            return _drawn(pictures.from_text(text, mark, sides), sides)
    if facts := read_facts(text, sides):
        if facts.moves and not facts.holes:
            raise BadInput("It has moves and no holes. Name it as `given`.")
        board = Board(facts.sides).without(facts.holes) if facts.sides else None
        return Holes(board, tuple(facts.holes), "ASP facts, counted from 1")
    lines = lines_of_squares(text, len(sides) if sides else _axes_in(text))
    if not (squares := tuple(square for line in lines for square in line)):
        raise BadInput("It names no square. For a board without holes, leave out `holes`.")
    if _RANGE.search(text):
        raise BadInput("A dash between squares could mean a range. List every hole, with spaces.")
    return Holes(None, squares)


def _axes_in(text: str) -> int:
    square = re.search(r"\d+(, ?\d+)+", text)
    return square[0].count(",") + 1 if square else 2


def _from(value: Any, sides: Sides | None, mark: str | None = None) -> Holes:
    if hasattr(value, "getpixel"):
        from gridwright.formats.boards import pictures

        return _drawn(pictures.from_image(value, mark), sides)
    if hasattr(value, "__array__") and getattr(value, "ndim", 0) > 1:
        return _from_array(value, mark, sides)
    if not is_list(value):
        raise BadInput(f"{value!r:.40} is not a list of squares, a boolean array or a file.")
    if isinstance(value, tuple) and value and all(getattr(each, "ndim", 0) for each in value):
        raise BadInput("These arrays could be squares or axes. Give one boolean array instead.")
    items = list(value)
    if square := as_written(items):
        return Holes(None, (square,))
    if items and all(isinstance(item, str) and not as_written(item) for item in items):
        return _from_text("\n".join(items), mark, sides, may_be_drawn=True)
    first = items[0] if items and isinstance(items[0], list | tuple) else ()
    has_rows = first and not (as_written(first) and len(first) == len(sides or first))
    if has_rows and ((array := _as_array(items)).dtype == bool or array.shape == sides):
        return _from_array(array, mark, sides)
    return Holes(None, tuple(listed_squares(items)))


def _as_array(value: Any) -> Any:
    import numpy as np

    try:
        return np.asarray(value)
    except ValueError:
        raise BadInput("Its rows or squares differ in length.") from None


def _from_array(value: Any, mark: str | None, sides: Sides | None) -> Holes:
    from gridwright.formats.boards import pictures

    array = _as_array(value)
    is_table = array.ndim == 2 and array.dtype.kind in "iuf" and array.shape != sides
    if is_table and mark is None and array.shape[1] == len(sides or (0, 0)):
        return Holes(None, tuple(listed_squares(array.tolist())))
    return _drawn(pictures.from_array(array, mark), sides)


def _drawn(picture: "HolePicture", sides: Sides | None) -> Holes:
    check_size("It is a picture", picture.is_hole.shape, sides)
    return Holes(Board(picture.is_hole.shape).with_holes(picture.is_hole), form=picture.form)
