"""What the jobs share that make a dataset out of other people's 9×9 puzzles.

Each input row is accounted for: it gives rows of `data/`, or a row of `dropped/` with the reason.
"""

from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import ReadOptions, to_grids, to_texts
from gridwright.jobs.base import Answer, Summary
from gridwright.jobs.sudoku.columns import CANONICAL, CLUES, MEASURES, PUZZLE, SPLIT, rating_columns
from gridwright.jobs.sudoku.inputs.job import ROWS_WITH_STEPS, InputJob
from gridwright.jobs.sudoku.inputs.settings import Inputs
from gridwright.jobs.sudoku.inputs.survey import require_classic_inputs, survey
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids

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


class DerivedJob(InputJob):
    @property
    def unasked(self) -> list[str]:
        """Ratings too, and the split unless the job makes a new one."""
        measures = (column for column in MEASURES if column.name in (self.inputs.ours or ()))
        rated = (*rating_columns(measures=False), *measures)
        usual = (c.name for c in (*rated, SPLIT) if c not in self.computed)
        return [*usual, *(name for name in super().unasked if name != SPLIT.name)]

    def default_part_rows(self) -> int:
        return ROWS_WITH_STEPS if self.carries_steps else 250_000

    def resolved(self, stored: Self | None) -> Self:
        inputs = self.surveyed(self.inputs, stored.inputs if stored else None, self.reading)
        job = self.model_copy(update={"inputs": inputs})
        job.kept()  # refuses a column that is not there
        return job

    def surveyed(self, inputs: Inputs, stored: Inputs | None, options: ReadOptions) -> Inputs:
        inputs = survey(inputs, stored, options)
        require_classic_inputs(inputs, f"{inputs.names[0]}: `{self.kind.replace('.', ' ')}`")
        return inputs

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

    def columns_of(self, rows: pa.Table, puzzles: Grids, forms: Grids) -> dict[str, pa.Array]:
        """The columns that both jobs write, from parsed rows and the puzzles made of them."""
        columns = {column.name: rows[name] for name, column in self.carried.items()}
        return columns | {
            SOURCE.name: rows["source"],
            LINE.name: rows["line"],
            PUZZLE.name: to_texts(puzzles),
            CLUES.name: np.count_nonzero(puzzles, axis=1),
            CANONICAL.name: to_texts(forms),
        }


def is_usable(rows: pa.Table) -> NDArray[np.bool_]:
    return np.asarray(rows["size"].to_numpy() == CLASSIC.size)


def puzzles_of(rows: pa.Table | pa.RecordBatch, column: Column = PUZZLE) -> Grids:
    return to_grids(rows[column.name], CLASSIC.size)


def errors_of(rows: pa.Table) -> pa.Array:
    """Why each parsed row is unusable, or null."""
    other_size = pc.if_else(is_usable(rows), pa.scalar(None, pa.string()), "it is not 9×9")
    return pc.coalesce(rows["error"], other_size)
