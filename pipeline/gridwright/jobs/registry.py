"""The kinds of job. The command line, job files, Python and manifests all come through here.

Nothing is imported until it is asked for, so that listing the kinds costs nothing.
"""

import importlib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

from gridwright_solvers.errors import BadSetting

if TYPE_CHECKING:
    from gridwright.jobs.base import Job, Verifier
    from gridwright.jobs.settings import JobSettings

KINDS = {
    "knight.tour": "Print a small tour, or write one of any size to a folder.",
    "knight.generate": "Generate many random tours of one board.",
    "knight.compare": "Compare the searches over ranges of boards and starts.",
    "knight.count": "Count a board's tours exactly.",
    "sudoku.generate": "Generate puzzles with one solution: minimal, or made to order.",
    "sudoku.hunt": "Search for puzzles in a range of ratings, up to the very hardest.",
    "sudoku.check": "Give a verdict on every puzzle in files, folders or datasets.",
    "sudoku.dedupe": "Keep the first of each set of equivalent puzzles.",
    "sudoku.augment": "Write K random equivalents of each puzzle, in its split.",
    "sudoku.count": "Count the full grids of a size exactly.",
    "sudoku.search": "List every unique puzzle of K clues in a grid, or prove that there is none.",
}
"""Each kind, and what it does. The kind is also the job's folder and its command."""


def settings_class(kind: object) -> "type[JobSettings]":
    return cast("type[JobSettings]", _class_in("settings", kind))


def parse_settings(given: Mapping[str, Any]) -> "JobSettings":
    """A job's settings alone, which load neither Numba nor the job's stages."""
    fields = dict(given)
    return settings_class(fields.pop("kind", None)).parse(fields)


def parse_job(given: Mapping[str, Any], other_keys: Iterable[str] = ()) -> "Job":
    """The job that a mapping describes. `other_keys` are suggested too for a misspelt key."""
    fields = dict(given)
    job_class: type[Job] = _class_in("stages", fields.pop("kind", None))
    return job_class.parse(fields, other_keys)


def verifier(kind: str) -> "Verifier":
    return cast("Verifier", importlib.import_module(f"gridwright.jobs.{kind}.verify"))


def _class_in(module: str, kind: object) -> Any:
    """The class of this kind that the job's module defines."""
    if not isinstance(kind, str) or kind not in KINDS:
        from gridwright.settings import suggestion

        problem = "The job has no `kind`" if kind is None else f"{kind!r} is not a kind of job"
        raise BadSetting(f"{problem}. {suggestion(str(kind), KINDS)}", "kind")
    name = f"gridwright.jobs.{kind}.{module}"
    classes = (c for c in vars(importlib.import_module(name)).values() if isinstance(c, type))
    return next(c for c in classes if c.__module__ == name and getattr(c, "kind", None) == kind)
