"""What verifying a dedupe and an augment share: the forms, the ids, and what was copied."""

from collections.abc import Iterator

import pyarrow as pa

from gridwright.dataset.columns import DATA, Column
from gridwright.formats.puzzles.rows import only
from gridwright.jobs.base import Fault, Part
from gridwright.jobs.sudoku.columns import (
    CANONICAL,
    CLUES,
    PUZZLE,
    count_clues,
    is_grid_text,
    numbers_of,
)
from gridwright.jobs.sudoku.derived.job import (
    AUTOMORPHISMS,
    DROPPED,
    DerivedJob,
    puzzles_of,
)
from gridwright.jobs.sudoku.inputs.compare import carried_step_faults, faults_where
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.disguise import disguise


def form_faults(job: DerivedJob, rows: pa.RecordBatch) -> Iterator[str]:
    """Check what follows from the puzzle. Under a disguise, the search takes another way there."""
    shape, size = job.shape, job.shape.size
    is_sound = is_grid_text(rows[PUZZLE.name], size) & is_grid_text(rows[CANONICAL.name], size)
    yield from faults_where(
        rows, ~is_sound, f"the puzzle or its canonical form is not {size}×{size}"
    )
    rows = only(rows, is_sound)
    puzzles = puzzles_of(rows, size)
    forms, automorphisms = canonical(
        disguise(puzzles, 0, numbers_of(rows, "id"), shape=shape), shape
    )
    is_wrong = (forms != puzzles_of(rows, size, CANONICAL)).any(axis=1)
    yield from faults_where(rows, is_wrong, "the canonical form is not the puzzle's")
    counts = {CLUES: count_clues(puzzles), AUTOMORPHISMS: automorphisms}
    for column, right in counts.items():
        if column.name in rows.column_names:
            is_wrong = numbers_of(rows, column.name) != right
            yield from faults_where(rows, is_wrong, f"the {column.name} are miscounted")
    yield from carried_step_faults(job.carried, rows)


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
