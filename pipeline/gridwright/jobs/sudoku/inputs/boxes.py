"""Noticing 6×6 puzzles whose boxes lie the other way, which their text does not tell."""

from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.shapes import Grids, Shape


def doubt_of_boxes(name: str, sample: Grids, shape: Shape) -> str | None:
    """A sentence, if more of the sample have a solution with the boxes turned on end."""
    turned = Shape(shape.box_cols, shape.box_rows)
    ours, theirs = (solving.solve(sample, each, 1).counts.sum() for each in (shape, turned))
    if theirs > ours:
        return f"{name} seems to hold puzzles of {turned}: more have a solution that way."
    return None
