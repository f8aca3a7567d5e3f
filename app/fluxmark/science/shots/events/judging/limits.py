"""A lab's own limit on an event, such as the highest frequency that it counts as a tearing mode.

The rows of one shot are nearly alike, so many features happen to part a few shots as well as the
one that the lab goes by. Copies that differ in that feature alone make the trees take it.
"""

from collections.abc import Sequence
from itertools import product
from math import comb
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints

LIMITED = ("frequency", "loudness", "period", "share", "height")
PURITY = 0.8  # of what lies beyond a limit must have been removed
LEAST_ODDS = 50  # against the shots' falling on their sides of a limit by chance


class Limit(NamedTuple):
    column: int
    side: int  # 1 if what lies above the value is removed, and -1 if what lies below
    value: float

    def excludes(self, rows: Floats) -> Bools:
        return self.side * (rows[:, self.column] - self.value) > 0


def find_limit(
    names: Sequence[str], rows: Floats, removed: Bools, weights: Floats, shots: Ints
) -> Limit | None:
    """The limit that best explains which of the model's events were removed, if any does."""
    best, found = 0.0, None
    for name, side in product((name for name in LIMITED if name in names), (1, -1)):
        column = names.index(name)
        values, places = np.unique(-side * np.nan_to_num(rows[:, column]), return_inverse=True)
        if len(values) < 2:
            continue
        gains = np.cumsum(np.bincount(places, np.where(removed, weights, -weights)))[:-1]
        last = int(np.argmax(gains))
        limit = Limit(column, side, -side * float(values[last : last + 2].mean()))
        if gains[last] > best and _is_clear(limit.excludes(rows), removed, weights, shots):
            best, found = gains[last], limit
    return found


def _is_clear(beyond: Bools, removed: Bools, weights: Floats, shots: Ints) -> bool:
    explained = weights[beyond & removed].sum()
    outer, inner = (len(np.unique(shots[each])) for each in (beyond & removed, ~beyond & ~removed))
    is_pure = explained > max(PURITY * weights[beyond].sum(), weights[removed].sum() / 2)
    return bool(is_pure and outer > 1 and comb(outer + inner, outer) >= LEAST_ODDS)


def moved_beyond(limit: Limit, rows: Floats, random: np.random.Generator) -> Floats:
    """Copies of the rows, with the limited feature of some row that lies beyond the limit."""
    copies = rows.copy()
    copies[:, limit.column] = random.choice(rows[limit.excludes(rows), limit.column], len(rows))
    return copies
