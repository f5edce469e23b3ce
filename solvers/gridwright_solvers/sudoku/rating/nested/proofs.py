"""The length of a proof, and the conclusions that the trails of a search allow.

A proof has one or more branches, each a fact on some trail with all that it depends on. Its length
is the facts of each branch, plus the length of each distinct lemma that any branch uses.
"""

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.bitsets import each_member, has, include, no_members, put
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.rating.implications import ON, Trail, widened
from gridwright_solvers.sudoku.rating.nested.records import UNBEATEN, Lemma, Links, Search
from gridwright_solvers.sudoku.rating.nets import CONTRADICTION, EACH_DIGIT, EACH_PLACE, ON_OR_OFF


@inline
def start_draft(search: Search) -> None:
    put(search.draft.premises, no_members())
    search.draft.length = search.draft.fingerprint = search.counted_size = 0


@inline
def scrambled(fact: int) -> int:
    """A fact's share of a fingerprint, which is the sum of them."""
    word = (fact + 1) * 0x2545F4914F6CDD1D
    return (word ^ word >> 29) * 0x5851F42D4C957F2D


@routine
def add_branch(links: Links, search: Search, trail: Trail, goal: int) -> None:
    """Add to the draft a fact of a trail, and all that it depends on."""
    draft, premises = search.draft, no_members()
    search.clock += 1
    search.visited[trail.facts[0]] = search.clock  # the assumption depends on nothing
    size, index = _visit(search, 0, goal), 0
    while index < size:
        fact = widened(search.stack[index])
        cause = trail.cause[fact]
        draft.fingerprint += scrambled(fact)
        if fact & ON:
            premises |= links.member_set[cause]
            for position in each_bit(search.base[cause]):
                member = links.member[cause, position]
                if member != fact >> 1:
                    size = _visit(search, size, 2 * member)
        elif cause >= 0:
            size = _visit(search, size, widened(cause))
        else:
            lemma = search.lemmas[trail.first_lemma + ~cause]
            premises |= lemma.premises
            _count_once(search, lemma)
            for member in each_member(lemma.premises & search.alive):
                size = _visit(search, size, 2 * member)
        index += 1
    draft.length += size + 1
    draft.fingerprint += scrambled(widened(trail.facts[0]))
    put(draft.premises, draft.premises | premises & ~search.alive)


@inline
def _visit(search: Search, size: int, fact: int) -> int:
    """Push a fact that has not been met yet, and return the size of the stack."""
    search.stack[size] = fact
    is_new = int(search.visited[fact] != search.clock)
    search.visited[fact] = search.clock
    return size + is_new


@inline
def _count_once(search: Search, lemma: Lemma) -> None:
    if not lemma.length:
        return
    for index in range(search.counted_size):
        if search.counted[index] == lemma.fingerprint:
            return
    search.counted[search.counted_size] = lemma.fingerprint
    search.counted_size += 1
    search.draft.length += lemma.length


@inline
def _rank_to_beat(search: Search, fact: int) -> int:
    if search.outermost:
        return search.best_rank  # type: ignore[no-any-return]
    return search.found[fact].rank if has(search.concluded[fact & ON], fact >> 1) else UNBEATEN


@routine
def offer(search: Search, fact: int, rank: int, form: int, subject: int) -> None:
    """Keep the draft as the proof of a fact, if it is the best so far."""
    if rank < _rank_to_beat(search, fact):
        draft = search.draft
        draft.fact, draft.rank, draft.form, draft.subject = fact, rank, form, subject
        draft.found_at = search.clock
        search.found[fact] = draft
        include(search.concluded[fact & ON], fact >> 1)
        search.best_fact, search.best_rank = fact, rank


@routine
def offer_contradiction(links: Links, search: Search, assumption: int) -> None:
    trail = search.trails[assumption]
    start_draft(search)
    add_branch(links, search, trail, trail.clash)
    add_branch(links, search, trail, trail.clash ^ 1)
    rank = 4 * search.draft.length + CONTRADICTION
    offer(search, assumption ^ 1, rank, CONTRADICTION, assumption)


@routine
def offer_cases(links: Links, search: Search) -> None:
    """Offer what follows whether a candidate is on or off, or from each member of a constraint."""
    for number in each_member(search.alive):
        if popcount(search.base[links.homes[number, 0]]) > 2:
            search.cases[0], search.cases[1] = 2 * number + ON, 2 * number
            _offer_common_facts(links, search, 2, ON_OR_OFF, 2 * number + ON)
        for kind in range(4):
            home = widened(links.homes[number, kind])
            if links.member[home, trailing_zeros(search.base[home])] == number:
                count = 0
                for position in each_bit(search.base[home]):
                    search.cases[count] = 2 * links.member[home, position] + ON
                    count += 1
                _offer_common_facts(links, search, count, EACH_PLACE if kind else EACH_DIGIT, home)


@routine
def _offer_common_facts(links: Links, search: Search, count: int, form: int, subject: int) -> None:
    """Where a sketch stands in the way of a proof that might win, it is marked as wanted."""
    for on in range(ON, -1, -1):
        common = ~no_members()
        for case in range(count):
            common &= search.trails[search.cases[case]].sets[on]
        for number in each_member(common):
            fact, least, sketches = 2 * number + on, 0, 0
            for case in range(count):
                trail = search.trails[search.cases[case]]
                least += 1 if trail.sketch else trail.depth[fact]
                sketches += trail.sketch
            longest = (_rank_to_beat(search, fact) - form - 1) // 4
            if least > longest:
                continue
            start_draft(search)
            for case in range(count):
                trail = search.trails[search.cases[case]]
                if not trail.sketch and search.draft.length <= longest:
                    add_branch(links, search, trail, fact)
            if not sketches:
                if form != ON_OR_OFF:
                    cases = links.member_set[subject]
                    put(search.draft.premises, search.draft.premises | cases & ~search.alive)
                offer(search, fact, 4 * search.draft.length + form, form, subject)
            elif search.draft.length + sketches <= longest:
                for case in range(count):
                    if search.trails[search.cases[case]].sketch:
                        include(search.wanted[search.cases[case] & ON], search.cases[case] >> 1)
