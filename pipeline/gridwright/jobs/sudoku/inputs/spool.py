"""Streams that can be read only from their start, stored so that workers can enter anywhere."""

import io
from collections.abc import Iterable
from typing import IO, Any

from gridwright.storage import Store

SPOOL_BYTES = 1 << 24


def spool(blocks: Iterable[bytes], scratch: Store, folder: str) -> int:
    """Store a stream of any length in pieces, and return its length."""
    held, pieces = bytearray(), 0
    for block in blocks:
        held += block
        while len(held) >= SPOOL_BYTES:
            scratch.publish(f"{folder}/{pieces}", held[:SPOOL_BYTES])
            del held[:SPOOL_BYTES]
            pieces += 1
    scratch.publish(f"{folder}/{pieces}", held)
    size = pieces * SPOOL_BYTES + len(held)
    scratch.publish(_index(folder), str(size).encode())
    return size


def open_spool(scratch: Store, folder: str) -> IO[bytes]:
    size = int(scratch.read(_index(folder)))
    return io.BufferedReader(_Spool(scratch.within(folder), size), 1 << 16)


def is_spooled(scratch: Store, folder: str) -> bool:
    return scratch.exists(_index(folder))


class _Spool(io.RawIOBase):
    """The pieces that `spool` stored, as one file again."""

    def __init__(self, pieces: Store, size: int) -> None:
        self._pieces, self._size, self._position = pieces, size, 0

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
        buffer[:length] = self._pieces.read(str(piece), start, start + length)
        self._position += length
        return length


def _index(folder: str) -> str:
    return f"{folder}/size"
