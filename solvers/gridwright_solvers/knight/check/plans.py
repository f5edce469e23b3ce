"""Decides whether a plan is a tour, in a time that depends on the plan and not on the board.

Moves: a plan has only a few distinct differences between consecutive squares, in its pieces and
at its junctions. Each must be a knight's move.

Coverage: number the squares row by row, and write the square numbered k as x^k. A plan is then a
sum of powers, and a run a geometric series with a closed form. The plan covers the board once
exactly if its sum is 1 + x + ... + x^(cells - 1), which is decided with whole numbers. Where that
takes too many terms, as on odd boxes of seven axes, the two are compared at a random x instead.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise, starmap
from math import prod
from operator import attrgetter, mul
from typing import TypeVar

from gridwright_solvers.errors import Undecided
from gridwright_solvers.knight.board import Board, Square, Vector, minus, name, plus
from gridwright_solvers.knight.check.series import Residue, Series, limited
from gridwright_solvers.knight.plan.lookup import square_at
from gridwright_solvers.knight.plan.moves import UnevenJunction, junctions
from gridwright_solvers.knight.plan.nodes import Loop, Piece, Plan, Run, nodes
from gridwright_solvers.knight.request import Symmetry

Sum = TypeVar("Sum", Series, Residue)

MOST_FAULTS = 5


def faults(plan: Plan, board: Board, closed: bool = False) -> list[str]:
    """What keeps a plan from being a tour of the board; nothing if it is one."""
    if len(plan.first) != board.axes:
        return [f"The plan has {len(plan.first)} axes and the {board} board has {board.axes}."]
    if not all(corner in board for corner in plan.box):
        low, high = map(name, plan.box)
        return [f"The plan reaches from {low} to {high}, which is off the {board} board."]
    found = list(islice(_wrong_moves(plan, board), MOST_FAULTS))
    if closed and not board.leap(minus(plan.first, plan.last)):
        found.append(f"The end {name(plan.last)} is not a move from the start {name(plan.first)}.")
    return found + list(_wrong_coverage(plan, board))


def _wrong_moves(plan: Plan, board: Board) -> Iterator[str]:
    first_step = {plan: 0}
    for node in reversed(nodes(plan)):
        if isinstance(node, Loop):
            start = first_step[node]
            for run in node.runs:
                first_step.setdefault(run.plan, start)
                start += run.count * run.plan.length
        try:
            steps = [step for gap, step, _ in junctions(node) if not board.leap(gap)]
        except UnevenJunction:
            yield f"The runs of the loop at step {first_step[node]} drift apart as it turns."
            continue
        for step in (first_step[node] + within for within in steps):
            yield not_a_move(board, step, square_at(plan, step), square_at(plan, step + 1))


def not_a_move(board: Board, step: int, one: Square, other: Square) -> str:
    move = f"Step {step} to {step + 1}, from {name(one)} to {name(other)}"
    return f"{move}, is not a {board.piece}'s move."


def _wrong_coverage(plan: Plan, board: Board) -> Iterator[str]:
    if plan.length != board.square_count:
        yield f"The plan has {plan.length} steps and the board has {board.square_count} squares."
    weights = [prod(board.sides[axis + 1 :]) for axis in range(board.axes)]

    def excess(kind: type[Sum]) -> Sum:
        visits = series(plan, lambda vector: sum(map(mul, vector, weights)), kind)
        return visits - kind.of([0]).repeated(board.cells, 1)

    try:
        terms = list(islice(excess(Series).terms(), MOST_FAULTS))
    except Undecided:
        if excess(Residue).value:
            yield "Some square is visited twice or never; the plan is too intricate to say which."
        return
    for number, extra in terms:
        visits = f"is visited {extra + 1} times" if extra > 0 else "is never visited"
        yield f"The square {name(board.square(number))} {visits}."


def series(
    plan: Plan,
    number: Callable[[Vector], int],
    kind: type[Sum],
    squares: Callable[[Piece], Iterable[Square]] = attrgetter("squares"),
) -> Sum:
    """The sum of x^number(square) over the `squares` of every piece. `number` must be linear."""
    sums: dict[Plan, Sum] = {}
    work = 0
    for node in nodes(plan):
        if isinstance(node, Piece):
            sums[node] = kind.of(map(number, squares(node)))
        else:
            work = limited(work + sum(len(sums[run.plan]) for run in node.runs))
            sums[node] = kind.total(
                _run_series(sums[run.plan], run, node.turns, number) for run in node.runs
            )
    return sums[plan]


def _run_series(one: Sum, run: Run, turns: int, number: Callable[[Vector], int]) -> Sum:
    one, stride, drift = one.shifted(number(run.offset)), number(run.stride), number(run.drift)
    if not run.growth or turns == 1:
        return one.repeated(run.count, stride).repeated(turns, drift)
    # Each turn's copies are an endless line from its near end, less one from past its far end.
    near = one.repeated(turns, drift)
    far = one.shifted(run.count * stride).repeated(turns, drift + run.growth * stride)
    return (near - far).endless(stride)


def keeps_symmetry(plan: Plan, board: Board, symmetry: Symmetry) -> bool:
    """Whether a closed tour's moves, as pairs of squares, are the same set as their images."""
    rows, cols = board.sides
    last = board.cells - 1
    # The image of (row, col) is the square numbered a * row + b * col + c.
    images = {
        "half-turn": [(-cols, -1, last)],
        "quarter-turn": [(-1, cols, cols - 1)] if rows == cols else [],
        "mirror": [(cols, -1, cols - 1), (-cols, 1, board.cells - cols)],
    }
    moves = _move_series(plan, (cols, 1, 0), board.cells)
    differences = (moves - _move_series(plan, image, board.cells) for image in images[symmetry])
    return any(next(difference.terms(), None) is None for difference in differences)


def _move_series(plan: Plan, numbering: tuple[int, int, int], cells: int) -> Series:
    """The sum of one power for each move of a closed tour, from which both its squares follow."""

    def number(vector: Vector) -> int:
        return sum(map(mul, vector, numbering))

    def move(one: Square, other: Square) -> Series:
        ends = number(one) + number(other) + 2 * numbering[2]
        return Series.of([ends + 2 * cells * abs(number(one) - number(other))])

    def of_run(run: Run) -> Series:
        between = move(run.plan.last, plus(run.plan.first, run.stride))
        copies = (sums[run.plan], run.count), (between, run.count - 1)
        total = Series.total(one.repeated(count, 2 * number(run.stride)) for one, count in copies)
        return total.shifted(2 * number(run.offset))

    sums: dict[Plan, Series] = {}
    for node in nodes(plan):
        if isinstance(node, Piece):
            sums[node] = Series.total(starmap(move, pairwise(node.squares)))
        elif node.turns > 1:
            raise Undecided("The symmetry of a plan with a spiral cannot be proven.")
        else:
            ends = (Loop((run,)) for run in node.runs)
            joints = (move(one.last, other.first) for one, other in pairwise(ends))
            sums[node] = Series.total([*map(of_run, node.runs), *joints])
    return Series.total([sums[plan], move(plan.last, plan.first)])
