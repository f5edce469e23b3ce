"""The differences between a plan's consecutive squares, found without expanding the plan."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from gridwright_solvers.knight.board import Vector, minus, plus
from gridwright_solvers.knight.plan.nodes import Loop, Piece, Plan, Run, nodes


class UnevenJunction(ValueError):
    """Two runs of a loop meet differently from turn to turn, so not always by one move."""


def differences(plan: Plan) -> Counter[Vector]:
    """How often each difference between consecutive squares occurs."""
    counts: dict[Plan, Counter[Vector]] = {}
    for node in nodes(plan):
        total = counts[node] = Counter[Vector]()
        for difference, _, times in junctions(node):
            total[difference] += times
        if isinstance(node, Loop):
            for run in node.runs:
                for difference, times in counts[run.plan].items():
                    total[difference] += times * _all_copies(run, node.turns)
    return counts[plan]


def _all_copies(run: Run, turns: int) -> int:
    return (run.copies(0) + run.copies(turns - 1)) * turns // 2


def junctions(node: Plan) -> Iterator[tuple[Vector, int, int]]:
    """The moves that a node itself adds: the difference, one step that makes it, and how many."""
    if isinstance(node, Piece):
        for step, (one, other) in enumerate(pairwise(node.squares)):
            yield minus(other, one), step, 1
        return
    for index, run in enumerate(node.runs):
        if between_copies := _all_copies(run, node.turns) - node.turns:
            turn = 0 if run.count > 1 else node.turns - 1
            step = _run_start(node, turn, index) + run.plan.length - 1
            yield minus(plus(run.plan.first, run.stride), run.plan.last), step, between_copies
        carry, following = divmod(index + 1, len(node.runs))
        if times := node.turns - carry:
            # The gap is linear in the turn: if its first and last values agree, all do.
            gap, last_gap = (_gap(run, node.runs[following], t, t + carry) for t in (0, times - 1))
            if gap != last_gap:
                raise UnevenJunction
            yield gap, _run_start(node, carry, following) - 1, times


def _gap(run: Run, following: Run, turn: int, next_turn: int) -> Vector:
    leaves = plus(run.plan.last, run.place(turn, run.copies(turn) - 1))
    return minus(plus(following.plan.first, following.place(next_turn, 0)), leaves)


def _run_start(loop: Loop, turn: int, index: int) -> int:
    before = (run.copies(turn) * run.plan.length for run in loop.runs[:index])
    return loop.steps_before(turn) + sum(before)
