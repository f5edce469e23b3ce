"""Many random tours in this process, with no cluster."""

import secrets
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from gridwright.jobs.knight.generate.settings import RandomTours
from gridwright.settings import Whole, keywords_of
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.sampling.sampler import draw_tours

_MOST_SQUARES, _MOST_IDS = 2**29, 2**63 - 1


class _SomeTours(RandomTours):
    n: Whole
    first: Whole = 0

    @model_validator(mode="after")
    def _fit(self) -> Self:
        if self.n > (most := _MOST_SQUARES // self.request.board.square_count):
            raise BadInput(
                f"`n` can be at most {most:,} for this board. Larger corpora are made by a job."
            )
        if self.first + self.n > _MOST_IDS:
            raise BadInput("`first` is too large: the ids must stay below 2^63 - 1.")
        return self


@keywords_of(RandomTours)
def generate(
    n: int,
    board: Iterable[int] | str,
    seed: int | None = None,
    first: int = 0,
    closed: bool = False,
    **settings: Any,
) -> NDArray[np.int32]:
    """`n` random tours, shaped (n, squares): the rows from id `first` on of `knight generate`.

    A square is `row * cols + col`. Without a seed, a fresh one is drawn. Raises `NoTour` with the
    reason if there is no such tour, and `Undecided` if a search runs out of budget.
    """
    given = {"n": n, "board": board, "seed": seed, "first": first, "closed": closed}
    asked = _SomeTours.parse(given | settings)
    seed = secrets.randbits(63) if asked.seed is None else asked.seed
    return draw_tours(asked.request, seed, asked.first + np.arange(asked.n))
