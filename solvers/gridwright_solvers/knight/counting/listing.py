"""The tours themselves, each found from its number alone.

The sweep is run without folding, one turn at a time, and every transition is kept. A pass
backwards counts the tours that go through each. A tour's number then picks its way down through
the layers, with no search and no dead end.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.knight.counting.states import (
    DEGREES,
    MATES,
    ORIGIN,
    States,
    drop_dead,
    first_states,
    successors_of,
)
from gridwright_solvers.knight.counting.sweep import Tours, Turn, sweep, visits

Numbers = NDArray[np.int64]
Squares = NDArray[np.int16]

_NOWHERE = -1


class Transitions(NamedTuple):
    """The ways to take one turn, in the order of the states that they leave."""

    origins: NDArray[np.int32]
    targets: NDArray[np.int32]
    entered: Numbers  # the mask of the slots that the square's new moves go to


class _Layer(NamedTuple):
    """The transitions that lead to a tour. All tours from this layer's states are numbered on."""

    firsts: Numbers  # the first number that takes each transition
    shifts: Numbers  # what turns such a number into the next layer's
    entered: Numbers


def numbered_tours(tours: Tours, numbers: Numbers) -> Squares:
    """These tours, as `paths_of` gives them."""
    return paths_of(tours, len(numbers), _descend(_layers(tours), numbers))


def paths_of(tours: Tours, count: int, turns: Iterable[Numbers]) -> Squares:
    """Tours as (tours, steps) squares, each row * width + column, from what each turn `entered`.

    An open tour runs from the start, or else from its lower end. A closed one runs from square 0
    to the lower of its neighbours.
    """
    board = tours.board
    joined = np.full((count, board.cells, 2), _NOWHERE, np.int16)
    for entered, visit in zip(turns, visits(tours), strict=True):
        for slot, onward in visit.onward.items():
            ends = np.ravel_multi_index(np.transpose([visit.square, onward]), board.sides)
            _add_move(entered >> 4 * slot & 1, ends[0], ends[1], joined)
    start = np.ravel_multi_index(tours.start, board.sides) if tours.start else _NOWHERE
    paths = np.empty((count, board.square_count), np.int16)
    _walk(joined, 0 if tours.closed else int(start), paths)
    return paths


def _descend(layers: list[_Layer], numbers: Numbers) -> Iterator[Numbers]:
    for layer in layers:
        taken = np.searchsorted(layer.firsts, numbers, side="right") - 1
        numbers = numbers + layer.shifts[taken]
        yield layer.entered[taken]


@lru_cache(maxsize=1)
def _layers(tours: Tours) -> list[_Layer]:
    transitions = all_transitions(tours)
    layers = []
    ways = np.ones(1, np.int64)  # from each state of the later layer to a whole tour
    for origins, targets, entered in reversed(transitions):
        ways = np.pad(ways, (0, targets.max() + 1))  # states that have no successor
        live = ways[targets] > 0
        origins, targets, through = origins[live], targets[live], ways[targets[live]]
        firsts = through.cumsum() - through
        layers.append(_Layer(firsts, (ways.cumsum() - ways)[targets] - firsts, entered[live]))
        ways = np.zeros(origins[-1] + 1, np.int64)
        np.add.at(ways, origins, through)
    return layers[::-1]


def all_transitions(tours: Tours) -> list[Transitions]:
    states, transitions = first_states(), []
    for step in sweep(tours):
        for number, turn in enumerate(step.turns[: step.squares], 1):
            successors = successors_of(states, turn)
            if number == step.squares:
                successors = successors[: drop_dead(successors, step)]
            origins, entered = successors[:, ORIGIN], _entered(states, successors, turn)
            states, targets = _distinct(successors)
            transitions.append(Transitions(origins.astype(np.int32), targets, entered))
    return transitions


def _entered(states: States, successors: States, turn: Turn) -> Numbers:
    before = states[successors[:, ORIGIN], DEGREES] & ~(turn.own * 15)
    return np.asarray((successors[:, DEGREES] - before) & turn.onward)


def _distinct(successors: States) -> tuple[States, NDArray[np.int32]]:
    """Each state once, and which of them each successor is."""
    order = np.lexsort((successors[:, MATES], successors[:, DEGREES]))
    keys = successors[order, :ORIGIN]
    fresh = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
    targets = np.empty(len(order), np.int32)
    targets[order] = fresh.cumsum() - 1
    return keys[fresh], targets


@kernel
def _add_move(made: Numbers, one: int, other: int, joined: Squares) -> None:
    for tour in range(len(made)):
        if made[tour]:
            joined[tour, one, int(joined[tour, one, 0] != _NOWHERE)] = other
            joined[tour, other, int(joined[tour, other, 0] != _NOWHERE)] = one


@kernel
def _walk(joined: Squares, start: int, paths: Squares) -> None:
    for tour in range(len(paths)):
        square = max(start, 0)
        while start == _NOWHERE and joined[tour, square, 1] != _NOWHERE:
            square += 1
        before = max(joined[tour, square, 0], joined[tour, square, 1])
        if joined[tour, square, 1] == _NOWHERE:
            before = _NOWHERE
        for step in range(paths.shape[1]):
            paths[tour, step] = square
            before, square = square, joined[tour, square, 0] + joined[tour, square, 1] - before
