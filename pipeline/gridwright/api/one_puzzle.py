"""One puzzle from a command's argument, and its answer. What is slow to import comes in late."""

import io
import re
from contextlib import suppress
from itertools import islice
from math import isqrt
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridwright.formats.puzzles.notation import USUAL_SIZES, Malformed, Puzzle, Sizes, parse_puzzle
from gridwright.formats.text import read_text
from gridwright_solvers.errors import BadInput
from gridwright_solvers.numerals import whole_number
from gridwright_solvers.sudoku.shapes import (
    SYMBOLS,
    Grids,
    Shape,
    cell_name,
    from_text,
    parse_shape,
    shape_of_size,
    to_text,
)

LARGEST_FILE = 1 << 22


class Answer(NamedTuple):
    fields: dict[str, Any]
    """What a program wants: `status`, `solution` and more."""
    grids: list[str]
    """The solutions found, drawn."""
    steps: list[str]


def read_puzzle(argument: str, box: str | None = None) -> tuple[Puzzle, Shape]:
    """The puzzle that an argument is, or that the file or pipe which it names holds."""
    shape = parse_shape(box) if box else None
    sizes = (shape.size,) if shape else USUAL_SIZES
    try:
        puzzle = parse_puzzle(argument, sizes)
    except Malformed as reason:
        if "\n" not in argument and not _is_file(argument):
            if re.search(r"\w\.[a-w]\w{2,9}$", argument):
                raise BadInput(f"There is no file {argument}. Give a puzzle, or a file.") from None
            raise _refusal(reason) from None
        puzzle = _only_puzzle(argument, sizes)
    return puzzle, shape or shape_of_size(puzzle.size)


def read_limit(text: str | None) -> int | None:
    limit = None if text is None else whole_number(text)
    if limit is not None and limit < 1:
        raise BadInput("--limit must be 1 or more.")
    return limit


def answer(argument: str, box: str | None, limit: int | None, explain: bool) -> Answer:
    puzzle, shape = read_puzzle(argument, box)
    from gridwright_solvers.sudoku.verdicts import STATUSES, UNIQUE, judge

    grid = from_text(puzzle.text)
    steps: list[str] = []
    if explain:
        from gridwright.jobs.sudoku.ratings import explanation, require_classic

        require_classic(shape.cells)
    (status,), found, (reason,), (cells,) = judge(grid[None], shape, limit or 2)
    solutions = [found.first[0], found.second[0]][: found.counts[0]]
    fields = _fields(STATUSES[status], puzzle, solutions) | {
        "clues": int(np.count_nonzero(grid)),
        "error": reason,
        "cells": [cell_name(cell, shape) for cell in np.flatnonzero(cells).tolist()],
    }
    if limit:
        fields["solutions"] = min(int(found.counts[0]), limit)
    if explain and status == UNIQUE:
        steps, rating = explanation(grid)
        fields |= rating
    return Answer(fields, [_drawn(solution, puzzle, shape) for solution in solutions], steps)


def answer_latin(argument: str, limit: int | None) -> Answer:
    """Complete a partial Latin square."""
    from gridwright_solvers.sudoku.latin import LARGEST_ORDER, complete
    from gridwright_solvers.sudoku.verdicts import STATUSES, statuses_of

    text = argument
    if _is_file(argument):
        text = read_text(_content(argument), argument, LARGEST_FILE)
    if text.count(",") == (len(rows := text.split()) - 1) * len(rows):  # CSV, with empty cells
        text = ",".join(rows)
    try:
        puzzle = parse_puzzle(text, tuple(range(1, LARGEST_ORDER + 1)))
    except Malformed as reason:
        raise BadInput(f"Give a Latin square of order 1 to {LARGEST_ORDER}: {reason}.") from None
    order = puzzle.size
    square = np.array([SYMBOLS.find(symbol) + 1 for symbol in puzzle.text], np.uint8)
    found = complete(square.reshape(order, order), max(limit or 2, 2))
    status = STATUSES[statuses_of(found)[0]]
    solutions = [found.first[0], found.second[0]][: found.counts[0]]
    reasons = {
        "none": "no Latin square fits the clues",
        "multiple": "several Latin squares fit the clues",
        "undecided": "the budget ran out",
    }
    fields = _fields(status, puzzle, solutions) | {"error": reasons.get(status)}
    if limit:
        fields["solutions"] = min(int(found.counts[0]), limit)
    whole = Shape(order, order)
    return Answer(fields, [_drawn(solution, puzzle, whole) for solution in solutions], [])


def _is_file(argument: str) -> bool:
    with suppress(OSError, ValueError, RuntimeError):
        return (
            argument == "-"
            or "://" in argument
            or Path(argument).expanduser().is_file()
            or argument.startswith("/dev/")
        )
    return False


def _refusal(reason: Malformed) -> BadInput:
    if str(reason).endswith("is not a puzzle"):
        return BadInput(f"{reason}, nor a file. Give the cells row by row, with . for a blank.")
    return BadInput(f"Cannot read the puzzle: {reason}.")


def _content(name: str) -> io.BytesIO:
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
    from gridwright.formats.puzzles.rows import Options, Share

    is_text = "\n" in argument
    name = "The argument" if is_text else argument
    content = io.BytesIO(argument.encode(errors="replace")) if is_text else _content(argument)
    try:
        tables = recognise(content, Options(sizes=sizes)).read(Share()).tables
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


def _fields(status: str, puzzle: Puzzle, solutions: list[Grids]) -> dict[str, Any]:
    first, second, *_ = (*(_spelled(to_text(grid), puzzle) for grid in solutions), None, None)
    spelled = _spelled(puzzle.text, puzzle)
    return {"status": status, "puzzle": spelled, "solution": first, "other_solution": second}


def _spelled(text: str, puzzle: Puzzle) -> str:
    """Our notation in the puzzle's own letters."""
    return text.translate(str.maketrans(SYMBOLS[: len(puzzle.alphabet)], puzzle.alphabet))


def _drawn(grid: Grids, puzzle: Puzzle, boxes: Shape) -> str:
    size = isqrt(len(grid))
    symbols = puzzle.alphabet or [f"{digit:>2}" for digit in range(1, size + 1)]
    lines: list[str] = []
    for number, row in enumerate(grid.reshape(size, size).tolist()):
        stacks = [row[at : at + boxes.box_cols] for at in range(0, size, boxes.box_cols)]
        texts = [" ".join(symbols[digit - 1] for digit in stack) for stack in stacks]
        if number and number % boxes.box_rows == 0:
            lines.append("-+-".join("-" * len(text) for text in texts))
        lines.append(" | ".join(texts))
    return "\n".join(lines)
