"""The one puzzle that a command's argument is, or names. The readers of files are imported late."""

import io
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from gridwright.formats.puzzles.notation import (
    PENCIL_MARKS,
    USUAL_SIZES,
    Malformed,
    NoPuzzle,
    Puzzle,
    Sizes,
    parse_puzzle,
)
from gridwright.formats.text import encoding_of, plain_blocks
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import BLANK, CLASSIC, Shape, parse_shape, shape_of_size

LARGEST_FILE = 1 << 22
_FORMS = "Write nine rows that list the candidates of each cell, or one line of 729 places."


class GivenPuzzle(NamedTuple):
    puzzle: Puzzle
    shape: Shape
    file: dict[str, str | int | None] | None = None
    """How its file was read, as in a job's totals."""
    position: tuple[str, ...] | None = None
    """Each cell's pencil marks, if they were given. Those with one mark are the puzzle's clues."""


def read_puzzle(argument: str, box: str | None = None) -> tuple[Puzzle, Shape]:
    return find_given(argument, box)[:2]


def find_given(
    argument: str, box: str | None, takes_marks: bool = False, **reading: Any
) -> GivenPuzzle:
    """The puzzle that an argument is, or that the file or pipe which it names holds.

    `reading` may have the `column`, the `format` and the `encoding` of a file.
    """
    shape = parse_shape(box) if box else None
    sizes = (shape.size,) if shape else USUAL_SIZES
    try:
        puzzle = parse_puzzle(argument, sizes)
        return GivenPuzzle(puzzle, shape or shape_of_size(puzzle.size))
    except Malformed as malformed:
        reason = malformed
    name, content, file = "The argument", argument.encode(errors="replace"), None
    if is_file(argument):
        name, (content, encoding) = argument, content_of(argument, reading.get("encoding"))
        file = {"source": name, "format": "marks", "column": None, "encoding": encoding, "count": 1}
    takes_marks &= shape in (None, CLASSIC)
    if takes_marks and (given := _position(content, name, is_plain_puzzle=True)):
        return given._replace(file=file)
    try:
        # Without a file, it must be lines, a program's, or HoDoKu's.
        if not (file or re.search(r"\n|=.*[\[({]|^:", argument)):
            raise _refusal(reason, argument)
        puzzle, how = _only_puzzle(content, name, sizes, reading)
    except BadInput as refusal:
        has_marks = PENCIL_MARKS in str(refusal)
        is_chosen = has_marks or not any(map(reading.get, ("column", "format")))
        if takes_marks and is_chosen and (given := _position(content, name, is_plain_puzzle=False)):
            return given._replace(file=file)
        if takes_marks and has_marks:
            raise BadInput(
                f"{name} has pencil marks in a form that is not read. {_FORMS}"
            ) from None
        raise
    return GivenPuzzle(puzzle, shape or shape_of_size(puzzle.size), file and file | how)


def _position(content: bytes, name: str, is_plain_puzzle: bool) -> GivenPuzzle | None:
    """HoDoKu's line is the only position that the readers of files take for a plain puzzle."""
    from gridwright.formats.puzzles.marks import deleted_position, find_position

    find = deleted_position if is_plain_puzzle else find_position
    try:
        position = find(content.decode("utf-8-sig", "replace"))
    except Malformed as reason:
        raise BadInput(f"{name}: {reason}.") from None
    if position is None:
        return None
    clues = "".join(marks if len(marks) == 1 else BLANK for marks in position)
    return GivenPuzzle(parse_puzzle(clues), CLASSIC, position=position)


def is_file(argument: str) -> bool:
    with suppress(OSError, ValueError, RuntimeError):
        return (
            argument == "-"
            or "://" in argument
            or Path(argument).expanduser().is_file()
            or argument.startswith("/dev/")
        )
    return False


def _refusal(reason: Malformed, argument: str) -> BadInput:
    if re.search(r"\w\.[a-w]\w{2,9}$", argument):
        return BadInput(f"There is no file {argument}. Give a puzzle, or a file.")
    if isinstance(reason, NoPuzzle):
        return NoPuzzle(f"{reason}, nor a file. Give the cells row by row, with . for a blank.")
    return BadInput(f"Cannot read the puzzle: {reason}.")


def content_of(name: str, encoding: str | None) -> tuple[bytes, str | None]:
    """A small file, unpacked and in UTF-8, and the encoding that it had."""
    from gridwright.jobs.sudoku.inputs.files import list_files, locate_input, open_file

    content = bytearray()
    with open_file(list_files([name], [locate_input(name)])[0]) as stream:
        encoding = encoding_of(stream, name, encoding)
        for block in plain_blocks(stream, name, encoding):
            content += block
            if len(content) > LARGEST_FILE:
                raise BadInput(f"{name} is too large for one puzzle. Use `sudoku check`.")
    return bytes(content), encoding


def _only_puzzle(
    content: bytes, name: str, sizes: Sizes, reading: dict[str, Any]
) -> tuple[Puzzle, dict[str, str | None]]:
    """The puzzle, with the format and the column in which it was found."""
    from gridwright.formats.puzzles.recognise import recognise
    from gridwright.formats.puzzles.rows import ReadOptions, Share, tabulate

    options = ReadOptions(sizes=sizes, **reading)
    try:
        reader = recognise(io.BytesIO(content), options)
        tables = tabulate(reader.read(Share()).rows, options)
        found = list(islice((row for table in tables for row in table[:2].to_pylist()), 2))
    except BadInput as reason:
        raise BadInput(f"{name}: {reason}") from None
    how = {"format": reader.format, "column": reader.column}
    with suppress(Malformed):  # read directly, a puzzle keeps its own letters and may be wrapped
        whole = parse_puzzle(content[:30_000].decode("utf-8-sig", "replace"), sizes)
        if all(row["puzzle"] in (None, whole.text) for row in found):
            return whole, how
    if not found:
        raise BadInput(f"{name} holds no puzzle.")
    if error := next((row for row in found if row["error"]), None):
        raise BadInput(f"{name}, line {error['line']}: {error['error']}.")
    if len(found) > 1:
        raise BadInput(f"{name} holds more than one puzzle. Use `sudoku check`.")
    return parse_puzzle(found[0]["puzzle"], sizes), how
