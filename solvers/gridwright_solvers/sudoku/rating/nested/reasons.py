"""Why a step of these levels holds, in plain words.

A step keeps only the outline of its proof. Its trails are laid again here, and so are those of each
lemma, in the position that the lemma was found in. A lemma's proof stands in square brackets.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from gridwright_solvers.accelerate.bitsets import fill, members_of
from gridwright_solvers.sudoku.rating.board import BOARD, Board
from gridwright_solvers.sudoku.rating.chain_reasons import Fact
from gridwright_solvers.sudoku.rating.geometry import CELL_AT
from gridwright_solvers.sudoku.rating.implications import ON, Trail
from gridwright_solvers.sudoku.rating.nested.plain import lay_plain_trail
from gridwright_solvers.sudoku.rating.nested.records import (
    DYNAMIC,
    HIDDEN_PAIR,
    LOCKED,
    MIXED_CHAIN,
    MULTIPLE,
    NAKED_PAIR,
    X_CHAIN,
    Lemma,
    set_up,
)
from gridwright_solvers.sudoku.rating.nested.search import Space, lay_wanted
from gridwright_solvers.sudoku.rating.nets import CONTRADICTION, EACH_DIGIT, EACH_PLACE, ON_OR_OFF
from gridwright_solvers.sudoku.rating.words import (
    CELL_NAMES,
    UNIT_NAMES,
    Candidate,
    cells_named,
    digits_named,
    listed,
    units_named,
)


class Outline(NamedTuple):
    """Enough to find a proof again."""

    marks: tuple[int, ...]
    rules: int
    form: int
    constraint: int
    """The one that gives the cases, or that is left with no member; unused by the other forms."""
    assumption: Fact | None
    conclusion: Fact


class Link(NamedTuple):
    fact: Fact
    why: Fact | str | Outline
    """The placement that rules it out, the words for a single or a pattern, or a lemma."""


def nested_reason(board: Board) -> tuple[list[int], str]:
    """The cells that the proposed step's proof names, and the proof."""
    teller, step = _Teller(board), board["step"]
    rules, subject, fact = step["proof"][:3].tolist()
    marks = tuple(board["digits"][:81].tolist())
    teller.enter(marks)
    reason = teller.tell(teller.outline(marks, rules, int(step["variant"]), subject, fact))
    return list(teller.cells), reason


class _Teller:
    def __init__(self, board: Board) -> None:
        self._boards = np.zeros(1, BOARD)
        self._boards["empty"] = board["empty"]
        self._space = Space.new()
        self._links, self._search = self._space.tables[0], self._space.searches[0]
        self.cells: dict[int, None] = {}

    def enter(self, marks: tuple[int, ...]) -> None:
        """Number the candidates of a position, and forget the trails of the last."""
        self._boards["digits"][:, :81] = marks
        set_up(*self._space, self._boards, 0)

    def outline(
        self, marks: tuple[int, ...], rules: int, form: int, subject: int, fact: int
    ) -> Outline:
        assumption = None if form in (EACH_DIGIT, EACH_PLACE, MULTIPLE) else self._named(subject)
        return Outline(marks, rules, form, subject, assumption, self._named(fact))

    def tell(self, proof: Outline) -> str:
        self.enter(proof.marks)
        opening, branches, ending = self._parts(proof)  # before a lemma takes over the space
        return " ".join(filter(None, [opening, *map(self._told, branches), ending]))

    def _parts(self, proof: Outline) -> tuple[str, list[list[Link]], str]:
        goal = self._numbered(proof.conclusion)
        if proof.form in (X_CHAIN, MIXED_CHAIN, MULTIPLE):
            lay_plain_trail(*self._space, goal ^ 1, proof.form == X_CHAIN)
            trail = self._search["trails"][0]
            if proof.form != MULTIPLE:
                return "", [self._branch(proof, trail, [goal])], _contradicts(proof.conclusion)
            goals = [2 * member for member in self._members(proof.constraint)]
            return "", [self._branch(proof, trail, goals)], _exhausted(proof.constraint)
        if proof.assumption is None:
            cases = [2 * member + ON for member in self._members(proof.constraint)]
            opening = _cases(proof.constraint, [self._named(case) for case in cases])
        else:
            cases = [self._numbered(proof.assumption)]
            cases += [cases[0] ^ 1] * (proof.form == ON_OR_OFF)
            opening = f"Either {proof.assumption} or it is not."
        for on, wanted in enumerate(self._search["wanted"]):
            fill(wanted, (case >> 1 for case in cases if case & ON == on))
        lay_wanted(self._space, proof.rules)
        trails = [self._search["trails"][case] for case in cases]
        if proof.form != CONTRADICTION:
            return opening, [self._branch(proof, trail, [goal]) for trail in trails], ""
        clash = int(trails[0]["clash"])
        branch = self._branch(proof, trails[0], [clash, clash ^ 1])
        return "", [branch], _contradicts(self._named(clash))

    def _branch(self, proof: Outline, trail: Trail, goals: list[int]) -> list[Link]:
        """The part of a trail that the goals depend on, from the assumption on."""
        assumption, *facts = trail["facts"][: trail["size"]].tolist()
        needed, links = set(goals), []
        for fact in reversed([*facts, int(trail["clash"])]):
            if fact in needed:
                why, parents = self._cause(proof, trail, fact)
                links.append(Link(self._named(fact), why))
                needed.update(parents)
        return [Link(self._named(assumption), ""), *reversed(links)]

    def _cause(
        self, proof: Outline, trail: Trail, fact: int
    ) -> tuple[Fact | str | Outline, list[int]]:
        cause = int(trail["cause"][fact])
        if fact & ON:
            why = "its last digit" if cause < 81 else f"the last place in {_unit_of(cause)}"
            return why, [2 * member for member in self._members(cause) if member != fact >> 1]
        if cause >= 0:
            return self._named(cause), [cause]
        lemma = self._search["lemmas"][trail["first_lemma"] + ~cause]
        parents = [2 * number for number in members_of(lemma["premises"])]
        marks = list(proof.marks)
        for cell, digit, _ in map(self._named, trail["facts"][: lemma["known"]].tolist()):
            marks[cell] &= ~(1 << digit - 1)
        if not lemma["length"]:
            return _pattern(lemma, marks), parents
        form, subject, conclusion = (int(lemma[name]) for name in ("form", "subject", "fact"))
        return self.outline(tuple(marks), proof.rules - DYNAMIC, form, subject, conclusion), parents

    def _told(self, branch: list[Link]) -> str:
        self.cells.update((link.fact.cell, None) for link in branch)
        links = ", ".join(self._links_told(branch)) or "that is the conclusion"
        return f"If {branch[0].fact}, then {links}."

    def _links_told(self, branch: list[Link]) -> Iterator[str]:
        latest = branch[0].fact
        for (why, _), run in groupby(branch[1:], lambda link: (link.why, link.fact.on and link)):
            facts = [link.fact for link in run]
            together = " and ".join(map(str, facts))
            if isinstance(why, Fact):
                yield from (
                    f"{fact}{'' if why == latest else f' (because {why})'}" for fact in facts
                )
            elif isinstance(why, Outline):
                so = f" So {why.conclusion}." if why.conclusion.on else ""
                yield f"{together} [{self.tell(why)}{so}]"
            else:
                yield f"{together} ({why})"
            latest = facts[0] if facts[0].on else latest

    def _members(self, constraint: int) -> list[int]:
        return members_of(self._links["member_set"][constraint])

    def _named(self, fact: int) -> Fact:
        return Fact(*Candidate.numbered(int(self._links["candidate"][fact >> 1])), bool(fact & ON))

    def _numbered(self, fact: Fact) -> int:
        return 2 * int(self._links["number"][9 * fact.cell + fact.digit - 1]) + fact.on


def _unit_of(constraint: int) -> str:
    return UNIT_NAMES[constraint // 9 - 9]


def _contradicts(fact: Fact) -> str:
    return f'But that contradicts "{fact._replace(on=not fact.on)}".'


def _exhausted(constraint: int) -> str:
    if constraint < 81:
        return f"But that leaves no digit for {CELL_NAMES[constraint]}."
    return f"But that leaves no place for {constraint % 9 + 1} in {_unit_of(constraint)}."


def _cases(constraint: int, cases: list[Fact]) -> str:
    if constraint < 81:
        return f"{CELL_NAMES[constraint]} is {listed((str(case.digit) for case in cases), 'or')}."
    cells = cells_named((case.cell for case in cases), "or")
    return f"The {cases[0].digit} of {_unit_of(constraint)} goes in {cells}."


def _pattern(lemma: Lemma, marks: list[int]) -> str:
    one, other = sorted([int(lemma["subject"]), int(lemma["partner"])])
    if lemma["form"] == NAKED_PAIR:
        return f"naked pair: {cells_named([one, other])} hold {digits_named(marks[one])}"
    digit, units = one % 9, {one // 9 - 9, other // 9 - 9}
    if lemma["form"] == LOCKED:
        name = "pointing" if lemma["subject"] == one else "claiming"
        base, cover = _unit_of(int(lemma["subject"])), _unit_of(int(lemma["partner"]))
        return f"{name}: the {digit + 1} of {base} lies in {cover}"
    places = {cell for unit in units for cell in CELL_AT[unit].tolist() if marks[cell] >> digit & 1}
    where = (
        f"{units_named(sum(1 << unit for unit in units))} fit only in {cells_named(sorted(places))}"
    )
    if lemma["form"] == HIDDEN_PAIR:
        return f"hidden pair: the {digit + 1} and the {other % 9 + 1} of {where}"
    return f"x-wing: the {digit + 1}s of {where}"
