"""Job files: a job's `kind` and its settings, in TOML."""

import io
import os
import tomllib
from pathlib import Path
from typing import Any

from gridwright.formats.text import read_text
from gridwright_solvers.errors import BadInput

LARGEST_JOB_FILE = 64 << 20
"""Room for the packed holes and moves of the largest board."""


def read_job_file(path: str | Path) -> dict[str, Any]:
    """The settings in a TOML file. As on the command line, a key may be written with hyphens."""
    try:
        with Path(os.path.expanduser(path)).open("rb") as file:  # noqa: PTH111 - raises no error
            content = file.read(LARGEST_JOB_FILE + 1)
    except OSError as error:
        raise BadInput(f"Cannot read the job file {path}: {error.strerror}.") from None
    if len(content) > LARGEST_JOB_FILE:
        raise BadInput(f"{path} is over {LARGEST_JOB_FILE >> 20} MiB, too large for a job file.")
    text = read_text(io.BytesIO(content), str(path), LARGEST_JOB_FILE)
    try:
        settings = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Text goes in quotes.") from None
    return {key.replace("-", "_"): value for key, value in settings.items()}
