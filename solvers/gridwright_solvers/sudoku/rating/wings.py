"""XY-wing and XYZ-wing: a pivot that sees two pincers, one with digits xz and one with yz.

A pivot with xy forces z into one of the pincers. A pivot with xyz may also take z itself.
"""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.bitsets import each_member, is_empty, padded_record
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.masks import (
    LANES,
    Masks,
    load,
    repeated,
    store,
    where_any,
    without_lowest,
)
from gridwright_solvers.sudoku.rating.board import (
    CELL_VECTORS,
    IN_ROWS,
    KEY,
    OWN_PLACES,
    PATTERN,
    SEEN_CELLS,
    SEEN_PLACES,
    Board,
    cell_of,
    conclude,
    places_by_digits,
    strike_seen_by_keys,
    withdraw,
)
from gridwright_solvers.sudoku.rating.geometry import ALL_NINE, PEERS
from gridwright_solvers.sudoku.rating.techniques import Technique

_WINGS = (Technique.XY_WING, Technique.XYZ_WING)

PIVOTS = padded_record(
    ("near", np.int16, (9, CELL_VECTORS * LANES)),  # [x, cell]: the digits of its pincers with x
    ("cells", np.int8, 81 * 9 + 1),  # once for each z
    ("count", np.int64),
)
Pivots: TypeAlias = Any


@routine
def wing(board: Board, pivots: Pivots, pivot_size: int) -> bool:
    for index in range(pivots.count):
        pivot = pivots.cells[index]
        if popcount(board.digits[pivot]) == pivot_size and _wing(board, pivot):
            conclude(board.step, _WINGS[pivot_size - 2], 0)
            return True
    return False


@routine
def find_pivots(board: Board, pivots: Pivots) -> None:
    """List the cells that would be left no digit if some other cell took a digit z.

    Such a cell sees a pincer for each of its digits but z, and the other cell sees those pincers.
    So the list has the pivot of every wing, and one cell of every aligned pair.
    """
    near, pivots.count = pivots.near, 0
    for index in range(9 * CELL_VECTORS):
        store(near, index, repeated(0))
    pincers = places_by_digits(board)[0] & load(IN_ROWS, 0)
    for place in each_member(pincers):
        pair = board.digits[cell_of(place)]
        for vector in range(CELL_VECTORS):
            seen = load(SEEN_CELLS, CELL_VECTORS * cell_of(place) + vector) & repeated(pair)
            for x in (trailing_zeros(pair), trailing_zeros(pair & pair - 1)):
                store(near, CELL_VECTORS * x + vector, load(near, CELL_VECTORS * x + vector) | seen)
    for vector in range(CELL_VECTORS):
        digits = load(board.digits, vector)
        # z is not one of just two digits, as the cell and its pincer would be a naked pair.
        z_digits = where_any(digits) & (~digits | where_any(without_lowest(without_lowest(digits))))
        for x in range(9):
            bit = repeated(1 << x)
            z_digits &= load(near, CELL_VECTORS * x + vector) | bit | ~where_any(digits & bit)
        for member in each_member(z_digits & repeated(ALL_NINE)):
            pivot = LANES * vector + (member >> 4)
            pivots.cells[pivots.count] = pivot
            pivots.count += _has_victims(board, pincers, pivot, member & 15)


@inline
def _has_victims(board: Board, pincers: Masks, pivot: int, z: int) -> bool:
    victims = load(board.places, z)
    pincers &= victims & load(SEEN_PLACES, pivot)
    if board.digits[pivot] >> z & 1:
        victims &= load(SEEN_PLACES, pivot)
    for x in each_bit(board.digits[pivot] & ~(1 << z)):
        seen = repeated(0)
        for place in each_member(pincers & load(board.places, x)):
            seen |= load(SEEN_PLACES, cell_of(place))
        victims &= seen
    return not is_empty(victims & ~load(OWN_PLACES, pivot))


@routine
def _wing(board: Board, pivot: int) -> bool:
    step, pivot_digits = board.step, board.digits[pivot]
    for i in range(20):
        xz = board.digits[PEERS[pivot, i]]
        if popcount(xz) != 2 or popcount(pivot_digits | xz) != 3:
            continue
        for j in range(i + 1, 20):
            yz = board.digits[PEERS[pivot, j]]
            z = xz & yz
            if popcount(yz) == 2 and popcount(z) == 1 and pivot_digits | z == xz | yz:
                step.roles[PEERS[pivot, i]] = step.roles[PEERS[pivot, j]] = KEY
                step.roles[pivot] = KEY if pivot_digits & z else PATTERN
                strike_seen_by_keys(board, z)
                if step.removals:
                    step.key_digits = z
                    return True
                withdraw(step)
    return False
