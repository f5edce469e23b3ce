"""OpenSudoku's XML: `<game data="..."/>` elements. Entities are refused, never expanded."""

import re
from collections.abc import Iterator, Sequence
from typing import IO
from xml.parsers import expat

import pyarrow as pa

from gridwright.formats.puzzles.names import column_key
from gridwright.formats.puzzles.rows import Entry, Reader, Reading, ReadOptions
from gridwright.formats.puzzles.splitting import LONGEST_LINE
from gridwright.formats.text import text_blocks
from gridwright_solvers.errors import BadInput

DEEPEST = 16


def xml_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    if not (options.format or re.match(r"\s*<(?!\?php)", "".join(head[:50]))):
        return None
    if (first := next(_games(stream), None)) is None:
        raise BadInput('it is XML with no <game data="..."/>, so it is not from OpenSudoku.')
    if first.error:
        raise BadInput(f"line {first.line}: {first.error}.")
    columns = dict.fromkeys(first.fields, pa.string())
    return Reader("opensudoku", lambda _: Reading(_games(stream)), columns, "data")


def _games(stream: IO[bytes]) -> Iterator[Entry]:
    parser, path, found, fed = expat.ParserCreate(), list[str](), list[Entry](), 0

    def start(name: str, attributes: dict[str, str]) -> None:
        path.append(name)
        if len(path) > DEEPEST:
            raise BadInput(f"the XML is nested more than {DEEPEST} deep, which is the limit")
        if name.rpartition(":")[2].casefold() == "game":
            fields = {column_key(key): value for key, value in attributes.items()}
            puzzle, solution = _clues(fields.pop("data", "")), fields.pop("solution", None)
            found.append(Entry(parser.CurrentLineNumber, puzzle, solution, None, fields))

    def refuse_entity(*_: object) -> None:
        raise BadInput("the XML declares entities, and the limit is none; remove its DOCTYPE")

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: path.pop()
    parser.EntityDeclHandler = refuse_entity
    try:
        for text in text_blocks(stream):
            parser.Parse(text)
            if (fed := fed + len(text)) - parser.CurrentByteIndex > 3 * LONGEST_LINE:
                raise BadInput(f"a tag is longer than {LONGEST_LINE:,} bytes, which is the limit")
            yield from found
            found.clear()
        parser.Parse("", True)
    except (expat.ExpatError, BadInput) as error:
        broken = f"the XML is broken ({error}); the rest cannot be read"
        reason = str(error) if isinstance(error, BadInput) else broken
        found.append(Entry(parser.CurrentLineNumber, None, error=reason))
    yield from found


def _clues(data: str) -> str:
    """The app saves a game as `value|notes|editable|` for each cell. Clues are not editable."""
    fields = re.findall(r"([^|\s]+)\|", data) if data.startswith("version:") else []
    if (step := len(fields) // 81) < 3 or len(fields) % 81:
        return data
    cells = zip(fields[::step], fields[step - 1 :: step], strict=True)
    return "".join({"0": value, "1": "0"}.get(editable, "!") for value, editable in cells)
