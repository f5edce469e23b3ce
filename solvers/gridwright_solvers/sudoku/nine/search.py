"""Depth-first search of many boards, one in each lane. A lane that ends takes the next board.

What a lane does depends on its own board alone. So counts, the order of solutions and the point
at which a budget runs out are the same for any lane width and in any batch. Stored datasets hold
the first two solutions of ambiguous puzzles, so that order must never change.

A search that keeps no solutions may take any order. It makes better guesses, and when the boards
run out, idle lanes take branches from busy ones. Its counts are the same, but the guesses that it
needs, and so whether a small budget is enough, vary with the lane width and the batch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import trailing_zeros
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.accelerate.lanes import WIDE, Vectors, lane_of, new_wide_vectors
from gridwright_solvers.sudoku.nine.boards import PADDED_WORDS, SINGLES, WORDS, Boards, new_boards
from gridwright_solvers.sudoku.nine.guess import candidates, careful_guess, first_pair, open_pair
from gridwright_solvers.sudoku.nine.sweep import VECTORS, sweep

UNDECIDED = -1
"""Stands for a count when the budget ran out first."""

BUDGET = 10_000_000
"""Guesses allowed for one puzzle, unless the caller says otherwise: a few seconds."""

PATIENCE = 1000
"""Guesses without a solution after which a search chooses its guesses with care."""

SHARED_AFTER = 64
"""Guesses after which idle lanes may help. Where solutions abound, one lane is done by then."""

MAX_DEPTH = 81  # each guess on the stack fills a cell
SWEEPS_PER_CALL = 250_000
ALL_LANES = (1 << WIDE) - 1

_LANE = np.dtype([("board", np.uint32), ("depth", np.uint32)])
PROGRESS = np.dtype([(name, np.int64) for name in ("found", "guesses", "careful_from")])


class Batch(NamedTuple):
    """What is asked about n boards, and what is known so far."""

    limit: int
    budget: int
    hasty: bool
    any_order: bool
    progress: NDArray[np.void]  # (n,): `found` is a count of solutions, or UNDECIDED
    solutions: Boards  # (k, n, 32): the first k solutions of each board


class Searcher(NamedTuple):
    """The memory of the searches under way. It serves any number of batches, one at a time."""

    vectors: Vectors  # (VECTORS, WIDE)
    stacks: Boards  # (WIDE, MAX_DEPTH, 32): the branches that each lane has yet to try
    lanes: NDArray[np.void]

    @classmethod
    def new(cls) -> "Searcher":
        stacks = np.empty((WIDE, MAX_DEPTH, PADDED_WORDS), np.uint32)
        return cls(new_wide_vectors(VECTORS), stacks, np.zeros(WIDE, _LANE))

    def search(
        self,
        boards: Boards,
        limit: int,
        budget: int,
        solutions: Boards | None = None,
        hasty: bool = False,
    ) -> NDArray[np.int64]:
        """Count each board's solutions up to `limit`, and keep as many as `solutions` holds.

        `hasty` is quicker on boards that are likely to have many solutions.
        """
        kept = new_boards(0, 0) if solutions is None else solutions
        progress = np.zeros(len(boards), PROGRESS)
        batch = Batch(int(limit), int(budget), hasty, solutions is None, progress, kept)
        started = busy = 0
        while busy or started < len(boards):
            started, busy = _advance(self, batch, boards, started, busy)
        return progress["found"].copy()


@kernel
def _advance(
    searcher: Searcher, batch: Batch, boards: Boards, started: int, busy: int
) -> tuple[int, int]:
    """Search for a fraction of a second. Return the boards started and the set of busy lanes."""
    for _ in range(SWEEPS_PER_CALL):
        for lane in each_bit(busy ^ ALL_LANES):
            if started == len(boards):
                break
            _copy(boards[started], lane_of(searcher.vectors, lane))
            start(searcher, lane, batch, started)
            started += 1
            busy |= 1 << lane
        if not busy:
            break
        if batch.any_order and busy != ALL_LANES:
            busy = _share(searcher, batch, busy)
        busy = step(searcher, batch, busy)
    return started, busy


@inline
def start(searcher: Searcher, lane: int, batch: Batch, number: int) -> None:
    """Begin to search the board that has been written to a lane, as board `number` of the batch."""
    state, progress = searcher.lanes[lane], batch.progress[number]
    state["board"], state["depth"] = number, 0
    progress["found"], progress["guesses"], progress["careful_from"] = 0, 0, PATIENCE


@inline
def step(searcher: Searcher, batch: Batch, busy: int) -> int:
    """Sweep once, and then guess, count or step back in each busy lane. Return those still busy."""
    dead, solved, stalled = sweep(searcher.vectors, batch.hasty)
    for lane in each_bit(stalled & busy):
        if not _branch(searcher, lane, batch):
            busy ^= 1 << lane
    for lane in each_bit(solved & busy):
        if not _record(searcher, lane, batch):
            busy ^= 1 << lane
    for lane in each_bit((dead | solved) & busy):
        if searcher.lanes[lane]["depth"]:
            _pop(searcher, lane, lane)
        else:
            busy ^= 1 << lane
    return busy


@inline
def _branch(searcher: Searcher, lane: int, batch: Batch) -> bool:
    """Place a guess and stack the board without it. False if the board's search is over."""
    state, board = searcher.lanes[lane], lane_of(searcher.vectors, lane)
    progress = batch.progress[state["board"]]
    if not 0 <= progress["found"] < batch.limit:  # another lane has ended it
        return False
    if progress["guesses"] >= batch.budget:
        progress["found"] = UNDECIDED
        return False
    other = searcher.stacks[lane, state["depth"]]
    progress["guesses"] += 1
    state["depth"] += 1

    band, bit = open_pair(board) if batch.any_order else first_pair(board)
    if bit and progress["guesses"] < progress["careful_from"]:
        digits = candidates(board, band, bit)
        board[SINGLES + band] |= bit
        _copy(board, other)
        word = 9 * band + trailing_zeros(digits)
        board[9 * band + trailing_zeros(digits & digits - 1)] ^= bit
    else:
        _copy(board, other)
        word, bit = careful_guess(other)
        band = word // 9
        for rival in range(9 * band, 9 * band + 9):
            board[rival] &= ~bit
        board[word] |= bit
        board[SINGLES + band] |= bit
    other[word] ^= bit
    return True


@inline
def _record(searcher: Searcher, lane: int, batch: Batch) -> bool:
    """Count the lane's solution, and keep it if there is room. False if no more are wanted."""
    number = searcher.lanes[lane]["board"]
    progress = batch.progress[number]
    found = progress["found"]
    if not 0 <= found < batch.limit:
        return False
    if found < len(batch.solutions):
        _copy(lane_of(searcher.vectors, lane), batch.solutions[found, number])
    progress["found"], progress["careful_from"] = found + 1, progress["guesses"] + PATIENCE
    return bool(found + 1 < batch.limit)


@inline
def _share(searcher: Searcher, batch: Batch, busy: int) -> int:
    """Hand branches of long searches to idle lanes. Return the lanes that are then busy."""
    for lane in each_bit(busy):
        state = searcher.lanes[lane]
        is_long = batch.progress[state["board"]]["guesses"] > SHARED_AFTER
        if is_long and state["depth"] and busy != ALL_LANES:
            idle = trailing_zeros(~busy)
            searcher.lanes[idle]["board"], searcher.lanes[idle]["depth"] = state["board"], 0
            _pop(searcher, lane, idle)
            busy |= 1 << idle
    return busy


@inline
def _pop(searcher: Searcher, lane: int, taker: int) -> None:
    """Move the last branch that a lane put aside into the lane `taker`."""
    state = searcher.lanes[lane]
    state["depth"] -= 1
    _copy(searcher.stacks[lane, state["depth"]], lane_of(searcher.vectors, taker))


@inline
def _copy(source: Boards, target: Boards) -> None:
    for word in range(WORDS):
        target[word] = source[word]
