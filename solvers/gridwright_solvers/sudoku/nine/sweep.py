"""One round of deductions on the board of every lane, without a branch.

In a band, a digit takes one triad in each row and each box: a perfect matching of three rows with
three boxes. In a stack it matches three bands with three columns. Dropping the triads that lie in
no matching covers every hidden single and all locked candidates. Naked singles do the rest.
"""

from gridwright_solvers.accelerate.jit import inline
from gridwright_solvers.accelerate.lanes import Lanes, Vectors, load, nonzero, store, zeros
from gridwright_solvers.sudoku.nine.boards import (
    BAND,
    BOX,
    BOX_STARTS,
    COLUMN,
    GUARDS,
    PADDED_WORDS,
    ROW,
    SINGLES,
    fold_boxes,
    fold_rows,
    guarded_rows,
)

# The vectors of a sweep: the words of the boards, and then what is worked out afresh each time.
PLACED = PADDED_WORDS  # laid out as the candidates: those that are alone in their row
PAIRS = PLACED + 27  # for each band, the cells with two candidates
VECTORS = PAIRS + 3


@inline
def sweep(lanes: Vectors, hasty: bool) -> tuple[int, int, int]:
    """Deduce, and return three disjoint sets of lanes: contradictory, solved and stalled.

    A lane is stalled when the sweep found no single. If `hasty`, it is stalled as soon as it has
    no naked single to place: where solutions abound, a guess gets further than another sweep.
    """
    top = middle = bottom = zeros(lanes)  # the cells in which a digit has been placed
    stacks = zeros(lanes) | BOX_STARTS  # the boxes in which every digit still has a place
    for digit in range(9):
        a, b, c = _match_rows_with_boxes(
            _take_singles(lanes, 0, digit, top),
            _take_singles(lanes, 1, digit, middle),
            _take_singles(lanes, 2, digit, bottom),
        )
        columns = _match_bands_with_columns(a, b, c)
        stacks &= fold_boxes(columns)
        top |= _place(lanes, 0, digit, a, columns)
        middle |= _place(lanes, 1, digit, b, columns)
        bottom |= _place(lanes, 2, digit, c, columns)

    empty_top, new_top = _tally(lanes, 0, top, hasty)
    empty_middle, new_middle = _tally(lanes, 1, middle, hasty)
    empty_bottom, new_bottom = _tally(lanes, 2, bottom, hasty)
    dead = nonzero(empty_top | empty_middle | empty_bottom | stacks ^ BOX_STARTS)
    # Every digit reaches every box and column, so one that is alone in each row breaks no rule.
    unsolved = nonzero(top & middle & bottom ^ BAND)
    moving = nonzero(new_top | new_middle | new_bottom)
    return dead, ~dead & ~unsolved, ~dead & unsolved & ~moving


@inline
def _take_singles(lanes: Vectors, band: int, digit: int, taken: Lanes) -> Lanes:
    """The digit's candidates, less cells that are taken and less the row-mates of its singles."""
    cells = load(lanes, 9 * band + digit) & ~taken
    singles = cells & load(lanes, SINGLES + band)
    # Of two singles in a row only the first stays. The other's cell is then found empty.
    borrowed = (singles | GUARDS) - COLUMN
    return cells & ~guarded_rows(borrowed) | singles & ~borrowed


@inline
def _match_rows_with_boxes(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Drop the triads that are in no matching. The three bands share a word, a bit apart."""
    triads = _blend(BOX_STARTS, fold_boxes(a), b << 1 | b | b >> 1)
    triads = _blend(BOX_STARTS << 2, c << 2 | c << 1 | c, triads) & BAND
    kept = _matchable(triads, 3, BAND ^ BOX << 6)
    return a & _whole_triads(kept), b & _whole_triads(kept >> 1), c & _whole_triads(kept >> 2)


@inline
def _match_bands_with_columns(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """The columns that are left to each band, with a band in each row of the word."""
    columns = _blend(ROW, fold_rows(a), b << 10 | b | b >> 10)
    columns = _blend(ROW << 20, c << 20 | c << 10 | c, columns) & BAND
    return columns & _matchable(columns, 1, 3 * BOX_STARTS)


@inline
def _matchable(entries: Lanes, step: int, first_two: int) -> Lanes:
    """The entries of 3×3 matrices whose 2×2 minor has a full diagonal, one way or the other.

    A matrix's rows are the rows of the word. Its columns lie `step` bits apart, and `first_two`
    masks all of them but the last.
    """
    below = entries >> 10 | entries << 20
    above = entries >> 20 | entries << 10
    diagonals = below & _rotate(above, step, first_two) | above & _rotate(below, step, first_two)
    return _rotate(diagonals, step, first_two)


@inline
def _rotate(entries: Lanes, step: int, first_two: int) -> Lanes:
    return _blend(first_two, entries >> step, entries << 2 * step)


@inline
def _blend(mask: int, inside: Lanes, outside: Lanes) -> Lanes:
    return outside ^ (inside ^ outside) & mask


@inline
def _whole_triads(starts: Lanes) -> Lanes:
    starts &= BOX_STARTS
    return (starts << 3) - starts


@inline
def _place(lanes: Vectors, band: int, digit: int, cells: Lanes, columns: Lanes) -> Lanes:
    """Store the candidates within the band's columns. Return those that are alone in their row."""
    columns = columns >> 10 * band & ROW
    cells &= columns | columns << 10 | columns << 20
    # An empty row borrows from the next, which can hide a single there but never fakes one.
    placed = cells & ~guarded_rows((cells & cells - COLUMN) + BAND)
    store(lanes, 9 * band + digit, cells)
    store(lanes, PLACED + 9 * band + digit, placed)
    return placed


@inline
def _tally(lanes: Vectors, band: int, taken: Lanes, hasty: bool) -> tuple[Lanes, Lanes]:
    """Clear taken cells of other digits, and count. Return empty cells and new singles."""
    once = twice = thrice = zeros(lanes)
    for word in range(9 * band, 9 * band + 9):
        cells = load(lanes, word) & ~taken | load(lanes, PLACED + word)
        store(lanes, word, cells)
        thrice |= twice & cells
        twice |= once & cells
        once |= cells
    singles = once & ~twice
    new = singles & ~(taken if hasty else load(lanes, SINGLES + band))
    store(lanes, SINGLES + band, singles)
    store(lanes, PAIRS + band, twice & ~thrice)
    return once ^ BAND, new
