"""Results go to standard output; progress and messages to standard error."""

import codecs
import json
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, NamedTuple, cast

from gridwright_solvers.errors import respell

if TYPE_CHECKING:
    from gridwright.runtime.progress import Progress

PLAIN_LINE_SECONDS = 5

_CODES = (*range(9), *range(11, 32), *range(127, 160))
_CONTROLS = {code: f"\\x{code:02x}" for code in _CODES}
_CONTROLS |= {0xDC00 + byte: f"\\x{byte:02x}" for byte in range(128, 256)}  # of a name not in UTF-8
_JSON_CONTROLS = {code: f"\\u{code:04x}" for code in _CODES}


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that a terminal does not obey them."""
    return text.translate(_CONTROLS)


def say(*lines: str) -> None:
    """Print results. Control characters from a user's file never reach the terminal."""
    for line in lines:
        sys.stdout.write(printable(line) + "\n")


def tell(message: str) -> None:
    """Print a message. A job goes on though nobody reads them any more."""
    with suppress(OSError):
        sys.stderr.write(printable(message) + "\n")
        sys.stderr.flush()


def say_json(content: Mapping[str, Any]) -> None:
    sys.stdout.write(json.dumps(content) + "\n")


def data_output(form: str) -> IO[bytes]:
    """Standard output for rows as `form`. A pipe or a file gets them exactly as they are."""
    if not sys.stdout.isatty():
        return sys.stdout.buffer
    return cast(IO[bytes], _Terminal(_CONTROLS if form == "csv" else _JSON_CONTROLS))


class _Terminal:
    """Takes UTF-8 in pieces that may end within a character, and spells out its controls."""

    def __init__(self, spellings: Mapping[int, str]) -> None:
        self._spellings, self._decoder = spellings, codecs.getincrementaldecoder("utf-8")("replace")

    def write(self, content: bytes) -> None:
        sys.stdout.buffer.write(
            self._decoder.decode(bytes(content)).translate(self._spellings).encode()
        )


def show(as_json: bool, content: Mapping[str, Any], lines: Iterable[str]) -> None:
    """Print a result in the form that was asked for."""
    if as_json:
        say_json(content)
    else:
        say(*lines)


class Outcome(NamedTuple):
    """What a command has to say of one folder, and its exit code."""

    content: Mapping[str, Any]
    lines: Sequence[str]
    code: int = 0

    def show(self, as_json: bool) -> int:
        show(as_json, self.content, self.lines)
        return self.code


class Messages(logging.Handler):
    """Shows what the library logs. Of the many kernels that compile, only the first is told."""

    def __init__(self, spellings: Mapping[str, str]) -> None:
        super().__init__()
        self._spellings, self._compiling = spellings, False

    def emit(self, record: logging.LogRecord) -> None:
        if record.name != "gridwright.compile":
            tell(respell(record.getMessage(), self._spellings))
        elif not self._compiling:
            self._compiling = True
            tell("Compiling kernels for this processor. This happens once; they are then cached.")


@contextmanager
def progress_display() -> Iterator[Callable[["Progress"], None]]:
    """A bar on a terminal; elsewhere a plain line every few seconds and at each stage's end."""
    if not sys.stderr.isatty():
        yield _plain_lines()
        return
    from rich import console, progress

    columns = ("{task.description}", progress.BarColumn(20), "{task.fields[pace]}")
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None, pace="")

        def update(now: "Progress") -> None:
            done = now.parts_done / now.parts if now.fraction_done is None else now.fraction_done
            bar.update(task, description=now.parts_text, completed=done, total=1, pace=now.pace)

        yield update


def _plain_lines() -> Callable[["Progress"], None]:
    due = 0.0

    def update(now: "Progress") -> None:
        nonlocal due
        if now.rate is not None and (time.monotonic() >= due or now.parts_done == now.parts):
            due = time.monotonic() + PLAIN_LINE_SECONDS
            tell(str(now))

    return update
