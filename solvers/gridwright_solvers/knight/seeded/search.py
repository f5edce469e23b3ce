"""The search that gives a sub-board a path of its own: Warnsdorff's rule, with noise and rotations.

The ends of each pass stay where and when the plan has them. The first moves of a pass are mostly
random, and the rest go to the square with the fewest exits. A knight that is stuck *rotates* its
path: it picks an earlier square that is a move away, and reverses all that came after that square.

A knight changes colour with every move, so the squares that it chooses among fit one word, even on
11×11. Their exits are counted in binary across three more words. Finding the fewest is then three
masks, with no loop over the neighbours and no branch to mispredict.

A stored plan means the tour that this module draws from its seed. Change nothing that alters it.
"""

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.bits import lowest_bit, nth_bit, popcount, trailing_zeros
from gridwright_solvers.accelerate.jit import inline, kernel, routine
from gridwright_solvers.accelerate.streams import Stream, below, new_stream, next_word, start_stream
from gridwright_solvers.knight.seeded.graphs import (
    FOURS,
    FREE,
    NUMBERS,
    ONES,
    TWOS,
    WORD,
    SubBoardGraphs,
    Words,
)

Paths = NDArray[np.uint8]
"""The numbers of a sub-board's squares, in the order of their steps."""

NOISY_MOVES = 24
ROTATIONS = 8
"""In each pass. A knight that needs more has probably cut a square off, and starts afresh."""
TRIES = 1000
"""After so many, a sub-board keeps the plan's path."""


def draw_paths(graphs: SubBoardGraphs, placed: Words, seed: int, tries: int = TRIES) -> Paths:
    """A path for each row of `placed`: the sub-board's index, and its top left square.

    A row that repeats the one before it costs no search.
    """
    paths = graphs.planned[placed[:, 0]]
    _draw_paths(graphs, placed, seed, tries, paths, np.empty((2, 4), np.int64), new_stream())
    return paths


@kernel
def _draw_paths(
    graphs: SubBoardGraphs,
    placed: Words,
    seed: int,
    tries: int,
    paths: Paths,
    words: Words,
    stream: Stream,
) -> None:
    for index in range(len(placed)):
        sub_board, path = placed[index, 0], paths[index]
        if index and _repeats(placed, index):
            _copy(paths[index - 1], path)
            continue
        start_stream(stream, seed, placed[index, 1], placed[index, 2])
        for _ in range(tries):
            if _cover(graphs, sub_board, path, words, stream):
                break
        else:
            _copy(graphs.planned[sub_board], path)


@inline
def _repeats(placed: Words, index: int) -> bool:
    this, last = placed[index], placed[index - 1]
    return bool(this[0] == last[0] and this[1] == last[1] and this[2] == last[2])


@inline
def _copy(source: Paths, path: Paths) -> None:
    for place in range(NUMBERS):
        path[place] = source[place]


@inline
def _cover(
    graphs: SubBoardGraphs, sub_board: int, path: Paths, words: Words, stream: Stream
) -> bool:
    """One try at all the passes. The longest comes last, as it is best at mopping up."""
    for shade in range(2):
        for word in range(4):
            words[shade, word] = graphs.opening[sub_board, shade, word]
    for index in range(graphs.passes.shape[1]):
        first, last = graphs.passes[sub_board, index]
        if first >= 0 and not _walk(graphs.moves[sub_board], path, first, last, words, stream):
            return False
    return True


@routine
def _walk(moves: Words, path: Paths, first: int, last: int, words: Words, stream: Stream) -> bool:
    """Fill the path between two of its places, unless the knight gets stuck for good."""
    rotations, near = ROTATIONS, moves[path[first]]
    shade = (path[first] // WORD + 1) & 1  # the colour of the next square
    _lose_an_exit(words[shade], near)
    for place in range(first + 1, last + 1):
        targets = words[shade, FREE] if place < last else 1 << (path[last] % WORD)
        while not near & targets:
            if not rotations or not _rotate(moves, path, first, place - 1, targets, stream):
                return False
            rotations, near = rotations - 1, moves[path[place - 1]]
        chosen = _choose(near & targets, words[shade], place - first <= NOISY_MOVES, stream)
        words[shade, FREE] &= ~chosen
        number = np.uint64(shade * WORD + trailing_zeros(chosen))
        path[np.uint64(place)], near, shade = number, moves[number], shade ^ 1
        _lose_an_exit(words[shade], near)
    return True


@inline
def _choose(choices: int, words: Words, is_noisy: bool, stream: Stream) -> int:
    """The choice with the fewest exits. Noise first hides half of them, unless one cannot wait."""
    if is_noisy:
        urgent = choices & ~(words[TWOS] | words[FOURS])
        unhidden = _prefer(choices, np.int64(next_word(stream)))
        choices = urgent if urgent else unhidden
    choices = _prefer(_prefer(_prefer(choices, ~words[FOURS]), ~words[TWOS]), ~words[ONES])
    return lowest_bit(_prefer(choices, np.int64(next_word(stream))))


@inline
def _prefer(choices: int, better: int | np.int64) -> int:
    both = choices & better
    return both if both else choices  # type: ignore[return-value]


@inline
def _lose_an_exit(words: Words, squares: int) -> None:
    """Subtract 1 from the exits of all these squares at once, borrowing from digit to digit."""
    for digit in ONES, TWOS, FOURS:
        words[digit] ^= squares
        squares &= words[digit]


@routine
def _rotate(moves: Words, path: Paths, first: int, head: int, targets: int, stream: Stream) -> bool:
    """Give the path another head, and if possible one that is a move from a target."""
    near, earliest = moves[path[head]], first + (head - first + 1) % 2
    pivots = promising = 0  # a bit for every second place: those of the other colour
    for bit in range((head - earliest) // 2):
        place = np.uint64(earliest + 2 * bit)
        pivots |= (near >> (path[place] % WORD) & 1) << bit
        promising |= (moves[path[place + np.uint64(1)]] & targets != 0) << bit
    if not pivots:
        return False
    pivots = _prefer(pivots, promising)
    after = earliest + 2 * nth_bit(pivots, below(stream, popcount(pivots))) + 1
    for offset in range((head - after + 1) // 2):
        one, other = np.uint64(after + offset), np.uint64(head - offset)
        path[one], path[other] = path[other], path[one]
    return True
