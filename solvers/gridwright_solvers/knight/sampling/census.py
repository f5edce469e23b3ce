"""Exact draws from all the tours of a narrow board.

The sweep that counts tours passes through layers of states. A pass backwards weighs each state by
the ways to finish a tour from it. A draw then goes down through the layers, and takes each
transition in proportion to the weight of its target, so that every tour is as likely as any other.

The weights are floats, since the counts outgrow any word. They are summed in a fixed order, and so
are the same on every processor. Stored corpora depend on them, and on the order of the states.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.accelerate.streams import Stream, next_word, start_stream
from gridwright_solvers.knight.counting.listing import Numbers, all_transitions, paths_of
from gridwright_solvers.knight.counting.sweep import Tours
from gridwright_solvers.knight.sampling.paths import DESCENDING, Ids, Paths


class _Choices(NamedTuple):
    """The transitions of one turn that lead to a tour."""

    offsets: NDArray[np.int32]  # where those of each state begin
    chances: NDArray[np.float64]  # adding up to 1 for each state
    targets: NDArray[np.int32]
    entered: Numbers


def draw_from_census(tours: Tours, seed: int, ids: Ids) -> Paths:
    """A tour for each id, in the direction that a listing gives it. At least one must exist."""
    return paths_of(tours, len(ids), _descend(_weighed(tours), seed, ids)).astype(np.int32)


def _descend(layers: list[_Choices], seed: int, ids: Ids) -> Iterator[Numbers]:
    streams, states = np.empty(len(ids), np.uint64), np.zeros(len(ids), np.int32)
    _start_streams(streams, seed, ids)
    for choices in layers:
        entered = np.empty(len(ids), np.int64)
        _choose(choices, streams, states, entered)
        yield entered


@lru_cache(maxsize=1)
def _weighed(tours: Tours) -> list[_Choices]:
    transitions, layers = all_transitions(tours), []
    weights: NDArray[Any] = np.ones(1)
    while transitions:
        origins, targets, entered = transitions.pop()
        through = np.pad(weights, (0, targets.max() + 1))[targets]  # some states have no successor
        live = through > 0
        weights = np.bincount(origins[live], through[live])
        offsets = np.searchsorted(origins[live], np.arange(len(weights) + 1)).astype(np.int32)
        chances = through[live] / weights[origins[live]]
        layers.append(_Choices(offsets, chances, targets[live], entered[live]))
        weights = weights / weights.max()
    return layers[::-1]


@kernel
def _start_streams(streams: Stream, seed: int, ids: Ids) -> None:
    for row, id in enumerate(ids):
        start_stream(streams[row : row + 1], seed, id, DESCENDING)


@kernel
def _choose(
    choices: _Choices, streams: Stream, states: NDArray[np.int32], entered: Numbers
) -> None:
    for row, state in enumerate(states):
        left = (next_word(streams[row : row + 1]) >> np.uint64(11)) * 2.0**-53
        taken, last = choices.offsets[state], choices.offsets[state + 1] - 1
        while taken < last and left >= choices.chances[taken]:
            left -= choices.chances[taken]
            taken += 1
        states[row], entered[row] = choices.targets[taken], choices.entered[taken]
