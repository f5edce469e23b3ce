"""The shuffle: data from every part of one stage to the parts of the next, by bucket.

It goes through the scratch space, because Dask's own shuffle cannot resume. A sender leaves a file
with a slice for each bucket, and a receiver reads its own slices of every file.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.dataset.scratch import DamagedScratch, Slices
from gridwright.jobs.base import Part
from gridwright.storage import Content


class Exchange(NamedTuple):
    folder: str
    buckets: int
    files: int | None
    """How many files are sent, each with all the buckets. None makes the exchange sparse, for
    senders that fill few of many buckets: a file then holds one bucket, and no receiver has to
    open those of the others."""

    def send(self, part: Part, content: Content, bounds: NDArray[np.int64], page: int = 0) -> None:
        """Bucket `b` gets `content[bounds[b] : bounds[b + 1]]`. A part may send several pages."""
        firsts = np.flatnonzero(np.diff(bounds)).tolist() if self.files is None else [0]
        for first in firsts:
            own = bounds[first : first + self._buckets_a_file + 1]
            name = f"{self.folder}/{first}/{part.number}-{page}"
            part.dataset.scratch.save(name, memoryview(content)[own[0] : own[-1]], own - own[0])

    def receive(self, part: Part, buckets: range) -> Iterator[Slices]:
        """These buckets of each file, in the order of senders and pages. One only, if sparse."""
        first = buckets.start - buckets.start % self._buckets_a_file
        scratch, numbers = part.dataset.scratch, range(buckets.start - first, buckets.stop - first)
        read = partial(scratch.slices, numbers=numbers)
        for slices in scratch.store.each(read, self._names(part, first)):
            part.checkpoint()
            yield slices

    def sizes(self, part: Part) -> Iterator[NDArray[np.int64]]:
        """The bytes in each bucket of each file, in the same order. Not for a sparse exchange."""
        scratch = part.dataset.scratch
        return scratch.store.each(scratch.sizes, self._names(part, 0))

    def send_records(self, part: Part, records: NDArray[Any], buckets: NDArray[np.int64]) -> None:
        """Send each record to its bucket, where they keep their order."""
        bounds = np.cumsum([0, *np.bincount(buckets, minlength=self.buckets)]) * records.itemsize
        narrow = buckets.astype(np.min_scalar_type(self.buckets))  # which NumPy sorts by radix
        self.send(part, records.take(np.argsort(narrow, kind="stable")).view(np.uint8).data, bounds)

    def receive_records(self, part: Part, record: np.dtype[Any]) -> NDArray[Any]:
        """The records in the bucket that has the part's number."""
        received = bytearray()
        for content, _ in self.receive(part, range(part.number, part.number + 1)):
            received += content
        return np.frombuffer(received, record)

    @property
    def _buckets_a_file(self) -> int:
        return 1 if self.files is None else self.buckets

    def _names(self, part: Part, first: int) -> list[str]:
        folder = f"{self.folder}/{first}"
        names = part.dataset.scratch.numbered(folder)
        if self.files not in (None, len(names)):
            raise DamagedScratch(folder)
        return names
