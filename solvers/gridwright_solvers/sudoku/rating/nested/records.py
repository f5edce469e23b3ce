"""The tables of a position, and the records in which a search keeps its trails and lemmas."""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.bitsets import (
    BITSET,
    CAPACITY,
    include,
    no_members,
    padded_record,
    put,
)
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.sudoku.rating.board import NOTHING, Boards
from gridwright_solvers.sudoku.rating.geometry import POSITIONS_OF, UNITS
from gridwright_solvers.sudoku.rating.implications import (
    CANDIDATES,
    CONSTRAINTS,
    CONSTRAINTS_OF,
    RIVALS,
    Workspaces,
)

FACT_ROOM = 2 * CAPACITY

# How a trail is laid. Each of the first four adds a rule to the one before. `DYNAMIC + rules` is
# PATTERNS, and then a dynamic search whose own trails are laid with `rules`.
SINGLES, PATTERNS, CHAINS, MULTIPLES, DYNAMIC = range(5)

# The forms of a lemma, after the four layouts of `nets`. Its subject is a fact or a constraint.
LOCKED, HIDDEN_PAIR, NAKED_PAIR, X_WING, X_CHAIN, MIXED_CHAIN, MULTIPLE = range(4, 11)

OPEN, IS_OFF, IS_ON = range(3)
UNBEATEN = 1 << 40
"""A rank that any proof beats."""

LINKS = padded_record(
    ("rival_set", BITSET, CAPACITY),
    ("member_set", BITSET, CONSTRAINTS),
    ("candidate", np.uint16, CAPACITY),  # [number]
    ("number", np.int16, CANDIDATES),  # [candidate]: NOTHING if the board lacks it
    ("homes", np.uint16, (CAPACITY, 4)),  # [number]: its constraints; cell, box, row and column
    ("bits", np.int16, (CAPACITY, 4)),  # [number]: its position in each of them, as a set
    ("member", np.uint16, (CONSTRAINTS, 16)),  # [constraint, position]: a number
    ("rivals", np.uint16, (CAPACITY, 32)),  # [number]: those in its cell first
    ("degree", np.uint16, CAPACITY),
    ("empty", np.int16, UNITS),  # as on the board
)

LEMMA = padded_record(
    ("premises", BITSET),  # the candidates whose absence it rests on
    ("rank", np.int64),  # the lower, the sooner its removals are made
    ("found_at", np.int64),  # the search's clock, which breaks ties
    ("length", np.int64),  # 0 for a pattern
    ("fingerprint", np.int64),  # of its facts: a proof counts equal lemmas once
    ("fact", np.int64),  # its conclusion, unless it is a pattern
    ("form", np.int32),
    ("subject", np.int32),
    ("partner", np.int32),  # a pattern's second constraint
    ("known", np.int32),  # how long the trail was when it stalled
)

NESTED_TRAIL = padded_record(
    ("sets", BITSET, 2),  # [ON or not]: the numbers that have such a fact
    ("size", np.int64),
    ("clash", np.int64),  # the fact that contradicted an earlier one, or NOTHING
    ("sketch", np.int64),  # whether it has the right facts, but no proofs for its chains
    ("first_lemma", np.int64),
    ("facts", np.uint16, FACT_ROOM + 32),  # in the order of discovery; the first is the assumption
    ("cause", np.int16, FACT_ROOM),  # [on fact]: a constraint; [off fact]: a fact, or ~lemma
    ("depth", np.int16, FACT_ROOM),  # [fact]: its proof has at least this many facts
)

SEARCH = padded_record(
    # The position, and what can be concluded in it.
    ("alive", BITSET),
    ("concluded", BITSET, 2),  # [ON or not]: the numbers whose fact is in `found`
    ("wanted", BITSET, 2),  # [ON or not]: the numbers whose trail is still to be laid
    ("scratch", BITSET),
    ("reach", BITSET, (2, CAPACITY)),  # [ON or not, number]: what plain chains turn off
    ("draft", LEMMA),  # the proof that is being measured
    ("found", LEMMA, FACT_ROOM),  # [fact]: its best proof
    ("trails", NESTED_TRAIL, FACT_ROOM),  # [assumption]
    ("lemmas", LEMMA, FACT_ROOM * CAPACITY),  # of all the trails; each removes a candidate
    ("base", np.int16, CONSTRAINTS),  # [constraint]: the positions of its members
    ("base_state", np.int8, CAPACITY),  # [number]: OPEN, IS_OFF or IS_ON
    ("lemma_count", np.int64),
    ("outermost", np.int64),  # whether only the best conclusion matters
    ("best_fact", np.int64),
    ("best_rank", np.int64),
    # The trail that is being laid.
    ("laying", np.int64),  # its assumption, or NOTHING
    ("left", np.int16, CONSTRAINTS),
    ("state", np.int8, CAPACITY),
    ("head", np.int64),  # the facts before this have been followed
    ("examined", np.int64),  # those before this make no pattern
    # Scratch space.
    ("clock", np.int64),
    ("visited", np.int64, FACT_ROOM),  # [fact]: the clock at its last visit
    ("stack", np.uint16, FACT_ROOM + 1),
    ("counted", np.int64, 9 * CAPACITY),  # the fingerprints of the draft's lemmas
    ("counted_size", np.int64),
    ("cases", np.int64, 9),  # assumptions of which one must hold
    ("pairs", np.uint16, (2 * CONSTRAINTS, 2)),  # the members of constraints with two, both ways
    ("edges", np.uint16, (2 * CONSTRAINTS * 28, 2)),  # from each of those to its partner's rivals
    ("listed", np.uint16, CONSTRAINTS),  # the constraints that a rule of chains has picked out
)

Links: TypeAlias = Any
Lemma: TypeAlias = Any
Search: TypeAlias = Any


@kernel
def set_up(tables: Workspaces, searches: Workspaces, boards: Boards, index: int) -> None:
    """Make a board's position that of the outermost search. Its candidates must fit in a set."""
    links, search, board = tables[0], searches[0], boards[index]
    put(search.alive, no_members())
    for constraint in range(CONSTRAINTS):
        put(links.member_set[constraint], no_members())
        search.base[constraint] = 0
    for unit in range(UNITS):
        links.empty[unit] = board.empty[unit]
    for candidate in range(CANDIDATES):
        links.number[candidate] = NOTHING
    size = 0
    for cell in range(81):
        for digit in each_bit(board.digits[cell]):
            links.candidate[size], links.number[9 * cell + digit] = 9 * cell + digit, size
            search.base_state[size] = OPEN
            include(search.alive, size)
            for kind in range(4):
                home = CONSTRAINTS_OF[9 * cell + digit, kind]
                position = POSITIONS_OF[cell, kind - 1] if kind else digit
                links.homes[size, kind], links.bits[size, kind] = home, 1 << position
                links.member[home, position] = size
                include(links.member_set[home], size)
                search.base[home] |= 1 << position
            size += 1
    for number in range(size):
        put(links.rival_set[number], no_members())
        degree = 0
        for place in range(28):
            rival = links.number[RIVALS[links.candidate[number], place]]
            if rival != NOTHING:
                links.rivals[number, degree] = rival
                include(links.rival_set[number], rival)
                degree += 1
        links.degree[number] = degree
    search.outermost = True
    forget(search)


@inline
def forget(search: Search) -> None:
    """Drop the lemmas and conclusions of the last position, and want every trail of this one."""
    search.laying = NOTHING
    search.lemma_count, search.best_fact, search.best_rank = 0, NOTHING, UNBEATEN
    for on in range(2):
        put(search.concluded[on], no_members())
        put(search.wanted[on], search.alive)
