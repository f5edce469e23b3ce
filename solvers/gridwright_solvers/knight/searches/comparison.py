"""Searches side by side: a numbered trial for every board, start and strategy."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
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
"""The share of trials that spend their budget."""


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

    def trials(self, numbers: range) -> Iterator[Trial]:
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
        stride = 1
        if self._starts_on(board) < board.square_count:
            strides = count(round(board.cells * _GOLDEN_SECTION))
            stride = next(stride for stride in strides if gcd(stride, board.cells) == 1)
        return divmod(number * stride % board.cells, board.sides[1])
