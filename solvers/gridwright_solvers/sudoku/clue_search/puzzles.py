"""From hitting sets to puzzles: sizing a search, cutting it up, and testing what it finds."""

from collections.abc import Iterator
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import Undecided
from gridwright_solvers.sudoku.clue_search import cells
from gridwright_solvers.sudoku.clue_search.cells import CellSets
from gridwright_solvers.sudoku.clue_search.hitting import (
    CLUES,
    LIVE,
    Branches,
    descend,
    root_branch,
)
from gridwright_solvers.sudoku.clue_search.unavoidable import unavoidable_sets
from gridwright_solvers.sudoku.shapes import Grids, Shape
from gridwright_solvers.sudoku.solving import solve

_SAMPLE = 1000
_NODES_PER_TEST = 3
_NODE_EFFORT, _TEST_EFFORT = 0.25, 6  # most nodes lie in empty subtrees, which are skipped


class Outlook(NamedTuple):
    work: float  # in nodes of the whole tree. Stored searches are cut by this
    puzzles: float
    effort: float  # in nodes that are visited, for an estimate of time


class FoundPuzzles(NamedTuple):
    puzzles: Grids
    candidates: int  # sets of clues that hit every unavoidable set, and so were tested


class ClueSearch(NamedTuple):
    grid: Grids
    shape: Shape
    clues: int
    sets: CellSets

    @classmethod
    def of(cls, grid: Grids, shape: Shape, clues: int) -> "ClueSearch":
        return cls(grid, shape, clues, unavoidable_sets(grid, shape))

    def outlook(self) -> Outlook:
        """From a sample of the branches, carried down the tree and thinned at each depth."""
        sample, width, nodes = root_branch(self.shape.cells), 1.0, 1.0
        for depth in range(1, self.clues + 1):
            children = self._branches_below(sample, depth)
            width *= len(children) / max(len(sample), 1)
            sample, nodes = _scattered(children, depth)[:_SAMPLE], nodes + width
        unique = len(self._unique(sample)) / max(len(sample), 1)
        work = nodes + _NODES_PER_TEST * width
        return Outlook(work, width * unique, _NODE_EFFORT * nodes + _TEST_EFFORT * width)

    def branches(self, at_least: int, heaviest: float = 1) -> Branches:
        """The whole search in so many pieces, if it has them. Any stretch is a fair sample.

        Where clues are many, the first branches hold nearly every puzzle. So a branch is cut
        further while it holds more than the share `heaviest` of all the ways to place the clues.
        """
        branches, light = root_branch(self.shape.cells), list[Branches]()
        for depth in range(1, self.clues):
            if light or len(branches) >= at_least:
                heavy = self._shares(branches, self.clues - depth + 1) > heaviest
                light.append(branches[~heavy])
                branches = branches[heavy]
            if not len(branches):
                break
            branches = self._branches_below(branches, depth)
        return _scattered(np.concatenate([*light, branches]), 0)

    def puzzles(self, branches: Branches) -> Iterator[FoundPuzzles]:
        """The unique puzzles on these branches, a fraction of a second's search at a time."""
        for hitting in descend(self.sets, branches, self.clues, self.clues):
            yield FoundPuzzles(self._unique(hitting), len(hitting))

    def _branches_below(self, roots: Branches, depth: int) -> Branches:
        """Those that have room for the other clues: the rest would crowd them out of a sample."""
        branches = np.concatenate(list(descend(self.sets, roots, self.clues, depth)))
        return branches[cells.sizes(branches[:, LIVE]) >= self.clues - depth]

    def _shares(self, branches: Branches, clues_left: int) -> NDArray[np.float64]:
        everything = comb(self.shape.cells, self.clues)
        shares = [comb(live, clues_left) / everything for live in range(self.shape.cells + 1)]
        return np.array(shares)[cells.sizes(branches[:, LIVE])]

    def _unique(self, hitting: Branches) -> Grids:
        puzzles = self.grid * cells.unpacked(hitting[:, CLUES], self.shape.cells)
        if not len(puzzles):
            return puzzles
        solutions = solve(puzzles, self.shape)
        if not solutions.decided.all():
            raise Undecided(
                "The solver's budget ran out on a candidate, so the search is not whole."
            )
        return np.asarray(puzzles[solutions.counts == 1])


def _scattered(branches: Branches, seed: int) -> Branches:
    """In an order that has nothing to do with the tree's, and is the same on every machine.

    The first branch is the heaviest, so a sample that held it at every depth would overestimate.
    """
    numbers = np.arange(len(branches), dtype=np.uint64) + np.uint64(seed << 32)
    keys = numbers * np.uint64(0x9E3779B97F4A7C15)
    return branches[keys.argsort()]
