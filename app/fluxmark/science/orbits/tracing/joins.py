"""Where one field line ends and the next begins, in punctures that were saved without a break.

A line on a surface or an island is predictable: each puncture goes where the nearest earlier
ones went. A join is the first step that does not. Two chaotic lines in a row show no join.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fluxmark.science.arrays import Floats

Positions = NDArray[np.complex128]

REMEMBERED = 64  # earlier punctures, among which the nearest are sought
CALM_STEPS = 12  # before a join, whose misses tell how predictable the line is
EARLIEST_JOIN = 24
SURPRISE = 12.0  # a join misses by this many times the worst of those steps
LEAST_STRETCH = 1.5  # and by this many times the distance to the nearest earlier puncture
ROUNDING = 1e-5  # of the block's size
BATCH = 1024
# A code that joins lines does so throughout, so a few blocks tell whether to search them all.
BLOCKS_TRIED = 12
LEAST_JOINED_SHARE = 0.3
MOSTLY = 0.7


def find_joins(blocks: Sequence[Floats]) -> list[list[int]]:
    """For each block of (R, Z) points, the rows at which a further line begins."""
    long_enough = [i for i, block in enumerate(blocks) if len(block) >= 2 * EARLIEST_JOIN]
    tried = long_enough[:: 1 + len(long_enough) // BLOCKS_TRIED]
    joins = {i: _joins_in(blocks[i]) for i in tried}
    joined = sum(map(bool, joins.values()))
    if not joined or joined < LEAST_JOINED_SHARE * len(tried):
        return [[] for _ in blocks]
    joins |= {i: _joins_in(blocks[i]) for i in long_enough if i not in joins}
    bounds = [[0, *joins.get(i, ()), len(block)] for i, block in enumerate(blocks)]
    return _at_usual_length(bounds)


def _joins_in(points: Floats) -> list[int]:
    """Backwards too, which finds where a regular line follows a chaotic one."""
    positions = points[:, 0] + 1j * points[:, 1].astype(np.float64)
    backwards = (len(positions) - row for row in _breaks(positions[::-1]))
    return sorted({*_breaks(positions), *backwards})


def _breaks(positions: Positions) -> list[int]:
    known = positions[np.isfinite(positions)]
    floor = ROUNDING * float(np.median(np.abs(known - known[0]))) if len(known) else 0.0
    breaks, start, searched = [], 0, 0
    while searched < len(positions) - 1:
        first = max(start, searched - REMEMBERED - CALM_STEPS)
        misses, nearest = _misses(positions[first : searched + BATCH + 1])
        before = np.concatenate([np.full(CALM_STEPS, np.inf), misses[:-1]])
        worst = sliding_window_view(before, CALM_STEPS).max(axis=1)
        is_join = misses > np.maximum(SURPRISE * worst, LEAST_STRETCH * nearest) + floor
        is_join[: max(searched, start + EARLIEST_JOIN - 1) - first] = False
        if is_join.any():
            start = searched = first + int(is_join.argmax()) + 1
            breaks.append(start)
        else:
            searched += BATCH
    return breaks


def _misses(positions: Positions) -> tuple[Floats, Floats]:
    """For each step, how far it lands from the prediction, and how near an earlier puncture lay.

    Along a smooth curve the map is an analytic function of R + iZ, so a complex parabola
    through three neighbours predicts it well.
    """
    padded = np.concatenate([np.full(REMEMBERED, np.inf), positions])
    here, there = positions[:-1], positions[1:]
    with np.errstate(all="ignore"):
        distances = np.abs(sliding_window_view(padded[:-2], REMEMBERED) - here[:, None])
        closest = np.argpartition(distances, (0, 2), axis=1)[:, :3]
        rows = np.arange(len(here))[:, None] + closest
        (a, b, c), (to_a, to_b, to_c) = padded[rows].T, padded[rows + 1].T
        slope = (to_b - to_a) / (b - a)
        bend = ((to_c - to_a) / (c - a) - slope) / (c - b)
        predicted = to_a + (here - a) * (slope + bend * (here - b))
        # On a rational surface the neighbours coincide, and so do their successors.
        misses = np.fmin(np.abs(there - predicted), np.abs(there - to_a))
        return np.nan_to_num(misses, nan=np.inf, posinf=np.inf), np.abs(here - a)


def _at_usual_length(bounds: list[list[int]]) -> list[list[int]]:
    """One run traces its lines equally far, which shows the joins that were missed or misplaced."""
    lengths = Counter(length for each in bounds for length in np.diff(each).tolist())
    usual, count = lengths.most_common(1)[0]
    if count < 2 or usual < EARLIEST_JOIN:
        return [each[1:-1] for each in bounds]
    joins = []
    for each in bounds:
        on_grid = sum(row % usual == 0 for row in each[1:-1])
        if not each[-1] % usual and on_grid > MOSTLY * len(each[1:-1]):
            each = [0, each[-1]]
        pieces = ((a, b, (b - a) % usual == 0) for a, b in pairwise(each))
        joins.append(
            [row for a, b, fits in pieces for row in (range(a, b, usual) if fits else [a])][1:]
        )
    return joins
