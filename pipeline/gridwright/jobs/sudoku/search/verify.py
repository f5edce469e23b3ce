"""What can be wrong with the rows of a `sudoku search`, judged by a solver alone."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gridwright.formats.puzzles.rows import to_grids, to_mask
from gridwright_solvers.sudoku.shapes import Grids, Shape
from gridwright_solvers.sudoku.solving import solve


def puzzle_faults(
    rows: pa.RecordBatch, grids: Sequence[str], shape: Shape, clues: int
) -> Iterator[str]:
    written = pc.match_substring_regex(rows["puzzle"], f"^[.1-{shape.size}]{{{shape.cells}}}$")
    if not (to_mask(written).all() and _all_among(rows["solution"], grids)):
        yield "holds something other than puzzles of the grids that were searched"
        return
    puzzles, solutions = (to_grids(rows[name], shape.size) for name in ("puzzle", "solution"))
    found, miscounted = solve(puzzles, shape), ~to_mask(pc.equal(rows["clues"], clues))
    broken = {
        f"does not have {clues} clues": (np.count_nonzero(puzzles, axis=1) != clues) | miscounted,
        "does not have exactly one solution": found.counts != 1,
        "is not a puzzle of its grid": ((puzzles != solutions) & (puzzles != 0)).any(axis=1),
    }
    for rule, wrong in broken.items():
        yield from (f"{rows['puzzle'][row]} {rule}" for row in np.flatnonzero(wrong)[:1])


def set_faults(rows: pa.RecordBatch, grid: str, shape: Shape) -> Iterator[str]:
    """Blanking a set must leave several solutions, and putting back any one cell just one."""
    sets, sizes, cells = (
        rows["cells"].to_pylist(),
        rows["size"].to_pylist(),
        set(range(shape.cells)),
    )
    sound = all(each and set(each) <= cells for each in sets) and list(map(len, sets)) == sizes
    if not (sound and _all_among(rows["solution"], [grid])):
        yield "holds something other than sets of cells of its grid"
        return
    blanks = np.zeros((len(sets), shape.cells), bool)
    for row, members in enumerate(sets):
        blanks[row, members] = True
    digits = to_grids(pa.array([grid]), shape.size)
    for row in np.flatnonzero(solve(digits * ~blanks, shape).counts < 2)[:1]:
        yield f"the cells {sets[row]} are not unavoidable"
    owners, restored = np.nonzero(blanks)
    fewer = blanks[owners] & (np.arange(shape.cells) != restored[:, None])
    for row in owners[solve(digits * ~fewer, shape).counts != 1][:1]:
        yield f"the cells {sets[row]} are not a minimal set"


def digest(puzzles: Grids) -> int:
    """A number for a collection of puzzles that adds up over its pieces, in any order."""
    weights = np.random.default_rng(0).integers(0, 2**64, puzzles.shape[1], np.uint64)
    words = puzzles.astype(np.uint64) @ weights
    return int(((words ^ words >> np.uint64(29)) * weights[0] >> np.uint64(24)).sum())


def _all_among(texts: pa.Array, allowed: Sequence[str]) -> bool:
    return bool(to_mask(pc.is_in(texts, pa.array(allowed))).all())
