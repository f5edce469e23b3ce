"""One JSON document of any size, with its puzzles at any depth."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any, NamedTuple

import ijson

from gridwright.formats.puzzles import json_
from gridwright.formats.puzzles.columns import names_solutions
from gridwright.formats.puzzles.json_ import Records, holds_puzzles, is_record, variant_in
from gridwright.formats.puzzles.lines import is_remark
from gridwright.formats.puzzles.notation import Sizes
from gridwright.formats.puzzles.rows import Entry, Reader, ReadOptions, entry_reader
from gridwright.formats.puzzles.splitting import LONGEST_LINE
from gridwright.formats.puzzles.variants import refuse
from gridwright.formats.text import text_blocks
from gridwright_solvers.errors import BadInput

_HELD_VALUES = 30_000
"""An array or an object with more values in it is no single puzzle, and is read as it comes."""
_START = re.compile(r'\{\s*["}]|\[\s*([\[\]{"]|(-?[\d.]+|null|NaN)\s*,)')
_SLIPS = {r"```\w*(?=\n|$)": "", r",(?=\s*[\]}])": ""}
_SLIPS |= {rf"{word}(?=\s*[,\]}}])": "null" for word in ("NaN", "-Infinity", "Infinity")}
_TOO_LARGE = f"the JSON has a value past the limit of {LONGEST_LINE:,} bytes"


@dataclass
class _Broken(Exception):
    line: int
    reason: str


_Found = tuple[int, Any, str, str | None]
"""A record's line, its value, its key in the outermost object, and why it is not judged."""


def json_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """None for what is not JSON, which may yet be a list in some program."""
    text = "\n".join(line[:200] for line in head if not is_remark(line)).lstrip()
    if not (options.format or _START.match(text)):
        return None
    found: list[_Found] = []
    try:
        found.extend(islice(_Walk(stream, options.sizes).records(), json_.SAMPLE))
    except _Broken as broken:
        has_objects = re.match(r'[\s\[]*\{\s*"', text)
        if not (options.format or has_objects or re.search("limit|EOF", broken.reason)):
            return None
        if not found:
            raise BadInput(f"line {broken.line}: {broken.reason}.") from None
    records = Records([value for _, value, *_ in found], options)
    reader = entry_reader("json", (records.entry(*f[:2]) for f in found), _entries(stream, records))
    return reader._replace(columns=records.columns, column=records.column)


def _entries(stream: IO[bytes], records: Records) -> Iterator[Entry]:
    """Solutions in a list of their own are paired off by a second walk, through that list."""
    walk, has_solutions = _Walk(stream, records.options.sizes, records.chosen), False

    def listed_solutions() -> Iterator[Entry]:
        with suppress(_Broken):  # the first walk reports it
            yield from (records.entry(*f[:2]) for f in walk.records() if names_solutions(f[2]))

    solutions = listed_solutions()
    try:
        for line, value, key, variant in walk.records():
            if names_solutions(key):
                has_solutions = True
                continue
            entry = records.entry(line, value)
            if key and not isinstance(value, dict) and not entry.solution:
                entry = entry._replace(solution=next(solutions, Entry(line, None)).puzzle)
            yield entry._replace(error=variant) if variant else entry
        yield from solutions if has_solutions else ()
    except _Broken as broken:
        yield Entry(broken.line, None, error=f"{broken.reason}; the rest cannot be read")


@dataclass(slots=True)
class _Container:
    """An array or an object, with the key, line and value of each member that it still holds."""

    key: str
    line: int
    is_array: bool
    start: int
    members: list[tuple[str, int, Any, "_Container | None"]] = field(default_factory=list)
    has_puzzles: bool = False
    variant: str | None = None

    def value(self) -> Any:
        return [m[2] for m in self.members] if self.is_array else {m[0]: m[2] for m in self.members}


class _Walk(NamedTuple):
    """Builds small values whole, and steps into those that hold several puzzles."""

    stream: IO[bytes]
    sizes: Sizes
    record_keys: Container[tuple[str, ...]] = ()

    def records(self) -> Iterator[_Found]:
        path, key, count = [top := _Container("", 1, True, 0, has_puzzles=True)], "", 0
        try:
            for line, events in _events(self.stream):
                for count, (event, value) in enumerate(events, count + 1):  # noqa: B020
                    if event in ("start_array", "start_map"):
                        path.append(top := _Container(key, line, event == "start_array", count))
                        if len(path) > json_.DEEPEST + 2:
                            raise _Broken(line, json_.TOO_DEEP)
                    elif event in ("end_array", "end_map"):
                        node, top = path.pop(), path[-1]
                        if count - node.start <= _HELD_VALUES:
                            top.members.append((node.key, node.line, node.value(), node))
                        else:
                            yield from self._drain([*path, node])
                    elif event != "map_key":
                        top.members.append((key, line, value, None))
                    key = value if event == "map_key" else ""
                    if count - top.start >= _HELD_VALUES and len(top.members) > 50:
                        yield from self._drain(path)
                        if len(path) == 2 and top.is_array and not top.has_puzzles:
                            raise _Broken(line, _TOO_LARGE)
            yield from self._drain(path)
        except _Broken:
            while len(path) > 1 and is_record(path[-1].value(), self.sizes):  # it is cut short
                path.pop()
            yield from self._drain(path)
            raise

    def _drain(self, path: list[_Container]) -> Iterator[_Found]:
        """Give out what the open arrays and objects hold so far, outermost first."""
        for depth in (depth for depth, node in enumerate(path, 1) if node.members):
            yield from self._within(path[:depth])

    def _within(self, path: list[_Container]) -> Iterator[_Found]:
        node, sizes = path[-1], self.sizes
        if not node.is_array:  # a list of puzzles under the key `killer` tells only of itself
            fields = node.value().items()
            rest = ((k, v) for k, v in fields if not (type(v) is list and holds_puzzles(v, sizes)))
            node.variant = node.variant or variant_in(rest)
            refuse(node.variant if node.has_puzzles else None)
        if not node.has_puzzles and holds_puzzles(node.value(), sizes):
            for outer in path:
                outer.variant = outer.variant or variant_in([(outer.key, True)])
                outer.has_puzzles = True
        variant = next((outer.variant for outer in path if outer.variant), None)
        members, node.members = node.members, []
        for key, line, value, inner in members:
            is_known = type(value) is dict and tuple(value) in self.record_keys
            is_puzzle = is_known or is_record(value, sizes)
            is_listed = node.has_puzzles and (node.is_array or json_.NUMBERED.fullmatch(key))
            if inner and not is_puzzle and holds_puzzles(value, sizes):
                yield from self._within([*path, inner])
            elif is_puzzle or (is_listed and (len(path) > 1 or value not in ([], {}))):
                yield line, value, path[2].key if len(path) > 2 else key, variant


def _events(stream: IO[bytes]) -> Iterator[tuple[int, list[tuple[str, Any]]]]:
    """What the parser finds on each line. Code fences, trailing commas and NaN are put right."""
    events, line, unused = ijson.sendable_list(), 1, 0
    parser = ijson.basic_parse_coro(events, multiple_values=True, allow_comments=True)
    try:
        for block in text_blocks(stream):
            for slip, right in _SLIPS.items():
                block = re.sub(slip, right, block)
            for text in block.encode().splitlines(keepends=True):
                parser.send(text)
                if (unused := 0 if events else unused + len(text.strip())) > LONGEST_LINE:
                    raise _Broken(line, _TOO_LARGE)
                yield line, events
                events.clear()
                line += text.endswith(b"\n")
        parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        yield line, events
        raise _Broken(line, f"the JSON is broken ({str(error).splitlines()[0]:.60})") from None
    yield line, events
