"""From bytes to a claim, whatever the file is called."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import IO

from gridwright.formats.text import BINARY, encoding_of, read_text
from gridwright.formats.tours.meaning import Hints, ReadTour, interpret
from gridwright.formats.tours.parquet import Opener, read_parquet
from gridwright.formats.tours.shapes import numbered_shape, shows_holes
from gridwright.formats.tours.text import parse
from gridwright_solvers.errors import BadInput

MOST_BYTES = 100_000_000


def read_tour(stream: IO[bytes], name: str, hints: Hints) -> ReadTour:
    """One file, of text or Parquet. The stream need not be seekable."""
    if not stream.seekable():
        stream = io.BytesIO(content := stream.read(MOST_BYTES + 1))
        if len(content) > MOST_BYTES:
            raise BadInput(f"{name} holds more than {MOST_BYTES:,} bytes, which is the limit.")
    if (kind := BINARY.get(stream.read(4))) == "parquet":
        return read_parts([lambda: nullcontext(stream)], name, hints)
    if kind in ("zip", "xls"):
        raise BadInput(f"{name} is a workbook or a zip archive. Save it as CSV, or unpack it.")
    if kind == "npy":
        raise BadInput(f"{name} is a NumPy file. In Python, give the array to knight.check.")
    encoding = encoding_of(stream, name, hints.encoding)
    text = read_text(stream, name, MOST_BYTES, encoding)
    with _blaming(name):
        if "\0" in text.rstrip("\0"):
            raise BadInput("it is neither text nor Parquet")
        text = text.rstrip("\0\x1a")
        if hints.holes and (shape := numbered_shape(text, hints.holes, hints.sides)):
            return interpret(shape, hints._replace(form="board"))._replace(encoding=encoding)
        if shows_holes(text):
            raise BadInput("it marks holes with #, so `holes` must name the holes of its board")
        return interpret(parse(text), hints)._replace(encoding=encoding)


def read_parts(parts: Sequence[Opener], name: str, hints: Hints) -> ReadTour:
    """Parquet files that hold one tour between them."""
    with _blaming(name):
        return interpret(read_parquet(parts), hints)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{name} cannot be read as a tour: {str(error).rstrip('.')}.") from None
