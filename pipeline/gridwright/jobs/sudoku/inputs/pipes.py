"""Keeping what was piped in, which can be read only once: in this process, then in scratch."""

import atexit
import hashlib
import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from gridwright.dataset.scratch import DamagedScratch, Scratch
from gridwright.formats.text import BLOCK_BYTES
from gridwright.jobs.sudoku.inputs.memory import IN_MEMORY, held_files
from gridwright.jobs.sudoku.inputs.spool import is_spooled, open_spool, spool
from gridwright_solvers.errors import BadInput

PIPE = "pipe:"
"""Leads the location of what was piped in. Its content's hash and its size follow."""

_PIPES, _HASH_DIGITS = "pipes", 32
_PIPE_AGAIN = "Run the same command again, with the same input: finished parts are kept."
_piped: dict[str, IO[bytes]] = {}
"""What this process read from pipes, by location, until it is copied to a job's folder."""


def read_pipe(pipe: IO[bytes], name: str) -> str:
    """Read a pipe to its end, and give the location of its copy."""
    copy, content = tempfile.TemporaryFile(), hashlib.sha256()  # noqa: SIM115
    atexit.register(copy.close)  # a later job of this process may read it again
    while block := pipe.read(BLOCK_BYTES):
        if not block.strip(b"\0") and not copy.tell():
            raise BadInput(f"{name} is not text, nor Parquet, NumPy or Excel.")
        content.update(block)
        copy.write(block)
    location = f"{PIPE}{content.hexdigest()[:_HASH_DIGITS]}-{copy.tell()}"
    _piped[location] = copy
    return location


@contextmanager
def open_pipe(location: str, scratch: Scratch | None) -> Iterator[IO[bytes]]:
    """A seekable stream of what was piped in, from `scratch` or else from this process."""
    if scratch and is_spooled(scratch, _pipe_folder(location)):
        try:
            with open_spool(scratch, _pipe_folder(location)) as stream:
                yield stream
        except DamagedScratch as damage:  # no stage can compute a pipe again
            raise (
                BadInput(f"{damage} {_PIPE_AGAIN}") if damage.stage == _PIPES else damage
            ) from None
    elif pipe := _in_this_process(location):
        yield pipe
    else:
        raise BadInput(f"{piped_words(location)} is no longer stored. {_PIPE_AGAIN}")


def piped_words(location: str) -> str:
    return "The input from memory" if location.startswith(IN_MEMORY) else "What was piped in"


def store_pipes(locations: Iterable[str], scratch: Scratch) -> None:
    """Copy what this process read from pipes to where the workers can read it."""
    for location in (location for location in set(locations) if location.startswith(PIPE)):
        if pipe := _in_this_process(location):
            spool(iter(partial(pipe.read, BLOCK_BYTES), b""), scratch, _pipe_folder(location))
        else:
            _migrate_pipe(location, scratch)


def require_pipes(locations: Iterable[str], scratch: Scratch) -> None:
    """Raises BadInput unless all that was piped in can be read once more."""
    for location in locations:
        if location.startswith(PIPE):
            with open_pipe(location, scratch):
                pass


def _in_this_process(location: str) -> IO[bytes] | None:
    if held := held_files.get(location):
        return io.BytesIO(held.content)
    if pipe := _piped.get(location):
        pipe.seek(0)
    return pipe


def _migrate_pipe(location: str, scratch: Scratch) -> None:
    """The first release kept what was piped in without checksums, but its location has a hash."""
    old = scratch.store.within("piped/" + location.removeprefix(PIPE))
    pieces = sorted(filter(str.isdecimal, old.list()), key=int)
    content = hashlib.sha256()
    for piece in pieces:
        content.update(old.read(piece))
    if pieces and location.startswith(PIPE + content.hexdigest()[:_HASH_DIGITS]):
        spool(map(old.read, pieces), scratch, _pipe_folder(location))
        old.delete("")


def _pipe_folder(location: str) -> str:
    return f"{_PIPES}/{location.removeprefix(PIPE)}"
