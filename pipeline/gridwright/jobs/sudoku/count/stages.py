"""`sudoku count` as a job: a table of classes, each with its share of the answer."""

from collections.abc import Iterable
from math import factorial
from typing import Any

import pyarrow as pa

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.jobs import rates
from gridwright.jobs.base import Estimate, Job, Part, Stage, Stages, Summary, count_parts
from gridwright.jobs.exact import exact_column
from gridwright.jobs.sudoku.count.settings import GridCountSettings
from gridwright_solvers.errors import JobFailed
from gridwright_solvers.sudoku.counting.bands import band_classes, completions
from gridwright_solvers.sudoku.counting.burnside import fixed_grids
from gridwright_solvers.sudoku.counting.symmetries import conjugacy_classes, group_order
from gridwright_solvers.sudoku.shapes import Shape, shape_of_size

Row = dict[str, Any]

_CLASS = Column("class", pa.int64(), "The class's number, from 0")

BAND_CLASSES = Table(
    DATA,
    (
        _CLASS,
        Column("band", pa.string(), "One first band of the class, row by row"),
        Column("bands", pa.int64(), "How many it has whose first box reads 1, 2, 3, ..."),
        Column("completions", pa.int64(), "The grids that begin with any one of them"),
        exact_column("count", "The grids whose first band is of this class, however labelled"),
    ),
)

CONJUGACY_CLASSES = Table(
    DATA,
    (
        _CLASS,
        Column("row_order", pa.string(), "Where one symmetry of the class moves rows 1, 2, ..."),
        Column("col_order", pa.string(), "Where it moves columns 1, 2, ..."),
        Column("transposed", pa.bool_(), "Whether it then transposes the grid"),
        Column("symmetries", pa.int64(), "How many symmetries the class has"),
        Column("fixed", pa.int64(), "The grids that each one fixes, up to relabelling"),
    ),
)


class GridCountJob(GridCountSettings, Job):
    @property
    def table(self) -> Table:
        return CONJUGACY_CLASSES if self.distinct else BAND_CLASSES

    @property
    def shape(self) -> Shape:
        return shape_of_size(self.size)

    @property
    def classes(self) -> int:
        return len(conjugacy_classes(self.shape) if self.distinct else band_classes(self.shape))

    def default_part_rows(self) -> int:
        return 32 if self.size == 9 else 1000

    def estimate(self) -> Estimate:
        rate = rates.CONJUGACY_CLASSES if self.distinct else rates.BAND_CLASSES
        seconds = self.classes / rate if self.size == 9 else 0.1
        parts = count_parts(self.classes, self.part_rows)
        return Estimate(self.classes, parts, 3000 * parts, seconds)

    def is_small(self) -> bool:
        return self.size < 9 or not self.distinct

    def stages(self, dataset: Dataset) -> Stages:
        done = yield Stage.of_rows("count", self.table, self.classes, self.part_rows, self._write)
        return self.totals_of(done["share"])

    def describe(self, totals: Summary) -> list[str]:
        kind = "essentially different" if self.distinct else "full"
        return [f"There are {totals['count']:,} {kind} {self.size}x{self.size} grids."]

    def _write(self, part: Part) -> Summary:
        rows = []
        for number in part.span:
            part.checkpoint()
            rows.append(self.row_of(number))
        part.write({key: [row[key] for row in rows] for key in rows[0]})
        return {"share": self.share_of(rows)}

    def row_of(self, number: int) -> Row:
        return (_conjugacy_row if self.distinct else _band_row)(self.shape, number)

    def share_of(self, rows: Iterable[Row]) -> int:
        return sum(
            row["symmetries"] * row["fixed"] if self.distinct else int(row["count"]) for row in rows
        )

    def totals_of(self, shares: int) -> Summary:
        """By Burnside's lemma, the distinct grids are the mean number that a symmetry fixes."""
        count, remainder = divmod(shares, group_order(self.shape) if self.distinct else 1)
        if remainder:
            raise JobFailed("The mean number of fixed grids is not whole. Verify the dataset.")
        return {"count": count, "classes": self.classes}


def _band_row(shape: Shape, number: int) -> Row:
    band, bands = band_classes(shape)[number]
    ways = completions(shape, band)
    return {
        "class": number,
        "band": "".join(map(str, band)),
        "bands": bands,
        "completions": ways,
        "count": str(factorial(shape.size) * bands * ways),
    }


def _conjugacy_row(shape: Shape, number: int) -> Row:
    symmetry, size = conjugacy_classes(shape)[number]
    return {
        "class": number,
        "row_order": "".join(str(row + 1) for row in symmetry.rows),
        "col_order": "".join(str(col + 1) for col in symmetry.cols),
        "transposed": symmetry.transposed,
        "symmetries": size,
        "fixed": fixed_grids(shape, symmetry),
    }
