"""From the climbs' finds to the hunt's rows: in the order of the climbs, each form only once.

That order makes the rows the same however the climbs were shared out, and makes a smaller hunt
the beginning of a larger one.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import is_sealed, part_name
from gridwright.jobs.base import Goal
from gridwright.jobs.sudoku.columns import (
    CANONICAL,
    CLUES,
    FAMILY,
    ID,
    PUZZLE,
    SOLUTION,
    rating_columns,
)

CLIMBS = Table("climbs", (PUZZLE, SOLUTION, CLUES, *rating_columns(), CANONICAL, FAMILY))
"""Part `n` holds all that climb `n` found."""
HUNTED = Table(DATA, (ID, *CLIMBS.columns))


class Sources(NamedTuple):
    """Where each of a hunt's rows lies among the climbs' finds. It travels with every part."""

    firsts: NDArray[np.int64]  # (climbs + 1,): the id of each climb's first new row
    repeats: dict[int, list[int]]
    """For some climbs, the places of the finds that are left out."""

    def rows(self, dataset: Dataset, ids: range) -> pa.Table | None:
        """The rows with these ids. None if a climb's part is missing or damaged."""
        begins, ends = self.firsts[:-1], self.firsts[1:]
        tables = [CLIMBS.schema.empty_table()]
        is_needed = (begins < np.minimum(ends, ids.stop)) & (ids.start < ends)
        for climb in np.flatnonzero(is_needed).tolist():
            if (finds := read_sealed(dataset, CLIMBS, climb, CLIMBS.columns)) is None:
                return None
            new = np.delete(np.arange(len(finds)), self.repeats.get(climb, []))
            first = int(begins[climb])
            tables.append(finds.take(new[max(0, ids.start - first) : ids.stop - first]))
        found = pa.concat_tables(table.cast(CLIMBS.schema) for table in tables)
        return found.add_column(0, ID.field, pa.array(ids.start + np.arange(len(found))))


class Harvest:
    """The new finds of the first so many climbs, up to the climb that makes `wanted` rows."""

    def __init__(self, wanted: int, given_forms: Iterable[str] = ()) -> None:
        self.wanted, self.rows, self.families, self.barren = wanted, 0, 0, 0
        """`barren` counts the climbs since the last that found something new."""
        self._seen, self._firsts, self._repeats = set(given_forms), [0], dict[int, list[int]]()

    @property
    def climbs(self) -> int:
        return len(self._firsts) - 1

    @property
    def is_full(self) -> bool:
        return self.rows >= self.wanted

    @property
    def goal(self) -> Goal:
        return Goal(self.wanted, sum(map(len, self._repeats.values())))

    @property
    def sources(self) -> Sources:
        return Sources(np.array(self._firsts), self._repeats)

    def gather(self, dataset: Dataset, climbs: Iterable[int]) -> list[int]:
        """Take in these climbs. Return those that are missing or damaged, which count as empty."""
        lost = []
        for climb in climbs:
            if self.is_full:
                break
            if (finds := read_sealed(dataset, CLIMBS, climb, [CANONICAL])) is None:
                lost.append(climb)
            self._add([] if finds is None else finds[CANONICAL.name].to_pylist())
        return lost

    def _add(self, forms: list[str]) -> None:
        if repeats := [place for place, form in enumerate(forms) if form in self._seen]:
            self._repeats[self.climbs] = repeats
        self._seen.update(forms)
        new = len(forms) - len(repeats)
        self.rows = min(self.wanted, self.rows + new)
        self.families, self.barren = self.families + (new > 0), 0 if new else self.barren + 1
        self._firsts.append(self.rows)


def read_sealed(
    dataset: Dataset, table: Table, number: int, columns: Sequence[Column]
) -> pa.Table | None:
    """Some columns of a part. None unless it is there, bit for bit as it was written."""
    try:
        content = dataset.store.read(part_name(table.name, number))
    except FileNotFoundError:
        return None
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        if is_sealed(content, file.metadata):
            return file.read([column.name for column in columns], use_threads=False)
    except (OSError, UnicodeError, pa.ArrowException):
        pass
    return None
