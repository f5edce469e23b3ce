"""The reasons why a board has no tour, in words that a user can check by hand."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from gridwright_solvers.errors import Impossible
from gridwright_solvers.knight.board import Board, name
from gridwright_solvers.knight.join.graph import NONE, Mates, MoveGraph, Vertices
from gridwright_solvers.knight.join.usable import find_regions

MOST_NAMED = 8


@dataclass(frozen=True)
class Prover:
    """Each `check_` raises Impossible if its reason holds, and each `report_` always does."""

    board: Board
    cells: Vertices
    graph: MoveGraph
    ends: list[int]  # those that are given; of a closed tour, both or neither
    has_given_moves: bool

    @property
    def is_closed(self) -> bool:
        return len(self.graph.colours) == self.graph.squares

    def check_connected(self) -> None:
        size, squares = len(self.graph.colours), self.graph.squares
        groups = np.zeros(size, np.int32)
        groups[squares:] = 1
        regions = find_regions(self.graph, np.full((size, 2), NONE, np.int32), groups)[:squares]
        if not regions.any():
            return
        region = _smallest(regions)
        if len(region) == 1:
            self._refuse(f"The {self.board.piece} has no move from {self._names(region)}.")
        other = int(np.argmax(regions != regions[region[0]]))
        self._refuse(
            f"No series of moves leads from {self._name(region[0])} to {self._name(other)}: "
            f"the squares fall into {regions.max() + 1:,} regions with no move between them."
        )

    def check_colours(self) -> None:
        colours = self.graph.colours[: self.graph.squares]
        counts = np.bincount(colours, minlength=2).tolist()
        more, excess = int(counts[1] > counts[0]), abs(counts[0] - counts[1])
        # Leapers that keep to one colour of chess still alternate between two sets of squares.
        kind = "colour" if self.board.has_colours else "stripe"
        rule = f"Every move changes {kind}"
        if kind == "stripe":
            rule = f"Every move of the {self.board.piece} changes between two alternating stripes"
        tally = (
            f"{counts[more]:,} squares have the {kind} of "
            f"{self._name(int(np.argmax(colours == more)))} and {counts[1 - more]:,} have the other"
        )
        if excess > (not self.is_closed):
            allowed = "as many of each" if self.is_closed else "at most one more of either"
            self._refuse(f"{rule}, so a tour has {allowed}. But {tally}.")
        if excess and (wrong := [end for end in self.ends if colours[end] != more]):
            self._refuse(
                f"{rule}, and {tally}. So both ends of a tour have the first {kind}, "
                f"unlike {self._name(wrong[0])}."
            )
        if not excess and len(self.ends) == 2 and colours[self.ends[0]] == colours[self.ends[1]]:
            self._refuse(
                f"{rule}, and there are as many squares of each. So the ends of a tour differ in "
                f"{kind}, unlike {self._names(np.array(self.ends))}."
            )

    def check_dead_ends(self) -> None:
        """A square with one move can only be an end."""
        graph = self.graph
        moves = np.diff(graph.offsets[: graph.squares + 1])
        for colour in graph.colours[graph.squares :]:
            moves -= graph.colours[: graph.squares] != colour
        dead = np.flatnonzero(moves == 1).astype(np.int32)
        if self.is_closed and len(dead):
            self._refuse(f"The square {self._name(dead[0])} has one move, and a loop needs two.")
        dead = dead[~np.isin(dead, self.ends)]
        if len(dead) > (free := 2 - len(self.ends)):
            room = ("both ends are given", "only one end is free", "a tour has two ends")[free]
            self._refuse(
                f"A square with only one move must be an end. That is so of {self._names(dead)}, "
                f"but {room}."
            )

    def check_given_count(self, count: int) -> None:
        if count >= (squares := self.graph.squares):
            self._refuse(
                f"An open tour makes {squares - 1:,} moves, and {count:,} are given. "
                "For a loop, add `closed`."
            )

    def report_fork(self, square: int) -> NoReturn:
        most = "an end has one" if square in self.ends else "a square has two"
        self._refuse(f"Too many given moves meet at {self._name(square)}: {most} at most.")

    def report_shortage(self, mates: Mates, crowds: list[Vertices]) -> NoReturn:
        """Each crowd is vertices of one colour that cannot all have their moves."""
        graph = self.graph
        crowds = [crowd for crowd in crowds if crowd[-1] < graph.squares]
        if not crowds:
            self._refuse("An exact matching shows that the squares cannot all have their moves.")
        crowd = min(crowds, key=len)
        need, room = _need_and_room(graph, mates, crowd)
        assert room < need, "the proof is counted again, apart from the search that found it"
        who = f"The {len(crowd):,} squares {self._names(crowd)} need"
        if len(crowd) == 1:
            who = f"The square {self._names(crowd)} needs"
        ends = ", allowing for the ends" if self.ends or not self.is_closed else ""
        self._refuse(
            f"{who} {need:,} {'more ' * self.has_given_moves}move{'s' * (need > 1)}{ends}. But no "
            f"square takes more than two, so the squares a move away have room for only {room:,}."
        )

    def check_usable_moves_connect(self, mates: Mates, groups: Vertices) -> None:
        regions = find_regions(self.graph, mates, groups)
        if not regions.any():
            return
        if not self.is_closed:
            regions[regions == regions[-1]] = NONE
        region = _smallest(regions)
        squares = f"the {len(region):,} squares {self._names(region)}"
        if (self.graph.fixed[region] == 2).all():
            moves = "moves and the ends" if np.isin(self.ends, region).any() else "moves"
            self._refuse(f"The given {moves} close a loop of {squares}, which leaves out the rest.")
        shares = "two to each" if self.is_closed else "two to each and one to an end"
        self._refuse(
            f"However the moves are shared out, {shares}, none joins {squares} to the rest."
        )

    def report_search(self, window: list[int]) -> NoReturn:
        if len(window) >= self.graph.squares:
            self._refuse("An exact search has ruled out every possibility.")
        self._refuse(
            f"An exact search finds no way through the {len(window):,} squares "
            f"that are nearest to {self._name(window[0])}."
        )

    def _refuse(self, reason: str) -> NoReturn:
        tour = "closed tour" if self.is_closed else "tour"
        asked = ["these ends"] * bool(self.ends) + ["the given moves"] * self.has_given_moves
        condition = f" that has {' and '.join(asked)}" * bool(asked)
        raise Impossible(f"There is no {tour} of {self.board.title}{condition}. {reason}")

    def _name(self, vertex: int) -> str:
        return name(self.board.square(int(self.cells[vertex])))

    def _names(self, vertices: Vertices) -> str:
        names = [self._name(vertex) for vertex in vertices[:MOST_NAMED]]
        if len(vertices) > MOST_NAMED:
            names[-1] = f"{len(vertices) - MOST_NAMED + 1:,} others"
        return " and ".join(filter(None, ["; ".join(names[:-1]), names[-1]]))


def _smallest(regions: Vertices) -> Vertices:
    numbers, sizes = np.unique(regions[regions != NONE], return_counts=True)
    return np.flatnonzero(regions == numbers[sizes.argmin()]).astype(np.int32)


def _need_and_room(graph: MoveGraph, mates: Mates, crowd: Vertices) -> tuple[int, int]:
    """The moves that some squares of one colour lack, and how many their neighbours can take."""
    size = len(mates)
    is_member = np.zeros(size, np.bool_)
    is_member[crowd] = True
    edges = np.repeat(is_member, np.diff(graph.offsets))
    offers = np.bincount(graph.neighbours[: len(edges)][edges], minlength=size)
    for place in range(2):
        offers -= np.bincount(mates[crowd[graph.fixed[crowd] > place], place], minlength=size)
    room = np.minimum(offers, 2 - graph.fixed)
    need = (2 - graph.fixed[crowd]).sum(dtype=np.int64) - room[graph.squares :].sum()
    return int(need), int(room[: graph.squares].sum())
