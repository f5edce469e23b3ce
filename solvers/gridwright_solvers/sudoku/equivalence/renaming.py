"""What a disguise does to the names of cells, units and digits, so that words can follow it."""

import re
from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.shapes import (
    CLASSIC,
    UNIT_KINDS,
    Shape,
    cell_name,
    units,
    units_of_cells,
)

_NAME = re.compile(
    r"r(?P<row>[1-9])c(?P<col>[1-9])"
    r"|(?P<unit>row|column|box)(?P<numbers> [1-9]|e?s [1-9](?:, [1-9])* and [1-9])"
    r"|[1-9]"
)


class Renaming(NamedTuple):
    cells: list[int]
    """Where each cell goes."""
    digits: list[int]
    """What each digit becomes, from 0 on."""
    shape: Shape

    def words(self, text: str) -> str:
        """An explanation of the original as one of the disguise. It counts things in words only."""
        return _NAME.sub(self._renamed, text)

    def _renamed(self, name: re.Match[str]) -> str:
        size = self.shape.size
        if name["row"]:
            cell = size * (int(name["row"]) - 1) + int(name["col"]) - 1
            return cell_name(self.cells[cell], self.shape)
        if not (unit := name["unit"]):
            return str(self.digits[int(name[0])])
        is_transposed = self.cells[0] // size != self.cells[1] // size
        image = {"row": "column", "column": "row"}.get(unit, unit) if is_transposed else unit

        def number(old: re.Match[str]) -> str:
            first = units(self.shape)[size * UNIT_KINDS.index(unit) + int(old[0]) - 1, 0]
            goal = units_of_cells(self.shape)[self.cells[first], UNIT_KINDS.index(image)]
            return str(goal % size + 1)

        return image + re.sub("[1-9]", number, name["numbers"])


def renamings(
    seed: int, ids: NDArray[np.int64], undo: bool = False, shape: Shape = CLASSIC
) -> Iterator[Renaming]:
    """The symmetry that `disguise` gives each id, read off what it does to a few plain grids."""

    def disguised(grid: NDArray[np.uint8], backwards: bool) -> NDArray[np.int64]:
        return disguise(np.tile(grid, (len(ids), 1)), seed, ids, backwards, shape).astype(np.int64)

    size, places = shape.size, np.divmod(np.arange(shape.cells, dtype=np.uint8), shape.size)
    plain = (np.full(shape.cells, digit, np.uint8) for digit in range(size + 1))
    digits = np.column_stack([disguised(grid, undo)[:, 0] for grid in plain])
    # The opposite symmetry brings each cell the row and column to which this one takes it.
    rows, cols = (np.take_along_axis(digits, disguised(at + 1, not undo), 1) - 1 for at in places)
    return map(Renaming, (size * rows + cols).tolist(), digits.tolist(), repeat(shape))
