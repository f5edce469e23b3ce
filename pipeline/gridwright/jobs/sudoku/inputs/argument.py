"""The one puzzle that a command's argument is, or names. The readers of files are imported late."""

import io
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from gridwright.formats.puzzles.notation import (
    USUAL_SIZES,
    Malformed,
    NoPuzzle,
    Puzzle,
    Sizes,
    parse_puzzle,
)
from gridwright.formats.text import encoding_of, plain_blocks
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import Shape, parse_shape, shape_of_size

LARGEST_FILE = 1 << 22


class GivenPuzzle(NamedTuple):
    puzzle: Puzzle
    shape: Shape
    file: dict[str, str | int | None] | None = None
    """How its file was read, as in a job's totals."""


def read_puzzle(argument: str, box: str | None = None) -> tuple[Puzzle, Shape]:
    return find_given(argument, box)[:2]


def find_given(argument: str, box: str | None, **reading: Any) -> GivenPuzzle:
    """The puzzle that an argument is, or that the file or pipe which it names holds.

    `reading` may have the `column`, the `format` and the `encoding` of a file.
    """
    shape = parse_shape(box) if box else None
    sizes, file = (shape.size,) if shape else USUAL_SIZES, None
    try:
        puzzle = parse_puzzle(argument, sizes)
    except Malformed as reason:
        if is_file(argument):
            content, encoding = content_of(argument, reading.get("encoding"))
            puzzle, how = _only_puzzle(content, argument, sizes, reading)
            file = {"source": argument, **how, "encoding": encoding, "count": 1}
        elif re.search(r"\n|=.*[\[({]|^:", argument):  # lines, a program's, or HoDoKu's
            content = argument.encode(errors="replace")
            puzzle, _ = _only_puzzle(content, "The argument", sizes, reading)
        elif re.search(r"\w\.[a-w]\w{2,9}$", argument):
            raise BadInput(f"There is no file {argument}. Give a puzzle, or a file.") from None
        else:
            raise _refusal(reason) from None
    return GivenPuzzle(puzzle, shape or shape_of_size(puzzle.size), file)


def is_file(argument: str) -> bool:
    with suppress(OSError, ValueError, RuntimeError):
        return (
            argument == "-"
            or "://" in argument
            or Path(argument).expanduser().is_file()
            or argument.startswith("/dev/")
        )
    return False


def _refusal(reason: Malformed) -> BadInput:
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
