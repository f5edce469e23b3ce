"""From settings to a job: the one door for the command line, job files, Python and manifests."""

import difflib
import importlib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from gridwright.jobs.base import Job
from gridwright_solvers.errors import BadInput

Model = TypeVar("Model", bound=BaseModel)

KINDS = {
    "knight.tour": "TourJob",
    "knight.compare": "CompareJob",
    "knight.count": "CountJob",
    "sudoku.generate": "GenerateJob",
    "sudoku.check": "CheckJob",
    "sudoku.dedupe": "DedupeJob",
    "sudoku.augment": "AugmentJob",
    "sudoku.count": "CountJob",
    "sudoku.search": "SearchJob",
}
"""Each kind's class. It lives in the module of the kind's name, which is imported when needed."""

LARGEST_JOB_FILE = 1 << 20


def parse_job(settings: Mapping[str, Any], other_keys: Iterable[str] = ()) -> Job:
    """The job that `settings` describe. `other_keys` are offered too for a misspelt key."""
    fields = dict(settings)
    kind = fields.pop("kind", None)
    if not isinstance(kind, str) or kind not in KINDS:
        problem = "The job has no `kind`" if kind is None else f"{kind!r} is not a kind of job"
        raise BadInput(f"{problem}. {_suggest(str(kind), KINDS)}")
    module = importlib.import_module(f"gridwright.jobs.{kind}.stages")
    job_class: type[Job] = getattr(module, KINDS[kind])
    return validate(job_class, fields, other_keys)


def validate(model: type[Model], fields: Mapping[str, Any], more: Iterable[str] = ()) -> Model:
    """A record from its fields, or BadInput about the first that is wrong."""
    try:
        return model.model_validate(fields)
    except ValidationError as failure:
        # A misspelt key is the cause of the missing one that comes with it.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    key = str(error["loc"][0]) if error["loc"] else ""
    if error["type"] == "extra_forbidden" and len(error["loc"]) == 1:
        known = [*model.model_fields, *more]
        raise BadInput(f"`{key}` is not a setting of this job. {_suggest(key, known)}")
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        raise BadInput(f"The job needs a value for `{key}`.")
    if error["type"] == "value_error":
        reason = str(error["ctx"]["error"])
        raise BadInput(f"{key}: {reason}" if key else reason)
    raise BadInput(f"`{key}` cannot be {error['input']!r:.80}. {error['msg']}.")


def read_job_file(path: str | Path) -> dict[str, Any]:
    """The settings in a TOML file. As on the command line, a key may be written with hyphens."""
    from gridwright.formats.text import clean_blocks, decode

    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(LARGEST_JOB_FILE + 1)
    except OSError as error:
        raise BadInput(f"Cannot read the job file {path}: {error.strerror}.") from None
    if len(content) > LARGEST_JOB_FILE:
        raise BadInput(f"{path} is over 1 MiB, too large for a job file.")
    try:
        settings = tomllib.loads(decode(b"".join(clean_blocks([content]))))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Text goes in quotes.") from None
    return {key.replace("-", "_"): value for key, value in settings.items()}


def _suggest(word: str, known: Iterable[str]) -> str:
    known = sorted(known)
    if close := difflib.get_close_matches(word, known, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Choose from: {', '.join(known)}."
