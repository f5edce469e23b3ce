"""Verifying a comparison by repeating every search."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from gridwright.jobs.base import Part, Summary
from gridwright.jobs.knight.compare.stages import CompareJob, search_totals
from gridwright_solvers.knight.check.foreign import Claim, judge
from gridwright_solvers.knight.construct.choose import tour_exists
from gridwright_solvers.knight.searches.attempt import Attempt, squares_of
from gridwright_solvers.knight.searches.comparison import Trial


def verify_part(
    job: CompareJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterable[str]:
    """The statistics can only be repeated. What the searches conclude is checked apart."""
    stored = (row for batch in rows for row in batch.to_pylist())
    for row, repeated in zip_longest(stored, job.results(part)):
        if row is None or repeated is None:
            yield f"The part should hold {len(part.span):,} searches, and does not."
            return
        trial, result, expected = repeated
        for column in (column for column in expected if row[column] != expected[column]):
            yield (
                f"Search {expected['id']} has {column} {row[column]!r}, "
                f"but repeating it gives {expected[column]!r}."
            )
        if not _is_sound(trial, result):
            yield f"Search {expected['id']} is wrong about its board: {result.outcome}."


def row_totals(job: CompareJob, table: str, rows: pa.RecordBatch) -> Summary:
    return search_totals(rows.to_pylist())


def _is_sound(trial: Trial, result: Attempt) -> bool:
    if result.outcome != "found":
        return result.outcome == "undecided" or not tour_exists(trial.request)
    squares = squares_of(trial.board, result.cells)
    verdict = judge(Claim(trial.board, np.arange(len(squares)), squares))
    from_start = tuple(squares[0]) == trial.start
    return not verdict.faults and from_start and (verdict.closed or not trial.closed)
