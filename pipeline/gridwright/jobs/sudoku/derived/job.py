"""What the jobs share that make a dataset out of other people's puzzles of one size.

Each input row is accounted for: it gives rows of `data/`, or a row of `dropped/` with the reason.
"""

import logging
from collections.abc import Iterable
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import ReadOptions, to_grids
from gridwright.jobs import rates
from gridwright.jobs.base import Answer, Summary
from gridwright.jobs.sudoku.columns import (
    CLUES,
    MEASURES,
    PUZZLE,
    SPLIT,
    count_clues,
    rating_columns,
)
from gridwright.jobs.sudoku.derived.settings import DerivedSettings
from gridwright.jobs.sudoku.inputs.boxes import doubt_of_boxes
from gridwright.jobs.sudoku.inputs.job import ROWS_WITH_STEPS, InputJob
from gridwright.jobs.sudoku.inputs.sample import sample_puzzles
from gridwright.jobs.sudoku.inputs.settings import Inputs
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.limits import CANONICAL_SIZES, require_canonical
from gridwright_solvers.sudoku.shapes import Grids, Shape

log = logging.getLogger("gridwright")

DROPPED = "dropped"
UNUSABLE = "unusable"

SOURCE = Column("source", pa.string(), "The file that the puzzle came from", repetitive=True)
LINE = Column("line", pa.int64(), "Its line or row in that file, from 1")
UNCHECKED_SOLUTION = Column(
    "solution", pa.string(), "The input's solution, unchecked", nullable=True
)
AUTOMORPHISMS = Column("automorphisms", pa.int64(), "How many symmetries leave it as it is")
REASON = Column("reason", pa.string(), "Why the row was dropped", repetitive=True)
UNUSABLE_ERROR = Column("error", pa.string(), "What is wrong with an unusable row", nullable=True)


class DerivedJob(DerivedSettings, InputJob):
    @property
    def unasked(self) -> list[str]:
        """Ratings too, and the split unless the job makes a new one."""
        measures = (column for column in MEASURES if column.name in (self.inputs.ours or ()))
        rated = (*rating_columns(measures=False), *measures)
        usual = (c.name for c in (*rated, SPLIT) if c not in self.computed)
        return [*usual, *(name for name in super().unasked if name != SPLIT.name)]

    def default_part_rows(self) -> int:
        return ROWS_WITH_STEPS if self.carries_steps else 250_000

    def seconds_for_forms(self, puzzles: int) -> float:
        return puzzles / rates.nearest(rates.CANONICAL_FORMS, self.shape.size)

    def resolved(self, stored: Self | None) -> Self:
        job = self.surveyed(stored)
        if not (stored or self.inputs.stamp):
            if not (self.size or self.box):
                job._require_one_size()
            elif self.size and job.shape.size != self.size:
                raise BadInput(f"The input has boxes of {job.box}, and so no `size` {self.size}.")
            job.require_shape(job.inputs, self.reading)
        job.kept()  # refuses a column that is not there
        return job

    def _require_one_size(self) -> None:
        served = [size for size in self.inputs.sizes if size in CANONICAL_SIZES]
        if self.inputs.sizes and not served:
            require_canonical(self.inputs.sizes[0], f"{self.inputs.names[0]}: {self.command}")
        if len(served) > 1:
            mixed = f"The input has {_sizes(served)} puzzles, and {self.command} takes one size."
            if 9 not in served:
                raise BadInput(f"{mixed} Choose it with `size`.")
            log.info(f"{mixed} It takes 9×9, unless `size` names another.")

    def require_shape(self, inputs: Inputs, options: ReadOptions) -> None:
        """Other sizes may be mixed in, but not be all there is. Nor may boxes lie the other way."""
        name, shape = inputs.names[0], self.shape
        may_come_later = (self.size or self.box) and not inputs.is_counted
        if inputs.sizes and shape.size not in inputs.sizes and not may_come_later:
            raise BadInput(
                f"{name} has {_sizes(inputs.sizes)} puzzles, and this job is for "
                f"{_sizes([shape.size])}."
            )
        if shape.box_rows == shape.box_cols:
            return
        sample = sample_puzzles(inputs, options, shape.size)
        if not self.box:
            refuse_turned_boxes(name, sample, shape)
        elif doubt := doubt_of_boxes(name, sample, shape):
            log.warning(f"{doubt} With `box` {self.box}, they are taken for other puzzles.")

    def unusable_line(self, rows: int) -> str:
        return f"Dropped as malformed or not {_sizes([self.shape.size])}: {rows:,}."

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        rows, dropped = dataset.records(), dataset.records(DROPPED)
        errors = [f"{r['source']}:{r['line']}: {r['error']}" for r in dropped if r["error"]]
        return Answer(
            totals | {"rows": len(rows), "data": rows, "dropped": dropped},
            (f"{row['puzzle']} {row.get('split') or ''}".rstrip() for row in rows),
            [*errors, *self.describe(totals)],
        )

    def copies_of(self, originals: pa.Table, table: str, rows: pa.Table) -> dict[str, pa.Array]:
        """What a table's rows copy from the parsed rows of the input."""
        copies = {column.name: originals[column.name] for column in (SOURCE, LINE, PUZZLE)}
        if table == DATA:
            copies[UNCHECKED_SOLUTION.name] = originals["given_solution"]
            copies |= {column.name: originals[key] for key, column in self.carried.items()}
        return copies

    def columns_of(self, rows: pa.Table) -> dict[str, pa.Array]:
        """The columns of `data/` that both jobs take from usable parsed rows."""
        columns = {column.name: rows[name] for name, column in self.carried.items()}
        columns |= {column.name: rows[column.name] for column in (SOURCE, LINE, PUZZLE)}
        return columns | {
            UNCHECKED_SOLUTION.name: rows["given_solution"],
            CLUES.name: count_clues(puzzles_of(rows, self.shape.size)),
        }


def refuse_turned_boxes(name: str, sample: Grids, shape: Shape) -> None:
    """The symmetries of one shape would spoil puzzles whose boxes lie the other way."""
    if doubt := doubt_of_boxes(name, sample, shape):
        raise BadInput(f"{doubt} Say which boxes are meant, with `box` 3x2 or 2x3.")


def is_usable(rows: pa.Table, size: int = 9) -> NDArray[np.bool_]:
    return np.asarray(rows["size"].to_numpy() == size)


def puzzles_of(rows: pa.Table | pa.RecordBatch, size: int = 9, column: Column = PUZZLE) -> Grids:
    return to_grids(rows[column.name], size)


def errors_of(rows: pa.Table, size: int = 9) -> pa.Array:
    """Why each parsed row is unusable, or null."""
    other_size = pc.if_else(
        is_usable(rows, size), pa.scalar(None, pa.string()), f"it is not {_sizes([size])}"
    )
    return pc.coalesce(rows["error"], other_size)


def _sizes(sizes: Iterable[int]) -> str:
    return " and ".join(f"{size}×{size}" for size in sizes)
