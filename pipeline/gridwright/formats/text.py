"""Bytes as people save them, turned into text. Puzzles, tours and job files all come this way.

Everything streams, so that neither a huge file nor a small one that unpacks to a huge one is ever
held in memory. The streams must be seekable.
"""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from typing import IO, Annotated, Any

from pydantic import AfterValidator

from gridwright_solvers.errors import BadInput

BLOCK_BYTES, UTF_8 = 1 << 20, "utf-8"
BINARY = {b"PAR1": "parquet", b"\x93NUM": "npy", b"PK\x03\x04": "zip", b"\xd0\xcf\x11\xe0": "xls"}
"""The first four bytes of the formats that are not text."""

_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}


class Unreadable(BadInput):
    """A file is at fault, which a job may find out only half way through it."""


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(io.TextIOWrapper(io.BytesIO(), name).encoding).name
    except LookupError:
        raise BadInput(f"there is no encoding {name!r:.40}. Try utf-8, utf-16 or cp1252.") from None


EncodingName = Annotated[str, AfterValidator(_known_encoding)]


def encoding_of(stream: IO[bytes], name: str, given: str | None = None) -> str | None:
    """The `given` encoding, or the file's kind of Unicode, or Windows-1252. None unless text."""
    with unpacked(stream, name) as content:
        if (start := content.read(1024))[:4] in BINARY or given:
            return None if start[:4] in BINARY else given
        most = 1 << 24 if content is stream else 1 << 21  # what is packed must be unpacked again
        sample = start if b"\0" in start else _beyond_ascii(start + content.read(most))
    if not sample:
        return UTF_8
    from charset_normalizer import from_bytes  # slow to import

    choices = _UNICODE if b"\0" in sample else ["utf_8"]
    found = from_bytes(sample, cp_isolation=choices, threshold=inf).best()
    return codecs.lookup(found.encoding).name if found else "cp1252"


def _beyond_ascii(content: bytes) -> bytes:
    """The longest run of bytes on which encodings differ. One stray byte does not outweigh it."""
    return b"" if content.isascii() else max(re.findall(rb"[\x80-\xff]+", content), key=len)


def read_text(stream: IO[bytes], name: str, limit: int, encoding: str | None = None) -> str:
    """All of a stream as text. `limit` counts the characters after unpacking."""
    encoding = encoding_of(stream, name, encoding) or UTF_8
    with unpacked(stream, name) as content:
        text = _Borrowing(content, encoding, "replace").read(limit + 1)
    if len(text) > limit:
        raise BadInput(f"{name} holds more than {limit:,} bytes of text, which is the limit.")
    return text.removeprefix("\ufeff")


def plain_blocks(stream: IO[bytes], name: str, encoding: str | None) -> Iterator[bytes]:
    """A file unpacked, with its text in UTF-8."""
    with unpacked(stream, name) as content:
        if encoding in (None, UTF_8):
            yield from iter(lambda: content.read(BLOCK_BYTES), b"")
        else:
            yield from map(str.encode, text_blocks(content, encoding))


def is_plain(stream: IO[bytes], encoding: str | None) -> bool:
    """Whether `plain_blocks` would change nothing."""
    return encoding in (None, UTF_8) and _unpacker(stream) is None


def text_blocks(stream: IO[bytes], encoding: str | None = "utf-8-sig") -> Iterator[str]:
    """The text from its start, with LF line ends. Several readings may go on side by side."""
    stream.seek(0)
    text = _Borrowing(stream, encoding, "replace")
    while block := text.read(BLOCK_BYTES >> 4):
        position = stream.tell()
        yield block
        stream.seek(position)


@contextmanager
def unpacked(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """A stream from its start, with gzip, bzip2 or xz undone."""
    unpack = _unpacker(stream)
    damage = (EOFError, OSError, zlib.error, lzma.LZMAError) if unpack else ()
    try:
        yield unpack(stream) if unpack else stream
    except damage as error:
        raise Unreadable(f"{name} cannot be unpacked: {error}. Fetch or pack it again.") from None
    except UnicodeError as error:
        raise Unreadable(f"{name} cannot be decoded: {error}. Give another `encoding`.") from None


def _unpacker(stream: IO[bytes]) -> Callable[[IO[bytes]], Any] | None:
    stream.seek(0)
    head = stream.read(16)
    stream.seek(0)
    return next((unpack for magic, unpack in _UNPACKERS.items() if head.startswith(magic)), None)


class _Borrowing(io.TextIOWrapper):
    def close(self) -> None:
        """The stream is the caller's, and stays open."""
