"""Verifying the rows of a corpus against its settings, from their text alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import to_grids, to_mask, to_texts
from gridwright.jobs.base import Part, Stages, Summary
from gridwright.jobs.sudoku.columns import (
    CANONICAL,
    CLUES,
    ID,
    LEVEL,
    MINIMAL,
    PUZZLE,
    RATING,
    SOLUTION,
    TECHNIQUE,
    differs,
    tally,
)
from gridwright.jobs.sudoku.generate.stages import IDENTICAL, MINIMAL_UNDER_SYMMETRY, GenerateJob
from gridwright.jobs.sudoku.ratings import Checkpoint, rating_faults
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.nine.generate import draw
from gridwright_solvers.sudoku.nine.minimal import is_minimal
from gridwright_solvers.sudoku.orders.check import levels_by_singles
from gridwright_solvers.sudoku.orders.order import Order
from gridwright_solvers.sudoku.orders.symmetries import images_under, orbits_of
from gridwright_solvers.sudoku.reasons import solves
from gridwright_solvers.sudoku.shapes import Grids, shape_of_size

Flags = NDArray[np.bool_]


class _StoredRows(NamedTuple):
    table: pa.Table
    ids: NDArray[np.int64]  # what they should be, going by where the rows lie
    size: int

    def only(self, chosen: Flags | NDArray[np.intp]) -> "_StoredRows":
        places = np.arange(len(self.ids))[chosen]
        if len(places) == len(self.ids):
            return self
        return _StoredRows(self.table.take(places), self.ids[places], self.size)

    def grids(self, name: str) -> Grids:
        return to_grids(self.table[name], self.size)

    def differs(self, name: str, expected: object) -> Flags:
        return ~to_mask(pc.equal(self.table[name], pa.array(expected)))

    def fault(self, row: int, message: str) -> str:
        return f"row {self.ids[row]}, puzzle {self.table[PUZZLE.name][row]!s:.625}: {message}"

    def faults(self, wrong: Flags, message: str) -> Iterator[str]:
        return (self.fault(row, message) for row in np.flatnonzero(wrong).tolist())


def verify_part(
    job: GenerateJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterator[str]:
    seen, at_once = 0, {16: 20, 25: 1}.get(job.size, 500 if job.rate else 50_000)
    for batch in rows:
        for start in range(0, len(batch), at_once):
            part.checkpoint()
            piece = pa.table(batch.slice(start, at_once))
            yield from row_faults(job, piece, part.span.start + seen + start, part.checkpoint)
        seen += len(batch)
    if seen != len(part.span):
        yield f"it has {seen:,} rows, not {len(part.span):,}"


def row_totals(job: GenerateJob, table: str, rows: pa.RecordBatch) -> Summary:
    minimal = rows[MINIMAL.name].true_count if MINIMAL in job.table.columns else len(rows)
    levels = {"levels": tally(rows[LEVEL.name].drop_null())} if job.has_levels else {}
    return {"rows": len(rows), "clues": tally(rows[CLUES.name]), "minimal": minimal} | levels


def other_totals(job: GenerateJob, dataset: Dataset) -> Stages:
    if job.repeats == IDENTICAL and IDENTICAL not in dataset.manifest().totals:
        return {"seed": job.seed}  # the first release did not count them
    return job.repeat_totals((yield job.repeat_stages())) | {"seed": job.seed}


def row_faults(
    job: GenerateJob, table: pa.Table, first: int, checkpoint: Checkpoint = lambda: None
) -> Iterator[str]:
    """What is wrong with rows that should have the ids from `first` on."""
    rows, size = _StoredRows(table, first + np.arange(len(table)), job.size), job.size
    yield from rows.faults(rows.differs(ID.name, rows.ids), "its id is not its row's number")
    for name, lowest in ((PUZZLE.name, 0), (SOLUTION.name, 1)):
        legible = _is_legible(rows.table[name], size, lowest)
        yield from rows.faults(~legible, f"its {name} is not a {size}×{size} grid")
        rows = rows.only(legible)

    puzzles, solutions = rows.grids(PUZZLE.name), rows.grids(SOLUTION.name)
    miscounted = rows.differs(CLUES.name, np.count_nonzero(puzzles, axis=1))
    yield from rows.faults(miscounted, "its number of clues is wrong")
    solved = solves(solutions, puzzles, shape_of_size(size))
    yield from rows.faults(~solved, "its solution does not solve it")
    found = solving.solve(puzzles)
    yield from rows.faults(~found.decided, "the budget ran out before it was proven unique")
    yield from rows.faults(found.decided & (found.counts == 0), "it has no solution")
    yield from rows.faults(found.counts > 1, "it has more than one solution")

    # Nothing else means anything for a puzzle that is not unique.
    rows = rows.only(solved & found.decided & (found.counts == 1))
    yield from _derived_faults(job, rows, checkpoint)
    for order, places in job.dealt(rows.ids):
        minimality_faults = _minimality_faults if size == 9 else _claimed_minimality_faults
        yield from minimality_faults(order, rows.only(places))
        yield from _order_faults(job, order, rows.only(places))


def _is_legible(texts: pa.ChunkedArray, size: int, lowest: int) -> Flags:
    legible = to_mask(pc.equal(pc.binary_length(texts), size * size)).copy()
    sized = texts.filter(legible).combine_chunks()
    grids = to_grids(sized, size)
    # A strange character is read as a blank, so it shows when the grid is written out again.
    in_range = ((lowest <= grids) & (grids <= size)).all(axis=1)
    legible[legible] = in_range & to_mask(pc.equal(to_texts(grids), sized))
    return legible


def _derived_faults(job: GenerateJob, rows: _StoredRows, checkpoint: Checkpoint) -> Iterator[str]:
    if job.rate:
        puzzles = rows.grids(PUZZLE.name)
        for row, message in rating_faults(rows.table, puzzles, True, job.scale, checkpoint):
            yield rows.fault(row, message)
    elif job.has_levels:
        puzzles, solutions = rows.grids(PUZZLE.name), rows.grids(SOLUTION.name)
        levels = pa.array(
            levels_by_singles(puzzles, solutions, shape_of_size(job.size)), LEVEL.type
        )
        yield from rows.faults(differs(rows.table[LEVEL.name], levels), "level is wrong")
    if job.canonical:
        forms = to_texts(canonical(rows.grids(PUZZLE.name)).forms)
        yield from rows.faults(rows.differs(CANONICAL.name, forms), "its canonical form is wrong")


def _minimality_faults(order: Order, rows: _StoredRows) -> Iterator[str]:
    """At 9×9 minimality is always decided, so false is a claim too."""
    minimal = is_minimal(puzzles := rows.grids(PUZZLE.name))
    under_symmetry = is_minimal(puzzles, orbits_of(order.symmetry)) if order.symmetry else minimal
    if not order.tops_up:
        yield from rows.faults(~under_symmetry, "it has a clue to spare")
    for column, truth in ((MINIMAL, minimal), (MINIMAL_UNDER_SYMMETRY, under_symmetry)):
        if column.name in rows.table.column_names:
            yield from rows.faults(rows.differs(column.name, truth), f"{column.name} is wrong")


def _claimed_minimality_faults(order: Order, rows: _StoredRows) -> Iterator[str]:
    """At other sizes, false may only say that the proof was too long."""
    is_claimed = to_mask(rows.table[MINIMAL.name])
    claimed = rows.only(is_claimed)
    minimal, decided = solving.minimality(claimed.grids(PUZZLE.name), claimed.grids(SOLUTION.name))
    yield from claimed.faults(~decided, "the budget ran out before it was proven minimal")
    yield from claimed.faults(decided & ~minimal, "it has a clue to spare")
    if MINIMAL_UNDER_SYMMETRY.name in rows.table.column_names:
        lean = rows.only(to_mask(rows.table[MINIMAL_UNDER_SYMMETRY.name]) & ~is_claimed)
        puzzles, orbits = lean.grids(PUZZLE.name), orbits_of(order.symmetry, order.size)
        spare, undecided = np.zeros((2, len(puzzles)), np.bool_)
        for first in np.unique(orbits):
            given = puzzles[:, first] > 0
            found = solving.solve(puzzles[given] * (orbits != first))
            spare[given] |= found.decided & (found.counts < 2)
            undecided[given] |= ~found.decided
        yield from lean.faults(undecided, "the budget ran out before it was proven minimal")
        yield from lean.faults(spare, f"{MINIMAL_UNDER_SYMMETRY.name} is wrong")


def _order_faults(job: GenerateJob, order: Order, rows: _StoredRows) -> Iterator[str]:
    given = rows.grids(PUZZLE.name) > 0
    met = np.ones(len(given), np.bool_)
    if order.clues:
        met &= _within(given.sum(axis=1), *order.clues)
    if order.symmetry:
        met &= (given == given[:, images_under(order.symmetry, order.size)]).all(axis=1)
    if order.ratings:  # the stored ratings are checked against fresh ones
        met &= _within(rows.table[RATING.name].to_numpy(), *order.ratings)
    elif order.level:
        met &= to_mask(pc.equal(rows.table[LEVEL.name], order.level))
    if order.technique is not None:
        met &= to_mask(pc.equal(rows.table[TECHNIQUE.name], order.technique.label))
    yield from rows.faults(~met, f"it does not meet the order for {order}")
    if order == Order() and job.seed is not None:
        drawn = draw(job.seed, rows.ids, np.zeros_like(rows.ids)).grids
        foreign = (drawn != rows.grids(SOLUTION.name)).any(axis=1)
        yield from rows.faults(foreign, f"its grid is not the one that seed {job.seed} gives")


def _within(values: NDArray[np.number], lowest: float, highest: float) -> Flags:
    return (lowest <= values) & (values <= highest)
