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
CONSTRAINTS_OF = np.hstack([_CELL, 81 + 9 * UNITS_OF[_CELL[:, 0]] + _DIGIT]).astype(np.int16)
"""[candidate, kind]"""
RIVALS = np.hstack(
    [9 * _CELL + np.arange(8) + (np.arange(8) >= _DIGIT), 9 * PEERS[_CELL[:, 0]] + _DIGIT]
).astype(np.int16)
"""[candidate]: the 8 others in its cell, then the same digit in its 20 peers."""

GRAPH = np.dtype(
    [
        ("size", np.int64),
        ("candidate", np.int16, CANDIDATES),  # [number]
        ("members", np.int16, (CONSTRAINTS, 9)),  # [constraint]: numbers
        ("member_count", np.int16, CONSTRAINTS),
        ("linkable", np.int16, CANDIDATES),  # [candidate]: its off fact, or NOTHING if left out
        ("implies", np.int16, (FACTS, 32)),  # [fact]: the facts that follow from it alone
        ("degree", np.int16, FACTS),
    ],
    align=True,
)

TRAIL = np.dtype(
    [
        ("size", np.int64),
        ("facts", np.int16, FACTS),  # in the order of discovery; the first is the assumption
        ("length", np.int16, FACTS),  # [fact]: how many facts its proof has, or UNKNOWN
        ("cause", np.int16, FACTS),  # [fact]: a fact, or ~constraint if it was the last one left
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


@routine
def number_candidates(graph: Graph, board: Board) -> None:
    for constraint in range(CONSTRAINTS):
        graph.member_count[constraint] = 0
    number = 0
    for cell in range(81):
        for digit in each_bit(board.digits[cell]):
            graph.candidate[number] = 9 * cell + digit
            for kind in range(4):
                constraint = CONSTRAINTS_OF[9 * cell + digit, kind]
                graph.members[constraint, graph.member_count[constraint]] = number
                graph.member_count[constraint] += 1
            number += 1
    graph.size = number


@routine
def link(graph: Graph, kinds: int, dead_ends: bool) -> None:
    """Link facts through these kinds of constraint. An on fact always turns off its peers.

    An off fact that implies nothing is a dead end; a chain can only finish there.
    """
    for candidate in range(CANDIDATES):
        graph.linkable[candidate] = NOTHING
    for number in range(graph.size):
        candidate, degree = graph.candidate[number], 0
        for kind in range(4):
            constraint = CONSTRAINTS_OF[candidate, kind]
            partner = graph.members[constraint, 0] + graph.members[constraint, 1] - number
            graph.implies[2 * number, degree] = 2 * partner + ON
            degree += (graph.member_count[constraint] == 2) & kinds >> kind
        graph.degree[2 * number] = degree
        graph.linkable[candidate] = 2 * number if degree or dead_ends else NOTHING
    for number in range(graph.size):
        candidate, degree = graph.candidate[number], 0
        for rival in range(0 if kinds & IN_CELLS else 8, 28):
            fact = graph.linkable[RIVALS[candidate, rival]]
            graph.implies[2 * number + ON, degree] = fact
            degree += fact != NOTHING
        graph.degree[2 * number + ON] = degree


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
def follow(graph: Graph, trail: Trail, assumption: int, longest: int) -> None:
    """Find the shortest chain to every fact that is no more than `longest` facts along."""
    assume(trail, assumption)
    head = 0
    while head < trail.size and trail.length[trail.facts[head]] < longest:
        fact = trail.facts[head]
        for index in range(graph.degree[fact]):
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
