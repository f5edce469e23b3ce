"""What follows from an assumption by singles, and how lemmas add to that."""

from gridwright_solvers.accelerate.bits import trailing_zeros
from gridwright_solvers.accelerate.bitsets import (
    CAPACITY,
    Bitset,
    each_member,
    include,
    is_empty,
    no_members,
    put,
)
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.rating.board import NOTHING
from gridwright_solvers.sudoku.rating.implications import CONSTRAINTS, ON, Trail, widened
from gridwright_solvers.sudoku.rating.nested.records import (
    IS_OFF,
    IS_ON,
    Lemma,
    Links,
    Search,
    forget,
)


@inline
def restart(trail: Trail, assumption: int) -> None:
    put(trail.sets[0], no_members())
    put(trail.sets[ON], no_members())
    trail.size, trail.clash = 0, NOTHING
    note(trail, assumption, 0, 1)


@inline
def note(trail: Trail, fact: int, cause: int, depth: int) -> None:
    trail.facts[trail.size], trail.cause[fact], trail.depth[fact] = fact, cause, depth
    trail.size += 1
    include(trail.sets[fact & ON], fact >> 1)


@routine
def begin(search: Search, assumption: int, sketch: bool) -> None:
    """Start the trail of an assumption."""
    trail = search.trails[assumption]
    restart(trail, assumption)
    trail.sketch, trail.first_lemma = sketch, search.lemma_count
    for constraint in range(CONSTRAINTS):
        search.left[constraint] = search.base[constraint]
    for number in range(CAPACITY):
        search.state[number] = search.base_state[number]
    search.state[assumption >> 1] = IS_OFF + (assumption & ON)
    search.laying, search.head, search.examined = assumption, 0, 0


@routine
def spread(links: Links, search: Search, trail: Trail) -> bool:
    """Follow singles breadth first, placements before removals. True at a contradiction."""
    while search.head < trail.size:
        fact, placements = trail.facts[search.head], trail.size
        search.head += 1
        if not fact & ON:
            if _turn_last_ones_on(links, search, trail, fact):
                return True
        elif search.head == 1:  # any other placement was followed as soon as it was found
            placements = 0
        for index in range(placements, trail.size):
            if _turn_rivals_off(links, search, trail, trail.facts[index]):
                return True
    return False


@inline
def _turn_last_ones_on(links: Links, search: Search, trail: Trail, fact: int) -> bool:
    for kind in range(4):
        home = links.homes[fact >> 1, kind]
        left = search.left[home] ^ links.bits[fact >> 1, kind]
        search.left[home] = left
        if left and not left & left - 1:
            last = links.member[home, trailing_zeros(left)]
            if search.state[last] != IS_ON and _clashes(
                search, trail, 2 * last + ON, home, trail.depth[fact] + 1
            ):
                return True
    return False


@inline
def _turn_rivals_off(links: Links, search: Search, trail: Trail, fact: int) -> bool:
    first = end = trail.size
    for index in range(links.degree[fact >> 1]):  # gathered first, which needs no branches
        rival = links.rivals[fact >> 1, index]
        trail.facts[end] = 2 * rival
        end += search.state[rival] != IS_OFF
    for index in range(first, end):
        if _clashes(search, trail, widened(trail.facts[index]), fact, trail.depth[fact] + 1):
            return True
    return False


@inline
def _clashes(search: Search, trail: Trail, fact: int, cause: int, depth: int) -> bool:
    """Add a new fact to the trail, unless its opposite is there."""
    if search.state[fact >> 1]:
        trail.clash, trail.cause[fact], trail.depth[fact] = fact, cause, depth
        return True
    search.state[fact >> 1] = IS_OFF + (fact & ON)
    note(trail, fact, cause, depth)
    return False


@routine
def descend(inner: Search, search: Search, trail: Trail) -> None:
    """Make what a stalled trail has left the position of an inner search."""
    put(inner.alive, search.alive & ~(trail.sets[0] | trail.sets[ON]))
    for constraint in range(CONSTRAINTS):
        inner.base[constraint] = search.left[constraint]
    for number in range(CAPACITY):
        inner.base_state[number] = search.state[number]
    forget(inner)


@routine
def remove(search: Search, trail: Trail, victims: Bitset, lemma: Lemma) -> None:
    """Turn off a lemma's victims, if it rests on the trail and any of them is news."""
    news = victims & ~trail.sets[0]
    if is_empty(news) or is_empty(lemma.premises & search.alive):
        return
    lemma.known = search.head
    search.lemmas[search.lemma_count] = lemma
    turn_off(search, trail, news, ~(search.lemma_count - trail.first_lemma))
    search.lemma_count += not trail.sketch


@inline
def turn_off(search: Search, trail: Trail, victims: Bitset, cause: int) -> None:
    for number in each_member(victims):
        search.state[number] = IS_OFF
        note(trail, 2 * number, cause, 2)


@routine
def adopt(links: Links, search: Search, trail: Trail, inner: Search) -> None:
    """Make the removals that an inner search has proved, the easiest first."""
    count = 0
    for on in range(2):
        for number in each_member(inner.concluded[on]):
            fact, place = 2 * number + on, count
            while place and _precedes(inner.found[fact], inner.found[inner.stack[place - 1]]):
                inner.stack[place] = inner.stack[place - 1]
                place -= 1
            inner.stack[place] = fact
            count += 1
    for place in range(count):
        fact = inner.stack[place]
        number = fact >> 1
        put(inner.scratch, no_members())
        include(inner.scratch, number)
        victims = inner.scratch & inner.alive
        if fact & ON:
            victims = links.member_set[links.homes[number, 0]] & inner.alive & ~victims
        remove(search, trail, victims, inner.found[fact])


@inline
def _precedes(one: Lemma, other: Lemma) -> bool:
    return bool((one.rank, one.found_at) < (other.rank, other.found_at))
