"""Checks a tour's rows exactly, in bounded memory, knowing nothing of how they were made.

The board is laid with tiles of 64 squares, 8×8 where there is room. The squares that some rows
visit are then `Marks`: runs of tile numbers, each with a mask of one bit a square. Marks from
anywhere can be merged, and a square visited twice shows as a bit set in two masks of one tile.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, kernel
from gridwright_solvers.knight.board import Board, Square

Integers = NDArray[np.int64]
Columns = tuple[Integers, ...]
Axes = tuple[tuple[int, int, int, int], ...]
Leaper = tuple[int, int]
Flaws = NDArray[np.uint8]

TILE_BITS = 6
REGION_BITS = 26
BATCH_BITS = 7
GOLDEN = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio: multiples of it spread evenly
OPEN_TILES = 1 << 10
MOST_NAMED = 5
PAST_ALL_TILES = 2**63 - 1


class Marks(NamedTuple):
    """Each mask is set in `lengths` consecutive tiles, from the number in `tiles`."""

    tiles: Integers
    lengths: Integers
    masks: NDArray[np.uint64]

    @classmethod
    def empty(cls, count: int) -> "Marks":
        return cls(np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.uint64))

    def take(self, rows: Integers) -> "Marks":
        return Marks(self.tiles[rows], self.lengths[rows], self.masks[rows])

    def head(self, count: int) -> "Marks":
        """A copy, which frees the room that was not needed."""
        return self.take(np.arange(count))


class Tiling(NamedTuple):
    """Per axis: tiles are 2^bits long, and a step from tile to tile adds `weights` to the number.

    Tiles are numbered consecutively `along` one axis. Any axis gives the same verdict, but the one
    that the tour runs along gives few, long marks.
    """

    sides: Integers
    wraps: Integers
    bits: Integers
    weights: Integers
    leaper: Leaper

    @classmethod
    def of(cls, board: Board, tile_bits: int = TILE_BITS, along: int = -1) -> "Tiling":
        axes, bits = range(board.axes), [0] * board.axes
        for _ in range(tile_bits):
            bits[min(axes, key=lambda a: (1 << bits[a] >= board.sides[a], bits[a]))] += 1
        order = sorted(axes, key=lambda axis: axis != axes[along])
        counts = (((board.sides[axis] - 1) >> bits[axis]) + 1 for axis in order)
        weights = dict(zip(order, accumulate(counts, mul, initial=1), strict=False))
        fields = [board.sides, board.wraps, bits, [weights[axis] for axis in axes]]
        return cls._make([*np.array(fields, np.int64), board.leaper])

    @property
    def axes(self) -> Axes:
        """The arrays, axis by axis. A tuple's length is known when compiling, so loops unroll."""
        return tuple(zip(*(field.tolist() for field in self[:4]), strict=True))

    def locate(self, squares: Integers) -> tuple[Integers, Integers]:
        """The tile and the bit of each square in an array shaped (axes, squares)."""
        tiles, places = np.zeros((2, squares.shape[1]), np.int64)
        for at, bits, weight in zip(squares, self.bits, self.weights, strict=True):
            tiles += (at >> bits) * weight
            places = (places << bits) | (at & ((1 << bits) - 1))
        return tiles, places

    def squares(self, tiles: Integers, places: Integers | int = 0) -> Integers:
        """The inverse of `locate`."""
        squares = np.empty((len(self.sides), len(tiles)), np.int64)
        for axis in reversed(range(len(self.sides))):
            side, _, bits, weight = (field[axis] for field in self[:4])
            along = tiles // weight % (((side - 1) >> bits) + 1)
            squares[axis] = (along << bits) | (places & ((1 << bits) - 1))
            places = places >> bits
        return squares


class Scan(NamedTuple):
    marks: Marks
    off_board: list[int]  # the first few indices of each kind
    not_moves: list[int]  # i: from square i to square i + 1


def as_columns(arrays: Iterable[Integers]) -> Columns:
    """Contiguous and read-only, as Arrow's are, so that one compiled kernel serves all."""
    columns = tuple(np.ascontiguousarray(array).view() for array in arrays)
    for column in columns:
        column.flags.writeable = False
    return columns


def scan(squares: Iterable[Integers], tiling: Tiling) -> Scan:
    """Check and mark consecutive squares, given as one array of coordinates for each axis."""
    columns = as_columns(squares)
    count = len(columns[0])
    marks = Marks.empty(count)
    flaws = np.zeros(count, np.uint8)
    recent = np.full(OPEN_TILES, -1, np.int64)
    marked = _scan(columns, tiling.axes, tiling.leaper, recent, marks, flaws)
    flawed = np.flatnonzero(flaws != 0)
    off_board, not_moves = (flawed[flaws[flawed] & bit > 0][:MOST_NAMED] for bit in (1, 2))
    return Scan(marks.head(marked), off_board.tolist(), (not_moves - 1).tolist())


def merge(all_marks: Iterable[Marks], tiling: Tiling) -> tuple[Marks, list[Square]]:
    """Runs that share no tile, in order, and the first few squares that were marked twice."""
    marks = Marks(*map(np.concatenate, zip(*all_marks, strict=True)))
    order = np.argsort(marks.tiles, kind="stable")  # quick on the sorted stretches that tours have
    merged, twice = Marks.empty(2 * len(order)), np.zeros(len(order), np.uint64)
    count = _sweep(marks.take(order), Marks.empty(1 << TILE_BITS), merged, twice)
    clashes = np.flatnonzero(twice)[:MOST_NAMED]
    which, places = np.nonzero(twice[clashes, None] >> np.arange(64, dtype=np.uint64) & 1)
    repeated = tiling.squares(marks.tiles[order[clashes[which]]], places).T.tolist()
    return merged.head(count), list(dict.fromkeys(map(tuple, repeated)))[:MOST_NAMED]


def by_bucket(
    marks: Marks, board: Board, tiling: Tiling, buckets: int
) -> Iterator[tuple[int, Marks]]:
    """Deal marks out so that those of one tile, wherever they were made, meet in one bucket.

    Whole regions of the board go together, so a stretch of a tour touches few buckets. Tiles are
    dealt in batches of consecutive numbers, each by the region of its lowest.
    """
    if not len(marks.tiles):
        return
    marks = _cut_at_batches(marks)
    lowest = tiling.squares(marks.tiles >> BATCH_BITS << BATCH_BITS)
    regions, _ = Tiling.of(board, REGION_BITS).locate(lowest)
    dealt = (regions.astype(np.uint64) * np.uint64(GOLDEN) >> np.uint64(32)) % np.uint64(buckets)
    for own in equal_rows(dealt.astype(np.int64)):
        yield int(dealt[own[0]]), marks.take(own)


def _cut_at_batches(marks: Marks) -> Marks:
    first, last = marks.tiles >> BATCH_BITS, (marks.tiles + marks.lengths - 1) >> BATCH_BITS
    pieces = last - first + 1
    whole = np.repeat(np.arange(len(pieces)), pieces)
    batches = (last + 1 - np.cumsum(pieces))[whole] + np.arange(len(whole))
    tiles, lengths, masks = marks.take(whole)
    starts = np.maximum(tiles, batches << BATCH_BITS)
    return Marks(starts, np.minimum(tiles + lengths, (batches + 1) << BATCH_BITS) - starts, masks)


def equal_rows(keys: Integers) -> list[Integers]:
    """The indices of each distinct key."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    return np.split(order, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)


@kernel
def _sweep(marks: Marks, under_way: Marks, merged: Marks, twice: NDArray[np.uint64]) -> int:
    """Merges marks that are in order of their first tiles. Returns how many runs that makes.

    `twice` gets the bits of each mark that were set in its first tile already. They are left out of
    its whole run, so the runs `under_way` share no bit, and there are at most 64 of them.
    """
    tiles, lengths, masks = under_way
    count = held = at = 0
    covered = np.uint64(0)
    for index in range(len(twice) + 1):
        tile = marks.tiles[index] if index < len(twice) else PAST_ALL_TILES
        while held and at < tile:
            stop = tile
            for run in range(held):
                stop = min(stop, tiles[run] + lengths[run])
            count, at = _append(merged, count, at, stop, covered), stop
            for run in range(held - 1, -1, -1):
                if tiles[run] + lengths[run] == stop:
                    covered ^= masks[run]
                    held -= 1
                    tiles[run], lengths[run], masks[run] = tiles[held], lengths[held], masks[held]
        if index < len(twice):
            at, twice[index] = tile, marks.masks[index] & covered
            fresh = marks.masks[index] ^ twice[index]
            if fresh:
                tiles[held], lengths[held], masks[held] = tile, marks.lengths[index], fresh
                covered |= fresh
                held += 1
    return count


@inline
def _append(marks: Marks, count: int, start: int, stop: int, mask: np.uint64) -> int:
    """Lengthens the last run if this one continues it. Returns how many runs there are."""
    last = count - 1
    if count and marks.masks[last] == mask and marks.tiles[last] + marks.lengths[last] == start:
        marks.lengths[last] += stop - start
        return count
    marks.tiles[count], marks.lengths[count], marks.masks[count] = start, stop - start, mask
    return count + 1


@kernel
def _scan(
    squares: Columns, axes: Axes, leaper: Leaper, recent: Integers, marks: Marks, flaws: Flaws
) -> int:
    """Fill `flaws` and `marks`, and count those. `recent` has the open mark of a tile, by hash."""
    marked = 0
    for index in range(len(flaws)):
        on_board = True
        for axis in range(len(axes)):
            on_board &= (squares[axis][index] >= 0) & (squares[axis][index] < axes[axis][0])
        if index and not _is_move(squares, index, axes, leaper):
            flaws[index] = 2
        if not on_board:
            flaws[index] |= 1
            continue
        tile, place = tile_and_place(squares, index, axes)
        bit = np.uint64(1) << np.uint64(place)
        slot = (tile ^ (tile >> 10) ^ (tile >> 20)) & (OPEN_TILES - 1)
        mark = recent[slot]
        if mark < 0 or marks.tiles[mark] != tile or marks.masks[mark] & bit:
            mark = recent[slot] = marked
            marks.tiles[mark], marks.lengths[mark], marks.masks[mark] = tile, 1, 0
            marked += 1
        marks.masks[mark] |= bit
    return marked


@inline
def tile_and_place(squares: Columns, index: int, axes: Axes) -> tuple[int, int]:
    """`Tiling.locate` for one square."""
    tile = place = 0
    for axis in range(len(axes)):
        _, _, bits, weight = axes[axis]
        at = squares[axis][index]
        tile += (at >> bits) * weight
        place = (place << bits) | (at & ((1 << bits) - 1))
    return tile, place


@inline
def _is_move(squares: Columns, index: int, axes: Axes, leaper: Leaper) -> bool:
    short, long = leaper
    total = longest = moving = 0
    for axis in range(len(axes)):
        gap = abs(squares[axis][index] - squares[axis][index - 1])
        total, longest, moving = total + gap, max(longest, gap), moving + (gap != 0)
    if (total == short + long) & (longest == long) & (moving <= 2):
        return True
    if not axes[1][1]:  # whatever else wraps, the columns do
        return False
    down, across = (
        squares[0][index] - squares[0][index - 1],
        squares[1][index] - squares[1][index - 1],
    )
    return (_spans(down, short, axes[0]) and _spans(across, long, axes[1])) or (
        _spans(down, long, axes[0]) and _spans(across, short, axes[1])
    )


@inline
def _spans(gap: int, distance: int, axis: tuple[int, int, int, int]) -> bool:
    side, wraps, _, _ = axis
    if wraps:
        return (gap - distance) % side == 0 or (gap + distance) % side == 0
    return abs(gap) == distance
