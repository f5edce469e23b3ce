"""A grid's minimal unavoidable sets.

They are found by rewriting the grid. A wrong digit put into one cell evicts that digit from the
cell's row, column and box; each evicted cell needs a new digit, and evicts others in its turn.
When none is left waiting, the rewritten cells are an unavoidable set. Within given cells and up to
a given size this finds every minimal set, so a set that holds no smaller find is minimal.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.sudoku.clue_search import cells
from gridwright_solvers.sudoku.clue_search.cells import Cells, CellSets
from gridwright_solvers.sudoku.shapes import Grids, Shape, units, units_of_cells

Numbers = NDArray[np.int64]

COMPLETE_UP_TO = 12
"""Every minimal set of this many cells or fewer is found."""

_LARGEST = 22
_FEW_DIGITS = 4


class _Grid(NamedTuple):
    digits: Numbers  # of each cell, from 0
    units: Numbers  # (cells, 3)
    holders: CellSets  # (cells, digits, 2): the cells that hold the digit in the cell's units


class _Rewriting(NamedTuple):
    """A depth-first search. Level d rewrites one cell."""

    known: CellSets  # whatever holds one of these is no new minimal set
    written: Numbers  # for each unit, the digits newly put into it
    cell: Numbers
    digit: Numbers  # the one being tried, as a bit
    untried: Numbers
    evicted: CellSets  # before this level, whether rewritten yet or not
    waiting: CellSets  # of those, the ones for later levels


def unavoidable_sets(grid: Grids, shape: Shape) -> CellSets:
    """All the small sets, and the larger ones that involve few digits. The smallest come first."""
    prepared = _prepare(grid, shape)
    of_digit = cells.packed(prepared.digits == np.arange(shape.size)[:, None])
    small = _sets_within(prepared, of_digit.sum(axis=0), COMPLETE_UP_TO, known=of_digit[:0])
    found = [small]
    for digits in combinations(of_digit, _FEW_DIGITS):
        region = np.sum(digits, axis=0)
        known = small[~(small & ~region).any(axis=1)]
        found.append(_sets_within(prepared, region, _LARGEST, known))
    return _minimal(np.concatenate(found))


def _prepare(grid: Grids, shape: Shape) -> _Grid:
    digits, around = grid.astype(np.int64) - 1, units_of_cells(shape).astype(np.int64)
    peers = np.zeros((shape.cells, shape.cells), bool)
    np.put_along_axis(peers, units(shape)[around].reshape(shape.cells, -1), True, axis=1)
    holders = peers[:, None, :] & (digits == np.arange(shape.size)[:, None])
    packed = cells.packed(holders.reshape(-1, shape.cells))
    return _Grid(digits, around, packed.reshape(shape.cells, shape.size, 2))


def _sets_within(grid: _Grid, region: Numbers, largest: int, known: CellSets) -> CellSets:
    """The minimal sets in a region, but for those that are known."""
    room, allowed = 1 << 12, tuple(region.tolist())
    while True:
        levels = np.zeros((3, largest + 1), np.int64)
        sets = np.zeros((2, largest + 1, 2), np.int64)
        written = np.zeros(grid.units.max() + 1, np.int64)
        rewriting = _Rewriting(known, written, *levels, *sets)
        found = np.empty((room, 2), np.int64)
        count = _rewrite_all(grid, allowed, rewriting, found)
        if count <= room:
            return _minimal(found[:count])
        room = count


def _minimal(sets: CellSets) -> CellSets:
    order = np.lexsort((*sets.T, cells.sizes(sets)))
    ordered = sets[order]
    return ordered[: _keep_minimal(ordered)]


@kernel
def _keep_minimal(sets: CellSets) -> int:
    """Move to the front each set that holds none before it."""
    kept = 0
    for row in range(len(sets)):
        candidate = cells.load(sets, row)
        if not _holds_one(candidate, sets[:kept]):
            cells.store(sets, kept, candidate)
            kept += 1
    return kept


@inline
def _holds_one(members: Cells, sets: CellSets) -> bool:
    held = False
    for row in range(len(sets)):
        held |= cells.is_empty(cells.without(cells.load(sets, row), members))
    return held


@kernel
def _rewrite_all(grid: _Grid, allowed: Cells, search: _Rewriting, found: CellSets) -> int:
    """How many sets there are, even if `found` holds fewer. Each is found from its first cell."""
    count = 0
    while not cells.is_empty(allowed):
        origin = cells.only(cells.first(allowed))
        count = _rewrite_from(grid, origin, allowed, search, found, count)
        allowed = cells.without_first(allowed)
    return count


@routine
def _rewrite_from(
    grid: _Grid, origin: Cells, allowed: Cells, search: _Rewriting, found: CellSets, count: int
) -> int:
    level, largest = 0, len(search.cell) - 1
    _begin_level(grid, search, 0, origin, origin)
    while level >= 0:
        cell, untried = search.cell[level], search.untried[level]
        digit = untried & -untried
        for unit in range(3):
            search.written[grid.units[cell, unit]] ^= search.digit[level] | digit
        search.digit[level], search.untried[level] = digit, untried ^ digit
        if not digit:
            level -= 1
            continue
        before = cells.load(search.evicted, level)
        fresh = cells.without(cells.load(grid.holders[cell], trailing_zeros(digit)), before)
        evicted = cells.union(before, fresh)
        if cells.size(evicted) > largest or not cells.is_empty(cells.without(fresh, allowed)):
            continue
        if not cells.is_empty(fresh) and _holds_one(evicted, search.known):
            continue
        waiting = cells.union(cells.load(search.waiting, level), fresh)
        if not cells.is_empty(waiting):
            level += 1
            _begin_level(grid, search, level, evicted, waiting)
            continue
        if count < len(found):
            cells.store(found, count, evicted)
        count += 1
    return count


@inline
def _begin_level(
    grid: _Grid, search: _Rewriting, level: int, evicted: Cells, waiting: Cells
) -> None:
    """Take the waiting cell that has the fewest digits left to it."""
    best, fewest, left = 0, -1, waiting
    while not cells.is_empty(left):
        cell = cells.first(left)
        left = cells.without_first(left)
        barred = 1 << grid.digits[cell]
        for unit in range(3):
            barred |= search.written[grid.units[cell, unit]]
        open_ = (1 << grid.holders.shape[1]) - 1 & ~barred
        if popcount(open_) < popcount(fewest):
            best, fewest = cell, open_
    search.cell[level], search.digit[level], search.untried[level] = best, 0, fewest
    cells.store(search.evicted, level, evicted)
    cells.store(search.waiting, level, cells.without(waiting, cells.only(best)))
