"""Verifying a hunt: each row from its text alone, and then the rows against each other.

Rating is slow, so it is done once, for the climbs' finds. The rows must be copies of those.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import to_mask, to_texts
from gridwright.jobs.base import Fault, Part, Stage, Stages, Summary, VerifyStages, count_parts
from gridwright.jobs.sudoku.columns import (
    CANONICAL,
    CLUES,
    FAMILY,
    LOWER_BOUND,
    PUZZLE,
    RATING,
    SOLUTION,
    differs,
    family_name,
    is_grid_text,
    numbers_of,
)
from gridwright.jobs.sudoku.derived.job import puzzles_of
from gridwright.jobs.sudoku.hunt.harvest import CLIMBS, HUNTED, Harvest, Sources, read_sealed
from gridwright.jobs.sudoku.hunt.stages import HuntJob
from gridwright.jobs.sudoku.hunt.starts import STARTS, given_forms
from gridwright.jobs.sudoku.hunt.summary import tallies
from gridwright.jobs.sudoku.ratings import rating_faults
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.nine.minimal import is_minimal

_AT_ONCE = 2_000


def verify_part(
    job: HuntJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterator[str]:
    seen = 0
    for batch in rows:
        seen += len(batch)
        for start in range(0, len(batch), _AT_ONCE):
            part.checkpoint()
            yield from _row_faults(job, table, part, pa.table(batch.slice(start, _AT_ONCE)))
    if table == CLIMBS.name and seen > job.per_family:
        yield f"it has {seen:,} rows, and a family may have {job.per_family:,}"


def verify_whole(job: HuntJob, dataset: Dataset) -> VerifyStages:
    parts, harvest = count_parts(job.count, job.part_rows), Harvest(job.count, given_forms(dataset))
    climbs = dataset.manifest().tables[CLIMBS.name].parts
    if harvest.gather(dataset, range(climbs)) or (job.near and not given_forms(dataset)):
        return []  # those parts are reported already
    compare = partial(_compare_with_climbs, harvest.sources)
    found = yield [
        Stage.of_rows("verify-copies", None, job.count, job.part_rows, compare),
        Stage("verify-forms", 1, partial(_compare_rows, parts, job.per_family)),
    ]
    faults = [Fault(message) for message in found["verify-forms"]["faults"]]
    return faults + [
        Fault(f"Part {number} of data/ does not hold what the climbs found.")
        for number in found["verify-copies"]["parts"]
    ]


def row_totals(job: HuntJob, table: str, rows: pa.RecordBatch) -> Summary:
    if table == DATA:
        return tallies(rows) | {"rows": len(rows)}
    return {"starts": len(rows)} if table == STARTS.name else {}


def other_totals(job: HuntJob, dataset: Dataset) -> Stages:
    found = yield Stage("verify-totals", 1, partial(_count, count_parts(job.count, job.part_rows)))
    return found | {"climbs": dataset.manifest().tables[CLIMBS.name].parts, "seed": job.seed}


def _row_faults(job: HuntJob, table: str, part: Part, rows: pa.Table) -> Iterator[str]:
    is_legible = is_grid_text(rows[PUZZLE.name])
    yield from _faults(rows, ~is_legible, "it is not a 9×9 grid")
    rows = rows.filter(is_legible)
    is_unique = (found := solving.solve(puzzles_of(rows))).decided & (found.counts == 1)
    yield from _faults(rows, ~is_unique, "it does not have exactly one solution")

    # Nothing else means anything for a puzzle that is not unique.
    rows, solutions = rows.filter(is_unique), to_texts(found.first[is_unique])
    puzzles = puzzles_of(rows)
    forms = to_texts(canonical(disguise(puzzles, 0, np.arange(len(rows)))).forms)
    yield from _faults(rows, differs(rows[CANONICAL.name], forms), "its canonical form is wrong")
    if table == STARTS.name:
        return
    yield from _faults(rows, differs(rows[SOLUTION.name], solutions), "its solution is wrong")
    is_miscounted = numbers_of(rows, CLUES.name) != np.count_nonzero(puzzles, axis=1)
    yield from _faults(rows, is_miscounted, "its number of clues is wrong")
    yield from _faults(rows, ~is_minimal(puzzles), "it has a clue to spare")
    rating, (lowest, highest) = rows[RATING.name].to_numpy(), job.rating
    is_wanted = (lowest <= rating) & (rating <= highest) & ~to_mask(rows[LOWER_BOUND.name])
    yield from _faults(rows, ~is_wanted, f"it is not rated from {lowest} to {highest}")
    if table == CLIMBS.name:
        family = pa.repeat(family_name(job.seed or 0, part.number), len(rows))
        yield from _faults(rows, differs(rows[FAMILY.name], family), "its family is wrong")
        for row, message in rating_faults(rows, puzzles, unique=True, checkpoint=part.checkpoint):
            yield f"puzzle {rows[PUZZLE.name][row]}: {message}"


def _faults(rows: pa.Table, is_wrong: NDArray[np.bool_], message: str) -> Iterator[str]:
    return (f"puzzle {text!s:.100}: {message}" for text in rows[PUZZLE.name].filter(is_wrong))


def _compare_with_climbs(sources: Sources, part: Part) -> Summary:
    stored = read_sealed(part.dataset, HUNTED, part.number, HUNTED.columns)
    found = sources.rows(part.dataset, part.span)
    is_wrong = stored is not None and found is not None and stored.to_pydict() != found.to_pydict()
    return {"parts": [part.number] * is_wrong}


def _compare_rows(parts: int, per_family: int, part: Part) -> Summary:
    forms, families = Counter(set(given_forms(part.dataset))), Counter[str]()
    for rows in _stored_rows(parts, part):
        forms.update(rows[CANONICAL.name].to_pylist())
        families.update(rows[FAMILY.name].to_pylist())
    faults = [
        f"The form {form} is that of {count} rows or given puzzles."
        for form, count in forms.most_common(3)
        if count > 1
    ]
    large = ((name, count) for name, count in families.most_common(3) if count > per_family)
    return {"faults": faults + [f"The family {name} has {count:,} rows." for name, count in large]}


def _count(parts: int, part: Part) -> Summary:
    hardest, families = 0.0, set[str]()
    for rows in _stored_rows(parts, part):
        hardest = max(hardest, *rows[RATING.name].to_pylist())
        families.update(rows[FAMILY.name].to_pylist())
    return {"hardest": hardest, "families": len(families)}


def _stored_rows(parts: int, part: Part) -> Iterator[pa.Table]:
    for number in range(parts):
        part.checkpoint()
        if rows := read_sealed(part.dataset, HUNTED, number, [CANONICAL, FAMILY, RATING]):
            yield rows
