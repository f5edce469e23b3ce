"""The user's cache folder. Nothing here imports Numba, so that quick commands can use it."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from gridwright_solvers.atomic import atomic_write


def cache_folder(name: str) -> Path | None:
    """The folder `name` in the user's cache, or None where it cannot be made."""
    folder = Path(os.environ.get("GRIDWRIGHT_CACHE") or user_cache_path("gridwright")) / name
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return folder


def save_entry(path: Path, content: bytes) -> None:
    """Write a cache entry whole or not at all. A cache that cannot be written is no error."""
    with suppress(OSError), atomic_write(path) as file:
        file.write(content)
