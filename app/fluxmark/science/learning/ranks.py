"""Features as ranks, the scale on which the trees lay their histograms.

Many features span ten orders of magnitude. Bins of equal width in the value would put nearly
every row into the first; bins of equal width in the rank resolve every part of the range.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Bools, Floats, Ints

MISSING = -1
# Infinities count as this, so that every threshold is a finite number.
LARGEST = 1e300


@dataclass(frozen=True, eq=False)
class RankedFeatures:
    ranks: Ints  # (features, rows) int32: the place among the feature's distinct values, or MISSING
    levels: Floats  # each feature's distinct values, ascending, then one value above them all
    first_level: Ints  # (features,): where each feature starts in `levels`

    def thresholds(self, features: Ints, cuts: Floats) -> Floats:
        """The values that part the rows as the fractional ranks `cuts` do (rank ≤ cut is below)."""
        fraction, rank = np.modf(cuts)
        # A yes-or-no feature has one possible split, which reads best at its middle.
        n_values = np.diff(self.first_level, append=len(self.levels)) - 1
        fraction[n_values[features] == 2] = 0.5
        place = self.first_level[features] + rank.astype(np.intp)
        lower, upper = self.levels[place], self.levels[place + 1]
        return np.clip(lower + fraction * (upper - lower), np.nextafter(lower, np.inf), upper)


def rank_features(X: ArrayLike, only: Bools | None = None) -> RankedFeatures:
    """The rows outside `only` count as missing."""
    matrix = np.asarray(X, np.float64)
    if matrix.ndim != 2 or matrix.size == 0:
        raise BadInput(f"Training needs a table of rows by features, not shape {matrix.shape}.")
    ranks = np.full(matrix.shape[::-1], MISSING, np.int32)
    levels = []
    rows = np.arange(len(matrix)) if only is None else np.flatnonzero(only)
    for feature, column in enumerate((matrix if only is None else matrix[rows]).T):
        values = column.clip(-LARGEST, LARGEST)
        present = ~np.isnan(values)
        distinct, ranks[feature, rows[present]] = np.unique(values[present], return_inverse=True)
        levels.append(np.append(distinct, 2 * np.abs(distinct).max(initial=1.0)))
    first_level = np.cumsum([0, *map(len, levels[:-1])])
    return RankedFeatures(ranks, np.concatenate(levels), first_level)
