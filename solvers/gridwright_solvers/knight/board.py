"""Boards, squares and the knight's move."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Literal, Self, get_args

from gridwright_solvers.errors import BadInput

if TYPE_CHECKING:  # NumPy is imported where it is used: lookups start sooner without it
    import numpy as np
    from numpy.typing import NDArray

Square = tuple[int, ...]
"""One coordinate per axis, counted from 0: the row, the column, then any further axes."""

Vector = tuple[int, ...]
"""The difference of two squares."""

Move = tuple[Square, Square]

Topology = Literal["plane", "cylinder", "torus"]

MOST_SQUARES = 2**63 - 1
MOST_CELLS_WITH_HOLES = 100_000_000
MOST_AXES = 8
KNIGHT = (1, 2)


@dataclass(frozen=True)
class Board:
    """A box of squares, and the moves between them.

    On a cylinder the columns wrap round; on a torus the rows do too. A move goes the two lengths
    of `leaper`, the shorter first, along two different axes.

    A cell is a place in the box, and is either a square or a hole. Moves may jump over holes.
    """

    sides: tuple[int, ...]
    topology: Topology = "plane"
    leaper: tuple[int, int] = KNIGHT
    holes: bytes = field(default=b"", repr=False)
    """A bit for each cell by its index, lowest bit first, set for a hole. No zero byte ends it."""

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
        if not 0 <= self.leaper[0] <= self.leaper[1] or self.leaper[1] == 0:
            raise BadInput(
                f"A leap is two lengths, the shorter first and not both 0; not {self.leaper}."
            )
        object.__setattr__(self, "holes", self.holes.rstrip(b"\0"))
        if self.holes and int.from_bytes(self.holes, "little").bit_length() > self.cells:
            raise BadInput(f"Some holes lie outside the {self} board.")
        if self.square_count == 0:
            raise BadInput(f"The holes leave no square of the {self} board.")

    def __str__(self) -> str:
        sides = "x".join(map(str, self.sides))
        return sides if self.topology == "plane" else f"{sides} {self.topology}"

    def __contains__(self, square: Square) -> bool:
        return self.spans(square) and not (self.holes and self._is_hole(self.index(square)))

    def spans(self, square: Square) -> bool:
        """Whether the box has this cell, as a square or as a hole."""
        return len(square) == self.axes and all(
            0 <= at < side for at, side in zip(square, self.sides, strict=True)
        )

    def index(self, square: Square) -> int:
        """The number of a cell in reading order: `row * cols + col`."""
        index = 0
        for at, side in zip(square, self.sides, strict=True):
            index = index * side + at
        return index

    def square(self, index: int) -> Square:
        """The cell with this index."""
        return tuple(
            index // prod(self.sides[axis + 1 :]) % side for axis, side in enumerate(self.sides)
        )

    def _is_hole(self, index: int) -> bool:
        return index // 8 < len(self.holes) and bool(self.holes[index // 8] >> index % 8 & 1)

    def without(self, holes: Iterable[Square]) -> Self:
        """The board with these cells as holes too."""
        self.check_room_for_holes()
        bits = bytearray(self.holes.ljust(-(-self.cells // 8), b"\0"))
        for hole in holes:
            if not self.spans(hole):
                raise BadInput(f"The hole {name(hole)} is not on the {self} board, {self.extent}.")
            byte, bit = divmod(self.index(hole), 8)
            bits[byte] |= 1 << bit
        return replace(self, holes=bytes(bits))

    def with_holes(self, is_hole: "NDArray[np.bool_]") -> Self:
        """The board whose holes are where an array, shaped like the sides, is true."""
        import numpy as np

        assert is_hole.shape == self.sides
        self.check_room_for_holes()
        return replace(self, holes=np.packbits(is_hole, axis=None, bitorder="little").tobytes())

    def hole_mask(self) -> "NDArray[np.bool_]":
        """An array, shaped like the sides, that is true at the holes."""
        import numpy as np

        bits = np.frombuffer(self.holes.ljust(-(-self.cells // 8), b"\0"), np.uint8)
        return (
            np.unpackbits(bits, count=self.cells, bitorder="little").view(bool).reshape(self.sides)
        )

    def check_room_for_holes(self) -> None:
        if self.cells > MOST_CELLS_WITH_HOLES:
            raise BadInput(
                f"A board with holes has at most {MOST_CELLS_WITH_HOLES:,} cells, "
                f"and {self} has {self.cells:,}."
            )

    @property
    def title(self) -> str:
        """The board in full: `8x8`, or `8x8 with 2 holes for the 1,4 leaper`."""
        return f"{self}{qualifiers(self.hole_count, self.leaper)}"

    @property
    def piece(self) -> str:
        """What moves: `knight`, or `1,4 leaper`."""
        return "knight" if self.leaper == KNIGHT else f"{name(self.leaper)} leaper"

    @property
    def extent(self) -> str:
        """A clause that tells users how squares are numbered."""
        last = tuple(side - 1 for side in self.sides)
        return f"whose squares run from {name((0,) * self.axes)} to {name(last)}"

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
        return self.cells - self.hole_count

    @cached_property
    def hole_count(self) -> int:
        return int.from_bytes(self.holes, "little").bit_count()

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
        leaps = [
            tuple(along * (axis == long) + aside * (axis == short) for axis in axes)
            for long in axes
            for short in axes
            if long != short
            for along in (-far, far)
            for aside in (-near, near)
        ]
        return list(dict.fromkeys(leaps))  # they repeat if a length is 0 or the two are equal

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


def qualifiers(holes: int, leaper: tuple[int, int]) -> str:
    """What follows the sides in a board's title. Nothing, for a knight on a full board."""
    with_holes = f" with {holes:,} hole{'s' * (holes > 1)}" if holes else ""
    return with_holes + f" for the {name(leaper)} leaper" * (leaper != KNIGHT)


def axis_names(axes: int) -> list[str]:
    return ["row", "col", *(f"axis{axis}" for axis in range(2, axes))]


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
