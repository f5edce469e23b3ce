"""One JSON document of any size, with its puzzles at any depth."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import IO, Any, NamedTuple

import ijson

from gridwright.formats.puzzles import json_
from gridwright.formats.puzzles.columns import names_solutions
from gridwright.formats.puzzles.json_ import (
    Records,
    as_puzzle,
    holds_puzzles,
    is_record,
    variant_in,
)
from gridwright.formats.puzzles.lines import is_remark
from gridwright.formats.puzzles.notation import Sizes
from gridwright.formats.puzzles.rows import Entry, Reader, Reading, ReadOptions
from gridwright.formats.puzzles.splitting import LONGEST_LINE
from gridwright.formats.text import text_blocks
from gridwright_solvers.errors import BadInput

_HELD_VALUES = 30_000
"""An array or an object with more values in it is no single puzzle, and is read as it comes."""
_START = re.compile(r'\{\s*["}]|\[\s*([\[\]{"]|(-?[\d.]+|null)\s*,)')
_SLIPS = re.compile(r"^```.*|,(?=\s*[\]}])|(?<=[ ,:\[])(NaN|-?Infinity)(?=\s*[,\]}])", re.MULTILINE)
_TOO_LARGE = f"the JSON has a value past the limit of {LONGEST_LINE:,} bytes"
_CELL_OBJECTS = "it has an object for each cell; write a puzzle as a string, or a list of numbers"


def json_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """None for what is not JSON, which may yet be a list in some program."""
    text = "\n".join(line[:200] for line in head if not is_remark(line)).lstrip()
    if not (options.format or _START.match(text)):
        return None
    found: list[_Member] = []
    try:
        found.extend(islice(_Walk(stream, options.sizes).records(), json_.SAMPLE))
    except _Broken as broken:
        if broken.is_syntax and not (options.format or re.match(r'[\s\[]*\{\s*"', text)):
            return None
        if not found:
            raise BadInput(f"line {broken.line}: {broken.reason}.") from None
    records = Records([member.value for member in found], options)
    sample = [records.entry(member.line, member.value) for member in found]
    return Reader(
        "json",
        lambda _: Reading(_entries(stream, records)),
        records.columns,
        records.column,
        sample=sample,
    )


def _entries(stream: IO[bytes], records: Records) -> Iterator[Entry]:
    """Solutions in a list of their own are paired off by a second walk, through that list."""
    sizes, has_solutions = records.options.sizes, False

    def listed_solutions() -> Iterator[_Member]:
        with suppress(_Broken):  # the first walk reports it
            yield from (m for m in _Walk(stream, sizes).records() if names_solutions(m.key))

    solutions = listed_solutions()
    try:
        for key, line, value, _, variant in _Walk(stream, sizes, records).records():
            if names_solutions(key):
                has_solutions = True
                continue
            entry = records.entry(line, value)
            if key and not isinstance(value, dict) and not entry.solution:
                solution = next(solutions, None)
                entry = entry._replace(solution=solution and as_puzzle(solution.value))
            yield entry._replace(error=variant) if variant else entry
        if has_solutions:
            yield from (records.entry(unpaired.line, unpaired.value) for unpaired in solutions)
    except _Broken as broken:
        yield Entry(broken.line, None, error=f"{broken.reason}; the rest cannot be read")


@dataclass
class _Broken(Exception):
    line: int
    reason: str
    is_syntax: bool = False


class _Member(NamedTuple):
    key: str
    """Its own key. For a record that was found, the key in the outermost object."""
    line: int
    value: Any
    node: "_Node | None" = None
    error: str | None = None


@dataclass(slots=True)
class _Node:
    """An array or an object, with the line of each member that has not been given out yet."""

    key: str
    line: int
    is_array: bool
    start: int
    members: list[tuple[str, int, Any, "_Node | None"]] = field(default_factory=list)
    is_begun: bool = False
    """Whether puzzles from it have been given out."""
    variant: str | None = None

    def value(self) -> Any:
        if self.is_array:
            return [member[2] for member in self.members]
        return {member[0]: member[2] for member in self.members}


@dataclass
class _Walk:
    """Builds small values whole, and steps into those that hold several puzzles."""

    stream: IO[bytes]
    sizes: Sizes
    known: Records | None = None

    def records(self) -> Iterator[_Member]:
        path, key, count = [top := _Node("", 1, True, -_HELD_VALUES, is_begun=True)], "", 0
        try:
            for line, events in _events(self.stream):
                for event, value in events:
                    count += 1
                    if event == "map_key":
                        key = value
                        continue
                    if event in ("start_array", "start_map"):
                        path.append(top := _Node(key, line, event == "start_array", count))
                        if len(path) > json_.DEEPEST + 2:
                            raise _Broken(line, json_.TOO_DEEP)
                    elif event not in ("end_array", "end_map"):
                        value = float(value) if type(value) is Decimal else value
                        top.members.append((key, line, value, None))
                    elif count - top.start > _HELD_VALUES:
                        yield from self._drain(path)
                        top = path[-2]
                        if not path.pop().is_begun and len(path) == 1:
                            raise _Broken(line, _TOO_LARGE)
                    else:
                        node, top = path.pop(), path[-1]
                        top.members.append((node.key, node.line, node.value(), node))
                    key = ""
                    if count - top.start > _HELD_VALUES:
                        yield from self._drain(path)
        except _Broken:
            while len(path) > 1 and self._is_record(path[-1].value()):  # it may be cut short
                path.pop()
            yield from self._drain(path)
            raise

    def _drain(self, path: list[_Node]) -> Iterator[_Member]:
        """Give out what the open arrays and objects hold so far, outermost first."""
        for depth, node in enumerate(path, 1):
            if node.members:
                for found in self._within(node, path[:depth]):
                    yield found
                    for outer in path[:depth]:
                        outer.is_begun = True
                node.members.clear()

    def _within(self, node: _Node, path: list[_Node]) -> Iterator[_Member]:
        if not node.is_array:
            # A list of puzzles under the key `killer` says nothing of those beside it.
            beside = (
                m
                for m in node.members
                if not (m[3] and m[3].is_array and holds_puzzles(m[2], self.sizes))
            )
            if variant := variant_in((key, value) for key, _, value, _ in beside):
                if node.is_begun and not node.variant:
                    raise BadInput(f"{variant}.")
                node.variant = variant
        is_of_puzzles = node.is_begun or holds_puzzles(node.value(), self.sizes)
        stated = (n.variant or variant_in([(n.key, True)]) for n in path)
        variant = next(filter(None, stated), None) if len(path) > 2 else path[-1].variant
        for key, line, value, inner in node.members:
            outermost = path[2].key if len(path) > 2 else key
            if self._is_record(value):
                yield _Member(outermost, line, value, None, variant)
            elif inner and holds_puzzles(value, self.sizes):
                yield from self._within(inner, [*path, inner])
            elif is_of_puzzles and (node.is_array or json_.NUMBERED.fullmatch(key)):
                if len(path) > 1 or value not in ([], {}):  # it stands where a puzzle should
                    is_cells = (
                        re.match(r"[^:]{0,20}\[+\{", repr(value)) and repr(value).count("{") >= 81
                    )
                    yield _Member(
                        outermost, line, value, None, _CELL_OBJECTS if is_cells else variant
                    )

    def _is_record(self, value: Any) -> bool:
        is_known = self.known and isinstance(value, dict) and tuple(value) in self.known.chosen
        return bool(is_known) or is_record(value, self.sizes)


def _events(stream: IO[bytes]) -> Iterator[tuple[int, list[tuple[str, Any]]]]:
    """What the parser finds on each line. Code fences, trailing commas and NaN are put right."""
    events, line, silence = ijson.sendable_list(), 1, 0
    parser = ijson.basic_parse_coro(events, multiple_values=True, allow_comments=True)
    try:
        for block in text_blocks(stream):
            mended = _SLIPS.sub(lambda slip: "null" if slip[1] else "", block)
            for text in mended.encode().splitlines(keepends=True):
                parser.send(text)
                if (
                    silence := 0 if events or text.isspace() else silence + len(text)
                ) > LONGEST_LINE:
                    raise _Broken(line, _TOO_LARGE)
                yield line, events
                events.clear()
                line += text.endswith(b"\n")
        parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        yield line, events
        why = str(error).partition("\n")[0][:80].rstrip(". ")
        raise _Broken(line, f"the JSON is broken ({why})", "EOF" not in why) from None
    yield line, events
