"""The layouts from which the search sets out: all that may give the least form, and few others."""

import numpy as np

from gridwright_solvers.accelerate.jit import routine
from gridwright_solvers.sudoku.equivalence.minlex.layouts import (
    ALL_TIED,
    STACK_ORDERS,
    Words,
    new_layout,
)

_CLUES = np.array([[(m >> s & 7).bit_count() for s in (0, 3, 6)] for m in range(512)])
_FILLED_SORTED = (np.arange(3) >= 3 - _CLUES[:, STACK_ORDERS, None]).reshape(512, 6, 9)
_LEADING_BLANKS = (_FILLED_SORTED.cumsum(axis=2) == 0).sum(axis=2).astype(np.uint8)
"""(mask of a line's clues, order of the stacks): the most blanks that the line can begin with."""

_MOST_LEADING_BLANKS = _LEADING_BLANKS.max(axis=1)


@routine
def open_puzzle(filled: Words, layouts: Words) -> int:
    """The top row begins with as many blanks as any line can. Returns how many layouts do so."""
    most = count = 0
    for line in range(18):
        most = max(most, _MOST_LEADING_BLANKS[filled[line]])
    for line in range(18):
        if _MOST_LEADING_BLANKS[filled[line]] == most:
            for order in range(6):
                left, middle, right = STACK_ORDERS[order]
                layouts[count] = new_layout(line, ALL_TIED[left], ALL_TIED[middle], ALL_TIED[right])
                count += _LEADING_BLANKS[filled[line], order] == most
    return count
