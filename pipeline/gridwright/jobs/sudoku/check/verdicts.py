"""Verdicts on parsed rows, as columns."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.columns import Column
from gridwright.formats.puzzles.notation import Malformed, parse_puzzle
from gridwright.formats.puzzles.rows import (
    normalise,
    one_array,
    strings,
    to_grids,
    to_mask,
    to_texts,
)
from gridwright.jobs.sudoku import columns
from gridwright.jobs.sudoku.check.settings import CheckSettings
from gridwright.jobs.sudoku.columns import optional, rating_columns
from gridwright.jobs.sudoku.ratings import Checkpoint, rating_arrays
from gridwright.jobs.sudoku.settings import shape_of
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.reasons import solves
from gridwright_solvers.sudoku.shapes import (
    CLASSIC,
    Grids,
    Shape,
    cell_name,
)
from gridwright_solvers.sudoku.verdicts import MULTIPLE, STATUSES, UNIQUE, judge

MALFORMED = "malformed"


COLUMNS = (
    columns.ID,
    Column("source", pa.string(), "The file that it came from", repetitive=True),
    Column("line", pa.int64(), "Its first line or its row in that file, from 1"),
    optional("puzzle", pa.string(), "Row by row, with . for a blank. Null if malformed"),
    Column(
        "status", pa.string(), "unique, multiple, none, undecided or malformed", repetitive=True
    ),
    optional("solution", pa.string(), "A solution"),
    columns.OTHER_SOLUTION,
    replace(columns.CLUES, nullable=True),
    optional("minimal", pa.bool_(), "Whether a unique puzzle needs every clue. Null if not known"),
    columns.ERROR,
    columns.CELLS,
    columns.GIVEN_SOLUTION,
    optional("solution_agrees", pa.bool_(), "Whether the given solution solves the puzzle"),
)
COUNT = optional("solutions", pa.int64(), "The number of solutions, up to the job's limit")
MINIMISED = (
    columns.MINIMISED,
    optional("minimised_proven", pa.bool_(), "False if a budget kept a clue that might have gone"),
)
CANONICAL = replace(columns.CANONICAL, nullable=True)


def verdict_columns(asked: CheckSettings) -> tuple[Column, ...]:
    return (
        *COLUMNS,
        *([COUNT] if asked.limit else []),
        *(MINIMISED if asked.minimise else []),
        *(rating_columns(asked.explain, asked.scale.has_measures) if asked.rates else []),
        *([CANONICAL] if asked.canonical else []),
    )


def verdict_table(
    rows: pa.Table, asked: CheckSettings, checkpoint: Checkpoint = lambda: None
) -> pa.Table:
    """The `verdict_columns` of parsed rows of any sizes, in their order."""
    sizes = rows["size"].to_numpy()
    present = np.flatnonzero(np.bincount(sizes)).tolist()
    tables = []
    for size in present:
        alike = rows if len(present) == 1 else rows.filter(sizes == size)
        shape = shape_of(size, asked.box) if size else None
        arrays = {name: alike[name] for name in alike.column_names}
        arrays |= _verdict_arrays(alike, shape, asked, checkpoint)
        nulls = {
            column.name: pa.nulls(len(alike), column.type) for column in verdict_columns(asked)
        }
        tables.append(pa.table({name: arrays.get(name, empty) for name, empty in nulls.items()}))
    if len(tables) == 1:
        return tables[0]
    return pa.concat_tables(tables).take(np.argsort(np.argsort(sizes, kind="stable")))


def _verdict_arrays(
    rows: pa.Table, shape: Shape | None, asked: CheckSettings, checkpoint: Checkpoint
) -> dict[str, pa.Array]:
    """The columns that have values for these rows, which are all of one shape."""
    if shape is None:
        return {"status": pa.repeat(MALFORMED, len(rows))}
    puzzles = to_grids(rows["puzzle"], shape.size)
    statuses, found, reasons, cells = judge(puzzles, shape, asked.limit or 2)
    unique = statuses == UNIQUE
    arrays = {
        "status": strings(STATUSES).take(statuses),
        "solution": _texts_where(found.counts > 0, found.first),
        "clues": pa.array(columns.count_clues(puzzles)),
        "error": columns.spread(pa.array(reasons[~unique], pa.string()), ~unique),
    }
    if not unique.all():
        arrays["other_solution"] = _texts_where(statuses == MULTIPLE, found.second)
        arrays["cells"] = columns.spread(cell_names(cells[~unique], shape), ~unique)
    if asked.limit:
        arrays["solutions"] = pa.array(np.minimum(found.counts, asked.limit))
    if unique.any() and (asked.minimal or asked.minimise):
        arrays |= _clue_arrays(puzzles[unique], found.first[unique], shape, asked, unique)
    if asked.rates and shape == CLASSIC:
        arrays |= rating_arrays(puzzles, unique, asked.explain, asked.scale, checkpoint)
    if asked.canonical and shape == CLASSIC:
        arrays[CANONICAL.name] = to_texts(canonical(puzzles).forms)
    given = one_array(rows["given_solution"])
    if given.null_count < len(given):
        arrays["solution_agrees"], complaints = _compare(given, arrays["solution"], puzzles, shape)
        both = pc.binary_join_element_wise(arrays["error"], complaints, "; ")
        arrays["error"] = pc.coalesce(both, arrays["error"], complaints)
    return arrays


def _clue_arrays(
    puzzles: Grids, solutions: Grids, shape: Shape, asked: CheckSettings, unique: NDArray[np.bool_]
) -> dict[str, pa.Array]:
    """Which clues the unique puzzles need."""
    arrays = {}
    if asked.minimal:
        minimal, decided = solving.minimality(puzzles, solutions, shape)
        arrays["minimal"] = pa.array(minimal, mask=~decided)
    if asked.minimise:
        stripped, proven = solving.minimise(puzzles, solutions, shape)
        arrays |= {"minimised": to_texts(stripped), "minimised_proven": pa.array(proven)}
    return {name: columns.spread(values, unique) for name, values in arrays.items()}


def _compare(
    given: pa.Array, ours: pa.Array, puzzles: Grids, shape: Shape
) -> tuple[pa.Array, pa.Array]:
    """Whether each given solution solves its puzzle, and what is wrong with it if not."""
    is_given, agrees = to_mask(given.is_valid()), to_mask(pc.equal(given, ours)).copy()
    texts = normalise(pc.if_else(agrees, None, given), (shape.size,))[0]
    readable = to_mask(texts.is_valid())  # with several solutions, another than ours will do
    grids = to_grids(texts.filter(readable), shape.size)
    agrees[readable] = solves(grids, puzzles[readable], shape)
    wrong = is_given & ~agrees
    pairs = zip(given.filter(wrong).to_pylist(), ours.filter(wrong).to_pylist(), strict=True)
    complaints = strings(_complaint(*pair, shape) for pair in pairs)
    return pa.array(agrees, mask=~is_given), columns.spread(complaints, wrong)


def _complaint(given: str, ours: str | None, shape: Shape) -> str:
    try:
        parse_puzzle(given, (shape.size,))
    except Malformed as reason:
        return f"the given solution cannot be read: {reason}"
    if ours is None:
        return "the given solution is wrong"
    theirs, mine = to_grids(strings([given, ours]), shape.size)
    first = cell_name(int((theirs != mine).argmax()), shape)
    return f"the given solution is wrong: it first differs from ours at {first}"


def _texts_where(rows: NDArray[np.bool_], grids: Grids) -> pa.Array:
    return columns.spread(to_texts(grids if rows.all() else grids[rows]), rows)


def cell_names(cells: NDArray[np.bool_], shape: Shape) -> pa.Array:
    rows = np.asarray(cells.any(axis=1))
    marked = cells[rows]
    names = strings(cell_name(cell, shape) for cell in range(shape.cells))
    offsets = pa.array(np.concatenate([[0], np.cumsum(marked.sum(axis=1))]), pa.int32())
    lists = pa.ListArray.from_arrays(offsets, names.take(np.nonzero(marked)[1]))
    return columns.spread(pc.binary_join(lists, " "), rows)
