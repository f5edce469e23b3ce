"""Searches side by side: a numbered trial for every board, start and strategy."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, count, pairwise
from math import gcd
from typing import NamedTuple

from gridwright_solvers.knight.board import Board, Square
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.searches.attempt import Attempt, attempt
from gridwright_solvers.knight.searches.guides import Strategy, squirrel_applies

SPARE_NODES = 100_000
"""A trial's default budget beyond one node a square."""

_GOLDEN_SECTION = 0.6180339887
_FAILURES = {"warnsdorff": 0.3, "pruned": 0.2, "backtrack": 1.0, "distance": 0.6, "regions": 0.6}
"""The share of trials that spend their budget. Parts are cut by it, so it stays as it is."""
_SAMPLE_SHARE, _FEWEST_SAMPLED, _MOST_SAMPLED = 0.1, 20, 1000
_SAMPLE_NODES, _MOST_SAMPLED_SQUARES = 5_000_000, 25_000


class Trial(NamedTuple):
    board: Board
    start: Square
    strategy: Strategy
    closed: bool
    budget: int

    def run(self, checkpoint: Callable[[], None]) -> Attempt:
        goal = self.start if self.closed else None
        return attempt(self.board, self.strategy, self.start, goal, self.budget, checkpoint)

    @property
    def request(self) -> Request:
        """The tour that the trial looks for. A closed tour is the same from any start."""
        return Request(self.board, None if self.closed else self.start, None, self.closed)


@dataclass(frozen=True)
class Comparison:
    boards: Sequence[Board]  # of two axes
    strategies: Sequence[Strategy]
    starts: int | None  # at most so many on each board; None for every square
    closed: bool = False
    budget: int | None = None

    def __len__(self) -> int:
        return self._firsts[-1]

    def trials(self, numbers: Iterable[int]) -> Iterator[Trial]:
        for number in numbers:
            at = bisect_right(self._firsts, number) - 1
            board = self.boards[at]
            strategies = self._strategies_for(board)
            start, strategy = divmod(number - self._firsts[at], len(strategies))
            square = self._start(board, start)
            yield Trial(board, square, strategies[strategy], self.closed, self.budget_for(board))

    def budget_for(self, board: Board) -> int:
        return self.budget or board.square_count + SPARE_NODES

    def trials_by_board(self) -> Iterator[tuple[Board, int]]:
        counts = (after - before for before, after in pairwise(self._firsts))
        return zip(self.boards, counts, strict=True)

    def likely_nodes(self, board: Board, method: str) -> float:
        """A rough guess at the mean of a method's trials."""
        spare = max(self.budget_for(board) - board.square_count, 0)
        return board.square_count + _FAILURES[method] * spare

    @cached_property
    def expected_nodes(self) -> dict[str, float]:
        """Of all the trials of each method: from a sample where one is cheap, or else a guess."""
        nodes = defaultdict[str, float](float)
        if sample := list(self._sample()):
            for method, spent in sample:
                nodes[method] += spent * len(self) / len(sample)
            return nodes
        for board, trials in self.trials_by_board():
            strategies = self._strategies_for(board)
            for method in (strategy.method for strategy in strategies):
                nodes[method] += self.likely_nodes(board, method) * trials / len(strategies)
        return nodes

    def _sample(self) -> Iterator[tuple[str, int]]:
        """The method and the nodes of trials that are spread evenly, however soon they stop.

        A trial that does not end within the default budget is taken to spend all of its own.
        """
        most, spent = min(int(_SAMPLE_SHARE * len(self)), _MOST_SAMPLED), 0
        largest = max(board.square_count for board in self.boards)
        if most < _FEWEST_SAMPLED or largest > _MOST_SAMPLED_SQUARES:
            return
        stride = _golden_stride(len(self))
        for trial in self.trials(taken * stride % len(self) for taken in range(1, most + 1)):
            budget = min(trial.budget, trial.board.square_count + SPARE_NODES)
            result = trial._replace(budget=budget).run(lambda: None)
            yield (
                trial.strategy.method,
                trial.budget if result.outcome == "undecided" else result.nodes,
            )
            if (spent := spent + result.nodes) > _SAMPLE_NODES:
                return

    @cached_property
    def _firsts(self) -> list[int]:
        """The number of each board's first trial, and then of all trials."""
        counts = (self._starts_on(on) * len(self._strategies_for(on)) for on in self.boards)
        return list(accumulate(counts, initial=0))

    def _strategies_for(self, board: Board) -> Sequence[Strategy]:
        if squirrel_applies(board):
            return self.strategies
        return [strategy for strategy in self.strategies if strategy.ties != "squirrel"]

    def _starts_on(self, board: Board) -> int:
        return min(self.starts or board.square_count, board.square_count)

    def _start(self, board: Board, number: int) -> Square:
        """A sample begins in the corner and strides by the golden section, which spreads it."""
        stride = _golden_stride(board.cells) if self._starts_on(board) < board.square_count else 1
        return divmod(number * stride % board.cells, board.sides[1])


def _golden_stride(places: int) -> int:
    """A stride that reaches each of so many places in a ring, and spreads the first few evenly."""
    return next(n for n in count(round(places * _GOLDEN_SECTION)) if gcd(n, places) == 1)
