"""Streams that can be read only from their start, stored so that workers can enter anywhere."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from gridwright.dataset.scratch import PAGE_BYTES, DamagedScratch, Scratch

SPOOL_BYTES = 1 << 24


def spool(blocks: Iterable[bytes], scratch: Scratch, folder: str) -> int:
    """Store a stream of any length in pieces, and return its length."""
    held, pieces = bytearray(), 0
    for block in blocks:
        held += block
        while len(held) >= SPOOL_BYTES:
            scratch.save(f"{folder}/{pieces}", held[:SPOOL_BYTES])
            del held[:SPOOL_BYTES]
            pieces += 1
    scratch.save(f"{folder}/{pieces}", held)
    size = pieces * SPOOL_BYTES + len(held)
    scratch.save_json(_index(folder), size)
    return size


@contextmanager
def open_spool(scratch: Scratch, folder: str) -> Iterator[IO[bytes]]:
    """Damage is raised at the end too, because a reader may have taken it for the file's own."""
    pieces = _Spool(scratch, folder, scratch.load_json(_index(folder)))
    try:
        yield io.BufferedReader(pieces, PAGE_BYTES)
    finally:
        if pieces.damage:
            raise pieces.damage


def is_spooled(scratch: Scratch, folder: str) -> bool:
    return scratch.store.exists(_index(folder))


class _Spool(io.RawIOBase):
    """The pieces that `spool` stored, as one file again."""

    damage: DamagedScratch | None = None

    def __init__(self, scratch: Scratch, folder: str, size: int) -> None:
        self._scratch, self._folder, self._size, self._position = scratch, folder, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        piece, start = divmod(self._position, SPOOL_BYTES)
        length = min(len(buffer), SPOOL_BYTES - start, self._size - self._position)
        if length <= 0 or piece < 0:
            return 0
        try:
            buffer[:length] = self._scratch.read(f"{self._folder}/{piece}", start, start + length)
        except DamagedScratch as damage:
            self.damage = damage
            raise
        self._position += length
        return length


def _index(folder: str) -> str:
    return f"{folder}/size"
