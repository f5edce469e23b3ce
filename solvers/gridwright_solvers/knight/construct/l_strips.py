"""The L-method: an open tour of a square board, peeled in L-shaped strips of width 5.

Each strip is an arm of 5×5 blocks, an elbow, and another arm. The elbow takes up what 5 leaves
over of the side, and the innermost elbow, filled in, is the core of side 5 to 9:

    E > > >     The knight comes up one arm (^), rounds the elbow (E) and leaves along the
    ^ E < <     other (>). The next strip is the same one transposed and shorter by a block
    ^ v E >     in each arm, so two strips are one turn of a loop, and the plan's size does
    ^ v ^ C     not depend on the board's.

Every block is entered on (3, 1). Going up it is left on (0, 0), and going right on (4, 4), from
where the next strip is within reach as well. The finished plan is mirrored to start where asked.
"""

from functools import cache
from itertools import product

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Square
from gridwright_solvers.knight.plan.nodes import Loop, Piece, Plan, Run, chain, moved, piece, run
from gridwright_solvers.knight.plan.reshape import mirrored, stretch, transposed
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.small_paths.hamilton import find_path

WIDTH = 5

_ENTRY, _EXIT_UP, _EXIT_RIGHT, _BOTTOM_LEFT = (3, 1), (0, 0), (4, 4), (4, 0)


def plan_l_strips(request: Request) -> Plan:
    side = _checked_side(request)
    plan = _from_bottom_left(side)
    for axis, wanted in enumerate(request.start or (0, 0)):
        if plan.first[axis] != wanted:
            plan = mirrored(plan, axis, side)
    return plan


def _checked_side(request: Request) -> int:
    side = request.board.sides[0]
    if request.board != Board((side, side)) or side < WIDTH:
        raise BadInput(
            f"The method l-strips is for square, plane boards from 5x5 up, and {request.board} "
            "is not one. Use `method` auto."
        )
    if request.closed or request.end or not set(request.start or ()) <= {0, side - 1}:
        raise BadInput(
            "The method l-strips makes open tours with one end in a corner and the other free. "
            "For other ends or a closed tour, use `method` auto."
        )
    return side


def _from_bottom_left(side: int) -> Plan:
    strips, core = side // WIDTH - 1, WIDTH + side % WIDTH
    finish = (core - 1, core - 1)
    if strips == 0:
        return _path(core, (core - 1, 0), finish)
    pairs = Loop(_strip(side, 0) + _strip(side, 1), strips // 2) if strips > 1 else None
    odd_one = Loop(_strip(side, strips - 1)) if strips % 2 else None
    inside = moved(_path(core, (core - 2, 1), finish), (side - core, side - core))
    plan = chain(pairs, odd_one, transposed(inside) if odd_one else inside)
    first_block = moved(_path(WIDTH, _BOTTOM_LEFT, _EXIT_UP), (side - WIDTH, 0))
    return chain(first_block, stretch(plan, first_block.length, plan.length))


def _strip(side: int, number: int) -> tuple[Run, ...]:
    """A strip's runs, and how they change from it to the next strip but one."""
    edge, span = WIDTH * number, WIDTH + side % WIDTH
    blocks, inwards = (side - edge - span) // WIDTH, (2 * WIDTH, 2 * WIDTH)
    up, right = _path(WIDTH, _ENTRY, _EXIT_UP), _path(WIDTH, _ENTRY, _EXIT_RIGHT)
    elbow = _path(span, (span - 2, 1), (WIDTH - 1, span - 1), hollow=True)
    runs = (
        run(up, (side - WIDTH, edge), blocks, (-WIDTH, 0), drift=(0, 2 * WIDTH), growth=-2),
        run(elbow, (edge, edge), drift=inwards),
        run(right, (edge, edge + span), blocks, (0, WIDTH), drift=inwards, growth=-2),
    )
    return tuple(map(_transposed_run, runs)) if number % 2 else runs


def _transposed_run(one: Run) -> Run:
    offset, stride, drift = one.offset[::-1], one.stride[::-1], one.drift[::-1]
    return Run(transposed(one.plan), offset, one.count, stride, drift, one.growth)


@cache
def _path(side: int, start: Square, end: Square, hollow: bool = False) -> Piece:
    """A path over a square block or, if it is hollow, over its top and left strips alone."""
    block = Board((side, side))
    squares = [at for at in product(range(side), repeat=2) if not hollow or min(at) < WIDTH]
    graph = {at: [near for near in block.neighbours(at) if near in squares] for at in squares}
    path = find_path(graph, start, end)
    assert path is not None, "every block and elbow of the method has its path"
    return piece(path)
