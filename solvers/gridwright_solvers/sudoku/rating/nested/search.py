"""The kernels: trails with every rule, for the outermost search and for the one inside it."""

from gridwright_solvers.accelerate.bitsets import each_member, is_empty
from gridwright_solvers.accelerate.jit import kernel, routine
from gridwright_solvers.sudoku.rating.board import Indices
from gridwright_solvers.sudoku.rating.implications import ON, Trail, Workspaces
from gridwright_solvers.sudoku.rating.nested.patterns import apply_patterns
from gridwright_solvers.sudoku.rating.nested.plain import (
    chain_victims,
    follow_plainly,
    multiple_victims,
    prove_victims,
)
from gridwright_solvers.sudoku.rating.nested.proofs import offer_cases, offer_contradiction
from gridwright_solvers.sudoku.rating.nested.records import (
    CHAINS,
    DYNAMIC,
    IS_OFF,
    MULTIPLES,
    PATTERNS,
    Links,
    Search,
)
from gridwright_solvers.sudoku.rating.nested.trails import adopt, begin, descend, note, spread


@kernel
def lay_trails(
    tables: Workspaces, searches: Workspaces, assumptions: Indices, rules: int, sketch: bool
) -> None:
    """Lay trails in the first search, and offer their contradictions. The others are scratch.

    A `sketch` leaves out the proofs of chains, unless it ends in a contradiction.
    """
    links, search, inner = tables[0], searches[0], searches[1]
    for assumption in assumptions:
        trail, roughly = search.trails[assumption], sketch
        begin(search, assumption, roughly)
        while True:
            if _advance(links, search, inner, trail, rules if rules < DYNAMIC else PATTERNS):
                if not roughly:
                    offer_contradiction(links, search, assumption)
                    break
                search.lemma_count, roughly = trail.first_lemma, False
                begin(search, assumption, roughly)
                continue
            if rules >= DYNAMIC:
                descend(inner, search, trail)
                _search_within(links, inner, searches[2], rules - DYNAMIC)
                adopt(links, search, trail, inner)
            if search.head == trail.size:
                break
        if roughly:
            search.lemma_count = trail.first_lemma


@kernel
def weigh_cases(tables: Workspaces, searches: Workspaces) -> None:
    """Once the first search has every trail, offer what several of them have in common."""
    offer_cases(tables[0], searches[0])


@kernel
def lay_plain_trail(tables: Workspaces, searches: Workspaces, start: int, one_digit: bool) -> None:
    """Lay the plain chains from a fact as the first search's trail 0, for an explanation."""
    follow_plainly(tables[0], searches[0], searches[0].trails[0], start, one_digit)


@routine
def _search_within(links: Links, search: Search, inner: Search, rules: int) -> None:
    for number in each_member(search.alive):
        for assumption in range(2 * number + ON, 2 * number - 1, -1):
            begin(search, assumption, False)
            if _advance(links, search, inner, search.trails[assumption], rules):
                offer_contradiction(links, search, assumption)
    offer_cases(links, search)


@routine
def _advance(links: Links, search: Search, inner: Search, trail: Trail, rules: int) -> bool:
    """Extend a trail by the rules up to MULTIPLES until it stalls. True at a contradiction."""
    while search.head < trail.size:
        if spread(links, search, trail):
            return True
        if rules >= PATTERNS:
            apply_patterns(links, search, trail)
        if rules < CHAINS or search.head < trail.size:
            continue
        descend(inner, search, trail)
        victims, constraints = chain_victims(links, inner), 0
        if rules == MULTIPLES and is_empty(victims):
            victims, constraints = multiple_victims(links, inner)
        if trail.sketch:
            for number in each_member(victims):
                search.state[number] = IS_OFF
                note(trail, 2 * number, 0, 2)
        elif not is_empty(victims):
            prove_victims(links, inner, victims, constraints)
            adopt(links, search, trail, inner)
    return False
