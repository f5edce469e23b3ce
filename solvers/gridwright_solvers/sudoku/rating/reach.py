"""What plain chains reach from all assumptions at once.

Every candidate has two sets: the assumptions that turn it on, and those that turn it off. A round
takes all chains two facts further. That tells which assumptions prove something, and in how many
facts, so that only the best one's trail has to be laid.

The assumptions are about one `BLOCK` of candidates at a time. Few boards have more than one.
"""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.bitsets import (
    SMALL_BITSET,
    SMALL_CAPACITY,
    Bitset,
    clear,
    copy_of,
    include,
    is_empty,
    none_of,
    padded_record,
    put,
)
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.rating.implications import CANDIDATES, CONSTRAINTS, IN_CELLS, Graph

BLOCK = SMALL_CAPACITY

REACH = padded_record(
    ("in_home", SMALL_BITSET, (CONSTRAINTS, 2)),  # [constraint]: those that turn a member on; two
    ("members", SMALL_BITSET, CONSTRAINTS),  # [constraint]: those in the block
    ("own", SMALL_BITSET, CANDIDATES),  # [number]: just itself, if it is in the block
    ("on", SMALL_BITSET, CANDIDATES),  # [number]
    ("off", SMALL_BITSET, CANDIDATES),
    ("next_on", SMALL_BITSET, CANDIDATES),  # [number]: what `on` is about to become
    ("changed", np.uint16, CANDIDATES + 1),  # the numbers for which that is more
    ("first", np.int64),  # the block's first number
)
Reach: TypeAlias = Any


@routine
def choose_block(reach: Reach, graph: Graph, first: int) -> None:
    reach.first = first
    for constraint in range(CONSTRAINTS):
        clear(reach.members[constraint])
    for number in range(graph.size):
        clear(reach.own[number])
    for number in range(first, min(first + BLOCK, graph.size)):
        include(reach.own[number], number)
        for kind in range(4):
            include(reach.members[graph.homes[number, kind]], number)


@inline
def peers_of(reach: Reach, graph: Graph, number: int) -> Bitset:
    """The block's candidates that have the same digit as this one, in a cell that sees it."""
    peers = none_of(reach.own[number])
    for kind in range(1, 4):
        peers |= reach.members[graph.homes[number, kind]]
    return peers & ~reach.own[number]


@routine
def assume_all(reach: Reach, graph: Graph, on: bool) -> None:
    """Assume of each candidate of the block that it is off; or on, which turns its rivals off."""
    for constraint in range(CONSTRAINTS):
        clear(reach.in_home[constraint, 0])
        clear(reach.in_home[constraint, 1])
    for index in range(graph.linked_size):
        number = graph.linked[index]
        rivals = peers_of(reach, graph, number)
        if graph.kinds & IN_CELLS:
            rivals |= reach.members[graph.homes[number, 0]] & ~reach.own[number]
        put(reach.off[number], rivals if on else copy_of(reach.own[number]))
        clear(reach.on[number])
        clear(reach.next_on[number])


@routine
def spread(reach: Reach, graph: Graph) -> tuple[bool, Bitset, Bitset]:
    """A round: turn candidates on, and then their rivals off. Returns whether anything was new.

    Also returns, for each half, the assumptions that have turned some candidate both on and off.
    """
    for index in range(graph.pair_count):
        one, other = graph.pairs[index, 0], graph.pairs[index, 1]
        put(reach.next_on[one], reach.next_on[one] | reach.off[other])
        put(reach.next_on[other], reach.next_on[other] | reach.off[one])
    changed, early = 0, none_of(reach.own[0])
    for index in range(graph.linked_size):
        number = reach.changed[changed] = graph.linked[index]
        changed += not is_empty(reach.next_on[number] & ~reach.on[number])
        early |= reach.next_on[number] & reach.off[number]
    in_cells, late = graph.kinds & IN_CELLS, early
    for index in range(changed):
        number = reach.changed[index]
        news = reach.next_on[number] & ~reach.on[number]
        put(reach.on[number], reach.next_on[number])
        for kind in range(4):
            if kind or in_cells:
                home = graph.homes[number, kind]
                once = copy_of(reach.in_home[home, 0])
                put(reach.in_home[home, 0], once | news)
                put(reach.in_home[home, 1], reach.in_home[home, 1] | once & news)
    for index in range(graph.linked_size if changed else 0):
        number = graph.linked[index]
        once, off = none_of(late), copy_of(reach.off[number])
        for kind in range(4):
            once |= reach.in_home[graph.homes[number, kind], 0]
            off |= reach.in_home[graph.homes[number, kind], 1]
        off |= once & ~reach.on[number]
        put(reach.off[number], off)
        late |= reach.on[number] & off
    return changed > 0, early, late
