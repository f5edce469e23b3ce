"""The given puzzles from which a hunt's climbs start.

They are stored as a table of one part. So a hunt that is closed off, extended or repaired does not
parse its input again, and needs no second copy of what was piped in.
"""

from collections.abc import Generator
from functools import partial

import numpy as np
import pyarrow as pa

from gridwright.dataset.columns import Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import part_name
from gridwright.dataset.scratch import DamagedScratch
from gridwright.formats.puzzles.rows import ReadOptions, to_texts
from gridwright.formats.text import Unreadable
from gridwright.jobs.base import Part, Stage, Summary
from gridwright.jobs.sudoku.columns import CANONICAL, PUZZLE
from gridwright.jobs.sudoku.derived.job import LINE, SOURCE, errors_of, is_usable, puzzles_of
from gridwright.jobs.sudoku.hunt.harvest import read_sealed
from gridwright.jobs.sudoku.inputs.settings import Inputs
from gridwright.jobs.sudoku.inputs.stages import Parsed, input_stages
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.shapes import Grids

STARTS = Table("starts", (SOURCE, LINE, PUZZLE, CANONICAL))
MOST_STARTS = 1_000_000

_GROUP_ROWS = 2_000
_EXAMPLES = 5
_NOT_UNIQUE = {0: "it has no solution", 2: "it has more than one solution"}


def start_stages(
    near: Inputs, options: ReadOptions, dataset: Dataset
) -> Generator[Stage, Summary, Summary]:
    """Store the usable puzzles, and give totals that tell how they were read."""
    parsed, told = None, Summary()
    if read_sealed(dataset, STARTS, 0, []) is None:
        dataset.store.delete(part_name(STARTS.name, 0))
        parsed, told = yield from input_stages(near, "near", options)
        _require_few(parsed.count)
    totals = yield Stage("starts", 1, partial(_write_starts, parsed, told), STARTS)
    totals["starts"] = totals.pop("rows")
    return totals


def given_forms(dataset: Dataset) -> list[str]:
    """The canonical forms of the stored puzzles, if there are any."""
    rows = read_sealed(dataset, STARTS, 0, [CANONICAL])
    return [] if rows is None else list(rows[CANONICAL.name].to_pylist())


def _require_few(puzzles: int) -> None:
    if puzzles > MOST_STARTS:
        raise Unreadable(
            f"`near` has {puzzles:,} puzzles, and the limit is {MOST_STARTS:,}. Choose "
            "those to start from, for instance with `gridwright export --where`."
        )


def read_start(dataset: Dataset, number: int) -> Grids:
    """One of the stored puzzles (81,)."""
    with dataset.open_part(0, STARTS.name) as file:
        sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        group = int(np.searchsorted(np.cumsum(sizes), number, side="right"))
        rows = file.read_row_group(group, [PUZZLE.name], use_threads=False)
    return np.asarray(puzzles_of(rows)[number - sum(sizes[:group])])


def _write_starts(parsed: Parsed | None, told: Summary, part: Part) -> Summary:
    if parsed is None:  # what seemed to be this part was another job's
        part.dataset.store.delete(name := part_name(STARTS.name, 0))
        raise DamagedScratch(name)
    unusable, examples = 0, list[str]()
    for rows in parsed.read(part.dataset, range(parsed.count), _GROUP_ROWS):
        problems = _problems(rows)
        is_sound = np.array([problem is None for problem in problems], np.bool_)
        unusable += int((~is_sound).sum())
        for row in np.flatnonzero(~is_sound)[: _EXAMPLES - len(examples)].tolist():
            examples.append(f"{rows['source'][row]}:{rows['line'][row]}: {problems[row]}")
        rows = rows.filter(is_sound)
        forms = to_texts(canonical(puzzles_of(rows)).forms)
        part.write({c.name: rows[c.name] for c in (SOURCE, LINE, PUZZLE)} | {CANONICAL.name: forms})
    if unusable == parsed.count:
        first = f" {examples[0]}." if examples else ""
        raise Unreadable(f"`near` has no 9×9 puzzle with exactly one solution.{first}")
    return told | {"unusable": unusable, "unusable_examples": examples}


def _problems(rows: pa.Table) -> list[str | None]:
    """Why no climb can start from each parsed row, or None."""
    problems: list[str | None] = errors_of(rows).to_pylist()
    usable = is_usable(rows)
    found = solving.solve(puzzles_of(rows.filter(usable)))
    for row, count, decided in zip(
        np.flatnonzero(usable), found.counts, found.decided, strict=True
    ):
        problems[row] = _NOT_UNIQUE.get(count) if decided else "its solutions were not counted"
    return problems
