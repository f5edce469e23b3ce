"""The rules of plain chains and of multiple chains, in which each fact follows from one other.

Which candidates they remove is found for all at once, with sets. Only then is a proof sought for
each, backwards: from the opposite of the conclusion to the conclusion, or to every member of a
constraint being off. A chain that is read backwards and negated is a chain of the same length.
"""

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.bitsets import (
    CAPACITY,
    Bitset,
    copy_of,
    each_member,
    has,
    include,
    is_empty,
    no_members,
    put,
)
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.sudoku.rating.board import LOWEST_RATING
from gridwright_solvers.sudoku.rating.implications import (
    CONSTRAINTS,
    LONGEST,
    ON,
    SURCHARGE,
    Trail,
    Workspaces,
    widened,
)
from gridwright_solvers.sudoku.rating.nested.proofs import add_branch, offer, scrambled, start_draft
from gridwright_solvers.sudoku.rating.nested.records import (
    FACT_ROOM,
    MIXED_CHAIN,
    MULTIPLE,
    X_CHAIN,
    Links,
    Search,
)
from gridwright_solvers.sudoku.rating.nested.trails import note, restart
from gridwright_solvers.sudoku.rating.techniques import Technique

_X_CYCLE, _X_CHAIN, _MIXED = (
    int(LOWEST_RATING[technique])
    for technique in (Technique.X_CYCLE, Technique.X_CHAIN, Technique.FORCING_CHAIN)
)


@routine
def chain_victims(links: Links, search: Search) -> Bitset:
    """The candidates that turn themselves off.

    Leaves in `scratch` the candidates whose being off turns another on, and their `reach[0]`.
    """
    edges, growing, backwards = _first_links(links, search), True, False
    while growing:
        gained = no_members()
        for index in range(edges):
            edge = edges - 1 - index if backwards else index
            near = search.reach[0, search.edges[edge, 0]]
            far = search.reach[0, search.edges[edge, 1]]
            gained |= far & ~near
            put(near, near | far)
        growing, backwards = not is_empty(gained), not backwards
    victims = no_members()
    for number in each_member(search.scratch):
        victims |= search.reach[0, number] & links.rival_set[number]
    return victims & search.alive


@inline
def _first_links(links: Links, search: Search) -> int:
    """Start each `reach[0]` one link long, and count the `edges` that will extend it."""
    count, linked = 0, search.scratch
    for constraint in range(CONSTRAINTS):
        search.listed[count] = constraint
        count += popcount(search.base[constraint]) == 2
    put(linked, no_members())
    for index in range(2 * count):
        constraint = search.listed[index >> 1]
        positions = search.base[constraint]
        positions &= positions - (index & 1)  # its first member, and then its second
        number = links.member[constraint, trailing_zeros(positions)]
        search.pairs[index, 0] = search.pairs[index ^ 1, 1] = number
        include(linked, number)
        put(search.reach[0, number], no_members())
    edges = 0
    for index in range(2 * count):  # `number` is off, so `partner` is on, so its rivals are off
        number, partner = search.pairs[index, 0], search.pairs[index, 1]
        put(search.reach[0, number], search.reach[0, number] | links.rival_set[partner])
        for rival in each_member(links.rival_set[partner] & linked):
            search.edges[edges, 0], search.edges[edges, 1] = number, rival
            edges += rival != number
    return edges


@routine
def multiple_victims(links: Links, search: Search) -> tuple[Bitset, int]:
    """After `chain_victims`: what every member of some constraint turns off.

    Also returns how many constraints have such victims, and puts them in `listed`.
    """
    for number in each_member(search.alive):
        reach = copy_of(links.rival_set[number])
        for rival in each_member(reach & search.scratch):
            reach |= search.reach[0, rival]
        put(search.reach[ON, number], reach)
    victims, count = no_members(), 0
    for constraint in range(CONSTRAINTS):
        positions = search.base[constraint]
        if popcount(positions) < 3:
            continue
        first = links.member[constraint, trailing_zeros(positions)]
        if popcount(search.base[links.homes[first, 0]]) > 2:  # the quirk that `nets` describes
            common = copy_of(search.alive)
            for position in each_bit(positions):
                common &= search.reach[ON, links.member[constraint, position]]
            victims |= common
            search.listed[count] = constraint
            count += not is_empty(common)
    return victims, count


@routine
def prove_victims(links: Links, search: Search, victims: Bitset, constraints: int) -> None:
    """Offer a chain for each victim, or a multiple chain if some `constraints` are listed.

    A candidate whose cell holds nothing else but victims may have a shorter proof that it is on.
    """
    put(search.scratch, victims)
    cells = no_members()
    for number in each_member(victims):
        cells |= links.member_set[links.homes[number, 0]]
    for number in each_member(cells & search.alive):
        mates = links.member_set[links.homes[number, 0]] & links.rival_set[number] & search.alive
        for on in each_bit(has(search.scratch, number) | is_empty(mates & ~victims) << ON):
            if constraints:
                _offer_multiple(links, search, 2 * number + on, constraints)
            else:
                for form in range(X_CHAIN, MIXED_CHAIN + 1):
                    _offer_chain(links, search, 2 * number + on, form)


@kernel
def lay_plain_trail(tables: Workspaces, searches: Workspaces, start: int, one_digit: bool) -> None:
    """Lay the chains from a fact again, as the first search's trail 0, for an explanation."""
    _follow(tables[0], searches[0], searches[0].trails[0], start, one_digit)


@routine
def _follow(links: Links, search: Search, trail: Trail, start: int, one_digit: bool) -> bool:
    """Lay the shortest chains from a fact. True if they stop because they reach its opposite."""
    restart(trail, start)
    head = 0
    while head < trail.size:
        fact = widened(trail.facts[head])
        number, depth = fact >> 1, trail.depth[fact] + 1
        if fact & ON:
            news = links.rival_set[number] & search.alive & ~trail.sets[0]
            if one_digit:
                news &= ~links.member_set[links.homes[number, 0]]
            for kind in range(4):
                if is_empty(news):
                    break
                members = links.member_set[links.homes[number, kind]]
                for rival in each_member(news & members):
                    note(trail, 2 * rival, fact, depth)
                news &= ~members
        else:
            for kind in range(1 if one_digit else 0, 4):
                home = links.homes[number, kind]
                others = search.base[home] ^ links.bits[number, kind]
                if popcount(others) == 1:
                    partner = links.member[home, trailing_zeros(others)]
                    if not has(trail.sets[ON], partner):
                        note(trail, 2 * partner + ON, home, depth)
        if has(trail.sets[~start & ON], start >> 1):
            return True
        head += 1
    return False


@inline
def _offer_chain(links: Links, search: Search, fact: int, form: int) -> None:
    trail = search.trails[0]
    if not _follow(links, search, trail, fact ^ 1, form == X_CHAIN):
        return
    start_draft(search)
    add_branch(links, search, trail, fact)
    rating = _X_CHAIN if form == X_CHAIN else _MIXED
    if not fact & ON and _count_as_cycle(links, search, trail, fact):
        rating = _X_CYCLE
    length = search.draft.length
    rank = (rating + SURCHARGE[min(length, LONGEST)]) * FACT_ROOM + length
    offer(search, fact, rank, form, fact ^ 1)


@inline
def _count_as_cycle(links: Links, search: Search, trail: Trail, fact: int) -> bool:
    """If the chain closes without its victim, make the draft that cycle, which victims share.

    True if it is then an X-cycle or a Y-cycle.
    """
    cell, size = links.homes[fact >> 1, 0], search.draft.length - 1
    first, last = search.stack[size - 1] >> 1, search.stack[1] >> 1  # as `add_branch` left them
    if size < 5 or not has(links.rival_set[first], last):
        return False
    fingerprint, in_cells, premises = 0, 0, no_members()
    for index in range(1, size):
        link = widened(search.stack[index])
        if links.homes[link >> 1, 0] == cell:
            return False
        fingerprint += scrambled(link | ON)
        if link & ON:
            in_cells += trail.cause[link] < 81
        else:  # the scale also counts what is missing from the links that turn a candidate off
            before = search.stack[index + 1] >> 1 if index + 1 < size else last
            premises |= links.member_set[_shared_home(links, link >> 1, before)]
    draft = search.draft
    draft.length, draft.fingerprint = size - 1, fingerprint
    put(draft.premises, draft.premises | premises & ~search.alive)
    return 2 * in_cells == draft.length or _on_one_digit(links, search, size)


@inline
def _shared_home(links: Links, number: int, rival: int) -> int:
    kind = 0
    while links.homes[number, kind] != links.homes[rival, kind]:
        kind += 1
    return links.homes[number, kind]  # type: ignore[no-any-return]


@inline
def _on_one_digit(links: Links, search: Search, size: int) -> bool:
    digits = 0
    for index in range(size):
        digits |= links.bits[search.stack[index] >> 1, 0]
    return popcount(digits) == 1


@inline
def _offer_multiple(links: Links, search: Search, fact: int, constraints: int) -> None:
    trail = search.trails[0]
    _follow(links, search, trail, fact ^ 1, False)
    best, best_rank = 0, 0
    for index in range(constraints):
        constraint = widened(search.listed[index])
        members = links.member_set[constraint] & search.alive
        if is_empty(members & ~trail.sets[0]):
            length = 0
            for member in each_member(members):
                length += trail.depth[2 * member]
            first = links.member[constraint, trailing_zeros(search.base[constraint])]
            rank = (2 * length + (constraint >= 81)) * CAPACITY + first
            if rank < best_rank or not best_rank:
                best, best_rank = constraint, rank
    if best_rank:
        start_draft(search)
        put(search.draft.premises, links.member_set[best] & ~search.alive)
        for member in each_member(links.member_set[best] & search.alive):
            add_branch(links, search, trail, 2 * member)
        offer(search, fact, best_rank, MULTIPLE, best)
