"""The ladder of techniques. A puzzle rates as its hardest step, when the easiest is always taken.

A batch of boards climbs together. In each round, one kernel tries all the patterns, and every rung
above them is one kernel call for the boards that found no step lower down. So such a rung is
compiled only when some puzzle needs it, and Python, which is in charge between rungs, costs next
to nothing per puzzle.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bitsets import new_records
from gridwright_solvers.sudoku.rating.aligned import SURVEY, find_aligned_triples
from gridwright_solvers.sudoku.rating.board import (
    Board,
    Boards,
    Indices,
    Marks,
    new_boards,
    take_steps,
)
from gridwright_solvers.sudoku.rating.chains import LEADS, find_chains
from gridwright_solvers.sudoku.rating.effort import effort_of
from gridwright_solvers.sudoku.rating.implications import new_workspace
from gridwright_solvers.sudoku.rating.multiple_chains import CASES, find_multiple_chains
from gridwright_solvers.sudoku.rating.nested.levels import PASSES, NestedLevels, too_open
from gridwright_solvers.sudoku.rating.nets import NET, find_nets
from gridwright_solvers.sudoku.rating.patterns import PATTERN_RUNGS, SCRATCH, find_patterns
from gridwright_solvers.sudoku.rating.singles import find_hidden_singles
from gridwright_solvers.sudoku.rating.techniques import Technique

BATCH = 512
"""Boards that climb together: the slowest kernel gets through this many in about a second."""

MOST_STEPS = 729
"""Every step removes a candidate."""

LADDER = (
    Technique.LAST_CELL,
    *PATTERN_RUNGS,
    Technique.X_CYCLE,
    Technique.ALIGNED_TRIPLE,
    Technique.NISHIO,
    Technique.MULTIPLE_CHAIN,
    Technique.DYNAMIC_CHAIN,
    *PASSES,
)
"""The easiest technique of each rung, in the order in which they are tried."""

Rung: TypeAlias = Callable[[Boards, Indices], None]
"""Proposes a step for each of the listed boards that has one."""


class Ratings(NamedTuple):
    """One row for each puzzle."""

    rating: NDArray[np.float64]
    technique: NDArray[np.int8]
    """The `Technique` of the hardest step: BEYOND for a lower bound, and -1 for a full grid."""
    lower_bound: NDArray[np.bool_]
    """Whether the puzzle was left unsolved, at the ceiling or at the top of the ladder."""
    counts: NDArray[np.int16]
    """[puzzle, technique]: how many steps used it."""
    ep: NDArray[np.float64]
    """The hardest step up to the first that places a digit. NaN if the steps stop before it."""
    ed: NDArray[np.float64]
    """The first step. NaN if none was found."""
    effort: NDArray[np.float64]
    """The work of finding the steps that were taken."""


def rate(
    puzzles: NDArray[np.uint8],
    ceiling: float = math.inf,
    watch: Callable[[int, Board], None] | None = None,
    *,
    marks: Marks | None = None,
    top: Technique | None = None,
    most_steps: int = MOST_STEPS,
    checkpoint: Callable[[], object] = lambda: None,
) -> Ratings:
    """Rate puzzles (n, 81), with 0 for a blank, each of which is known to have one solution.

    A rating up to `ceiling` is what it would be without one. Work on a harder puzzle stops early,
    with a lower bound above the ceiling. Puzzles with no solution or several come to no harm, but
    their ratings mean nothing, and with several it may take minutes to try every level in vain.

    `watch` is called with a puzzle's row and its board before each step.
    `marks` are pencil marks to start from. It is enough that one solution fits them.
    `top` is the last rung to use, and `most_steps` the number of steps after which to stop.
    `checkpoint` is called between kernels, and may raise an error to end the work.
    """
    in_one_go = watch is None and most_steps == MOST_STEPS
    used = [technique for technique in LADDER if technique.ratings[0] <= ceiling]
    if top is not None:
        del used[LADDER.index(top) + 1 :]
    rungs = _rungs(used, int(10 * min(ceiling, 10)) if in_one_go else 0, checkpoint)
    untried = LADDER[min(len(used), len(LADDER) - 1)]
    batches = []
    for first in range(0, max(len(puzzles), 1), BATCH):
        rows = slice(first, first + BATCH)
        boards = new_boards(puzzles[rows], None if marks is None else marks[rows])
        for moving in _climb(boards, rungs, ceiling, most_steps, checkpoint):
            if watch:
                for index in moving.tolist():
                    watch(first + index, boards[index])
        batches.append(_ratings_of(boards, untried, ceiling, most_steps))
    return Ratings(*map(np.concatenate, zip(*batches, strict=True)))


def _rungs(used: list[Technique], hurry_to: int, checkpoint: Callable[[], object]) -> list[Rung]:
    """What climbs this much of the ladder. It holds scratch space, so each thread needs its own."""
    space, net, nested = new_workspace(), np.empty(1, NET), NestedLevels(checkpoint)
    patterns = len(PATTERN_RUNGS.keys() & used)
    lowest: Rung = partial(find_hidden_singles, hurry_to)  # which is far quicker to compile
    if patterns:
        lowest = partial(find_patterns, patterns, hurry_to, new_records(1, SCRATCH))
    rungs: dict[Technique, Rung] = {
        Technique.LAST_CELL: lowest,
        Technique.X_CYCLE: partial(find_chains, space, new_records(1, LEADS)),
        Technique.ALIGNED_TRIPLE: partial(find_aligned_triples, new_records(1, SURVEY)),
        Technique.NISHIO: partial(find_nets, Technique.NISHIO.value, space, net),
        Technique.MULTIPLE_CHAIN: partial(find_multiple_chains, space, new_records(1, CASES)),
        Technique.DYNAMIC_CHAIN: partial(find_nets, Technique.DYNAMIC_CHAIN.value, space, net),
        **{technique: partial(nested.find, technique) for technique in PASSES},
    }
    return [rungs[technique] for technique in used if technique in rungs]


def _climb(
    boards: Boards,
    rungs: list[Rung],
    ceiling: float,
    most_steps: int,
    checkpoint: Callable[[], object],
) -> Iterator[Indices]:
    """Solve the boards a step at a time. Yields those with a step proposed, before it is taken."""
    proposed, unsolved = boards["step"]["rating"], boards["unsolved"]
    climbing = np.arange(len(boards))
    for _ in range(most_steps):
        waiting = climbing
        for rung in rungs:
            checkpoint()
            rung(boards, waiting)
            waiting = waiting[(proposed[waiting] == 0) & (unsolved[waiting] > 0)]
            if not len(waiting):
                break
        climbing = climbing[proposed[climbing] > 0]
        yield climbing
        take_steps(boards, climbing)
        climbing = climbing[boards["rating"][climbing] / 10 <= ceiling]
        if not len(climbing):
            return


def _ratings_of(boards: Boards, untried: Technique, ceiling: float, most_steps: int) -> Ratings:
    """What boards that have finished climbing rate. One that is stuck needs `untried` at least."""
    rating, unsolved, counts = boards["rating"] / 10, boards["unsolved"] > 0, boards["counts"]
    stuck = unsolved & (rating <= ceiling) & (counts.sum(axis=1) < most_steps)
    bounds = np.full(stuck.sum(), untried.ratings[0])
    if untried in PASSES:
        bounds[too_open(boards[stuck])] = Technique.BEYOND.ratings[0]
    rating[stuck] = np.maximum(rating[stuck], bounds)
    technique = np.where(unsolved, Technique.BEYOND, boards["hardest"]).astype(np.int8)
    ep, ed = (np.where(unsolved & (boards[x] == 0), np.nan, boards[x] / 10) for x in ("ep", "ed"))
    return Ratings(rating, technique, unsolved, counts.copy(), ep, ed, effort_of(boards["work"]))
