"""Verifying a corpus of tours by the rules, which owe nothing to the samplers."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from gridwright.dataset.folder import Dataset
from gridwright.formats.tours.paths import is_path, to_paths
from gridwright.jobs.base import Part, Stages, Summary
from gridwright.jobs.knight.generate.stages import CANONICAL, ID, PATH, TourCorpusJob
from gridwright_solvers.knight.check.corpora import Flags, broken_rules, least_forms


def verify_part(
    job: TourCorpusJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterator[str]:
    seen, at_once = 0, job.rows_at_once
    for batch in rows:
        for start in range(0, len(batch), at_once):
            part.checkpoint()
            first = part.span.start + seen + start
            broken = _broken(job, batch.slice(start, at_once), first, redraw=not seen + start)
            for rule, tours in broken.items():
                yield from (f"tour {first + row} {rule}" for row in np.flatnonzero(tours).tolist())
        seen += len(batch)
    if seen != len(part.span):
        yield f"it has {seen:,} rows, not {len(part.span):,}"


def row_totals(job: TourCorpusJob, table: str, rows: pa.RecordBatch) -> Summary:
    squares, lists = job.request.board.square_count, rows[PATH.name]
    whole = is_path(lists, squares).all()
    return {
        "rows": len(rows),
        "closed_tours": job.count_closed(to_paths(lists, squares)) if whole else 0,
    }


def other_totals(job: TourCorpusJob, dataset: Dataset) -> Stages:
    yield from ()
    return job.own_totals


def _broken(job: TourCorpusJob, rows: pa.RecordBatch, first: int, redraw: bool) -> dict[str, Flags]:
    """What is wrong with rows that should have the ids from `first` on, and with which of them.

    With `redraw`, the first is also drawn again, which shows that they come of the job's seed.
    """
    request, squares = job.request, job.request.board.square_count
    misshapen = {
        f"has a {name} that is no list of {squares:,} squares": ~is_path(rows[name], squares)
        for name in rows.schema.names
        if name != ID.name
    }
    if np.any(list(misshapen.values())):
        return misshapen
    paths = to_paths(rows[PATH.name], squares)
    broken = broken_rules(request, paths)
    is_sound = not np.any(list(broken.values()))
    ids = rows[ID.name].fill_null(-1).to_numpy()
    broken["has another id than its row's number"] = ids != first + np.arange(len(rows))
    if is_sound and job.canonical:
        forms = least_forms(request.board, paths, job.closed)
        is_wrong = to_paths(rows[CANONICAL.name], squares) != forms
        broken["has a wrong canonical form"] = is_wrong.any(axis=1)
    if is_sound and redraw:
        is_foreign = job.paths(range(first, first + 1)) != paths[:1]
        broken[f"is not the one that seed {job.seed} gives"] = is_foreign.any(axis=1)
    return broken
