"""Arrays of puzzles that display themselves in Jupyter, and are plain arrays in every other way."""

from typing import Any

import numpy as np

from gridwright_solvers.sudoku.shapes import Grids, Shape, shape_of_cells

_SHOWN, _ACROSS = 6, 3


class ShownGrids(np.ndarray[Any, np.dtype[np.uint8]]):
    """Rows and slices stay drawable. What is computed from them, or pickled, is a plain array."""

    _shape: Shape | None

    def __array_finalize__(self, source: Any) -> None:
        self._shape = getattr(source, "_shape", None)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        """None, which means text, unless this is still one grid or a batch of them."""
        from gridwright.views.draw.puzzle_picture import DrawnPuzzle, puzzle_picture

        shape = self._shape
        if not shape or self.dtype != np.uint8 or self.shape[-1:] != (shape.cells,):
            return None
        grids = np.asarray(self).reshape(-1, shape.cells)
        if not len(grids) or grids[:_SHOWN].max() > shape.size:
            return None
        puzzles = [
            DrawnPuzzle(grid, shape, caption=f"[{row}] of {len(grids):,}" * (len(grids) > 1))
            for row, grid in enumerate(grids[:_SHOWN])
        ]
        sheet = puzzle_picture(puzzles, _ACROSS, side=max(200, 16 * shape.size))
        return sheet.render("png"), {"width": round(sheet.width)}


def shown(grids: Grids) -> Grids:
    view = grids.view(ShownGrids)
    view._shape = shape_of_cells(grids.shape[-1])
    return view
