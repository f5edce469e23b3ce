"""Plans: paths of any length, described in a few kilobytes.

A plan is a `Piece`, which lists its squares, or a `Loop`, which lays down smaller plans:

    for turn in range(loop.turns):
        for run in loop.runs:
            for copy in range(run.count + turn * run.growth):
                run.plan, moved by run.offset + turn * run.drift + copy * run.stride

Nearly every loop has one turn; more are for spirals, whose arms shrink from turn to turn.
Constructions make plans with `piece`, `chain`, `repeat` and `moved`, and reshape them with
`reshape`. Nothing here knows how a knight moves: `check.plans` decides whether a plan is a tour.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import le
from typing import NamedTuple

from gridwright_solvers.knight.board import Square, Vector, plus


class Box(NamedTuple):
    """The squares from `low` to `high` along every axis, both included."""

    low: Square
    high: Square

    @classmethod
    def around(cls, squares: Iterable[Square]) -> "Box":
        columns = list(zip(*squares, strict=True))
        return cls(tuple(map(min, columns)), tuple(map(max, columns)))

    def moved(self, offset: Vector) -> "Box":
        return Box(plus(self.low, offset), plus(self.high, offset))

    def holds(self, square: Square) -> bool:
        return self.meets(Box(square, square))

    def meets(self, other: "Box") -> bool:
        return all(map(le, self.low, other.high)) and all(map(le, other.low, self.high))


@dataclass(frozen=True)
class Piece:
    """A short path. Where detours cut a sub-board's path up, `passes` holds all of its pieces."""

    squares: tuple[Square, ...]
    passes: tuple[tuple[Square, ...], ...] = ()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.squares)

    @property
    def length(self) -> int:
        return len(self.squares)

    @property
    def first(self) -> Square:
        return self.squares[0]

    @property
    def last(self) -> Square:
        return self.squares[-1]

    @property
    def sub_board(self) -> tuple[tuple[Square, ...], ...]:
        """All the passes over the piece's sub-board, of which it may be the only one."""
        return self.passes or (self.squares,)

    @cached_property
    def box(self) -> Box:
        return Box.around(self.squares)

    @cached_property
    def steps(self) -> dict[Square, int]:
        return {square: step for step, square in enumerate(self.squares)}


class Run(NamedTuple):
    """Copies of one plan in a straight line: at least one in every turn of its loop."""

    plan: "Plan"
    offset: Vector
    count: int  # type: ignore[assignment]  # hides tuple.count, which nobody needs here
    stride: Vector
    drift: Vector
    growth: int

    def copies(self, turn: int) -> int:
        return self.count + turn * self.growth

    def place(self, turn: int, copy: int) -> Vector:
        return plus(plus(self.offset, self.drift, turn), self.stride, copy)

    def box(self, turn: int) -> Box:
        ends = self.place(turn, 0), self.place(turn, self.copies(turn) - 1)
        return Box.around(corner for end in ends for corner in self.plan.box.moved(end))


@dataclass(frozen=True)
class Loop:
    runs: tuple[Run, ...]
    turns: int = 1

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.runs, self.turns))

    def steps_before(self, turn: int) -> int:
        opening, growth = self._turn_length
        return turn * opening + turn * (turn - 1) // 2 * growth

    @cached_property
    def _turn_length(self) -> tuple[int, int]:
        """The steps of the first turn, and how many more each turn has than the one before."""
        return (
            sum(run.count * run.plan.length for run in self.runs),
            sum(run.growth * run.plan.length for run in self.runs),
        )

    @cached_property
    def length(self) -> int:
        return self.steps_before(self.turns)

    @cached_property
    def first(self) -> Square:
        return plus(self.runs[0].plan.first, self.runs[0].offset)

    @cached_property
    def last(self) -> Square:
        run, turn = self.runs[-1], self.turns - 1
        return plus(run.plan.last, run.place(turn, run.copies(turn) - 1))

    @cached_property
    def run_boxes(self) -> list[Box]:
        """The box around each run, over all turns."""
        turns = {0, self.turns - 1}
        return [Box.around(end for turn in turns for end in run.box(turn)) for run in self.runs]

    @cached_property
    def box(self) -> Box:
        return Box.around(corner for box in self.run_boxes for corner in box)


Plan = Piece | Loop


def piece(squares: Iterable[Iterable[int]]) -> Piece:
    return Piece(tuple(tuple(map(int, square)) for square in squares))


def run(
    plan: Plan,
    offset: Vector | None = None,
    count: int = 1,
    stride: Vector | None = None,
    drift: Vector | None = None,
    growth: int = 0,
) -> Run:
    """A run for `Loop`, with zeros for what is left out."""
    zero = (0,) * len(plan.first)
    offset = offset or zero
    if (only := _only_run(plan)) and only.count == 1:
        plan, offset = only.plan, plus(offset, only.offset)
    return Run(plan, offset, count, stride or zero, drift or zero, growth)


def moved(plan: Plan, offset: Vector) -> Plan:
    only = _only_run(plan) or run(plan)
    return Loop((only._replace(offset=plus(only.offset, offset)),))


def repeat(plan: Plan, count: int, stride: Vector) -> Plan | None:
    """`count` copies, each `stride` further on. No copies give None, which `chain` skips."""
    if count <= 1:
        return plan if count == 1 else None
    return Loop((run(plan, count=count, stride=stride),))


def chain(*plans: Plan | None) -> Plan:
    """One plan after another, each where it lies."""
    return Loop(tuple(_only_run(plan) or run(plan) for plan in plans if plan is not None))


def nodes(plan: Plan) -> list[Plan]:
    """Each distinct part of a plan once, every loop after the plans that it lays down."""
    seen: dict[Plan, None] = {}

    def visit(node: Plan) -> None:
        if node not in seen:
            for child in _children(node):
                visit(child)
            seen[node] = None

    visit(plan)
    return list(seen)


def _children(plan: Plan) -> Iterator[Plan]:
    return (run.plan for run in plan.runs) if isinstance(plan, Loop) else iter(())


def _only_run(plan: Plan) -> Run | None:
    """The run that a loop merely wraps. Looking through such loops keeps plans shallow."""
    if isinstance(plan, Loop) and plan.turns == len(plan.runs) == 1:
        return plan.runs[0]
    return None
