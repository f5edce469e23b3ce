"""The pigeonhole argument behind subsets and fish: n sets whose union has only n members.

The sets are the nine in `board.group`, and a choice among them is a bit mask. Few groups have a
locked set that removes anything, so they are first sifted all at once, one in each lane.
"""

import numpy as np

from gridwright_solvers.accelerate.bits import popcount
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.masks import (
    MaskArray,
    Masks,
    lanes_with_any,
    load,
    repeated,
    store,
    where_any,
    without_lowest,
)
from gridwright_solvers.sudoku.rating.board import Board
from gridwright_solvers.sudoku.rating.geometry import ALL_NINE

_CHOICES = np.array(sorted(range(512), key=int.bit_count))
_FIRST_CHOICE = np.searchsorted([int(choice).bit_count() for choice in _CHOICES], range(6))
"""[size]: where the choices of that many sets begin."""

# A sieve is nine vectors of sets, and then the unions of each choice among the first four sets,
# and among the last five.
_LOW, _HIGH = 9, 9 + 16
SIEVE_VECTORS = _HIGH + 32


@routine
def sift(sieve: MaskArray, size: int) -> int:
    """The lanes in which `size` sets, from 2 to 4, are locked and share a member with another."""
    for table, first, count in ((_LOW, 0, 4), (_HIGH, 4, 5)):
        store(sieve, table, repeated(0))
        for index in range(count):
            members = load(sieve, first + index)
            members |= ~where_any(members) & repeated(~ALL_NINE)  # too many for it to be chosen
            for choice in range(1 << index):
                store(sieve, table + choice + (1 << index), load(sieve, table + choice) | members)
    if size == 2:  # each size gets a loop of its own
        return _sift_choices(sieve, 2)
    return _sift_choices(sieve, 3) if size == 3 else _sift_choices(sieve, 4)


@inline
def _sift_choices(sieve: MaskArray, size: int) -> int:
    found = repeated(0)
    for index in range(_FIRST_CHOICE[size], _FIRST_CHOICE[size + 1]):
        members, others = _unions(sieve, _CHOICES[index]), _unions(sieve, ~_CHOICES[index])
        surplus = members
        for _ in range(size):
            surplus = without_lowest(surplus)
        found |= members & others & ~where_any(surplus)
    return lanes_with_any(found)  # type: ignore[no-any-return]


@inline
def _unions(sieve: MaskArray, choice: int) -> Masks:
    return load(sieve, _LOW + (choice & 15)) | load(sieve, _HIGH + (choice >> 4 & 31))


@routine
def list_locked_sets(board: Board, size: int) -> int:
    """List in `board.locked` the choices of `size` sets with `size` members in all; count them."""
    eligible = count = 0
    for index in range(9):
        members = popcount(board.group[index])
        eligible |= ((members > 0) & (members <= size)) << index
    choice = eligible & -eligible if popcount(eligible) >= size else 0
    while choice:
        if popcount(choice) == size and popcount(union(board, choice)) == size:
            board.locked[count] = choice
            count += 1
        choice = (choice - eligible) & eligible  # the next subset, in rising order
    return count


@inline
def union(board: Board, choice: int) -> int:
    members = 0
    for index in each_bit(choice):
        members |= board.group[index]
    return members
