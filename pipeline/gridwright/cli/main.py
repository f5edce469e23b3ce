"""The entry point: every way in which a command can end becomes a message and an exit code."""

import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

import click

from gridwright.cli.app import build
from gridwright.cli.endings import ending
from gridwright.cli.output import Messages, say_json, tell
from gridwright.runtime import own_process

INTERRUPTED = 130


def main() -> None:
    # A batch system's SIGTERM is a polite request, like Ctrl-C.
    signal.signal(signal.SIGTERM, _interrupt)
    signal.signal(signal.SIGINT, _interrupt)
    own_process.tune()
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
        return _end(arguments, *ending(error, spellings))
    finally:
        log.removeHandler(messages)


def _end(arguments: Sequence[str], code: int, word: str, message: str) -> int:
    tell(f"{word}: {message}")
    if "--json" in arguments:
        say_json({"error": message, "exit_code": code})
    return code
