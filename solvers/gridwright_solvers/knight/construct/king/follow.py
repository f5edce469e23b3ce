"""The king's-path method, for every rectangle whose sides are at least 6.

The board is cut into sub-boards and a king walks over them. The knight follows, covering each
sub-board between the square where it comes in and the one where it goes on.

Where no king's walk joins the two ends, the knight makes detours: it leaves a sub-board half
done, covers a region, and comes back. If both ends share a sub-board, the detour is a king's round
trip. On a line of sub-boards it is a spur, which visits each on the way out and on the way back.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, product
from math import prod

from gridwright_solvers.errors import Impossible, Undecided
from gridwright_solvers.knight.board import Square, Vector, colour, minus, plus
from gridwright_solvers.knight.construct import sub_board
from gridwright_solvers.knight.construct.king.cuts import Grid
from gridwright_solvers.knight.construct.king.route import (
    STRAIGHT,
    Cell,
    Repeat,
    Walk,
    first_move,
    round_trip,
    walk,
)
from gridwright_solvers.knight.construct.sub_board import SubBoard
from gridwright_solvers.knight.plan.nodes import Piece, Plan, chain, moved, repeat
from gridwright_solvers.knight.request import Request

Solver = Callable[[SubBoard], Piece]
Crossing = tuple[Square, Square]
"""The last square in one sub-board and the first in the next."""

VARIANTS = 4


def plan_rectangle(request: Request, solve: Solver = sub_board.solve) -> Plan:
    """A tour between any ends that the colours allow."""
    grid = Grid.of(request.board.sides)
    start, end = _ends(request)
    for variant in range(VARIANTS):
        # Any two ends can be joined in a sub-board, but not around every choice of detours.
        with suppress(Impossible, Undecided):
            return _Knight(grid, start, end, solve, variant).tour()
    raise Undecided("No choice of crossings between the sub-boards led to a tour.")


def sub_boards(request: Request) -> list[SubBoard]:
    """Route the king, and list the distinct sub-boards that the plan will need."""
    needed: dict[SubBoard, None] = {}

    def note(sub_board: SubBoard) -> Piece:
        needed[sub_board] = None
        return unsolved(sub_board)

    plan_rectangle(request, note)
    return list(needed)


def unsolved(sub_board: SubBoard) -> Piece:
    """Stands in for a sub-board's path where only the route matters: its ends and its detours."""
    gates = (square for detour in sub_board.forced for square in detour)
    return Piece((sub_board.start, *gates, sub_board.end))


def _ends(request: Request) -> tuple[Square, Square]:
    board = request.board
    given = request.start or request.end or (0, 0)
    if request.start and request.end:
        other = request.end
    elif request.closed:
        other = board.neighbours(given)[-1]
    else:
        wanted = (colour(given) + board.square_count - 1) % 2
        corners = product(*((0, 1, side - 2, side - 1) for side in board.sides))
        other = max(
            (square for square in corners if colour(square) == wanted),
            key=lambda square: sum(map(abs, minus(square, given))),
        )
    return (other, given) if request.end and not request.start else (given, other)


class _Knight:
    """Turns the king's moves into a plan. It stands on `entry`, about to cover that sub-board."""

    def __init__(self, grid: Grid, start: Square, end: Square, solve: Solver, variant: int) -> None:
        self.grid, self.solve, self.variant = grid, solve, variant
        self.entry, self.end = start, end
        self.taken = {start, end}
        # Only a detour that comes back to such a corner can visit it.
        self.stranded = grid.stranded_corner(start, end)
        self.spurs: dict[Cell, list[Vector]] = {}

    @property
    def cell(self) -> Cell:
        return self.grid.cell(self.entry)

    def tour(self) -> Plan:
        area, first, last = self.grid.area, self.cell, self.grid.cell(self.end)
        closings = [
            move
            for move in STRAIGHT
            if not self.stranded or self.grid.cell(minus(self.stranded, move)) != first
        ]
        if first == last and (trip := round_trip(area, first, closings)):
            return self._round_trip(trip)
        moves = walk(area, first, last)
        if moves is None:
            moves = self._straight_with_spurs(first, last)
        return chain(*self._follow(moves), self._cover(self.end))

    def _straight_with_spurs(self, first: Cell, last: Cell) -> Walk:
        """On a thin board: straight from end to end, and spurs for the lines beyond them."""
        area, gap = self.grid.area, minus(last, first)
        heading = tuple((by > 0) - (by < 0) for by in gap)
        for cell, route in (first, heading), (last, minus((0, 0), heading)):
            ways = (way for way in ((0, -1), (0, 1), (-1, 0), (1, 0)) if way != route)
            self.spurs[cell] = [way for way in ways if area.holds(plus(cell, way))]
        return (Repeat((heading,), max(map(abs, gap))),)

    def _round_trip(self, trip: Walk) -> Plan:
        start, (opening, moves) = self.entry, first_move(trip)
        size = prod(self.grid.origin(plus(self.grid.area.high, (1, 1))))
        away = size - prod(self.grid.sides(self.cell))
        leave, self.entry = self._crossing(self.cell, opening, 1)
        detour = list(self._follow(moves[:-1]))
        closing = minus(self.grid.cell(start), self.cell)
        come, back = self._crossing(self.cell, closing, (away - 1) % 2)
        before, after = self._passes(start, [(leave, back)], self.end)
        return chain(before, *detour, self._cover(come), after)

    def _follow(self, moves: Walk) -> Iterator[Plan]:
        """Cover a sub-board and make a move, again and again."""
        for move in moves:
            if isinstance(move, Repeat):
                yield from self._repeatedly(move)
            else:
                squares = prod(self.grid.sides(self.cell)) + sum(
                    self._squares_beyond(self.cell, way) for way in self.spurs.get(self.cell, ())
                )
                leave, enter = self._crossing(
                    self.cell, move, (colour(self.entry) + squares - 1) % 2
                )
                yield self._cover(leave)
                self.entry = enter

    def _repeatedly(self, moves: Repeat) -> Iterator[Plan]:
        left = moves.times
        while left:
            entry, cell = self.entry, self.cell
            once = chain(*self._follow(moves.moves))
            # The last time may lead into the end's sub-board, so it is always worked out afresh.
            alike = min(self._times_alike(cell, minus(self.cell, cell)), left - 1)
            stride = minus(self.entry, entry)
            if cell in self.spurs or not self._is_translation(stride, cell):
                alike = 1
            alike = max(alike, 1)
            yield repeat(once, alike, stride) or once
            self.entry, left = plus(entry, stride, alike), left - alike

    def _is_translation(self, stride: Vector, cell: Cell) -> bool:
        return stride == minus(self.grid.origin(self.cell), self.grid.origin(cell))

    def _times_alike(self, cell: Cell, advance: Vector) -> int:
        """How often one can advance from a cell among sub-boards of the usual length only."""
        axis = 0 if advance[0] else 1
        usual, at, by = self.grid[axis].usual, cell[axis], advance[axis]
        if at >= usual:
            return 0
        return (usual - 1 - at) // by if by > 0 else at // -by

    def _cover(self, leave: Square) -> Plan:
        """The whole sub-board, with its spurs."""
        cell = self.cell
        ways = self.spurs.get(cell, [])
        gates = [self._gates(cell, way) for way in ways]
        passes = self._passes(self.entry, [(out[0], back[1]) for out, back in gates], leave)
        plans = [passes[0]]
        for way, (out, back), after in zip(ways, gates, passes[1:], strict=True):
            plans += [self._spur(way, out[1], back[0]), after]
        return chain(*plans)

    def _spur(self, way: Vector, enter: Square, leave: Square) -> Plan:
        """The line of sub-boards from `enter` to the board's edge, out and back."""
        outward: list[Plan | None] = []
        homeward: list[Plan | None] = []
        while self._squares_beyond(cell := self.grid.cell(enter), way):
            out, back = self._gates(cell, way)
            first, second = self._passes(enter, [(out[0], back[1])], leave)
            stride = minus(self.grid.origin(plus(cell, way)), self.grid.origin(cell))
            same = (out[1], back[0]) == (plus(enter, stride), plus(leave, stride))
            alike = max(self._times_alike(cell, way), 1) if same else 1
            outward.append(repeat(first, alike, stride))
            farthest = moved(second, plus((0, 0), stride, alike - 1))
            homeward.insert(0, repeat(farthest, alike, minus((0, 0), stride)))
            enter, leave = (plus(square, stride, alike - 1) for square in (out[1], back[0]))
        return chain(*outward, *self._passes(enter, [], leave), *homeward)

    def _gates(self, cell: Cell, way: Vector) -> tuple[Crossing, Crossing]:
        """Into a spur and out of it. An odd spur can only be entered on the corners' colour."""
        last_colour = (self._squares_beyond(cell, way) - 1) % 2
        out = self._crossing(cell, way, 1)
        return out, self._crossing(plus(cell, way), minus((0, 0), way), last_colour)

    def _squares_beyond(self, cell: Cell, way: Vector) -> int:
        axis = 0 if way[0] else 1
        cut, at = self.grid[axis], cell[axis]
        length = cut.start(at) if way[axis] < 0 else cut.start(cut.cells) - cut.start(at + 1)
        return length * self.grid.sides(cell)[1 - axis]

    def _crossing(self, cell: Cell, move: Vector, leaving_colour: int) -> Crossing:
        """The best crossing from a square of this colour that uses no square a second time."""
        choices = [
            crossing
            for crossing in self.grid.crossings(cell, move)
            if colour(crossing[0]) == leaving_colour and self.taken.isdisjoint(crossing)
        ]
        choices = [crossing for crossing in choices if crossing[1] == self.stranded] or choices
        if not choices:
            raise Undecided("Every crossing is taken.")
        crossing = choices[self.variant % len(choices)]
        self.taken.update(crossing)
        return crossing

    def _passes(self, enter: Square, detours: Sequence[Crossing], leave: Square) -> list[Plan]:
        """Solve a sub-board, and cut its path at the detours."""
        cell = self.grid.cell(enter)
        origin = self.grid.origin(cell)
        forced = tuple((minus(one, origin), minus(other, origin)) for one, other in detours)
        ends = minus(enter, origin), minus(leave, origin)
        path = self.solve(SubBoard(self.grid.sides(cell), *ends, forced, in_order=bool(forced)))
        if not forced:
            return [moved(path, origin)]
        cuts = [0, *(path.steps[back] for _, back in forced), path.length]
        passes = tuple(path.squares[a:b] for a, b in pairwise(cuts))
        return [moved(Piece(squares, passes), origin) for squares in passes]
