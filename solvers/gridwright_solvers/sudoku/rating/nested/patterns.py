"""The first rule inside a chain: pointing and claiming, hidden pairs, naked pairs and X-wings.

The last three are one pattern. Two constraints have two members each, and these pair off in two
other constraints, the covers. That uses up the covers, so their other members go.
"""

import numpy as np

from gridwright_solvers.accelerate.bits import popcount, trailing_zeros
from gridwright_solvers.accelerate.bitsets import (
    Bitset,
    each_member,
    is_empty,
    no_members,
    put,
)
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.sudoku.rating.geometry import CELL_AT, COLUMNS, ROWS, UNITS
from gridwright_solvers.sudoku.rating.implications import CONSTRAINTS, ON, Trail
from gridwright_solvers.sudoku.rating.nested.records import (
    HIDDEN_PAIR,
    LOCKED,
    NAKED_PAIR,
    X_WING,
    Links,
    Search,
)
from gridwright_solvers.sudoku.rating.nested.trails import remove

_CELL, _BOX, _ROW, _COLUMN = range(4)


def _partners() -> tuple[np.ndarray, np.ndarray]:
    """[form, constraint]: those that it may pair with, and the kind of their covers; how many."""
    in_unit = 81 + np.arange(9 * UNITS).reshape(UNITS, 9)
    families = [
        *((HIDDEN_PAIR, digits, _CELL) for digits in in_unit),
        *((NAKED_PAIR, CELL_AT[u], (_BOX, _COLUMN, _ROW)[u // 9]) for u in range(UNITS)),
        *((X_WING, columns, _ROW) for columns in in_unit[COLUMNS:ROWS].T),
        *((X_WING, rows, _COLUMN) for rows in in_unit[ROWS:].T),
    ]
    partners, counts = np.zeros((3, CONSTRAINTS, 24, 2), np.uint16), np.zeros((3, CONSTRAINTS), int)
    others = np.nonzero(~np.eye(9, dtype=bool))[1].reshape(9, 8)
    for form, family, kind in families:
        start = counts[form - HIDDEN_PAIR, family[0]]  # the same for the whole family
        partners[form - HIDDEN_PAIR, family, start : start + 8, 0] = family[others]
        partners[form - HIDDEN_PAIR, family, start : start + 8, 1] = kind
        counts[form - HIDDEN_PAIR, family] += 8
    return partners, counts


_PARTNERS, _PARTNER_COUNTS = _partners()


@routine
def apply_patterns(links: Links, search: Search, trail: Trail) -> bool:
    """Make all the removals of the first form that has any. False if none has."""
    narrowed = search.scratch  # a new pattern needs a constraint that has just become small
    put(narrowed, no_members())
    for index in range(search.examined, trail.size):
        if not trail.facts[index] & ON:
            for kind in range(4):
                home = links.homes[trail.facts[index] >> 1, kind]
                small = 2 <= popcount(search.left[home]) <= 3
                narrowed.words[home >> 6] |= small << (home & 63)
    live = search.alive & ~trail.sets[0]
    for form in range(LOCKED, X_WING + 1):
        for base in each_member(narrowed):
            if form == LOCKED:
                _locked(links, search, trail, live, base)
            elif popcount(search.left[base]) == 2:
                _pairs(links, search, trail, live, base, form)
        if search.head < trail.size:
            return True
    search.examined = trail.size
    return False


@inline
def _locked(links: Links, search: Search, trail: Trail, live: Bitset, base: int) -> None:
    if base < 81:
        return
    first = links.member[base, trailing_zeros(search.left[base])]
    for kind in range(_BOX, _COLUMN + 1):
        cover = links.homes[first, kind]
        outside = links.member_set[base] & ~links.member_set[cover]
        if is_empty(outside & live) and cover != base:
            victims = links.member_set[cover] & ~links.member_set[base] & live
            _strike(search, trail, victims, outside, LOCKED, base, cover)


@inline
def _pairs(links: Links, search: Search, trail: Trail, live: Bitset, base: int, form: int) -> None:
    if form == HIDDEN_PAIR and base >= 81 and links.empty[base // 9 - 9] <= 4:
        return  # the scale sees the naked pair in the other two cells instead
    for index in range(_PARTNER_COUNTS[form - HIDDEN_PAIR, base]):
        partner = _PARTNERS[form - HIDDEN_PAIR, base, index, 0]
        if search.left[partner] == search.left[base]:
            kind, covers = _PARTNERS[form - HIDDEN_PAIR, base, index, 1], no_members()
            for position in each_bit(search.left[base]):
                covers |= links.member_set[links.homes[links.member[base, position], kind]]
            bases = links.member_set[base] | links.member_set[partner]
            _strike(search, trail, covers & ~bases & live, bases & ~live, form, base, partner)


@inline
def _strike(
    search: Search, trail: Trail, victims: Bitset, premises: Bitset, form: int, a: int, b: int
) -> None:
    if not is_empty(victims):
        lemma = search.draft
        put(lemma.premises, premises)
        lemma.length, lemma.form, lemma.subject, lemma.partner = 0, form, a, b
        remove(search, trail, victims, lemma)
