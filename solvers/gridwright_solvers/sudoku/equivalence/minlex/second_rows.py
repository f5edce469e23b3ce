"""For any two rows of a band of a solved grid, the orders of the columns that write them least.

The top row is always written 123456789, so all that matters is the *shift*: for each column, the
column in which the top row has the digit that the second row has there. Every digit moves to
another stack, which leaves 12,096 shifts. Reordering the columns turns them into each other, and
sorts them into 15 kinds, each with its own least second row.

Shifts and orders are words, with the entry for column k in bits 4k to 4k + 3.
"""

from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline
from gridwright_solvers.sudoku.equivalence.minlex.layouts import STACK_ORDERS, nibble

COLUMN_ORDERS = 6**4

_KEYS = 6**6 * 8


class SecondRows(NamedTuple):
    orders: NDArray[np.int64]
    """Every order of the columns for each kind, the least kind first, grouped by the shift."""
    starts: NDArray[np.uint16]
    """(key, 2): where the orders of a shift begin, and those for the two rows swapped."""
    ties: NDArray[np.int64]
    """(kind,): how many orders each of its shifts has."""


@inline
def key_of(shift: Any) -> Any:
    """A small number that tells a shift from all others; or one for each of an array."""
    key = 0
    for column in range(6):  # each goes to one of the six columns of the other stacks
        target = nibble(shift, column)
        key = 6 * key + target - 3 * (target >= column // 3 * 3)
    a, b, c = nibble(shift, 6), nibble(shift, 7), nibble(shift, 8)
    return 8 * key + 4 * (a > b) + 2 * (a > c) + (b > c)


@cache
def second_rows() -> SecondRows:
    within = np.array(list(product(STACK_ORDERS, repeat=3)))
    orders = (3 * STACK_ORDERS[:, None, :, None] + within).reshape(COLUMN_ORDERS, 9)
    places, words = orders.argsort(axis=1), _words(orders)
    starts, is_met = np.zeros((_KEYS, 2), np.uint16), np.zeros(_KEYS, bool)
    rows, grouped, ties = _all_shifts(), list[NDArray[np.int64]](), []
    row_keys = key_of(rows)
    while len(unmet := rows[~is_met[row_keys]]):  # the least row that is left begins a kind
        row = unmet[0] >> 4 * np.arange(9) & 15
        keys, swapped = (
            key_of(_words(np.take_along_axis(orders, each[places], axis=1)))
            for each in (row, row.argsort())
        )
        by_key = keys.argsort()
        ties.append(np.count_nonzero(keys == keys[0]))
        first = by_key[:: ties[-1]]
        at = len(grouped) * COLUMN_ORDERS + np.arange(0, COLUMN_ORDERS, ties[-1])
        starts[keys[first], 0] = starts[swapped[first], 1] = at
        is_met[keys] = True
        grouped.append(words[by_key])
    return SecondRows(np.concatenate(grouped), starts, np.array(ties))


def _all_shifts() -> NDArray[np.int64]:
    """In ascending order, when read as rows."""
    shifts = taken = np.zeros(1, np.int64)
    for column in range(9):
        targets = np.flatnonzero(np.arange(9) // 3 != column // 3)
        earlier, free = np.nonzero(taken[:, None] >> targets & 1 == 0)
        shifts = shifts[earlier] | targets[free] << 4 * column
        taken = taken[earlier] | 1 << targets[free]
    return shifts


def _words(entries: NDArray[np.integer]) -> NDArray[np.int64]:
    return np.asarray(entries @ 16 ** np.arange(9))
