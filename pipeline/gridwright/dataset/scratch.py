"""Scratch files, which stages hand each other. Whatever is read from one is checked first.

A file is a row of slices, each of which can be read and checked without the others:

    (slices + 1) entries   where a slice ends, its CRC-32, and a checksum of the entry itself
    the slices             end to end; the first begins where entry 0 says

An entry's checksum covers the file's name and the entry's number too, so that neither a file nor a
page of one can pass for another.
"""

import json
import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwright.storage import Content, Store
from gridwright_solvers.errors import JobFailed

PAGE_BYTES = 1 << 16
"""The length of a slice, where the writer has no slices of its own."""

_WORD = np.dtype("<u8")
_ENTRY_BYTES = 3 * _WORD.itemsize
_ODD_FACTORS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


class DamagedScratch(JobFailed):
    """A scratch file is missing, or not as it was written. The argument is its name."""

    def __str__(self) -> str:
        return f"The scratch file {self.args[0]} is damaged or missing."

    @property
    def stage(self) -> str:
        """The stage that wrote the file, which names its folder."""
        return str(self.args[0]).partition("/")[0]


class Slices(NamedTuple):
    """Slice `k` is `content[bounds[k] : bounds[k + 1]]`."""

    content: bytes
    bounds: NDArray[np.int64]


@dataclass(frozen=True)
class Scratch:
    store: Store

    def save(self, name: str, content: Content, bounds: ArrayLike | None = None) -> None:
        """Store bytes, cut into slices at `bounds`, which run from 0 to their length."""
        view = memoryview(content)
        if bounds is None:
            bounds = [*range(0, len(view) or 1, PAGE_BYTES), len(view)]
        cuts = np.asarray(bounds, np.int64)
        index = np.zeros((len(cuts), 3), _WORD)
        index[:, 0], index[1:, 1] = index.nbytes + cuts, _crcs(view, cuts)
        index[:, 2] = _entry_checksums(name, index, 0)
        self.store.publish(name, b"".join([index.tobytes(), view]))

    def load(self, name: str) -> bytes:
        """A whole file."""
        return self.slices(name, self._all_slices(name)).content

    def read(self, name: str, start: int, stop: int) -> bytes:
        """A range of the bytes of a file that was saved without `bounds`."""
        first, skipped = divmod(start, PAGE_BYTES)
        content = self.slices(name, range(first, -(-stop // PAGE_BYTES))).content
        return content[skipped : skipped + stop - start]

    def slices(self, name: str, numbers: range) -> Slices:
        index = self._index(name, numbers).astype(np.int64)
        ends, crcs = index[:, 0], index[1:, 1]
        content, bounds = self._bytes(name, int(ends[0]), int(ends[-1])), ends - ends[0]
        if (_crcs(memoryview(content), bounds) != crcs).any():
            raise DamagedScratch(name)
        return Slices(content, bounds)

    def sizes(self, name: str) -> NDArray[np.int64]:
        """The length of each slice of a file."""
        ends = self._index(name, self._all_slices(name))[:, 0].astype(np.int64)
        return ends[1:] - ends[:-1]

    def save_json(self, name: str, content: Any) -> None:
        self.save(name, json.dumps(content).encode())

    def load_json(self, name: str) -> Any:
        return json.loads(self.load(name))

    def numbered(self, folder: str) -> list[str]:
        """The files of a folder whose names are numbers, such as `7` or `7-2`, in their order."""
        found = [name.split("-") for name in self.store.list(folder)]
        numbers = sorted(list(map(int, name)) for name in found if all(map(str.isdecimal, name)))
        return [f"{folder}/{'-'.join(map(str, name))}" for name in numbers]

    def _all_slices(self, name: str) -> range:
        return range(int(self._index(name, range(0))[0, 0]) // _ENTRY_BYTES - 1)

    def _index(self, name: str, numbers: range) -> NDArray[np.uint64]:
        content = self._bytes(name, numbers.start * _ENTRY_BYTES, (numbers.stop + 1) * _ENTRY_BYTES)
        index = np.frombuffer(content, _WORD).reshape(-1, 3)
        if (index[:, 2] != _entry_checksums(name, index, numbers.start)).any():
            raise DamagedScratch(name)
        return index

    def _bytes(self, name: str, start: int, stop: int) -> bytes:
        try:
            content = self.store.read(name, start, stop)
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            raise DamagedScratch(name) from None
        if len(content) != stop - start:
            raise DamagedScratch(name)
        return content


def _crcs(content: memoryview, bounds: NDArray[np.int64]) -> NDArray[np.int64]:
    """An empty slice has a CRC of 0, and most slices may be empty."""
    crcs, filled = np.zeros(len(bounds) - 1, np.int64), np.flatnonzero(np.diff(bounds))
    ranges = zip(bounds[filled].tolist(), bounds[filled + 1].tolist(), strict=True)
    crcs[filled] = [zlib.crc32(content[start:stop]) for start, stop in ranges]
    return crcs


def _entry_checksums(name: str, index: NDArray[np.uint64], first: int) -> NDArray[np.uint64]:
    """The factors are odd, so that a change to any one word changes the sum."""
    places = np.arange(len(index), dtype=np.uint64) + np.uint64(
        1 + first + zlib.crc32(name.encode())
    )
    return np.asarray(np.column_stack([index[:, :2], places]) @ _ODD_FACTORS)
