"""Verifying a count of grids by working out every class again."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Fault, Part, VerifyStages, count_parts
from gridwright.jobs.sudoku.count.stages import GridCountJob


def verify_part(
    job: GridCountJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterable[str]:
    stored = [row for batch in rows for row in batch.to_pylist()]
    if len(stored) != len(part.span):
        yield f"has {len(stored)} classes, where {len(part.span)} belong"
        return
    expected = [job.row_of(number) for number in part.span]
    part.dataset.scratch.save_json(f"shares/{part.number}", job.share_of(expected))
    for row, right in zip(stored, expected, strict=True):
        for key in (key for key in right if row[key] != right[key]):
            yield f"class {right['class']} has {key} {row[key]!r:.40}, not {right[key]!r}"


def verify_whole(job: GridCountJob, dataset: Dataset) -> VerifyStages:
    yield from ()
    shares = list(map(dataset.scratch.load_json, dataset.scratch.numbered("shares")))
    if len(shares) < count_parts(job.classes, job.part_rows):
        return []
    claim, count = dataset.manifest().totals.get("count"), job.totals_of(sum(shares))["count"]
    if claim == count:
        return []
    return [Fault(f"The manifest says {claim}, but the classes add up to {count}.")]
