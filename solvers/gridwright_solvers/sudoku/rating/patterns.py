"""The rungs below the chains. Each takes so little time that one kernel climbs them all."""

from typing import Any

import numpy as np

from gridwright_solvers.accelerate.bitsets import padded_record
from gridwright_solvers.accelerate.jit import kernel, routine
from gridwright_solvers.accelerate.masks import LANES
from gridwright_solvers.sudoku.rating.aligned import SURVEY, aligned_pair
from gridwright_solvers.sudoku.rating.board import Board, Boards, Indices, take_step
from gridwright_solvers.sudoku.rating.bug import bug
from gridwright_solvers.sudoku.rating.fish import fish
from gridwright_solvers.sudoku.rating.implications import Workspaces
from gridwright_solvers.sudoku.rating.intersections import intersection
from gridwright_solvers.sudoku.rating.locked_sets import SIEVE_VECTORS
from gridwright_solvers.sudoku.rating.singles import hidden_single, naked_single
from gridwright_solvers.sudoku.rating.subsets import hidden_subset, naked_subset
from gridwright_solvers.sudoku.rating.techniques import Technique
from gridwright_solvers.sudoku.rating.unique_loops import LONGEST_LOOP, STAGE, unique_loop
from gridwright_solvers.sudoku.rating.wings import PIVOTS, find_pivots, wing

_INTERSECTION, _HIDDEN, _SINGLE, _NAKED, _FISH, _WING, _LOOP, _BUG, _ALIGNED = range(9)

PATTERN_RUNGS = {
    Technique.DIRECT_POINTING: (_INTERSECTION, 1, True),
    Technique.DIRECT_HIDDEN_PAIR: (_HIDDEN, 2, True),
    Technique.NAKED_SINGLE: (_SINGLE, 1, True),
    Technique.DIRECT_HIDDEN_TRIPLE: (_HIDDEN, 3, True),
    Technique.POINTING: (_INTERSECTION, 1, False),
    Technique.NAKED_PAIR: (_NAKED, 2, False),
    Technique.X_WING: (_FISH, 2, False),
    Technique.HIDDEN_PAIR: (_HIDDEN, 2, False),
    Technique.NAKED_TRIPLE: (_NAKED, 3, False),
    Technique.SWORDFISH: (_FISH, 3, False),
    Technique.HIDDEN_TRIPLE: (_HIDDEN, 3, False),
    Technique.XY_WING: (_WING, 2, False),
    Technique.XYZ_WING: (_WING, 3, False),
    Technique.UNIQUE_RECTANGLE: (_LOOP, 0, False),
    Technique.NAKED_QUAD: (_NAKED, 4, False),
    Technique.JELLYFISH: (_FISH, 4, False),
    Technique.HIDDEN_QUAD: (_HIDDEN, 4, False),
    Technique.BUG: (_BUG, 0, False),
    Technique.ALIGNED_PAIR: (_ALIGNED, 2, False),
}
"""Each rung's easiest technique: its family, its size, and whether it places a digit."""

_RUNGS = np.array(list(PATTERN_RUNGS.values()))

SCRATCH = padded_record(
    ("sieve", np.int16, (SIEVE_VECTORS, LANES)),
    ("pivots", PIVOTS),
    ("survey", SURVEY),
    ("triads", np.int16, 54),
    ("extras", np.int64, 81),
    ("stages", STAGE, LONGEST_LOOP + 1),
)


@kernel
def find_patterns(
    rungs: int, hurry_to: int, scratch: Workspaces, boards: Boards, waiting: Indices
) -> None:
    """Try hidden singles and the first `rungs`. Steps up to `hurry_to` tenths are taken at once."""
    for index in waiting:
        board = boards[index]
        while _easiest(board, scratch[0], rungs) and board.step.rating <= hurry_to:
            take_step(board)


@routine
def _easiest(board: Board, scratch: Any, rungs: int) -> bool:
    if hidden_single(board):
        return True
    for rung in range(rungs if board.unsolved else 0):
        family, size, direct = _RUNGS[rung, 0], _RUNGS[rung, 1], _RUNGS[rung, 2] != 0
        if family == _INTERSECTION:
            found = intersection(board, scratch.triads, direct)
        elif family == _HIDDEN:
            found = hidden_subset(board, scratch.sieve, size, direct)
        elif family == _SINGLE:
            found = naked_single(board)
        elif family == _NAKED:
            found = naked_subset(board, scratch.sieve, size)
        elif family == _FISH:
            found = fish(board, scratch.sieve, size)
        elif family == _WING:
            if size == 2:  # the rungs above use the same list
                find_pivots(board, scratch.pivots)
            found = wing(board, scratch.pivots, size)
        elif family == _LOOP:
            found = unique_loop(board, scratch.stages)
        elif family == _BUG:
            found = bug(board, scratch.extras)
        else:
            found = scratch.pivots.count > 0 and aligned_pair(board, scratch.survey)
        if found:
            return True
    return False
