"""The entry point: every way in which a command can end becomes a message and an exit code."""

import importlib
import logging
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

import typer

from gridwright.cli import commands
from gridwright.cli.app import app
from gridwright.cli.output import Messages, say_json, tell
from gridwright.runtime import gc_tuning as collector
from gridwright_solvers.errors import BadInput, GridwrightError, Impossible, Undecided

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")

INTERRUPTED = 130

_ENDINGS = (
    (BadInput, 2, "error"),
    (Impossible, 3, "impossible"),
    (Undecided, 4, "undecided"),
    (Exception, 1, "failed"),
)


def main() -> None:
    # A batch system's SIGTERM is a polite request, like Ctrl-C.
    signal.signal(signal.SIGTERM, _interrupt)
    signal.signal(signal.SIGINT, _interrupt)
    collector.relax()
    code = 0
    with suppress(BrokenPipeError):  # the reader, such as `head`, has had enough
        code = execute(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)


def _interrupt(number: int, frame: object) -> None:
    with suppress(OSError):
        os.write(2, b"Stopping...\n")
    raise KeyboardInterrupt


def execute(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit code."""
    log, messages = logging.getLogger("gridwright"), Messages()
    log.setLevel(logging.INFO)
    log.addHandler(messages)
    command = typer.main.get_command(app)
    try:
        with command.make_context("gridwright", list(arguments)) as context:
            command.invoke(context)
    except typer.Exit as end:
        return end.exit_code
    except KeyboardInterrupt:
        return _end(
            arguments, INTERRUPTED, "interrupted", "If it was a job, the same command resumes."
        )
    except BrokenPipeError:
        raise
    except Exception as error:
        if hasattr(error, "format_message"):  # the argument parser's
            return _misused(arguments, error)
        if os.environ.get("GRIDWRIGHT_TRACEBACK"):
            raise
        code, word = next((code, word) for kind, code, word in _ENDINGS if isinstance(error, kind))
        return _end(arguments, getattr(error, "exit_code", code), word, _explain(error))
    finally:
        log.removeHandler(messages)
    return 0


def _explain(error: Exception) -> str:
    if isinstance(error, GridwrightError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}. This is a bug; GRIDWRIGHT_TRACEBACK=1 shows where."


def _misused(arguments: Sequence[str], error: Exception) -> int:
    message: str = error.format_message()  # type: ignore[attr-defined]
    if message.startswith("Usage:"):
        tell(message)
        return 2
    context = getattr(error, "ctx", None)
    hint = f" See `{context.command_path} --help`." if context else ""
    return _end(arguments, 2, "error", message + hint)


def _end(arguments: Sequence[str], code: int, word: str, message: str) -> int:
    tell(f"{word}: {message}")
    if "--json" in arguments:
        say_json({"error": message, "exit_code": code})
    return code
