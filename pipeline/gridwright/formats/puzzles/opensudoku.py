"""OpenSudoku's XML: `<game data="..."/>` elements. Entities are refused, never expanded."""

import codecs
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any
from xml.sax import ContentHandler, SAXParseException

import pyarrow as pa
from defusedxml import DefusedXmlException
from defusedxml.expatreader import create_parser

from gridwright.formats.puzzles.names import column_key
from gridwright.formats.puzzles.rows import Entry, Reading, ReadOptions, Share, tabulate
from gridwright.formats.puzzles.splitting import LONGEST_LINE, text_blocks
from gridwright_solvers.errors import BadInput

DEEPEST = 16


class OpenSudoku:
    def __init__(self, stream: IO[bytes], options: ReadOptions) -> None:
        self._stream, self._options = stream, options
        first = next(_entries(stream), None)
        if first is None:
            raise BadInput('it is XML with no <game data="..."/>, so it is not from OpenSudoku.')
        if first.error:
            raise BadInput(f"line {first.line}: {first.error}.")
        self.columns: Mapping[str, pa.DataType] = dict.fromkeys(first.fields, pa.string())

    def read(self, share: Share) -> Reading:
        return Reading([] if share.number else tabulate(_entries(self._stream), self._options))


def _entries(stream: IO[bytes]) -> Iterator[Entry]:
    parser = create_parser()
    games = _Games(parser)
    parser.setContentHandler(games)
    try:
        for text in codecs.iterdecode(text_blocks(stream), "utf-8", "replace"):
            parser.feed(text)
            games.since_a_tag += len(text)
            if games.since_a_tag > 3 * LONGEST_LINE:
                raise _PastLimit(f"a tag or text is longer than {LONGEST_LINE:,} bytes")
            yield from games.take()
        parser.close()
    except SAXParseException as error:
        games.stop(f"the XML is broken ({error.getMessage()}); the rest cannot be read")
    except DefusedXmlException:
        games.stop("the XML declares entities, and the limit is none; remove its DOCTYPE")
    except _PastLimit as error:
        games.stop(f"{error.reason}, which is the limit")
    yield from games.take()


@dataclass
class _PastLimit(Exception):
    reason: str


class _Games(ContentHandler):
    def __init__(self, parser: Any) -> None:
        super().__init__()
        self._parser, self._depth, self.since_a_tag = parser, 0, 0
        self._found: list[Entry] = []

    def startElement(self, name: str, attrs: Any) -> None:
        self._depth, self.since_a_tag = self._depth + 1, 0
        if self._depth > DEEPEST:
            raise _PastLimit(f"the XML is nested more than {DEEPEST} deep")
        if name.rpartition(":")[2].casefold() == "game":
            fields = {column_key(key): value for key, value in attrs.items()}
            puzzle, solution = fields.pop("data", None), fields.pop("solution", None)
            self._found.append(Entry(self._parser.getLineNumber(), puzzle, solution, None, fields))

    def endElement(self, name: str) -> None:
        self._depth -= 1

    def stop(self, reason: str) -> None:
        self._found.append(Entry(self._parser.getLineNumber(), None, error=reason))

    def take(self) -> list[Entry]:
        found, self._found = self._found, []
        return found
