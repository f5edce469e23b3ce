"""The order in which a count settles the squares, worked out before any state exists.

The board stands upright and is settled row by row. The frontier is the unsettled squares next to
a settled one. Each holds one of 16 slots, and a slot is one hexadecimal digit of a 64-bit word:

    bits 4s to 4s + 3     slot s;  the square's mirror image has slot s ^ 8

A step settles a square and its mirror image, so the frontier is symmetric between steps, and
mirroring a word is swapping its halves. Within a row, the step that brings the fewest new squares
into the frontier goes first. That keeps it at two rows' worth: 16 squares at a width of 8.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.knight.board import Board, Square, colour

WIDEST = 8
UNFINISHED = -1


class Tours(NamedTuple):
    """What is counted: a board's undirected tours, or those of its open tours with a given end."""

    board: Board
    closed: bool = False
    start: Square | None = None


class Turn(NamedTuple):
    """What is needed to settle one square. A mask has the lowest bit of each of its slots set."""

    slot: int
    own: int  # the mask of that slot; 0 if no settled square is next to this one
    onward: int  # the mask of its unsettled neighbours
    is_start: bool
    ends: int  # how many ends a tour may have among the settled squares, the start aside
    same_colour: int
    other_colour: int
    surplus: int  # moves that unsettled squares of its colour need, less the other colour's
    finished: int  # the degrees of a whole tour afterwards; UNFINISHED if some square has no slot


class Step(NamedTuple):
    """The turns of a square and of its mirror image, and facts about the frontier they leave."""

    turns: tuple[Turn, Turn]
    squares: int  # 1 if the square is its own image, and the second turn is left out
    ends: int
    folded: bool  # whether a state and its mirror image are worth the same, and so are kept as one
    centres: int  # the mask of squares that are their own image
    watched: NDArray[np.int64]  # a Watch for each square that could run out of neighbours
    bystanders: int  # the mask of squares whose degree the next step cannot change


class Watch(NamedTuple):
    own: int
    neighbours: int
    spare: int  # how many of its unsettled neighbours a square of degree 0 can do without


class Visit(NamedTuple):
    square: Square
    onward: dict[int, Square]  # its unsettled neighbours, by slot


@lru_cache(maxsize=8)
def sweep(tours: Tours) -> list[Step]:
    """Every step, for a board whose shorter side is at most WIDEST."""
    frontier = _Frontier(_upright(tours))
    steps = [frontier.settle(squares) for squares in frontier.order()]
    for number, following in enumerate(steps[1:]):
        touched = _union(turn.own | turn.onward for turn in following.turns)
        steps[number] = steps[number]._replace(bystanders=steps[number].bystanders & ~touched)
    return steps


@lru_cache(maxsize=1)
def visits(tours: Tours) -> list[Visit]:
    """The squares behind each turn of the sweep, as they lie on the board that was asked about."""
    frontier = _Frontier(_upright(tours))
    for squares in frontier.order():
        frontier.settle(squares)
    lying = {_stood_up(square, tours): square for square in np.ndindex(tours.board.sides)}
    return [
        Visit(lying[square], {slot: lying[other] for slot, other in onward.items()})
        for square, onward in frontier.visits
    ]


def _upright(tours: Tours) -> Tours:
    board = replace(tours.board, sides=(max(tours.board.sides), min(tours.board.sides)))
    return Tours(board, tours.closed, tours.start and _stood_up(tours.start, tours))


def _stood_up(square: Square, tours: Tours) -> Square:
    """Where a square lies once rows are short, and the start far down: it adds to the states."""
    sides = tours.board.sides
    down = int(sides[0] < sides[1])
    flip = tours.start is not None and 2 * tours.start[down] < sides[down] - 1
    return sides[down] - 1 - square[down] if flip else square[down], square[1 - down]


def _union(masks: Iterable[int]) -> int:
    union = 0
    for mask in masks:
        union |= mask
    return union


class _Frontier:
    """The sweep's progress: which squares are settled, and which slots the others hold."""

    def __init__(self, tours: Tours) -> None:
        self.board, self.closed, self.start = tours
        self.rows, self.cols = self.board.sides
        squares = [(row, col) for row in range(self.rows) for col in range(self.cols)]
        self.unsettled: dict[Square, set[Square]] = {
            square: set(self.board.neighbours(square)) for square in squares
        }
        self.slots: dict[Square, int] = {}
        self.visits: list[Visit] = []
        self.surplus = sum(self._moves(square) * (-1) ** colour(square) for square in squares)

    def order(self) -> Iterator[list[Square]]:
        """The squares of each step. Each choice depends on the steps settled so far."""
        for row in range(self.rows):
            left: list[Square] = [(row, col) for col in range((self.cols + 1) // 2)]
            while left:
                square = min(left, key=self._new_pairs)
                left.remove(square)
                yield sorted({square, self._image(square)}, key=lambda at: self.slots.get(at, 0))

    def settle(self, squares: list[Square]) -> Step:
        turns = [self._settle_one(square, squares) for square in squares]
        return Step(
            turns=(turns[0], turns[-1]),
            squares=len(squares),
            ends=self._ends(),
            folded=self.start is None or self.start == self._image(self.start),
            centres=self._mask(square for square in self.slots if square == self._image(square)),
            watched=np.array([*self._watches()], np.int64).reshape(-1, len(Watch._fields)),
            bystanders=self._mask(self.slots),
        )

    def _settle_one(self, square: Square, step: list[Square]) -> Turn:
        slot, own, ends = self.slots.get(square, 0), self._mask([square]), self._ends()
        same = self._mask(other for other in self.slots if colour(other) == colour(square))
        other, sign = self._mask(self.slots) & ~same, (-1) ** colour(square)
        surplus = sign * self.surplus

        self.surplus -= sign * self._moves(square)
        self.slots.pop(square, None)
        onward = self.unsettled.pop(square)
        for neighbour in sorted(onward):
            self.unsettled[neighbour].remove(square)
            if neighbour not in self.slots:
                self.slots[neighbour] = self._free_slot(neighbour, step)
        self.visits.append(Visit(square, {self.slots[other]: other for other in onward}))

        finished = UNFINISHED
        if len(self.slots) == len(self.unsettled):
            finished = 2 * self._mask(self.slots)
        is_start = square == self.start
        return Turn(slot, own, self._mask(onward), is_start, ends, same, other, surplus, finished)

    def _new_pairs(self, square: Square) -> int:
        """How many pairs of slots the square's step would fill."""
        return len({min(at, self._image(at)) for at in self.unsettled[square] - self.slots.keys()})

    def _free_slot(self, square: Square, step: list[Square]) -> int:
        """Failing an empty pair of slots, the pair that this step's squares are leaving."""
        if (image := self._image(square)) in self.slots:
            return self.slots[image] ^ 8
        held = {slot % 8 for slot in self.slots.values()}
        staying = {slot % 8 for other, slot in self.slots.items() if other not in step}
        return min(set(range(8)) - held or set(range(8)) - staying)

    def _watches(self) -> Iterator[Watch]:
        """A square with two neighbours outside the frontier is safe whatever the state."""
        near = set(self.slots).union(*(self.unsettled[square] for square in self.slots))
        for square in sorted(near):
            neighbours = self.unsettled[square]
            if len(neighbours - self.slots.keys()) <= 2 and neighbours & self.slots.keys():
                spare = len(neighbours) - self._moves(square)
                yield Watch(self._mask([square]), self._mask(neighbours), spare)

    def _ends(self) -> int:
        return 0 if self.closed else 1 if self.start in self.unsettled else 2

    def _moves(self, square: Square) -> int:
        return 1 if square == self.start else 2

    def _image(self, square: Square) -> Square:
        return square[0], self.cols - 1 - square[1]

    def _mask(self, squares: Iterable[Square]) -> int:
        return _union(1 << 4 * self.slots[square] for square in squares if square in self.slots)
