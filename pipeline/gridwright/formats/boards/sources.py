"""Telling typed text from the name of a file, and reading that file."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from gridwright.formats.text import BINARY, read_text
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput

MOST_BYTES = 250_000_000

_TYPED = re.compile(r"([\d\s,;()\[\]>-]|(?<![a-zA-Z])[a-zA-Z]{1,2}\d)*+")
_FACTS = re.compile(r"(\s*[a-z]+\([\d\s,]+\)\.)+\s*")


def names_file(source: object) -> bool:
    """What looks like squares or facts, or has several lines, is never taken for a file's name."""
    if isinstance(source, str):
        return "\n" not in source and not (_TYPED.fullmatch(source) or _FACTS.fullmatch(source))
    return isinstance(source, os.PathLike)


def read_file(location: str) -> bytes:
    try:
        with Store.at(location).open("", read_ahead=True) as stream:
            content = stream.read(MOST_BYTES + 1)
    except FileNotFoundError:
        raise BadInput(
            f"There is no file {location}, nor is that a list of squares such as '0,0 3,4'."
        ) from None
    except OSError as error:
        raise BadInput(f"Cannot read {location}: {error.strerror or error}.") from None
    if len(content) > MOST_BYTES:
        raise BadInput(f"{location} holds more than {MOST_BYTES:,} bytes, which is the limit.")
    return content


def as_text(content: bytes) -> str:
    text = read_text(io.BytesIO(content), "It", MOST_BYTES).rstrip("\0\x1a")
    if content[:4] in BINARY or "\0" in text:
        raise BadInput("It is not text. Save a table as CSV, and a picture as PNG.")
    return text


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"Cannot use {name}. {error}") from None


def check_size(what: str, found: tuple[int, ...], sides: tuple[int, ...] | None) -> None:
    """Refuse a picture or a file that is for another board, and name its own."""
    if sides not in (None, found):
        size, asked = ("x".join(map(str, each or ())) for each in (found, sides))
        order = " Rows come first." * (found[::-1] == sides)
        raise BadInput(f"{what} of {size}, not {asked}. Give {size} as the board.{order}")
