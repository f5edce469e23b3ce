"""Multiple chains: a fact that follows by a plain chain from each member of a constraint.

Read backwards and negated, those chains lead from the fact's opposite to every member being off.
The step proposed is the one whose chains have the fewest facts between them.
"""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.bitsets import (
    SMALL_BITSET,
    clear,
    each_member,
    has,
    none_of,
    padded_record,
    put,
)
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.sudoku.rating.board import Board, Boards, Indices, conclude
from gridwright_solvers.sudoku.rating.implications import (
    CANDIDATES,
    CONSTRAINTS,
    IN_CELLS,
    IN_UNITS,
    LONGEST,
    ON,
    SURCHARGE,
    Graph,
    Trail,
    Workspaces,
    follow,
    link,
    number_candidates,
    propose_fact,
    write_branch,
)
from gridwright_solvers.sudoku.rating.nets import EACH_DIGIT, EACH_PLACE
from gridwright_solvers.sudoku.rating.reach import (
    BLOCK,
    REACH,
    Reach,
    assume_all,
    choose_block,
    spread,
)
from gridwright_solvers.sudoku.rating.techniques import Technique

CASES = padded_record(
    ("reach", REACH),
    ("emptied", SMALL_BITSET, CONSTRAINTS),  # [index]: the assumptions that turn its members off
    # [bit, number]: for each assumption, that bit of how many rounds it took to turn it off
    ("rounds", SMALL_BITSET, ((LONGEST // 2).bit_length(), CANDIDATES)),
    ("constraints", np.uint16, CONSTRAINTS),  # [index]: those that may give the cases
    ("count", np.int64),
    ("best_length", np.int64),
    ("best_constraint", np.int64),
    ("best_fact", np.int64),
)
Cases: TypeAlias = Any


@kernel
def find_multiple_chains(
    space: Workspaces, records: Workspaces, boards: Boards, waiting: Indices
) -> None:
    graph, cases = space[0].graph, records[0]
    for index in waiting:
        number_candidates(graph, boards[index])
        link(graph, IN_CELLS | IN_UNITS, True)
        _list_constraints(cases, graph)
        cases.best_length, cases.best_constraint = LONGEST + 1, -1
        for first in range(0, graph.size, BLOCK):
            choose_block(cases.reach, graph, first)
            for on in range(ON, -1, -1):
                _search_block(cases, cases.reach, graph, on)
        if cases.best_length <= LONGEST:
            _propose(boards[index], cases, graph, space[0].trail)


@inline
def _list_constraints(cases: Cases, graph: Graph) -> None:
    """Two cases would make a plain chain. The scale also counts none whose first cell has two."""
    cases.count = 0
    for constraint in range(CONSTRAINTS):
        first_cell = graph.homes[graph.members[constraint, 0], 0]
        cases.constraints[cases.count] = constraint
        cases.count += min(graph.member_count[constraint], graph.member_count[first_cell]) > 2


@routine
def _search_block(cases: Cases, reach: Reach, graph: Graph, on: int) -> None:
    assume_all(reach, graph, on == ON)
    for index in range(cases.count):
        clear(cases.emptied[index])
    rounds, bits, growing = 0, 0, True
    # A proof that is new in this round has a chain of the greatest length, and two more chains.
    while growing and (2 * rounds + 1 + on) + 2 * (1 + on) <= cases.best_length:
        for index in range(cases.count):
            constraint, emptied = cases.constraints[index], ~none_of(reach.off[0])
            for member in range(graph.member_count[constraint]):
                emptied &= reach.off[graph.members[constraint, member]]
            for number in each_member(emptied & ~cases.emptied[index]):
                _offer(cases, graph, constraint, 2 * (reach.first + number) + on, bits)
            put(cases.emptied[index], emptied)
        rounds += 1
        if rounds >> bits:
            for number in range(graph.size):
                clear(cases.rounds[bits, number])
            bits += 1
        for number in range(graph.size):
            carry = ~reach.off[number]
            for bit in range(bits):
                put(cases.rounds[bit, number], cases.rounds[bit, number] ^ carry)
                carry &= ~cases.rounds[bit, number]
        growing = spread(reach, graph)[0]


@inline
def _offer(cases: Cases, graph: Graph, constraint: int, assumption: int, bits: int) -> None:
    length = graph.member_count[constraint] * (1 + (assumption & ON))
    for member in range(graph.member_count[constraint]):
        number = graph.members[constraint, member]
        for bit in range(bits):
            length += has(cases.rounds[bit, number], assumption >> 1) * 2 << bit
    proof = (length, constraint, assumption ^ 1)
    if proof < (cases.best_length, cases.best_constraint, cases.best_fact):
        cases.best_length, cases.best_constraint, cases.best_fact = proof


@routine
def _propose(board: Board, cases: Cases, graph: Graph, trail: Trail) -> None:
    constraint, fact = cases.best_constraint, cases.best_fact
    for member in range(graph.member_count[constraint]):
        follow(graph, trail, 2 * graph.members[constraint, member] + ON, LONGEST, fact)
        write_branch(board.step, graph, trail, fact, fact)
    propose_fact(board, graph, fact)
    board.step.variant = EACH_DIGIT if constraint < 81 else EACH_PLACE
    conclude(board.step, Technique.MULTIPLE_CHAIN, SURCHARGE[cases.best_length])
