"""What rating costs on one core, near enough to size parts and to estimate.

The hardest puzzles take ten thousand times as long as easy ones. The cost is judged from what a
sample is like, and never timed, so that a job gets the same parts on every machine.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.trials import te_depth
from gridwright_solvers.sudoku.shapes import Grids

_RANDOM_SECONDS, _WORDS_SECONDS = 6e-4, 2.4e-3
_SECONDS_BY_RATING = {2.5: 3e-5, 6.1: 1e-4, 7.9: 1e-3, 8.9: 0.01, 9.2: 0.04, 10.8: 0.3, 11.6: 1.0}
_QUICK_CEILING, _JUST_ABOVE = 8.9, 9.2
_RATING_BY_DEPTH = np.array([0.0, 0.0, 10.8, 11.6])
_SECONDS_BY_DEPTH = np.array([0.0, 0.0, 1e-3, 0.015])


def usual_seconds(ceiling: float) -> float:
    """For a random puzzle."""
    return min(_RANDOM_SECONDS, float(_seconds_at(ceiling)))


def unusual_seconds(sample: Grids, ceiling: float) -> float | None:
    """For a puzzle like these, if that is far longer than for a random one."""
    depths = np.minimum(te_depth(sample), 3)
    likely, shallow = _RATING_BY_DEPTH[depths] * (depths >= 0), depths == 1
    quick = rate(sample[shallow], min(ceiling, _QUICK_CEILING))
    likely[shallow] = np.where(quick.lower_bound, _JUST_ABOVE, quick.rating)
    each = _seconds_at(np.minimum(likely, ceiling)) + _SECONDS_BY_DEPTH[np.maximum(depths, 0)]
    seconds = each.sum() / max(len(sample), 1)
    return float(f"{seconds:.0e}") if seconds > 3 * usual_seconds(ceiling) else None


def with_steps(seconds: float) -> float:
    """The same puzzle explained, for which the hardest proofs are searched again."""
    return max(seconds + _WORDS_SECONDS, 3 * seconds)


def _seconds_at(ratings: ArrayLike) -> NDArray[np.float64]:
    known = np.array(list(_SECONDS_BY_RATING.items()))
    return np.asarray(np.exp(np.interp(np.asarray(ratings), known[:, 0], np.log(known[:, 1]))))
