"""Naked and hidden singles, and nothing more, on the board of every lane.

`sweep` deduces more in less time. This is for measures that are defined by singles alone.
"""

from gridwright_solvers.accelerate.jit import inline, routine
from gridwright_solvers.accelerate.lanes import (
    WIDTH,
    Lanes,
    Vectors,
    broadcast,
    load,
    nonzero,
    store,
)
from gridwright_solvers.sudoku.nine.boards import (
    BAND,
    COLUMN,
    GUARDS,
    PADDED_WORDS,
    ROW,
    SINGLES,
    fold_boxes,
    fold_rows,
    guarded_rows,
)

FORCED = PADDED_WORDS  # laid out as the candidates: those that the round has found to be singles
VECTORS = FORCED + 27

_BOXES = 0b001_001_001  # the first column of each box


@routine
def place_singles(lanes: Vectors) -> int:
    """Place singles until none is left. Returns the set of lanes that met a contradiction."""
    dead, moving = 0, (1 << WIDTH) - 1
    while moving & ~dead:
        top = middle = bottom = broadcast(0)  # the cells that a digit has taken
        lacking = crowded = changed = broadcast(0)
        for digit in range(9):
            a = load(lanes, digit) & ~top
            b = load(lanes, 9 + digit) & ~middle
            c = load(lanes, 18 + digit) & ~bottom
            in_a, in_b, in_c = fold_rows(a), fold_rows(b), fold_rows(c)
            shared = _two_of(in_a, in_b, in_c) | _twice(a) | _twice(b) | _twice(c)
            of_a, spoilt_a, lacking_a = _singles(a, load(lanes, SINGLES), shared)
            of_b, spoilt_b, lacking_b = _singles(b, load(lanes, SINGLES + 1), shared)
            of_c, spoilt_c, lacking_c = _singles(c, load(lanes, SINGLES + 2), shared)
            lacking |= lacking_a | lacking_b | lacking_c | ~(in_a | in_b | in_c) & ROW
            crowded |= spoilt_a | spoilt_b | spoilt_c
            columns = fold_rows(of_a | of_b | of_c)
            changed |= _clear_peers(lanes, digit, a, of_a, columns)
            changed |= _clear_peers(lanes, 9 + digit, b, of_b, columns)
            changed |= _clear_peers(lanes, 18 + digit, c, of_c, columns)
            top, middle, bottom = top | of_a, middle | of_b, bottom | of_c
        empty_top, new_top = _clear_cells(lanes, 0, top)
        empty_middle, new_middle = _clear_cells(lanes, 1, middle)
        empty_bottom, new_bottom = _clear_cells(lanes, 2, bottom)
        moving = nonzero(changed | new_top | new_middle | new_bottom)
        # A single that shares a unit with another place, and clears nothing, has met a single.
        dead |= nonzero(lacking | empty_top | empty_middle | empty_bottom)
        dead |= nonzero(crowded) & ~moving
    return dead


@inline
def _singles(cells: Lanes, naked: Lanes, shared_columns: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """A digit's singles in a band; those not yet alone in all their units; units with no place."""
    columns = fold_rows(cells)
    shared_boxes = fold_boxes(_twice(cells)) | _two_of(columns, columns >> 1, columns >> 2)
    by_row = guarded_rows((cells & (cells | GUARDS) - COLUMN) + BAND)
    by_column, by_box = _whole_columns(shared_columns), _whole_columns(_box_columns(shared_boxes))
    singles = cells & (naked | ~(by_row & by_column & by_box))
    lacking = ~(cells + BAND) & GUARDS | ~fold_boxes(columns) & _BOXES
    return singles, singles & (by_row | by_column | by_box), lacking


@inline
def _clear_peers(lanes: Vectors, word: int, cells: Lanes, singles: Lanes, columns: Lanes) -> Lanes:
    """Store a digit's cells less those that see its singles. Returns the cells that it lost."""
    boxes = _box_columns(fold_boxes(fold_rows(singles)))
    kept = cells & ~(guarded_rows(singles + BAND) | _whole_columns(columns | boxes)) | singles
    lost = load(lanes, word) ^ kept
    store(lanes, word, kept)
    store(lanes, FORCED + word, singles)
    return lost


@inline
def _clear_cells(lanes: Vectors, band: int, taken: Lanes) -> tuple[Lanes, Lanes]:
    """Clear taken cells of other digits. Returns the empty cells, and the new naked singles."""
    once = twice = broadcast(0)
    for word in range(9 * band, 9 * band + 9):
        cells = load(lanes, word) & ~taken | load(lanes, FORCED + word)
        store(lanes, word, cells)
        twice |= once & cells
        once |= cells
    new = once & ~twice & ~load(lanes, SINGLES + band)
    store(lanes, SINGLES + band, once & ~twice)
    return once ^ BAND, new


@inline
def _two_of(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    return a & b | (a | b) & c


@inline
def _twice(cells: Lanes) -> Lanes:
    """The columns that hold two of these cells or more, in the first row."""
    return _two_of(cells, cells >> 10, cells >> 20)


@inline
def _box_columns(boxes: Lanes) -> Lanes:
    boxes &= _BOXES
    return (boxes << 3) - boxes


@inline
def _whole_columns(columns: Lanes) -> Lanes:
    columns &= ROW
    return columns | columns << 10 | columns << 20
