"""A quick proof that so few clues cannot hit all the unavoidable sets, where that is so.

It is a search like that of `hitting`, but is free to take its branches in any order, since it
stops at the first way to hit everything. So it takes them from a stack, a batch at a time.
"""

from typing import NamedTuple

import numpy as np

from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.lanes import Vectors, new_vectors
from gridwright_solvers.sudoku.clue_search import batch, cells
from gridwright_solvers.sudoku.clue_search.batch import BATCH, Members, Rows
from gridwright_solvers.sudoku.clue_search.cells import Cells, CellSets

_LISTED = 256  # how many sets a batch is examined by
_MOST_BATCHES = 1 << 13
_STACKED = 128 * BATCH


class Refuter(NamedTuple):
    """Scratch space."""

    members: Members
    listed: Rows
    planes: Vectors
    hopeful: Vectors
    clues: CellSets  # of the branches on the stack
    live: CellSets

    @classmethod
    def new(cls, sets: int) -> "Refuter":
        members = Members(np.empty((sets, 128), np.uint8), np.empty(sets, np.uint8))
        vectors = new_vectors(batch.PLANES), new_vectors(1)
        stack = np.empty((2, _STACKED, 2), np.int64)
        return cls(members, np.empty(_LISTED, np.int64), *vectors, *stack)


@routine
def refute(sets: CellSets, live: Cells, left: int, refuter: Refuter) -> tuple[bool, int]:
    """Whether it is proven that no `left` live cells hit every set, and in how many batches.

    False says that some cells do, or that the budget ran out. The smallest sets should come first.
    """
    _list_members(sets, refuter.members)
    cells.store(refuter.clues, 0, (0, 0))
    cells.store(refuter.live, 0, live)
    top, batches = 1, 0
    while top > 0 and batches < _MOST_BATCHES and left <= batch.MOST_LEFT:
        count = min(top, BATCH)
        top, batches, shared = top - count, batches + 1, (-1, -1)
        for row in range(top, top + count):
            clues, live = cells.load(refuter.clues, row), cells.load(refuter.live, row)
            batch.put_branch(refuter.planes, row - top, clues, live, left - cells.size(clues))
            shared = cells.common(shared, clues)
        listed = refuter.listed[: _list_unhit(sets, shared, refuter.listed)]
        if len(listed) == 0:
            return False, batches
        batch.examine(refuter.planes, refuter.members, listed, refuter.hopeful)
        top = _split_all(sets, left, count, refuter, top)
    return top == 0, batches


@inline
def _list_members(sets: CellSets, members: Members) -> None:
    for row in range(len(sets)):
        size = 0
        for half in range(2):
            for bit in each_bit(sets[row, half]):
                members.cells[row, size] = 64 * half + bit
                size += 1
        members.sizes[row] = size


@inline
def _list_unhit(sets: CellSets, clues: Cells, listed: Rows) -> int:
    """List the rows of the first sets that have none of these clues, and count them."""
    row = count = 0
    while row < len(sets) and count < len(listed):
        listed[count] = row
        count += cells.is_empty(cells.common(cells.load(sets, row), clues))
        row += 1
    return count


@inline
def _split_all(sets: CellSets, left: int, count: int, refuter: Refuter, top: int) -> int:
    """Stack what lies below the batch's hopeful branches. The new top, or -1 to give up."""
    for first in range(0, count, 32):
        for bit in each_bit(refuter.hopeful[first // 32] & (1 << min(count - first, 32)) - 1):
            clues, live = batch.cells_at(refuter.planes, first + bit)
            row = refuter.listed[batch.choice_at(refuter.planes, first + bit)]
            while not cells.is_empty(cells.common(cells.load(sets, row), clues)):
                row += 1  # it has a clue in every set that there was to choose from
                if row == len(sets):
                    return -1
            untried = cells.common(cells.load(sets, row), live)
            if top + cells.size(untried) > _STACKED:
                return -1
            for _ in range(cells.size(untried) if cells.size(clues) < left else 0):
                cell = cells.without(untried, cells.without_first(untried))
                untried, live = cells.without(untried, cell), cells.without(live, cell)
                cells.store(refuter.clues, top, cells.union(clues, cell))
                cells.store(refuter.live, top, live)
                top += 1
    return top
