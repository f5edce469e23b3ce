"""Checks of the arguments that are no settings, which `Settings.parse` therefore never sees."""

import inspect
import os
import traceback
from collections.abc import Callable, Iterable
from functools import wraps
from numbers import Integral
from types import FrameType
from typing import Any, cast

import numpy as np

from gridwright.settings import Function, suggestion
from gridwright_solvers.errors import BadInput, BadSetting


def wrong_type(name: str, value: object, wanted: str) -> BadSetting:
    return BadSetting(f"`{name}` cannot be {value!r:.80}. Give {wanted}.", name)


def as_text(name: str, value: object, wanted: str) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, value, wanted)
    return value


def as_location(name: str, value: object, wanted: str = "a path or a URL") -> str:
    return as_text(name, os.fspath(value) if isinstance(value, os.PathLike) else value, wanted)


def as_switch(name: str, value: object) -> bool:
    if not isinstance(value, Integral | np.bool_):  # the text "no" would count as true
        raise wrong_type(name, value, "True or False")
    return bool(value)


def require_keywords(function: Callable[..., Any], given: Iterable[str]) -> None:
    """Refuse the settings of a job or a view that its function does not offer."""
    offered = inspect.signature(function).parameters.keys() - {"self"}
    for name in given:
        if name not in offered:
            raise BadSetting(f"There is no setting `{name}`. {suggestion(name, offered)}", name)


def guessable(function: Function) -> Function:
    """Let Dask learn what a function of puzzles returns, so that `map_partitions` needs no `meta`.

    Dask does that by calling it on made-up text. Only then does such text pass for blank puzzles.
    """

    @wraps(function)
    def call(puzzles: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return function(puzzles, *arguments, **keywords)
        except BadInput:
            callers = (frame for frame, _ in traceback.walk_stack(None))
            if not any(_is_dask_guessing(frame) for frame in callers):
                raise
            return function(["." * 81] * len(puzzles), *arguments, **keywords)

    return cast(Function, call)


def _is_dask_guessing(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__", "")
    return frame.f_code.co_name == "emulate" and module.startswith("dask.dataframe")
