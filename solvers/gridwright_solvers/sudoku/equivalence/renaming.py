"""What a disguise does to the names of cells, units and digits, so that words can follow it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.sudoku.equivalence.disguise import disguise

_NAME = re.compile(
    r"r(?P<row>[1-9])c(?P<col>[1-9])"
    r"|(?P<unit>row|column|box)(?P<numbers> [1-9]|e?s [1-9](?:, [1-9])* and [1-9])"
    r"|[1-9]"
)
_ROW, _COL = np.divmod(np.arange(81, dtype=np.uint8), 9)


class Renaming(NamedTuple):
    cells: list[int]
    """Where each cell goes."""
    digits: list[int]
    """What each digit from 0 to 9 becomes."""

    def words(self, text: str) -> str:
        """An explanation of the original as one of the disguise. It counts things in words only."""
        return _NAME.sub(self._renamed, text)

    def _renamed(self, name: re.Match[str]) -> str:
        if name["row"]:
            row, col = divmod(self.cells[9 * int(name["row"]) + int(name["col"]) - 10], 9)
            return f"r{row + 1}c{col + 1}"
        if not (unit := name["unit"]):
            return str(self.digits[int(name[0])])
        is_transposed = self.cells[0] // 9 != self.cells[1] // 9
        image = {"row": "column", "column": "row"}.get(unit, unit) if is_transposed else unit

        def number(old: re.Match[str]) -> str:
            at = int(old[0]) - 1
            first = {"row": 9 * at, "column": at, "box": at // 3 * 27 + at % 3 * 3}[unit]
            row, col = divmod(self.cells[first], 9)
            return str(1 + {"row": row, "column": col, "box": row // 3 * 3 + col // 3}[image])

        return image + re.sub("[1-9]", number, name["numbers"])


def renamings(seed: int, ids: NDArray[np.int64], undo: bool = False) -> Iterator[Renaming]:
    """The symmetry that `disguise` gives each id, read off what it does to a few plain grids."""

    def disguised(grid: NDArray[np.uint8], backwards: bool) -> NDArray[np.int64]:
        return disguise(np.tile(grid, (len(ids), 1)), seed, ids, backwards).astype(np.int64)

    digits = np.column_stack([disguised(np.full(81, d, np.uint8), undo)[:, 0] for d in range(10)])
    # The opposite symmetry brings each cell the row and column to which this one takes it.
    rows, cols = (
        np.take_along_axis(digits, disguised(at + 1, not undo), 1) - 1 for at in (_ROW, _COL)
    )
    return map(Renaming, (9 * rows + cols).tolist(), digits.tolist())
