"""Hundreds of branches of the search at once, with one bit of each vector for each branch.

Such a vector is a *plane*. There is a plane for each cell, which says in which branches it is a
clue, and another for where it is live. A small number for each branch takes a plane for each of
its bits. So a pass over the unavoidable sets serves all the branches, and never has to jump.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.lanes import WIDTH, Lanes, Vectors, broadcast, load, store
from gridwright_solvers.sudoku.clue_search.cells import Cells

BATCH = 32 * WIDTH
"""How many branches a plane holds."""

_OVERLAP = 3  # how many sets of a packing may share a cell
_ROOM_BITS, _CHOICE_BITS = 6, 7

MOST_LEFT = (1 << _ROOM_BITS) // _OVERLAP
"""The most clues that a branch may have left to place."""

# Where the planes of each kind begin
_CLUES, _LIVE = 0, 128
_ROOM, _CHOICE = 256, 256 + _ROOM_BITS
_ONES, _TWOS = 288, 416  # the two bits of how many sets of the packing hold each cell
PLANES = 544

_SWAPS = (16, 0x0000FFFF), (8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)

Rows = NDArray[np.int64]


class Members(NamedTuple):
    """The sets as lists of cells."""

    cells: NDArray[np.uint8]  # (sets, 128)
    sizes: NDArray[np.uint8]


@inline
def put_branch(planes: Vectors, place: int, clues: Cells, live: Cells, left: int) -> None:
    """Write a branch into the batch, before `examine`."""
    for half, word in enumerate(clues + live):
        planes[_at(place, 2 * half)], planes[_at(place, 2 * half + 1)] = word, word >> 32
    planes[_at(place, _ROOM // 32)] = _OVERLAP * left


@inline
def cells_at(planes: Vectors, place: int) -> tuple[Cells, Cells]:
    """A branch's clues and live cells, after `examine`."""
    clues = _word(planes, place, 0), _word(planes, place, 1)
    return clues, (_word(planes, place, 2), _word(planes, place, 3))


@inline
def choice_at(planes: Vectors, place: int) -> int:
    """Which of the listed sets a branch should split on, after `examine`."""
    return _read(planes, place, _CHOICE // 32) >> _CHOICE % 32


@inline
def _word(planes: Vectors, place: int, half: int) -> int:
    return _read(planes, place, 2 * half) | _read(planes, place, 2 * half + 1) << 32


@inline
def _read(planes: Vectors, place: int, word: int) -> int:
    return int(np.int64(planes[_at(place, word)]))


@inline
def _at(place: int, word: int) -> np.uint64:
    """Where a branch has this 32-bit word, while the batch is not transposed into planes."""
    return np.uint64((32 * word + (place & 31)) * WIDTH + (place >> 5))


@routine
def examine(planes: Vectors, members: Members, listed: Rows, hopeful: Vectors) -> None:
    """Narrow each branch's live cells by the listed sets, and choose a set for it to split on.

    Bit b of `hopeful[w]` is cleared if branch 32w + b has too few clues left.
    """
    _transpose(planes)
    store(hopeful, 0, _pack(planes, members, listed))
    _choose(planes, members, listed[: 1 << _CHOICE_BITS])
    _transpose(planes)


@routine
def _transpose(planes: Vectors) -> None:
    """Turn branches into planes, or back. Each lane of 32 vectors is a square of bits to flip."""
    for square in range(_CLUES, _ONES, 32):
        for shift, mask in _SWAPS:
            for pair in range(16):
                upper = square + pair + (pair & -shift)
                above, below = load(planes, upper), load(planes, upper + shift)
                differing = (above >> shift ^ below) & mask
                store(planes, upper, above ^ differing << shift)
                store(planes, upper + shift, below ^ differing)


@inline
def _pack(planes: Vectors, members: Members, listed: Rows) -> Lanes:
    """Greedily take sets that have no clue, with at most three of them on any live cell.

    A clue hits at most three of them, so a branch has room for three for each clue left, and is
    hopeless with more. A clue that hits fewer wastes room, so a cell is dead if it would waste more
    than is spare. This bounds more tightly than disjoint sets do. Returns where there is hope.
    """
    for cell in range(128):  # a clue counts as a cell that is full
        store(planes, _ONES + cell, load(planes, _CLUES + cell))
        store(planes, _TWOS + cell, load(planes, _CLUES + cell))
    hopeless = broadcast(0)
    for row in listed:
        cells, taken = members.cells[row, : members.sizes[row]], broadcast(-1)
        for cell in cells:
            taken &= ~(load(planes, _ONES + cell) & load(planes, _TWOS + cell))
        for cell in cells:
            ones, more = load(planes, _ONES + cell), taken & load(planes, _LIVE + cell)
            store(planes, _TWOS + cell, load(planes, _TWOS + cell) | ones & more)
            store(planes, _ONES + cell, ones ^ more)
        for plane in range(_ROOM, _ROOM + _ROOM_BITS):  # subtract one
            bit = load(planes, plane)
            store(planes, plane, bit ^ taken)
            taken &= ~bit
        hopeless |= taken

    room_ones, room_twos, ample = load(planes, _ROOM), load(planes, _ROOM + 1), broadcast(0)
    for plane in range(_ROOM + 2, _ROOM + _ROOM_BITS):
        ample |= load(planes, plane)
    for cell in range(128):  # it stays live if its sets and the room add up to three
        ones, twos = load(planes, _ONES + cell), load(planes, _TWOS + cell)
        enough = ample | twos & room_twos | (twos | room_twos) & (ones | room_ones)
        store(planes, _LIVE + cell, load(planes, _LIVE + cell) & enough)
    return ~hopeless


@inline
def _choose(planes: Vectors, members: Members, listed: Rows) -> None:
    """Of the sets that have no clue, the first with the fewest live cells, counting up to five."""
    # `has3` is where a set has at least three live cells, and `best3` where the best so far has.
    unchosen = best1 = best2 = best3 = best4 = best5 = broadcast(-1)
    for number in range(len(listed)):
        row = listed[number]
        hit = has1 = has2 = has3 = has4 = has5 = broadcast(0)
        for cell in members.cells[row, : members.sizes[row]]:
            hit |= load(planes, _CLUES + cell)
            live = load(planes, _LIVE + cell)
            has5, has4, has3 = has5 | has4 & live, has4 | has3 & live, has3 | has2 & live
            has2, has1 = has2 | has1 & live, has1 | live
        fewer = best1 & ~has1 | best2 & ~has2 | best3 & ~has3 | best4 & ~has4 | best5 & ~has5
        better, unchosen = (fewer | unchosen) & ~hit, unchosen & hit
        best1, best2, best3 = best1 & (has1 | hit), best2 & (has2 | hit), best3 & (has3 | hit)
        best4, best5 = best4 & (has4 | hit), best5 & (has5 | hit)
        for bit in range(_CHOICE_BITS):
            kept = load(planes, _CHOICE + bit) & ~better
            store(planes, _CHOICE + bit, kept | better & -(number >> bit & 1))
