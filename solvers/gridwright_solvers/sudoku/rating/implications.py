"""What chains are made of: facts, the links between them, and the trail of an assumption.

A fact says that a candidate is on (the cell holds the digit) or off. A constraint is a set of
candidates of which exactly one is on: those of a cell, or of a digit in a unit. So a candidate
that is on turns its rivals off, and the last one left in a constraint is on.

    candidate     9 × cell + digit
    number        a candidate's rank among those that the board still has, which keeps tables dense
    fact          2 × number + ON; `fact ^ 1` is its opposite
    constraint    the cell, or 81 + 9 × unit + digit

A step's proof lists facts as 2 × candidate + ON, each after those that it follows from. Every
branch of the proof starts with BRANCH and then its assumption.
"""

from bisect import bisect_left
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.rating.board import NOTHING, Board, Step, strike
from gridwright_solvers.sudoku.rating.geometry import PEERS, UNITS_OF

ON, BRANCH = 1, -1
CANDIDATES, FACTS, CONSTRAINTS = 729, 1458, 324
IN_CELLS, IN_UNITS = 0b0001, 0b1110
"""Sets of the four kinds of constraint: cell, box, row and column."""

LONGEST = 512
"""The most facts that a proof may count."""
UNKNOWN = 2048
"""The length of a fact that does not follow. Nine of them still fit in an int16."""

_LENGTH_STEPS = [2 + (factor << power) for power in range(1, 11) for factor in (2, 3)]
SURCHARGE = np.searchsorted(_LENGTH_STEPS, np.arange(LONGEST + 1))
"""[length]: a tenth for passing each of 6, 8, 10, 14, 18, 26, 34, ... facts."""


def surcharge(length: int) -> int:
    """The same for Python, and for the longer proofs of nested chains: 2.0 at the most."""
    return bisect_left(_LENGTH_STEPS, length)


_CELL, _DIGIT = np.divmod(np.arange(CANDIDATES)[:, None], 9)
CONSTRAINTS_OF = np.hstack([_CELL, 81 + 9 * UNITS_OF[_CELL[:, 0]] + _DIGIT]).astype(np.uint16)
"""[candidate, kind]"""
RIVALS = np.hstack(
    [9 * _CELL + np.arange(8) + (np.arange(8) >= _DIGIT), 9 * PEERS[_CELL[:, 0]] + _DIGIT]
).astype(np.uint16)
"""[candidate]: the 8 others in its cell, then the same digit in its 20 peers."""

GRAPH = np.dtype(
    [
        ("size", np.int64),
        ("candidate", np.uint16, CANDIDATES),  # [number]
        ("homes", np.uint16, (CANDIDATES, 4)),  # [number, kind]: a constraint
        ("members", np.uint16, (CONSTRAINTS, 9)),  # [constraint]: numbers
        ("member_count", np.uint16, CONSTRAINTS),
        ("kinds", np.int64),  # the kinds of constraint that link facts
        ("pairs", np.uint16, (CONSTRAINTS + 1, 2)),  # the members of those that have two
        ("pair_count", np.int64),
        ("linkable", np.int16, CANDIDATES),  # [candidate]: its off fact, or NOTHING if left out
        ("linked", np.uint16, CANDIDATES + 1),  # the numbers that are not left out
        ("linked_size", np.int64),
        ("implies", np.uint16, (FACTS, 32)),  # [fact]: the facts that follow from it alone
        ("degree", np.int16, FACTS),
    ],
    align=True,
)

TRAIL = np.dtype(
    [
        ("size", np.int64),
        ("facts", np.uint16, FACTS),  # in the order of discovery; the first is the assumption
        ("length", np.int16, FACTS),  # [fact]: how many facts its proof has, or UNKNOWN
        ("cause", np.int16, FACTS + 1),  # [fact]: a fact, or ~constraint if it was the last left
        ("needed", np.int8, FACTS),  # scratch for writing a proof
    ],
    align=True,
)

WORKSPACE = np.dtype([("graph", GRAPH), ("trail", TRAIL)], align=True)

Graph: TypeAlias = Any
Trail: TypeAlias = Any
Workspaces: TypeAlias = NDArray[np.void]


def new_workspace() -> Workspaces:
    space = np.zeros(1, WORKSPACE)
    space["trail"]["length"] = UNKNOWN
    return space


@inline
def widened(entry: Any) -> int:
    """An entry of a table as an int64, so that a routine is compiled for that one type only."""
    return np.int64(entry)  # type: ignore[return-value]


@routine
def number_candidates(graph: Graph, board: Board) -> None:
    for constraint in range(CONSTRAINTS):
        graph.member_count[constraint] = 0
    size = 0
    for first in range(0, 81, 7):
        digits = 0
        for cell in range(7):
            digits |= board.digits[first + cell] << 9 * cell
        for bit in each_bit(digits):
            graph.candidate[size] = 9 * first + bit
            for kind in range(4):
                constraint = graph.homes[size, kind] = CONSTRAINTS_OF[9 * first + bit, kind]
                graph.members[constraint, graph.member_count[constraint]] = size
                graph.member_count[constraint] += 1
            size += 1
    graph.size = size


@routine
def link(graph: Graph, kinds: int, dead_ends: bool) -> None:
    """Link facts through these kinds of constraint. An on fact always turns off its peers.

    An off fact that implies nothing is a dead end; a chain can only finish there.
    """
    pairs = size = 0
    for constraint in range(0 if kinds & IN_CELLS else 81, CONSTRAINTS if kinds & IN_UNITS else 81):
        for member in range(2):
            graph.pairs[pairs, member] = graph.members[constraint, member]
        pairs += graph.member_count[constraint] == 2
    for candidate in range(CANDIDATES):
        graph.linkable[candidate] = NOTHING
    for index in range(graph.size if dead_ends else 2 * pairs):
        number = index if dead_ends else graph.pairs[index >> 1, index & 1]
        graph.linkable[graph.candidate[number]] = 2 * number
    for number in range(graph.size):
        graph.linked[size] = number
        size += graph.linkable[graph.candidate[number]] != NOTHING
    for fact in range(2 * graph.size):
        graph.degree[fact] = NOTHING
    graph.kinds, graph.pair_count, graph.linked_size = kinds, pairs, size


@inline
def count_implied(graph: Graph, fact: int) -> int:
    """The length of a fact's row of `implies`. Few rows are needed, so each is filled in here."""
    if graph.degree[fact] != NOTHING:
        return graph.degree[fact]  # type: ignore[no-any-return]
    number, degree = fact >> 1, 0
    if fact & ON:
        rivals, in_cells = RIVALS[graph.candidate[number]], graph.kinds & IN_CELLS
        for place in range(28):
            rival = graph.implies[fact, degree] = graph.linkable[rivals[place]]
            degree += (rival != NOTHING) & (place >= 8 or in_cells)
    else:
        for kind in range(4):
            home = graph.homes[number, kind]
            partner = graph.members[home, 0] + graph.members[home, 1] - number
            graph.implies[fact, degree] = 2 * partner + ON
            degree += (graph.member_count[home] == 2) & graph.kinds >> kind
    graph.degree[fact] = degree
    return degree


@inline
def assume(trail: Trail, fact: int) -> None:
    """Start a new trail."""
    for index in range(trail.size):
        trail.length[trail.facts[index]] = UNKNOWN
    trail.size = 0
    add(trail, fact, fact, 1)


@inline
def add(trail: Trail, fact: int, cause: int, length: int) -> None:
    trail.facts[trail.size], trail.cause[fact], trail.length[fact] = fact, cause, length
    trail.size += 1


@routine
def follow(graph: Graph, trail: Trail, assumption: int, longest: int, goal: int) -> None:
    """Find the shortest chain to every fact no more than `longest` along, or until the goal."""
    assume(trail, assumption)
    head = 0
    while head < trail.size and trail.length[trail.facts[head]] < longest:
        fact = widened(trail.facts[head])
        if fact == goal:
            break
        for index in range(count_implied(graph, fact)):
            implied = graph.implies[fact, index]
            if trail.length[implied] == UNKNOWN:
                add(trail, implied, fact, trail.length[fact] + 1)
        head += 1


@routine
def write_branch(step: Step, graph: Graph, trail: Trail, goal: int, second_goal: int) -> None:
    """Add to the proof the part of the trail that the goals depend on."""
    trail.needed[goal] = trail.needed[second_goal] = True
    for index in range(trail.size - 1, 0, -1):
        fact = trail.facts[index]
        cause = trail.cause[fact]
        if trail.needed[fact] and cause >= 0:
            trail.needed[cause] = True
        elif trail.needed[fact]:
            for member in range(graph.member_count[~cause]):
                if graph.members[~cause, member] != fact >> 1:
                    trail.needed[2 * graph.members[~cause, member]] = True
    step.proof[step.proof_size] = BRANCH
    step.proof_size += 1
    for index in range(trail.size):
        if trail.needed[trail.facts[index]]:
            trail.needed[trail.facts[index]] = False
            write_fact(step, graph, trail.facts[index])


@inline
def write_fact(step: Step, graph: Graph, fact: int) -> None:
    step.proof[step.proof_size] = 2 * graph.candidate[fact >> 1] + (fact & ON)
    step.proof_size += 1


@inline
def propose_fact(board: Board, graph: Graph, fact: int) -> None:
    candidate = graph.candidate[fact >> 1]
    if fact & ON:
        board.step.placed = candidate
    else:
        strike(board, candidate // 9, 1 << candidate % 9)
