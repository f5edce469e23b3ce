"""OpenSudoku's XML: `<game data="..."/>` elements. Entities are refused, never expanded."""

import re
from collections.abc import Iterator, Sequence
from typing import IO, Any
from xml.sax import ContentHandler, SAXParseException

import pyarrow as pa
from defusedxml import DefusedXmlException
from defusedxml.expatreader import create_parser

from gridwright.formats.puzzles.names import column_key
from gridwright.formats.puzzles.rows import Entry, Reader, Reading, ReadOptions
from gridwright.formats.puzzles.splitting import LONGEST_LINE
from gridwright.formats.text import text_blocks
from gridwright_solvers.errors import BadInput

DEEPEST = 16


def opensudoku_reader(
    stream: IO[bytes], head: Sequence[str], options: ReadOptions
) -> Reader | None:
    if not (options.format or "".join(head[:50]).lstrip().startswith("<")):
        return None
    first = next(_entries(stream), None)
    if first is None:
        raise BadInput('it is XML with no <game data="..."/>, so it is not from OpenSudoku.')
    if first.error:
        raise BadInput(f"line {first.line}: {first.error}.")
    columns = dict.fromkeys(first.fields, pa.string())
    return Reader("opensudoku", lambda _: Reading(_entries(stream)), columns, "data")


def _clues(data: str | None) -> str | None:
    """The app saves a game as `value|notes|editable|` for each cell. Clues are not editable."""
    saved = re.fullmatch(r"(?s)version: ?\d+\s+(.*\|)\s*", data or "")
    fields = list(filter(None, saved[1].split("|"))) if saved else []
    step, rest = divmod(len(fields), 81)
    if step < 3 or rest:
        return data
    cells = zip(fields[::step], fields[step - 1 :: step], strict=True)
    return "".join({"0": value, "1": "0"}.get(editable, "?") for value, editable in cells)


def _entries(stream: IO[bytes]) -> Iterator[Entry]:
    parser = create_parser()
    games = _Games(parser)
    parser.setContentHandler(games)
    try:
        for text in text_blocks(stream):
            parser.feed(text)
            games.since_a_tag += len(text)
            if games.since_a_tag > 3 * LONGEST_LINE:
                raise BadInput(f"a tag or text is longer than {LONGEST_LINE:,} bytes")
            yield from games.take()
        parser.close()
    except SAXParseException as error:
        games.stop(f"the XML is broken ({error.getMessage()}); the rest cannot be read")
    except DefusedXmlException:
        games.stop("the XML declares entities, and the limit is none; remove its DOCTYPE")
    except BadInput as error:
        games.stop(f"{error}, which is the limit")
    yield from games.take()


class _Games(ContentHandler):
    def __init__(self, parser: Any) -> None:
        super().__init__()
        self._parser, self._depth, self.since_a_tag = parser, 0, 0
        self._found: list[Entry] = []

    def startElement(self, name: str, attrs: Any) -> None:
        self._depth, self.since_a_tag = self._depth + 1, 0
        if self._depth > DEEPEST:
            raise BadInput(f"the XML is nested more than {DEEPEST} deep")
        if name.rpartition(":")[2].casefold() == "game":
            fields = {column_key(key): value for key, value in attrs.items()}
            puzzle, solution = _clues(fields.pop("data", None)), fields.pop("solution", None)
            self._found.append(Entry(self._parser.getLineNumber(), puzzle, solution, None, fields))

    def endElement(self, name: str) -> None:
        self._depth -= 1

    def stop(self, reason: str) -> None:
        self._found.append(Entry(self._parser.getLineNumber(), None, error=reason))

    def take(self) -> list[Entry]:
        found, self._found = self._found, []
        return found
