"""Packs canonical forms, finds those that came before, and deals them into buckets and splits.

A hash only ever chooses a bucket or a split. Whether two puzzles are equivalent is decided by
comparing their whole forms.
"""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.streams import mix
from gridwright_solvers.sudoku.shapes import Grids

PLACED_FORM = np.dtype([("form", "V41"), ("place", "<i8")])
"""A form, two cells to a byte and padded with zeros, and the place at which it was seen."""

PlacedForms = NDArray[np.void]


def placed_forms(forms: Grids, places: NDArray[np.int64]) -> PlacedForms:
    placed = np.empty(len(forms), PLACED_FORM)
    placed["form"], placed["place"] = _packed(forms), places
    return placed


def first_places(placed: PlacedForms) -> NDArray[np.int64]:
    """For each entry, the place of the first entry in the array that has the same form."""
    _, first, group = np.unique(placed["form"], return_index=True, return_inverse=True)
    return np.asarray(placed["place"][first][group])


def bucket_of(placed: PlacedForms, buckets: int) -> NDArray[np.int64]:
    return (_hashes(placed["form"], 0) % np.uint64(buckets)).astype(np.int64)


def split_of(forms: Grids, shares: Sequence[float], seed: int) -> NDArray[np.int64]:
    """Which share each form falls in. Stored datasets depend on this: change nothing."""
    return _share_of(_hashes(_packed(forms), seed), shares)


def split_of_names(names: Sequence[str], shares: Sequence[float], seed: int) -> NDArray[np.int64]:
    """The same for groups of puzzles that go by a name. Stored datasets depend on this too."""
    digests = np.array([hashlib.sha256(name.encode()).digest() for name in names], "V32")
    return _share_of(_hashes(digests, seed), shares)


def _share_of(hashes: NDArray[np.uint64], shares: Sequence[float]) -> NDArray[np.int64]:
    fractions = (hashes >> np.uint64(11)) / 2**53
    return np.searchsorted(np.cumsum(shares)[:-1], fractions, side="right")


def _packed(forms: Grids) -> NDArray[np.void]:
    packed, cells = np.zeros((len(forms), 41), np.uint8), forms.shape[1]
    packed[:, : (cells + 1) // 2] = forms[:, 0::2] << 4
    packed[:, : cells // 2] |= forms[:, 1::2]
    return packed.view("V41").ravel()


def _hashes(packed: NDArray[np.void], seed: int) -> NDArray[np.uint64]:
    hashes = np.asarray(mix(np.full(len(packed), seed, np.uint64)))
    for word in packed.astype("V48").view("<u8").reshape(-1, 6).T:  # padded with zeros
        hashes = np.asarray(mix(hashes ^ word))
    return hashes
