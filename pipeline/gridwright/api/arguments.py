"""Checks of the arguments that are no settings, which `Settings.parse` therefore never sees."""

import os

from gridwright_solvers.errors import BadSetting


def wrong_type(name: str, value: object, wanted: str) -> BadSetting:
    return BadSetting(f"`{name}` cannot be {value!r:.80}. Give {wanted}.", name)


def as_text(name: str, value: object, wanted: str) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, value, wanted)
    return value


def as_location(name: str, value: object, wanted: str = "a path or a URL") -> str:
    return as_text(name, os.fspath(value) if isinstance(value, os.PathLike) else value, wanted)
