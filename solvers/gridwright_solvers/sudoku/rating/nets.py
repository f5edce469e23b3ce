"""Nishio and dynamic chains, which remember what they have turned off.

So a fact may rest on several others, and one assumption may end in a contradiction. Nishio looks
for that with a single digit. Dynamic chains may also try every member of a constraint, and find a
fact that follows from each. The step proposed is the one whose proof has the fewest facts.
"""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.masks import LANES, lanes_with_any, load, store, without_lowest
from gridwright_solvers.sudoku.rating.board import SEEN_PLACES, Board, Boards, Indices, conclude
from gridwright_solvers.sudoku.rating.geometry import CELL_AT, UNIT_SET
from gridwright_solvers.sudoku.rating.implications import (
    CANDIDATES,
    CONSTRAINTS,
    FACTS,
    IN_CELLS,
    IN_UNITS,
    LONGEST,
    ON,
    SURCHARGE,
    UNKNOWN,
    Graph,
    Trail,
    Workspaces,
    add,
    assume,
    count_implied,
    link,
    number_candidates,
    propose_fact,
    widened,
    write_branch,
)
from gridwright_solvers.sudoku.rating.techniques import Technique

# How a proof is laid out, in the order in which they win a tie.
ON_OR_OFF, EACH_DIGIT, EACH_PLACE, CONTRADICTION = range(4)

_MEMBER = 1 << 13
"""A tally adds this and the member's number for each member, so it names the last one left."""

NET = np.dtype(
    [
        ("technique", np.int64),
        ("places", np.int16, LANES),  # [unit]: those that Nishio's digit has left
        ("fails", np.int8, CANDIDATES),  # [number]: whether Nishio refutes it
        ("full_tally", np.int32, CONSTRAINTS),
        ("tally", np.int32, CONSTRAINTS),  # of the members that the trail has not turned off
        ("support", np.int64, (CANDIDATES, 12)),  # [number]: the set of numbers in its proof
        ("lengths", np.int16, (FACTS, FACTS)),  # [assumption, fact]
        ("totals", np.int16, FACTS),
        ("cases", np.int64, 9),  # assumptions of which one must hold
        ("best_cases", np.int64, 9),
        ("best_count", np.int64),
        ("best_fact", np.int64),
        ("best_rank", np.int64),  # 4 × length + layout
    ],
    align=True,
)
Net: TypeAlias = Any


@kernel
def find_nets(
    technique: int, space: Workspaces, nets: Workspaces, boards: Boards, waiting: Indices
) -> None:
    graph, trail, net = space[0].graph, space[0].trail, nets[0]
    net.technique = technique
    for index in waiting:
        number_candidates(graph, boards[index])
        if technique == Technique.NISHIO and not _any_fails(net, graph, boards[index]):
            continue
        link(graph, _kinds(net), True)
        _reset(net, graph)
        if technique == Technique.NISHIO:
            _try_failures(net, graph, trail)
        else:
            _try_assumptions(net, graph, trail)
            _try_constraints(net, graph)
        if net.best_count:
            _propose(boards[index], net, graph, trail)


@inline
def _kinds(net: Net) -> int:
    return IN_UNITS if net.technique == Technique.NISHIO else IN_UNITS | IN_CELLS


@inline
def _reset(net: Net, graph: Graph) -> None:
    net.best_count, net.best_rank = 0, 4 * (LONGEST + 1)
    for constraint in range(CONSTRAINTS):
        net.full_tally[constraint] = 0
        for member in range(graph.member_count[constraint]):
            net.full_tally[constraint] += _MEMBER + graph.members[constraint, member]


@inline
def _any_fails(net: Net, graph: Graph, board: Board) -> bool:
    """Fill in `fails`, which is far quicker than laying the trails."""
    count = 0
    for number in range(graph.size):
        cell, digit = divmod(graph.candidate[number], 9)
        places = load(board.places, digit)
        units = lanes_with_any(places)  # those that still need the digit
        while True:
            places, units = places & ~load(SEEN_PLACES, cell), units & ~UNIT_SET[cell]
            emptied = units & ~lanes_with_any(places)
            forced = units & ~lanes_with_any(without_lowest(places))
            if emptied or not forced:
                break
            store(net.places, 0, places)
            unit = trailing_zeros(forced)
            cell = CELL_AT[unit, trailing_zeros(net.places[unit])]
        net.fails[number] = emptied != 0
        count += emptied != 0
    return count > 0


@routine
def _try_failures(net: Net, graph: Graph, trail: Trail) -> None:
    """A candidate's being off can fail only if all its rivals do, as they turn it off."""
    for number in range(graph.size):
        rivals_fail = 1
        for index in range(count_implied(graph, 2 * number + ON)):
            rivals_fail &= net.fails[graph.implies[2 * number + ON, index] >> 1]
        if net.fails[number]:
            _try_assumption(net, graph, trail, 2 * number + ON)
        if rivals_fail:
            _try_assumption(net, graph, trail, 2 * number)


@routine
def _try_assumptions(net: Net, graph: Graph, trail: Trail) -> None:
    """Offer what one candidate's two facts prove."""
    for number in range(graph.size):
        _try_assumption(net, graph, trail, 2 * number + ON)
        _try_assumption(net, graph, trail, 2 * number)
        if graph.member_count[graph.homes[number, 0]] > 2:
            net.cases[0], net.cases[1] = 2 * number + ON, 2 * number
            _offer_common_fact(net, graph, 2, ON_OR_OFF)


@routine
def _try_assumption(net: Net, graph: Graph, trail: Trail, assumption: int) -> None:
    """Note what follows from a fact, and offer its contradiction."""
    clash = _explore(net, graph, trail, assumption)
    for fact in range(2 * graph.size):
        net.lengths[assumption, fact] = trail.length[fact]
    if clash:
        fact, net.cases[0] = trail.facts[trail.size - 1], assumption
        net.lengths[assumption, fact] = UNKNOWN
        length = trail.length[fact] + trail.length[fact ^ 1]
        _offer(net, 1, assumption ^ 1, 4 * length + CONTRADICTION)


@routine
def _try_constraints(net: Net, graph: Graph) -> None:
    for constraint in range(CONSTRAINTS):
        count = graph.member_count[constraint]
        if count < 2:
            continue
        for member in range(count):
            net.cases[member] = 2 * graph.members[constraint, member] + ON
        _offer_common_fact(net, graph, count, EACH_DIGIT if constraint < 81 else EACH_PLACE)


@routine
def _offer_common_fact(net: Net, graph: Graph, count: int, layout: int) -> None:
    """Offer the fact that follows from all the cases in the fewest facts."""
    facts = 2 * graph.size
    for fact in range(facts):
        net.totals[fact] = 0
    for case in range(count):
        assumption = net.cases[case]
        for fact in range(facts):
            net.totals[fact] += net.lengths[assumption, fact]
    shortest = np.int16(UNKNOWN)
    for fact in range(facts):
        shortest = min(shortest, net.totals[fact])
    if 4 * shortest + layout < net.best_rank:
        for fact in range(facts):
            _offer(net, count, fact, 4 * net.totals[fact] + layout)


@inline
def _offer(net: Net, count: int, fact: int, rank: int) -> None:
    if rank < net.best_rank:
        net.best_count, net.best_fact, net.best_rank = count, fact, rank
        for case in range(count):
            net.best_cases[case] = net.cases[case]


@routine
def _propose(board: Board, net: Net, graph: Graph, trail: Trail) -> None:
    length, board.step.variant = divmod(net.best_rank, 4)
    for case in range(net.best_count):
        _explore(net, graph, trail, net.best_cases[case])
        goal = second_goal = net.best_fact
        if board.step.variant == CONTRADICTION:
            goal = trail.facts[trail.size - 1]
            second_goal = goal ^ 1
        write_branch(board.step, graph, trail, goal, second_goal)
    propose_fact(board, graph, net.best_fact)
    conclude(board.step, net.technique, SURCHARGE[length])


@routine
def _explore(net: Net, graph: Graph, trail: Trail, assumption: int) -> bool:
    """Lay the trail of an assumption. True if it stops at a fact that contradicts another."""
    assume(trail, assumption)
    for constraint in range(CONSTRAINTS):
        net.tally[constraint] = net.full_tally[constraint]
    _start_support(net, graph, assumption >> 1)
    next_on = next_off = 0
    while next_off < trail.size:  # on facts go first
        if next_on < trail.size:
            fact, next_on = trail.facts[next_on], next_on + 1
            if fact & ON and _turn_rivals_off(graph, trail, widened(fact)):
                return True
        else:
            fact, next_off = trail.facts[next_off], next_off + 1
            if not fact & ON and _turn_last_ones_on(net, graph, trail, fact >> 1):
                return True
    return False


@inline
def _turn_rivals_off(graph: Graph, trail: Trail, fact: int) -> bool:
    for index in range(count_implied(graph, fact)):
        rival = graph.implies[fact, index]
        if trail.length[rival] == UNKNOWN:
            add(trail, rival, fact, trail.length[fact] + 1)
            if trail.length[rival ^ 1] != UNKNOWN:
                return True
    return False


@inline
def _turn_last_ones_on(net: Net, graph: Graph, trail: Trail, number: int) -> bool:
    for kind in range(0 if _kinds(net) & IN_CELLS else 1, 4):
        constraint = graph.homes[number, kind]
        net.tally[constraint] -= _MEMBER + number
        last = net.tally[constraint] - _MEMBER
        if 0 <= last < _MEMBER and trail.length[2 * last + ON] == UNKNOWN:
            add(
                trail,
                2 * last + ON,
                ~constraint,
                _proof_length(net, graph, trail, constraint, last),
            )
            if trail.length[2 * last] != UNKNOWN:
                return True
    return False


@inline
def _proof_length(net: Net, graph: Graph, trail: Trail, constraint: int, last: int) -> int:
    """Count the facts behind the last member of a constraint. Shared ones count once."""
    length = 1
    for word in range(graph.size // 64 + 1):
        support = 0
        for member in range(graph.member_count[constraint]):
            number = graph.members[constraint, member]
            if number != last:
                support |= net.support[trail.cause[2 * number] >> 1, word] | _bit(number, word)
        length += popcount(support)
        net.support[last, word] = support | _bit(last, word)
    return length


@inline
def _start_support(net: Net, graph: Graph, number: int) -> None:
    for word in range(graph.size // 64 + 1):
        net.support[number, word] = _bit(number, word)


@inline
def _bit(number: int, word: int) -> int:
    """This word of the set that holds just `number`."""
    return (number >> 6 == word) << (number & 63)
