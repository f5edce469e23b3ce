"""Turning a tour round a cylinder or torus. Its plan is cut where it meets the seam."""

from collections.abc import Iterator
from functools import cache

from gridwright_solvers.knight.board import Board, Vector, plus
from gridwright_solvers.knight.plan.nodes import Piece, Plan, Run, chain, moved, piece, repeat


def rolled(board: Board, plan: Plan, offset: Vector) -> Plan:
    """The plan moved along the axes that wrap. What falls off one edge comes back at the other."""
    plan = moved(plan, board.wrapped(offset))
    for axis, side in enumerate(board.sides):
        while plan.box.high[axis] >= side:
            plan = _folded(plan, axis, side)
    return plan


def _folded(plan: Plan, axis: int, side: int) -> Plan:
    """Move the squares that lie past the end of an axis back by its length."""
    back = tuple(-side * (other == axis) for other in range(len(plan.first)))

    @cache
    def fold(node: Plan, seam: int) -> Plan:
        if node.box.high[axis] < seam:
            return node
        if node.box.low[axis] >= seam:
            return moved(node, back)
        if isinstance(node, Piece):
            return piece(plus(square, back, square[axis] >= seam) for square in node.squares)
        return chain(
            *(
                repeat(moved(fold(run.plan, seam - place[axis]), place), len(copies), run.stride)
                for run in node.runs
                for copies in _alike(run, axis, seam)
                for place in [run.place(0, copies.start)]
            )
        )

    return fold(plan, side)


def _alike(run: Run, axis: int, seam: int) -> Iterator[range]:
    """A run's copies in groups that fold alike: before the seam, each one across it, past it."""
    cuts = {0, run.count}
    if pace := run.stride[axis]:
        crossings = [(seam - run.offset[axis] - corner[axis]) // pace for corner in run.plan.box]
        cuts.update(range(max(min(crossings), 0), min(max(crossings) + 2, run.count)))
    edges = sorted(cuts)
    return map(range, edges, edges[1:])
