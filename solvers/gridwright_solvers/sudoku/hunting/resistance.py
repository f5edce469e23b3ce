"""How well a puzzle resists trial and error: a quick stand-in for a rating of 9 or more.

A trial assumes a wrong candidate, and follows singles and locked candidates. A round tries every
wrong candidate, and then removes those that failed. A puzzle's resistance is the number of wrong
candidates left after each of the first rounds, added up. If no number of rounds solves it, trials
with rounds of their own inside add to that.

A search exploits any blind spot of its score. Subsets and fish are applied before each round,
because it would otherwise find easy puzzles that hide a triple.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwright_solvers.accelerate.bits import lowest_bit, popcount
from gridwright_solvers.accelerate.each_bit import each_bit
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.lanes import WIDTH, Vectors, new_vectors
from gridwright_solvers.sudoku.hunting.matchings import MatchingScratch, drop_unmatched
from gridwright_solvers.sudoku.nine.boards import BAND, SINGLES, WORDS, Boards, new_boards, packed
from gridwright_solvers.sudoku.nine.solve import solve
from gridwright_solvers.sudoku.nine.sweep import VECTORS, sweep
from gridwright_solvers.sudoku.rating.trials import assume, fill_lanes
from gridwright_solvers.sudoku.shapes import Grids

ROUNDS = 2
INNER_ROUNDS = 2
NESTED_ONE_IN = 4
"""A nested trial costs as much as a round, so only every so many wrong candidates get one."""
NESTED_DIVISOR = 8
"""The candidates that nested trials leave are worth so much less than those that rounds leave."""

WEAK = -1
"""Stands for a resistance that is not worth working out."""

_ANY_NUMBER = 729


class _Bench(NamedTuple):
    """The memory that trials need."""

    lanes: Vectors
    tried: NDArray[np.int64]  # (WIDTH, 2): the word and the bit of each lane's candidate
    failed: Boards
    inner: Boards  # the board of a nested trial
    nothing: Boards  # what is known to be true on that board
    matching: MatchingScratch


def resistance(puzzles: Grids, least: ArrayLike = 0) -> NDArray[np.int64]:
    """The resistance of unique puzzles (n, 81), or WEAK where the rounds give under `least`."""
    lanes, tried = new_vectors(VECTORS), np.zeros((WIDTH, 2), np.int64)
    bench = _Bench(lanes, tried, new_boards(), new_boards(), new_boards(), MatchingScratch.new())
    solutions, scores = solve(puzzles, limit=1).first, np.full(len(puzzles), least, np.int64)
    _measure(bench, packed(puzzles), packed(solutions), solutions, scores)
    return scores


@kernel
def _measure(
    bench: _Bench, boards: Boards, truths: Boards, solutions: Grids, scores: NDArray[np.int64]
) -> None:
    """Each score is the least that is of interest at first, and the resistance afterwards."""
    for n in range(len(boards)):
        scores[n] = _resistance(bench, boards[n], truths[n], solutions[n], scores[n])


@routine
def _resistance(bench: _Bench, board: Boards, true: Boards, solution: Grids, least: int) -> int:
    left, score = _simplify(bench, board, solution), 0
    for to_go in range(ROUNDS, 0, -1):
        spare = left + (score - least) // to_go  # more failures would put `least` out of reach
        if _round(bench, board, true, spare) > spare:
            return WEAK
        left = _simplify(bench, board, solution)
        score += left
    if score < least:
        return WEAK
    while left and _round(bench, board, true, _ANY_NUMBER):
        left = _simplify(bench, board, solution)
    return score + _nested_survivors(bench, board, true) // NESTED_DIVISOR


@routine
def _nested_survivors(bench: _Bench, board: Boards, true: Boards) -> int:
    """The candidates that are left inside nested trials after each inner round, added up."""
    survivors = passed = 0
    for word in range(SINGLES):
        for position in each_bit(board[word] & ~true[word]):
            passed += 1
            if passed % NESTED_ONE_IN:
                continue
            fill_lanes(bench.lanes, board)
            for lane in range(WIDTH):
                assume(bench.lanes, lane, word, 1 << position)
            _settle_lanes(bench.lanes, bench.inner)
            for _ in range(INNER_ROUNDS):
                _round(bench, bench.inner, bench.nothing, _ANY_NUMBER)
                if not _settle(bench.lanes, bench.inner):
                    break
                survivors += _spare_candidates(bench.inner)
    return survivors


@routine
def _round(bench: _Bench, board: Boards, true: Boards, most: int) -> int:
    """Remove the candidates whose trials fail, and count them. It may stop at more than `most`."""
    lanes, tried, failed = bench.lanes, bench.tried, bench.failed
    for word in range(SINGLES):
        failed[word] = 0
    word, untried, busy, failures = -1, 0, 0, 0
    while failures <= most:
        for lane in each_bit(~busy & (1 << WIDTH) - 1):
            while not untried and word < SINGLES - 1:
                word += 1
                untried = BAND & board[word] & ~true[word] & ~board[SINGLES + word // 9]
            if untried:
                for each in range(WORDS):
                    lanes[each * WIDTH + lane] = board[each]
                assume(lanes, lane, word, lowest_bit(untried))
                tried[lane, 0], tried[lane, 1] = word, lowest_bit(untried)
                untried &= untried - 1
                busy |= 1 << lane
        if not busy:
            break
        dead, ended = _sweep(lanes)
        for lane in each_bit(dead & busy):
            failed[tried[lane, 0]] |= tried[lane, 1]
            failures += 1
        busy &= ~ended
    for word in range(SINGLES):
        board[word] &= ~failed[word]
    return failures


@routine
def _simplify(bench: _Bench, board: Boards, solution: Grids) -> int:
    """Apply singles, locked candidates, subsets and fish. Return the wrong candidates left."""
    _settle(bench.lanes, board)
    while _spare_candidates(board) and drop_unmatched(board, solution, bench.matching):
        _settle(bench.lanes, board)
    return _spare_candidates(board)


@inline
def _settle(lanes: Vectors, board: Boards) -> bool:
    fill_lanes(lanes, board)
    return _settle_lanes(lanes, board)


@routine
def _settle_lanes(lanes: Vectors, board: Boards) -> bool:
    """Sweep lanes that are all alike to the end, into `board`. False at a contradiction."""
    dead = ended = 0
    while not ended & 1:
        dead, ended = _sweep(lanes)
    for word in range(WORDS):
        board[word] = lanes[word * WIDTH]
    return not dead & 1


@routine
def _sweep(lanes: Vectors) -> tuple[int, int]:
    """The lanes that are contradictory, and all that can go no further. It is compiled once."""
    dead, solved, stalled = sweep(lanes, False)
    return dead, dead | solved | stalled


@inline
def _spare_candidates(board: Boards) -> int:
    count = -81
    for word in range(SINGLES):
        count += popcount(board[word])
    return count
