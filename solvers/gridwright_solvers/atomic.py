"""Writing a file on a disk so that it appears whole or not at all."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def atomic_write(
    path: Path, drafts: Path | None = None, *, exclusive: bool = False, durable: bool = True
) -> Iterator[IO[bytes]]:
    """A draft that takes the name `path` if the block ends without an error.

    The draft lies in the folder `drafts`, or else hidden beside `path`. If `exclusive`, a file
    that is already there stays, and FileExistsError is raised. If `durable`, the file is waited
    for until it would survive a power cut.
    """
    draft = (drafts or path.parent) / f".{uuid.uuid4().hex}.tmp"
    try:
        with draft.open("xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if exclusive:
            _link_new(draft, path)
        else:
            draft.replace(path)
        if durable:
            _sync_folder(path.parent)
    finally:
        with suppress(OSError):
            draft.unlink()


def _link_new(draft: Path, path: Path) -> None:
    try:
        path.hardlink_to(draft)
    except OSError as error:
        if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS):
            raise
        path.touch(exist_ok=False)  # without hard links, claim the name and then fill it
        draft.replace(path)


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut, on the systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
