"""The ways in which a request ends without a result.

Each message is written for the user. It names a setting in backticks, as Python and job files
spell it: `part_rows`. A front end with a spelling of its own, such as --part-rows, uses `respell`.
"""

import re
from collections.abc import Mapping


class GridwrightError(Exception):
    """Base of every error that Gridwright raises on purpose."""


class BadInput(GridwrightError, ValueError):
    """The request is malformed, unsupported or past a stated limit."""


class BadSetting(BadInput):
    """One setting is unknown, missing or wrong."""

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting


class NoSuchStep(BadInput, IndexError):
    """A step lies outside the tour."""


class Impossible(GridwrightError):
    """It is proven that what was asked for does not exist. The message is the reason."""


class Undecided(GridwrightError):
    """A budget of steps ran out. This says nothing about whether an answer exists."""


class JobFailed(GridwrightError):
    """A sound request could not be finished. What was finished is kept."""


def respell(message: str, spellings: Mapping[str, str]) -> str:
    """The message with other words for the settings that it names."""
    return re.sub(r"`(\w+)`", lambda name: spellings.get(name[1], name[0]), message)
