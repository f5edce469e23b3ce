"""Which candidates may start a Y-cycle that removes something.

Only cells with two digits take part, and their candidates fit in a word. So it is quick to find
all that each one implies, however long the chains. Here those candidates are called nodes, and
the other one in the cell of `node` is `node ^ 1`.
"""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.bits import trailing_zeros
from gridwright_solvers.accelerate.bitsets import each_member, is_empty
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.masks import load, repeated
from gridwright_solvers.sudoku.rating.board import (
    IN_ROWS,
    SEEN_PLACES,
    Board,
    cell_of,
    places_by_digits,
)
from gridwright_solvers.sudoku.rating.geometry import UNITS, UNITS_OF
from gridwright_solvers.sudoku.rating.implications import CANDIDATES

_ROOM = 64
_EVEN = 0x5555_5555_5555_5555

NODES = np.dtype(
    [
        ("on", np.int64, (_ROOM + 1, _ROOM)),  # [links, node]: those that it turns on in so many
        ("links", np.uint8, (_ROOM * 20, 2)),  # a node, and one that it turns on directly
        ("in_unit", np.int64, UNITS),
        ("with_digit", np.int64, 9),
        ("cell", np.uint8, _ROOM),
        ("digit", np.uint8, _ROOM),
    ]
)
Nodes: TypeAlias = Any


@routine
def mark_y_cycles(board: Board, nodes: Nodes, on_cycle: Any) -> bool:
    """Set `on_cycle[candidate]` for those that may start such a cycle. False if there are none.

    A cycle is a link, and a shortest chain from its second node back to its first.
    """
    size = _list_nodes(board, nodes)
    for candidate in range(CANDIDATES):
        on_cycle[candidate] = size > _ROOM
    if size > _ROOM:
        return True
    count, marked, length, gained = _link(nodes, size), 0, 0, 1
    for node in range(size):
        nodes.on[0, node] = 1 << node
    while gained:
        length, gained = length + 1, 0
        for node in range(_ROOM):
            nodes.on[length, node] = nodes.on[length - 1, node]
        for index in range(count):
            nodes.on[length, nodes.links[index, 0]] |= nodes.on[length - 1, nodes.links[index, 1]]
        for index in range(count):
            last, first = nodes.links[index, 0], nodes.links[index, 1]
            news = nodes.on[length, first] ^ nodes.on[length - 1, first]
            gained |= news
            # A chain of one link would make a naked pair.
            if length > 1 and news >> last & 1 and _has_victims(board, nodes, first, last, length):
                marked |= 1 << first
    for node in each_bit(marked):
        on_cycle[9 * nodes.cell[node] + nodes.digit[node]] = True
    return marked != 0


@inline
def _list_nodes(board: Board, nodes: Nodes) -> int:
    """Count them, and list as many as fit. A cell of a cycle sees another for each digit."""
    with_two, size = places_by_digits(board)[0], 0
    for place in each_member(with_two & load(IN_ROWS, 0)):
        cell, slot = cell_of(place), size % _ROOM
        pair, seen = board.digits[cell], with_two & load(SEEN_PLACES, cell)
        x, y = trailing_zeros(pair), trailing_zeros(pair & pair - 1)
        if not is_empty(seen & load(board.places, x)) | is_empty(seen & load(board.places, y)):
            nodes.cell[slot] = nodes.cell[slot + 1] = cell
            nodes.digit[slot], nodes.digit[slot + 1] = x, y
            size += 2
    return size


@inline
def _link(nodes: Nodes, size: int) -> int:
    """Fill in `links`, and count them."""
    count = 0
    for unit in range(UNITS):
        nodes.in_unit[unit] = 0
    for digit in range(9):
        nodes.with_digit[digit] = 0
    for node in range(size):
        nodes.with_digit[nodes.digit[node]] |= 1 << node
        for kind in range(3):
            nodes.in_unit[UNITS_OF[nodes.cell[node], kind]] |= 1 << node
    for node in range(size):
        seen = 0
        for kind in range(3):
            seen |= nodes.in_unit[UNITS_OF[nodes.cell[node], kind]]
        for rival in each_bit(seen & nodes.with_digit[nodes.digit[node]] & ~(1 << node)):
            nodes.links[count, 0], nodes.links[count, 1] = node, rival ^ 1
            count += 1
    return count


@inline
def _has_victims(board: Board, nodes: Nodes, first: int, last: int, length: int) -> bool:
    """Whether some candidate sees both an on and an off node of the chains of this length."""
    on = 0
    for links in range(length + 1):  # a chain to `last` is one from `last ^ 1`, read backwards
        on |= nodes.on[links, first] & _others_in_cells(nodes.on[length - links, last ^ 1])
    victims = repeated(0)
    for node in each_bit(on):
        digit, seen = nodes.digit[node], load(SEEN_PLACES, nodes.cell[node])
        for off in each_bit(_others_in_cells(on) & nodes.with_digit[digit]):
            victims |= load(board.places, digit) & seen & load(SEEN_PLACES, nodes.cell[off])
    return not is_empty(victims)


@inline
def _others_in_cells(members: int) -> int:
    return (members & _EVEN) << 1 | members >> 1 & _EVEN
