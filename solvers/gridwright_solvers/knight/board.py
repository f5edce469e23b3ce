"""Boards, squares and the knight's move."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Literal, get_args

from gridwright_solvers.errors import BadInput

Square = tuple[int, ...]
"""One coordinate per axis, counted from 0: the row, the column, then any further axes."""

Vector = tuple[int, ...]
"""The difference of two squares."""

Topology = Literal["plane", "cylinder", "torus"]

MOST_SQUARES = 2**63 - 1
MOST_AXES = 8
KNIGHT = (1, 2)


@dataclass(frozen=True)
class Board:
    """A box of squares, and the moves between them.

    On a cylinder the columns wrap round; on a torus the rows do too. A move goes the two lengths
    of `leaper`, the shorter first, along two different axes.
    """

    sides: tuple[int, ...]
    topology: Topology = "plane"
    leaper: tuple[int, int] = KNIGHT

    def __post_init__(self) -> None:
        if self.topology not in get_args(Topology):
            raise BadInput(f"The topology is {self.topology!r}. Choose plane, cylinder or torus.")
        if not 2 <= self.axes <= MOST_AXES:
            raise BadInput(f"A board has 2 to {MOST_AXES} sides, as in 8x8; not {self.axes}.")
        if min(self.sides) < 1:
            raise BadInput(f"Every side of a board must be at least 1, unlike those of {self}.")
        if self.cells > MOST_SQUARES:
            raise BadInput(f"The board has more than the limit of 2^63 - 1 squares: {self}.")
        if self.topology != "plane" and self.axes != 2:
            raise BadInput(f"A {self.topology} has two sides, as in 8x8; not {self.axes}.")
        if not 0 < self.leaper[0] < self.leaper[1]:
            raise BadInput(f"A leap is two lengths from 1, the shorter first, not {self.leaper}.")

    def __str__(self) -> str:
        sides = "x".join(map(str, self.sides))
        return sides if self.topology == "plane" else f"{sides} {self.topology}"

    def __contains__(self, square: Square) -> bool:
        return len(square) == self.axes and all(
            0 <= at < side for at, side in zip(square, self.sides, strict=True)
        )

    @property
    def axes(self) -> int:
        return len(self.sides)

    @property
    def cells(self) -> int:
        """The product of the sides, which bounds the index of a square."""
        return prod(self.sides)

    @property
    def square_count(self) -> int:
        """How many squares a tour visits."""
        return self.cells

    @property
    def reach(self) -> int:
        """The farthest that a move goes along one axis."""
        return self.leaper[1]

    @cached_property
    def wraps(self) -> tuple[bool, ...]:
        """For each axis, whether its two edges are joined."""
        joined = {"cylinder": (False, True), "torus": (True, True)}
        return joined.get(self.topology, (False,) * self.axes)

    @property
    def has_colours(self) -> bool:
        """Whether every move changes colour. One across the seam of an odd side does not."""
        return sum(self.leaper) % 2 == 1 and not any(
            wraps and side % 2 for side, wraps in zip(self.sides, self.wraps, strict=True)
        )

    @cached_property
    def leaps(self) -> list[Vector]:
        """Every move, as the difference of the squares that it joins."""
        axes, (near, far) = range(self.axes), self.leaper
        return [
            tuple(along * (axis == long) + aside * (axis == short) for axis in axes)
            for long in axes
            for short in axes
            if long != short
            for along in (-far, far)
            for aside in (-near, near)
        ]

    def wrapped(self, square: Square) -> Square:
        """The same place, with each coordinate that wraps brought back onto the board."""
        return tuple(
            at % side if wraps else at
            for at, side, wraps in zip(square, self.sides, self.wraps, strict=True)
        )

    def leap(self, difference: Vector) -> Vector | None:
        """A move that joins two squares this far apart, or None if there is none."""
        if tuple(sorted(filter(None, map(abs, difference)))) == self.leaper:
            return difference
        return self._wrapped_leaps.get(self.wrapped(difference)) if any(difference) else None

    @cached_property
    def _wrapped_leaps(self) -> dict[Vector, Vector]:
        return {self.wrapped(leap): leap for leap in self.leaps}

    def neighbours(self, square: Square) -> list[Square]:
        """The other squares that are one move away, each once."""
        reached = dict.fromkeys(self.wrapped(plus(square, leap)) for leap in self.leaps)
        return [other for other in reached if other in self and other != square]


def colour(square: Square) -> int:
    """0 for the colour of the top left corner, 1 for the other."""
    return sum(square) % 2


def plus(square: Square, vector: Vector, times: int = 1) -> Square:
    return tuple(at + times * by for at, by in zip(square, vector, strict=True))


def minus(square: Square, other: Square) -> Vector:
    return plus(square, other, -1)


def name(square: Square) -> str:
    """A square as users write it."""
    return ",".join(map(str, square))
