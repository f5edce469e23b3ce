"""A puzzle's pencil marks, and the step that a technique proposes for them.

Both are NumPy records, so compiled code passes one pointer around. A technique reads the marks
and fills in `board.step`; only `take_step` changes the marks. The marks are vectors of `masks`,
in which a lane is a unit or a cell, so that one instruction looks at all units or at 32 cells.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import trailing_zeros
from gridwright_solvers.accelerate.bitsets import each_member, new_records, padded_record
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.masks import (
    LANES,
    Masks,
    load,
    padded,
    repeated,
    store,
    where_any,
    without_lowest,
)
from gridwright_solvers.sudoku.rating.effort import work_of
from gridwright_solvers.sudoku.rating.geometry import ALL_NINE, CELL_AT, ROWS, SEES, UNITS, UNITS_OF
from gridwright_solvers.sudoku.rating.techniques import Technique

NOTHING = -1
PATTERN, KEY = 1, 2
"""A cell's role in a step. Key cells are the part of the pattern that the conclusion rests on."""

PROOF_ROOM = 528
LOWEST_RATING = np.array([round(10 * technique.ratings[0]) for technique in Technique])

CELL_VECTORS = 3
"""How many vectors it takes to give each cell a lane."""
SEEN_CELLS = padded(SEES * ALL_NINE)
"""[cell, other]: all the digits if it sees the other."""
OWN_PLACES = padded(np.equal.outer(np.arange(81), CELL_AT) @ (1 << np.arange(9)))
"""[cell, unit]: its position there, as a set."""
SEEN_PLACES = padded(SEES[:, CELL_AT] @ (1 << np.arange(9)))
"""[cell, unit]: the positions there that it sees."""
IN_ROWS = padded(ALL_NINE * (np.arange(UNITS) >= ROWS))
"""Of a vector of places, the part in which each cell occurs once."""

STEP = np.dtype(
    [
        ("technique", np.int64),
        ("rating", np.int64),  # 0 until a step is found
        ("variant", np.int64),  # which form of the technique
        ("placed", np.int64),  # 9 × cell + digit, or NOTHING
        ("removals", np.int64),  # how many cells lose candidates
        ("removed", np.int16, 81),  # [cell]: the digits that it loses
        ("roles", np.int8, 81),  # [cell]: 0, PATTERN or KEY
        ("digits", np.int64),  # the pattern's digits
        ("key_digits", np.int64),
        ("units", np.int64),  # the units that hold the pattern
        ("key_units", np.int64),
        ("proof_size", np.int64),
        ("proof", np.int16, PROOF_ROOM),  # a chain's facts: see `implications`
    ],
    align=True,
)

BOARD = padded_record(
    ("digits", np.int16, CELL_VECTORS * LANES),  # [cell]: its candidates; none once it is filled
    ("places", np.int16, (9, LANES)),  # [digit, unit]: the positions that it may take
    ("lone", np.int16, LANES),  # [unit]: the digits with exactly one place
    ("empty", np.int16, LANES),  # [unit]: how many of its cells are empty
    ("unsolved", np.int64),
    ("rating", np.int64),
    ("hardest", np.int64),  # the technique of the first step with that rating
    ("ep", np.int64),  # the rating when the first digit was placed, and 0 until then
    ("ed", np.int64),  # the rating of the first step, and 0 until then
    ("work", np.int64),  # of all steps so far: see `effort`
    ("counts", np.int16, len(Technique)),
    ("group", np.int16, 9),  # scratch: nine sets, among which to look for locked sets
    ("locked", np.int16, 126),  # scratch: those found; there are 126 ways to choose 4 of 9
    ("step", STEP),
)

Board: TypeAlias = Any
Step: TypeAlias = Any
Boards: TypeAlias = NDArray[np.void]
Indices: TypeAlias = NDArray[np.int64]
Marks: TypeAlias = NDArray[np.int16]
"""[puzzle, cell]: the digits that the cell may hold, with bit 0 for the digit 1."""


def new_boards(puzzles: NDArray[np.uint8], marks: Marks | None = None) -> Boards:
    """The pencil marks of puzzles (n, 81), whose cells hold 0 for a blank, or 1 to 9.

    A blank gets the digits that no clue rules out, and only those among its `marks`, if given.
    """
    boards = new_records(len(puzzles), BOARD)
    allowed = np.full(puzzles.shape, ALL_NINE if marks is None else marks, np.int16)
    _pencil_in(boards, np.array(puzzles, np.uint8, order="C"), allowed, np.empty(UNITS, np.int64))
    return boards


@kernel
def _pencil_in(boards: Boards, puzzles: NDArray[np.uint8], marks: Marks, given: Indices) -> None:
    for index in range(len(boards)):
        board = boards[index]
        for unit in range(UNITS):
            clues = 0
            for position in range(9):
                clues |= 1 << puzzles[index, CELL_AT[unit, position]]
            given[unit] = clues >> 1
        for cell in range(81):
            if puzzles[index, cell] == 0:
                taken = 0
                for kind in range(3):
                    taken |= given[UNITS_OF[cell, kind]]
                    board.empty[UNITS_OF[cell, kind]] += 1
                _toggle(board, cell, marks[index, cell] & ~taken)
                board.unsolved += 1
        _find_lone(board)
        board.hardest = board.step.placed = NOTHING


@inline
def _toggle(board: Board, cell: int, digits: int) -> None:
    """Add or remove candidates of a cell, and keep the view by unit in step."""
    board.digits[cell] ^= digits
    for digit in range(9):
        change = load(OWN_PLACES, cell) & repeated(-(digits >> digit & 1))
        store(board.places, digit, load(board.places, digit) ^ change)


@inline
def _find_lone(board: Board) -> None:
    lone = repeated(0)
    for digit in range(9):
        places = load(board.places, digit)
        lone |= where_any(places) & ~where_any(without_lowest(places)) & repeated(1 << digit)
    store(board.lone, 0, lone)


@routine
def take_step(board: Board) -> None:
    """Carry out the proposed step, count it, and clear the way for the next."""
    step = board.step
    board.counts[step.technique] += 1
    board.work += work_of(board)
    if step.rating > board.rating:
        board.rating, board.hardest = step.rating, step.technique
    board.ed = board.ed or board.rating
    if step.removals:
        for cell in range(81):
            if step.removed[cell]:
                _toggle(board, cell, step.removed[cell])
    if step.placed != NOTHING:
        _fill(board, step.placed // 9, step.placed % 9)
        board.ep = board.ep or board.rating
    _find_lone(board)
    withdraw(step)


@kernel
def take_steps(boards: Boards, moving: Indices) -> None:
    for index in moving:
        take_step(boards[index])


@inline
def _fill(board: Board, cell: int, digit: int) -> None:
    for other in range(9):
        store(board.places, other, load(board.places, other) & ~load(OWN_PLACES, cell))
    store(board.places, digit, load(board.places, digit) & ~load(SEEN_PLACES, cell))
    for vector in range(CELL_VECTORS):
        lost = load(SEEN_CELLS, CELL_VECTORS * cell + vector) & repeated(1 << digit)
        store(board.digits, vector, load(board.digits, vector) & ~lost)
    board.digits[cell] = 0
    for kind in range(3):
        board.empty[UNITS_OF[cell, kind]] -= 1
    board.unsolved -= 1


@inline
def places_by_digits(board: Board) -> tuple[Masks, Masks]:
    """[unit]: the positions of the cells with exactly two digits, and of those with more."""
    once = twice = more = repeated(0)
    for digit in range(9):
        places = load(board.places, digit)
        once, twice, more = once | places, twice | once & places, more | twice & places
    return twice & ~more, more


@routine
def withdraw(step: Step) -> None:
    """Forget a proposal."""
    for cell in range(81):
        step.removed[cell] = step.roles[cell] = 0
    step.rating = step.removals = step.proof_size = 0
    step.digits = step.key_digits = step.units = step.key_units = 0
    step.placed = NOTHING


@inline
def conclude(step: Step, technique: int, surcharge: int) -> None:
    """Make the proposal a step, rated `surcharge` tenths above the technique's lowest rating."""
    step.technique = technique
    step.rating = LOWEST_RATING[step.technique] + surcharge


@inline
def strike(board: Board, cell: int, digits: int) -> None:
    """Propose to remove those of `digits` that the cell still has."""
    present = board.digits[cell] & digits
    board.step.removed[cell] |= present
    board.step.removals += present != 0


@routine
def strike_in(board: Board, unit: int, positions: int, digits: int) -> None:
    for position in each_bit(positions & ALL_NINE):
        strike(board, CELL_AT[unit, position], digits)


@routine
def strike_seen_by_keys(board: Board, digit_set: int) -> None:
    """One of the key cells holds the digit, so no cell that sees them all does."""
    victims = load(board.places, trailing_zeros(digit_set))
    for key in range(81):
        if board.step.roles[key] == KEY:
            victims &= load(SEEN_PLACES, key)
    for place in each_member(victims & load(IN_ROWS, 0)):
        strike(board, cell_of(place), digit_set)


@inline
def cell_of(place: int) -> int:
    """The cell that a member of `IN_ROWS` stands for."""
    return 9 * ((place >> 4) - ROWS) + (place & 15)


@routine
def mark(step: Step, unit: int, positions: int) -> None:
    """Note that these cells of a unit belong to the pattern."""
    step.units |= 1 << unit
    for position in each_bit(positions):
        step.roles[CELL_AT[unit, position]] = PATTERN
