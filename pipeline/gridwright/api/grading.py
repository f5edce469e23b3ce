"""A model's answers, graded as `sudoku check --answer` grades them."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from gridwright.api.arguments import wrong_type
from gridwright.api.puzzles import as_puzzles, as_table, as_texts, shape_of_box, sizes_of
from gridwright.formats.puzzles.names import column_key
from gridwright.formats.puzzles.rows import to_texts
from gridwright.jobs.sudoku.check import grades
from gridwright.jobs.sudoku.columns import LEVEL, PUZZLE, SOLUTION, SPLIT
from gridwright_solvers.errors import BadInput, Undecided
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.limits import require_classic
from gridwright_solvers.sudoku.shapes import Grids, Shape, shape_of_cells


@dataclass(frozen=True)
class Grades:
    """The shares that are right: of whole answers, of all cells, and of the blanks alone."""

    graded: int
    exact_accuracy: float | None
    cell_accuracy: float | None
    blank_accuracy: float | None
    without_grid: int
    """How many answers are wrong for holding no whole grid."""
    by_level: dict[str, dict[str, Any]]
    """The first four figures for each level."""
    by_split: dict[str, dict[str, Any]]
    rows: pa.Table = field(repr=False)
    """Each puzzle with its solution, and the columns that `--answer` adds."""


def grade(puzzles: Any, answers: Any, rate: bool = False, *, box: str | None = None) -> Grades:
    """Grade one answer for each puzzle. An answer is a grid, or text that has one in it.

    An empty or garbled answer is wrong. If `puzzles` is a frame, its columns `level` and `split`
    group the accuracies. With `rate`, the levels are found by rating the puzzles. `box` is the
    shape of the boxes, such as "3x2".
    """
    if not isinstance(rate, bool):
        raise wrong_type("rate", rate, "True or False")
    frame = as_table(puzzles, sizes_of(box))
    grids = as_puzzles(frame if frame.num_columns > 1 else puzzles, shape := shape_of_box(box))
    shape = shape or shape_of_cells(grids.shape[1])
    texts = as_texts(answers, (shape.size,), "answers")
    if len(texts) != len(grids):
        raise BadInput(f"The puzzles number {len(grids):,}, and the answers {len(texts):,}.")
    columns = {PUZZLE.name: to_texts(grids), SOLUTION.name: to_texts(_solutions(grids, shape))}
    given = dict(zip(map(column_key, frame.column_names), frame.columns, strict=True))
    columns |= {name: given[name] for name in (LEVEL.name, SPLIT.name) if name in given}
    if rate:
        from gridwright.jobs.sudoku.ratings import rating_arrays

        require_classic(shape.size, "`rate`")
        columns[LEVEL.name] = rating_arrays(grids)[LEVEL.name]
    rows = pa.table(columns | grades.grade_arrays(pa.table(columns), texts, box))
    accuracies = grades.accuracies(grades.grade_counts(rows))
    return Grades(**accuracies, without_grid=rows[grades.GRID.name].null_count, rows=rows)


def _solutions(puzzles: Grids, shape: Shape) -> Grids:
    found = solving.solve(puzzles, shape)
    if not found.counts.all():
        row = found.counts.argmin()
        if not found.decided[row]:
            raise Undecided(f"The search of puzzle {row} ran out of budget.")
        raise BadInput(f"Puzzle {row} has no solution, so its answer cannot be graded.")
    return found.first
