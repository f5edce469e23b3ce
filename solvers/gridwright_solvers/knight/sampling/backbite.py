"""Random tours by backbite, a Markov chain on the paths through every square.

To *bite*, the head of the path joins a neighbouring square, the *pivot*. The stretch before the
pivot is reversed, and so the path has a new head, which is next to the same pivot. Biting it again
would undo the move, so the head takes one of its other neighbours, each as likely. Neither step
favours any state. In the long run, therefore, a path is met as often as there are pivots for its
two ends: in proportion to the product of their degrees.

A clock evens that out. It stays on a path for a time inverse to that product, and for no time on a
path that is not wanted, such as an open one. The tour is the path on which the clock runs out.

Many chains run side by side. Each is a column that holds the step of every square, so a reversal
is a comparison and a subtraction, which the compiler does for a row of chains at once.

On a narrow board some tours are cut off from the rest, such as those whose ends can only go from
corner to corner. So this is for boards with both sides from 6.

Stored corpora depend on every choice made here: change nothing.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.lanes import WIDTH, new_vectors
from gridwright_solvers.accelerate.streams import below, next_word, start_stream
from gridwright_solvers.errors import Undecided
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.sampling.paths import BITING, Ids, Paths, symmetries

Small = NDArray[np.unsignedinteger[Any]]
"""Squares or steps, in as few bytes as hold them all."""

ROUND = 8
"""The bites that one end makes before the other takes over. One random word serves them all."""

CLOCK = 16
"""What the clock is set to, in longest stays. The first wanted path to come is no fair draw."""

MOST_ROUNDS = 1_000_000

_SIDE_BY_SIDE = 256
_WHOLE_TIME = 840**2  # every product of two degrees divides it
_FRACTION_BITS = np.uint64(56)
_FRACTION = np.uint64(2**56 - 1)
_STOPPED = 2**62
_IDLE = -1


class Chain(NamedTuple):
    """What the chains of all the rows have in common."""

    neighbours: Small  # (squares, 8)
    degrees: Small
    stays: NDArray[np.int32]  # (head, tail): how long the clock stays on such a path
    longest_stay: int
    first: Small  # the tour from which every chain sets out
    blind_rounds: int  # the rounds before the clock starts


class _Running(NamedTuple):
    """The chains under way. The last axis is the chain."""

    steps: Small  # (squares, chains)
    ends: Small  # (2, chains): the head, then the tail
    pivots: Small  # (2, chains): a neighbour of each
    bitten: Small  # the step of the head's pivot
    rows: NDArray[np.int64]
    rounds: NDArray[np.int64]
    clocks: NDArray[np.int64]
    streams: NDArray[np.uint64]
    words: NDArray[np.uint64]  # what is left of this round's random bits


def make_chain(board: Board, first: Paths, closed: bool, start: int | None) -> Chain:
    """The chain for tours that are closed, or else begin on `start` or an image of it."""
    small = np.min_scalar_type(board.cells - 1)
    neighbours, degrees = np.zeros((board.cells, 8), small), np.zeros(board.cells, small)
    adjacent = np.zeros((board.cells, board.cells), np.bool_)
    for cell, square in enumerate(np.ndindex(board.sides)):
        around = sorted(map(board.index, board.neighbours(square)))
        neighbours[cell, : len(around)], degrees[cell] = around, len(around)
        adjacent[cell, around] = True
    stays = _WHOLE_TIME // np.multiply.outer(degrees, degrees, dtype=np.int32)
    if closed:
        stays[~adjacent] = 0
    elif start is not None:
        stays[~np.isin(np.arange(board.cells), symmetries(board)[:, start])] = 0
    # On 8x8 the moves left of the first tour fall by a factor of e every 9 rounds, and this gives
    # 74. A closed tour needs half as many, because its clock takes longer than that to run out.
    blind = board.cells * board.cells.bit_length() // (12 if closed else 6)
    return Chain(neighbours, degrees, stays, int(stays.max()), first.astype(small), blind)


def run_chains(chain: Chain, seed: int, ids: Ids) -> Paths:
    """The tour on which each row's chain stops."""
    width, small = min(len(ids), _SIDE_BY_SIDE), chain.first.dtype
    running = _Running(
        steps=_aligned(len(chain.first), width, small),
        ends=_aligned(2, width, small),
        pivots=_aligned(2, width, small),
        bitten=_aligned(1, width, small)[0],
        rows=np.full(width, _IDLE),
        rounds=np.zeros(width, np.int64),
        clocks=np.full(width, _STOPPED),
        streams=np.zeros(width, np.uint64),
        words=np.zeros(width, np.uint64),
    )
    paths = np.empty((len(ids), len(chain.first)), np.int32)
    if (stuck := _run(chain, running, seed, ids, paths)) != _IDLE:
        raise Undecided(
            f"Tour {ids[stuck]} was not drawn within {ROUND * MOST_ROUNDS:,} steps. "
            "Try another `seed`."
        )
    return paths


def _aligned(rows: int, width: int, small: np.dtype[Any]) -> Small:
    return new_vectors(rows * width // WIDTH + 1).view(small)[: rows * width].reshape(rows, width)


@kernel
def _run(chain: Chain, running: _Running, seed: int, ids: Ids, paths: Paths) -> int:
    """Fill `paths`. Returns the row whose budget ran out, if there is one."""
    begun = finished = 0
    while finished < len(ids):
        for lane in range(len(running.rows)):
            if running.rows[lane] == _IDLE and begun < len(ids):
                _set_out(chain, running, lane, begun, seed, ids[begun])
                begun += 1
            stream = running.streams[lane : lane + 1]
            if running.rows[lane] != _IDLE:
                if running.rounds[lane] == chain.blind_rounds:
                    running.clocks[lane] = CLOCK * chain.longest_stay
                    running.clocks[lane] += below(stream, chain.longest_stay)
                elif running.rounds[lane] == MOST_ROUNDS:
                    return int(running.rows[lane])
            running.rounds[lane] += 1
            running.words[lane] = next_word(stream) & _FRACTION
        for _ in range(ROUND):
            finished += _choose_pivots(chain, running, paths)
            _bite(running.steps, running.bitten, running.ends[0])
        _turn_round(running)
    return _IDLE


@routine
def _set_out(chain: Chain, running: _Running, lane: int, row: int, seed: int, id: int) -> None:
    start_stream(running.streams[lane : lane + 1], seed, id, BITING)
    running.rows[lane], running.rounds[lane], running.clocks[lane] = row, 0, _STOPPED
    for step, square in enumerate(chain.first):
        running.steps[square, lane] = step
    for end in range(2):
        running.ends[end, lane] = square = chain.first[-end]
        running.pivots[end, lane] = chain.neighbours[square, 0]


@inline
def _choose_pivots(chain: Chain, running: _Running, paths: Paths) -> int:
    """Run each clock on, and give each head its next pivot. Returns how many clocks ran out."""
    finished = 0
    for lane in range(len(running.rows)):
        head = running.ends[0, lane]
        clock = running.clocks[lane] - chain.stays[head, running.ends[1, lane]]
        running.clocks[lane] = clock
        if clock < 0:
            for square in range(len(running.steps)):
                paths[running.rows[lane], running.steps[square, lane]] = square
            running.rows[lane], running.clocks[lane] = _IDLE, _STOPPED
            finished += 1
        others = np.uint64(chain.degrees[head]) - np.uint64(1)
        scaled = running.words[lane] * others
        running.words[lane] = scaled & _FRACTION
        drawn = chain.neighbours[head, scaled >> _FRACTION_BITS]
        spare = chain.neighbours[head, others]
        pivot = spare if drawn == running.pivots[0, lane] else drawn
        running.pivots[0, lane] = pivot
        running.bitten[lane] = running.steps[pivot, lane]
    return finished


@inline
def _bite(steps: Small, bitten: Small, heads: Small) -> None:
    small = steps.dtype.type
    for square in range(len(steps)):
        row = steps[square]
        for lane in range(len(bitten)):
            step, head = row[lane], heads[lane]
            mirrored = small(bitten[lane] - step - 1)
            step = mirrored if step < bitten[lane] else step
            row[lane], heads[lane] = step, small(square) if step == 0 else head


@inline
def _turn_round(running: _Running) -> None:
    """Make each tail the head."""
    last = len(running.steps) - 1
    for square in range(last + 1):
        row = running.steps[square]
        for lane in range(len(row)):
            row[lane] = last - row[lane]
    for pair in running.ends, running.pivots:
        for lane in range(len(running.rows)):
            pair[0, lane], pair[1, lane] = pair[1, lane], pair[0, lane]
