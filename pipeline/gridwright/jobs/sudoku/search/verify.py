"""Verifying a search: its rows by a solver alone, and that none is missing by searching again."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import to_grids, to_mask
from gridwright.jobs.base import Fault, Part, VerifyStages
from gridwright.jobs.sudoku.search.stages import UNAVOIDABLE, SearchJob, digest
from gridwright_solvers.sudoku.shapes import Shape
from gridwright_solvers.sudoku.solving import solve


def verify_part(
    job: SearchJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterable[str]:
    count = total = 0
    for batch in rows:
        if table == UNAVOIDABLE.name:
            yield from _set_faults(batch, job.grids[part.number], job.shape)
        elif faults := list(_puzzle_faults(batch, job.grids, job.shape, job.clues)):
            yield from faults
            return
        else:
            count += len(batch)
            total += digest(to_grids(batch["puzzle"], job.shape.size))
    if table == DATA:
        part.dataset.scratch.save_json(f"found/{part.number}", [count, total])


def verify_whole(job: SearchJob, dataset: Dataset) -> VerifyStages:
    """That no puzzle is missing has no short proof, so the search is made again."""
    manifest, scratch = dataset.manifest(), dataset.scratch
    notes = list(map(scratch.load_json, scratch.numbered("found")))
    if len(notes) < manifest.tables[DATA].parts:
        return []
    count, total = map(sum, zip(*notes, strict=True))
    again = yield from job.search_stages(None)
    if (count, total) != (again["count"], again["digest"]):
        return [Fault(f"Searching again finds {again['count']:,} puzzles, not these {count:,}.")]
    if (claim := manifest.totals.get("count")) != count:
        return [Fault(f"The manifest says {claim} puzzles, but there are {count:,}.")]
    return []


def _puzzle_faults(
    rows: pa.RecordBatch, grids: Sequence[str], shape: Shape, clues: int
) -> Iterator[str]:
    written = pc.match_substring_regex(rows["puzzle"], f"^[.1-{shape.size}]{{{shape.cells}}}$")
    if not (to_mask(written).all() and _all_among(rows["solution"], grids)):
        yield "holds something other than puzzles of the grids that were searched"
        return
    puzzles, solutions = (to_grids(rows[name], shape.size) for name in ("puzzle", "solution"))
    found, miscounted = solve(puzzles, shape), ~to_mask(pc.equal(rows["clues"], clues))
    broken = {
        f"does not have {clues} clues": (np.count_nonzero(puzzles, axis=1) != clues) | miscounted,
        "does not have exactly one solution": found.counts != 1,
        "is not a puzzle of its grid": ((puzzles != solutions) & (puzzles != 0)).any(axis=1),
    }
    for rule, wrong in broken.items():
        yield from (f"{rows['puzzle'][row]} {rule}" for row in np.flatnonzero(wrong)[:1])


def _set_faults(rows: pa.RecordBatch, grid: str, shape: Shape) -> Iterator[str]:
    """Blanking a set must leave several solutions, and putting back any one cell just one."""
    sets, sizes, cells = (
        rows["cells"].to_pylist(),
        rows["size"].to_pylist(),
        set(range(shape.cells)),
    )
    sound = all(each and set(each) <= cells for each in sets) and list(map(len, sets)) == sizes
    if not (sound and _all_among(rows["solution"], [grid])):
        yield "holds something other than sets of cells of its grid"
        return
    blanks = np.zeros((len(sets), shape.cells), bool)
    for row, members in enumerate(sets):
        blanks[row, members] = True
    digits = to_grids(pa.array([grid]), shape.size)
    for row in np.flatnonzero(solve(digits * ~blanks, shape).counts < 2)[:1]:
        yield f"the cells {sets[row]} are not unavoidable"
    owners, restored = np.nonzero(blanks)
    fewer = blanks[owners] & (np.arange(shape.cells) != restored[:, None])
    for row in owners[solve(digits * ~fewer, shape).counts != 1][:1]:
        yield f"the cells {sets[row]} are not a minimal set"


def _all_among(texts: pa.Array, allowed: Sequence[str]) -> bool:
    return bool(to_mask(pc.is_in(texts, pa.array(allowed))).all())
