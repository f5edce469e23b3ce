"""Chains and cycles in which each fact follows from the one before it alone.

A forcing chain leads from a candidate being on to its being off, so it is off. A cycle leads from
a candidate being on back to the same, so its facts hold or fail together: either its on
candidates are on, or its off ones are. Whatever sees one of each goes.

X forms use one digit; Y forms turn a candidate on only in a cell with two; the others use both.
The step proposed is the one with the lowest rating, and among those the shortest. `reach` and
`y_cycles` find the few candidates from which it may start, and only their trails are laid.
"""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.bitsets import (
    SMALL_BITSET,
    Bitset,
    copy_of,
    each_member,
    has,
    is_empty,
    none_of,
    padded_record,
    put,
)
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.masks import LANES, MaskArray, load, repeated, store
from gridwright_solvers.sudoku.rating.board import (
    CELL_VECTORS,
    LOWEST_RATING,
    NOTHING,
    SEEN_CELLS,
    Board,
    Boards,
    Indices,
    Step,
    conclude,
    strike,
    withdraw,
)
from gridwright_solvers.sudoku.rating.implications import (
    CANDIDATES,
    IN_CELLS,
    IN_UNITS,
    LONGEST,
    ON,
    SURCHARGE,
    UNKNOWN,
    Graph,
    Trail,
    Workspaces,
    count_implied,
    follow,
    link,
    number_candidates,
    propose_fact,
    widened,
    write_branch,
    write_fact,
)
from gridwright_solvers.sudoku.rating.reach import (
    BLOCK,
    REACH,
    assume_all,
    choose_block,
    peers_of,
    spread,
)
from gridwright_solvers.sudoku.rating.techniques import Technique
from gridwright_solvers.sudoku.rating.y_cycles import NODES, mark_y_cycles

_NO_CHAINS = -1
_SAME_SURCHARGE = np.searchsorted(SURCHARGE, SURCHARGE[[*range(LONGEST + 1), -1, -1]], "right") - 1
"""[length]: the longest that has the same surcharge."""
_FORMS = (
    (IN_UNITS, Technique.X_CHAIN.value, Technique.X_CYCLE.value),
    (IN_CELLS, _NO_CHAINS, Technique.Y_CYCLE.value),
    (IN_CELLS | IN_UNITS, Technique.FORCING_CHAIN.value, Technique.MIXED_CYCLE.value),
)

LEADS = padded_record(
    ("reach", REACH),
    ("ended", SMALL_BITSET, CANDIDATES),  # [index]: the victims with a chain to `ends[index]`
    ("seen", np.int16, (2, CELL_VECTORS * LANES)),  # [ON or not, cell]: digits of a cycle's facts
    ("nodes", NODES),
    ("ends", np.uint16, CANDIDATES + 1),  # the numbers at which a victim's chain ends
    ("shortest", np.int16, CANDIDATES),  # [number]: the length of the chain that removes it
    ("on_cycle", np.int8, CANDIDATES),  # [candidate]: whether it may lie on a cycle with a victim
)
Leads: TypeAlias = Any


@kernel
def find_chains(space: Workspaces, records: Workspaces, boards: Boards, waiting: Indices) -> None:
    graph, trail, leads = space[0].graph, space[0].trail, records[0]
    for index in waiting:
        board = boards[index]
        number_candidates(graph, board)
        leads.reach.first = NOTHING
        for kinds, chain, cycle in _FORMS:
            longest = _longest_to_win(board.step, cycle)
            if not longest:
                continue
            if chain == _NO_CHAINS and not mark_y_cycles(board, leads.nodes, leads.on_cycle):
                continue
            link(graph, kinds, False)
            if chain != _NO_CHAINS:
                # What a cycle removes, a chain of its form removes too: no chains, no cycles.
                if not _find_leads(leads, graph, longest + 2):
                    continue
                _forcing_chain(board, graph, trail, leads, chain)
            _cycles(board, graph, trail, leads, cycle)


@routine
def _longest_to_win(step: Step, technique: int) -> int:
    """The most facts with which this technique beats the step proposed so far; 0 if it cannot."""
    if not step.rating:
        return LONGEST
    longest, best = 0, (step.rating, step.proof_size - 1)
    for length in range(4, LONGEST + 1, 2):
        if (LOWEST_RATING[technique] + SURCHARGE[length], length) >= best:
            break
        longest = length
    return longest


@routine
def _find_leads(leads: Leads, graph: Graph, longest: int) -> bool:
    """Fill in `shortest` and `on_cycle`. False if there is no chain of up to `longest` facts.

    A chain read backwards and negated is a chain too, so half of it is enough to follow. It shows
    as a candidate that the assumption turns both on and off. Cycles need the whole of it, though,
    and are not sifted on a board of several blocks.
    """
    reach, found = leads.reach, False
    for index in range(CANDIDATES):
        leads.shortest[index], leads.on_cycle[index] = UNKNOWN, graph.size > BLOCK
    for first in range(0, graph.size, BLOCK):
        if reach.first != first:
            choose_block(reach, graph, first)
        assume_all(reach, graph, True)
        known = victims = none_of(reach.own[0])
        depth, growing = 2, True
        while growing and depth < longest:
            growing, early, late = spread(reach, graph)
            for length, clashes in ((2 * depth, early), (2 * depth + 2, late)):
                if length <= longest and not is_empty(clashes):
                    found, victims = True, clashes
                    longest = min(longest, _longest_of_interest(graph, length))
                for assumption in each_member(clashes & ~known):
                    leads.shortest[first + assumption] = length
                known |= clashes
            depth += 2
        if found and graph.size <= BLOCK:
            _find_cycle_leads(leads, graph, victims)
    return found


@inline
def _longest_of_interest(graph: Graph, length: int) -> int:
    """With a chain of this length in hand, how long that of a winning cycle's victim can be."""
    return length if graph.kinds & IN_CELLS else _SAME_SURCHARGE[length] + 2


@routine
def _find_cycle_leads(leads: Leads, graph: Graph, victims: Bitset) -> None:
    """A cycle's victim sees both ends of its chain, and each is on exactly if the other is off.

    In a mixed cycle that beats the shortest chain, they see each other. A candidate that is on in
    the cycle follows from one end and leads back to it, and turns the other end off.
    """
    reach, count, is_mixed = leads.reach, 0, graph.kinds & IN_CELLS
    for index in range(graph.linked_size):
        number = graph.linked[index]
        ended = reach.on[number] & peers_of(reach, graph, number) & victims
        leads.ends[count] = number
        put(leads.ended[count], ended)
        count += not is_empty(ended)
    for i in range(count):
        end = leads.ends[i]
        rivals = peers_of(reach, graph, end) if is_mixed else copy_of(reach.off[end])
        for j in range(count):
            other = widened(leads.ends[j])
            if is_empty(rivals & reach.own[other]) | is_empty(leads.ended[i] & leads.ended[j]):
                continue
            for index in range(count_implied(graph, 2 * other)):
                if has(reach.on[end], graph.implies[2 * other, index] >> 1):
                    for number in each_member(reach.on[end] & reach.off[other]):
                        leads.on_cycle[graph.candidate[number]] |= has(reach.on[number], end)


@routine
def _forcing_chain(board: Board, graph: Graph, trail: Trail, leads: Leads, technique: int) -> None:
    """Propose the first candidate with the shortest chain, if that wins.

    Its trail goes half as far as the chain that it beats, which decides among chains of one length.
    """
    length = beaten = _longest_to_win(board.step, technique) + 2
    victim = NOTHING
    for number in range(graph.size):
        if leads.shortest[number] < length:
            victim, length, beaten = number, leads.shortest[number], length
    if victim == NOTHING:
        return
    follow(graph, trail, 2 * victim + ON, min(beaten // 2, length), NOTHING)
    index = 0
    while trail.length[trail.facts[index]] + trail.length[trail.facts[index] ^ 1] - 1 > length:
        index += 1
    fact = widened(trail.facts[index])
    withdraw(board.step)
    write_branch(board.step, graph, trail, fact, fact)
    back = fact ^ 1
    while back != trail.facts[0]:
        back = trail.cause[back]
        write_fact(board.step, graph, back ^ 1)
    propose_fact(board, graph, 2 * victim)
    conclude(board.step, technique, SURCHARGE[length])


@routine
def _cycles(board: Board, graph: Graph, trail: Trail, leads: Leads, technique: int) -> None:
    longest = _longest_to_win(board.step, technique)
    for index in range(graph.linked_size):
        number = widened(graph.linked[index])
        if longest < 4 or not leads.on_cycle[graph.candidate[number]]:
            continue
        follow(graph, trail, 2 * number + ON, longest - 1, NOTHING)
        # Links work both ways, so the opposites of what "off" implies lead to "on".
        for i in range(count_implied(graph, 2 * number)):
            closing = widened(graph.implies[2 * number, i] ^ 1)
            for j in range(count_implied(graph, closing ^ 1)):
                last = widened(graph.implies[closing ^ 1, j] ^ 1)
                length = trail.length[last] + 1
                if 4 <= length <= longest and _has_victims(
                    board, graph, trail, leads.seen, last, closing
                ):
                    withdraw(board.step)
                    write_branch(board.step, graph, trail, last, last)
                    write_fact(board.step, graph, closing)
                    for cell in range(81):
                        strike(board, cell, leads.seen[0, cell] & leads.seen[ON, cell])
                    conclude(board.step, technique, SURCHARGE[length])
                    longest = length - 2


@inline
def _has_victims(
    board: Board, graph: Graph, trail: Trail, seen: MaskArray, last: int, closing: int
) -> bool:
    """Fill `seen[on, cell]` with the digits of the cycle's facts that a cell outside it sees."""
    for vector in range(2 * CELL_VECTORS):
        store(seen, vector, repeated(0))
    fact = closing
    for position in range(trail.length[last] + 1):
        if position and fact == closing:
            return False  # it would cross itself
        cell, digit = divmod(graph.candidate[fact >> 1], 9)
        for vector in range(CELL_VECTORS):
            row = CELL_VECTORS * (fact & ON) + vector
            peers = load(SEEN_CELLS, CELL_VECTORS * cell + vector)
            store(seen, row, load(seen, row) | peers & repeated(1 << digit))
        fact = trail.cause[fact] if position else last
    fact, seen[0, graph.homes[closing >> 1, 0]] = last, 0
    for _ in range(trail.length[last]):
        seen[0, graph.homes[fact >> 1, 0]] = 0
        fact = trail.cause[fact]
    victims = repeated(0)
    for vector in range(CELL_VECTORS):
        both = load(seen, vector) & load(seen, CELL_VECTORS + vector)
        victims |= both & load(board.digits, vector)
    return not is_empty(victims)
