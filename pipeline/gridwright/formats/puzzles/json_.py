"""What in a JSON value is a puzzle: a string or a nested array, alone or in an object."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from itertools import chain
from typing import IO, Any

import pyarrow as pa

from gridwright.formats.puzzles.columns import Columns, choose_columns, names_puzzles, spelled
from gridwright.formats.puzzles.lines import is_remark
from gridwright.formats.puzzles.notation import Sizes, excerpt, is_full, is_meant_as_puzzle
from gridwright.formats.puzzles.rows import Entry, Reader, Reading, ReadOptions, Share
from gridwright.formats.puzzles.splitting import LONGEST_LINE, TOO_LONG, share_of_text
from gridwright.formats.puzzles.variants import stated_variant
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import BLANK

DEEPEST, SAMPLE = 16, 30
TOO_DEEP = f"the JSON is nested more than {DEEPEST} deep, which is the limit"
NUMBERED = re.compile(r"(?i)(p|no|puzzle|sudoku|grid|level)?[\W_]*\d+")  # a key in an index


class Records:
    """Turns JSON values into entries. Objects with the same keys are read the same way."""

    def __init__(self, sample: Sequence[Any], options: ReadOptions) -> None:
        self.options, self.chosen = options, dict[tuple[str, ...], Columns]()
        objects = [value for value in sample if isinstance(value, dict)]
        for keys in dict.fromkeys(map(tuple, objects)):
            with suppress(BadInput) if self.chosen else nullcontext():  # the first must be clear
                if columns := self._choose([row for row in objects if tuple(row) == keys]):
                    self.chosen[keys] = columns
        others = chain.from_iterable(columns.others for columns in self.chosen.values())
        self.columns = dict.fromkeys(others, pa.string())
        self.column = ", ".join(dict.fromkeys(c.name for c in self.chosen.values())) or None

    def entry(self, line: int, value: Any) -> Entry:
        if isinstance(value, list) and len(value) in (9, 81) and str(value).count("{") >= 81:
            reason = "it has an object for each cell; write a puzzle as a string or as numbers"
            return Entry(line, None, error=reason)
        if not isinstance(value, dict):
            return Entry(line, *(_pair(value, self.options.sizes) or (as_puzzle(value), None)))
        try:
            if not (columns := self.chosen.get(tuple(value)) or self._choose([value])):
                raise BadInput(f"there is no puzzle in {excerpt(spelled(value) or '')}")
        except BadInput as reason:
            return Entry(line, None, error=str(reason))
        items = list(value.values())
        puzzle, solution = _at(items, columns.puzzle), _at(items, columns.solution)
        rules = [(columns.keys[at], items[at]) for at in columns.rules]
        if not (rules or self.options.keep):
            return Entry(line, puzzle, solution)
        others = columns.others
        fields = {key: spelled(items[others[key]]) for key in self.options.keep if key in others}
        return Entry(line, puzzle, solution, variant_in(rules), fields)

    def _choose(self, objects: Sequence[dict[str, Any]]) -> Columns | None:
        sample = [[as_puzzle(item) or "" for item in row.values()] for row in objects]
        return choose_columns(list(objects[0]), sample, self.options)


def jsonl_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """None unless most lines are a puzzle in JSON."""
    lines, values = [line for line in head if not is_remark(line)][:SAMPLE], []
    if not options.format and not (lines and re.fullmatch(r"\s*[\[{].*([\]}]|\},)\s*", lines[0])):
        return None
    for line in lines:
        with suppress(ValueError, RecursionError):
            value = json.loads(line.rstrip(", \t"))
            values += [value] if is_record(value, options.sizes) else []
    if not options.format and len(values) * 2 <= len(lines):
        return None
    records = Records(values, options)

    def entry(number: int, line: str) -> Entry:
        try:
            return records.entry(number, json.loads(line[:LONGEST_LINE].rstrip(", \t")))
        except (ValueError, RecursionError) as error:
            reason = f"the line is not JSON: {getattr(error, 'msg', 'a value is too large')}"
            return Entry(number, None, error=TOO_LONG if len(line) > LONGEST_LINE else reason)

    def read(share: Share) -> Reading:
        lines = share_of_text(stream, share).decode().split("\n")[:-1]
        found = (entry(at, line) for at, line in enumerate(lines, 1) if not is_remark(line))
        return Reading(found, len(lines))

    sample = [records.entry(1, value) for value in values]
    return Reader("jsonl", read, records.columns, records.column, True, sample)


def variant_in(fields: Iterable[tuple[str, Any]]) -> str | None:
    return next(filter(None, (stated_variant(key, spelled(item)) for key, item in fields)), None)


def is_record(value: Any, sizes: Sizes) -> bool:
    """Whether a value is one puzzle, sound or damaged, rather than several or none."""
    if not isinstance(value, dict):
        return _is_grid(value, sizes) or _pair(value, sizes) is not None
    grids = [key for key, item in value.items() if _is_grid(item, sizes)]
    named = [item for key, item in value.items() if names_puzzles(key) and key not in grids]
    is_series = len(grids) == len(value) > 1 and all(key[-1:].isdigit() for key in grids)
    is_index = is_series or all(map(NUMBERED.fullmatch, value))
    if grids:
        return not is_index and not any(holds_puzzles(item, sizes) for item in named)
    return any(isinstance(item, str | None) for item in named) and not holds_puzzles(value, sizes)


def holds_puzzles(value: Any, sizes: Sizes) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(_is_grid(item, sizes) or holds_puzzles(item, sizes) for item in items)


def _pair(value: Any, sizes: Sizes) -> tuple[str | None, str | None] | None:
    """The puzzle and the solution in a table's row, such as `[7, puzzle, solution]`."""
    if not isinstance(value, list) or len(value) >= min(sizes) ** 2:
        return None
    grids = [as_puzzle(item) for item in value if _is_grid(item, sizes)]
    is_pair = len(grids) == 2 and [is_full(grid, sizes) for grid in grids] == [False, True]
    return (grids[0], grids[1]) if is_pair else None


def _is_grid(value: Any, sizes: Sizes) -> bool:
    if isinstance(value, str):
        return is_meant_as_puzzle(value, sizes)
    if not isinstance(value, list) or not 3 <= len(value) <= 50_000 or dict in map(type, value):
        return False
    if all(not isinstance(item, list | str) or len(item) <= 2 for item in value):
        return len(value) >= min(sizes) ** 2
    if len(value) > max(sizes) + 3:
        return False
    is_square = all(isinstance(row, list) and abs(len(row) - len(value)) <= 2 for row in value)
    if is_square and len(value) < 14 and {*map(type, value[0])} == {int}:
        return True
    rows = [as_puzzle(row) or "" for row in value]
    are_puzzles = sum(is_meant_as_puzzle(row, sizes) for row in rows) * 2 > len(rows)
    return not are_puzzles and (is_square or is_meant_as_puzzle("".join(rows), sizes))


def _at(items: list[Any], places: Sequence[int]) -> str | None:
    value = items[places[0]] if len(places) == 1 else [items[at] for at in places]
    return value if type(value) is str else as_puzzle(value)


def as_puzzle(value: Any) -> str | None:
    """A puzzle's text. An array becomes its items with spaces between, if its rows are even."""
    if not isinstance(value, list):
        return spelled(value)
    if len(value) <= 1:
        return as_puzzle(value[0]) if value else None
    if type(value[0]) is list and len({len(row) for row in value if type(row) is list}) > 1:
        return spelled(value)
    return " ".join([str(v) if type(v) is int else as_puzzle(v) or BLANK for v in value])
