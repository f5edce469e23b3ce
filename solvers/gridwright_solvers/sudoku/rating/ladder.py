"""The ladder of techniques. A puzzle rates as its hardest step, when the easiest is always taken.

A batch of boards climbs together. In each round, every rung is one kernel call for the boards that
found no step lower down. So a rung is compiled only when some puzzle needs it, and Python, which
is in charge between rungs, costs next to nothing per puzzle.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.rating.aligned import find_aligned
from gridwright_solvers.sudoku.rating.board import (
    Board,
    Boards,
    Indices,
    Marks,
    new_boards,
    take_steps,
)
from gridwright_solvers.sudoku.rating.bug import find_bugs
from gridwright_solvers.sudoku.rating.chains import find_chains
from gridwright_solvers.sudoku.rating.effort import effort_of
from gridwright_solvers.sudoku.rating.fish import find_fish
from gridwright_solvers.sudoku.rating.implications import new_workspace
from gridwright_solvers.sudoku.rating.intersections import find_intersections
from gridwright_solvers.sudoku.rating.nested.levels import PASSES, NestedLevels, too_open
from gridwright_solvers.sudoku.rating.nets import find_nets
from gridwright_solvers.sudoku.rating.singles import find_hidden_singles, find_naked_singles
from gridwright_solvers.sudoku.rating.subsets import find_hidden_subsets, find_naked_subsets
from gridwright_solvers.sudoku.rating.techniques import Technique
from gridwright_solvers.sudoku.rating.unique_loops import find_unique_loops
from gridwright_solvers.sudoku.rating.wings import find_wings

BATCH = 512
"""Boards that climb together: the slowest kernel gets through this many in about a second."""

MOST_STEPS = 729
"""Every step removes a candidate."""


class Rung(NamedTuple):
    easiest: Technique
    find: Callable[[Boards, Indices], None]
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
    ladder = _ladder(int(10 * min(ceiling, 2)) if in_one_go else 0, checkpoint)
    rungs = [rung for rung in ladder if rung.easiest.ratings[0] <= ceiling]
    if top is not None:
        del rungs[[rung.easiest for rung in ladder].index(top) + 1 :]
    untried = ladder[min(len(rungs), len(ladder) - 1)].easiest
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


def _ladder(hurry_to: int, checkpoint: Callable[[], object]) -> list[Rung]:
    """The rungs, easiest first. They hold scratch space, so each thread needs its own."""
    space, nested = new_workspace(), NestedLevels(checkpoint)
    return [
        Rung(Technique.LAST_CELL, partial(find_hidden_singles, hurry_to)),
        Rung(Technique.DIRECT_POINTING, partial(find_intersections, True)),
        Rung(Technique.DIRECT_HIDDEN_PAIR, partial(find_hidden_subsets, 2, True)),
        Rung(Technique.NAKED_SINGLE, find_naked_singles),
        Rung(Technique.DIRECT_HIDDEN_TRIPLE, partial(find_hidden_subsets, 3, True)),
        Rung(Technique.POINTING, partial(find_intersections, False)),
        Rung(Technique.NAKED_PAIR, partial(find_naked_subsets, 2)),
        Rung(Technique.X_WING, partial(find_fish, 2)),
        Rung(Technique.HIDDEN_PAIR, partial(find_hidden_subsets, 2, False)),
        Rung(Technique.NAKED_TRIPLE, partial(find_naked_subsets, 3)),
        Rung(Technique.SWORDFISH, partial(find_fish, 3)),
        Rung(Technique.HIDDEN_TRIPLE, partial(find_hidden_subsets, 3, False)),
        Rung(Technique.XY_WING, partial(find_wings, 2)),
        Rung(Technique.XYZ_WING, partial(find_wings, 3)),
        Rung(Technique.UNIQUE_RECTANGLE, find_unique_loops),
        Rung(Technique.NAKED_QUAD, partial(find_naked_subsets, 4)),
        Rung(Technique.JELLYFISH, partial(find_fish, 4)),
        Rung(Technique.HIDDEN_QUAD, partial(find_hidden_subsets, 4, False)),
        Rung(Technique.BUG, find_bugs),
        Rung(Technique.ALIGNED_PAIR, partial(find_aligned, 2)),
        Rung(Technique.X_CYCLE, partial(find_chains, space)),
        Rung(Technique.ALIGNED_TRIPLE, partial(find_aligned, 3)),
        Rung(Technique.NISHIO, partial(find_nets, Technique.NISHIO.value, space)),
        Rung(Technique.MULTIPLE_CHAIN, partial(find_nets, Technique.MULTIPLE_CHAIN.value, space)),
        Rung(Technique.DYNAMIC_CHAIN, partial(find_nets, Technique.DYNAMIC_CHAIN.value, space)),
        *(Rung(technique, partial(nested.find, technique)) for technique in PASSES),
    ]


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
            rung.find(boards, waiting)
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
