"""Text files as lines: in bulk for one share of a file, or one by one from its start."""

import io
import re
from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa

from gridwright.formats.puzzles.rows import Share
from gridwright.formats.text import text_blocks

LONGEST_LINE = 1 << 20
TOO_LONG = f"the line is longer than {LONGEST_LINE:,} bytes, which is the limit"

_LINE_END = re.compile(rb"\r\n?|\n|\Z")


def share_of_text(stream: IO[bytes], share: Share) -> bytes:
    """The lines that start within a share of the file's bytes, as sound UTF-8, each with its LF."""
    span = share.span(stream.seek(0, io.SEEK_END))
    origin = stream.seek(max(span.start - 1, 0))
    data = stream.read(span.stop - origin + LONGEST_LINE + 2)
    edges = [max(edge - 1 - origin, 0) for edge in (span.start, span.stop)]
    start, stop = (next(_LINE_END.finditer(data, edge)).end() for edge in edges)
    text = data[start if span.start else 0 : stop]
    if not text.isascii() or b"\r" in text:
        text = io.TextIOWrapper(io.BytesIO(text), "utf-8-sig", "replace").read().encode()
    return text + b"\n" if text and not text.endswith(b"\n") else text


def lines_of(text: bytes) -> pa.Array:
    """The lines of a `share_of_text`, each with its LF. They are not copied."""
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    edges = np.concatenate([[0], ends + 1], dtype=np.int32)
    return pa.StringArray.from_buffers(len(ends), pa.py_buffer(edges), pa.py_buffer(text))


def each_line(stream: IO[bytes]) -> Iterator[str]:
    """Every line. One that is too long is cut just past the limit."""
    rest = ""
    for block in text_blocks(stream):
        *lines, rest = (rest + block).split("\n")
        rest = rest[: LONGEST_LINE + 1]
        yield from lines
    if rest:
        yield rest
