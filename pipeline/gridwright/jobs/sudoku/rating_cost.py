"""What it costs to rate a puzzle: its weight, by which parts are cut, and its time.

The hardest puzzles take ten thousand times as long as easy ones. A weight is judged from what a
sample is like, and never timed, so that a job gets the same parts on every machine. Manifests hold
such weights, as `rating_seconds`, so they stay as they are when the rates change.
"""

from collections.abc import Mapping

import numpy as np

from gridwright.jobs import rates
from gridwright.units import to_one_digit
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.trials import te_depth
from gridwright_solvers.sudoku.shapes import Grids

_RANDOM_WEIGHT, _WORDS_WEIGHT = 6e-4, 2.4e-3
_WEIGHT_BY_RATING = {2.5: 3e-5, 6.1: 1e-4, 7.9: 1e-3, 8.9: 0.01, 9.2: 0.04, 10.8: 0.3, 11.6: 1.0}
_QUICK_CEILING, _JUST_ABOVE = 8.9, 9.2
_RATING_BY_DEPTH = np.array([0.0, 0.0, 10.8, 11.6])
_WEIGHT_BY_DEPTH = np.array([0.0, 0.0, 1e-3, 0.015])


def usual_weight(ceiling: float) -> float:
    """Of a random puzzle."""
    return min(_RANDOM_WEIGHT, at_rating(_WEIGHT_BY_RATING, ceiling))


def unusual_weight(sample: Grids, ceiling: float) -> float | None:
    """Of a puzzle like these, if that is far more than a random one's."""
    depths = np.minimum(te_depth(sample), 3)
    likely, shallow = _RATING_BY_DEPTH[depths] * (depths >= 0), depths == 1
    quick = rate(sample[shallow], min(ceiling, _QUICK_CEILING))
    likely[shallow] = np.where(quick.lower_bound, _JUST_ABOVE, quick.rating)
    each = [at_rating(_WEIGHT_BY_RATING, rating) for rating in np.minimum(likely, ceiling)]
    weight = (each + _WEIGHT_BY_DEPTH[np.maximum(depths, 0)]).sum() / max(len(sample), 1)
    return to_one_digit(weight) if weight > 3 * usual_weight(ceiling) else None


def weight_with_steps(weight: float) -> float:
    """Of the same puzzle explained, for which the hardest proofs are searched again."""
    return max(weight + _WORDS_WEIGHT, 3 * weight)


def seconds_to_rate(ceiling: float, weight: float | None = None) -> float:
    """For a random puzzle, or for one of an unusual weight."""
    if weight is None:
        return 1 / at_rating(rates.RATED_BY_CEILING, ceiling)
    weights = np.log(list(_WEIGHT_BY_RATING.values()))
    like = float(np.interp(np.log(weight), weights, list(_WEIGHT_BY_RATING)))
    return 1 / at_rating(rates.RATED_BY_RATING, like)


def seconds_with_steps(seconds: float) -> float:
    """For the same puzzle explained."""
    return max(seconds + 1 / rates.EXPLAINED, 3 * seconds)


def at_rating(figures: Mapping[float, float], rating: float) -> float:
    """Read a table by ratings, between whose entries the figure grows or falls geometrically."""
    return float(np.exp(np.interp(rating, list(figures), np.log(list(figures.values())))))
