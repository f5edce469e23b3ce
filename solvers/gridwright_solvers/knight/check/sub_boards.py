"""Decides whether a plan stays a tour when each of its sub-boards is given another path.

The other path covers the same squares, and each of its passes has the same ends and length. That
changes nothing for the rest of the tour, provided that the passes which a piece lists as its
sub-board's really are laid down together wherever one of them is.
"""

from collections.abc import Iterator
from itertools import chain, pairwise

from gridwright_solvers.knight.board import Board, minus
from gridwright_solvers.knight.check.plans import series
from gridwright_solvers.knight.check.series import Series
from gridwright_solvers.knight.plan.nodes import Box, Piece, Plan, nodes

LONGEST_SIDE = 11


def faults(plan: Plan, board: Board) -> Iterator[str]:
    """What keeps a seed from applying to a plan that is a tour of this rectangle."""
    pieces = [node for node in nodes(plan) if isinstance(node, Piece)]
    if any(not isinstance(node, Piece) and node.turns > 1 for node in nodes(plan)):
        yield "The plan has a spiral, so it is not the king's."
    for passes in dict.fromkeys(piece.sub_board for piece in pieces):
        squares = list(chain(*passes))
        low, high = Box.around(squares)
        if max(minus(high, low)) >= LONGEST_SIDE or len(set(squares)) < len(squares):
            yield "A piece of the plan is not part of a sub-board."
            continue
        places = [_places(plan, board, Piece(one, passes)) for one in passes if len(passes) > 1]
        if any(next((one - other).terms(), None) for one, other in pairwise(places)):
            yield "The passes over a sub-board do not all lie in one place."


def _places(plan: Plan, board: Board, piece: Piece) -> Series:
    """A power for each offset at which the plan lays the piece down."""
    width = board.sides[1] + LONGEST_SIDE  # so that no two offsets have the same number
    return series(
        plan,
        lambda offset: offset[0] * width + offset[1],
        Series,
        lambda other: [(0, 0)] * (other == piece),
    )
