"""The dynamic search: a trail for every assumption, and the best proofs that the trails allow.

A search works in the first record of its space, and runs its rules in the second. When a trail
needs a dynamic search of its own, the kernel pauses and Python runs that one record further in.
So the kernels need no recursion, and Python regains control every few milliseconds.
"""

from collections.abc import Callable
from typing import NamedTuple

from gridwright_solvers.accelerate.bitsets import (
    each_member,
    exclude,
    has,
    is_empty,
    new_records,
)
from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.sudoku.rating.board import NOTHING
from gridwright_solvers.sudoku.rating.implications import ON, Workspaces
from gridwright_solvers.sudoku.rating.nested.patterns import apply_patterns
from gridwright_solvers.sudoku.rating.nested.plain import (
    chain_victims,
    multiple_victims,
    prove_victims,
)
from gridwright_solvers.sudoku.rating.nested.proofs import offer_cases, offer_contradiction
from gridwright_solvers.sudoku.rating.nested.records import (
    CHAINS,
    DYNAMIC,
    LINKS,
    MULTIPLES,
    PATTERNS,
    SEARCH,
    Search,
)
from gridwright_solvers.sudoku.rating.nested.trails import (
    adopt,
    begin,
    descend,
    spread,
    turn_off,
)


class Space(NamedTuple):
    tables: Workspaces
    searches: Workspaces
    """One for each depth, from this one inwards."""

    @classmethod
    def new(cls) -> "Space":
        return cls(new_records(1, LINKS), new_records(3, SEARCH))


def find_proofs(space: Space, rules: int, checkpoint: Callable[[], object]) -> None:
    """Search a position. Few trails end up in a proof, so those with chains are sketched first."""
    lay_wanted(space, rules, checkpoint, sketch=rules in (CHAINS, MULTIPLES))
    if _weigh_cases(*space):
        lay_wanted(space, rules, checkpoint)
        _weigh_cases(*space)


def lay_wanted(
    space: Space, rules: int, checkpoint: Callable[[], object] = lambda: None, sketch: bool = False
) -> None:
    """Lay the trails that the search wants, and offer their contradictions.

    A `sketch` leaves out the proofs of chains, unless it ends in a contradiction.
    """
    checkpoint()
    while _lay_until_paused(*space, rules, sketch):
        find_proofs(Space(space.tables, space.searches[1:]), rules - DYNAMIC, checkpoint)


@kernel
def _weigh_cases(tables: Workspaces, searches: Workspaces) -> bool:
    """Offer what several trails have in common. True if that wants some sketches laid in full."""
    search = searches[0]
    offer_cases(tables[0], search)
    return not is_empty(search.wanted[0] | search.wanted[ON])


@kernel
def _lay_until_paused(tables: Workspaces, searches: Workspaces, rules: int, sketch: bool) -> bool:
    links, search, inner = tables[0], searches[0], searches[1]
    while search.laying != NOTHING or _begin_next(search, sketch):
        trail = search.trails[search.laying]
        if search.head == trail.size:  # it has stalled, and the last rule has had its turn
            if rules >= CHAINS:
                adopt(links, search, trail, inner)
            if search.head == trail.size:
                search.laying = NOTHING
        elif spread(links, search, trail):
            if trail.sketch:
                begin(search, search.laying, False)
            else:
                offer_contradiction(links, search, search.laying)
                search.laying = NOTHING
        elif rules >= PATTERNS and not apply_patterns(links, search, trail) and rules >= CHAINS:
            descend(inner, search, trail)
            if rules >= DYNAMIC:
                return True
            victims, constraints = chain_victims(links, inner), 0
            if rules == MULTIPLES and is_empty(victims):
                victims, constraints = multiple_victims(links, inner)
            if trail.sketch:
                turn_off(search, trail, victims, 0)
            else:
                prove_victims(links, inner, victims, constraints)
    return False


@inline
def _begin_next(search: Search, sketch: bool) -> bool:
    """Start the first trail that is wanted, if there is one."""
    for number in each_member(search.wanted[0] | search.wanted[ON]):
        on = has(search.wanted[ON], number)
        exclude(search.wanted[on], number)
        begin(search, 2 * number + on, sketch)
        return True
    return False
