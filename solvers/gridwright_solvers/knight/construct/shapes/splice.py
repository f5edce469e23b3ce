"""Joining tours of neighbouring regions by swapping two moves for two others.

        leave ---- rejoin            leave      rejoin        the host
                               ->      |          |
        enter ---- exit              enter      exit          a closed guest

A pair of moves that allows this is a *joint*. Looking for one reads a few squares of each plan,
so its cost does not depend on the size of the regions.
"""

from collections.abc import Iterator
from itertools import islice, product
from operator import add, le
from typing import NamedTuple

from gridwright_solvers.knight.board import Board, Square, Vector, minus, plus
from gridwright_solvers.knight.plan.lookup import square_at, step_at
from gridwright_solvers.knight.plan.nodes import Box, Plan, chain, moved, repeat
from gridwright_solvers.knight.plan.reshape import spliced, starting_at, stretch

WINDOW_SIDE = 9
MOST_SQUARES_TRIED = 300


class Joint(NamedTuple):
    leave: Square
    rejoin: Square
    enter: Square
    exit: Square
    onward: bool
    """Whether the guest, entered here, is walked in its own direction."""


def joined(board: Board, host: Plan, guest: Plan, near: Box | None = None) -> Plan | None:
    """The host with a detour over the closed `guest`, leaving within `near`; None if no joint."""
    joint = next(_joints(board, host, guest, near or host.box), None)
    if joint is None:
        return None
    return spliced(host, joint.leave, joint.rejoin, starting_at(guest, joint.enter, joint.exit))


def stacked(board: Board, cycle: Plan, count: int, stride: Vector) -> Plan | None:
    """One closed tour over `count` copies of a closed tour; None if they have no joint.

    The same joint links each copy to the next, and its two moves cut every copy into two arcs.
    The tour goes out along one arc of each copy, and comes back along the other.
    """
    if count == 1:
        return cycle
    joints = _joints(board, cycle, moved(cycle, stride), cycle.box)
    joint = next((joint for joint in joints if joint.onward), None)
    if joint is None:
        return None
    cycle = starting_at(cycle, minus(joint.enter, stride))
    turn = step_at(cycle, joint.rejoin) or 0
    out, back = stretch(cycle, 0, turn), stretch(cycle, turn, cycle.length)
    assert out is not None
    assert back is not None
    zero = (0,) * board.axes
    last_back = moved(back, plus(zero, stride, count - 1))
    return chain(repeat(out, count, stride), repeat(last_back, count, minus(zero, stride)))


def _joints(board: Board, host: Plan, guest: Plan, near: Box) -> Iterator[Joint]:
    for leave in islice(_facing(near, guest.box), MOST_SQUARES_TRIED):
        step = step_at(host, leave)
        if step is None or step + 1 == host.length:
            continue
        rejoin = square_at(host, step + 1)
        exits = _landings(board, rejoin, guest.box)
        for enter in _landings(board, leave, guest.box) if exits else ():
            if (entered := step_at(guest, enter)) is None:
                continue
            for way in -1, 1:
                if (exit := square_at(guest, (entered + way) % guest.length)) in exits:
                    yield Joint(leave, rejoin, enter, exit, onward=way == -1)


def _landings(board: Board, square: Square, box: Box) -> list[Square]:
    reached = (tuple(map(add, square, leap)) for leap in board.leaps)
    return [at for at in reached if all(map(le, box.low, at)) and all(map(le, at, box.high))]


def _facing(near: Box, other: Box) -> Iterator[Square]:
    """Some squares of one box that are within a move of another."""
    spans = (
        range(max(low, other_low - 2), min(high, other_high + 2) + 1)[:WINDOW_SIDE]
        for low, high, other_low, other_high in zip(*near, *other, strict=True)
    )
    return product(*spans)
