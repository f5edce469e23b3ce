"""Verifying a stored tour.

    check each part > join the parts at their seams > look for repeated squares, bucket by bucket

A part leaves two kinds of notes: where its segments begin and end, and marks on the squares that
it visits. The marks are dealt into buckets by region, so that no task holds more than a few.
Where moves are given, it also notes the steps that land on their squares.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice

import numpy as np
import pyarrow as pa

from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Fault, Part, Stage, Stages, Summary, VerifyStages, count_parts
from gridwright.jobs.exchange import Exchange
from gridwright.jobs.knight.tour import tables
from gridwright.jobs.knight.tour.stages import TourJob
from gridwright_solvers.errors import JobFailed, Undecided
from gridwright_solvers.knight.board import Board, Square, minus, name
from gridwright_solvers.knight.check import coverage
from gridwright_solvers.knight.check.blocks import check_blocks, pattern_faults
from gridwright_solvers.knight.check.coverage import Integers, Marks, Tiling
from gridwright_solvers.knight.check.given import GivenCheck
from gridwright_solvers.knight.check.rows import (
    Findings,
    Segment,
    check_squares,
    join,
    whole_faults,
)
from gridwright_solvers.knight.construct.king import follow
from gridwright_solvers.knight.construct.methods import choose_method
from gridwright_solvers.knight.plan.blocks import Pattern
from gridwright_solvers.knight.plan.lookup import square_at
from gridwright_solvers.knight.request import Request

SEGMENTS, MARKS, GIVEN = "segments", "marks", "given"
SQUARES_PER_BUCKET = 1 << 27
MARKS_AT_ONCE = 1 << 20
MOST_FAULTS = 20
ROUTE_SAMPLES = 25
SEEDED_SAMPLE = 1 << 14
"""How many rows of each part are searched for again, to see that they are the seed's."""


def verify_part(job: TourJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]) -> list[str]:
    if table not in (job.plan_table.name, tables.PATTERNS):
        return _Notes(job, part).take(_findings(job, part, rows))
    batches = list(filter(len, rows))
    if not batches:
        return ["It has no rows."]
    if table == tables.PATTERNS:
        return _patterns(job.request.board, pa.Table.from_batches(batches))[1]
    return _plan_faults(job, pa.Table.from_batches(batches))


def verify_whole(job: TourJob, dataset: Dataset) -> VerifyStages:
    if job.layout == "plan":
        return []
    found = yield [
        Stage("seams", 1, partial(_check_seams, job)),
        Stage("coverage", _marks(job).buckets, partial(_check_bucket, job)),
    ]
    return [Fault(message) for each in found.values() for message in each["faults"][:MOST_FAULTS]]


def other_totals(job: TourJob, dataset: Dataset) -> Stages:
    """The tour's length and ends: of its plan, or of the rows where a search left none."""
    yield from ()
    if job.has_plan:
        return job.tour(dataset).facts()
    facts: Summary = {"length": job.request.board.square_count}
    for segment in _segments(dataset):
        if segment.start == 0:
            facts["start"] = list(segment.first)
        if segment.stop == facts["length"]:
            facts["end"] = list(segment.last)
    return facts


def _plan_faults(job: TourJob, table: pa.Table) -> list[str]:
    try:
        tables.read_plan(job.request, table.to_pylist())
    except (tables.UnsoundPlan, Undecided) as unsound:
        return list(unsound.args)
    return []


def _patterns(board: Board, table: pa.Table) -> tuple[list[Pattern], list[str]]:
    """The patterns if they are sound, or else their faults."""
    patterns = tables.read_patterns(table)
    if not patterns:
        return [], ["The patterns, their passes and their steps are not numbered in order."]
    faults = list(islice(pattern_faults(board, patterns), MOST_FAULTS))
    return [] if faults else patterns, faults


def _findings(job: TourJob, part: Part, rows: Iterator[pa.RecordBatch]) -> Iterator[Findings]:
    board, row, patterns = job.request.board, part.span.start, _stored_patterns(job, part.dataset)
    tiling = _tiling(job)
    given, visits = GivenCheck(job.request) if job.request.given else None, []
    if job.layout == "blocks" and not patterns:
        return  # reported once, by `_check_seams`
    for batch in filter(len, rows):
        part.checkpoint()
        if any(column.null_count for column in batch.columns):
            yield Findings([f"There are nulls among rows {row} to {row + len(batch) - 1}."], [], [])
        else:
            columns = [column.to_numpy() for column in batch.columns]
            if job.layout == "blocks":
                yield check_blocks(board, tiling, patterns, columns)
            else:
                yield check_squares(board, tiling, job.stretch.start + row, columns)
            if given:
                visits.append(given.visits(job.stretch.start + row, columns[1:]).astype("<i8"))
            if job.symmetry:
                yield _departures(job, part, row, columns, "the symmetric tour")
            elif job.is_seeded_plan and row == part.span.start:
                opening = [column[:SEEDED_SAMPLE] for column in columns]
                yield _departures(job, part, row, opening, "the tour that the seed gives")
        row += len(batch)
    if given:
        part.dataset.scratch.save(f"{GIVEN}/{part.number}", b"".join(map(bytes, visits)))


def _stored_patterns(job: TourJob, dataset: Dataset) -> list[Pattern]:
    """Nothing unless they are there and sound."""
    if job.layout != "blocks":
        return []
    board = job.request.board
    try:
        table = dataset.read(tables.PATTERNS).cast(tables.patterns_table(board.axes).schema)
    except (pa.ArrowException, OSError, ValueError):
        return []
    return _patterns(board, table)[0]


def _departures(job: TourJob, part: Part, row: int, stored: list[Integers], tour: str) -> Findings:
    """No part shows a symmetry or a seed. They belong to the plan, whose rows these must be."""
    columns = np.stack(stored)
    span = part.span[row - part.span.start :][: columns.shape[1]]
    try:
        planned = np.hstack([np.stack(group) for group in job.row_groups(part.dataset, span)])
    except (JobFailed, Undecided, pa.ArrowException, OSError, ValueError, IndexError):
        return Findings([], [], [])  # the plan's own check reports it
    differing = np.flatnonzero((planned != columns[:, : planned.shape[1]]).any(axis=0))
    faults = [f"Step {planned[0, at]} departs from {tour}." for at in differing[:1]]
    return Findings(faults, [], [])


class _Notes:
    """What one part leaves in the scratch space for the checks across parts."""

    def __init__(self, job: TourJob, part: Part) -> None:
        self.board, self.tiling = job.request.board, _tiling(job)
        self.part, self.exchange = part, _marks(job)
        self.marks: list[Marks] = []
        self.held = self.pages = 0

    def take(self, findings: Iterable[Findings]) -> list[str]:
        """Note everything, and return the faults that show within the part."""
        faults: list[str] = []
        segments: list[Segment] = []
        for found in findings:
            seams, segments = join(self.board, segments + found.segments)
            self.marks += found.marks
            faults += seams + found.faults
            self.held += sum(len(marks.tiles) for marks in found.marks)
            if self.held > MARKS_AT_ONCE:
                faults += self._store_marks()
            del faults[MOST_FAULTS:]
        self.part.dataset.scratch.save_json(f"{SEGMENTS}/{self.part.number}", segments)
        # A repeated square comes first: the wrong moves around it are only its symptoms.
        return self._store_marks() + faults

    def _store_marks(self) -> list[str]:
        if not self.marks:
            return []
        merged, repeated = coverage.merge(self.marks, self.tiling)
        packed = [b""] * self.exchange.buckets
        for bucket, marks in coverage.by_bucket(merged, self.board, self.tiling, len(packed)):
            packed[bucket] = _packed(marks)
        bounds = np.cumsum([0, *map(len, packed)])
        self.exchange.send(self.part, b"".join(packed), bounds, self.pages)
        self.marks, self.held, self.pages = [], 0, self.pages + 1
        return list(map(_repeated, repeated))


def _check_seams(job: TourJob, part: Part) -> Summary:
    if job.layout == "blocks" and not _stored_patterns(job, part.dataset):
        return {"faults": ["The blocks cannot be checked without sound patterns."]}
    faults = whole_faults(job.request, job.stretch, _segments(part.dataset))
    return {"faults": [*islice(faults, MOST_FAULTS), *_unmade_moves(job, part.dataset)]}


def _unmade_moves(job: TourJob, dataset: Dataset) -> Iterator[str]:
    if job.request.given:
        notes = b"".join(map(dataset.scratch.load, dataset.scratch.numbered(GIVEN)))
        visits = np.frombuffer(notes, "<i8").reshape(-1, 2)
        yield from GivenCheck(job.request).faults(job.stretch, visits)


def _segments(dataset: Dataset) -> Iterator[Segment]:
    for note in dataset.scratch.numbered(SEGMENTS):
        for start, stop, first, last in dataset.scratch.load_json(note):
            yield Segment(start, stop, tuple(first), tuple(last))


def _check_bucket(job: TourJob, part: Part) -> Summary:
    held: list[Marks] = []
    repeated, tiling = [], _tiling(job)
    for page in _marks(job).receive(part, range(part.number, part.number + 1)):
        if sum(len(marks.tiles) for marks in held[1:]) > 2 * MARKS_AT_ONCE:
            merged, twice = coverage.merge(held, tiling)
            held = [merged]
            repeated += twice
        held.append(_unpacked(page.content))
    repeated += coverage.merge(held, tiling)[1] if held else []
    return {"faults": list(map(_repeated, repeated[: coverage.MOST_NAMED]))}


def _tiling(job: TourJob) -> Tiling:
    """Every task must number the tiles alike, so this depends on nothing that is stored."""
    request = job.request
    by_king = choose_method(request) == "king"
    along = _kings_axis(request) if by_king and job.layout == "blocks" else -1
    return Tiling.of(request.board, along=along)


@lru_cache(maxsize=4)
def _kings_axis(request: Request) -> int:
    """The axis along which the king mostly walks, judged by a sample of his route."""
    route = follow.plan_rectangle(request, follow.unsolved)
    steps = range(0, route.length - 2, route.length // ROUTE_SAMPLES + 1)
    gaps = [minus(square_at(route, step + 2), square_at(route, step)) for step in steps]
    return int(sum(abs(down) - abs(across) for down, across in gaps) <= 0)


def _marks(job: TourJob) -> Exchange:
    return Exchange(MARKS, count_parts(len(job.stretch), SQUARES_PER_BUCKET), files=None)


def _repeated(square: Square) -> str:
    return f"The square {name(square)} is repeated: it is visited more than once."


def _packed(marks: Marks) -> bytes:
    """Runs are evenly spaced and masks mostly full, so this is next to nothing."""
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        for words in np.diff(marks.tiles, prepend=0), marks.lengths, marks.masks.view(np.int64):
            stream.write(words.astype("<i8", copy=False).data)
    return bytes(sink.getvalue())


def _unpacked(content: bytes) -> Marks:
    words = pa.CompressedInputStream(pa.BufferReader(content), "zstd").read_buffer()
    gaps, lengths, masks = np.frombuffer(words, "<i8").reshape(3, -1)
    return Marks(np.cumsum(gaps), lengths, masks.view("<u8"))
