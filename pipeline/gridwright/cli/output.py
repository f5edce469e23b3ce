"""Results go to standard output; progress and messages to standard error."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from gridwright.units import pace_text
from gridwright_solvers.errors import respell

if TYPE_CHECKING:
    from gridwright.runtime.progress import Progress

PLAIN_LINE_SECONDS = 5

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(9), *range(11, 32), *range(127, 160))}


def say(*lines: str) -> None:
    """Print results. Control characters from a user's file never reach the terminal."""
    for line in lines:
        sys.stdout.write(line.translate(_CONTROLS) + "\n")


def tell(message: str) -> None:
    """Print a message. A job goes on though nobody reads them any more."""
    with suppress(OSError):
        sys.stderr.write(message.translate(_CONTROLS) + "\n")
        sys.stderr.flush()


def say_json(content: Mapping[str, Any]) -> None:
    sys.stdout.write(json.dumps(content) + "\n")


def show(as_json: bool, content: Mapping[str, Any], lines: Iterable[str]) -> None:
    """Print a result in the form that was asked for."""
    if as_json:
        say_json(content)
    else:
        say(*lines)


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

    columns = ("{task.description}", progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, "parts  {task.fields[pace]}", console=console.Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("starting", total=None, pace="")

        def update(now: "Progress") -> None:
            pace, done = pace_text(now.rate, now.unit, now.seconds_left), now.parts_done
            bar.update(task, description=now.stage, completed=done, total=now.parts, pace=pace)

        yield update


def _plain_lines() -> Callable[["Progress"], None]:
    due = 0.0

    def update(now: "Progress") -> None:
        nonlocal due
        if now.rate is not None and (time.monotonic() >= due or now.parts_done == now.parts):
            due = time.monotonic() + PLAIN_LINE_SECONDS
            tell(str(now))

    return update
