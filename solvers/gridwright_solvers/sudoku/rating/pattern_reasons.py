"""Why a step holds, in plain words, for the techniques that are patterns and not chains."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridwright_solvers.accelerate.bits import trailing_zeros
from gridwright_solvers.sudoku.rating import guardians
from gridwright_solvers.sudoku.rating.board import KEY, PATTERN, Board
from gridwright_solvers.sudoku.rating.geometry import CELL_AT, UNITS_OF
from gridwright_solvers.sudoku.rating.techniques import Technique
from gridwright_solvers.sudoku.rating.words import (
    CELL_NAMES,
    cells_named,
    digits_named,
    listed,
    units_named,
)


class Pattern(NamedTuple):
    """A proposed step's fields as plain Python values; see `board.STEP`."""

    marks: list[int]
    roles: list[int]
    removed: list[int]
    variant: int
    digits: int
    key_digits: int
    units: int
    key_units: int
    placed: int

    @classmethod
    def of(cls, board: Board) -> "Pattern":
        step = board["step"]
        numbers = (int(step[field]) for field in cls._fields[3:])
        by_cell = (board["digits"][:81], step["roles"], step["removed"])
        marks, roles, removed = (values.tolist() for values in by_cell)
        return cls(marks, roles, removed, *numbers)

    def cells(self, *roles: int) -> list[int]:
        return [cell for cell, role in enumerate(self.roles) if role in roles]

    def with_marks(self, role: int) -> str:
        """`r1c1 (2 or 5) and r1c4 (2 or 7)`"""
        return listed(
            f"{CELL_NAMES[cell]} ({digits_named(self.marks[cell], 'or')})"
            for cell in self.cells(role)
        )

    @property
    def target(self) -> str:
        return CELL_NAMES[self.placed // 9]

    @property
    def digit(self) -> int:
        return self.placed % 9 + 1


def _last_cell(p: Pattern) -> str:
    return f"{p.target} is the last empty cell in {units_named(p.units)}."


def _hidden_single(p: Pattern) -> str:
    return f"{p.target} is the only place for {p.digit} in {units_named(p.units)}."


def _naked_single(p: Pattern) -> str:
    return f"{p.digit} is the only digit left for {p.target}."


def _intersection(p: Pattern) -> str:
    digit, cover = digits_named(p.digits), units_named(p.key_units)
    return (
        f"The {digit} of {units_named(p.units)} must go in {cells_named(p.cells(PATTERN), 'or')}, "
        f"so it goes nowhere else in {cover}."
    )


def _direct_intersection(p: Pattern) -> str:
    base = trailing_zeros(p.units)
    unit = next(unit for unit in UNITS_OF[p.placed // 9].tolist() if unit // 9 == base // 9)
    return f"{_intersection(p)} That leaves only {p.target} for it in {units_named(1 << unit)}."


def _naked_subset(p: Pattern) -> str:
    return (
        f"{cells_named(p.cells(PATTERN))} can hold only {digits_named(p.digits)}, "
        f"so these digits go nowhere else in {units_named(p.units)}."
    )


def _hidden_subset(p: Pattern) -> str:
    return (
        f"The digits {digits_named(p.digits)} of {units_named(p.units)} fit only in "
        f"{cells_named(p.cells(PATTERN))}, so these cells hold no other digit."
    )


def _direct_hidden_subset(p: Pattern) -> str:
    return f"{_hidden_subset(p)} That leaves only {p.target} for {p.digit}."


def _fish(p: Pattern) -> str:
    return (
        f"The {digits_named(p.digits)}s of {units_named(p.units)} fit only in "
        f"{cells_named(p.cells(PATTERN))}. These lie in {units_named(p.key_units)}, "
        f"so {digits_named(p.digits)} goes nowhere else in those lines."
    )


def _xy_wing(p: Pattern) -> str:
    return (
        f"{p.with_marks(PATTERN)} sees {p.with_marks(KEY)}. Either way one of those two is "
        f"{digits_named(p.key_digits)}, so no cell that sees both is."
    )


def _xyz_wing(p: Pattern) -> str:
    pivot = max(p.cells(KEY), key=lambda cell: p.marks[cell].bit_count())
    return (
        f"Of {p.with_marks(KEY)}, {CELL_NAMES[pivot]} sees the other two. Whatever it holds, "
        f"one of the three is {digits_named(p.key_digits)}, so no cell that sees all three is."
    )


def _unique_loop(p: Pattern) -> str:
    return (
        f"If {cells_named(p.cells(PATTERN, KEY))} held only {digits_named(p.digits)}, these could "
        f"be swapped for a second solution. {_guardians(p)}"
    )


def _bug(p: Pattern) -> str:
    return (
        f"But for extra digits in {cells_named(p.cells(KEY))}, every empty cell would have two "
        "digits, each with two places in every unit, which gives two solutions or none. "
        f"{_guardians(p)}"
    )


def _guardians(p: Pattern) -> str:
    rescue = f"So {cells_named(p.cells(KEY), 'or')} is {digits_named(p.key_digits, 'or')}"
    if p.variant == guardians.ONE_GUARDIAN:
        return f"{rescue}."
    if p.variant == guardians.ONE_EXTRA:
        return f"{rescue}, and no cell that sees them all is."
    unit = units_named(p.units)
    if p.variant == guardians.LOCKED_DIGIT:
        return (
            f"So {_own_extras(p)}, and the other of the two is {digits_named(_locked_digit(p))}, "
            f"which has no third place in {unit}."
        )
    others = p.cells(guardians.SUBSET)
    if p.variant == guardians.NAKED_SUBSET:
        digits = np.bitwise_or.reduce([p.key_digits, *(p.marks[cell] for cell in others)])
        return (
            f"{rescue}. Together with {cells_named(others)}, that cell uses up "
            f"{digits_named(digits)} in {unit}."
        )
    return (
        f"{rescue}. The digits {digits_named(_confined(p, guardians.SUBSET))} of {unit} then fit "
        f"only in the other of the two and in {cells_named(others)}, which leaves no room there "
        "for other digits."
    )


def _locked_digit(p: Pattern) -> int:
    confined = _confined(p, KEY) & p.digits
    return confined & -confined


def _own_extras(p: Pattern) -> str:
    """`r4c9 is 5 or r6c9 is 4`: what the step leaves each guardian beside the locked digit."""
    extras = {cell: p.marks[cell] & ~p.removed[cell] & ~p.digits for cell in p.cells(KEY)}
    cases = (f"{CELL_NAMES[cell]} is {digits_named(own, 'or')}" for cell, own in extras.items())
    return ", or ".join(cases)


def _confined(p: Pattern, role: int) -> int:
    """The digits, extras aside, that the unit has only in guardians and cells of this role."""
    inside = outside = 0
    for cell in CELL_AT[trailing_zeros(p.units)].tolist():
        if p.roles[cell] in (KEY, role):
            inside |= p.marks[cell]
        else:
            outside |= p.marks[cell]
    return inside & ~outside & ~p.key_digits


def _aligned(p: Pattern) -> str:
    doomed = (
        f"{digits_named(p.removed[cell], 'or')} in {CELL_NAMES[cell]}"
        for cell in p.cells(KEY)
        if p.removed[cell]
    )
    return (
        f"Try every way to fill {p.with_marks(KEY)}. Each with {listed(doomed, 'or')} repeats a "
        f"digit in a unit, or leaves none for one of {p.with_marks(PATTERN)}."
    )


REASONS: dict[Technique, Callable[[Pattern], str]] = {
    Technique.LAST_CELL: _last_cell,
    Technique.HIDDEN_SINGLE: _hidden_single,
    Technique.DIRECT_POINTING: _direct_intersection,
    Technique.DIRECT_CLAIMING: _direct_intersection,
    Technique.DIRECT_HIDDEN_PAIR: _direct_hidden_subset,
    Technique.NAKED_SINGLE: _naked_single,
    Technique.DIRECT_HIDDEN_TRIPLE: _direct_hidden_subset,
    Technique.POINTING: _intersection,
    Technique.CLAIMING: _intersection,
    Technique.NAKED_PAIR: _naked_subset,
    Technique.X_WING: _fish,
    Technique.HIDDEN_PAIR: _hidden_subset,
    Technique.NAKED_TRIPLE: _naked_subset,
    Technique.SWORDFISH: _fish,
    Technique.HIDDEN_TRIPLE: _hidden_subset,
    Technique.XY_WING: _xy_wing,
    Technique.XYZ_WING: _xyz_wing,
    Technique.UNIQUE_RECTANGLE: _unique_loop,
    Technique.UNIQUE_LOOP: _unique_loop,
    Technique.NAKED_QUAD: _naked_subset,
    Technique.JELLYFISH: _fish,
    Technique.HIDDEN_QUAD: _hidden_subset,
    Technique.BUG: _bug,
    Technique.ALIGNED_PAIR: _aligned,
    Technique.ALIGNED_TRIPLE: _aligned,
}
