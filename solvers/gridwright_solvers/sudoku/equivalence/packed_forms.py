"""Packs canonical forms, finds those that came before, and deals them into buckets and splits.

A hash chooses a bucket or a split, or shows that two forms differ. Two puzzles are found to be
equivalent only by comparing their whole forms.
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
    places, doubtful = placed["place"].copy(), _may_repeat(placed["form"])
    _, first, group = np.unique(placed["form"][doubtful], return_index=True, return_inverse=True)
    places[doubtful] = places[doubtful][first][group]
    return places


def bucket_of(placed: PlacedForms, buckets: int) -> NDArray[np.int64]:
    return (_hashes(placed["form"], 0) % np.uint64(buckets)).astype(np.int64)


def split_of(forms: Grids, shares: Sequence[float], seed: int) -> NDArray[np.int64]:
    """Which share each form falls in. Stored datasets depend on this: change nothing."""
    return _share_of(_hashes(_packed(forms), seed), shares)


def split_of_names(names: Sequence[str], shares: Sequence[float], seed: int) -> NDArray[np.int64]:
    """The same for groups of puzzles that go by a name. Stored datasets depend on this too."""
    digests = np.array([hashlib.sha256(name.encode()).digest() for name in names], "V32")
    return _share_of(_hashes(digests, seed), shares)


def _may_repeat(packed: NDArray[np.void]) -> NDArray[np.bool_]:
    """Which forms share their hash with another. Hashes are far quicker to sort than forms."""
    order = np.argsort(hashes := _hashes(packed, 0))
    ties = np.flatnonzero(np.diff(hashes[order]) == 0)
    shares = np.zeros(len(packed), np.bool_)
    shares[order[ties]] = shares[order[ties + 1]] = True
    return shares


def _share_of(hashes: NDArray[np.uint64], shares: Sequence[float]) -> NDArray[np.int64]:
    fractions = (hashes >> np.uint64(11)) / 2**53
    return np.searchsorted(np.cumsum(shares)[:-1], fractions, side="right")


def _packed(forms: Grids) -> NDArray[np.void]:
    padded = np.zeros((len(forms), 82), np.uint8)
    padded[:, : forms.shape[1]] = forms
    pairs = padded.view("<u2")
    return np.asarray(pairs << 4 | pairs >> 8, np.uint8).view("V41").ravel()


def _hashes(packed: NDArray[np.void], seed: int) -> NDArray[np.uint64]:
    hashes = np.asarray(mix(np.full(len(packed), seed, np.uint64)))
    for word in packed.astype("V48").view("<u8").reshape(-1, 6).T:  # padded with zeros
        hashes = np.asarray(mix(hashes ^ word))
    return hashes
