"""`sudoku.hunt` as a job.

    read the given puzzles > climb, in rounds, until enough is found > write the first N finds

A climb is a function of the settings and its number. The climbs' finds are a table and not
scratch, so that a hunt which is extended or closed off keeps its work.
"""

from collections.abc import Generator, Mapping
from functools import partial
from math import ceil
from typing import Self

import numpy as np
import pyarrow as pa

from gridwright.dataset.columns import Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import part_name
from gridwright.dataset.scratch import DamagedScratch
from gridwright.formats.puzzles.rows import ReadOptions, to_texts
from gridwright.jobs import rates
from gridwright.jobs.base import (
    Answer,
    Estimate,
    Expected,
    Job,
    Part,
    Stage,
    Stages,
    Summary,
    chosen_seed,
    count_parts,
    refuse_fewer_rows,
)
from gridwright.jobs.sudoku.columns import CANONICAL, CLUES, FAMILY, PUZZLE, SOLUTION, family_name
from gridwright.jobs.sudoku.hunt.harvest import CLIMBS, HUNTED, Harvest, Sources
from gridwright.jobs.sudoku.hunt.settings import HuntSettings
from gridwright.jobs.sudoku.hunt.starts import given_forms, read_start, start_stages
from gridwright.jobs.sudoku.hunt.summary import hunt_lines, tallies, with_hardest
from gridwright.jobs.sudoku.inputs.pipes import require_pipes, store_pipes
from gridwright.jobs.sudoku.inputs.survey import foresee, require_classic_inputs, survey
from gridwright.jobs.sudoku.rating_cost import at_rating
from gridwright.jobs.sudoku.ratings import arrays_of
from gridwright.units import counted
from gridwright_solvers.errors import Undecided
from gridwright_solvers.sudoku.hunting.climb import Quarry, climb
from gridwright_solvers.sudoku.orders.order import Order

_ROW_BYTES, _CLIMB_BYTES = 250, 8_000
_SMALL_ROWS = 10_000
_SMALL_FINDS = {2.5: 30_000, 6.1: 6_000, 8.9: 750, 9.5: 240, 10.5: 43, 11.0: 0.4}
"""By the lowest rating that is wanted, the most finds that are waited for on the terminal."""


class HuntJob(HuntSettings, Job):
    def resolved(self, stored: Self | None) -> Self:
        Order(rating=self.rating).refuse_if_impossible()
        near = self.near and survey(self.near, stored.near if stored else None, self._reading)
        if near:
            require_classic_inputs(near, f"{near.names[0]}: `sudoku hunt`")
        seed = chosen_seed(self.seed, stored.seed if stored else None)
        job = self.model_copy(update={"seed": seed, "near": near})
        if stored and job.identity() == stored.identity():
            refuse_fewer_rows(job.count, stored.count)
        return job

    def expecting(self, datasets: Mapping[str, Expected]) -> Self:
        near = self.near and foresee(self.near, datasets, self._reading)
        return self.model_copy(update={"near": near})

    @property
    def table(self) -> Table:
        return HUNTED

    def default_part_rows(self) -> int:
        return 2_000

    def estimate(self) -> Estimate:
        climbs = count_parts(self.count, self.per_family)
        seconds = self._finds / at_rating(rates.HUNTED, self.rating[0])
        size = self.count * _ROW_BYTES + climbs * _CLIMB_BYTES
        return Estimate(self.count, count_parts(self.count, self.part_rows), size, seconds)

    def least_seconds(self, estimate: Estimate) -> float:
        return estimate.cpu_seconds / count_parts(self.count, self.per_family)

    def is_small(self) -> bool:
        return self.count <= _SMALL_ROWS and self._finds <= round(
            at_rating(_SMALL_FINDS, self.rating[0]), 6
        )

    def cut_to(self, rows: int) -> Self:
        return self.model_copy(update={"count": min(rows, self.count)})

    def rows_at_hand(self, dataset: Dataset) -> int:
        harvest = Harvest(self.count, given_forms(dataset))
        harvest.gather(dataset, dataset.parts(CLIMBS.name))
        return harvest.rows

    def store_inputs(self, dataset: Dataset) -> None:
        if self._needs_input(dataset):
            store_pipes(self.near.locations if self.near else (), dataset.scratch)

    def require_inputs(self, dataset: Dataset) -> None:
        if self._needs_input(dataset):
            require_pipes(self.near.locations if self.near else (), dataset.scratch)

    def stages(self, dataset: Dataset) -> Stages:
        totals = (yield from start_stages(self.near, self._reading, dataset)) if self.near else {}
        harvest, tried = yield from self._climb_stages(dataset, totals.get("starts", 0))
        if harvest.rows:
            write = partial(_write_rows, harvest.sources)
            totals |= yield Stage.of_rows("write", HUNTED, harvest.rows, self.part_rows, write)
        if not harvest.is_full:
            raise Undecided(self._why_given_up(harvest, tried))
        climbs = {"climbs": harvest.climbs, "families": harvest.families}
        return with_hardest(totals) | climbs | {"seed": self.seed}

    def describe(self, totals: Summary) -> list[str]:
        return list(hunt_lines(totals))

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        rows = dataset.records()
        line = "{puzzle}  # {rating} {level} {technique} {family}"
        lines = (line.format_map(row) for row in rows)
        return Answer(totals | {"puzzles": rows}, lines, self.describe(totals))

    @property
    def _finds(self) -> int:
        """A climb goes on until its family is full, however few rows are wanted."""
        return max(self.count, min(self.per_family, 100))

    @property
    def _reading(self) -> ReadOptions:
        return ReadOptions(self.column, format=self.format, encoding=self.encoding)

    def _needs_input(self, dataset: Dataset) -> bool:
        return bool(self.near) and not given_forms(dataset)

    def _climb_stages(
        self, dataset: Dataset, starts: int
    ) -> Generator[Stage, Summary, tuple[Harvest, Summary]]:
        """Climb until the harvest is full or patience runs out. Also give the climbs' totals."""
        harvest, run = Harvest(self.count, given_forms(dataset)), partial(self._climb, starts)
        climbs = max(dataset.parts(CLIMBS.name), default=-1) + 1 or self._next_round(harvest)
        rounds = 0
        while climbs > harvest.climbs and not harvest.is_full:
            rounds += 1
            tried = yield Stage(f"climb-{rounds}", climbs, run, CLIMBS, goal=harvest.goal)
            if lost := harvest.gather(dataset, range(harvest.climbs, climbs)):
                _delete_climbs(dataset, lost)
                raise DamagedScratch(part_name(CLIMBS.name, lost[0]))
            climbs += 0 if harvest.is_full else self._next_round(harvest)
        if climbs > harvest.climbs:
            # Climbs that were not needed go, so that the dataset depends on the settings alone.
            yield Stage("climb", harvest.climbs, run, CLIMBS)
            _delete_climbs(dataset, list(range(harvest.climbs, climbs)))
        return harvest, tried

    def _next_round(self, harvest: Harvest) -> int:
        """How many climbs come next; 0 gives up. It errs on the low side, to waste few."""
        if harvest.barren >= self.patience:
            return 0
        hoped = (harvest.rows + self.per_family) / (harvest.climbs + 1)
        needed = ceil((self.count - harvest.rows) / hoped) + (harvest.climbs > 0)
        return min(needed, max(self.patience - harvest.barren, harvest.families))

    def _climb(self, starts: int, part: Part) -> Summary:
        assert self.seed is not None
        lap, start = divmod(part.number, starts) if starts else (0, 0)
        found = climb(
            Quarry(*self.rating, self.per_family),
            self.seed,
            part.number,
            read_start(part.dataset, start) if starts else None,
            lap,
            part.checkpoint,
        )
        part.write(
            arrays_of(found.ratings, found.puzzles, checkpoint=part.checkpoint)
            | {
                PUZZLE.name: to_texts(found.puzzles),
                SOLUTION.name: to_texts(found.solutions),
                CLUES.name: np.count_nonzero(found.puzzles, axis=1),
                CANONICAL.name: to_texts(found.forms),
                FAMILY.name: pa.repeat(family_name(self.seed, part.number), len(found.puzzles)),
            }
        )
        return {"hardest": {str(found.hardest): 1} if found.hardest else {}}

    def _why_given_up(self, harvest: Harvest, tried: Summary) -> str:
        wanted = Order(rating=self.rating)
        words = [
            f"The hunt found {harvest.rows:,} of {counted(self.count, 'puzzle')} with {wanted}, "
            f"and then nothing new in {counted(harvest.barren, 'climb')}."
        ]
        if ratings := tried["hardest"]:
            hardest = max(map(float, ratings))
            words += [f"The hardest that it rated was {hardest}."] * (hardest <= self.rating[1])
        words.append("Widen `rating`, raise `patience`, or start `near` such puzzles.")
        if harvest.rows:
            words.append("What it found is kept, and `gridwright finish` closes a folder off.")
        return " ".join(words)


def _delete_climbs(dataset: Dataset, numbers: list[int]) -> None:
    for number in reversed(numbers):  # so that a kill leaves no gap
        dataset.store.delete(part_name(CLIMBS.name, number))


def _write_rows(sources: Sources, part: Part) -> Summary:
    if (rows := sources.rows(part.dataset, part.span)) is None:
        raise DamagedScratch(CLIMBS.name)
    part.write(rows)
    return tallies(rows)
