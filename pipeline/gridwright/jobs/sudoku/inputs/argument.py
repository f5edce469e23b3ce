"""The one puzzle that a command's argument is, or names. The readers of files are imported late."""

import io
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from gridwright.formats.puzzles.notation import (
    USUAL_SIZES,
    Malformed,
    NoPuzzle,
    Puzzle,
    Sizes,
    parse_puzzle,
)
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import Shape, parse_shape, shape_of_size

LARGEST_FILE = 1 << 22


def read_puzzle(argument: str, box: str | None = None) -> tuple[Puzzle, Shape]:
    """The puzzle that an argument is, or that the file or pipe which it names holds."""
    shape = parse_shape(box) if box else None
    sizes = (shape.size,) if shape else USUAL_SIZES
    try:
        puzzle = parse_puzzle(argument, sizes)
    except Malformed as reason:
        if "\n" not in argument and not is_file(argument):
            if re.search(r"\w\.[a-w]\w{2,9}$", argument):
                raise BadInput(f"There is no file {argument}. Give a puzzle, or a file.") from None
            raise _refusal(reason) from None
        puzzle = _only_puzzle(argument, sizes)
    return puzzle, shape or shape_of_size(puzzle.size)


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


def content_of(name: str) -> io.BytesIO:
    from gridwright.jobs.sudoku.inputs.files import list_files, locate_input, open_file
    from gridwright.jobs.sudoku.inputs.stages import plain_blocks

    file, content = list_files([name], [locate_input(name)])[0], bytearray()
    with open_file(file) as stream:
        for block in plain_blocks(stream, file) or [stream.read(LARGEST_FILE + 1)]:
            content += block
            if len(content) > LARGEST_FILE:
                raise BadInput(f"{name} is too large for one puzzle. Use `sudoku check`.")
    return io.BytesIO(content)


def _only_puzzle(argument: str, sizes: Sizes) -> Puzzle:
    from gridwright.formats.puzzles.recognise import recognise
    from gridwright.formats.puzzles.rows import ReadOptions, Share

    is_text = "\n" in argument
    name = "The argument" if is_text else argument
    content = io.BytesIO(argument.encode(errors="replace")) if is_text else content_of(argument)
    try:
        tables = recognise(content, ReadOptions(sizes=sizes)).read(Share()).tables
        found = list(islice((row for table in tables for row in table[:2].to_pylist()), 2))
    except BadInput as reason:
        raise BadInput(f"{name}: {reason}") from None
    with suppress(Malformed):  # read directly, a puzzle keeps its own letters and may be wrapped
        whole = parse_puzzle(content.getvalue()[:30_000].decode("utf-8-sig", "replace"), sizes)
        if all(row["puzzle"] in (None, whole.text) for row in found):
            return whole
    if not found:
        raise BadInput(f"{name} holds no puzzle.")
    if error := next((row for row in found if row["error"]), None):
        raise BadInput(f"{name}, line {error['line']}: {error['error']}.")
    if len(found) > 1:
        raise BadInput(f"{name} holds more than one puzzle. Use `sudoku check`.")
    return parse_puzzle(found[0]["puzzle"], sizes)
