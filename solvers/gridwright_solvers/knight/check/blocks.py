"""Checks a tour that is stored as blocks: each pattern once, and each block as a whole."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.knight.board import Board, minus, name
from gridwright_solvers.knight.check.coverage import (
    MOST_NAMED,
    TILE_BITS,
    Axes,
    Columns,
    Flaws,
    Integers,
    Leaper,
    Marks,
    Tiling,
    as_columns,
    equal_rows,
    scan,
    tile_and_place,
)
from gridwright_solvers.knight.check.rows import Findings, Segment
from gridwright_solvers.knight.plan.blocks import MOST_DETOURS, Pattern

MOST_SEGMENTS = 100

UNKNOWN, OFF_BOARD, EARLY, STRAY = 1, 2, 4, 8
COMPLAINTS = {
    UNKNOWN: "names no known pattern",
    OFF_BOARD: "reaches off the board",
    EARLY: "is out of order",
    STRAY: "has detours that do not fit its pattern",
}

START, STOP, FIRST = 0, 1, 2
"""A segment as a row of numbers: its start, its stop, its first square, then its last square."""


class BlockRows(NamedTuple):
    steps: Integers
    corners: Columns
    numbers: Integers
    detours: Columns


class Outlines(NamedTuple):
    """All that the place of a block needs of its pattern. A pass that it lacks has length 0."""

    room: Integers  # (patterns, axes): a corner from here on puts the block off the board
    lengths: Integers  # (patterns, passes)
    ends: Integers  # (patterns, passes, first or last, axes)

    @classmethod
    def of(cls, board: Board, patterns: Sequence[Pattern]) -> "Outlines":
        lengths = np.zeros((len(patterns), MOST_DETOURS + 1), np.int64)
        ends = np.zeros((*lengths.shape, 2, board.axes), np.int64)
        for number, passes in enumerate(patterns):
            for index, squares in enumerate(passes):
                lengths[number, index], ends[number, index] = (
                    len(squares),
                    (squares[0], squares[-1]),
                )
        room = np.array([board.sides - np.concatenate(one).max(axis=0) for one in patterns])
        return cls(room, lengths, ends)


class Laid(NamedTuple):
    flaws: Flaws
    tiles: Integers  # of the blocks' corners
    stamps: Integers  # pattern and place in the tile: blocks that share both mark the same bits
    segments: Integers


def pattern_faults(board: Board, patterns: Sequence[Pattern]) -> Iterator[str]:
    for number, passes in enumerate(patterns):
        if len(passes) > MOST_DETOURS + 1:
            yield f"Pattern {number} has {len(passes)} passes."
        for squares in passes:
            yield from (
                f"Pattern {number} holds {name(at)}, which no block has room for."
                for at in squares
                if at not in board
            )
            yield from (
                f"Pattern {number} goes from {name(one)} to {name(other)}, not a knight's move."
                for one, other in pairwise(squares)
                if not board.leap(minus(other, one))
            )


def check_blocks(
    board: Board, tiling: Tiling, patterns: Sequence[Pattern], columns: Sequence[Integers]
) -> Findings:
    """Check rows whose columns are as `plan.blocks` lays them out. The patterns must be sound."""
    steps, *others = as_columns(columns)
    numbers, *detours = others[board.axes :]
    rows, count = BlockRows(steps, tuple(others[: board.axes]), numbers, tuple(detours)), len(steps)
    segments = np.empty((count * (MOST_DETOURS + 1), FIRST + 2 * board.axes), np.int64)
    laid = Laid(np.zeros(count, np.uint8), np.empty_like(steps), np.empty_like(steps), segments)
    held = _lay(rows, Outlines.of(board, patterns), tiling.axes, board.leaper, laid)
    if laid.flaws.any():
        faults = [
            f"The block at step {step} {complaint}."
            for flaw, complaint in COMPLAINTS.items()
            for step in steps[laid.flaws & flaw > 0][:MOST_NAMED]
        ]
        return Findings(faults, [], [])
    marks, (firsts, lengths) = [], np.empty((2, count), np.int64)
    runs = _runs(laid.tiles, laid.stamps, firsts, lengths)
    for alike in equal_rows(laid.stamps[firsts[:runs]]):
        row, tiles = firsts[alike[0]], laid.tiles[firsts[alike]]
        corner = [column[row] for column in rows.corners]
        sample = scan((np.concatenate(patterns[numbers[row]]) + corner).T, tiling).marks
        shifted = tiles + (sample.tiles - tiles[0])[:, None]
        each = np.tile(lengths[alike], len(shifted)), np.repeat(sample.masks, len(alike))
        marks.append(Marks(shifted.ravel(), *each))
    return Findings(*_joined_passes(board, segments[:held].T), marks)


def _joined_passes(board: Board, passes: Integers) -> tuple[list[str], list[Segment]]:
    """`join` for many segments at once, each a column: start, stop, first square, last square."""
    passes = passes[:, np.argsort(passes[0], kind="stable")]
    (starts, stops), (firsts, lasts) = passes[:2], np.split(passes[2:], 2)
    gaps, (short, long) = np.abs(firsts[:, 1:] - lasts[:, :-1]), board.leaper
    follows = starts[1:] == stops[:-1]
    plain = (gaps == short).any(axis=0) & (gaps == long).any(axis=0) & ((gaps > 0).sum(axis=0) == 2)
    # Moves that wrap are few in kind, so they are judged one kind at a time.
    doubtful = np.flatnonzero(follows & ~plain)
    kinds, kind = np.unique(
        firsts[:, doubtful + 1] - lasts[:, doubtful], axis=1, return_inverse=True
    )
    leaps = np.array([bool(board.leap(tuple(gap))) for gap in kinds.T.tolist()], bool)
    follows[doubtful] = leaps[kind.ravel()]
    breaks = np.flatnonzero(~follows)
    if len(breaks) > MOST_SEGMENTS:
        return [f"The blocks fall apart, first after step {stops[breaks[0]] - 1}."], []
    return [], [
        Segment(
            int(starts[a]), int(stops[b]), tuple(firsts[:, a].tolist()), tuple(lasts[:, b].tolist())
        )
        for a, b in zip([0, *(breaks + 1)], [*breaks, -1], strict=True)
    ]


@kernel
def _lay(rows: BlockRows, outlines: Outlines, axes: Axes, leaper: Leaper, laid: Laid) -> int:
    """Fill `laid`, and count its segments. A pass that plainly continues one is joined to it."""
    held = 0
    for row in range(len(rows.steps)):
        laid.flaws[row] = _flaws(rows, row, outlines)
        if laid.flaws[row]:
            continue
        number, step = rows.numbers[row], rows.steps[row]
        laid.tiles[row], place = tile_and_place(rows.corners, row, axes)
        laid.stamps[row] = number << TILE_BITS | place
        for index in range(MOST_DETOURS + 1):
            if not outlines.lengths[number, index]:
                break
            if index:
                step += rows.detours[index - 1][row]
            ends, segment = outlines.ends[number, index], laid.segments[held]
            segment[START] = step
            for axis in range(len(axes)):
                segment[FIRST + axis] = rows.corners[axis][row] + ends[0, axis]
            if held and _continues(laid.segments[held - 1], segment, len(axes), leaper):
                segment = laid.segments[held - 1]
            else:
                held += 1
            segment[STOP] = step = step + outlines.lengths[number, index]
            for axis in range(len(axes)):
                segment[FIRST + len(axes) + axis] = rows.corners[axis][row] + ends[1, axis]
    return held


@kernel
def _runs(tiles: Integers, stamps: Integers, firsts: Integers, lengths: Integers) -> int:
    """Counts the runs of like blocks in consecutive tiles. `firsts` are their lowest blocks."""
    last = -1
    for row in range(len(tiles)):
        alike = row > 0 and stamps[row] == stamps[row - 1]
        if alike and tiles[row] == tiles[firsts[last]] + lengths[last]:
            lengths[last] += 1
        elif alike and tiles[row] == tiles[firsts[last]] - 1:
            firsts[last], lengths[last] = row, lengths[last] + 1
        else:
            last += 1
            firsts[last], lengths[last] = row, 1
    return last + 1


@inline
def _flaws(rows: BlockRows, row: int, outlines: Outlines) -> int:
    number = rows.numbers[row]
    if not 0 <= number < len(outlines.room):
        return UNKNOWN
    flaws = EARLY if row and rows.steps[row] <= rows.steps[row - 1] else 0
    for axis in range(len(rows.corners)):
        if not 0 <= rows.corners[axis][row] < outlines.room[number, axis]:
            flaws |= OFF_BOARD
    for index in range(MOST_DETOURS):
        detour = rows.detours[index][row]
        if detour < 0 or (detour > 0) != (outlines.lengths[number, index + 1] > 0):
            flaws |= STRAY
    return flaws


@inline
def _continues(before: Integers, after: Integers, axes: int, leaper: Leaper) -> bool:
    """Whether a segment follows another with the next step, by a move that does not wrap."""
    total = longest = moving = 0
    for axis in range(axes):
        gap = abs(after[FIRST + axis] - before[FIRST + axes + axis])
        total, longest, moving = total + gap, max(longest, gap), moving + (gap != 0)
    is_move = moving == 2 and longest == leaper[1] and total - longest == leaper[0]
    return bool(before[STOP] == after[START]) and is_move
