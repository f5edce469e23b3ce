"""Aligned pair and triple exclusion: try every way to fill two or three cells.

A way is ruled out if it repeats a digit in a unit, or takes all the digits of a witness, which is
a cell that sees all of them. A candidate that occurs in no way that is left goes.
"""

from typing import Any, TypeAlias

import numpy as np

from gridwright_solvers.accelerate.bits import lowest_bit, popcount
from gridwright_solvers.accelerate.bitsets import padded_record
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.masks import (
    LANES,
    Masks,
    in_every_lane,
    lanes_with_any,
    load,
    padded,
    repeated,
    store,
    where_any,
    without_lowest,
)
from gridwright_solvers.sudoku.rating.board import (
    CELL_VECTORS,
    KEY,
    PATTERN,
    SEEN_CELLS,
    Board,
    Boards,
    Indices,
    conclude,
    strike,
    withdraw,
)
from gridwright_solvers.sudoku.rating.geometry import ALL_NINE, PEERS, SEES, UNIT_SET
from gridwright_solvers.sudoku.rating.techniques import Technique

MOST_WITNESSES = 64  # a puzzle with one solution has no more empty cells than that

_EACH_DIGIT = padded(np.tile(1 << np.arange(9), 3))
_THIRDS = padded(np.eye(3).repeat(9, axis=1) * ALL_NINE)

SURVEY = padded_record(
    # [witness, way to fill two cells]: the digits of a third that would leave it none
    ("fatal", np.int16, (MOST_WITNESSES, LANES)),
    ("witnesses", np.int64, MOST_WITNESSES),  # the cells with few enough digits to be one
    ("seen", np.int64, 81),  # [cell]: the set of those that it sees
    ("cells", np.int64, 81),  # the empty cells that see two or more
    ("partners", np.int64, 81),  # those that share two or more with one of them
    ("suspect", np.int8, 81),  # [cell]: whether it may be part of an exclusion
    ("size", np.int64),
)
Survey: TypeAlias = Any


@routine
def aligned_pair(board: Board, survey: Survey) -> bool:
    _survey(board, survey, 2)
    for j in range(survey.size):
        for i in range(j):
            a, b = survey.cells[i], survey.cells[j]
            witnesses = survey.seen[a] & survey.seen[b]
            if popcount(witnesses) < 2:
                continue
            kept_a = kept_b = 0
            for x in each_bit(board.digits[a]):
                left = board.digits[b] & ~(SEES[a, b] << x)
                left &= _spared(board, survey, witnesses, 1 << x)
                kept_a, kept_b = kept_a | (left != 0) << x, kept_b | left
            if kept_a != board.digits[a] or kept_b != board.digits[b]:
                _propose(board, survey, witnesses, a, kept_a)
                _propose(board, survey, witnesses, b, kept_b)
                conclude(board.step, Technique.ALIGNED_PAIR, 0)
                return True
    return False


@kernel
def find_aligned_triples(surveys: Any, boards: Boards, waiting: Indices) -> None:
    for index in waiting:
        _survey(boards[index], surveys[0], 3)
        _suspect_triples(boards[index], surveys[0])
        _keep_suspects(surveys[0])
        if _aligned_triple(boards[index], surveys[0]):
            conclude(boards[index].step, Technique.ALIGNED_TRIPLE, 0)


@routine
def _survey(board: Board, survey: Survey, size: int) -> None:
    count = survey.size = 0
    for cell in range(81):
        survey.seen[cell] = survey.suspect[cell] = 0
    for cell in range(81):
        if 2 <= popcount(board.digits[cell]) <= size and count < MOST_WITNESSES:
            survey.witnesses[count] = cell
            for peer in range(20):
                survey.seen[PEERS[cell, peer]] |= 1 << count
            count += 1
    for cell in range(81):
        survey.cells[survey.size] = cell
        survey.size += (board.digits[cell] != 0) & (popcount(survey.seen[cell]) >= 2)


@inline
def _keep_suspects(survey: Survey) -> None:
    survey.size = 0
    for cell in range(81):
        survey.cells[survey.size] = cell
        survey.size += survey.suspect[cell]


@routine
def _suspect_triples(board: Board, survey: Survey) -> None:
    """Mark the cells of every triple that excludes something, and maybe a few more.

    A cell loses a digit only if that digit leaves the other two no way to be filled.
    """
    for j in range(survey.size):
        b, partners = survey.cells[j], 0
        for i in range(j):
            survey.partners[partners] = survey.cells[i]
            partners += popcount(survey.seen[survey.cells[i]] & survey.seen[b]) >= 2
        taken_by_b = _list_ways(board, survey, b)
        for index in range(partners):
            a = survey.partners[index]
            taken_by_a = load(_EACH_DIGIT, 0) & repeated(board.digits[a])
            taken_by_a &= ~(taken_by_b & repeated(ALL_NINE * SEES[a, b]))
            fatal = taken_by_a | taken_by_b | ~where_any(taken_by_a)
            for witness in each_bit(survey.seen[a] & survey.seen[b]):
                fatal |= load(survey.fatal, witness)
            digits = in_every_lane(fatal) & ALL_NINE
            if digits:
                _suspect_thirds(board, survey, a, b, digits)


@inline
def _list_ways(board: Board, survey: Survey, cell: int) -> Masks:
    """Fill in `fatal` for the cell's witnesses, and return the digit that it takes in each lane.

    A lane is a way to fill two cells: this one with one of its first three digits, and another
    with any of the nine.
    """
    digits, taken = board.digits[cell], repeated(0)
    for third in range(3):
        taken |= load(_THIRDS, third) & repeated(lowest_bit(digits))
        digits = digits & digits - 1 or digits
    for witness in each_bit(survey.seen[cell]):
        left = repeated(board.digits[survey.witnesses[witness]]) & ~(taken | load(_EACH_DIGIT, 0))
        store(survey.fatal, witness, left & ~where_any(without_lowest(left)) | ~where_any(left))
    return taken


@routine
def _suspect_thirds(board: Board, survey: Survey, a: int, b: int, fatal: int) -> None:
    """Try the third cells that have a `fatal` digit and see two of the witnesses.

    Three cells that share just one unit have their witnesses in it, which is a case for subsets.
    """
    witnesses = survey.seen[a] & survey.seen[b]
    for vector in range(CELL_VECTORS):
        once = twice = repeated(0)
        for witness in each_bit(witnesses):
            seen = load(SEEN_CELLS, CELL_VECTORS * survey.witnesses[witness] + vector)
            once, twice = once | seen, twice | once & seen
        for lane in each_bit(lanes_with_any(twice & load(board.digits, vector) & repeated(fatal))):
            c = LANES * vector + lane
            if popcount(UNIT_SET[a] & UNIT_SET[b] & UNIT_SET[c]) == 1 or c in (a, b):
                continue
            if _excludes(board, survey, witnesses & survey.seen[c], a, b, c):
                survey.suspect[a] = survey.suspect[b] = survey.suspect[c] = True
                withdraw(board.step)


@routine
def _aligned_triple(board: Board, survey: Survey) -> bool:
    for j in range(survey.size):
        for i in range(j):
            a, b = survey.cells[i], survey.cells[j]
            shared = survey.seen[a] & survey.seen[b]
            if popcount(shared) < 2:
                continue
            # On this scale, the third cell could itself be a witness for one of the other two.
            for third in each_bit(survey.seen[a] | survey.seen[b]):
                c = survey.witnesses[third]
                witnesses = shared & survey.seen[c]
                if popcount(witnesses) < 2 or c in (a, b):
                    continue
                if _excludes(board, survey, witnesses, a, b, c):
                    return True
    return False


@routine
def _excludes(board: Board, survey: Survey, witnesses: int, a: int, b: int, c: int) -> bool:
    kept_a = kept_b = kept_c = 0
    for z in each_bit(board.digits[c]):
        for x in each_bit(board.digits[a] & ~(SEES[a, c] << z)):
            left = board.digits[b] & ~(SEES[a, b] << x | SEES[b, c] << z)
            left &= _spared(board, survey, witnesses, 1 << x | 1 << z)
            kept_a |= (left != 0) << x
            kept_b |= left
            kept_c |= (left != 0) << z
    if kept_a == board.digits[a] and kept_b == board.digits[b] and kept_c == board.digits[c]:
        return False
    for cell, kept in ((a, kept_a), (b, kept_b), (c, kept_c)):
        _propose(board, survey, witnesses, cell, kept)
    return True


@inline
def _spared(board: Board, survey: Survey, witnesses: int, taken: int) -> int:
    """The digits that one more cell may take, beside `taken`, and leave each witness a digit."""
    spared = -1
    for witness in each_bit(witnesses):
        left = board.digits[survey.witnesses[witness]] & ~taken
        spared &= 0 if left == 0 else ~left if popcount(left) == 1 else -1
    return spared


@routine
def _propose(board: Board, survey: Survey, witnesses: int, cell: int, kept: int) -> None:
    strike(board, cell, ~kept)
    board.step.roles[cell] = KEY
    for witness in each_bit(witnesses):
        board.step.roles[survey.witnesses[witness]] = PATTERN
