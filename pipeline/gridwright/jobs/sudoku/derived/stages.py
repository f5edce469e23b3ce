"""What the jobs share that make a dataset out of other people's 9×9 puzzles.

Each input row is accounted for: it gives rows of `data/`, or a row of `dropped/` with the reason.
"""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import Options, to_grids, to_mask, to_texts
from gridwright.jobs.base import Fault, Job, Part
from gridwright.jobs.sudoku.columns import CANONICAL, CLUES, PUZZLE
from gridwright.jobs.sudoku.inputs.survey import ColumnSetting, Inputs, InputSetting, KeepSetting
from gridwright.jobs.sudoku.ratings import rating_columns
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids

DROPPED = "dropped"
UNUSABLE = "unusable"

SOURCE = Column("source", pa.string(), "The file that the puzzle came from", repetitive=True)
LINE = Column("line", pa.int64(), "Its line or row in that file, from 1")
GIVEN_SOLUTION = Column("solution", pa.string(), "The input's solution, unchecked", nullable=True)
AUTOMORPHISMS = Column("automorphisms", pa.int64(), "How many symmetries leave it as it is")
REASON = Column("reason", pa.string(), "Why the row was dropped", repetitive=True)
ERROR = Column("error", pa.string(), "What is wrong with an unusable row", nullable=True)
SPLIT = Column("split", pa.string(), "Its split, which all its equivalents share", repetitive=True)


class DerivedJob(Job):
    inputs: InputSetting
    column: ColumnSetting | None = None
    keep: KeepSetting = ()

    @property
    @abstractmethod
    def computed(self) -> tuple[Column, ...]:
        """The columns of `data/` that are not carried over from the input."""

    @property
    def options(self) -> Options:
        """Ratings and the split are carried without being asked for."""
        usual = (c.name for c in (*rating_columns(), SPLIT) if c not in self.computed)
        present = [key for key in usual if key in self.inputs.columns]
        keep = dict.fromkeys([*present, *self.inputs.kept(self.keep)])
        return Options(self.column, keep=tuple(keep))

    @property
    def carried(self) -> dict[str, Column]:
        return self.inputs.carried(self.options.keep, self.computed)

    @property
    def table(self) -> Table:
        return Table(DATA, (*self.computed, *self.carried.values()))

    def settled(self, stored: Self | None) -> Self:
        inputs = self.surveyed(self.inputs, stored.inputs if stored else None, Options(self.column))
        inputs.kept(self.keep)
        return self.model_copy(update={"inputs": inputs})

    def surveyed(self, inputs: Inputs, stored: Inputs | None, options: Options) -> Inputs:
        inputs = inputs.settled(stored, options)
        if inputs.sizes and CLASSIC.size not in inputs.sizes:
            size, command = inputs.sizes[0], self.kind.replace(".", " ")
            raise BadInput(f"`{command}` is for 9×9 only; {inputs.names[0]} holds {size}×{size}.")
        return inputs

    def gather(self, dataset: Dataset) -> None:
        self.inputs.gather(dataset)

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


def is_grid_text(texts: pa.Array | pa.ChunkedArray) -> NDArray[np.bool_]:
    return to_mask(pc.match_substring_regex(texts, "^[.1-9]{81}$"))


def form_faults(rows: pa.RecordBatch) -> Iterator[str]:
    """Check what follows from the puzzle. Under a disguise, the search takes another way there."""
    is_sound = is_grid_text(rows[PUZZLE.name]) & is_grid_text(rows[CANONICAL.name])
    yield from faults_where(rows, ~is_sound, "the puzzle or its canonical form is not 9×9")
    rows = rows.filter(is_sound)
    puzzles = puzzles_of(rows)
    forms, automorphisms = canonical(disguise(puzzles, 0, numbers_of(rows, "id")))
    is_wrong = (forms != puzzles_of(rows, CANONICAL)).any(axis=1)
    yield from faults_where(rows, is_wrong, "the canonical form is not the puzzle's")
    counts = {CLUES: np.count_nonzero(puzzles, axis=1), AUTOMORPHISMS: automorphisms}
    for column, right in counts.items():
        if column.name in rows.column_names:
            is_wrong = numbers_of(rows, column.name) != right
            yield from faults_where(rows, is_wrong, f"the {column.name} are miscounted")


def numbers_of(rows: pa.Table | pa.RecordBatch, name: str) -> NDArray[np.int64]:
    """A stored column of whole numbers, with -1 for null."""
    return np.asarray(rows[name].fill_null(-1))


def faults_where(rows: pa.RecordBatch, is_wrong: NDArray[np.bool_], fault: str) -> Iterator[str]:
    for row in np.flatnonzero(is_wrong):
        yield f"id {rows['id'][row]}, puzzle {rows[PUZZLE.name][row]!s:.625}: {fault}"


def id_faults(parts: list[int]) -> list[Fault]:
    """A lost or surplus id could belong to either table, so both are blamed."""
    return [
        Fault(f"Part {number} of {table}/ does not hold the ids that it should.", table, number)
        for number in parts
        for table in (DATA, DROPPED)
    ]


def stored_columns(part: Part, table: str, columns: list[Column]) -> pa.Table | None:
    """Some columns of the table's part of this number. None if it is missing or damaged."""
    schema = pa.schema((column.name, column.type) for column in columns)
    try:
        with part.dataset.open_part(part.number, table) as file:
            rows = file.read(schema.names, use_threads=False).select(schema.names)
        rows.validate(full=True)
        return rows.cast(schema)
    except (OSError, KeyError, UnicodeError, pa.ArrowException):
        return None
