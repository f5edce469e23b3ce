"""Dealing states out so that workers need not talk during a step.

A step changes the degrees of a few squares only. Two states that differ in the degree of any
other square, a bystander, cannot have a successor in common. So states are put in buckets by
their bystanders' degrees, and each bucket is advanced and merged alone, within the processor's
cache. Only distinct states are ever stored.

The count does not depend on any of this: states that fail to meet are merely carried on twice.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.knight.counting.states import (
    DEGREES,
    MATES,
    States,
    advance,
    hashed,
    swap_halves,
    widened,
)
from gridwright_solvers.knight.counting.sweep import Step

BUCKET_BITS = 14
BUCKETS = 1 << BUCKET_BITS

_CACHED_STATES = 4096


class Bucketed(NamedTuple):
    """States in order of bucket: the rows `begins[b]` to `begins[b + 1]` are in the b-th."""

    begins: NDArray[np.int64]
    states: States


class BucketRange(NamedTuple):
    """A range of buckets; or, of one bucket that is too large, one of several pieces."""

    first: int
    stop: int
    piece: int = 0
    pieces: int = 1


def bucket_ranges(sizes: NDArray[np.int64], most: int) -> list[BucketRange]:
    """Divide buckets of these sizes into ranges of about `most` states at most."""
    dealt: list[BucketRange] = []
    first = held = 0
    for bucket in np.flatnonzero(sizes).tolist():
        size = int(sizes[bucket])
        if held and held + size > most:
            dealt.append(BucketRange(first, bucket))
            held = 0
        if size > most:
            pieces = -(-size // most)
            dealt += [BucketRange(bucket, bucket + 1, piece, pieces) for piece in range(pieces)]
        else:
            first, held = first if held else bucket, held + size
    return [*dealt, BucketRange(first, len(sizes))] if held else dealt


def piece_of(bucket: States, wanted: BucketRange, before: Step) -> Bucketed:
    """One piece of a bucket. It goes by the bystanders' mates, which a step seldom changes."""
    mates = bucket[:, MATES].view(np.uint64) & np.uint64(before.bystanders * 15)
    spread = mates * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)
    states = bucket[spread % np.uint64(wanted.pieces) == wanted.piece]
    return Bucketed(np.array([0, len(states)]), states)


def advance_all(sources: Sequence[Bucketed], step: Step) -> Bucketed:
    """Take the same buckets of every source through a step, and sort the result for the next."""
    return into_buckets([advance(batch, step) for batch in batches(sources)], step)


def advance_in_runs(sources: Sequence[Bucketed], step: Step, most: int) -> Iterator[Bucketed]:
    """The same, but handed over whenever `most` states have gathered, to bound the memory."""
    results, held = [], 0
    for batch in batches(sources):
        results.append(advance(batch, step))
        held += len(results[-1])
        if held >= most:
            yield into_buckets(results, step)
            held = 0
    if held:
        yield into_buckets(results, step)


def batches(sources: Sequence[Bucketed]) -> Iterator[States]:
    """Whole buckets, as many at a time as are worth a call."""
    begins = np.sum([source.begins for source in sources], axis=0)
    cuts = np.searchsorted(begins, np.arange(_CACHED_STATES, begins[-1], _CACHED_STATES))
    columns = max(source.states.shape[1] for source in sources)
    for first, stop in pairwise(sorted({0, *cuts.tolist(), len(begins) - 1})):
        slices = [states[rows[first] : rows[stop]] for rows, states in sources]
        yield np.concatenate([widened(states, columns) for states in slices])


def into_buckets(results: list[States], step: Step) -> Bucketed:
    """Sort the states that `step` left. The list is emptied on the way, to free their memory."""
    buckets = [np.empty(len(batch), np.uint16) for batch in results]
    sizes = np.zeros(BUCKETS + 1, np.int64)
    for batch, bucket in zip(results, buckets, strict=True):
        _choose_buckets(batch, step, bucket, sizes[1:])
    begins, columns = sizes.cumsum(), max(batch.shape[1] for batch in results)
    ordered, cursors = np.empty((begins[-1], columns), np.int64), begins.copy()
    while results:
        _scatter(widened(results.pop(), columns), buckets.pop(), cursors, ordered)
    return Bucketed(begins, ordered)


@kernel
def _choose_buckets(
    states: States, step: Step, buckets: NDArray[np.uint16], sizes: NDArray[np.int64]
) -> None:
    for row in range(len(states)):
        pattern = states[row, DEGREES] & step.bystanders * 3
        if step.folded:  # mirror images must meet as well
            pattern |= swap_halves(pattern & step.centres * 3)
            pattern = min(pattern, swap_halves(pattern))
        buckets[row] = hashed(pattern, 0, BUCKET_BITS)
        sizes[buckets[row]] += 1


@kernel
def _scatter(
    states: States, buckets: NDArray[np.uint16], cursors: NDArray[np.int64], ordered: States
) -> None:
    for row in range(len(states)):
        place = cursors[buckets[row]]
        cursors[buckets[row]] += 1
        for column in range(states.shape[1]):
            ordered[place, column] = states[row, column]
