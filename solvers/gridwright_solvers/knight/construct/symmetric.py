"""Closed tours that a half turn, a quarter turn or a mirror carries onto themselves.

A small core in the middle of the board is searched with each square and its images taken as one.
The rest of the board is cut into arms, rectangles that any construction covers between given
ends. The search sees an arm as a single square, so each becomes a detour from the core:

    half turn       quarter turn      mirror          C is the core; a small letter is
    A B B a         A A A a           A B b a         the image of its capital
    A C C a         a C C a           A C C a
    A b b a         a a a a           A D d a
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby, product
from random import Random
from typing import NamedTuple

from gridwright_solvers.errors import BadInput, Impossible, Undecided
from gridwright_solvers.knight.board import Board, Square, colour, minus, plus
from gridwright_solvers.knight.plan.nodes import Box, Plan, chain, moved, piece
from gridwright_solvers.knight.plan.reshape import backwards, mapped, transposed
from gridwright_solvers.knight.request import Request, Symmetry
from gridwright_solvers.knight.small_paths.hamilton import find_path

Planner = Callable[[Request], Plan]

TRIES = 400
NODES_PER_TRY = 20_000


class Motion(NamedTuple):
    """What a symmetry does to a board. A mirror swaps left and right."""

    symmetry: Symmetry
    sides: tuple[int, ...]

    @property
    def order(self) -> int:
        return 4 if self.symmetry == "quarter-turn" else 2

    def of_vector(self, vector: Square) -> Square:
        row, col = vector
        images = {"half-turn": (-row, -col), "quarter-turn": (col, -row), "mirror": (row, -col)}
        return images[self.symmetry]

    def of_square(self, square: Square, times: int = 1) -> Square:
        shift = (self.sides[0] - 1 if self.symmetry == "half-turn" else 0, self.sides[1] - 1)
        for _ in range(times):
            square = plus(self.of_vector(square), shift)
        return square

    def of_plan(self, plan: Plan, times: int = 1) -> Plan:
        for _ in range(times):
            plan = moved(mapped(plan, self.of_vector), self.of_square((0, 0)))
        return plan


class Detour(NamedTuple):
    """From `leave` in the core to `first` in an arm, over the arm to `last`, and `back`."""

    arm: Box
    leave: Square
    first: Square
    last: Square
    back: Square


def plan_symmetric(request: Request, plan_rectangle: Planner) -> Plan:
    board, symmetry = request.board, request.symmetry
    assert symmetry is not None
    _check_supported(request)
    _check_exists(board, symmetry, plan_rectangle)
    if symmetry == "mirror" and board.sides[1] % 2:
        upright = Request(Board(board.sides[::-1]), symmetry=symmetry)
        return transposed(plan_symmetric(upright, plan_rectangle))
    motion = Motion(symmetry, board.sides)
    core, arms = _core_and_arms(motion)
    random = Random(0)
    for seed in range(TRIES):
        detours = [_some_detour(board, core, arm, random) for arm in arms]
        with suppress(Undecided, *([Impossible] if arms else [])):
            return _Core(board, motion, core, detours).tour(seed, plan_rectangle)
    raise Undecided(f"{TRIES} searches found no {symmetry} tour of {board}. One may still exist.")


def _check_supported(request: Request) -> None:
    if request.board.axes > 2 or request.board.topology != "plane":
        raise BadInput(f"Symmetry is for plane rectangles, and {request.board} is not one.")
    if request.start and request.end:
        raise BadInput("Both ends cannot be chosen for a symmetric tour. Give one of them.")


def _check_exists(board: Board, symmetry: Symmetry, plan_rectangle: Planner) -> None:
    rows, cols = board.sides
    if min(board.sides) < 6:
        plan_rectangle(Request(board, closed=True))  # raises the reason if there is none at all
    refusal = f"No closed tour of the {board} board has {symmetry} symmetry"
    if symmetry == "quarter-turn" and rows != cols:
        raise Impossible(f"{refusal}: a quarter turn does not carry the board onto itself.")
    if symmetry == "quarter-turn" and rows % 4 != 2:
        raise Impossible(
            f"{refusal}. The turn changes each square's colour, so a quarter of the tour must be "
            "an odd number of moves: the side must be 6, 10, 14, ..."
        )
    if symmetry == "mirror" and board.square_count % 4 != 2:
        raise Impossible(
            f"{refusal}. A mirror can leave at most two of a tour's squares in place, so it must "
            "halve an even side. That changes each square's colour, so half of the tour must be "
            "an odd number of moves: one side must be odd and the other 6, 10, 14, ..."
        )


def _core_and_arms(motion: Motion) -> tuple[Box, list[Box]]:
    rows, cols = motion.sides
    top, left = (_margin(motion, axis) for axis in (0, 1))
    core = Box((top, left), (rows - 1 - top, cols - 1 - left))
    beside, middle = Box((0, 0), (rows - 1, left - 1)), cols // 2 - 1
    arms = {
        "half-turn": [beside, Box((0, left), (top - 1, core.high[1]))],
        "quarter-turn": [Box((0, 0), (top - 1, core.high[1]))],
        "mirror": [
            beside,
            Box((0, left), (top - 1, middle)),
            Box((rows - top, left), (rows - 1, middle)),
        ],
    }
    return core, [arm for arm in arms[motion.symmetry] if arm.holds(arm.low)]


def _margin(motion: Motion, axis: int) -> int:
    """How far the core is from the edge: even, so that arms are; 0 if too thin for an arm."""
    narrowest = min(motion.sides)
    long_core = narrowest < 6 or (motion.symmetry == "mirror" and axis == 1)
    margin = (motion.sides[axis] - (14 if long_core else 6)) // 4 * 2
    return margin if margin >= (10 if narrowest <= 10 else 6) else 0


def _some_detour(board: Board, core: Box, arm: Box, random: Random) -> Detour:
    crossings = [
        (square, other)
        for square in _squares(core)
        for other in board.neighbours(square)
        if arm.holds(other)
    ]
    by_colour = ([pair for pair in crossings if colour(pair[0]) == shade] for shade in (0, 1))
    out, back = (pairs[int(random.random() * len(pairs))] for pairs in by_colour)
    return Detour(arm, *out, *back[::-1])


def _squares(box: Box) -> Iterator[Square]:
    return product(*(range(low, high + 1) for low, high in zip(*box, strict=True)))


class _Core:
    """The core as a graph. Image k of detour d is one more vertex, written (-1 - d, k)."""

    def __init__(self, board: Board, motion: Motion, core: Box, detours: list[Detour]) -> None:
        self.board, self.motion, self.corner, self.detours = board, motion, core.low, detours
        turns = range(motion.order)
        self.graph = {at: list(filter(core.holds, board.neighbours(at))) for at in _squares(core)}
        self.orbit = {at: min(motion.of_square(at, k) for k in turns) for at in self.graph}
        for (number, detour), k in product(enumerate(detours), turns):
            vertex = -1 - number, k
            self.graph[vertex] = [motion.of_square(at, k) for at in (detour.leave, detour.back)]
            self.orbit[vertex] = -1 - number, 0
            for gate in self.graph[vertex]:
                self.graph[gate].append(vertex)

    def tour(self, seed: int, plan_rectangle: Planner) -> Plan:
        """The images of one path follow each other, forwards or, through the centre, backwards."""
        motion, corner = self.motion, self.corner
        odd_side = any(side % 2 for side in motion.sides)
        # Beside an odd side a half turn changes colours, so half the tour must be odd to follow it.
        may_follow = not odd_side or self.board.square_count % 4 == 2
        if may_follow and (path := self._path(corner, self.graph[corner][0], seed)):
            for turn in range(1, motion.order, 2):
                if motion.of_square(corner, turn) in self.graph[path[-1]]:
                    part = self._plan(path, plan_rectangle)
                    images = (k * turn % motion.order for k in range(motion.order))
                    return chain(*(motion.of_plan(part, k) for k in images))
            raise Undecided("The path closes on itself and not on its image.")
        central = [at for at, near in self.graph.items() if motion.of_square(at) in near]
        if odd_side and motion.symmetry == "half-turn":
            start, end = sorted({self.orbit[at] for at in central if min(at) >= 0})
            if path := self._path(start, end, seed):
                part = self._plan(path, plan_rectangle)
                return chain(part, backwards(motion.of_plan(part)))
        raise Impossible(
            f"An exhaustive search of the {self.board} board finds no closed tour "
            f"with {motion.symmetry} symmetry."
        )

    def _path(self, start: Square, end: Square, seed: int) -> list[Square] | None:
        """A path that has exactly one image of every vertex, and ends on an image of `end`."""
        orbit = self.orbit
        folded = {orbit[at]: [orbit[other] for other in near] for at, near in self.graph.items()}
        budget = NODES_PER_TRY * (1 if self.detours else seed + 1)
        orbits = find_path(folded, orbit[start], orbit[end], seed=seed, budget=budget)
        path = [start]
        for wanted in orbits[1:] if orbits else ():
            path.append(next(at for at in self.graph[path[-1]] if orbit[at] == wanted))
        return orbits and path

    def _plan(self, path: list[Square], plan_rectangle: Planner) -> Plan:
        plans: list[Plan] = []
        for in_core, vertices in groupby(path, key=lambda vertex: vertex[0] >= 0):
            if in_core:
                plans.append(piece(vertices))
                continue
            ((number, k),) = vertices
            detour = self.detours[-1 - number]
            plan = self.motion.of_plan(_over_arm(detour, plan_rectangle), k)
            forwards = plans[-1].last == self.motion.of_square(detour.leave, k)
            plans.append(plan if forwards else backwards(plan))
        return chain(*plans)


def _over_arm(detour: Detour, plan_rectangle: Planner) -> Plan:
    low, high = detour.arm
    board = Board(plus(minus(high, low), (1, 1)))
    request = Request(board, minus(detour.first, low), minus(detour.last, low))
    return moved(plan_rectangle(request), low)
