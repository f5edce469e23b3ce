"""Write the least form three cells at a time, keeping every layout that has written it so far.

Each layout goes with its labels: the new name of digit d in bits 4d to 4d + 3, given in order of
first appearance, and from bit 40 up how many names have been given. The layouts that survive to
the last cell all give the least form, so there are as many as the puzzle has automorphisms.
Solved grids take the shorter way of `solved`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import trailing_zeros
from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.sudoku.equivalence.minlex.layouts import (
    COLUMNS,
    GROUP_ORDER,
    REFINEMENTS,
    TIED_ORDERS,
    Words,
    arrangement_of,
    line_of,
    next_rows,
    nibble,
    with_arrangement,
    with_line,
)
from gridwright_solvers.sudoku.equivalence.minlex.openings import open_puzzle
from gridwright_solvers.sudoku.equivalence.minlex.second_rows import SecondRows, second_rows
from gridwright_solvers.sudoku.equivalence.minlex.solved import least_solved_form
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, units

_LAYOUTS_PER_CALL = 10_000_000
_LAYOUTS_PER_GRID = 1000  # take about as long as the slowest, most symmetric, solved grid
_NAMED_SHIFT = 40
_UNITS = units(CLASSIC)


class Frontier(NamedTuple):
    layouts: Words
    labels: Words


class MinlexScratch(NamedTuple):
    lines: Words  # (18,)
    filled: Words  # (18,): a mask of each line's clues
    here: Frontier
    there: Frontier
    table: SecondRows

    @classmethod
    def new(cls) -> "MinlexScratch":
        # Room for the whole group, of which ordinary puzzles touch the first page alone.
        a, b, c, d = np.empty((4, GROUP_ORDER + 64), np.int64)
        lines, filled = np.empty((2, 18), np.int64)
        return cls(lines, filled, Frontier(a, b), Frontier(c, d), second_rows())


@kernel
def least_forms(
    grids: Grids, forms: Grids, automorphisms: NDArray[np.int64], scratch: MinlexScratch
) -> int:
    """Work on the batch for a fraction of a second, and return how many rows are done."""
    lines, filled, here, there, table = scratch
    done = work = 0
    while done < len(grids) and work < _LAYOUTS_PER_CALL:
        _read_lines(grids[done], lines, filled)
        if _is_solved(grids[done]):
            automorphisms[done] = least_solved_form(lines, table, here.layouts, forms[done])
            done, work = done + 1, work + _LAYOUTS_PER_GRID
            continue
        count = open_puzzle(filled, here.layouts)
        here.labels[:count].fill(0)
        for cell in range(0, 81, 3):
            if cell and cell % 9 == 0:
                count = _choose_row(here, there, count)
                here, there = there, here
            work += count
            count, least = _write_three(lines, filled, here, there, count, cell % 9 // 3)
            here, there = there, here
            for k in range(3):
                forms[done, cell + k] = nibble(least, 2 - k)
        automorphisms[done] = _count_symmetries(here.layouts[:count])
        done += 1
    return done


@inline
def _read_lines(grid: Grids, lines: Words, filled: Words) -> None:
    for line in range(9):
        row = column = in_row = in_column = 0
        for k in range(9):
            across, down = int(grid[9 * line + k]), int(grid[9 * k + line])
            row, in_row = row | across << 4 * k, in_row | (across != 0) << k
            column, in_column = column | down << 4 * k, in_column | (down != 0) << k
        lines[line], lines[9 + line] = row, column
        filled[line], filled[9 + line] = in_row, in_column


@inline
def _is_solved(grid: Grids) -> bool:
    for unit in range(27):
        digits = 0
        for k in range(9):
            digits |= 1 << grid[_UNITS[unit, k]]
        if digits != 0b1111111110:
            return False
    return True


@inline
def _choose_row(here: Frontier, there: Frontier, count: int) -> int:
    """Carry each layout on with every row that may come next."""
    kept = 0
    for k in range(count):
        layout = here.layouts[k]
        rows, first_line = next_rows(layout), 9 if line_of(layout) >= 9 else 0
        while rows:
            there.layouts[kept] = with_line(layout, first_line + trailing_zeros(rows))
            there.labels[kept] = here.labels[k]
            kept += 1
            rows &= rows - 1
    return kept


@inline
def _write_three(
    lines: Words, filled: Words, here: Frontier, there: Frontier, count: int, stack: int
) -> tuple[int, int]:
    """Keep the layouts that write the row's part in `stack` least: how many, and that part."""
    kept, least = 0, 1 << 12
    for k in range(count):
        layout = here.layouts[k]
        line, arrangement = line_of(layout), arrangement_of(layout, stack)
        clues = filled[line] >> COLUMNS[arrangement, 0] // 3 * 3 & 7
        refinements = REFINEMENTS[arrangement, clues]
        while refinements:
            refined = refinements - 1 & 255
            refinements >>= 8
            part, labels = _relabel(lines[line], refined, here.labels[k])
            # No branch: which layouts survive is as good as random.
            kept *= part >= least
            least = min(least, part)
            there.layouts[np.uint64(kept)] = with_arrangement(layout, stack, refined)
            there.labels[np.uint64(kept)] = labels
            kept += part == least
    return kept, least


@inline
def _relabel(line: int, arrangement: int, labels: int) -> tuple[int, int]:
    """Three cells of a line under their new names, as one number, and the labels after them."""
    part = 0
    for k in range(3):
        digit = nibble(line, COLUMNS[arrangement, k])
        name, fresh = nibble(labels, digit), (labels >> _NAMED_SHIFT) + 1
        is_new = (digit != 0) & (name == 0)
        labels += is_new * (1 << _NAMED_SHIFT | fresh << 4 * digit)
        part = part << 4 | name | is_new * fresh
    return part, labels


@inline
def _count_symmetries(layouts: Words) -> int:
    """Columns that are still tied are empty, and each order of them is a symmetry of its own."""
    total = 0
    for layout in layouts:
        orders = 1
        for stack in range(3):
            orders *= TIED_ORDERS[arrangement_of(layout, stack)]
        total += orders
    return total
