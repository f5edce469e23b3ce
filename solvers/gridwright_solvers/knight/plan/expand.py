"""A plan's squares as an array, at the speed of memory.

The copies in a run differ by a constant, so only the first is worked out. The others come from
adding to what is already written, in blocks that stay in the processor's cache.
"""

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.knight.board import Vector, plus
from gridwright_solvers.knight.plan.nodes import Piece, Plan
from gridwright_solvers.knight.plan.reshape import stretch

Squares = NDArray[np.int64]

BLOCK_SQUARES = 32_768
MOST_BYTES = 2**62


def expand(plan: Plan, start: int = 0, stop: int | None = None, *, order: str = "C") -> Squares:
    """Steps `start` to `stop - 1`, shaped (steps, axes). Order "F" makes each column contiguous."""
    out = room_for((plan.length if stop is None else stop) - start, len(plan.first), order)
    expand_into(plan, out, start)
    return out


def room_for(length: int, axes: int, order: str) -> Squares:
    if length * axes * 8 > MOST_BYTES:
        raise MemoryError
    return np.empty((length, axes), np.int64, order="F" if order == "F" else "C")


def expand_into(plan: Plan, out: Squares, start: int) -> None:
    """Fill `out` with the steps from `start`. Memory in use is quicker to fill than fresh."""
    if part := stretch(plan, start, start + len(out)):
        _write(part, (0,) * len(plan.first), out)


def _write(plan: Plan, origin: Vector, out: Squares) -> None:
    if isinstance(plan, Piece):
        # On a torus of more than 2^62 squares round, the origin can overflow though no square does.
        np.add(plan.squares, [(at + 2**63) % 2**64 - 2**63 for at in origin], out=out)
        return
    at = 0
    for turn in range(plan.turns):
        for run in plan.runs:
            length, copies = run.plan.length, run.copies(turn)
            _write(run.plan, plus(origin, run.place(turn, 0)), out[at : at + length])
            _copy(out[at : at + copies * length], length, run.stride)
            at += copies * length


def _copy(out: Squares, length: int, stride: Vector) -> None:
    """Fill `out` with copies of its first `length` squares, each `stride` past the one before."""
    done = length
    while done < len(out):
        # Short copies are taken several at a time, and long ones a block at a time.
        back = done if done < BLOCK_SQUARES else -(-BLOCK_SQUARES // length) * length
        stop = min(2 * done, len(out)) if done < BLOCK_SQUARES else len(out)
        block = min(back, BLOCK_SQUARES)
        shift = np.array([[by * (back // length) for by in stride]], np.int64)
        if out.flags.c_contiguous:  # NumPy is slow to broadcast over rows of two or three
            shift = shift.repeat(block, axis=0)
        for start in range(done, stop, block):
            size = min(block, stop - start)
            np.add(out[start - back :][:size], shift[:size], out=out[start : start + size])
        done = stop
