"""Packs canonical forms, finds those that came before, and deals them into buckets and splits.

A hash only ever chooses a bucket, a split or a slot of a table. Whether two puzzles are equivalent
is decided by comparing their whole forms.
"""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.accelerate.streams import mix
from gridwright_solvers.sudoku.shapes import Grids

PACKED_FORM = np.dtype("V41")
"""A form, two cells to a byte and padded with zeros."""
PLACED_FORM = np.dtype([("form", PACKED_FORM), ("place", "<i8")])
"""A form and the place at which it was seen."""

PlacedForms = NDArray[np.void]


_FREE = -1


def packed(forms: Grids) -> NDArray[np.void]:
    padded = np.zeros((len(forms), 82), np.uint8)
    padded[:, : forms.shape[1]] = forms
    pairs = padded.view("<u2")
    return np.asarray(pairs * 16 | pairs >> 8, np.uint8).view(PACKED_FORM).ravel()


def unpacked(forms: NDArray[np.void], cells: int) -> Grids:
    pairs = np.ascontiguousarray(forms).view(np.uint8).reshape(-1, 41).astype("<u2")
    return np.ascontiguousarray(((pairs >> 4 | pairs << 8) & 0x0F0F).view(np.uint8)[:, :cells])


def placed_forms(forms: Grids, places: NDArray[np.int64]) -> PlacedForms:
    placed = np.empty(len(forms), PLACED_FORM)
    placed["form"], placed["place"] = packed(forms), places
    return placed


def first_places(placed: PlacedForms) -> NDArray[np.int64]:
    """For each entry, the place of the first entry in the array that has the same form."""
    bits = (2 * len(placed) + 1).bit_length()  # the table stays under half full
    # The hashes' highest bits, since the forms of one bucket may share the lowest.
    rows = (_hashes(placed["form"], 0) >> np.uint64(64 - bits)).astype(np.int64)
    _find_firsts(_words(placed["form"]), rows, np.full(1 << bits, _FREE))
    return placed["place"][rows]


def bucket_of(placed: PlacedForms, buckets: int) -> NDArray[np.int64]:
    return (_hashes(placed["form"], 0) % np.uint64(buckets)).astype(np.int64)


def split_of(forms: Grids, shares: Sequence[float], seed: int) -> NDArray[np.int64]:
    """Which share each form falls in. Stored datasets depend on this: change nothing."""
    return _share_of(_hashes(packed(forms), seed), shares)


def split_of_names(names: Sequence[str], shares: Sequence[float], seed: int) -> NDArray[np.int64]:
    """The same for groups of puzzles that go by a name. Stored datasets depend on this too."""
    digests = np.array([hashlib.sha256(name.encode()).digest() for name in names], "V32")
    return _share_of(_hashes(digests, seed), shares)


def _share_of(hashes: NDArray[np.uint64], shares: Sequence[float]) -> NDArray[np.int64]:
    fractions = (hashes >> np.uint64(11)) / 2**53
    return np.searchsorted(np.cumsum(shares)[:-1], fractions, side="right")


def _words(keys: NDArray[np.void]) -> NDArray[np.uint64]:
    """(n, 6), padded with zeros."""
    return keys.astype("V48").view("<u8").reshape(-1, 6)


def _hashes(keys: NDArray[np.void], seed: int) -> NDArray[np.uint64]:
    hashes = np.full(len(keys), seed, np.uint64)
    _mix_in(_words(keys), hashes)
    return hashes


@kernel
def _mix_in(words: NDArray[np.uint64], hashes: NDArray[np.uint64]) -> None:
    for row in range(len(words)):
        mixed = mix(hashes[row])
        for at in range(6):
            mixed = mix(mixed ^ words[row, at])
        hashes[row] = mixed


@kernel
def _find_firsts(
    words: NDArray[np.uint64], slots: NDArray[np.int64], table: NDArray[np.int64]
) -> None:
    """Replace each row's slot in a hash table by the first row that has the same words.

    The table starts as all `_FREE`, and is searched by linear probing.
    """
    for row in range(len(words)):
        slot = slots[row]
        while table[slot] != _FREE and _differ(words[table[slot]], words[row]):
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] == _FREE:
            table[slot] = row
        slots[row] = table[slot]


@inline
def _differ(one: NDArray[np.uint64], other: NDArray[np.uint64]) -> bool:
    difference = np.uint64(0)
    for at in range(6):
        difference |= one[at] ^ other[at]
    return bool(difference)
