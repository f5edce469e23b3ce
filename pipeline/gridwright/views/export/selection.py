"""Which rows are exported, and the streams of them that the formats take."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt
from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc

from gridwright.formats.puzzles.rows import to_grids, to_texts
from gridwright.jobs.contents import PuzzleRows, TourRows
from gridwright.jobs.sudoku.columns import OURS
from gridwright.jobs.sudoku.inputs.carried import namesakes, travelling
from gridwright.views.export.settings import ExportSettings
from gridwright.views.provenance import is_ours
from gridwright.views.query import sql
from gridwright.views.query.views import SQUARES
from gridwright.views.reader import DatasetReader
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import Shape

log = logging.getLogger("gridwright")

MOST_DISTINCT = 100
_BATCH_SQUARES = 1 << 21
_MALFORMED, _NOT_UNIQUE = "as malformed", "for not having exactly one solution"
_CELLS = "if(contains(puzzle, ' '), len(string_split(puzzle, ' ')), strlen(puzzle))"
"""Above 35×35 the cells of a puzzle have spaces between."""


@dataclass(frozen=True)
class Selection:
    """Rows of one table, always in their stored order."""

    reader: DatasetReader
    connection: sql.Connection
    table: str
    asked: ExportSettings
    only: str = "true"
    """A further condition, which comes after the limit."""

    @cached_property
    def types(self) -> dict[str, str]:
        """DuckDB's name for the type of each column, such as bigint or varchar."""
        rows = self.connection.sql(f"FROM {sql.identifier(self.table)}")
        return {name: kind.id for name, kind in zip(rows.columns, rows.types, strict=True)}

    @property
    def columns(self) -> list[str]:
        return list(self.types)

    @property
    def travelling(self) -> list[str]:
        """The columns that every export passes on if it can, with an outsider's of their names."""
        names = travelling([name for name in OURS if is_ours(self.reader, name)])
        return [found for name in names for found in namesakes(name, self.columns)]

    def query(self, columns: str = "*", also: str = "true") -> str:
        """SQL for the rows that `also` meet a condition. The limit comes first: splits share it."""
        rows = f"FROM {sql.identifier(self.table)} WHERE {sql.condition(self.asked.where)}"
        rows += " ORDER BY step" * (self.table == SQUARES)
        return f"SELECT {columns} FROM ({rows}{self._limit}) WHERE ({also}) AND {self.only}"

    @cached_property
    def _limit(self) -> str:
        """DuckDB holds the rows of a LIMIT in memory, so whole tours are cut off by their ids."""
        limit = "" if self.asked.limit is None else f" LIMIT {self.asked.limit}"
        if not (limit and isinstance(self.reader.contents, TourRows)):
            return limit
        ids = f"SELECT id FROM {sql.identifier(self.table)} WHERE {sql.condition(self.asked.where)}"
        ((last,),) = self.connection.sql(f"SELECT max(id) FROM ({ids}{limit})").fetchall()
        return f" AND id <= {-1 if last is None else last}"

    def rows(self, columns: str = "*", also: str = "true") -> pa.RecordBatchReader:
        return sql.stream(self.connection, self.query(columns, also), self.at_once)

    @property
    def at_once(self) -> int:
        """The rows of a batch, which are few if each holds a large tour."""
        contents = self.reader.contents
        squares = contents.board.square_count if isinstance(contents, TourRows) else 1
        return max(1, min(sql.BATCH_ROWS, _BATCH_SQUARES // squares))

    def distinct(self, expression: str) -> list[Any]:
        """An expression's values, in order and without null: at most one over `MOST_DISTINCT`."""
        query = self.query(f"DISTINCT {expression} AS found", f"{expression} IS NOT NULL")
        rows = self.connection.sql(f"{query} ORDER BY found LIMIT {MOST_DISTINCT + 1}")
        return [value for (value,) in rows.fetchall()]

    def total(self, aggregate: str, also: str = "true") -> Any:
        return self.connection.sql(self.query(aggregate, also)).fetchall()[0][0]

    def count(self, also: str = "true") -> int:
        return int(self.total("count(*)", also))

    @property
    def has_puzzles(self) -> bool:
        """A side table of a dataset of puzzles may have none."""
        return isinstance(self.reader.contents, PuzzleRows) and "puzzle" in self.columns

    @cached_property
    def may_lack_solutions(self) -> bool:
        """Whether the table has a column of solutions that allows nulls."""
        has_column = self.has_puzzles and "solution" in self.columns
        return has_column and self.reader.schema(self.table).field("solution").nullable

    def require_puzzles(self) -> PuzzleRows:
        if not self.has_puzzles:
            raise BadInput(
                f"The format {self.asked.format} is for puzzles, and {self.table} holds none."
            )
        return cast(PuzzleRows, self.reader.contents)

    @cached_property
    def shape(self) -> Shape:
        """The one shape of all the puzzles."""
        may_be_mixed = self.require_puzzles().mixed_sizes
        first = replace(self, asked=self.asked.model_copy(update={"where": None, "limit": 1}))
        found = (may_be_mixed and self.distinct(_CELLS)) or first.distinct(_CELLS) or [81]
        if len(found) > 1:
            raise BadInput(
                "This format takes puzzles of one size, and these are mixed. Choose one, as with "
                '`where` "length(puzzle) = 81".'
            )
        return self.reader.shape(isqrt(found[0]))

    def by_size(self) -> list["Selection"]:
        """A selection for each size of puzzle, from the smallest."""
        if not self.require_puzzles().mixed_sizes:
            return [self]
        return [replace(self, only=f"{_CELLS} = {cells}") for cells in self.distinct(_CELLS)]

    def puzzles(self) -> Iterator[pa.Array]:
        self.require_puzzles()
        return (batch["puzzle"] for batch in _having("puzzle", self.rows("puzzle"), _MALFORMED))

    def solved(self, extras: Sequence[str] = (), also: str = "true") -> Iterator[pa.RecordBatch]:
        """Puzzle, solution and `extras`. The solution is null unless there is exactly one."""
        shape, stored = self.shape, self.require_puzzles().solution
        columns = ", ".join(["puzzle", f"{stored or 'NULL'} AS solution", *extras])
        for batch in _having("puzzle", self.rows(columns, also), _MALFORMED):
            solutions = batch["solution"] if stored else _solutions(batch["puzzle"], shape)
            yield batch.set_column(1, "solution", solutions)

    def proper(self, extras: Sequence[str] = (), also: str = "true") -> Iterator[pa.RecordBatch]:
        """Only the puzzles that have exactly one solution."""
        return _having("solution", self.solved(extras, also), _NOT_UNIQUE)

    def filled(self, columns: str = "*", also: str = "true") -> pa.RecordBatchReader:
        """The stored rows, in which a puzzle that came without its only solution is given it."""
        if not self.may_lack_solutions or self.require_puzzles().solution:
            return self.rows(columns, also)
        shape, rows = self.shape, self.rows(columns, also)
        batches = (_with_solutions(batch, shape) for batch in rows)
        return pa.RecordBatchReader.from_batches(rows.schema, batches)


def _having(column: str, batches: Iterable[pa.RecordBatch], why: str) -> Iterator[pa.RecordBatch]:
    """The rows in which a column is not null. A warning counts the others."""
    skipped = 0
    for batch in batches:
        skipped += batch[column].null_count
        yield batch.filter(batch[column].is_valid()) if batch[column].null_count else batch
    if skipped:
        log.warning(f"Left out {why}: {skipped:,}.")


def _with_solutions(batch: pa.RecordBatch, shape: Shape) -> pa.RecordBatch:
    lacking = batch["solution"].is_null()
    if not lacking.true_count:
        return batch
    found = _solutions(batch["puzzle"].filter(lacking), shape)
    solutions = pc.replace_with_mask(batch["solution"], lacking, found)
    return batch.set_column(batch.schema.get_field_index("solution"), "solution", solutions)


def _solutions(puzzles: pa.Array, shape: Shape) -> pa.Array:
    from gridwright_solvers.sudoku.verdicts import UNIQUE, judge  # loads Numba

    statuses, found, _, _ = judge(to_grids(puzzles, shape.size), shape, 2)
    return pc.if_else(pa.array(statuses == UNIQUE), to_texts(found.first), None)
