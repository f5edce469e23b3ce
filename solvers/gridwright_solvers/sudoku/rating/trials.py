"""Berthier's trial-and-error depth: how deeply guesses must be nested to solve a puzzle.

Depth 0 is singles alone. Depth n assumes a candidate, goes on at depth n − 1, and removes the
candidate if that ends in a contradiction, until no candidate can be removed. The outcome does not
depend on the order of the trials, so it is the same for equivalent puzzles and any lane width.

Depth 1 is a kernel, with a trial in each lane. Greater depths are a recursion in Python around it.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import trailing_zeros
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.lanes import WIDTH, Vectors, broadcast, new_vectors, store
from gridwright_solvers.sudoku.nine.boards import (
    BAND,
    SINGLES,
    WORDS,
    Boards,
    batches,
    new_boards,
    packed,
)
from gridwright_solvers.sudoku.nine.singles import VECTORS, place_singles
from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.shapes import Grids

_DEEPER = 2
_CONTRADICTION = -1
_UNTRIED, _WORD, _BIT = range(3)  # the rows of a kernel's notes


def te_depth(
    puzzles: Grids,
    checkpoint: Callable[[], object] = lambda: None,
    marks: NDArray[np.int16] | None = None,
) -> NDArray[np.int8]:
    """The least depth that solves each of the puzzles (n, 81); -1 unless it has one solution.

    `checkpoint` and `marks` are as for `ladder.rate`.
    """
    depths, trials = np.full(len(puzzles), -1, np.int8), TrialAndError(checkpoint)
    for rows in batches(len(puzzles)):
        allowed = None if marks is None else marks[rows]
        boards, solved = packed(puzzles[rows], allowed), solve(puzzles[rows], marks=allowed)
        unique = solved.counts == 1
        depths[rows][unique] = trials.depths(boards[unique], packed(solved.first[unique]))
    return depths


class TrialAndError:
    """Trial and error on packed boards, with the memory that it needs."""

    def __init__(self, checkpoint: Callable[[], object] = lambda: None) -> None:
        self.checkpoint = checkpoint
        self.lanes, self.notes = new_vectors(VECTORS), new_boards(3)
        self.nothing, self.outcome = new_boards(1), np.empty(1, np.int8)

    def depths(self, boards: Boards, solutions: Boards) -> NDArray[np.int8]:
        depths = np.empty(len(boards), np.int8)
        self.checkpoint()
        _try_once(self.lanes, self.notes, boards, solutions, depths)
        for row in np.flatnonzero(depths == _DEEPER).tolist():
            board, solution = boards[row : row + 1], solutions[row : row + 1]
            # A depth of as many as there are blanks is a whole search, so this ends.
            while self.survives(board, int(depths[row]), solution) and not _is_solved(board[0]):
                depths[row] += 1
        return depths

    def survives(self, board: Boards, depth: int, true: Boards) -> bool:
        """Remove all that trials of this depth refute. False if that ends in a contradiction.

        `board` is a batch of one. The candidates in `true` are known to hold, and are not tried.
        """
        _try_once(self.lanes, self.notes, board, true, self.outcome)
        if depth == 1 or self.outcome[0] == _CONTRADICTION:
            return bool(self.outcome[0] != _CONTRADICTION)
        self.checkpoint()
        words, has_removed = board[0], True
        while has_removed:
            has_removed = False
            for word, bit in _open_candidates(words, true[0]):
                if not words[word] & bit & ~words[SINGLES + word // 9]:
                    continue
                trial = board.copy()
                trial[0, word // 9 * 9 : word // 9 * 9 + 9] &= BAND ^ bit
                trial[0, word] |= bit
                if not self.survives(trial, depth - 1, self.nothing):
                    words[word] ^= bit
                    has_removed = True
                    if not self.survives(board, 1, true):
                        return False
        return True


def _open_candidates(board: Boards, true: Boards) -> list[tuple[int, int]]:
    """The word and the bit of each candidate that is worth a trial."""
    words = board[:SINGLES] & ~true[:SINGLES] & ~board[SINGLES:WORDS].repeat(9)
    return [
        (word, 1 << bit) for word, cells in enumerate(words.tolist()) for bit in each_bit(cells)
    ]


@kernel
def _try_once(
    lanes: Vectors, notes: Boards, boards: Boards, true: Boards, outcomes: NDArray[np.int8]
) -> None:
    """Take each board as far as depth 1 goes, and note the depth that solved it, if one did."""
    for row in range(len(boards)):
        board, depth = boards[row], 0
        is_sound = _settle(lanes, board)
        if is_sound and not _is_solved(board):
            is_sound, depth = _remove_refuted(lanes, notes, board, true[row]), 1
        outcomes[row] = (depth if _is_solved(board) else _DEEPER) if is_sound else _CONTRADICTION


@inline
def _remove_refuted(lanes: Vectors, notes: Boards, board: Boards, true: Boards) -> bool:
    """Try the candidates in turn, round and round, until all have survived on the same board."""
    _note_untried(notes, board, true)
    started, word = _start_trials(lanes, notes, board, 0)
    while started:
        refuted = place_singles(lanes)
        if refuted:
            for lane in each_bit(refuted):
                board[notes[_WORD, lane]] ^= notes[_BIT, lane]
            if not _settle(lanes, board):
                return False
            _note_untried(notes, board, true)
        started, word = _start_trials(lanes, notes, board, word)
    return True


@inline
def _note_untried(notes: Boards, board: Boards, true: Boards) -> None:
    for word in range(SINGLES):
        notes[_UNTRIED, word] = board[word] & ~true[word] & ~board[SINGLES + word // 9]


@routine
def _start_trials(lanes: Vectors, notes: Boards, board: Boards, word: int) -> tuple[int, int]:
    """Assume an untried candidate in each lane, one from each word. Returns how many, and where."""
    fill_lanes(lanes, board)
    started = passed = 0
    while started < WIDTH and passed < SINGLES:
        word, passed = (word + 1) % SINGLES, passed + 1
        untried = notes[_UNTRIED, word]
        if untried:
            bit = 1 << trailing_zeros(untried)
            notes[_UNTRIED, word] ^= bit
            notes[_WORD, started], notes[_BIT, started] = word, bit
            assume(lanes, started, word, bit)
            started, passed = started + 1, 0
    return started, word


@routine
def _settle(lanes: Vectors, board: Boards) -> bool:
    """Place the board's singles. False if that ends in a contradiction."""
    fill_lanes(lanes, board)
    dead = place_singles(lanes)
    for word in range(WORDS):
        board[word] = lanes[word * WIDTH]
    return not dead


@inline
def fill_lanes(lanes: Vectors, board: Boards) -> None:
    for word in range(WORDS):
        store(lanes, word, broadcast(board[word]))


@inline
def assume(lanes: Vectors, lane: int, word: int, bit: int) -> None:
    band = word // 9
    for rival in range(9 * band, 9 * band + 9):
        lanes[rival * WIDTH + lane] &= ~bit
    lanes[word * WIDTH + lane] |= bit
    lanes[(SINGLES + band) * WIDTH + lane] |= bit  # which saves a round


@inline
def _is_solved(board: Boards) -> bool:
    return bool(board[SINGLES] & board[SINGLES + 1] & board[SINGLES + 2] == BAND)
