"""A puzzle's solution as the steps that a person would take, each with its cells and its reason."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.sudoku.rating.board import NOTHING, Board
from gridwright_solvers.sudoku.rating.chain_reasons import branches_of, chain_reason
from gridwright_solvers.sudoku.rating.ladder import Ratings, rate
from gridwright_solvers.sudoku.rating.nested.levels import PASSES
from gridwright_solvers.sudoku.rating.nested.reasons import nested_reason
from gridwright_solvers.sudoku.rating.pattern_reasons import REASONS, Pattern
from gridwright_solvers.sudoku.rating.techniques import Technique
from gridwright_solvers.sudoku.rating.words import CELL_NAMES, Candidate, cells_named, listed


class Deduction(NamedTuple):
    """One step. It either places a digit or removes candidates."""

    technique: Technique
    rating: float
    cells: list[int]
    """The cells that the reason rests on."""
    placed: Candidate | None
    removed: list[Candidate]
    reason: str

    @property
    def outcome(self) -> str:
        """`Place 5 in r1c1.` or `Remove 2 and 5 from r1c1 and r1c2; 7 from r1c2.`"""
        if self.placed:
            return f"Place {self.placed.digit} in {CELL_NAMES[self.placed.cell]}."
        digits = defaultdict(list)  # by the cells that lose them
        for digit in sorted({candidate.digit for candidate in self.removed}):
            digits[cells_named(c.cell for c in self.removed if c.digit == digit)].append(str(digit))
        losses = (f"{listed(lost)} from {cells}" for cells, lost in digits.items())
        return f"Remove {'; '.join(losses)}."

    def __str__(self) -> str:
        return f"{self.technique.label} ({self.rating:.1f}): {self.reason} {self.outcome}"


def explain(
    puzzles: NDArray[np.uint8], ceiling: float = math.inf, **options: Any
) -> tuple[Ratings, list[list[Deduction]]]:
    """As `rate`, with every puzzle's steps. Where a rating is a lower bound, they stop short."""
    steps: list[list[Deduction]] = [[] for _ in puzzles]

    def note(row: int, board: Board) -> None:
        steps[row].append(_deduction(board))

    return rate(puzzles, ceiling, note, **options), steps


def _deduction(board: Board) -> Deduction:
    step = board["step"]
    technique = Technique(step["technique"])
    placed = None if step["placed"] == NOTHING else Candidate.numbered(int(step["placed"]))
    removed = [
        Candidate(cell, digit + 1)
        for cell in step["removed"].nonzero()[0].tolist()
        for digit in each_bit(step["removed"][cell])
    ]
    if technique in REASONS:
        cells = step["roles"].nonzero()[0].tolist() or [int(step["placed"]) // 9]
        reason = REASONS[technique](Pattern.of(board))
    elif technique in PASSES:
        cells, reason = nested_reason(board)
    else:
        branches = branches_of(board)
        cells = list(dict.fromkeys(fact.cell for branch in branches for fact in branch))
        reason = chain_reason(board, technique, branches)
    return Deduction(technique, int(step["rating"]) / 10, cells, placed, removed, reason)
