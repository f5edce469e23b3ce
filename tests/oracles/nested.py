"""The levels from 9.0 from their definitions, on the pencil marks of `rating`.

`settled` is all that follows from an assumption. `proven` reads a proof from its words alone, and
checks every link of it.
"""

import re
from functools import partial
from itertools import chain, product

from tests.oracles import rating

_PATTERNS = ("pointing", "claiming", "hidden-pair", "naked-pair", "x-wing")
_NAMED_UNITS = {"row": rating.ROWS, "column": rating.COLUMNS, "box": rating.BOXES}
_FACT = r"r\dc\d is (?:not )?\d"


def candidates(marks):
    return {(cell, digit) for cell in marks for digit in marks[cell]}


def all_constraints(marks):
    return {
        frozenset(members) for c in candidates(marks) for members in rating.constraints(marks, *c)
    }


def rivals(marks, cell, digit):
    in_cell = {(cell, other) for other in marks[cell] - {digit}}
    return in_cell | {(peer, digit) for peer in rating.places(marks, rating.PEERS[cell], digit)}


def without(marks, gone):
    return {cell: {d for d in digits if (cell, d) not in gone} for cell, digits in marks.items()}


def settled(marks, fact, rules, constraints=None):
    """The candidates that an assumption leaves, or None if it ends in a contradiction.

    When singles stall, the first of the `rules` that removes anything is applied.
    """
    constraints = constraints or all_constraints(marks)
    left, gone = candidates(marks), rivals(marks, *fact[:2]) if fact[2] else {fact[:2]}
    while gone:
        left -= gone
        remaining = [members & left for members in constraints]
        if not all(remaining):
            return None
        placed = set().union(*(members for members in remaining if len(members) == 1))
        gone = left & set().union(*(rivals(marks, *single) for single in placed))
        for rule in rules:
            gone = gone or set(rule(without(marks, candidates(marks) - left | placed)))
    return left


def patterns(marks):
    return chain.from_iterable(rating.LADDER[label](_unsolved(marks)) for label in _PATTERNS)


def chains(marks):
    return rating.forcing_chains(True, marks)


def multiple_chains(marks):
    """The scale skips a constraint whose first cell has only two digits."""
    pairs = [members for members in all_constraints(marks) if len(members) == 2]

    def turned_off(start):
        on, off = {start}, set()
        while fresh := set().union(*(rivals(marks, *each) for each in on)) - off:
            off |= fresh
            on = {other for pair in pairs for one in pair & fresh for other in pair - {one}}
        return off

    reach = {candidate: turned_off(candidate) for candidate in candidates(marks)}
    for members in all_constraints(marks):
        if len(marks[min(members)[0]]) > 2:
            yield from set.intersection(*(reach[member] for member in members))


def dynamic_chains(rules, marks):
    """Whatever survives in none of the cases of a constraint, or of one candidate."""
    everything, constraints = candidates(marks), all_constraints(marks)
    left = {
        (*candidate, on): settled(marks, (*candidate, on), rules, constraints) or set()
        for candidate in everything
        for on in (True, False)
    }
    splits = [[(*member, True) for member in members] for members in constraints]
    splits += [[(*candidate, True), (*candidate, False)] for candidate in everything]
    for cases in splits:
        yield from everything.difference(*(left[case] for case in cases))


RULES = [
    [],
    [patterns],
    [patterns, chains],
    [patterns, chains, multiple_chains],
    [patterns, partial(dynamic_chains, [])],
]
"""From plain dynamic chains to the first pass of the last level."""


def _unsolved(marks):
    return {cell: digits for cell, digits in marks.items() if digits}


def proven(marks, reason, given=()):
    """The fact (cell, digit, on) that a reason proves. Any gap in it fails an assertion.

    `given` are the facts that a lemma may take from the proof around it.
    """
    text, lemmas = _lift_lemmas(reason)
    sentences = re.findall(r"If ([^.]*)\.", text)
    first, *others = branches = [_checked(marks, given, words, lemmas) for words in sentences]
    if others:
        cases = {facts[0] for facts in branches}
        constraints = rating.constraints(_narrowed(marks, given), *first[0][:2])
        complete = [{(*member, True) for member in members} for members in constraints]
        assert any(cases >= needed for needed in [*complete, {first[0], _opposite(first[0])}])
        (conclusion,) = {facts[-1] for facts in branches}
        return conclusion
    left = _narrowed(marks, [*given, *first])
    if empty := re.search(r"leaves no digit for (.*)", text):
        assert not left[_cells(empty[1])[0]]
    elif empty := re.search(r"leaves no place for (\d) in (.*)", text):
        assert rating.places(marks, *_units(empty[2]), int(empty[1]))
        assert not rating.places(left, *_units(empty[2]), int(empty[1]))
    else:
        assert _fact(text.rpartition("contradicts")[2]) == _opposite(first[-1])
        assert _opposite(first[-1]) in first
    return _opposite(first[0])


def _lift_lemmas(reason):
    """Put `(lemma N)` in place of each outermost square bracket, and list what these held."""
    text, lemmas, depth = "", [], 0
    for piece in re.split(r"([\[\]])", reason):
        depth -= piece == "]"
        if depth:
            lemmas[-1] += piece
        elif piece == "[":
            text += f"(lemma {len(lemmas)})"
            lemmas.append("")
        elif piece != "]":
            text += piece
        depth += piece == "["
    return text, lemmas


def _checked(marks, given, words, lemmas):
    """The facts of one branch, each of which follows from those before it as it says."""
    (assumption, _), *links = re.findall(rf"({_FACT}(?: and {_FACT})*)(?: \(([^)]*)\))?", words)
    facts = [_fact(assumption)]
    for told, why in links:
        new, earlier = [_fact(each) for each in told.split(" and ")], [*given, *facts]
        if why.startswith("lemma"):
            lemma = proven(marks, lemmas[int(why.split()[1])], earlier)
            assert all(fact == lemma or rating.follows(marks, fact, [lemma]) for fact in new)
        elif ":" in why:
            removed = _removed_by(_narrowed(marks, earlier), *why.split(": "))
            assert set(new) <= {(*gone, False) for gone in removed}
        elif why.startswith("because"):
            assert _fact(why) in facts
            assert rating.follows(marks, *new, [_fact(why)])
        else:
            latest = [fact for fact in facts if fact[2]][-1:]
            assert rating.follows(marks, *new, earlier if why else latest)
        facts += new
    assert all(digit in marks[cell] for cell, digit, _ in facts)
    return facts


def _removed_by(marks, name, words):
    """Check that a pattern is as its words say, and give all that it rules out."""
    cells, units = set(_cells(words)), _units(words)
    digits = {int(digit) for digit in re.findall(r"the (\d)", words)}
    if name == "naked pair":
        digits = {int(words[-7]), int(words[-1])}
        one, other = cells
        assert one in rating.PEERS[other]
        assert marks[one] | marks[other] <= digits
        return product(rating.PEERS[one] & rating.PEERS[other], digits)
    if name in ("pointing", "claiming"):
        base, cover = units
        assert (base in rating.BOXES) == (name == "pointing")
        assert rating.places(marks, base, *digits) <= cover
        return product(cover - base, digits)
    assert all(rating.places(marks, unit, digit) <= cells for unit in units for digit in digits)
    if name == "hidden pair":
        assert len(cells) == len(digits) == 2
        return product(cells, set(rating.DIGITS) - digits)
    covers = [line for line in rating.LINES if line & cells and line not in units]
    assert (name, len(units), len(covers)) == ("x-wing", 2, 2)
    return product((covers[0] | covers[1]) - cells, digits)


def _narrowed(marks, facts):
    return without(marks, {(cell, digit) for cell, digit, on in facts if not on})


def _cells(words):
    return [9 * int(row) + int(column) - 10 for row, column in re.findall(r"r(\d)c(\d)", words)]


def _units(words):
    named = re.findall(r"(row|column|box)s? (\d)(?: and (\d))?", words)
    return [_NAMED_UNITS[kind][int(n) - 1] for kind, *numbers in named for n in numbers if n]


def _fact(words):
    row, column, off, digit = re.search(r"r(\d)c(\d) is (not )?(\d)", words).groups()
    return 9 * int(row) + int(column) - 10, int(digit), not off


def _opposite(fact):
    return (*fact[:2], not fact[2])
