"""`sudoku search` as a job.

list the unavoidable sets > cut the search into branches > search ranges of branches
"""

from functools import lru_cache, partial
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import to_texts
from gridwright.jobs import rates
from gridwright.jobs.base import Answer, Estimate, Job, Part, Stage, Stages, Summary, count_parts
from gridwright.jobs.sudoku.columns import CLUES, PUZZLE, SOLUTION
from gridwright.jobs.sudoku.inputs.argument import read_puzzle
from gridwright.jobs.sudoku.search.settings import SearchSettings
from gridwright.units import counted
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.clue_search.cells import unpacked
from gridwright_solvers.sudoku.clue_search.puzzles import ClueSearch, Outlook
from gridwright_solvers.sudoku.counting.distinct import distinct_grids
from gridwright_solvers.sudoku.shapes import (
    Grids,
    Shape,
    from_text,
    shape_of_cells,
    shape_of_size,
    to_text,
    unit_name,
    units,
)

PUZZLES = Table(DATA, (PUZZLE, SOLUTION, CLUES))
UNAVOIDABLE = Table(
    "unavoidable",
    (
        Column("solution", pa.string(), "The grid", repetitive=True),
        Column("size", pa.int64(), "How many cells the set has"),
        Column("cells", pa.list_(pa.int64()), "Its cells, numbered row by row from 0"),
    ),
)

NODES_PER_BRANCH = 300_000
PUZZLES_PER_BRANCH = 200_000  # at most, since a part is built in memory
MOST_BRANCHES = 400_000
MOST_NODES = 1e12
SMALL_NODES, SMALL_ROWS = 20_000_000, 10_000

_BRANCH_BYTES = 32


class SearchJob(SearchSettings, Job):
    when_too_large: ClassVar[str] = "Ask for fewer clues."

    def resolved(self, stored: Self | None) -> Self:
        job = self.model_copy(update={"grid": None if self.grid is None else _full_grid(self.grid)})
        if self.clues > job.shape.cells:
            raise BadInput(f"{self.clues} clues do not fit into {job.shape.cells} cells.")
        return job

    @property
    def table(self) -> Table:
        return PUZZLES

    @property
    def shape(self) -> Shape:
        return shape_of_size(self.size) if self.size else shape_of_cells(len(self.grid or ""))

    @property
    def grids(self) -> list[str]:
        return [self.grid] if self.grid else list(map(to_text, distinct_grids(self.shape)))

    def default_part_rows(self) -> int:
        """These are branches of the search."""
        return 64

    def estimate(self) -> Estimate:
        outlooks = [_outlook(grid, self.clues) for grid in self.grids]
        work, rows, effort = (round(sum(figures)) for figures in zip(*outlooks, strict=True))
        if work > MOST_NODES:
            raise BadInput(
                f"A search for {self.clues} clues is out of reach: it takes about {work:.0e} "
                f"steps, and the limit is {MOST_NODES:.0e}. {self.when_too_large}"
            )
        branches = [2 * _branches_wanted(outlook) for outlook in outlooks]
        parts = sum(count_parts(count, self.part_rows) for count in branches)
        size = 20 * rows + 3000 * parts + _BRANCH_BYTES * sum(branches) + 40_000
        preparing = len(self.grids) / rates.nearest(rates.PREPARED_GRIDS, self.shape.size)
        return Estimate(rows, parts, size, preparing + effort / rates.CLUE_SEARCH_NODES)

    def is_small(self) -> bool:
        work = sum(_outlook(grid, self.clues).work for grid in self.grids)
        return work <= SMALL_NODES and self.estimate().rows <= SMALL_ROWS

    def stages(self, dataset: Dataset) -> Stages:
        listed = yield Stage("unavoidable-sets", len(self.grids), self._write_sets, UNAVOIDABLE)
        found = yield from self.search_stages(PUZZLES)
        return {
            "count": found["count"],
            "candidates": found["candidates"],
            "grids": len(self.grids),
            "unavoidable_sets": listed["rows"],
        }

    def describe(self, totals: Summary) -> list[str]:
        count, size = totals["count"], self.shape.size
        where = "The grid has" if self.grid else f"The {totals['grids']} {size}x{size} grids have"
        puzzles = counted(count, "unique puzzle") if count else "no unique puzzle"
        return [
            f"{where} {puzzles} of {counted(self.clues, 'clue')}.",
            f"Unavoidable sets: {totals['unavoidable_sets']:,}. "
            f"Sets of clues that hit them all, each tested: {totals['candidates']:,}.",
        ]

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        puzzles = dataset.read()["puzzle"].to_pylist()
        return Answer(totals | {"puzzles": puzzles}, [*puzzles, *self.describe(totals)])

    def search_stages(self, table: Table | None) -> Stages:
        """The puzzles go into `table`, if there is one."""
        cut = yield Stage("branch", len(self.grids), self._store_branches)
        parts = sum(count_parts(branches, self.part_rows) for branches in cut["branches"])
        return (
            yield Stage("search", parts, partial(self._search_branches, cut["branches"]), table)
        )

    def _write_sets(self, part: Part) -> None:
        grid = self.grids[part.number]
        members = unpacked(_prepared(grid, self.clues).sets, self.shape.cells)
        cells = [np.flatnonzero(row).tolist() for row in members]
        part.write({"solution": [grid] * len(cells), "size": members.sum(axis=1), "cells": cells})

    def _store_branches(self, part: Part) -> Summary:
        grid = self.grids[part.number]
        outlook = _outlook(grid, self.clues)
        heaviest = PUZZLES_PER_BRANCH / max(outlook.puzzles, 1)
        branches = _prepared(grid, self.clues).branches(_branches_wanted(outlook), heaviest)
        part.dataset.scratch.save(f"branch/{part.number}", branches.astype("<i8").tobytes())
        return {"branches": [len(branches)]}

    def _search_branches(self, branches_of_grids: list[int], part: Part) -> Summary:
        parts = [count_parts(branches, self.part_rows) for branches in branches_of_grids]
        number = int(np.searchsorted(np.cumsum(parts), part.number, side="right"))
        first = (part.number - sum(parts[:number])) * self.part_rows
        stop = min(first + self.part_rows, branches_of_grids[number])
        stored = part.dataset.scratch.read(
            f"branch/{number}", first * _BRANCH_BYTES, stop * _BRANCH_BYTES
        )
        branches = np.frombuffer(stored, "<i8").astype(np.int64).reshape(stop - first, 2, 2)

        grid, totals = self.grids[number], {"count": 0, "candidates": 0, "digest": 0}
        for puzzles, candidates in _prepared(grid, self.clues).puzzles(branches):
            part.checkpoint()
            totals["count"] += len(puzzles)
            totals["candidates"] += candidates
            totals["digest"] += digest(puzzles)
            if part.writer and len(puzzles):
                solutions, clues = pa.repeat(grid, len(puzzles)), np.full(len(puzzles), self.clues)
                part.write({"puzzle": to_texts(puzzles), "solution": solutions, "clues": clues})
        return totals


def digest(puzzles: Grids) -> int:
    """A number for a collection of puzzles that adds up over its pieces, in any order."""
    weights = np.random.default_rng(0).integers(0, 2**64, puzzles.shape[1], np.uint64)
    words = puzzles.astype(np.uint64) @ weights
    return int(((words ^ words >> np.uint64(29)) * weights[0] >> np.uint64(24)).sum())


def _full_grid(argument: str) -> str:
    """The grid that an argument is or names, in our notation."""
    puzzle, shape = read_puzzle(argument)
    grid = from_text(puzzle.text)
    if shape.size > 9:
        raise BadInput(f"Grids of size 4, 6 and 9 can be searched, but not {shape.size}.")
    if not grid.all():
        raise BadInput("The grid has blanks. Give a full one, such as `sudoku solve` prints.")
    for unit, members in enumerate(grid[units(shape)]):
        if len(set(members)) < shape.size:
            raise BadInput(f"The grid is not valid: {unit_name(unit, shape)} repeats a digit.")
    return puzzle.text


@lru_cache(maxsize=64)
def _prepared(grid: str, clues: int) -> ClueSearch:
    return ClueSearch.of(from_text(grid), shape_of_cells(len(grid)), clues)


@lru_cache(maxsize=64)
def _outlook(grid: str, clues: int) -> Outlook:
    return _prepared(grid, clues).outlook()


def _branches_wanted(outlook: Outlook) -> int:
    return min(MOST_BRANCHES, 1 + int(outlook.work // NODES_PER_BRANCH))
