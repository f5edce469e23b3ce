"""The entry point: every way in which a command can end becomes a message and an exit code."""

import errno
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

import click

from gridwright.cli.app import build
from gridwright.cli.output import Messages, say_json, tell
from gridwright.runtime import gc_tuning
from gridwright_solvers.errors import BadInput, GridwrightError, Impossible, Undecided, respell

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
    gc_tuning.relax()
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
    spellings = {"out": "--out"}  # the command adds how it writes each of its settings
    log, messages = logging.getLogger("gridwright"), Messages(spellings)
    log.setLevel(logging.INFO)
    log.addHandler(messages)
    root = build("")
    try:
        with root.make_context("gridwright", list(arguments), obj=spellings) as context:
            return root.invoke(context) or 0
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        tell(error.format_message())
        return 2
    except click.UsageError as error:
        hint = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
        return _end(arguments, 2, "error", error.format_message() + hint)
    except KeyboardInterrupt:
        return _end(
            arguments, INTERRUPTED, "interrupted", "If it was a job, the same command resumes."
        )
    except BrokenPipeError:
        raise
    except Exception as error:
        if os.environ.get("GRIDWRIGHT_TRACEBACK"):
            raise
        code, word = next((code, word) for kind, code, word in _ENDINGS if isinstance(error, kind))
        message = respell(_explain(error), spellings)
        return _end(arguments, getattr(error, "exit_code", code), word, message)
    finally:
        log.removeHandler(messages)


def _explain(error: Exception) -> str:
    if os.strerror(errno.EMFILE) in str(error):  # any library may meet it, even in an import
        return "This process may not open enough files. Raise the limit with `ulimit -n`."
    if isinstance(error, GridwrightError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}. This is a bug; GRIDWRIGHT_TRACEBACK=1 shows where."


def _end(arguments: Sequence[str], code: int, word: str, message: str) -> int:
    tell(f"{word}: {message}")
    if "--json" in arguments:
        say_json({"error": message, "exit_code": code})
    return code
