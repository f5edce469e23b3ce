"""Several orders in one corpus, interleaved by id so that any stretch of rows holds a fair mix."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray


def deal(shares: Sequence[int], ids: NDArray[np.int64]) -> Iterator[NDArray[np.intp]]:
    """For each share, where in `ids` its rows are.

    Every round of `sum(shares)` ids gives each share exactly its number. The first takes evenly
    spaced places in the round, the second does so among the places left, and so on.
    """
    length = sum(shares)
    rows, places = np.arange(len(ids)), ids % length
    for share in shares:
        before = -(-places * share // length)
        taken = -(-(places + 1) * share // length) > before
        yield rows[taken]
        rows, places, length = rows[~taken], (places - before)[~taken], length - share
