"""An exact search for a path between two squares of a narrow board, however many rows it has.

Squares are numbered in reading order, and settled in that order: each picks its moves to later
squares. All that the later squares need to know of the earlier ones is the *frontier*, one mark
for each of the next few squares:

    FREE    has no move yet
    FULL    has both of its moves
    TAIL    ends a fragment whose other end is an end of the whole path
    d       ends a fragment whose other end is d squares further on (or back, if d < 0)

So the search runs on a finite automaton, and never expands a frontier twice at one square. Away
from the path's ends and the last rows, every row looks the same to it. When a frontier recurs
there, the rows in between can be laid down any number of times, and the search skips ahead.

A search that runs dry without having skipped has tried everything: there is no path. What rules
out a path usually lies near the top or the bottom, so two searches take turns, one from each. One
that runs dry after a skip has proven nothing. It starts again and follows the set of all frontiers,
which also recurs, to see whether that ever becomes empty.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, islice, zip_longest
from typing import NamedTuple

from gridwright_solvers.errors import Undecided
from gridwright_solvers.knight.board import Board, Square
from gridwright_solvers.knight.construct.shapes.strands import Band, Moves, trace
from gridwright_solvers.knight.plan.nodes import Plan
from gridwright_solvers.knight.plan.reshape import mirrored

FREE, FULL, TAIL = 0, 100, 101
MISSING = {FREE: 2, FULL: 0}
"""The moves that a square still needs. Any other mark needs one."""

Frontier = tuple[int, ...]
Partition = Callable[[Square], int]
"""Labels each square with its part of the board. The parts must look alike from top and bottom,
and repeat every two rows."""

RUN_UP = 8
"""Rows that a skip leaves for the search to get ready for an end or the bottom."""

BUDGET = 500_000
"""Frontiers that each search may expand. This guards memory: sweeps need under a tenth of it."""


class Node(NamedTuple):
    """The search on reaching a square, and how it got there."""

    square: int
    frontier: Frontier
    parent: "Node | None" = None
    moves: Moves = ()
    skipped_period: int = 0
    """If not 0, the node was reached by repeating this many squares before its parent."""


class Conclusion(NamedTuple):
    plan: Plan | None


def find_path(
    board: Board, start: Square, end: Square, part: Partition = lambda _: 0
) -> Plan | None:
    """A path from `start` to `end` over their whole part of the board, or None if there is none."""
    if start == end:
        return None
    rows = board.sides[0]
    flipped = (rows - 1 - start[0], start[1]), (rows - 1 - end[0], end[1])
    searches = (Automaton(board, ends, part).search() for ends in ((start, end), flipped))
    for from_top, from_bottom in islice(zip_longest(*searches), BUDGET):
        if from_top:
            return from_top.plan
        if from_bottom:
            return from_bottom.plan and mirrored(from_bottom.plan, 0, rows)
    raise Undecided(f"The search of the {board} board used up its budget of {BUDGET:,} states.")


class Automaton:
    """The frontiers of one board with two given ends, and the ways from each to the next."""

    def __init__(self, board: Board, ends: tuple[Square, Square], part: Partition) -> None:
        self.board, self.cells, self.width = board, board.cells, board.sides[1]
        self.ends = tuple(map(board.index, ends))
        self.wanted = [part(divmod(n, self.width)) == part(ends[0]) for n in range(2 * self.width)]
        self.reach = (board.reach + 1) * self.width - 1  # the longest move, if the columns wrap
        # Where the rows stop being alike: an end, or the bottom, comes into the frontier.
        bottom = self.cells - board.reach * self.width  # as `_stranded` looks two moves ahead
        self.changes = [square - self.reach for square in (*self.ends, bottom) if square <= bottom]
        self.first = tuple(map(self._first_mark, range(self.reach)))
        self._known_options: dict[int, dict[int, list[int]]] = {}

    def search(self) -> Iterator[Conclusion | None]:
        """Depth first. Yields None for each frontier expanded, then a conclusion if it has one."""
        stack, expanded, exhaustive = [Node(0, self.first)], set(), True
        while stack:
            node = stack.pop()
            if node.square == self.cells:
                yield Conclusion(trace(_bands(node), self.width, self.reach, self.ends[0]))
                return
            if (node.square, node.frontier) not in expanded:
                expanded.add((node.square, node.frontier))
                if skip := self._skip(node):
                    exhaustive = False
                stack += [skip] if skip else sorted(self._children(node), key=_promise)
                yield None
        yield from [Conclusion(None)] if exhaustive else self._refute()

    def _refute(self) -> Iterator[Conclusion | None]:
        """Breadth first, skipping whole periods of the set of frontiers, which loses none."""
        square, frontiers = 0, frozenset([self.first])
        met: dict[tuple[range, int, frozenset[Frontier]], int] = {}
        while frontiers and square < self.cells:
            alike = self._alike(square)
            period = square - met.setdefault((alike, square % len(self.wanted), frontiers), square)
            if period and square in alike:
                square += (alike.stop - square) // period * period
            following: set[Frontier] = set()
            for frontier in frontiers:
                following.update(child.frontier for child in self._children(Node(square, frontier)))
                yield None
            square, frontiers = square + 1, frozenset(following)
        if not frontiers:
            yield Conclusion(None)

    def _alike(self, square: int) -> range:
        """The squares around this one that the automaton cannot tell from those two rows on."""
        start = max((change + 1 for change in self.changes if change < square), default=0)
        return range(start, min((c for c in self.changes if c >= square), default=start))

    def _children(self, node: Node) -> Iterator[Node]:
        square = node.square
        marks = (*node.frontier, self._first_mark(square + self.reach))
        options = self._options(square)
        for moves in combinations(options, MISSING.get(marks[0], 1)):
            after = list(marks)
            joined = all(_join(after, move, self.cells - square) for move in moves)
            if joined and not any(_stranded(after, *option) for option in options.items()):
                yield Node(square + 1, tuple(after[1:]), node, moves)

    def _skip(self, node: Node) -> Node | None:
        """If this frontier began an earlier row, repeat the rows since then as often as fits."""
        if node.square % self.width:
            return None
        alike = self._alike(node.square)
        room = alike.stop - RUN_UP * self.width - node.square
        earlier = node
        while earlier.parent and not earlier.skipped_period:
            earlier = earlier.parent
            period = node.square - earlier.square
            if earlier.square < alike.start or period > room:
                break
            if period % len(self.wanted) == 0 and earlier.frontier == node.frontier:
                return Node(node.square + room - room % period, node.frontier, node, (), period)
        return None

    def _options(self, square: int) -> dict[int, list[int]]:
        """How far on each later neighbour lies, and how far on its own unsettled neighbours do."""
        if square not in self._known_options:
            self._known_options[square] = {
                move: self._later(square + move, square) for move in self._later(square, square)
            }
        return self._known_options[square]

    def _later(self, square: int, origin: int) -> list[int]:
        numbers = map(self.board.index, self.board.neighbours(divmod(square, self.width)))
        return sorted(number - origin for number in numbers if number > origin)

    def _first_mark(self, square: int) -> int:
        if square in self.ends:
            return TAIL
        return FREE if square >= self.cells or self.wanted[square % len(self.wanted)] else FULL


def _join(marks: list[int], move: int, squares_left: int) -> bool:
    """Add the move from the first square. False if no tour can contain it."""
    near, far = marks[0], marks[move]
    if far == FULL or near == move:  # a third move at one square, or a cycle
        return False
    marks[0] = marks[move] = FULL
    if near == far == TAIL:  # the path is complete, so no square may be left over
        return marks.count(FULL) == squares_left
    # A FREE square is a fragment by itself: its mark, 0, points at itself as the other end.
    if near == TAIL:
        marks[move + far] = TAIL
    elif far == TAIL:
        marks[near] = TAIL
    else:
        span = move + far - near
        marks[near], marks[move + far] = span, -span
    return True


def _stranded(marks: list[int], square: int, neighbours: list[int]) -> bool:
    """Whether a square has too few neighbours left for the moves that it still needs."""
    missing = MISSING.get(marks[square], 1)
    for other in neighbours if missing else ():
        missing -= other >= len(marks) or marks[other] != FULL
    return missing > 0


def _promise(node: Node) -> tuple[int, list[int]]:
    """Larger is tried first. Frontiers with few loose ends recur soon, and are easy to finish."""
    marks = node.frontier
    return marks.count(FREE) + marks.count(FULL), [-mark for mark in marks]


def _bands(last: Node) -> list[Band]:
    """The moves chosen on the way to a node, from the top of the board down."""
    nodes = [last]
    while nodes[-1].parent:
        nodes.append(nodes[-1].parent)
    bands: list[Band] = []
    first = 0
    chosen: list[Moves] = []
    for node in reversed(nodes[:-1]):
        if period := node.skipped_period:
            turn = first + len(chosen) - period
            bands += Band(first, turn, chosen[:-period]), Band(turn, node.square, chosen[-period:])
            first, chosen = node.square, []
        else:
            chosen.append(node.moves)
    return [*bands, Band(first, last.square, chosen)]
