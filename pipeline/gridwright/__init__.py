"""Giant knight's tours and Sudoku corpora, computed on Dask and stored as Parquet.

Each name is loaded when it is first used, so that importing the package costs nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

from gridwright_solvers.errors import BadInput, GridwrightError, Impossible, JobFailed, Undecided

if TYPE_CHECKING:
    from gridwright.api import knight, sudoku
    from gridwright.api.datasets import open_dataset
    from gridwright.api.jobs import (
        cancel,
        estimate,
        finish,
        lazy,
        resume,
        run,
        status,
        submit,
        verify,
        wait,
    )

__all__ = [
    "BadInput",
    "GridwrightError",
    "Impossible",
    "JobFailed",
    "Undecided",
    "cancel",
    "estimate",
    "finish",
    "knight",
    "lazy",
    "open_dataset",
    "resume",
    "run",
    "status",
    "submit",
    "sudoku",
    "verify",
    "wait",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gridwright' has no attribute {name!r}")
    if name in ("knight", "sudoku"):
        return importlib.import_module(f"gridwright.api.{name}")
    module = "datasets" if name == "open_dataset" else "jobs"
    return getattr(importlib.import_module(f"gridwright.api.{module}"), name)


def __dir__() -> list[str]:
    return __all__
