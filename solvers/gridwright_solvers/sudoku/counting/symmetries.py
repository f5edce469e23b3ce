"""The group that moves cells about and keeps grids valid, and its conjugacy classes.

Rows may be reordered within bands and bands among themselves; so may columns and stacks; and where
boxes are square, the grid may be transposed. The classes of the whole group follow from those of
the small groups of lines, which are found by conjugating every element.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from gridwright_solvers.sudoku.counting.orbits import Indices, orbit_leaders, positions, row_keys
from gridwright_solvers.sudoku.shapes import Shape, line_orders

Order = tuple[int, ...]
"""Where each row goes, or each column."""


class Symmetry(NamedTuple):
    """Moves the cell (r, c) to (rows[r], cols[c]), and then transposes or not."""

    rows: Order
    cols: Order
    transposed: bool = False

    def cells(self) -> Indices:
        """Where each cell goes."""
        rows, cols, size = np.array(self.rows)[:, None], np.array(self.cols), len(self.rows)
        return np.ravel(cols * size + rows if self.transposed else rows * size + cols)


class ConjugacyClass(NamedTuple):
    symmetry: Symmetry  # one member
    size: int


def group_order(shape: Shape) -> int:
    rows, cols = _line_groups(shape)
    return len(rows) * len(cols) * (2 if _can_transpose(shape) else 1)


@cache
def conjugacy_classes(shape: Shape) -> tuple[ConjugacyClass, ...]:
    """Every class. The identity's is the first."""
    rows, cols = _line_groups(shape)
    if not _can_transpose(shape):
        pairs = product(_classes(rows), _classes(cols))
        return tuple(ConjugacyClass(Symmetry(r, c), m * n) for (r, m), (c, n) in pairs)
    # Transposing makes (r, c) conjugate to (c, r). A symmetry that transposes is known by the
    # class of its square, which treats rows and columns alike.
    lines, unmoved = _classes(rows), tuple(range(shape.size))
    upright = (
        ConjugacyClass(Symmetry(r, c), m * n * (1 if r == c else 2))
        for (r, m), (c, n) in combinations_with_replacement(lines, 2)
    )
    turned = (ConjugacyClass(Symmetry(r, unmoved, True), m * len(rows)) for r, m in lines)
    return (*upright, *turned)


def commuting_generators(shape: Shape, symmetry: Symmetry) -> Iterator[Symmetry]:
    """Generators of a large group of symmetries that commute with a class's chosen member."""
    rows, cols = _line_groups(shape)
    unmoved = tuple(range(shape.size))
    for order in _generators(_centraliser(rows, symmetry.rows)):
        yield Symmetry(order, order if symmetry.transposed else unmoved)
    if not symmetry.transposed:
        for order in _generators(_centraliser(cols, symmetry.cols)):
            yield Symmetry(unmoved, order)


def generators(shape: Shape) -> Iterator[Symmetry]:
    """Generators of the whole group."""
    unmoved = tuple(range(shape.size))
    yield from commuting_generators(shape, Symmetry(unmoved, unmoved))
    if _can_transpose(shape):
        yield Symmetry(unmoved, unmoved, True)


def _can_transpose(shape: Shape) -> bool:
    return shape.box_rows == shape.box_cols


@cache
def _line_groups(shape: Shape) -> tuple[Indices, Indices]:
    return line_orders(shape.box_cols, shape.box_rows), line_orders(shape.box_rows, shape.box_cols)


def _classes(group: Indices) -> list[tuple[Order, int]]:
    """One member and the size of each conjugacy class."""
    size = group.shape[1]
    conjugations = [
        positions(row_keys(group, size), row_keys(np.array(by)[group[:, np.argsort(by)]], size))
        for by in _generators(group)
    ]
    leaders, sizes = np.unique(orbit_leaders(conjugations, len(group)), return_counts=True)
    return list(zip(map(tuple, group[leaders].tolist()), sizes.tolist(), strict=True))


def _centraliser(group: Indices, order: Order) -> Indices:
    return np.asarray(group[(group[:, order] == np.array(order)[group]).all(axis=1)])


def _generators(group: Indices) -> Iterator[Order]:
    """A few members that generate the group: each is the last that those before do not reach."""
    size = group.shape[1]
    products: list[Indices] = []
    while len(missed := np.flatnonzero(orbit_leaders(products, len(group)))):
        member = group[missed[-1]]
        products.append(positions(row_keys(group, size), row_keys(member[group], size)))
        yield tuple(member.tolist())
