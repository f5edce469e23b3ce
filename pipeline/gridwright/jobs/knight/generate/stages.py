"""`knight.generate`: a corpus in which tour `id` is a function of the settings and `id` alone."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
import pyarrow as pa

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.tours.paths import to_lists, to_paths
from gridwright.jobs import rates
from gridwright.jobs.base import (
    Answer,
    Estimate,
    Job,
    LazyRows,
    Part,
    Stage,
    Stages,
    Summary,
    chosen_seed,
    count_parts,
    refuse_fewer_rows,
)
from gridwright.jobs.knight.generate.settings import TourCorpusSettings
from gridwright.units import to_one_digit
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.check.corpora import are_moves
from gridwright_solvers.knight.sampling.paths import Paths, canonical
from gridwright_solvers.knight.sampling.sampler import (
    draw_tours,
    require_tours,
    sampling_method,
    work_per_tour,
)

ID = Column("id", pa.int64(), "The row's number, from 0")
PATH = Column("path", pa.list_(pa.int32()), "The squares in order, each as row * cols + col")
CANONICAL = Column(
    "canonical",
    pa.list_(pa.int32()),
    "The least path that the tour becomes by the board's symmetries and by reversal; with "
    "`closed`, also by beginning on another square",
)

_GROUP_SQUARES, _PART_SQUARES, _MOST_PART_SQUARES = 1 << 21, 1 << 23, 1 << 26
_SMALL_ROWS, _SMALL_SQUARES = 10_000, 1_000_000
_BYTES_A_SQUARE = 0.7

# Parts and row groups are cut by these weights, so they stay as they are when the rates change.
_PART_WEIGHT, _SMALL_WEIGHT = 2_000_000, 60_000_000
_WORK_WEIGHTS, _SQUARE_WEIGHT = {"census": 0.15, "backbite": 1e-4, "join": 1.5}, 0.04

_HOW_EVEN = {
    "census": "Drawn from the census: every tour is as likely as any other.",
    "backbite": "Drawn by backbite: close to uniform.",
    "join": "Drawn by the method join: varied, but not uniform.",
}


class TourCorpusJob(TourCorpusSettings, Job):
    def resolved(self, stored: Self | None) -> Self:
        require_tours(self.request)
        seed = chosen_seed(self.seed, stored.seed if stored else None)
        job = self.model_copy(update={"seed": seed})
        if stored and job.identity() == stored.identity():
            refuse_fewer_rows(job.count, stored.count)
        return job

    def cut_to(self, rows: int) -> Self:
        return self.model_copy(update={"count": min(rows, self.count)})

    @property
    def table(self) -> Table:
        return Table(DATA, (ID, PATH, CANONICAL) if self.canonical else (ID, PATH))

    def default_part_rows(self) -> int:
        rows = max(1.0, min(_PART_WEIGHT / self._row_weight, _PART_SQUARES / self._row_numbers))
        return int(to_one_digit(rows))

    def estimate(self) -> Estimate:
        if min(self.part_rows, self.count) > (most := _MOST_PART_SQUARES // self._row_numbers):
            raise BadInput(
                f"A part is built in memory, which has room for {most:,} tours of {self.board}. "
                "Lower `part_rows`, or leave it out."
            )
        size = self.count * self._row_numbers * _BYTES_A_SQUARE
        parts = count_parts(self.count, self.part_rows)
        return Estimate(self.count, parts, int(size), self.count * self._row_seconds)

    def is_small(self) -> bool:
        is_short = self.count <= _SMALL_ROWS and self.count * self._squares <= _SMALL_SQUARES
        return is_short and self.count * self._row_weight <= _SMALL_WEIGHT

    def stages(self, dataset: Dataset) -> Stages:
        found = yield Stage.of_rows("generate", self.table, self.count, self.part_rows, self._write)
        return dict(found) | self.own_totals

    @property
    def own_totals(self) -> Summary:
        return {"seed": self.seed, "method": sampling_method(self.request)}

    def lazy_rows(self) -> LazyRows:
        return LazyRows(range(self.count), self.default_part_rows(), self._columns)

    def describe(self, totals: Summary) -> list[str]:
        closed = "all" if self.closed else f"{totals['closed_tours']:,}"
        return [
            f"Seed {self.seed}. Tours of {self.request.board.title}, {closed} of them closed.",
            _HOW_EVEN[totals["method"]],
        ]

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        rows = dataset.records()
        return Answer(totals | {"tours": rows}, map(_line, rows), [" ".join(self.describe(totals))])

    def paths(self, ids: range) -> Paths:
        assert self.seed is not None
        return draw_tours(self.request, self.seed, np.arange(ids.start, ids.stop))

    def count_closed(self, paths: Paths) -> int:
        return int(are_moves(self.request.board, paths[:, -1], paths[:, 0]).sum())

    @property
    def rows_at_once(self) -> int:
        """The rows of a row group: about a second's work, and a few megabytes."""
        return max(1, min(self.default_part_rows() // 2, _GROUP_SQUARES // self._squares))

    @property
    def _squares(self) -> int:
        return self.request.board.square_count

    @property
    def _row_numbers(self) -> int:
        return self._squares * (1 + self.canonical)

    @property
    def _row_seconds(self) -> float:
        drawing = work_per_tour(self.request) / rates.SAMPLING_WORK[sampling_method(self.request)]
        return drawing + self._row_numbers / rates.STORED_SQUARES

    @property
    def _row_weight(self) -> float:
        drawing = work_per_tour(self.request) * _WORK_WEIGHTS[sampling_method(self.request)]
        return drawing + self._row_numbers * _SQUARE_WEIGHT

    def _write(self, part: Part) -> Summary:
        closed, at_once = 0, self.rows_at_once
        for at in range(0, len(part.span), at_once):
            columns = self._columns(part.span[at : at + at_once], self.table.schema.names)
            part.write(columns)
            closed += self.count_closed(to_paths(columns[PATH.name], self._squares))
        return {"closed_tours": closed}

    def _columns(self, ids: range, wanted: Collection[str]) -> dict[str, Any]:
        columns: dict[str, Any] = {ID.name: np.arange(ids.start, ids.stop)}
        if set(wanted) - {ID.name}:
            paths = self.paths(ids)
            columns[PATH.name] = to_lists(paths)
            if CANONICAL.name in wanted:
                forms = canonical(self.request.board, paths, self.closed)
                columns[CANONICAL.name] = to_lists(forms)
        return columns


def _line(row: dict[str, Any]) -> str:
    path, *form = (" ".join(map(str, row[c.name])) for c in (PATH, CANONICAL) if c.name in row)
    return "  # canonical: ".join([path, *form])
