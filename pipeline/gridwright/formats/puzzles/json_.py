"""JSON and JSON Lines. A puzzle is a string or a nested array, alone or in an object."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from gridwright.formats.puzzles.columns import (
    Columns,
    choose_columns,
    names_puzzles,
    names_solutions,
)
from gridwright.formats.puzzles.lines import is_remark
from gridwright.formats.puzzles.notation import (
    LONGEST_PUZZLE,
    Sizes,
    excerpt,
    is_full,
    is_meant_as_puzzle,
)
from gridwright.formats.puzzles.rows import BATCH_ROWS, Entry, Reading, ReadOptions, Share, tabulate
from gridwright.formats.puzzles.splitting import LONGEST_LINE, TOO_LONG, share_of_lines, text_blocks
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import BLANK

DEEPEST = 16
_SAMPLE = 30
_BETWEEN = re.compile(r"(?:[\s,:]+|(?://|```).*)*+")  # comments and code fences too
_NUMBERED = re.compile(r"(?i)(p|no|puzzle|sudoku|grid|level)?[\W_]*\d+")  # a key in an index
_DECODER = json.JSONDecoder()
_BROKEN = f"the JSON is broken, or has a value past the limit of {LONGEST_LINE:,} bytes"
_TOO_DEEP = f"the JSON is nested more than {DEEPEST} deep, which is the limit"


def is_json_lines(head: Sequence[str], sizes: Sizes) -> bool:
    lines = [line for line in head if not is_remark(line)][:_SAMPLE] or [""]
    records = 0
    for line in lines:
        with suppress(ValueError, RecursionError):
            records += _is_record(json.loads(line), sizes)
    opens_a_document = lines[0].rstrip().endswith((",", "[", "{"))
    return records * 2 > len(lines) and not opens_a_document


@dataclass
class Records:
    """Turns JSON values into entries. Objects with the same keys are read the same way."""

    options: ReadOptions
    _chosen: dict[tuple[str, ...], Columns] = field(default_factory=dict)

    def learn(self, values: Sequence[Any]) -> dict[str, pa.DataType]:
        """Settle from the first objects which keys hold what, and name the other keys."""
        objects = [value for value in values if isinstance(value, dict)]
        for keys in dict.fromkeys(map(tuple, objects)):
            with suppress(BadInput) if self._chosen else nullcontext():  # the first must be clear
                if columns := self._choose([row for row in objects if tuple(row) == keys]):
                    self._chosen[keys] = columns
        others = (columns.others for columns in self._chosen.values())
        return dict.fromkeys(chain.from_iterable(others), pa.string())

    def entry(self, line: int, value: Any) -> Entry:
        if pair := _pair(value, self.options.sizes):
            return Entry(line, pair[0], pair[1])
        if not isinstance(value, dict):
            return Entry(line, _text(value))
        try:
            columns = self._chosen.get(tuple(value)) or self._choose([value])
        except BadInput as reason:
            return Entry(line, None, error=str(reason))
        if columns is None:
            return Entry(line, None, error=f"there is no puzzle in {excerpt(json.dumps(value))}")
        items = list(value.values())
        puzzle = _text([items[at] for at in columns.puzzle])
        solution = _text([items[at] for at in columns.solution])
        others = columns.others if self.options.keep else {}
        fields = {key: _carried(items[others[key]]) for key in self.options.keep if key in others}
        return Entry(line, puzzle, solution, None, fields)

    def _choose(self, objects: Sequence[dict[str, Any]]) -> Columns | None:
        sample = [[_text(item) or "" for item in row.values()] for row in objects]
        return choose_columns(list(objects[0]), sample, self.options)


class JsonLines:
    def __init__(self, stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> None:
        self._stream, self._records = stream, Records(options)
        values = []
        for line in head[:_SAMPLE]:
            with suppress(ValueError, RecursionError):
                _check_depth(value := json.loads(line))
                values.append(value)
        self.columns = self._records.learn(values)

    def read(self, share: Share) -> Reading:
        lines = share_of_lines(self._stream, share)
        return Reading(tabulate(self._entries(lines), self._records.options), len(lines))

    def _entries(self, lines: pa.Array) -> Iterator[Entry]:
        for start in range(0, len(lines), BATCH_ROWS):
            for number, line in enumerate(lines.slice(start, BATCH_ROWS).to_pylist(), start + 1):
                if len(line) > LONGEST_LINE:
                    yield Entry(number, None, error=TOO_LONG)
                elif not is_remark(line):
                    yield self._entry(number, line)

    def _entry(self, number: int, line: str) -> Entry:
        try:
            return self._records.entry(number, json.loads(line.rstrip(", \t")))
        except ValueError as reason:
            return Entry(number, None, error=f"the line is not JSON: {_why(reason)}")
        except RecursionError:
            return Entry(number, None, error=_TOO_DEEP)


class JsonDocument:
    """One JSON value of any size, read a puzzle at a time."""

    def __init__(self, stream: IO[bytes], options: ReadOptions) -> None:
        self._stream, self._records = stream, Records(options)
        values: list[Any] = []
        try:
            records = islice(_JsonWalk(stream, options.sizes).records(), _SAMPLE)
            values.extend(value for _, value in records)
        except _Broken as broken:
            if not values:
                raise BadInput(f"line {broken.line}: {broken.reason}.") from None
        self.columns = self._records.learn(values)

    def read(self, share: Share) -> Reading:
        return Reading([] if share.number else tabulate(self._entries(), self._records.options))

    def _entries(self) -> Iterator[Entry]:
        """Solutions in a list of their own are paired off by a second walk, through that list."""
        walk, has_solutions = _JsonWalk(self._stream, self._records.options.sizes), False
        solutions = self._listed_solutions()
        try:
            for line, value in walk.records():
                if walk.is_in_solutions:
                    has_solutions = True
                    continue
                entry = self._records.entry(line, value)
                if walk.member and not isinstance(value, dict) and not entry.solution:
                    entry = entry._replace(solution=_text(next(solutions, (line, None))[1]))
                yield entry
            if has_solutions:
                yield from (self._records.entry(*unpaired) for unpaired in solutions)
        except _Broken as broken:
            yield Entry(broken.line, None, error=f"{broken.reason}; the rest cannot be read")

    def _listed_solutions(self) -> Iterator[tuple[int, Any]]:
        walk = _JsonWalk(self._stream, self._records.options.sizes)
        with suppress(_Broken):  # the first walk reports it
            yield from (record for record in walk.records() if walk.is_in_solutions)


@dataclass
class _Broken(Exception):
    line: int
    reason: str


class _JsonWalk:
    """Steps into the arrays and objects that hold puzzles, with a window of the text in memory."""

    def __init__(self, stream: IO[bytes], sizes: Sizes) -> None:
        self._blocks = codecs.iterdecode(text_blocks(stream), "utf-8", "replace")
        self._sizes, self._text, self._at, self._line = sizes, "", 0, 1
        self.member = ""
        """The key, in the outermost object, under which the walk is."""

    @property
    def is_in_solutions(self) -> bool:
        return names_solutions(self.member)

    def records(self) -> Iterator[tuple[int, Any]]:
        while self._next():
            self.member = ""
            yield from self._value(depth=0, listed=True)

    def _value(self, depth: int, listed: bool) -> Iterator[tuple[int, Any]]:
        """`listed` values stand where puzzles do, so that one that is none must be reported."""
        if depth > DEEPEST:
            raise _Broken(self._line, _TOO_DEEP)
        opener = self._text[self._at]
        try:
            value, end = _DECODER.raw_decode(self._text, self._at)
            _check_depth(value)
            is_collection = not _is_record(value, self._sizes) and _holds_puzzles(
                value, self._sizes
            )
        except (ValueError, RecursionError) as reason:
            if opener not in "[{":
                raise _Broken(self._line, f"{_BROKEN} ({_why(reason)})") from None
            yield from self._members(depth, is_sound=False)
            return
        if is_collection:
            yield from self._members(depth, is_sound=True)
            return
        if (listed and (depth or value not in ([], {}))) or _is_record(value, self._sizes):
            yield self._line, value
        self._advance(end)

    def _members(self, depth: int, is_sound: bool) -> Iterator[tuple[int, Any]]:
        """What is not known to be sound is too large for the window, or broken further in."""
        is_array = self._text[self._at] == "["
        self._advance(self._at + 1)
        while (character := self._next()) not in ("]", "}"):
            if not character or (is_array and character.isdigit() and not is_sound):
                raise _Broken(self._line, _BROKEN)
            key = "" if is_array else self._key()
            self.member = self.member if depth else key
            yield from self._value(depth + 1, is_array or _NUMBERED.fullmatch(key) is not None)
        self._advance(self._at + 1)

    def _key(self) -> str:
        """Read a member's key, and move on to its value."""
        try:
            key, end = _DECODER.raw_decode(self._text, self._at)
        except (ValueError, RecursionError) as reason:
            raise _Broken(self._line, f"{_BROKEN} ({_why(reason)})") from None
        self._advance(end)
        if not isinstance(key, str) or not self._next():
            raise _Broken(self._line, _BROKEN)
        return key

    def _next(self) -> str:
        """Move to the next value or bracket, and fill the window. Empty at the end."""
        while True:
            while len(self._text) - self._at < LONGEST_LINE and (block := next(self._blocks, None)):
                self._text, self._at = self._text[self._at :] + block, 0
            gap = _BETWEEN.match(self._text, self._at)
            if gap is None or gap.end() == self._at:
                return self._text[self._at : self._at + 1]
            self._advance(gap.end())

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position


def _is_record(value: Any, sizes: Sizes) -> bool:
    """Whether a value is one puzzle, sound or damaged, rather than several or none."""
    if isinstance(value, dict):
        grids = [key for key, item in value.items() if _is_grid(item, sizes)]
        is_index = all(map(_NUMBERED.fullmatch, value)) or (
            len(grids) == len(value) > 1 and all(re.search(r"\d$", key) for key in grids)
        )
        named = any(
            names_puzzles(key) and isinstance(item, str | None) for key, item in value.items()
        )
        return (bool(grids) and not is_index) or (named and not _holds_puzzles(value, sizes))
    return _is_grid(value, sizes) or _pair(value, sizes) is not None


def _pair(value: Any, sizes: Sizes) -> list[str | None] | None:
    """The puzzle and the solution in a table's row, such as `[7, puzzle, solution]`."""
    if not isinstance(value, list) or len(value) >= min(sizes) ** 2:
        return None
    grids = [_text(item) for item in value if _is_grid(item, sizes)]
    is_pair = len(grids) == 2 and [is_full(grid, sizes) for grid in grids] == [False, True]
    return grids if is_pair else None


def _is_grid(value: Any, sizes: Sizes) -> bool:
    if isinstance(value, str):
        return is_meant_as_puzzle(value, sizes)
    if not isinstance(value, list) or len(value) < 3 or any(isinstance(row, dict) for row in value):
        return False
    if len(value) > LONGEST_PUZZLE:
        return False
    if all(not isinstance(item, list | str) or len(item) <= 2 for item in value):
        return len(value) >= min(sizes) ** 2
    if len(value) > max(sizes) + 3:
        return False
    rows = [_text(row) or "" for row in value]
    if sum(is_meant_as_puzzle(row, sizes) for row in rows) * 2 > len(rows):
        return False
    is_square = all(isinstance(row, list) and abs(len(row) - len(value)) <= 2 for row in value)
    return is_square or is_meant_as_puzzle("".join(rows), sizes)


def _holds_puzzles(value: Any, sizes: Sizes) -> bool:
    return any(_is_grid(item, sizes) or _holds_puzzles(item, sizes) for item in _members(value))


def _text(value: Any) -> str | None:
    """A puzzle's text. Arrays become their items with spaces between."""
    if not isinstance(value, list):
        return _carried(value)
    if len(value) <= 1:
        return _text(value[0]) if value else None
    return " ".join([str(item) if type(item) is int else _text(item) or BLANK for item in value])


def _carried(value: Any) -> str | None:
    return (
        value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    )


def _check_depth(value: Any, depth: int = 0) -> None:
    if depth > DEEPEST:
        raise RecursionError
    for item in _members(value):
        if isinstance(item, dict | list):
            _check_depth(item, depth + 1)


def _members(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _why(error: Exception) -> str:
    return error.msg.lower() if isinstance(error, json.JSONDecodeError) else "a value is too large"
