"""The answer to one puzzle. What is slow to import comes in late."""

from math import isqrt
from typing import Any, Literal, NamedTuple

import numpy as np

from gridwright.formats.puzzles.notation import Malformed, Puzzle, parse_puzzle
from gridwright.jobs.sudoku.inputs.argument import GivenPuzzle, content_of, is_file
from gridwright.jobs.sudoku.settings import WHOLE_SCALE, Scale
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.limits import require_classic
from gridwright_solvers.sudoku.shapes import SYMBOLS, Grids, Shape, cell_name, from_text, to_text


class PuzzleAnswer(NamedTuple):
    fields: dict[str, Any]
    """What a program wants: `status`, `solution` and more."""
    grids: list[str]
    """The solutions found, drawn."""
    steps: list[str]


class WorkedSolution(dict[str, Any]):
    """The fields of `sudoku solve --explain --json`. Printed, it gives the steps in words."""

    def __init__(self, fields: dict[str, Any], lines: list[str]) -> None:
        super().__init__(fields)
        self._lines = lines

    def __str__(self) -> str:
        return "\n".join(self._lines)


Telling = Literal["explain", "hint", "rate_to"]
"""The setting that asks for all the steps, for the next one, or for the rating alone."""


def answer(
    given: GivenPuzzle, limit: int | None, telling: Telling | None, scale: Scale = WHOLE_SCALE
) -> PuzzleAnswer:
    from gridwright_solvers.sudoku.verdicts import STATUSES, UNIQUE, judge

    puzzle, shape, file, position = given
    grid, marks = from_text(puzzle.text), None
    if telling:
        require_classic(shape.size, f"`{telling}`")
    if position:
        from gridwright_solvers.sudoku.positions import judge_position

        marks = np.array([sum(1 << int(d) - 1 for d in digits) for digits in position], np.int16)
        verdicts = judge_position(grid, marks, limit or 2)
    else:
        verdicts = judge(grid[None], shape, limit or 2)
    (status,), found, (reason,), (cells,) = verdicts
    solutions = [found.first[0], found.second[0]][: found.counts[0]]
    fields = _fields(STATUSES[status], puzzle, solutions) | {
        "clues": int(np.count_nonzero(grid)),
        "error": reason,
        "cells": [cell_name(cell, shape) for cell in np.flatnonzero(cells).tolist()],
    }
    if limit:
        fields["solutions"] = min(int(found.counts[0]), limit)
    if file:
        fields["files"] = [file]
    if position:
        fields["marks"] = list(position)
    steps: list[str] = []
    if telling and status == UNIQUE:
        from gridwright.jobs.sudoku.ratings import explanation, hint

        steps, rating = (hint if telling == "hint" else explanation)(grid, scale, marks)
        fields |= rating
    if telling == "rate_to":
        steps = steps[-1:]
        fields.pop("steps", None)
    if telling == "hint":  # which must not give the solution away
        del fields["solution"], fields["other_solution"]
        return PuzzleAnswer({"hint": None} | fields, [], steps)
    return PuzzleAnswer(fields, [_drawn(solution, puzzle, shape) for solution in solutions], steps)


def answer_latin(argument: str, limit: int | None, encoding: str | None) -> PuzzleAnswer:
    """Complete a partial Latin square."""
    from gridwright_solvers.sudoku.latin import LARGEST_ORDER, complete
    from gridwright_solvers.sudoku.verdicts import STATUSES, statuses_of

    text = argument
    if is_file(argument):
        text = content_of(argument, encoding)[0].decode("utf-8-sig", "replace")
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
    return PuzzleAnswer(fields, [_drawn(solution, puzzle, whole) for solution in solutions], [])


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
