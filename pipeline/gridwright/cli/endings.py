"""The message and the exit code for each way in which a command can fail."""

import errno
import os
from collections.abc import Callable, Mapping, Sequence

import click

from gridwright.cli.output import Outcome, say, say_json, tell
from gridwright_solvers.errors import BadInput, GridwrightError, Impossible, Undecided, respell

_ENDINGS = (
    (BadInput, 2, "error"),
    (Impossible, 3, "impossible"),
    (Undecided, 4, "undecided"),
    (Exception, 1, "failed"),
)


def ending(error: Exception, spellings: Mapping[str, str]) -> tuple[int, str, str]:
    """The exit code, the word that leads the message, and the message."""
    code, word = next((code, word) for kind, code, word in _ENDINGS if isinstance(error, kind))
    if hasattr(error, "exit_code"):
        code, word = error.exit_code, "stopped"
    return code, word, respell(_explain(error), spellings)


def for_each(folders: Sequence[str], action: Callable[[str], Outcome], as_json: bool) -> int:
    """Act on one folder, or on several, of which one that fails does not hold up the others."""
    if len(folders) == 1:
        return action(folders[0]).show(as_json)
    outcomes = []
    for folder in folders:
        try:
            outcomes.append(action(folder))
        except (GridwrightError, OSError) as error:
            code, word, message = ending(error, click.get_current_context().obj)
            tell(f"{word}: {folder}: {message}")
            outcomes.append(Outcome({"out": folder, "error": message, "exit_code": code}, [], code))
        if not as_json:
            say(*outcomes[-1].lines)
    if as_json:
        say_json({"jobs": [outcome.content for outcome in outcomes]})
    return max(outcome.code for outcome in outcomes)


def _explain(error: Exception) -> str:
    if os.strerror(errno.EMFILE) in str(error):  # any library may meet it, even in an import
        return "This process may not open enough files. Raise the limit with `ulimit -n`."
    if isinstance(error, GridwrightError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}. This is a bug; GRIDWRIGHT_TRACEBACK=1 shows where."
